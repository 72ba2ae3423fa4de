"""A repository: where it is, its configuration, its refs and its objects."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from coherence_git.git.config import Options, read_flag
from coherence_git.git.discovery import HEAD_QUESTIONS, Head, Layout, find_repository, head_of
from coherence_git.git.jj import JJ_FOLDER
from coherence_git.git.objects import ObjectStore, is_object_id
from coherence_git.git.plumbing import PlumbingObjects
from coherence_git.git.process import Git, decode
from coherence_git.git.spelling import composed, path_below
from coherence_git.util.errors import InputError


class RefUpdate(NamedTuple):
    """Move `name` from `old` to `new`. None means that the ref does not exist."""

    name: str
    new: str | None
    old: str | None


class ReflogEntry(NamedTuple):
    commit: str
    time: int
    action: str


class Repository:
    def __init__(self, git: Git, layout: Layout, *, quick: bool = False) -> None:
        self.git = git
        self.quick = quick
        self.git_dir = layout.git_dir
        self.common_dir = layout.common_dir
        self.objects_dir = layout.objects_dir
        self.object_format = layout.object_format
        self.is_shallow = layout.is_shallow
        self.worktree = layout.worktree
        self.prefix = layout.prefix
        self.shadow_refs: dict[str, str] = {}
        """For a ref, another that `update_refs` moves along with it."""
        self.head_when_found: Head | None = None
        """Discovery asks for it too, which saves a process. None if it got no clear answer."""
        self._layout = layout

    @classmethod
    def discover(cls, start: Path | None = None, *, quick: bool = False, offline: bool = False) -> "Repository":
        """`quick` is for work on few objects, where importing pygit2 would cost more than it saves."""
        git, layout, head = find_repository(start)
        repo = cls(git.offline() if offline else git, layout, quick=quick)
        repo.head_when_found = head
        return repo

    def reopened(self, git: Git, *, objects_dir: Path | None = None, quick: bool = False) -> "Repository":
        """The same repository through another git, which may keep its objects elsewhere. It shares no open reader."""
        layout = self._layout._replace(objects_dir=objects_dir or self.objects_dir)
        other = Repository(git, layout, quick=quick or self.quick)
        other.shadow_refs = self.shadow_refs
        return other

    def close(self) -> None:
        if "objects" in self.__dict__:
            self.objects.close()

    @cached_property
    def objects(self) -> ObjectStore:
        plumbing = PlumbingObjects(self.git, self.object_format)
        # libgit2 corrupts SHA-256 repositories, and does not give a shared one's files their group permissions.
        if self.quick or self.object_format != "sha1" or "core.sharedrepository" in self.config:
            return plumbing
        from coherence_git.git.switching import SwitchingObjects

        def open_library() -> ObjectStore:
            from coherence_git.git.libgit2 import Libgit2Objects

            return Libgit2Objects(self.objects_dir, plumbing, partial=self.is_partial)

        return SwitchingObjects(plumbing, open_library)

    def git_without_attributes(self) -> Git:
        """For comparing commits, so that the answer does not depend on the .gitattributes files that are checked out.

        Git reads those from the working tree and the index, and before 2.40 cannot be told not to. So it is given a
        folder that has none, and no index.
        """
        folder = self.objects_dir
        git = self.git.with_environment(GIT_WORK_TREE=str(folder), GIT_INDEX_FILE=str(folder / "no-index"))
        return git._replace(cwd=folder)

    @cached_property
    def config_entries(self) -> list[tuple[str, str]]:
        """Every setting in order, repeats included. Sections and keys are in lower case."""
        entries = (entry.partition("\n") for entry in self.git.fields("config", "--list", "-z"))
        return [(key, value if separator else "true") for key, separator, value in entries]

    @cached_property
    def config(self) -> Mapping[str, str]:
        return dict(self.config_entries)

    @cached_property
    def options(self) -> Options:
        """The `coherence.*` keys."""
        return Options(self.config)

    def config_flag(self, key: str, default: bool = False) -> bool:
        return read_flag(self.config, key, default)

    def edit_config(self, *args: str) -> None:
        """Run `git config --local` with these arguments. Unsetting what is not set is no error."""
        self.git.run("config", "--local", *args, ok=(0, 5))
        for cached in ("config", "config_entries", "options"):
            self.__dict__.pop(cached, None)

    @property
    def checkout_name(self) -> str:
        """Tells this working tree from the repository's others, and stays the same when the repository is moved."""
        return os.path.relpath(self.git_dir, self.common_dir)

    @property
    def is_shared_with_jj(self) -> bool:
        return (self.common_dir.parent / JJ_FOLDER).is_dir()

    @property
    def jj_workspace(self) -> Path | None:
        """The working tree, if jj manages it."""
        return self.worktree if self.worktree and (self.worktree / JJ_FOLDER).is_dir() else None

    @property
    def remote_names(self) -> list[str]:
        return [match[1] for key in self.config if (match := re.fullmatch(r"remote\.(.+)\.url", key))]

    @property
    def is_partial(self) -> bool:
        return any(key == "extensions.partialclone" or key.endswith(".promisor") for key in self.config)

    @cached_property
    def user(self) -> tuple[str, str]:
        """The name and email that git would commit with, or a stand-in where none is set."""
        identity = re.match(r"(.*) <(.*)> ", self.git.text("var", "GIT_AUTHOR_IDENT", ok=(0, 128)))
        return (identity[1], identity[2]) if identity else (os.environ.get("USER", "unknown"), "unknown@localhost")

    @cached_property
    def committer_email(self) -> str:
        """It differs from the user's under `git commit --author` or `--amend`. Empty where none is set."""
        identity = re.match(r".* <(.*)> ", self.git.text("var", "GIT_COMMITTER_IDENT", ok=(0, 128)))
        return identity[1] if identity else ""

    def editor(self) -> str | None:
        """The shell command that `git commit` would open."""
        return self.git.text("var", "GIT_EDITOR", ok=(0, 1, 128)) or None

    def hooks_folder(self) -> Path:
        """Where git looks for hooks, after core.hooksPath."""
        if "core.hookspath" not in self.config:
            return self.common_dir / "hooks"
        return Path(self.git.text("rev-parse", "--path-format=absolute", "--git-path", "hooks"))

    def head(self) -> Head:
        answer = self.git.text("rev-parse", *HEAD_QUESTIONS, "--", ok=(0, 128)).split("\n")
        if len(answer) == 3:
            return head_of(*answer[:2])
        return Head(None, self.symbolic_ref("HEAD"))

    def find_commits(self, revisions: Iterable[str]) -> dict[str, str]:
        """The commit that each revision names, in one process. Those that name none here are left out."""
        asked = [revision for revision in dict.fromkeys(revisions) if revision and "\n" not in revision]
        if not asked:
            return {}
        # `:/text` searches messages, and would take a suffix for part of the text.
        lines = "".join(f"{name}\n" if name.startswith(":/") else f"{name}^{{commit}}\n" for name in asked)
        answers = self.git.offline().text("cat-file", "--batch-check", stdin=lines, ok=(0, 128)).split("\n")
        if len(answers) < len(asked):
            # Git died on one of them, as it does on a commit that a partial clone cannot fetch.
            halves = asked[: len(asked) // 2], asked[len(asked) // 2 :]
            return self.find_commits(halves[0]) | self.find_commits(halves[1])
        found = ((name, answer.split()) for name, answer in zip(asked, answers, strict=True))
        return {name: words[0] for name, words in found if len(words) == 3 and words[1] == "commit"}

    def find_commit(self, revision: str) -> str | None:
        return self.find_commits([revision]).get(revision)

    def resolve_commit(self, revision: str) -> str:
        commit = self.find_commit(revision)
        if commit is None:
            remedy = "run `git fetch --unshallow`" if self.is_shallow else "check it with `git log`"
            raise InputError(f"{revision!r} is not a commit in this repository", remedy)
        return commit

    def find_blob(self, abbreviated_id: str) -> str | None:
        name = f"{abbreviated_id}^{{blob}}"
        return self.git.offline().text("rev-parse", "-q", "--verify", name, ok=(0, 1, 128)) or None

    def empty_tree(self) -> str:
        return self.git.text("hash-object", "-t", "tree", "--stdin")

    def refs(self, *patterns: str, newest: int | None = None) -> dict[str, str]:
        """Full ref names and their targets, for the patterns of `git for-each-ref`: all, or the newest few."""
        options = ("--sort=-committerdate", f"--count={newest}") if newest else ()
        lines = self.git.text("for-each-ref", "--format=%(refname) %(objectname)", *options, *patterns).splitlines()
        return {name: oid for name, _, oid in (line.rpartition(" ") for line in lines)}

    def ref(self, name: str) -> str | None:
        return self.refs(name).get(name)

    def loose_ref(self, name: str) -> str | None:
        """The target of a ref that has a file of its own, as one does that git has lately moved. It costs no process.

        None says nothing: the ref may be packed, symbolic, or in a reftable.
        """
        target = _text_of(self.common_dir / name).strip()
        return target if is_object_id(target) else None

    def tags_stamp(self) -> list[int]:
        """Numbers that change whenever a tag does, and at some other times. It costs no process."""
        folders = [Path(folder) for folder, _, _ in os.walk(self.common_dir / "refs/tags")]
        places = (*folders, self.common_dir / "packed-refs", self.common_dir / "reftable")
        return [place.stat().st_mtime_ns for place in places if place.exists()]

    def symbolic_ref(self, name: str) -> str | None:
        """The ref that this one points to, if it is symbolic."""
        return self.git.text("symbolic-ref", "-q", name, ok=(0, 1, 128)) or None

    def reflog(self, ref: str, *, newest: int = -1, action: str = "") -> list[ReflogEntry]:
        """Newest first: every entry, or those whose action starts with these words."""
        options = [f"--max-count={newest}", *([f"--grep-reflog=^{action}"] if action else [])]
        layout = ("--date=unix", "--format=%H %gd %gs")
        log = self.git.text("log", "--walk-reflogs", *layout, *options, ref, "--", ok=(0, 128))
        rows = re.findall(r"^(\w+) [^ ]*@\{(\d+)\} (.*)", log, re.MULTILINE)
        return [ReflogEntry(commit, int(time), done) for commit, time, done in rows]

    def update_refs(self, updates: Sequence[RefUpdate], reason: str) -> None:
        """Compare and swap. Without `start` and `commit`, git would apply input that a kill cut short."""
        absent = "0" * len(self.objects.blob_id(b""))
        lines = "".join(f"update {name} {new or absent} {old or absent}\n" for name, new, old in updates)
        named = {update.name for update in updates}
        for update in updates:
            if (shadow := self.shadow_refs.get(update.name)) and shadow not in named:
                lines += f"update {shadow} {update.new or absent}\n"
        name, email = self.user
        git = self.git.with_environment(GIT_COMMITTER_NAME=name, GIT_COMMITTER_EMAIL=email)
        git.text("update-ref", "-m", reason, "--stdin", stdin=f"start\n{lines}commit\n")

    def checkout_of(self, branch: str) -> str | None:
        """The working tree that has this branch checked out, if any does."""
        heads = (self.common_dir / "HEAD", *self.common_dir.glob("worktrees/*/HEAD"))
        if not any(_may_point_to(head, branch) for head in heads):
            return None
        folder = None
        for line in self.git.fields("worktree", "list", "--porcelain", "-z"):
            if line.startswith("worktree "):
                folder = line.removeprefix("worktree ")
            elif line == f"branch {branch}":
                return folder
        return None

    def is_tracked(self, path: str) -> bool:
        """Whether the index has this file, or any in this folder."""
        return bool(self.git.fields("ls-files", "-z", "--", f":(literal){path}"))

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores this untracked path."""
        return bool(self.git.fields("check-ignore", "-z", "--stdin", stdin=f"./{path}\0", ok=(0, 1, 128)))

    def require_worktree(self) -> Path:
        if self.worktree is None:
            raise InputError("this needs a working tree, and the repository has none here", "run it in a checkout")
        return self.worktree

    def relative_path(self, typed: str, *, from_top: bool = False) -> str:
        """A path as the user typed it, from the top of the repository. The top itself is the empty string."""
        path = os.path.normpath(Path("" if from_top else self.prefix, typed))
        if Path(path).is_absolute() and self.worktree:
            path = str(path_below(self.worktree, Path(path).parent.resolve() / Path(path).name) or path)
        if not (from_top or path.isascii()) and self.config_flag("core.precomposeUnicode"):
            path = composed(path)
        parts = Path(path).parts
        if "\0" in path or Path(path).is_absolute() or ".." in parts or ".git" in map(str.lower, parts):
            raise InputError(f"{typed} is outside the repository's files", "name a path inside the working tree")
        return "/".join(parts)


def _text_of(file: Path) -> str:
    try:
        return decode(file.read_bytes())
    except OSError:
        return ""


def _may_point_to(head: Path, branch: str) -> bool:
    """Where refs are in a reftable, the file names the branch `.invalid`."""
    return head.is_symlink() or _text_of(head).rstrip().endswith((branch, "/.invalid"))
