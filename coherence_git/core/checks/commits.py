"""Judging commit messages and the name of a branch."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from coherence_git.core.checks.expressions import spans
from coherence_git.core.checks.files import QUOTED_CHARACTERS, text_patterns
from coherence_git.core.checks.model import Check, Violation
from coherence_git.core.checks.work import Message, Work
from coherence_git.util.display import one_line

# A rule on how to name a branch is about the branches that people make.
TRUNKS = ("main", "master", "trunk", "develop", "dev", "development")
_TO_BE_FOLDED = re.compile(r"(?:fixup|squash|amend)! ")
_WRITTEN_BY_GIT = re.compile(r'(?:Revert|Reapply) "|Merge (?:branch|pull request|remote-tracking|tag|commit)\b')
_ADDED_BY_A_FORGE = re.compile(r" \([#!]\d+\)$")


def message_violations(check: Check, work: Work) -> Iterator[Violation]:
    for message in work.messages:
        if _applies(check, message) and (line := _offending_line(check, message.text.strip())) is not None:
            yield Violation(None, None, one_line(line, QUOTED_CHARACTERS), "message", message.commit)


def _applies(check: Check, message: Message) -> bool:
    """What git itself wrote is held to what is forbidden, but not to a form or a length."""
    text = message.text.strip()
    if check.kind != "forbid" and (_TO_BE_FOLDED.match(text) or _WRITTEN_BY_GIT.match(text)):
        return False
    if (check.when and not spans(check.when, text)) or (check.unless and spans(check.unless, text)):
        return False
    return not check.is_scoped or any(map(check.covers, message.paths()))


def _offending_line(check: Check, text: str) -> str | None:
    subject = text.partition("\n")[0]
    if check.place == "subjects":
        text = subject
    if check.kind == "size":
        # An address cannot be wrapped.
        lines = (_ADDED_BY_A_FORGE.sub("", line) for line in text.split("\n") if line == subject or "://" not in line)
        return next((line for line in lines if len(line) > (check.limit or 0)), None)
    starts = [start for _, pattern in text_patterns(check) for start, _ in spans(pattern, text)]
    if check.kind == "require":
        return None if starts else subject
    if not starts:
        return None
    # A match may begin with the line breaks before the line that it is about.
    start = len(text) - len(text[min(starts) :].lstrip("\n"))
    return text.split("\n")[text.count("\n", 0, start)]


def branch_violations(check: Check, work: Work) -> Iterator[Violation]:
    branch = work.branch
    if branch is None or (check.kind == "require" and branch in TRUNKS):
        return
    if (check.unless and spans(check.unless, branch)) or (check.is_scoped and not any(map(check.covers, work.paths))):
        return
    is_named = any(fnmatchcase(branch, name) for name in check.names)
    if (is_named or any(spans(pattern, branch) for _, pattern in text_patterns(check))) == (check.kind == "forbid"):
        yield Violation(None, None, f"is on the branch {branch}", "branch")
