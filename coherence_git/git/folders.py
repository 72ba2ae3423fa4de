"""What git says about a folder on disk, whichever repository it is in. Each folder is given with its links resolved."""

import os
from pathlib import Path

from coherence_git.git.discovery import NotARepository
from coherence_git.git.process import Git, GitError, environment_outside_repository
from coherence_git.git.repository import Repository


def working_tree_of(folder: Path) -> Path | None:
    """The top of the working tree that holds this folder. It starts no process."""
    named = _named_working_tree()
    return next((top for top in (folder, *folder.parents) if top == named or (top / ".git").exists()), None)


def repository_of(folder: Path) -> Repository | None:
    """The one whose working tree holds this folder."""
    top = working_tree_of(folder)
    if top is None:
        return None
    try:
        return Repository.discover(None if top == _named_working_tree() else top, quick=True)
    except NotARepository:
        return None


def is_tracked(top: Path, file: Path) -> bool:
    """Whatever its case, since the file system may not tell cases apart."""
    return bool(_list_files(top, "--", f":(literal,icase){file.relative_to(top)}"))


def ignored_in(folder: Path) -> set[Path]:
    """The untracked files below this folder that git ignores. A repository among them is given as its folder."""
    top = working_tree_of(folder)
    if top is None:
        return set()
    options = ("--others", "--ignored", "--exclude-standard")
    return {top / name for name in _list_files(top, *options, "--", f":(literal){folder.relative_to(top)}")}


def _list_files(top: Path, *arguments: str) -> list[str]:
    environment = environment_outside_repository()
    if top == _named_working_tree():
        environment |= {"GIT_DIR": str(Path(os.environ["GIT_DIR"]).resolve()), "GIT_WORK_TREE": str(top)}
    try:
        return Git(top, environment).fields("ls-files", "-z", *arguments)
    except GitError as error:
        if "not a git repository" in error.stderr:
            return []
        raise


def _named_working_tree() -> Path | None:
    """One that the environment names, and that need not hold a .git."""
    return Path(os.environ.get("GIT_WORK_TREE", "")).resolve() if "GIT_DIR" in os.environ else None
