"""Findings, judged against a commit or the working tree."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from coherence_git.citations.pin import Lines, Pin
from coherence_git.citations.tracking.model import State
from coherence_git.citations.verdicts import STALE, Judge, Verdict, worst
from coherence_git.understanding.findings import Finding, Pinning, findings_citing


@dataclass(frozen=True)
class Checked:
    finding: Finding
    pinning: Pinning
    """The pinning that applies here: a confirmation made on an unmerged branch does not."""
    verdicts: tuple[Verdict, ...]

    @property
    def state(self) -> State:
        return worst(verdict.state for verdict in self.verdicts)

    @property
    def is_stale(self) -> bool:
        return self.state in STALE

    def verdict_on(self, pin: Pin) -> Verdict:
        return next(verdict for verdict in self.verdicts if verdict.pin == pin)

    def touching(self, path: str, lines: Lines | None = None) -> list[Verdict]:
        """Its citations that are now in this file or folder, on these lines. A lost one stays with its file."""
        return [
            verdict
            for verdict in self.verdicts
            if verdict.pin.kind == "file"
            and is_within(verdict.path or verdict.pin.target, path)
            and (lines is None or (verdict.path is not None and overlap(verdict.lines, lines)))
        ]

    def as_json(self) -> dict[str, Any]:
        return self.finding.as_json() | {"state": self.state, "citations": [v.as_json() for v in self.verdicts]}


def is_within(path: str, file_or_folder: str) -> bool:
    return not file_or_folder or path == file_or_folder or path.startswith(f"{file_or_folder}/")


def overlap(cited: Lines | None, lines: Lines) -> bool:
    """A whole file, which has no lines, overlaps everything in it."""
    return cited is None or (cited[0] <= lines[1] and lines[0] <= cited[1])


def check_findings(judge: Judge, findings: Sequence[Finding]) -> list[Checked]:
    results: dict[str, Checked] = {}
    undecided, depth = list(findings), 1
    while undecided:
        pinnings = [(finding, finding.pinnings[-depth]) for finding in undecided]
        seen_here = {pin for finding, pinning in pinnings for pin in _seen_here(finding, pinning)}
        verdicts = judge.verdicts((pin for _, pinning in pinnings for pin in pinning.pins), seen_here)
        undecided = []
        for finding, pinning in pinnings:
            checked = Checked(finding, pinning, tuple(verdicts[pin] for pin in pinning.pins))
            is_elsewhere = any(v.state == "unknown" and v.pin.kind == "file" for v in checked.verdicts)
            if depth == 1 or not is_elsewhere:
                results[finding.id] = checked
            if is_elsewhere and depth < len(finding.pinnings):
                undecided.append(finding)
        depth += 1
    return [results[finding.id] for finding in findings]


def _seen_here(finding: Finding, pinning: Pinning) -> Iterable[Pin]:
    sightings = (r for r in finding.history if r.kind == "sighting" and r["pinning"] == pinning.record.key)
    citations = {citation for sighting in sightings for citation in sighting["citations"]}
    return [pin for pin in pinning.pins if str(pin) in citations] if citations else ()


def check_near(judge: Judge, paths: Collection[str]) -> list[Checked]:
    """The findings whose code is in these files or folders now, or was when it was last seen.

    It also finds code whose file was renamed where catch-up did not see it.
    """
    index = judge.vantage.store.index
    cited = {tag for kind in ("finding", "confirmation", "sighting") for tag in _cited_under(judge, kind, paths)}
    strays = index.recall("strays", "paths")
    if not strays or strays[:2] != [judge.vantage.commit, index.last_seq()]:
        present = judge.vantage.snapshot.files()
        strays = [judge.vantage.commit, index.last_seq(), [p for p in index.tags("finding") if p not in present]]
        index.remember("strays", {"paths": strays})
    checked = check_findings(judge, findings_citing(judge.vantage, cited.union(strays[2])))
    return [result for result in checked if any(result.touching(path) for path in paths)]


def _cited_under(judge: Judge, kind: str, paths: Collection[str]) -> Iterable[str]:
    index = judge.vantage.store.index
    return (tag for path in paths for tag in index.tags(kind, path) if is_within(tag, path))
