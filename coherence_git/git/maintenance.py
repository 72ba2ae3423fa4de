"""Work on the object store as a whole: erasing, packing and finding objects, and keeping throwaway ones apart."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from pathlib import Path

from coherence_git.git.process import Git, environment_outside_repository
from coherence_git.git.repository import Repository


def objects_of(repo: Repository, tip: str | None) -> set[str]:
    return set(repo.git.text("rev-list", "--objects", "--no-object-names", tip).split()) if tip else set()


def clear_reflog(repo: Repository, ref: str) -> None:
    if repo.reflog(ref, newest=1):
        repo.git.run("reflog", "expire", "--expire=all", ref)


def is_any_commit_reachable(repo: Repository, oids: Set[str]) -> bool:
    return not oids.isdisjoint(repo.git.text("rev-list", "--all", "--reflog").split())


def erase_objects(repo: Repository, oids: Set[str]) -> None:
    """The caller must know that nothing reaches them."""
    repo.close()
    repo.__dict__.pop("objects", None)
    for oid in oids:
        (repo.objects_dir / oid[:2] / oid[2:]).unlink(missing_ok=True)
    for index in sorted((repo.objects_dir / "pack").glob("*.idx")):
        listing = repo.git.run("show-index", f"--object-format={repo.object_format}", stdin=index.read_bytes())
        packed = [line.split()[1] for line in listing.decode().splitlines()]
        if not oids.isdisjoint(packed):
            _replace_pack(repo, index, [oid for oid in packed if oid not in oids])
    # These caches would name commits that are gone. Git's next maintenance writes them again.
    (repo.objects_dir / "info" / "commit-graph").unlink(missing_ok=True)
    shutil.rmtree(repo.objects_dir / "info" / "commit-graphs", ignore_errors=True)


def _replace_pack(repo: Repository, index: Path, kept: list[str]) -> None:
    folder = index.parent
    if kept:
        names = repo.git.text("pack-objects", "-q", str(folder / "pack"), stdin="".join(f"{oid}\n" for oid in kept))
        for marker in filter(Path.exists, map(index.with_suffix, (".keep", ".promisor"))):
            for name in names.split():
                shutil.copyfile(marker, folder / f"pack-{name}{marker.suffix}")
    shutil.rmtree(folder / "multi-pack-index.d", ignore_errors=True)
    for file in (*folder.glob("multi-pack-index*"), index, *folder.glob(f"{index.stem}.*")):
        file.unlink(missing_ok=True)
    (repo.objects_dir / "info" / "packs").unlink(missing_ok=True)


def pack_loose(repo: Repository, tips: Iterable[str], packed_tips: Iterable[str]) -> None:
    """Those that the tips reach and the packed tips do not. This takes none of git's locks and deletes no pack."""
    git = repo.git.offline()
    revisions = "".join(f"{name}\n" for name in (*tips, *(f"^{tip}" for tip in repo.find_commits(packed_tips))))
    options = ("--quiet", "--revs", "--unpacked", "--incremental", "--local", "--non-empty", "--delta-base-offset")
    if git.text("pack-objects", *options, str(repo.objects_dir / "pack" / "pack"), stdin=revisions):
        git.run("prune-packed", "--quiet")


def every_patch(repo: Repository, tip: str) -> str:
    """The lines that any commit in the tip's history added or removed, as diffs."""
    commits = repo.git.text("rev-list", tip)
    return repo.git.text("diff-tree", "--stdin", "--root", "-U0", "--text", stdin=f"{commits}\n")


def dangling_commits(repo: Repository) -> list[str]:
    options = ("--connectivity-only", "--dangling", "--no-reflogs", "--no-progress")
    # Its status is a mask of the damage that it found, and its words are translated.
    listed = repo.git.text("fsck", *options, ok=tuple(range(128)))
    return list(repo.find_commits(re.findall(r"(?m)\b[0-9a-f]{40,64}$", listed)).values())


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
        yield repo.reopened(repo.git.with_environment(GIT_OBJECT_DIRECTORY=folder), objects_dir=objects)
