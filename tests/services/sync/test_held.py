"""Material that catch-up took from unpublished commits stays in the clone."""

import pytest

from tests.features.checkpoints.samples import CHECKPOINT
from tests.prepared import prepared
from tests.sandbox import Repo, numbered
from tests.services.sync.branches import ask, records, subjects, tips

PAY = ".claude/coherence/sources/salaries.md"
PRIVATE = "We decided to double the zeppelin budget.\n"
PLAN = "checkpoints/active/chk-login.md"
NO_SUCH_PROCESS = 2**22 + 1


def everything_in(repo):
    """The content of every object, reachable or not."""
    return repo.git("cat-file", "--batch-all-objects", "--batch")


def is_secret(hub):
    return not any(word in everything_in(hub) for word in ("zeppelin", "salaries"))


def on_private_branch(repo, files):
    repo.git("checkout", "-qb", "private")
    commit = repo.commit(files)
    repo.run("update")
    return commit


def source_names(repo):
    return [source["name"] for source in repo.json("source", "list")["sources"]]


@prepared
def keeper(one):
    """On main, with material and drift from one commit of a branch that was never pushed."""
    on_private_branch(one, {PAY: PRIVATE, "src/parser.py": numbered(300)})
    one.git("checkout", "-q", "main")
    return one


def test_it_is_held_and_said_while_the_rest_converges(two, keeper, hub):
    commit, source = keeper.git("rev-parse", "private"), keeper.json("source", "list")["sources"][0]["id"]
    mine, theirs = keeper.add_finding("README.md"), ask(two, "Is this shared?")
    two.run("sync")
    assert "Would hold back 2 records" in keeper.run("sync", "--dry-run").out
    report = keeper.json("sync")
    assert (report["held"], report["unsent"], report["received"]) == (2, 0, 1)
    assert report["held_files"] == [{"path": PAY, "commit": commit, "id": source}]
    assert is_secret(hub) and "Finding: It holds" in subjects(hub)
    assert {line["kind"] for line in hub.note(commit)} == {"drift", "question"}
    assert "source" in {line["kind"] for line in keeper.note(commit)}
    assert keeper.run("show", "--raw", source).out == PRIVATE and keeper.run("show", theirs)
    two.run("sync")
    assert tips(two) == tips(hub) and two.run("show", mine)
    assert {path.split("/")[1] for path in records(keeper) ^ records(two)} == {"source", "question"}

    before = tips(keeper), tips(hub)
    assert keeper.run("sync").out == (
        "Held back 2 records about files that are neither pushed nor on this branch:\n"
        f"  {PAY} from {commit[:7]}\n"
        "They stay in this clone, and go out once that content is pushed.\n"
    )
    assert (tips(keeper), tips(hub)) == before
    keeper.run("doctor")


@prepared
def held(keeper):
    """Main has moved on, and is synced."""
    keeper.commit({"README.md": "# Later\n"})
    keeper.run("sync")


@pytest.mark.parametrize("way", ["push", "push by url", "checkout", "merge", "rebase", "squash", "pruned squash"])
def test_it_goes_out_once_its_commit_does(keeper, held, hub, way):
    assert is_secret(hub)
    if way.startswith("push"):
        keeper.git("push", "-q", "origin" if way == "push" else str(hub.path), "private")
    elif way == "checkout":
        keeper.git("checkout", "-q", "private")
    elif way == "merge":
        keeper.git("merge", "-q", "--no-edit", "private")
    elif way == "rebase":
        keeper.git("rebase", "-q", "main", "private")
        keeper.git("push", "-q", "origin", "private")
        keeper.git("checkout", "-q", "main")
    else:
        keeper.git("merge", "-q", "--squash", "private")
        keeper.commit({"README.md": "# Squashed\n"})
        keeper.git("branch", "-qD", "private")
    if way == "pruned squash":
        keeper.git("reflog", "expire", "--expire=now", "--all")
        keeper.git("gc", "-q", "--prune=now")
    assert keeper.json("sync")["held"] == 0
    assert tips(keeper) == tips(hub) and source_names(hub) == ["salaries.md"]


def test_what_an_amend_took_out_stays_back(one, hub):
    one.commit({PAY: f"Minutes\n{PRIVATE}"})
    one.run("update")
    one.commit({PAY: "Minutes\n"}, "Change", "--amend", env={"GIT_COMMITTER_DATE": "2040-01-01T00:00:00Z"})
    one.git("push", "-q")
    one.run("sync")
    assert "zeppelin" not in everything_in(hub) and source_names(hub) == ["salaries.md"]
    assert len(hub.questions("source")) == 1


def test_what_the_tool_made_of_it_is_held_and_what_a_person_wrote_is_not(one, hub):
    on_private_branch(one, {PAY: PRIVATE})
    (question,) = one.questions("source")
    (cycle,) = one.json("cycle", "--question", question["id"])["cycles"]
    assert "zeppelin" in one.run("show", cycle["finding"]).out
    one.run("finding", "confirm", cycle["finding"])
    source = one.json("source", "list")["sources"][0]["id"]
    mine = one.add_finding(f"source:{source}:1", summary="A budget changed")
    one.run("source", "add", "-", "--name", "agenda.md", stdin="Agenda\n")
    one.git("checkout", "-q", "main")
    one.git("branch", "-qD", "private")
    one.run("sync")
    assert is_secret(hub) and source_names(hub) == ["agenda.md"]
    assert [finding["id"] for finding in hub.json("finding", "list")["findings"]] == [mine]
    assert mine in hub.git("show", "coherence/data:understanding.md")
    assert cycle["finding"] in one.git("show", "coherence/data:understanding.md")
    for command in ("status", "check", "brief", "log"):
        hub.run(command)


def test_a_persons_answer_goes_without_the_question(one, hub):
    on_private_branch(one, {PAY: PRIVATE})
    mine = one.add_finding("README.md", options=["--answers", one.questions("source")[0]["id"]])
    one.git("checkout", "-q", "main")
    one.run("sync")
    assert is_secret(hub) and "Finding: It holds" in subjects(hub) and hub.run("show", mine)


def test_a_proposal_that_quotes_it_is_held(one, hub):
    one.commit({"voice.md": "# Voice\n\n## Words to avoid\n\n- synergy\n"})
    on_private_branch(one, {PAY: "".join(f"{name}: I love the zeppelin lounge.\n" for name in ("Ann", "Bo", "Cy"))})
    one.git("checkout", "-q", "main")
    assert "zeppelin" in one.run("evolution", "check").out
    one.run("voice", "check", code=None)
    one.run("sync")
    assert is_secret(hub)


@pytest.mark.parametrize("is_valid", [True, False])
def test_tracked_checkpoints_are_held_too(one, hub, is_valid):
    old = "an administrator" if is_valid else "2026-01-05T09:00:00Z"
    on_private_branch(one, {PLAN: CHECKPOINT.replace(old, "a zeppelin")})
    if is_valid:
        one.run("checkpoint", "delta", "chk-login", "--summary", "More is done")
    one.git("checkout", "-q", "main")
    one.run("checkpoint", "add", "-", stdin=CHECKPOINT.replace("chk-login", "chk-public"))
    assert "zeppelin" in everything_in(one.clone("copy", "--bare", "--single-branch", "-b", "coherence/data"))
    assert {file["path"] for file in one.json("sync")["held_files"]} == {PLAN}
    assert is_secret(hub) and "chk-public" in hub.git("show", "coherence/data:checkpoints/INDEX.md")
    one.git("push", "-q", "origin", "private")
    one.run("sync")
    assert tips(one) == tips(hub)


def test_a_learning_from_a_held_checkpoint_is_held(one, hub):
    completion = "\n## Completion\n\n- **Outcome**: Shipped\n- **Learnings**: Never use `zeppelin()` in src/\n"
    on_private_branch(one, {"checkpoints/archive/chk-login.md": CHECKPOINT + completion})
    one.commit({"src/air.py": "zeppelin()\n"}, env={"GIT_AUTHOR_DATE": "2040-01-01T00:00:00Z"})
    one.run("learning", "verify", code=None)
    assert any(path.startswith("records/verification/") for path in records(one))
    one.git("checkout", "-q", "main")
    one.run("sync")
    assert is_secret(hub)


def test_a_squashed_checkpoint_arrives_whole(one, hub):
    on_private_branch(one, {PLAN: CHECKPOINT})
    one.commit({PLAN: CHECKPOINT.replace("an administrator", "a colleague")})
    one.run("update")
    one.git("checkout", "-q", "main")
    one.git("merge", "-q", "--squash", "private")
    one.commit()
    one.git("push", "-q")
    assert one.json("sync")["held"] == 0
    assert "a colleague" in hub.run("checkpoint", "show", "chk-login").out


def test_a_first_sync_and_a_purge_hold_it_too(repo, hub):
    on_private_branch(repo, {PAY: PRIVATE})
    repo.git("checkout", "-q", "main")
    mistake = ask(repo, "Was this a mistake?")
    repo.run("sync")
    repo.run("purge", mistake)
    assert is_secret(hub) and not any(mistake in path for path in records(hub))
    assert source_names(repo) == ["salaries.md"] and not repo.json("sync")["pushed"]
    assert hub.clone("two").json("sync")["pushed"] is False


def test_a_sync_on_push_goes_by_what_is_pushed_alone(keeper, hub):
    keeper.git("checkout", "-q", "private")
    question = ask(keeper, "Does it follow the push?")
    keeper.run("sync", "--on-push", "origin", "--after", NO_SUCH_PROCESS)
    assert is_secret(hub) and hub.run("show", question)
    keeper.git("push", "-q", "origin", "private")
    keeper.run("sync", "--on-push", "origin", "--after", NO_SUCH_PROCESS)
    assert tips(keeper) == tips(hub)


def test_a_push_to_another_remote_publishes_it_only_there(keeper, hub, tmp_path):
    backup = Repo.create(tmp_path / "backup.git", "--bare")
    keeper.git("remote", "add", "backup", str(backup.path))
    keeper.git("push", "-q", "backup", "main", "private")
    keeper.run("sync", "backup")
    keeper.run("sync", "origin")
    assert is_secret(hub) and not is_secret(backup)


def test_a_remote_of_records_alone_goes_by_the_codes_remote(keeper, tmp_path):
    vault = Repo.create(tmp_path / "vault.git", "--bare")
    keeper.git("config", "coherence.remoteRef", "refs/coherence/data")
    keeper.run("sync", vault.path)
    assert is_secret(vault)
    keeper.git("push", "-q", "origin", "private")
    assert keeper.json("sync", vault.path)["held"] == 0


def test_notes_that_the_remote_lost_come_back_without_it(keeper, hub):
    keeper.run("sync")
    notes = hub.git("rev-parse", "refs/notes/coherence^{tree}")
    hub.git("update-ref", "-d", "refs/notes/coherence")
    keeper.run("sync")
    assert is_secret(hub) and hub.git("rev-parse", "refs/notes/coherence^{tree}") == notes


def test_doctor_does_not_advise_a_sync_for_what_is_held(keeper):
    keeper.run("sync")

    assert "but for 2 records from unpushed commits" in keeper.run("doctor").out


def test_adding_held_material_on_purpose_shares_it(keeper, hub):
    keeper.run("source", "add", "-", "--name", "salaries.md", stdin=PRIVATE)

    keeper.run("sync")

    assert "zeppelin" in everything_in(hub)
