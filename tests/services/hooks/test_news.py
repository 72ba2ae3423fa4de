"""A commit that breaks something is heard of: briefly, once, at the next commit or push."""

from tests.prepared import prepared
from tests.sandbox import Repo

RULES = {"AGENTS.md": "# Rules\n\n- Never use `print()`.\n"}


def limits(value, count=1):
    return {"net.py": "".join(f"LIMIT_{n} = {value}\n" for n in range(count))}


def committing(repo, files=None, *options):
    """What the commit's hooks print."""
    repo.write(files or {})
    repo.git("add", "-A")
    done = repo.spawn("git", "commit", "-q", "--allow-empty", "-m", "Change", *options)
    assert done.code == 0
    return done.err.splitlines()


def commit_and_wait(repo, files=None, *options):
    said = committing(repo, files, *options)
    repo.run("update")
    return said


@prepared
def hooked(spooling):
    """The hooks are real, but this process does the worker's job."""
    return spooling


@prepared
def limit(hooked):
    commit_and_wait(hooked, limits(3, 5) | RULES)
    return hooked.add_finding("net.py:1", summary="Three tries", claim="The limit is LIMIT_0")


def test_it_is_said_once_at_the_next_commit(hooked, limit):
    assert commit_and_wait(hooked, {"net.py": limits(3, 5)["net.py"].replace("= 3", "= 5", 1)}) == []
    commit = hooked.git("rev-parse", "--short=7", "HEAD")

    assert commit_and_wait(hooked, {}, "--amend") == [
        f'coherence: {commit} made {limit} suspect ("Three tries"): LIMIT_0: 3 -> 5',
        "coherence: see `git coherence check`",
    ]
    assert commit_and_wait(hooked) == []


def test_it_is_said_at_a_push_and_nothing_is_synced(hooked, limit, tmp_path):
    remote = Repo.create(tmp_path / "remote", "--bare")
    hooked.git("remote", "add", "origin", str(remote.path))
    commit_and_wait(hooked, limits(5, 5))

    pushed = hooked.spawn("git", "push", "-q", "origin", "main")

    assert (pushed.code, limit in pushed.err) == (0, True)
    assert commit_and_wait(hooked) == []
    assert remote.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_with_wait_it_is_said_at_once_in_three_lines(hooked, limit, in_process):
    for line in range(2, 6):
        hooked.add_finding(f"net.py:{line}")
    hooked.git("config", "coherence.wait", "true")
    hooked.run("init")

    said = committing(hooked, limits(5, 5) | {"ui.py": "print(1)\n"})

    assert len(said) == 3 and "suspect" in said[0] and "ui.py:1" in said[1]
    assert said[2] == "coherence: and 4 more; see `git coherence status`"
    assert committing(hooked) == []


def test_what_has_been_settled_is_not_said(hooked, limit):
    commit_and_wait(hooked, limits(5, 5))
    hooked.run("finding", "confirm", limit, "--reason", "It is still the limit")
    assert commit_and_wait(hooked) == []


def test_stored_text_cannot_steer_the_terminal(hooked):
    commit_and_wait(hooked, limits(3))
    hooked.add_finding("net.py:1", summary="Red\x1b[31m\nand more")
    commit_and_wait(hooked, limits(5))
    said = commit_and_wait(hooked)
    assert len(said) == 2 and "Red\\x1b[31m and more" in said[0]


def test_a_violation_on_a_private_branch_is_not_synced(repo, tmp_path):
    repo.commit(RULES)
    remote = Repo.create(tmp_path / "remote", "--bare")
    repo.git("remote", "add", "origin", str(remote.path))
    repo.git("push", "-q", "origin", "main")
    repo.git("switch", "-qc", "private")
    commit = repo.commit({"ui.py": "print('the merger with Acme')\n"})
    repo.run("update")
    assert [line["path"] for line in repo.note(commit) if "rule" in line["kind"]] == ["ui.py"]
    repo.git("switch", "-q", "main")

    repo.run("sync")

    assert remote.git("grep", "-c", "Acme", "coherence/data", check=False) == ""


def test_a_doc_that_a_commit_puts_out_of_date(hooked):
    code = "def fetch_page(url):\n    return url\n"
    commit_and_wait(hooked, {"net.py": code, "README.md": "# Shop\n\nCall `fetch_page()` first.\n"})
    commit_and_wait(hooked, {"net.py": code.replace("fetch_page", "load_page")})

    told, advice = commit_and_wait(hooked)

    assert "put README.md:3 out of date" in told and "load_page" in told and advice.endswith("docs check`")
    assert "1 place in 1 doc is out of date:\n  README.md:3: " in hooked.run("init").out
