from dataclasses import replace
from types import SimpleNamespace

import pytest

from coherence_git.registry import open_workspace
from coherence_git.services.report.contents import gather
from coherence_git.services.report.page import render
from tests.features.sentinel.conftest import Watched
from tests.sandbox import numbered
from tests.services.report.browsers import Keys, Reader, start_browser

MARKUP = "</script><!--<script><img src=x onerror=alert(1)>{{ 7 * 7 }}&amp;\"'" + "w" * 90
ODD_NAME = "<img src=x onerror=alert(1)> #?&%+é.py"
PROBLEM = "Requests give up too early when the network is slow. " * 8 + "That is the whole problem."
FINDINGS, PANEL = "#findings summary.row", "#chosen h3"
MARKED = ".tile[aria-current=true]"


def fill_store(repo):
    """Something of every kind, and then commits that put much of it in doubt. Gives the ids."""
    repo.git("switch", "-qc", "<b>topic")
    retry = numbered(40, "tries")
    repo.commit(
        {
            "src/net/retry.py": retry,
            "src/net/pool.py": numbered(60, "pool"),
            "table.py": numbered(80, "old"),
            ODD_NAME: f"x = 1  # {MARKUP}\n" * 50,
            "AGENTS.md": f"# Rules\n\n- Never use `print` in `src/`.\n- Never be unkind about `{ODD_NAME}`.\n",
            "README.md": f"# Demo\n\nSee [the pool](src/net/pool.py) and `{MARKUP}`.\n",
            "voice.md": "# Voice\n\n## Words to avoid\n\n- synergy\n",
            "posts/a.md": "Your bike is ready now.\n",
        }
    )
    ids = SimpleNamespace()
    repo.add_finding("src/parser.py:3-4", summary="Values rise by seven")
    repo.add_finding("src/net/pool.py:1-3", summary="Seven values rise in the pool")
    repo.add_finding("table.py:1-80", summary="The table is old")
    repo.add_finding(f"{ODD_NAME}:1", summary=MARKUP, claim=f"{MARKUP}.")
    ids.stale = repo.add_finding("src/net/retry.py:2-6", summary="Retries are bounded")
    ids.question = repo.json("question", "add", f"Is the pool like {ids.stale}?", "--path", "src/net/pool.py")["id"]
    repo.run("question", "add", MARKUP)
    repo.run("decision", "add", MARKUP, "README.md:1")
    repo.run("commitment", "add", "Later promise", "src/net/retry.py:4", "--due", "2999-01-01")
    repo.run("commitment", "add", "Late promise", "src/parser.py:1", "--due", "2001-01-01")
    actions = ("--next", "Measure it", "--next", "Back off")
    repo.run("checkpoint", "new", "retries", "--problem", PROBLEM, "--state", f"See {ids.stale}.", *actions)
    repo.run("checkpoint", "delta", "-m", "Measured", "--decision", "Wait **twice** as long", "--done", "1")
    repo.run("checkpoint", "fork", "retries", "odd", "--problem", f"`{MARKUP}` <img src=x> ![a](b.png)")
    repo.run("checkpoint", "archive", "odd", "--outcome", "It was the proxy", "--force")
    repo.run("voice", "check")
    repo.define(*repo.documents())
    repo.observe(20, 90)
    ids.commits = [
        repo.commit({"src/net/retry.py": retry.replace("= 21\n", f"= {tries}\n")}, f"Try {tries} times")
        for tries in (97, 98, 99)
    ]
    repo.commit({"table.py": "".join(f"old_{n} = {n * 7 + 1}  # {'wide ' * 20}\n" for n in range(80))}, "Rewrite")
    repo.commit({"src/net/pool.py": None, "src/net/sockets.py": numbered(60, "pool")}, "Rename the pool")
    repo.commit({"src/parser.py": numbered(99) + "print(1)\n"}, "Trace")
    return ids


@pytest.fixture(scope="module")
def prepared():
    return SimpleNamespace(file=None)


@pytest.fixture
def site(prepared, request, tmp_path_factory):
    """One report for all the tests. The first makes it, since only a test has a sealed git."""
    if prepared.file is None:
        repo = Watched(request.getfixturevalue("repo").path)
        prepared.ids = fill_store(repo)
        repo.run("update")
        with open_workspace(repo.path) as here:
            prepared.contents = gather(here)
        prepared.file = tmp_path_factory.mktemp("site") / "report.html"
        prepared.file.write_text(render(prepared.contents))
    return prepared


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    with start_browser(request.param, tmp_path_factory.mktemp("browser")) as driver:
        yield driver


@pytest.fixture
def reader(browser):
    """The test fails if the page throws, breaks its policy, or asks for anything but itself."""
    reader = Reader(browser)
    yield reader
    assert not reader.complaints()


def test_back_forward_and_reload_retrace_the_way_from_the_map(site, reader):
    reader.open(site.file)
    for name in ("src/", "net/", "retry.py"):
        reader.click(".tile", name)
    reader.sees(MARKED, "retry.py")
    reader.click("#chosen a", "1 finding")
    reader.sees_on_screen("#findings")
    reader.unfold("findings")
    reader.reload()
    reader.sees(FINDINGS, "Retries are bounded")
    reader.sees("#findings .added", "tries_3 = 99")

    reader.back()
    reader.sees_on_screen(MARKED)
    reader.sees(PANEL, "src/net/retry.py")
    reader.sees("#findings [role=status]", "of 5")
    reader.back()
    reader.sees(MARKED)
    reader.back()
    reader.sees("#crumbs button", "repo", "src/")
    for _ in range(3):
        reader.forward()
    reader.sees("#findings [aria-pressed=true]", "all 1", "in src/net/retry.py")

    reader.search("findings", "bounded")
    reader.click("#findings button", "stale")
    reader.open(site.file, reader.evaluate("return location.hash"))
    assert reader.find("#findings input").get_property("value") == "bounded"
    reader.sees("#findings [aria-pressed=true]", "stale 1", "in src/net/retry.py")
    reader.sees(MARKED, "retry.py")


def test_a_figure_always_opens_a_list_of_that_many(site, reader):
    reader.open(site.file)
    numbers = dict(zip(reader.texts(".figure span"), reader.texts(".figure b"), strict=True))

    def go_by(label, name):
        reader.click(".figure", label)
        reader.sees(f"#{name} [role=status]", f" of {numbers[label]}")
        reader.sees_on_screen(f"#{name} input")

    go_by("Stale", "findings")
    reader.click("#findings button", "holding")
    go_by("Stale", "findings")
    go_by("Findings", "findings")
    for label, name in (("Findings", "findings"), ("Questions", "questions"), ("Rules", "rules")):
        reader.search(name, "^")
        reader.sees(f"#{name} [role=status]", "Nothing matches.")
        go_by(label, name)
    go_by("Drifting files", "drift")
    go_by("Stale in docs", "docs")


def test_the_panel_and_the_mark_follow_the_keyboard(site, reader):
    reader.open(site.file)
    reader.find("#crumbs button").send_keys(Keys.TAB)
    reader.sees(PANEL, "src")
    assert reader.find(":focus").get_attribute("aria-label") == "src/: 200 lines, 20% stale, 80% known, 0% unexplored"
    reader.click(".tile", "src/")
    reader.find(".tile", "net/").send_keys(Keys.ENTER)
    reader.sees(PANEL, "src/net/sockets.py")
    sockets, retry = (reader.find(".tile", name).rect for name in ("sockets.py", "retry.py"))
    assert sockets["width"] * sockets["height"] / (retry["width"] * retry["height"]) == pytest.approx(1.5, rel=0.03)
    reader.press(Keys.ARROW_RIGHT)
    reader.sees(PANEL, "src/net/retry.py")
    reader.sees(f"{MARKED}:focus", "retry.py")
    assert reader.evaluate("return getComputedStyle(document.activeElement, '::after').boxShadow") != "none"
    reader.press(Keys.ESCAPE)
    reader.sees("#crumbs button", "repo", "src/")
    reader.sees(f"{MARKED}:focus", "net/")
    reader.press(Keys.TAB, Keys.ENTER)
    reader.sees(FINDINGS, "Retries are bounded", "in the pool")
    reader.press("/")
    reader.find("#findings input:focus")
    reader.find(FINDINGS).send_keys(Keys.ENTER)
    reader.sees("#findings .added", "tries_3 = 99")


def test_each_commit_stands_over_its_own_edit_and_a_rewrite_has_both_sides(site, reader):
    reader.open(site.file, f"#{site.ids.stale}")
    reader.sees(".citation > p", "the sum of 3 commits")
    reader.sees(".step summary", "Try 97 times", "Try 98 times", "Try 99 times")
    reader.sees(".step:first-of-type .badge", "raised the doubt")
    for step in reader.driver.find_elements("css selector", ".step summary"):
        step.send_keys(Keys.ENTER)
    reader.sees(".step .removed", "= 21", "= 97", "= 98")
    reader.sees(".step .added", "= 97", "= 98", "= 99")
    reader.search("findings", "table.py")
    reader.unfold("findings")
    reader.sees("#findings .removed", *(f"old_{number} " for number in range(80)))
    reader.sees("#findings .added", *["wide"] * 80)


def test_search_and_links(site, reader):
    reader.open(site.file)
    reader.search("findings", "SEVEN values rise")
    reader.sees("#findings [role=status]", "of 2")
    reader.search("findings", '"values  rise by" value_3')
    reader.sees(FINDINGS, "Values rise by seven")
    reader.search("findings", '"seven values"')
    reader.sees(FINDINGS, "in the pool")
    for commit in (site.ids.commits[0][:12], site.ids.commits[1][:7]):
        reader.search("findings", commit)
        reader.sees(FINDINGS, "Retries are bounded")
    reader.search("findings", "net/pool.py")
    reader.sees(FINDINGS, "src/net/sockets.py")

    reader.click("#findings .elsewhere a", "question")
    reader.click("#questions summary a", site.ids.stale)
    reader.sees("#findings details[open] > summary:focus", "Retries are bounded")
    reader.sees_on_screen(f"#{site.ids.stale}")
    reader.click("#findings .step a", site.ids.commits[2][:7])
    reader.sees(FINDINGS, "Retries are bounded")
    reader.back()
    reader.click("#findings .citation a", "retry.py")
    reader.sees(MARKED, "retry.py")

    reader.click(".tile", "sockets.py")
    reader.click("#chosen a", "question")
    reader.find("#questions summary.row", site.ids.question)
    reader.evaluate("location.hash = '#f-gone%?findings.page=99&findings.show=valueOf&map.at=no/such&map.group=x'")
    reader.sees("#lost", "f-gone% is not in this report")
    reader.sees("#findings [role=status]", "1–5 of 5")


def test_checkpoints_ledger_docs_and_rules(site, reader):
    reader.open(site.file)
    reader.sees("#checkpoints summary.row", "… chk-retries", "forked from chk-retries")
    reader.unfold("checkpoints", "1 open action")
    reader.sees("#checkpoints .markup", PROBLEM, site.ids.stale, "☑ Measure it Back off", "Wait twice as long")
    reader.click("#checkpoints .folded summary", "Measured")
    reader.sees("#checkpoints .folded[open]", "Measure it open done")
    reader.search("checkpoints", '"the proxy"')
    reader.unfold("checkpoints")
    assert "Outcome: It was the proxy" in reader.texts("#checkpoints .markup")[0]

    reader.sees("#ledger summary.row", "Late promise overdue", "Later promise evidence changed", "decision")
    reader.click("#ledger button", "changed evidence 1")
    reader.unfold("ledger")
    reader.sees("#ledger .added", "tries_3 = 99")

    reader.unfold("docs", "README.md:3")
    reader.sees("#docs .body", "Rename the pool")
    reader.sees("#docs .added", "[the pool](src/net/sockets.py)")

    reader.sees("#rules summary.row", "Check: no print()", "no check")
    reader.unfold("rules", "broken")
    reader.sees("#rules .citation", "src/parser.py:100: print(1)")


def test_stored_text_stays_text_and_every_line_fits_a_phone(site, reader):
    reader.open_on_phone(site.file)
    reader.unfold("findings", "The table is old")
    reader.unfold("docs")
    for section in ("findings", "questions", "ledger", "rules", "checkpoints"):
        reader.unfold(section, "onerror")
    for place in ("findings .row", "findings pre", "questions", "ledger", "docs pre", "checkpoints .markup"):
        assert MARKUP in reader.find(f"#{place}", "onerror").text
    assert ODD_NAME in reader.find("#rules").text
    assert "<b>topic" in reader.find("header").text
    assert reader.evaluate("return [document.images.length, document.scripts.length]") == [0, 2]
    overflowing = "[...document.querySelectorAll('html, pre, .rows')].filter((e) => e.scrollWidth > e.clientWidth)"
    assert reader.evaluate(f"return [innerWidth, {overflowing}.length]") == [375, 0]
    assert reader.find("#findings .added", "wide").rect["height"] > 2 * reader.find("#findings .removed").rect["height"]
    reader.click("#findings .citation a", "onerror")
    reader.sees(PANEL, ODD_NAME)


def test_readings_are_drawn_against_their_standard(site, reader):
    def heights(selector, attribute):
        marks = reader.driver.find_elements("css selector", f"#sentinel svg {selector}")
        return [float(mark.get_dom_attribute(attribute)) for mark in marks]

    reader.open(site.file)
    reader.find("#voice circle")
    (on_target, beyond), (low, high) = heights(".dot", "cy"), heights(".boundary", "y1")
    assert beyond < high < heights(".band", "y")[0] < on_target == heights(".target", "y1")[0] < low


def test_the_theme_follows_the_system_until_it_is_chosen_and_an_empty_page_works(empty, report, reader):
    def background():
        return reader.evaluate("return getComputedStyle(document.body).backgroundColor")

    empty.run("init", "--no-hooks")
    file = report(empty)
    reader.open_on_phone(file, "light")
    light = background()
    reader.open_on_phone(file, "dark")
    reader.expect(background, lambda colour: colour != light)
    reader.click("#theme", "Use light theme")
    reader.expect(background, lambda colour: colour == light)
    reader.click("a.figure", "Stale")
    reader.sees_on_screen("#findings")
    reader.press("/")


def test_the_document_stays_small_with_many_findings_and_one_huge_folder(site, reader, tmp_path):
    plain = next(finding for finding in site.contents.findings if finding.summary == "Values rise by seven")
    findings = [replace(plain, id=f"f-{number}x") for number in range(3000)]
    files = [(f"flat/file{number}.py", 50, "known") for number in range(12_000)]
    (tmp_path / "large.html").write_text(render(replace(site.contents, findings=findings, files=files)))

    reader.open(tmp_path / "large.html", "#f-2999x")
    reader.sees("#findings details[open]", "f-2999x")
    reader.click("#findings button", "Previous")
    reader.sees("#findings [role=status]", "2,981–2,990 of 3,000")
    while not reader.texts(MARKED):
        assert reader.evaluate("return document.querySelectorAll('*').length") < 5000
        above = reader.texts("#crumbs button")
        reader.click(".tile")
    reader.sees(PANEL, "flat/file0.py")
    reader.back()
    reader.back()
    reader.sees("#crumbs button", *above[:-1])
    reader.evaluate("location.hash = '#map?map.at=flat/file11999.py'")
    reader.sees(PANEL, "flat/file11999.py")
