from tests.sandbox import Repo

FOLDER = ".claude/coherence/sources"
NOTES = "Call notes\nWe agreed to keep the parser.\n"


def statuses(repo):
    return [(source["name"], source["status"]) for source in repo.json("source", "list")["sources"]]


def test_committed_material_is_kept_and_asked_about(repo):
    repo.commit({f"{FOLDER}/call.md": NOTES, f"{FOLDER}/.gitkeep": ""})
    (question,) = repo.questions("source")
    (line,) = repo.note(kind="source")
    repo.commit({f"{FOLDER}/call.md": None})

    assert (question["priority"], statuses(repo)) == ("high", [("call.md", "new")])
    assert repo.run("show", "--raw", line["id"]).out == NOTES
    repo.add_finding(f"source:{line['id'][:6]}:2", "--quote", "keep the parser", options=("--answers", question["id"]))
    assert statuses(repo) == [("call.md", "ingested")]


def test_an_edit_is_kept_beside_the_original_under_one_question(repo):
    repo.commit({f"{FOLDER}/call.md": NOTES})
    (before,) = repo.questions("source")

    repo.commit({f"{FOLDER}/call.md": NOTES + "And the lexer.\n"})

    (after,) = repo.questions("source")
    assert (after["id"], len(statuses(repo))) == (before["id"], 2)
    assert repo.note(kind="source")[0]["id"] in after["text"]


def test_moving_ingested_material_asks_nothing(repo):
    repo.commit({f"{FOLDER}/call.md": NOTES})
    repo.run("question", "close", repo.questions("source")[0]["id"], "--reason", "Read")

    repo.commit({f"{FOLDER}/call.md": None, f"{FOLDER}/ingested/call.md": NOTES})

    assert (repo.questions("source"), len(statuses(repo))) == ([], 1)


def test_the_same_text_is_one_source_however_it_is_saved(repo, tmp_path):
    Repo(tmp_path).write({"a.txt": NOTES, "b.txt": NOTES.replace("\n", "\r\n").encode("utf-16")})

    ids = {
        repo.json("source", "add", name, stdin=NOTES)["id"] for name in (tmp_path / "a.txt", tmp_path / "b.txt", "-")
    }

    assert (len(ids), len(repo.questions("source"))) == (1, 1)


def test_a_screenshot_comes_back_whole(repo):
    image = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
    repo.write({"shot.png": image})

    assert repo.run("show", "--raw", repo.json("source", "add", "shot.png")["id"]).stdout == image


def test_material_that_is_there_at_init_is_taken_in_from_a_chosen_folder(project):
    project.commit({".coherence.yaml": "surface:\n  sources: build/notes/\n", "build/notes/call.md": NOTES})

    project.run("init", "--no-hooks")

    assert statuses(project) == [("call.md", "new")]
