"""Finding what no ref shows any more. Both searches read a whole history, and are slow."""

import re

from coherence_git.git.repository import Repository


def every_patch(repo: Repository, tip: str) -> str:
    """The lines that any commit in the tip's history added or removed, as diffs."""
    commits = repo.git.text("rev-list", tip)
    return repo.git.text("diff-tree", "--stdin", "--root", "-U0", "--text", stdin=f"{commits}\n")


def dangling_commits(repo: Repository) -> list[str]:
    options = ("--connectivity-only", "--dangling", "--no-reflogs", "--no-progress")
    # Its status is a mask of the damage that it found, and its words are translated.
    listed = repo.git.text("fsck", *options, ok=tuple(range(128)))
    return list(repo.find_commits(re.findall(r"(?m)\b[0-9a-f]{40,64}$", listed)).values())
