import gc
import itertools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

# The tool reads through it once it is loaded, and that must not depend on which tests have run.
import pygit2  # noqa: F401
import pytest
from hypothesis import HealthCheck, settings

from tests.in_process.listener import listening
from tests.prepared import prepared
from tests.sandbox import Repo, numbered

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_test_numbers = itertools.count()
MEMORY = "/dev/shm"
# The tool under test comes first. Git is next, since it is looked up for every process.
PATH = os.pathsep.join((str(Path(sys.executable).parent), str(Path(shutil.which("git")).parent), os.environ["PATH"]))
GIT_CONFIG = """\
[user]
    name = Dev
    email = dev@example.com
[init]
    defaultBranch = main
    templateDir =
[gc]
    auto = 0
[maintenance]
    auto = false
[coherence]
    semantic = false
"""


def pytest_addoption(parser):
    parser.addoption("--real-processes", action="store_true", help="let the `in_process` fixture do nothing")


def pytest_configure():
    gc.set_threshold(100_000)  # As the tool's own entry point does.
    # Git and SQLite are much quicker in memory. A container's is often too small, or forbids running a hook from it.
    if "TMPDIR" not in os.environ and os.access(MEMORY, os.W_OK):
        disk = os.statvfs(MEMORY)
        if disk.f_bavail * disk.f_frsize > 2**30 and not disk.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", MEMORY)


def pytest_collection_finish():
    """The modules and the tests stay until the end, so the collector need not go through them again and again."""
    gc.freeze()


@pytest.fixture
def own_folder(tmp_path_factory, request):
    """All that one test writes. It is kept only if the test fails."""
    # `mktemp` would list the other folders, and reuse the name of one that a detached worker may still write in.
    folder = tmp_path_factory.getbasetemp() / f"{request.node.originalname[:30]}-{next(_test_numbers)}"
    folder.mkdir()
    failures = request.session.testsfailed
    yield folder
    if request.session.testsfailed == failures:
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def tmp_path(own_folder):
    (own_folder / "tmp").mkdir()
    return own_folder / "tmp"


@pytest.fixture(autouse=True)
def sealed(own_folder, monkeypatch):
    """No test sees the machine's git configuration, home, editor, pager or terminal."""
    home = own_folder / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(GIT_CONFIG)
    for name in list(os.environ):
        if re.match("GIT_(?!SSL|EXEC_PATH)|XDG_|GITHUB_|CLAUDE|CODEX|CURSOR|(CI|VISUAL|EMAIL|NO_COLOR)$", name):
            monkeypatch.delenv(name)
    variables = {
        "HOME": home,
        "GIT_CONFIG_NOSYSTEM": 1,
        "GIT_CEILING_DIRECTORIES": own_folder.parent,
        "GIT_TERMINAL_PROMPT": 0,
        "GIT_TEST_FSYNC": 0,
        "EDITOR": "false",
        "PAGER": "cat",
        "TZ": "UTC",
        "COLUMNS": 100,
        "PATH": PATH,
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(home)
    return home


@pytest.fixture(scope="session")
def listener():
    with listening() as variables:
        yield variables


@pytest.fixture
def in_process(request, monkeypatch):
    """When a program that `Repo` runs starts the tool, as a hook does, the command is a call in this process.

    It is for tests of what a command does. Those of the process itself, such as its imports or signals, go without.
    """
    if not request.config.getoption("real_processes"):
        monkeypatch.setattr(Repo, "environment", request.getfixturevalue("listener"))


@prepared
def empty(tmp_path):
    """A repository with no commits."""
    return Repo.create(tmp_path / "repo")


@prepared
def project(empty):
    """One commit, with a README and a source file of 100 lines. Not set up."""
    empty.commit({"README.md": "# Demo\n", "src/parser.py": numbered(100)}, "Start")
    return empty


@prepared
def repo(project):
    """The project, set up without hooks: commands catch up by themselves."""
    project.run("init", "--no-hooks")
    return project


@pytest.fixture
def new_git(monkeypatch):
    """Puts a git that has reftable and config-declared hooks on PATH."""
    git = os.environ.get("COHERENCE_TEST_NEW_GIT") or shutil.which("git")
    version = subprocess.run([git, "--version"], capture_output=True, text=True).stdout
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < (2, 54):
        pytest.skip("needs git 2.54 or later, on PATH or named by COHERENCE_TEST_NEW_GIT")
    tool_folder, rest = os.environ["PATH"].split(os.pathsep, 1)
    monkeypatch.setenv("PATH", os.pathsep.join((tool_folder, str(Path(git).parent), rest)))
