"""A folder made by `jj workspace add`, which git does not know: it would find the repository around it, or none.

Such a workspace gets a git directory of its own, as a linked worktree has: a HEAD, an index, and the path of the
shared directory. Every git command then sees the workspace's own files and its own parent commit.
"""

import os
from contextlib import suppress
from pathlib import Path

from coherence_git.git.files import replace_file
from coherence_git.git.jj import JJ_FOLDER, JjFailure, working_copy_parent
from coherence_git.git.process import Git, encode
from coherence_git.util.errors import EnvironmentFailure, InputError
from coherence_git.util.processes import file_lock

# What jj itself writes to HEAD before the first commit.
_UNBORN = "ref: refs/jj/root"
_LOCK_TIMEOUT_SECONDS = 300


def git_for_workspace(git: Git, workspace: Path) -> Git:
    """`git`, which runs somewhere inside the workspace, bound to it."""
    at_top = git._replace(cwd=workspace)
    if at_top.fields("ls-files", "-z", "--", JJ_FOLDER, ok=(0, 128)):
        return git  # Committed files make no workspace, and must not choose a repository.
    if (workspace / JJ_FOLDER).stat().st_uid != os.geteuid():
        raise InputError(f"the jj workspace {workspace} belongs to another user", "run this in one of your own")
    main = git._replace(cwd=_main_workspace(workspace))
    try:
        head = working_copy_parent(workspace) or _UNBORN
    except JjFailure as error:
        cause = f"only jj knows which commit the workspace {workspace} is on, and {error.cause}"
        raise EnvironmentFailure(cause, f"check that `jj log` works here, or run this in {main.cwd}") from None
    common_dir = main.text("rev-parse", "--path-format=absolute", "--git-common-dir")
    git_dir = workspace / JJ_FOLDER / "git-coherence"
    if not _is_level(git_dir, common_dir, head):
        _bring_level(at_top, git_dir, common_dir, head)
    return git.with_environment(GIT_DIR=str(git_dir), GIT_WORK_TREE=str(workspace))


def _main_workspace(workspace: Path) -> Path:
    """The one that holds the repository. In any other, `.jj/repo` is a file with the path to it."""
    repo = workspace / JJ_FOLDER / "repo"
    if repo.is_file():
        repo = (repo.parent / os.fsdecode(repo.read_bytes())).resolve()
    main = repo.parent.parent
    if not repo.is_dir():
        raise EnvironmentFailure(f"the repository of the jj workspace {workspace} is not at {repo}", "restore it there")
    if not (main / ".git").exists():
        raise InputError(f"the jj repository {main} is not colocated with git", "run `jj git colocation enable` there")
    return main


def _is_level(git_dir: Path, common_dir: str, head: str) -> bool:
    try:
        found = [(git_dir / name).read_bytes() for name in ("commondir", "HEAD")]
    except FileNotFoundError:
        return False
    return found == [encode(f"{common_dir}\n"), encode(f"{head}\n")]


def _bring_level(at_top: Git, git_dir: Path, common_dir: str, head: str) -> None:
    """HEAD is written last, so that the next command does again what a kill cut short."""
    git_dir.mkdir(exist_ok=True)
    with file_lock(git_dir / "lock", _LOCK_TIMEOUT_SECONDS) as won:
        if not won:
            raise EnvironmentFailure("another git coherence process is still reading this workspace", "try again")
        if _is_level(git_dir, common_dir, head):
            return
        # jj writes the same file in the main workspace. Without it, git would list jj's own files as new.
        with suppress(FileExistsError), (git_dir.parent / ".gitignore").open("x") as ignore:
            ignore.write("/*\n")
        index = git_dir / "index"
        index.with_suffix(".lock").unlink(missing_ok=True)
        git = at_top.with_environment(GIT_DIR=common_dir, GIT_WORK_TREE=str(at_top.cwd), GIT_INDEX_FILE=str(index))
        # A split index would leave its other half in the main workspace's git directory.
        unsplit = ("-c", "core.splitIndex=false")
        git.run(*unsplit, "read-tree", *(["--empty"] if head == _UNBORN else ["--reset", head]))
        git.run(*unsplit, "update-index", "-q", "--refresh", ok=(0, 1))
        replace_file(git_dir / "commondir", encode(f"{common_dir}\n"))
        replace_file(git_dir / "HEAD", encode(f"{head}\n"))
