"""A checkout, or a place for objects, that is thrown away."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from coherence_git.git.process import Git, environment_outside_repository
from coherence_git.git.repository import Repository


@contextmanager
def throwaway_worktree(repo: Repository, commit: str) -> Iterator[Path]:
    # Without the index and work tree that a hook may have exported, and without the user's post-checkout hook.
    git = Git(repo.common_dir, environment_outside_repository())
    worktree = ("-c", f"core.hooksPath={os.devnull}", f"--git-dir={repo.common_dir}", "worktree")
    with tempfile.TemporaryDirectory(prefix="git-coherence-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "worktree")
        git.run(*worktree, "add", "--quiet", "--detach", str(folder), commit)
        try:
            yield folder
        finally:
            git.run(*worktree, "remove", "--force", "--force", str(folder), ok=(0, 128))


@contextmanager
def throwaway_objects(repo: Repository) -> Iterator[Repository]:
    """The same repository, with new objects going to a temporary folder."""
    with tempfile.TemporaryDirectory(prefix="git-coherence-") as folder:
        objects = Path(folder)
        for name in ("info", "pack"):
            (objects / name).mkdir()
        (objects / "info" / "alternates").write_bytes(bytes(repo.objects_dir) + b"\n")
        yield replace(repo, git=repo.git.with_environment(GIT_OBJECT_DIRECTORY=folder), objects_dir=objects)
