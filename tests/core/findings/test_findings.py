import json

import pytest

from tests.sandbox import numbered

PARSER = "src/parser.py"


def given(*sources, **fields):
    return json.dumps({"summary": "It holds", "claims": [{"text": "The limit", "sources": list(sources)}], **fields})


@pytest.mark.parametrize(
    ("sources", "cause"),
    [
        ([], "has no citation"),
        (["src/missing.py"], "is not a file"),
        (["src"], "is a directory"),
        ([f"{PARSER}:99-101"], "out of range: it has 100 lines"),
        ([f"{PARSER}:0"], "not a range"),
        ([f"{PARSER}:9-3"], "not a range"),
        ([{"cite": f"{PARSER}:1-2", "quote": "value_3"}], "is not in"),
        (["../outside.txt"], "outside the repository"),
        (["/etc/hostname"], "outside the repository"),
        ([".git/config:1"], "outside the repository"),
        (["link.txt:1"], "symbolic link"),
        (["up/outside.txt:1"], "symbolic link"),
        (["ignored.log:1"], "ignored by git"),
        (["commit:nowhere"], "not a commit"),
        (["source:s-none"], "no source has the id"),
    ],
)
def test_a_false_citation_refuses_the_whole_batch(repo, sources, cause):
    repo.write({"../outside.txt": "private\n", "ignored.log": "noise\n", ".gitignore": "*.log\n"})
    (repo.path / "link.txt").symlink_to("../outside.txt")
    (repo.path / "up").symlink_to("..")
    tip = repo.data_tip

    error = repo.run("finding", "add", "--file", "-", stdin=f"{given(PARSER)}\n{given(*sources)}\n", code=2).err

    assert error.startswith('git coherence: standard input:2: claim 1 ("The limit")')
    assert (cause in error, error.count("\n"), repo.data_tip) == (True, 1, tip)


def test_each_claim_takes_the_citations_that_follow_it(repo):
    head = repo.git("rev-parse", "HEAD")
    claims = [
        "--claim",
        "-v is first",
        "parser.py:1",
        "../README.md",
        "--claim=Second",
        "commit:HEAD",
        "--quote",
        "Start",
    ]

    repo.run("finding", "add", *claims, "--summary", "--claim", folder="src")

    (finding,) = repo.json("finding", "list")["findings"]
    assert (finding["summary"], finding["status"]) == ("--claim", "complete")
    assert finding["claims"] == [
        {"text": "-v is first", "sources": [f"{PARSER}:1", "README.md"]},
        {"text": "Second", "sources": [f"commit:{head[:12]}"]},
    ]


def test_the_same_finding_is_stored_once(repo):
    first = repo.add_finding(f"{PARSER}:3-4")
    repo.commit({PARSER: numbered(101)})
    tip = repo.data_tip

    assert (repo.add_finding(f"./{PARSER}:3-4"), repo.data_tip) == (first, tip)


def test_lines_are_read_in_the_working_tree_unless_a_commit_is_named(repo):
    old = repo.git("rev-parse", "HEAD")
    repo.commit({"README.md": "Later\n"})
    repo.write({PARSER: "edited = True\n"})

    repo.add_finding(f"{PARSER}:1", "--quote", "edited")
    noted = repo.add_finding(f"{PARSER}:1", "--quote", "value_0", options=("--at", "HEAD~"))

    assert [line["id"] for line in repo.note(old, "finding")] == [noted]


def test_any_text_survives_and_cannot_steer_the_terminal(repo):
    text = "Two\nlines \x1b[31m\x00 \u202e ---\n: 名前\n\nSource-Commit: none"

    (id,) = repo.json("finding", "add", "--file", "-", stdin=given(PARSER, summary=text))["ids"]

    assert repo.json("finding", "list")["findings"][0]["summary"] == repo.note(kind="finding")[0]["summary"] == text
    for shown in (repo.run("show", id).out, repo.run("log").out, repo.git("log", "-1", "coherence/data")):
        assert "名前" in shown and not set(shown) & set("\x1b\x00\u202e")
    repo.git("fsck", "--strict")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("shape", ["{}", "[{}]", "\r\n{}\r\n\r\n"])
def test_a_file_as_people_save_it_gives_the_same_finding(repo, encoding, shape):
    clean = repo.json("finding", "add", "--file", "-", stdin=given(PARSER))["ids"]
    indented = json.dumps(json.loads(given(PARSER)), indent=2)

    assert repo.json("finding", "add", "--file", "-", stdin=shape.format(indented).encode(encoding))["ids"] == clean


def test_sub_questions_join_the_queue(repo):
    repo.run("finding", "add", "--file", "-", stdin=given(PARSER, sub_questions=["Who calls parser.py?"]))

    assert [(q["text"], q["paths"]) for q in repo.questions("follow-up")] == [("Who calls parser.py?", [PARSER])]


def test_retracting_and_superseding_keep_the_history(repo):
    wrong, old = repo.add_finding(PARSER, summary="Wrong"), repo.add_finding(PARSER, summary="Old")
    repo.run("finding", "retract", wrong, "--reason", "It never held")
    new = repo.add_finding(PARSER, summary="New", options=("--supersedes", old))

    statuses = {finding["id"]: finding["status"] for finding in repo.json("finding", "list")["findings"]}

    assert statuses == {wrong: "retracted", old: "superseded", new: "complete"}
    assert [finding["id"] for finding in repo.json("check")["findings"]] == [new]
    assert "It never held" in repo.run("show", wrong).out


def test_adding_a_retracted_finding_again_says_that_it_stays_retracted(repo):
    words = ("finding", "add", "--summary", "It holds", "--claim", "So", "src/parser.py:1", "--json")
    (id,) = repo.run(*words).json["ids"]
    repo.run("finding", "retract", id, "--reason", "Wrong")

    again = repo.run(*words)

    assert again.json["withdrawn"] == [id] and "finding restore" in again.err


def test_an_accent_is_the_same_however_it_is_composed(repo):
    repo.commit({"menu.txt": "caf\u00e9\n"})
    ids = {
        repo.add_finding("menu.txt:1", "--quote", word, summary=word, claim=word)
        for word in ("caf\u00e9", "cafe\u0301")
    }
    assert len(ids) == 1


def test_show_and_log_list_a_commits_records_in_the_order_of_its_note(repo):
    repo.commit({"src/parser.py": numbered(150)})
    repo.add_finding("src/parser.py:3", options=("--answers", repo.questions("drift")[0]["id"]))

    assert repo.json("show", "HEAD")["notes"] == repo.json("log")["commits"][0]["notes"] == repo.note()


def test_a_large_batch_reads_its_citations_as_a_small_one_does(repo, monkeypatch):
    batch = "\n".join(map(given, (f"{PARSER}:1", f"{PARSER}:2", f"./{PARSER}:3", "README.md")))
    ids = repo.json("finding", "add", "--file", "-", "--at", "HEAD", stdin=batch)["ids"]
    monkeypatch.setattr("coherence_git.core.findings.add._MANY_FINDINGS", 1)

    assert repo.json("finding", "add", "--file", "-", "--at", "HEAD", stdin=batch)["ids"] == ids
    assert (
        "src is a directory" in repo.run("finding", "add", "--file", "-", stdin=f"{batch}\n{given('src')}", code=2).err
    )


def test_a_batch_that_is_interrupted_stores_nothing_and_can_be_run_again(repo, monkeypatch):
    def first_then_interrupt(items, description):
        yield from items[:1]
        if description == "Storing findings":
            raise KeyboardInterrupt
        yield from items[1:]

    batch, before = f"{given(f'{PARSER}:1')}\n{given(f'{PARSER}:2')}", repo.data_tip
    with monkeypatch.context() as patch:
        patch.setattr("coherence_git.core.findings.add.with_progress", first_then_interrupt)
        repo.run("finding", "add", "--file", "-", stdin=batch, code=130)

    assert (repo.data_tip, repo.json("finding", "list")["findings"]) == (before, [])
    assert len(repo.json("finding", "add", "--file", "-", stdin=batch)["ids"]) == 2
    repo.run("doctor")
