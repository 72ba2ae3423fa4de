"""Judging a change by a check. Only what the change adds counts: a violation that was there before is old code."""

import posixpath
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import permutations

from coherence_git.core.checks.commits import branch_violations, message_violations
from coherence_git.core.checks.expressions import spans
from coherence_git.core.checks.files import hits_in, is_within, may_read, sees_blanks, text_patterns, violations_in
from coherence_git.core.checks.model import Check, Violation
from coherence_git.core.checks.wording import partners_of, sought
from coherence_git.core.checks.work import ChangedFile, FileVersion, Work
from coherence_git.core.file_kinds import why_left_out
from coherence_git.syntax.source import Source
from coherence_git.util.errors import InputError

CHECK_SECONDS = 20
# How much of a line must stay for it to be the same line, edited.
_SAME_LINE = 0.6
_MOST_COMPARED = 200
# Comments have the word too, but seldom with one name after it and no more.
_ALIAS = re.compile(r" as +[\w$]+\s*(?:[^\w\s]|from\b|$)")
_DONE = {"add": "is added", "edit": "is edited", "remove": "is removed"}


def violations_of(check: Check, work: Work) -> list[Violation]:
    """At most one for each line. InputError if the check is invalid or runs out of time. A tone is not judged here."""
    found: dict[object, Violation] = {}
    for part in check.parts:
        for violation in _violations(part, work):
            found.setdefault((violation.path, violation.line, violation.commit), violation)
    return list(found.values())


def _violations(check: Check, work: Work) -> Iterator[Violation]:
    if check.kind in ("casual", "formal"):
        return
    if check.reads_messages_only:
        yield from message_violations(check, work)
    elif check.place == "branch":
        yield from branch_violations(check, work)
    elif check.kind == "protect":
        yield from () if _is_excused(check, work) else _protected(check, work)
    elif check.kind == "together":
        yield from _alone(check, work) if work.is_whole and not _is_excused(check, work) else ()
    elif check.place == "paths":
        yield from _misnamed(check, work)
    elif check.is_about_whole_change:
        yield from _too_large_a_change(check, work)
    elif check.measure == "file-bytes":
        yield from _too_large_files(check, work)
    else:
        yield from _added_to_files(check, work)
        if check.place == "content" and check.kind == "forbid" and not check.paths:
            yield from message_violations(check, work)


def _is_excused(check: Check, work: Work) -> bool:
    return bool(check.unless) and any(spans(check.unless, message.text) for message in work.messages)


def _added_to_files(check: Check, work: Work) -> list[Violation]:
    deadline = time.monotonic() + CHECK_SECONDS

    def judged(version: FileVersion | None) -> list[Violation]:
        if version is None or not may_read(check, version.path) or version.source is None:
            return []
        if time.monotonic() > deadline:
            raise InputError(f"the check ran past the limit of {CHECK_SECONDS} s", "narrow its `paths`")
        return violations_in(check, version.source)

    added: list[Violation] = []
    gone: Counter[tuple[str, str]] = Counter()
    clean = []
    for file in work.files:
        if _leaves_matches_alone(check, file):
            continue
        now = judged(file.new)
        if not now:
            clean.append(file)
        elif file.old is None or file.old.source is not None:  # Of a file that was unreadable, nothing is known.
            new, left = _new_among(check, file, now, judged(file.old))
            added += new
            gone.update(map(_key, left))
    if not added or check.kind != "forbid":
        return added
    # A line that moves to another file is no newer for that.
    gone.update(_key(violation) for file in clean for violation in judged(file.old))
    return _without(added, gone)


def _leaves_matches_alone(check: Check, file: ChangedFile) -> bool:
    """Whether the lines that might match are the same on both sides, which spares parsing most edited files."""
    has_context = any((check.code, check.only_in, check.except_in, check.inside, check.when, check.unless_above))
    if has_context or check.kind != "forbid" or sees_blanks(check) or not may_read(check, file.path):
        return False
    if not (file.old and file.new and file.old.path == file.new.path and file.old.source and file.new.source):
        return False
    old, new = (_possible_matches(check, source) for source in (file.old.source, file.new.source))
    # Under an alias, a name is used on lines that do not hold it.
    return new is not None and old == new and not (check.reads_syntax and any(map(_ALIAS.search, new)))


def _possible_matches(check: Check, source: Source) -> list[str] | None:
    """The lines on which it may match, told without parsing. None where that cannot be told."""
    if check.needles:
        return [line for line in source.lines if any(word in line for word in check.needles)]
    if check.reads_syntax:
        return None
    text = source.text
    found = (span for _, pattern in text_patterns(check) for span in spans(pattern, text))
    return [
        text[text.rfind("\n", 0, start) + 1 : end] + text[end : end + 200].partition("\n")[0] for start, end in found
    ]


def _new_among(
    check: Check, file: ChangedFile, now: list[Violation], before: list[Violation]
) -> tuple[list[Violation], list[Violation]]:
    """The violations that the file has gained, and those that it has lost."""
    if not before:
        return now, []
    # Of two lines that read the same, the one that was not added is the old one.
    new = _without(sorted(now, key=lambda each: each.line in file.added_lines), Counter(map(_key, before)))
    lost = _without(before, Counter(map(_key, now)))
    is_measured = check.kind == "size" and check.measure != "line-length"
    for violation in new[:_MOST_COMPARED]:
        same_kind = (each for each in lost[:_MOST_COMPARED] if each.matched == violation.matched)
        edited = next((each for each in same_kind if is_measured or _is_same_use(each, violation)), None)
        if edited and check.kind != "value":
            new.remove(violation)
            lost.remove(edited)
    return sorted(new, key=lambda each: each.line or 0), lost


def _key(violation: Violation) -> tuple[str, str]:
    return violation.matched, _squeezed(violation.text)


def _without(violations: Sequence[Violation], others: Counter[tuple[str, str]]) -> list[Violation]:
    """Each of the others cancels one."""
    kept = []
    for violation in violations:
        others[_key(violation)] -= 1
        if others[_key(violation)] < 0:
            kept.append(violation)
    return kept


def _is_same_use(old: Violation, new: Violation) -> bool:
    """Whether only its line was edited, split or joined. A call with other arguments is a new call."""
    if not any(one.startswith(other) for one, other in permutations(map(_arguments, (old, new)))):
        return False
    shorter, longer = sorted((_squeezed(each.text).rstrip(",;") for each in (old, new)), key=len)
    return shorter in longer or SequenceMatcher(None, shorter, longer, autojunk=False).ratio() >= _SAME_LINE


def _arguments(violation: Violation) -> str:
    """What follows the bracket of the call that was found, up to the first closing one. Empty if it is no call."""
    name = re.findall(r"\w+", violation.matched.partition("(")[0])[-1:] or [""]
    call = re.search(rf"{name[0]}(?:\.\w+)?!?\(([^)]*\)?)", _squeezed(violation.text))
    return call[1] if call else ""


def _squeezed(text: str) -> str:
    """Without what a formatter may change."""
    return "".join(text.split()).replace("'", '"')


def _protected(check: Check, work: Work) -> Iterator[Violation]:
    actions = check.actions or ("add", "edit", "remove")
    for file in work.files:
        for action, path in file.actions:
            if action in actions and check.covers(path):
                yield Violation(path, _first_change(file, path), _DONE[action], action)
            elif action == "add" and "add-folder" in actions and (folder := _new_folder(check, work, path)):
                yield Violation(path, 1, f"is in the new folder {folder}/", folder)


def _first_change(file: ChangedFile, path: str) -> int:
    return min(file.added_lines, default=1) if file.new and file.new.path == path else 1


def _new_folder(check: Check, work: Work, path: str) -> str | None:
    """The outermost folder that the path brings into being, if the check names that folder and not one above it."""
    names = path.split("/")
    for depth in range(1, len(names)):
        folder = "/".join(names[:depth])
        if not work.had_folder(folder):
            beside = posixpath.join(posixpath.dirname(folder), names[-1])
            return folder if check.covers(f"{folder}/{names[-1]}") and not check.covers(beside) else None
    return None


def _alone(check: Check, work: Work) -> Iterator[Violation]:
    if any(map(check.is_partner, work.paths)):
        return
    for file in work.files:
        for action, path in file.actions:
            is_meant = check.covers(path) and (not check.actions or action in check.actions)
            if is_meant and (line := _line_that_needs_a_partner(check, file, path)):
                yield Violation(path, line, f"changed without {partners_of(check)}", "together")
                return


def _line_that_needs_a_partner(check: Check, file: ChangedFile, path: str) -> int | None:
    if not (check.has_matcher or check.only_in):
        return _first_change(file, path)
    for version, lines in ((file.new, file.added_lines), (file.old, file.removed_lines)):
        source = version.source if version else None
        if source is None or (check.has_matcher and version is file.old):
            continue
        if check.has_matcher:
            lines &= {hit.line for hit in hits_in(check, source)}
        if within := [line for line in lines if not check.only_in or is_within(source, line, check.only_in)]:
            return min(within) if version is file.new else _first_change(file, path)
    return None


def _misnamed(check: Check, work: Work) -> Iterator[Violation]:
    for file in work.files:
        for action, path in file.actions:
            if action != "add" or not check.covers(path) or (check.unless and spans(check.unless, path)):
                continue
            is_found = any(spans(pattern, path) for _, pattern in text_patterns(check))
            if is_found == (check.kind == "forbid"):
                yield Violation(path, 1, f"its path {'has' if is_found else 'lacks'} {sought(check)}", "path")


def _too_large_a_change(check: Check, work: Work) -> Iterator[Violation]:
    if not work.is_whole or _is_excused(check, work):
        return
    files = [file for file in work.files if check.covers(file.path) and not why_left_out(posixpath.basename(file.path))]
    size, unit = len(files), "files"
    if check.measure == "changed-lines":
        size, unit = sum(len(file.added_lines) + len(file.removed_lines) for file in files), "lines"
    if size > (check.limit or 0):
        yield Violation(None, None, f"changes {size:,} {unit}", "size")


def _too_large_files(check: Check, work: Work) -> Iterator[Violation]:
    for file in work.files:
        if (
            file.new
            and check.covers(file.path)
            and file.new.size > (check.limit or 0) >= (file.old.size if file.old else 0)
        ):
            yield Violation(file.path, 1, f"has {file.new.size:,} bytes", "size")
