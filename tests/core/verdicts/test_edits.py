"""The verdict on a claim for each kind of edit, with no repository: the whole of each text is cited."""

import pytest

from coherence_git.core.verdicts.inside import judge_edit
from coherence_git.core.verdicts.passage import Passage
from coherence_git.core.verdicts.wording import read_wording
from coherence_git.syntax.source import Source

FETCH = '''\
def fetch(url, timeout=30):
    """Get a page."""
    log.debug("retrying %s", url)
    metrics.count("fetch")
    for attempt in range(MAX_TRIES):
        response = get(url, timeout)
        if response.status >= 500:
            sleep(2)
            continue
        return response
    raise GaveUp(url)
'''
RETRIES = "A response with a status of 500 or more is retried up to MAX_TRIES times, and then GaveUp is raised"


def judged(claim, old, new, path="net.py", quote=None, lines=None, new_lines=None):
    before, after = Source(path, old), Source(path, new)
    cited = Passage(before, lines) if lines else Passage.whole(before)
    now = Passage(after, new_lines) if new_lines else Passage.whole(after)
    judgement, _ = judge_edit(read_wording(claim, quote or ""), cited, now, quote)
    return judgement.verdict, judgement.reason


def edited(claim, *replacements, text=FETCH, **options):
    new = text
    for old, replacement in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in new
        new = new.replace(old, replacement)
    return judged(claim, text, new, **options)


@pytest.mark.parametrize(
    ("replacements", "reason"),
    [
        (
            ("get(url, timeout)", "get(\n            url,\n            timeout,\n        )", '"fetch"', "'fetch'"),
            "layout",
        ),
        (("Get a page.", "Download a page.", "sleep(2)", "sleep(2)  # Be kind"), "comments"),
        (("url, timeout=30):", "url: str, timeout: float = 30) -> Page:"), "annotations"),
    ],
)
def test_what_does_not_change_the_code(replacements, reason):
    assert edited(RETRIES, *replacements) == ("holds", f"only {reason} changed")


def test_a_local_may_be_renamed_unless_the_claim_names_it():
    assert edited(RETRIES, "response", "reply") == ("holds", "only local names changed: response -> reply")
    assert edited("`response` is what fetch returns", "response", "reply")[0] == "suspect"
    assert edited("The timeout defaults to 30", "timeout", "limit") == ("suspect", "`timeout` is now called `limit`")


def test_using_another_local_is_no_renaming():
    old = "def pick(low, high):\n    return low\n"
    assert (
        judged("It is so", old, old.replace("return low", "return high"), lines=(2, 2), new_lines=(2, 2))[0]
        == "suspect"
    )


@pytest.mark.parametrize(
    ("replacements", "reason"),
    [
        ((">= 500", ">= 502"), "`if response.status >= 500:` -> `if response.status >= 502:`"),
        ((">= 500", "> 500"), "`if response.status >= 500:` -> `if response.status > 500:`"),
        (("MAX_TRIES", "99"), "`for attempt in range(MAX_TRIES):` -> `for attempt in range(99):`"),
        (("raise GaveUp(url)", "return None"), "`raise GaveUp(url)` was removed"),
        (
            (">= 500", ">= 500 and is_safe(url)"),
            "`if response.status >= 500:` -> `if response.status >= 500 and is_safe(url):`",
        ),
    ],
)
def test_an_edit_to_what_the_claim_rests_on(replacements, reason):
    assert edited(RETRIES, *replacements) == ("suspect", reason)


@pytest.mark.parametrize(
    "replacements",
    [
        ("retrying %s", "getting %s"),
        ('    metrics.count("fetch")\n', ""),
        ("sleep(2)", "sleep(5)"),
        ("    for attempt", "    started = clock()\n    for attempt"),
    ],
)
def test_an_edit_elsewhere_in_the_range(replacements):
    assert edited(RETRIES, *replacements)[0] == "touched"


@pytest.mark.parametrize("claim", ["The design was agreed in March", "fetch is gentle"])
def test_with_nothing_to_link_the_claim_any_real_edit_is_suspect(claim):
    text = FETCH.replace('"fetch"', '"page"')
    verdict, reason = edited(claim, "sleep(2)", "sleep(0)", text=text)
    assert (verdict, reason) == ("suspect", "`sleep(2)` -> `sleep(0)` (nothing shows which part the claim rests on)")
    assert edited(claim, "sleep(2)", "sleep(2)  # Seconds", text=text)[0] == "holds"


def test_a_word_that_every_statement_has_speaks_of_them_all():
    assert judged("The ports", "port_a = 1\nport_b = 2\nport_c = 3\n", "port_a = 1\nport_b = 9\nport_c = 3\n") == (
        "suspect",
        "port_b: 2 -> 9",
    )


def test_a_time_is_matched_in_any_unit():
    old = "const limits = {\n  idle: 10_000,\n  size: 4,\n};\n"
    assert edited("It waits ten seconds", "10_000", "20_000", text=old, path="a.js") == (
        "suspect",
        "idle: 10_000 -> 20_000",
    )
    assert edited("It waits ten seconds", "size: 4", "size: 8", text=old, path="a.js")[0] == "touched"


def test_code_that_moves_into_a_new_helper_has_not_gone():
    new = FETCH.replace("response.status >= 500", "failed(response)")
    new += "\n\ndef failed(response):\n    return response.status >= 500\n"
    assert judged(RETRIES, FETCH, new, new_lines=(1, 11))[0] == "touched"
    assert judged(RETRIES, FETCH, new.replace("500", "400"), new_lines=(1, 11))[0] == "suspect"


def test_new_code_that_has_what_the_claim_denies():
    addition = ("        return response", "        cache.put(url, response)\n        return response")
    assert edited("fetch does not cache a response", *addition) == (
        "suspect",
        'new code mentions "cache": `cache.put(url, response)`',
    )
    assert edited(RETRIES, *addition)[0] == "touched"


def test_a_new_way_out_matters_to_a_claim_that_allows_none():
    old = "def echo(text):\n    stream.write(text)\n    stream.flush()\n"
    guard = ("    stream.flush", "    if quiet:\n        return\n    stream.flush")
    assert edited("The stream is always flushed", *guard, text=old) == ("suspect", "new condition: `if quiet:`")
    assert edited("Text is written to the stream", *guard, text=old)[0] == "touched"
    assert edited("It flushes", "    stream.flush", "    if eager:\n        stream.flush", text=old)[0] == "suspect"


def test_a_statement_that_leaves_its_condition():
    old = "def close(self):\n    if self.dirty:\n        save()\n        unlock()\n"
    assert edited("It unlocks when dirty", "        unlock", "    unlock", text=old) == (
        "suspect",
        "`unlock()` is in another block",
    )


def test_a_list_that_grows():
    claim = "The schemes are http, https and ftp"
    assert edited(claim, '"ftp"', '"ftp", "ws"', text='check(url, ["http", "https", "ftp"])\n')[0] == "suspect"
    members = "class Scheme(Enum):\n    HTTP = auto()\n    HTTPS = auto()\n    FTP = auto()\n"
    assert judged(claim, members, members + "    WS = auto()\n") == ("suspect", "`WS = auto()` was added")


def test_order_matters_to_a_claim_about_order():
    old, new = "def run():\n    validate()\n    persist()\n", "def run():\n    persist()\n    validate()\n"
    assert judged("It validates before it persists", old, new) == ("suspect", "`persist` now comes before `validate`")
    assert judged("It validates and persists", old, new)[0] == "touched"


@pytest.mark.parametrize("loop", ["for path in reversed(paths):", "paths.sort()\n    for path in paths:"])
def test_sorting_or_reversing_matters_to_a_claim_about_order(loop):
    plain = "def find():\n    paths = [local_dir, home_dir]\n    for path in paths:\n        visit(path)\n"
    reordered = plain.replace("for path in paths:", loop)

    for old, new in ((plain, reordered), (reordered, plain)):
        assert judged("It tries local_dir before home_dir", old, new)[0] == "suspect"
        assert judged("It tries local_dir and home_dir", old, new)[0] == "touched"


def test_comments_and_annotations_count_for_a_claim_about_them():
    assert edited("The docstring says that it gets a page", "Get a page.", "Nothing.")[0] == "suspect"
    assert judged("It is so", "# Keep this sorted\n", "# Any order will do\n")[0] == "suspect"
    assert judged("It is so", "# Keep this sorted\n", "# Keep this\n# sorted\n")[0] == "holds"
    typed = "def size(page: Page) -> int:\n    return len(page)\n"
    assert edited("size is annotated to return an int", "-> int", "-> float", text=typed)[0] == "suspect"
    assert edited("size gives the length of a page", "-> int", "-> float", text=typed)[0] == "holds"


def test_a_quote_must_survive_in_any_layout():
    assert edited("It is so", "sleep(2)", "sleep(\n                2\n            )", quote="sleep(2)")[0] == "holds"
    assert edited("It is so", "sleep(2)", "sleep(20)", quote="sleep(2)")[0] == "suspect"
    assert edited("It pauses", '"fetch"', '"page"', quote="sleep(2)")[0] == "touched"
    assert edited("It is so", "Get a page.", "Nothing.", quote="Get a page") == (
        "suspect",
        "the quote `Get a page` is no longer there",
    )


def test_a_twin_nearby_does_not_stand_in_for_the_edited_line():
    old = "def a():\n    return None\n\n\ndef b():\n    return None\n"
    new = old.replace("return None", "return 1", 1)
    assert judged("It gives None", old, new, lines=(2, 2), new_lines=(2, 2))[0] == "suspect"


def test_a_line_that_was_extended_is_not_the_same():
    assert judged("It is so", "name = user\n", "name = user.upper()\n")[0] == "suspect"


def test_imports_may_be_sorted():
    old = "import sys\nimport os\n\nfrom a import (\n    y,\n    x,\n)\n\nLIMIT = 3\n"
    assert judged("It is so", old, "import os\nimport sys\n\nfrom a import x, y\n\nLIMIT = 3\n")[0] == "holds"
    assert judged("It is so", old, "import os\nimport re\n\nfrom a import x, y\n\nLIMIT = 3\n")[0] == "suspect"


def test_any_word_counts_in_prose():
    old = "Deploys run on Friday.\nThe logo is blue.\n"
    assert edited("Deploys run on Friday", "run on", "never run on", text=old, path="ops.md")[0] == "suspect"
    assert edited("Deploys run on Friday", "blue", "green", text=old, path="ops.md")[0] == "touched"
    assert edited("Deploys run on Friday", ".\nThe", ". The", text=old, path="ops.md")[0] == "holds"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.go", "func f() {\n\ttrace(1)\n\tif tries > 3 {\n\t\treturn\n\t}\n}\n"),
        ("a.rs", "fn f() {\n    trace(1);\n    if tries > 3 {\n        return;\n    }\n}\n"),
        ("a.rb", "def f\n  trace(1)\n  return if tries > 3\nend\n"),
        ("A.java", "class A {\n  void f() {\n    trace(1);\n    if (tries > 3) return;\n  }\n}\n"),
        ("a.php", "<?php\nfunction f() {\n  trace(1);\n  if ($tries > 3) { return; }\n}\n"),
        ("a.c", "void f(void) {\n  trace(1);\n  if (tries > 3)\n    return;\n}\n"),
        ("a.lua", "function f()\n  trace(1)\n  if tries > 3 then return end\nend\n"),
    ],
)
def test_in_other_languages(path, text):
    claim = "It stops after three tries"
    assert edited(claim, "> 3", "> 5", text=text, path=path)[0] == "suspect"
    assert edited(claim, "trace(1)", "trace(2)", text=text, path=path)[0] == "touched"
    assert edited(claim, " > ", ">", text=text, path=path)[0] == "holds"


def test_a_secret_does_not_appear_in_a_reason():
    token = "ghp_" + "a1B2" * 9
    verdict, reason = judged("The token is empty", 'token = ""\n', f'token = "{token}"\n')
    assert verdict == "suspect" and token[:12] not in reason


@pytest.mark.parametrize(
    ("path", "claim", "text", "old", "new"),
    [
        ("a.py", RETRIES, FETCH, "range(MAX_TRIES)", "range(MAX_TRIES + 1)"),
        (
            "a.py",
            "copy goes from src to dst",
            "def copy(src, dst):\n    move(src, dst)\n",
            "move(src, dst",
            "move(dst, src",
        ),
        ("a.py", "The rate applies to the fee too", "total = (price + fee) * rate\n", "(price + fee)", "price + fee"),
        ("a.py", "The cache is set under the lock", "with lock:\n    count()\n    cache.set()\n", "    cache", "cache"),
        ("a.py", "Deleted rows are left out", 'rows = query("WHERE deleted IS NULL")\n', "IS NULL", "IS NOT NULL"),
        ("a.py", "It is so", "import time\n\ndef f():\n    return 1\n", "def", "async def"),
        ("a.py", "It is so", "def f():\n    return 1\n", "1\n", "1\n\ndef f():\n    return 2\n"),
        ("a.py", "A name has at most 50 letters", "name: Annotated[str, Max(50)] = field()\n", "50", "80"),
        ("a.py", "The age is an integer", "class User:\n    age: int\n", "int", "float"),
        ("a.py", "The email is required", "class User:\n    email: str\n", "str", "str | None"),
        ("a.go", "The file is closed", "func f() {\n\tdefer file.Close()\n\tread()\n}\n", "defer ", ""),
        ("a.go", "The counter can overflow", "type S struct {\n\tcounter int32\n}\n", "int32", "int64"),
        ("a.rb", "Mail respects the opt-out", "send_mail(user) unless user.opted_out?\n", "unless", "if"),
        ("a.ts", "A method is GET or POST", "type Method = 'GET' | 'POST';\n", "'POST'", "'POST' | 'PUT'"),
        ("a.sh", "It is so", 'rm -rf "$dir"\n', '"$dir"', "$dir"),
    ],
)
def test_small_edits_with_a_large_effect(path, claim, text, old, new):
    assert edited(claim, old, new, text=text, path=path)[0] == "suspect"


def test_a_new_log_line_changes_no_order():
    logged = ("            sleep", '            log.debug("attempt %s", attempt)\n            sleep')
    assert edited("It gives up after MAX_TRIES attempts", *logged)[0] == "touched"
