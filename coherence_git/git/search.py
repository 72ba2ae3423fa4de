"""Asking git which text files hold some words."""

from collections.abc import Iterable, Sequence

from coherence_git.git.repository import Repository

# The places to search, other than a commit.
STAGED = "--cached"
TRACKED = "--no-untracked"
"""The working tree, without the files that git does not know yet."""
WORKING_TREE = "--untracked"


def files_holding(
    repo: Repository,
    place: str,
    texts: Iterable[str],
    *,
    any_case: bool = False,
    whole_words: bool = False,
    patterns: Sequence[str] = (":/",),
    must_be_complete: bool = False,
) -> list[str]:
    """Those that hold any of the texts, among the files that the patterns match.

    With `must_be_complete`, a partial clone fetches what it lacks, and a search that fails is an error.
    """
    sought = set(texts)
    if not whole_words:
        # Git searches once for each text, and one that holds another finds no more.
        sought = {text for text in sought if not any(other in text for other in sought if other != text)}
    if not sought:
        return []
    options = ["-lzIF", "--full-name", "--no-textconv"]
    if any_case:
        options.append("--ignore-case")
    if whole_words:
        options.append("--word-regexp")
    git, ok = (repo.git, (0, 1)) if must_be_complete else (repo.git.offline(), (0, 1, 128))
    lines = "".join(f"{text}\n" for text in sought)
    found = git.fields("grep", *options, "-f", "-", place, "--", *patterns, stdin=lines, ok=ok)
    return [path.removeprefix(f"{place}:") for path in found]
