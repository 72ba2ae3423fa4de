"""Packing chosen loose objects, and no others."""

from collections.abc import Iterable

from coherence_git.git.repository import Repository


def pack_loose(repo: Repository, tips: Iterable[str], packed_tips: Iterable[str]) -> None:
    """Those that the tips reach and the packed tips do not. This takes none of git's locks and deletes no pack."""
    git = repo.git.offline()
    revisions = "".join(f"{name}\n" for name in (*tips, *(f"^{tip}" for tip in repo.find_commits(packed_tips))))
    options = ("--quiet", "--revs", "--unpacked", "--incremental", "--local", "--non-empty", "--delta-base-offset")
    if git.text("pack-objects", *options, str(repo.objects_dir / "pack" / "pack"), stdin=revisions):
        git.run("prune-packed", "--quiet")
