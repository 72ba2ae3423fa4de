"""Finding a repository, and what one git process can say of it."""

import os
from pathlib import Path
from typing import NamedTuple

from coherence_git.git.jj import JJ_FOLDER
from coherence_git.git.objects import is_object_id
from coherence_git.git.process import Git, GitError, environment_outside_repository
from coherence_git.util.errors import InputError

_QUESTIONS = (
    ("--git-dir",),
    ("--git-common-dir",),
    ("--git-path", "objects"),
    ("--git-path", "index"),
    ("--show-object-format",),
    ("--is-shallow-repository",),
    ("--is-inside-work-tree",),
    ("--show-prefix",),
)
HEAD_QUESTIONS = ("HEAD", "--symbolic-full-name", "HEAD")


class NotARepository(InputError):
    pass


class Head(NamedTuple):
    """`commit` is None before the first commit; `branch` is a full ref name, or None when detached."""

    commit: str | None
    branch: str | None

    @property
    def branch_name(self) -> str | None:
        return self.branch and self.branch.removeprefix("refs/heads/")


class Layout(NamedTuple):
    """Where a repository's parts are, and what kind it is."""

    git_dir: Path
    common_dir: Path
    objects_dir: Path
    object_format: str
    is_shallow: bool
    worktree: Path | None
    prefix: str
    """The caller's folder inside the working tree: empty, or ending in a slash."""


def find_repository(start: Path | None) -> tuple[Git, Layout, Head | None]:
    """The one at `start`; or, with none, the one that git would use here, honouring GIT_DIR."""
    git = Git(Path.cwd()) if start is None else Git(start.resolve(), environment_outside_repository())
    if "GIT_DIR" not in git.environment and (workspace := _jj_workspace_without_git(git.cwd)):
        from coherence_git.git.jj_workspace import git_for_workspace

        git = git_for_workspace(git, workspace)
    answers, head = _ask_rev_parse(git)
    git_dir, common_dir, objects, index, object_format, shallow, inside, prefix = answers
    worktree = git.cwd.joinpath(*[".."] * prefix.count("/")).resolve() if inside == "true" else None
    # Later commands run at the top, so what git exported relative to this folder is made absolute.
    environment = {**git.environment, "GIT_DIR": git_dir, "GIT_INDEX_FILE": index}
    if worktree:
        environment["GIT_WORK_TREE"] = str(worktree)
    if "GIT_INDEX_FILE" not in git.environment:
        del environment["GIT_INDEX_FILE"]
    git = Git(worktree or Path(git_dir), environment)
    layout = Layout(
        git_dir=Path(git_dir),
        common_dir=Path(common_dir),
        objects_dir=Path(objects),
        object_format=object_format,
        is_shallow=shallow == "true",
        worktree=worktree,
        prefix=prefix,
    )
    return git, layout, head


def _jj_workspace_without_git(start: Path) -> Path | None:
    for folder in (start, *start.parents):
        if os.path.lexists(folder / ".git"):
            return None
        if os.path.lexists(folder / JJ_FOLDER / "repo"):
            return folder
    return None


def _ask_rev_parse(git: Git) -> tuple[list[str], Head | None]:
    """An answer to each of the questions, and HEAD if it is on a commit."""
    command = ("rev-parse", "--path-format=absolute")
    questions = [word for question in _QUESTIONS for word in question]
    try:
        answers = git.text(*command, *questions, "--revs-only", *HEAD_QUESTIONS).split("\n")
    except GitError as error:
        if "not a git repository" in error.stderr:
            raise NotARepository(f"{git.cwd} is not in a git repository", "run this inside one") from None
        raise
    if answers[0].startswith("--path-format"):
        git.require_supported()
    answers, about_head = answers[: len(_QUESTIONS)], answers[len(_QUESTIONS) :]
    if not about_head:
        return answers, None
    if len(about_head) == 2 and is_object_id(about_head[0]):
        return answers, head_of(*about_head)
    # A path holds a newline, and rev-parse has no -z.
    return [git.text(*command, *question) for question in _QUESTIONS], None


def head_of(commit: str, name: str) -> Head:
    return Head(commit, None if name == "HEAD" else name)
