import pytest

from tests.sandbox import Repo


@pytest.fixture
def hub(project):
    """A bare remote that has the project's code, and is its origin."""
    hub = Repo.create(project.path.parent / "hub.git", "--bare")
    project.git("remote", "add", "origin", hub.path.as_uri())
    project.git("push", "-q", "-u", "origin", "main")
    return hub


@pytest.fixture
def one(repo, hub):
    """The project, set up and synced."""
    repo.run("sync")
    return repo


@pytest.fixture
def two(one, hub):
    """A second clone, synced."""
    clone = hub.clone("two")
    clone.run("sync")
    return clone
