"""Running the checks that belong to claims over the whole of a snapshot."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from coherence_git import __version__
from coherence_git.core.checks.files import may_read, violations_in
from coherence_git.core.checks.model import Check, Violation
from coherence_git.core.citations.checker import CitationStatus
from coherence_git.core.verdicts.files import SourceFiles
from coherence_git.core.verdicts.model import ALSO, HOLDS, Judgement
from coherence_git.core.verdicts.reasons import code_span, new_value
from coherence_git.git.search import WORKING_TREE, files_holding
from coherence_git.git.snapshot import WorktreeSnapshot
from coherence_git.store.credentials import is_credential_file
from coherence_git.store.index import Index
from coherence_git.util.display import listed
from coherence_git.util.errors import InputError

_KINDS = ("forbid", "require", "value", "size")
_MAX_KEPT = 50
_ONE_FILE = re.compile(r"/[^*?\[\\]+\.\w+")


class CheckRunner:
    """With an index, what a check finds at a commit is kept there."""

    def __init__(self, files: SourceFiles, index: Index | None) -> None:
        self._files = files
        self._index = index
        self._found: dict[Check, list[Violation]] = {}

    def run(self, checks: Iterable[Check]) -> None:
        version = [__version__, self._files.snapshot.commit]
        keys = {check: json.dumps(check.as_stored()) for check in checks}
        for check, key in keys.items():
            cached_version, rows = (self._index and self._index.recall("violations", key)) or (None, ())
            if cached_version == version:
                self._found[check] = [Violation(*row) for row in rows]
        found = violations_everywhere(self._files, keys.keys() - self._found.keys())
        self._found |= found
        if self._index:
            self._index.remember("violations", {keys[each]: [version, found[each][:_MAX_KEPT]] for each in found})

    def judgement(self, check: Check, citations: Sequence[CitationStatus], preferred: Collection[str]) -> Judgement:
        """A cited file that was an exception stays one under a new name."""
        renamed = {
            each.path
            for each in citations
            if self._files.blob_id(each.pin.target) is None and not check.covers(each.pin.target)
        }
        violations = [each for each in self._found[check] if each.path not in renamed]
        if not violations:
            return HOLDS
        violation = min(violations, key=lambda each: each.path not in preferred)
        others = list(dict.fromkeys(each.path for each in violations if each.path and each.path != violation.path))
        reason = _reason(check, violation) + (f"{ALSO}{listed(others, 2)}" if others else "")
        line = violation.line or 1
        return Judgement("broken", reason, violation.path, (line, line), is_outside=True)


def given_check(written: object) -> Check:
    """InputError unless it is a check that the files of one commit can pass or fail."""
    check = Check.from_input(written)
    for part in check.parts:
        is_about_files = part.place in ("code", "comments", "files", "content") and part.kind in _KINDS
        if not is_about_files or part.measure in ("changed-files", "changed-lines"):
            raise InputError("that check is about a change, and a claim is about files", "make it a rule")
    return check


def violations_everywhere(files: SourceFiles, checks: Iterable[Check]) -> dict[Check, list[Violation]]:
    """One search of the tree serves them all."""
    found: dict[Check, list[Violation]] = {check: [] for check in checks}
    parts = [part for check in found for part in check.parts]
    for path in sorted(_paths_to_read(files, parts)):
        for check, violations in found.items():
            if any(may_read(part, path) for part in check.parts):
                # A stored pattern that runs out of time must not stop every command.
                with suppress(InputError):
                    violations += violations_in(check, files.now(path))
    return found


def named_files(check: Check) -> list[str]:
    """Those of its scope, if that is a list of files and no pattern."""
    return [path[1:] for path in check.paths] if all(map(_ONE_FILE.fullmatch, check.paths)) else []


def _paths_to_read(files: SourceFiles, parts: Sequence[Check]) -> set[str]:
    snapshot = files.snapshot
    paths = {path for part in parts for path in named_files(part) if files.blob_id(path)}
    others = [part for part in parts if not named_files(part)]
    if not all(part.needles for part in others):
        return paths.union(snapshot.files())
    needles = {word for part in others for word in part.needles}
    place = WORKING_TREE if isinstance(snapshot, WorktreeSnapshot) else snapshot.commit
    if place:
        paths.update(files_holding(snapshot.repo, place, needles))
    return paths


def _reason(check: Check, violation: Violation) -> str:
    if is_credential_file(violation.path or ""):
        return f"its check fails at {violation.place}"
    for part in check.parts:
        given = re.search(r"(?<![=!<>])(?::=|=|:)(?!=)\s*([^=]*?)[\s,;]*$", violation.text)
        if part.kind == "value" and violation.matched in part.names and given:
            return f"{new_value(violation.matched, part.value or '', given[1])} at {violation.place}"
    return f"{violation.place} has {code_span(violation.text)}"
