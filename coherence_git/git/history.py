"""Commits and what they changed, in a fixed number of git processes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from coherence_git.git.process import GitError, decode, encode, pathspecs
from coherence_git.git.repository import Repository
from coherence_git.util.digests import hex_digest
from coherence_git.util.errors import InputError

_COMMIT_FIELDS = ("%H", "%P", "%an", "%ae", "%at", "%ct", "%B")
_UNFILTERED = ("-r", "--no-ext-diff", "--no-textconv")
_RAW = (*_UNFILTERED, "-z", "--raw", "--no-abbrev")
_NUMSTAT = ("-z", "--raw", "--numstat", "--no-abbrev", "--no-ext-diff", "--no-textconv", "-l2000", "-M")


@dataclass(frozen=True)
class Commit:
    """A commit's header and message. Times are in seconds since the epoch."""

    oid: str
    parents: tuple[str, ...]
    author_name: str
    author_email: str
    author_time: int
    commit_time: int
    message: str

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0]

    @property
    def committed(self) -> datetime:
        # Git accepts dates that Python's calendar does not reach.
        return datetime.fromtimestamp(min(self.commit_time, 2**37), UTC)

    @property
    def first_parent(self) -> str | None:
        return self.parents[0] if self.parents else None


@dataclass(frozen=True)
class FileChange:
    """What happened to one file. The old side is None for an added file, and the new side for a removed one."""

    old_path: str | None
    old_blob: str | None
    new_path: str | None
    new_blob: str | None

    @property
    def path(self) -> str:
        path = self.new_path or self.old_path
        assert path
        return path

    @property
    def is_rename(self) -> bool:
        return bool(self.old_path and self.new_path and self.old_path != self.new_path)


def paths_of(files: Iterable[FileChange]) -> frozenset[str]:
    """The paths on both sides."""
    return frozenset(path for file in files for path in (file.old_path, file.new_path) if path)


class Tag(NamedTuple):
    """A tag and the object that it names. `time` is when an annotated one was made, or else its commit's time."""

    name: str
    target: str
    time: int


def list_tags(repo: Repository) -> list[Tag]:
    layout = "--format=%(refname:lstrip=2) %(creatordate:unix) %(objectname) %(*objectname)"
    rows = (line.split(" ") for line in repo.git.text("for-each-ref", layout, "refs/tags").splitlines())
    return [Tag(name, peeled or oid, int(time or 0)) for name, time, oid, peeled in rows]


def list_commits(repo: Repository, revisions: Iterable[str], *options: str, paths: Sequence[str] = ()) -> list[Commit]:
    """`git rev-list` with these options. Revisions go by standard input, so there may be any number."""
    layout = "--format=" + "".join(f"{field}%x00" for field in _COMMIT_FIELDS)
    command = ("rev-list", "--no-commit-header", "--encoding=UTF-8", layout, *options, "--stdin", "--")
    fields = repo.git.fields(*command, *pathspecs(paths), stdin=_lines(revisions))
    width = len(_COMMIT_FIELDS)
    rows = (fields[start : start + width] for start in range(0, len(fields), width))
    return [
        Commit(oid.strip(), tuple(parents.split()), name, email, int(authored or 0), int(committed or 0), message)
        for oid, parents, name, email, authored, committed, message in rows
    ]


def read_commit(repo: Repository, commit: str) -> Commit:
    return list_commits(repo, [commit], "--no-walk")[0]


def shallow_boundaries(repo: Repository) -> set[str]:
    """The commits at which git has cut this clone's history off."""
    return set((repo.common_dir / "shallow").read_text().split()) if repo.is_shallow else set()


def is_shallow_boundary(repo: Repository, commit: Commit) -> bool:
    """Whether a shallow clone's history may be cut off at this commit, which then seems to add every file.

    Git shows such a commit without its parents, so in a shallow clone a true root commit counts too.
    """
    return repo.is_shallow and not commit.parents


def range_after(start: str | None, tip: str) -> list[str]:
    """The revisions that select the tip's history less that of `start`; with no `start`, all of it."""
    return [tip, f"^{start}"] if start else [tip]


def list_ids(repo: Repository, revisions: Iterable[str], *options: str) -> list[str]:
    """As `list_commits`, but only the words that `git rev-list` prints."""
    return repo.git.text("rev-list", *options, "--stdin", stdin=_lines(revisions)).split()


def parents_of(repo: Repository, revisions: Iterable[str]) -> dict[str, list[str]]:
    """The commit graph of a range."""
    rows = map(str.split, repo.git.text("rev-list", "--parents", "--stdin", stdin=_lines(revisions)).splitlines())
    return {row[0]: row[1:] for row in rows}


def merge_base(repo: Repository, *commits: str) -> str | None:
    """None when they share no history here, or one is not in this clone."""
    return repo.git.offline().text("merge-base", "--octopus", *commits, ok=(0, 1, 128)) or None


def resolve_range(repo: Repository, text: str) -> tuple[str | None, str]:
    """The two ends of `BASE..TIP` or `BASE...TIP`. A single revision has no base, and an empty end is HEAD."""
    base, dots, tip = text.replace("...", "..", 1).rpartition("..")
    if not text:
        raise InputError("the range is empty", "give BASE..HEAD")
    start = repo.resolve_commit(base or "HEAD") if dots else None
    return start, repo.resolve_commit(tip or "HEAD")


def split_range(revisions: str) -> tuple[str, str]:
    """The names of the base and the tip in `BASE..TIP`, `BASE...TIP`, `COMMIT^!` or `BASE` alone."""
    if not revisions.strip() or revisions.startswith(".."):
        # It is what an unset variable leaves, and HEAD..HEAD would pass.
        raise InputError(f"the range {revisions!r} has no base", "give BASE..HEAD")
    if revisions.endswith("^!"):
        return revisions[:-1], revisions[:-2]
    base, _, tip = revisions.replace("...", "..", 1).partition("..")
    return base, tip or "HEAD"


def empty_range_remark(revisions: str | None) -> str:
    """Somebody who names only a branch may have meant it as the tip."""
    is_lone = revisions not in (None, "HEAD") and split_range(revisions or "")[0] == revisions
    hint = f" For what {revisions} adds, give HEAD..{revisions}." if is_lone else ""
    return f"The range is empty: the base has every commit of it.{hint}"


def changes_between(repo: Repository, old: str | None, new: str, *, renames: bool = True) -> list[FileChange]:
    """What differs between two commits. With no `old`, every file is added."""
    return _diff(repo, "diff-tree", (old or repo.empty_tree(), new), "", renames).get("", [])


def changes_staged(repo: Repository, *, renames: bool = True) -> list[FileChange]:
    """What the next commit would change."""
    return _diff(repo, "diff", ("--cached",), "", renames).get("", [])


def changes_of(
    repo: Repository, commits: Sequence[Commit], *, renames: bool = True, paths: Sequence[str] = ()
) -> dict[str, list[FileChange]]:
    """What each commit changed against its first parent."""
    pairs = _lines(" ".join((commit.oid, *commit.parents[:1])) for commit in commits)
    arguments = ("--stdin", "--root", "--", *pathspecs(paths))
    changes = _diff(repo, "diff-tree", arguments, pairs, renames) if commits else {}
    return {commit.oid: changes.get(commit.oid, []) for commit in commits}


def commits_removing(repo: Repository, tip: str, since: str | None, paths: Iterable[str]) -> list[Commit]:
    """Those that delete or rename any of these files, or a file in these folders. Newest first, without merges."""
    options = ("--stdin", "--format=%H", "--no-patch", "--no-renames", "--no-merges", "--full-history", "--no-follow")
    stdin = _lines(range_after(since, tip))
    found = repo.git.text("log", *options, "--diff-filter=D", "--", *pathspecs(sorted(paths)), stdin=stdin).split()
    return list_commits(repo, found, "--no-walk=unsorted") if found else []


def patch_between(repo: Repository, old: str, new: str, paths: Iterable[str] = ()) -> str:
    """A unified diff with no lines of context, of these files or of all."""
    git = repo.git_without_attributes().with_environment(GIT_DIFF_OPTS="-u0")
    options = (*_UNFILTERED, "-p", "-U0", "-M", "--inter-hunk-context=0")
    return decode(git.run("diff-tree", *options, old, new, "--", *pathspecs(paths)))


def paths_ever_added(repo: Repository, tips: Sequence[str]) -> list[str]:
    options = ("--stdin", "--format=", "--name-only", "-z", "--no-renames", "--diff-filter=A", "--root")
    return repo.git.fields("log", *options, stdin=_lines(tips)) if tips else []


def _diff(
    repo: Repository, command: str, arguments: Sequence[str], stdin: str, renames: bool
) -> dict[str, list[FileChange]]:
    """Run a raw diff, and return its regular files by commit. A diff that names no commit has the key ""."""
    try:
        fields = repo.git.fields(command, *_RAW, "-l2000", "-M" if renames else "--no-renames", *arguments, stdin=stdin)
    except GitError:
        if not (renames and repo.is_partial):
            raise
        # Similarity needs blobs that were not fetched; an exact rename needs only their ids.
        fields = repo.git.fields(command, *_RAW, "-M100%", *arguments, stdin=stdin)
    changes: dict[str, list[FileChange]] = {}
    commit = ""
    remaining = iter(fields)
    for field in remaining:
        if not field.startswith(":"):
            commit = field
            continue
        old_mode, new_mode, old_blob, new_blob, status = field[1:].split()
        old_path = next(remaining)
        new_path = next(remaining) if status.startswith("R") else old_path
        old = (old_path, old_blob) if old_mode.startswith("100") else (None, None)
        new = (new_path, new_blob) if new_mode.startswith("100") else (None, None)
        if old != new:
            changes.setdefault(commit, []).append(FileChange(*old, *new))
    return changes


def _lines(items: Iterable[str]) -> str:
    return "".join(f"{item}\n" for item in items)


def has_word(
    repo: Repository, word: str, commit: str | None, *, among: Sequence[str] = (), excluding: Sequence[str] = ()
) -> bool:
    """Whether a text file of the commit, or with None of the working tree, has it. Globs match in any folder."""
    where = [*(f":(top,glob)**/{glob}" for glob in among), *(f":(top,exclude,glob)**/{glob}" for glob in excluding)]
    return bool(repo.git.text("grep", "-lIFw", "-e", word, commit or "--untracked", "--", *where, ok=(0, 1, 128)))


def first_line_starting(repo: Repository, commit: str, folder: str, start: str) -> dict[str, str]:
    """For each file under the folder, the rest of its first line that starts with these plain words."""
    options = ("-z", "--text", "--no-line-number", "--no-column", "--basic-regexp", "--max-count=1", "--no-textconv")
    output = repo.git.text("grep", *options, "-e", f"^{start}", commit, "--", folder, ok=(0, 1))
    return dict(re.findall(rf"^\w+:([^\0\n]+)\0{re.escape(start)}(.*)$", output, re.MULTILINE))


def lines_holding(repo: Repository, commit: str, phrases: Iterable[str]) -> list[str]:
    """The lines of a commit's text files that hold any of these phrases."""
    options = ("-hIF", "--no-line-number", "--no-column", "--no-textconv", "-f", "-")
    return repo.git.offline().text("grep", *options, commit, "--", stdin=_lines(phrases), ok=(0, 1, 128)).split("\n")


class LineCounts(NamedTuple):
    """How many lines a commit changes in each file."""

    lines: dict[str, int]
    """Added plus removed, by path. A rename's old path is there with none."""
    fingerprint: str
    """The same for the same change to the same files, staged, committed or rebased."""


def lines_of_commit(repo: Repository, commit: Commit) -> LineCounts:
    return _read_numstat(repo.git.fields("diff-tree", "-r", "--root", "--no-commit-id", *_NUMSTAT, commit.oid))


def lines_staged(repo: Repository, head: str | None) -> LineCounts:
    base = head or repo.empty_tree()
    return _read_numstat(repo.git.fields("diff-index", "--cached", "--ita-invisible-in-index", *_NUMSTAT, base))


def _read_numstat(fields: list[str]) -> LineCounts:
    lines: dict[str, int] = {}
    remaining = iter(fields)
    for field in remaining:
        if field.startswith(":"):
            lines[next(remaining)] = 0
            if field.split()[-1].startswith("R"):
                lines[next(remaining)] = 0
            continue
        added, removed, path = field.split("\t", 2)
        if not path:  # A rename: the old path and the new one follow.
            _, path = next(remaining), next(remaining)
        lines[path] = 0 if added == "-" else int(added) + int(removed)
    return LineCounts(lines, hex_digest(encode("\0".join(fields))))


def trailers(repo: Repository, message: str) -> list[tuple[str, str]]:
    """The keys and values of a message's trailers, as git reads them."""
    if ":" not in message:
        return []
    lines = repo.git.text("interpret-trailers", "--parse", "--no-divider", stdin=message).splitlines()
    return [(key.strip(), value.strip()) for key, _, value in (line.partition(":") for line in lines)]
