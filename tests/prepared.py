"""Fixtures that are built once, and copied for each later test. Setting up a repository costs more than most tests."""

# ruff: noqa: PTH101, PTH102, PTH123, PTH211 (making a Path takes longer than writing a small file)

import functools
import inspect
import io
import os
import pickle
import stat
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.sandbox import Repo


class _Entry(NamedTuple):
    """A file with its bytes, a link with its target, or a folder."""

    status: os.stat_result
    content: bytes


class _Copy(NamedTuple):
    """What one fixture did to a test's folder. Paths are from that folder."""

    first_home: Path
    removed: list[str]
    """Those that it replaced too."""
    written: dict[str, _Entry]
    values: bytes
    """What the fixture returned, and the attributes that it left on each argument that is or has a `repo`."""


class _Progress(NamedTuple):
    """How one test's folder came to be as it is."""

    steps: tuple
    listing: dict


_copies: dict[tuple, _Copy] = {}
_PROGRESS = pytest.StashKey[_Progress]()


def prepared(build):
    """In place of `pytest.fixture`, for one whose only effect is on the files in `tmp_path`, and that starts no worker.

    It is built afresh if anything but a prepared fixture has touched that folder, or if its arguments, the environment
    or git's global settings differ. So a test gets what it would have got without this, only older.
    """

    @functools.wraps(build)
    def fixture(*self, request, **arguments):
        home = request.getfixturevalue("tmp_path")
        repos = [value for value in arguments.values() if isinstance(getattr(value, "repo", value), Repo)]
        before = request.node.stash.get(_PROGRESS, _Progress((), {}))
        if before.listing != _listing(home):
            return build(*self, **arguments)
        steps = (*before.steps, build, _dumped(arguments, home, repos), _surroundings())
        if copy := _copies.get(steps):
            _restore(copy, home)
            result, attributes = _loaded(copy.values, home, repos)
            for repo, own in zip(repos, attributes, strict=True):
                vars(repo).update(own)
        else:
            result = build(*self, **arguments)
            after = _listing(home)
            removed = sorted((path for path, _ in before.listing.items() - after.items()), reverse=True)
            written = {path: _read(home / path) for path, _ in sorted(after.items() - before.listing.items())}
            values = _dumped((result, [vars(repo) for repo in repos]), home, repos)
            _copies[steps] = _Copy(home, removed, written, values)
        request.node.stash[_PROGRESS] = _Progress(steps, _listing(home))
        return result

    own = inspect.signature(build)
    request = inspect.Parameter("request", inspect.Parameter.KEYWORD_ONLY)
    fixture.__signature__ = own.replace(parameters=[*own.parameters.values(), request])
    return pytest.fixture(fixture)


def _read(path):
    if path.is_symlink():
        return _Entry(path.lstat(), os.fsencode(path.readlink()))
    return _Entry(path.stat(), path.read_bytes() if path.is_file() else b"")


def _write(path, status, content):
    if stat.S_ISDIR(status.st_mode):
        os.mkdir(path)
    elif stat.S_ISLNK(status.st_mode):
        os.symlink(content, path)
    else:
        with open(path, "xb") as file:
            file.write(content)
        os.chmod(path, status.st_mode)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def _restore(copy, home):
    for path in copy.removed:
        (os.rmdir if path.endswith("/") else os.unlink)(f"{home}/{path}")
    for path, (status, content) in copy.written.items():
        # Git names a remote here by its full path.
        if path.endswith(".git/config"):
            content = content.replace(bytes(copy.first_home), bytes(home))
        _write(f"{home}/{path}", status, content)
    # To git, a copied file may have been edited.
    for index in (path for path in copy.written if path.endswith("/.git/index")):
        Repo((home / index).parents[1]).git("update-index", "-q", "--refresh", check=False)


def _listing(folder, prefix=""):
    """When each file below it was last changed. A folder's path ends in a slash."""
    listing = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                listing |= {f"{prefix}{entry.name}/": 0} | _listing(entry.path, f"{prefix}{entry.name}/")
            else:
                listing[prefix + entry.name] = entry.stat(follow_symlinks=False).st_mtime_ns
    return listing


def _surroundings():
    variables = {name: value for name, value in os.environ.items() if name not in ("HOME", "PYTEST_CURRENT_TEST")}
    return tuple(sorted(variables.items())), (Path.home() / ".gitconfig").read_bytes()


def _dumped(value, home, repos):
    """Paths in the test's folder, and the repositories that are there already, are kept by name."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, each):
            if isinstance(each, Path) and each.is_relative_to(home):
                return str(each.relative_to(home))
            return next((position for position, repo in enumerate(repos) if each is repo), None)

    Pickler(data := io.BytesIO()).dump(value)
    return data.getvalue()


def _loaded(data, home, repos):
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name):
            return repos[name] if isinstance(name, int) else home / name

    return Unpickler(io.BytesIO(data)).load()
