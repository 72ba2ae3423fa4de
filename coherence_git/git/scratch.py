"""A checkout that is thrown away."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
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
