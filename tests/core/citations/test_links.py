from tests.prepared import prepared
from tests.sandbox import Repo, numbered


@prepared
def api(repo, tmp_path):
    api = Repo.create(tmp_path / "api")
    api.commit({"routes.py": numbered(20, "route")})
    repo.run("link", "add", "api", "../api")
    return api


def state(repo):
    return repo.json("check", code=None)["findings"][0]["state"]


def test_code_in_another_repository_is_cited_and_followed(repo, api):
    assert (
        "out of range"
        in repo.run("finding", "add", "--summary", "x", "--claim", "y", "repo:api:routes.py:99", code=2).err
    )
    id = repo.add_finding("repo:api:routes.py:5-7", "--quote", "route_5")
    assert state(repo) == "fresh"
    api.commit({"routes.py": "import os\n" + numbered(20, "route")})
    assert "repo:api:routes.py:6-8 moved" in repo.run("show", id).out

    api.commit({"routes.py": numbered(20, "route").replace("= 35", "= 36")})
    assert state(repo) == "changed"

    repo.run("finding", "confirm", id, "--reason", "Any number will do")
    assert state(repo) == "fresh"
    assert not (api.path / ".git/coherence").exists()


def test_a_finding_in_another_repository_is_as_good_as_it_is_there(repo, api):
    api.run("init", "--no-hooks")
    theirs = api.add_finding("routes.py:6")
    repo.add_finding(f"repo:api:finding:{theirs[:6]}")
    assert state(repo) == "fresh"

    api.commit({"routes.py": numbered(20, "route").replace("= 35", "= 36")})
    assert state(repo) == "changed"

    api.run("finding", "retract", theirs, "--reason", "No longer so")
    assert state(repo) == "gone"


def test_without_the_link_it_is_unknown_and_the_remedy_is_named(repo, api):
    repo.add_finding("repo:api:routes.py:5")
    clone = repo.clone("clone")

    assert "git coherence link add api" in clone.run("check").out
    assert clone.json("link", "list")["links"] == [{"name": "api", "path": None, "revision": None, "findings": 1}]


def test_a_linked_clone_that_is_behind_does_not_make_it_stale(repo, api):
    api.commit({"routes.py": numbered(20, "route").replace("= 35", "= 36")})
    repo.add_finding("repo:api:routes.py:6")

    api.git("reset", "-q", "--hard", "HEAD~")

    assert state(repo) == "unknown"
