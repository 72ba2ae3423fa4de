"""LOC drift: how far each watched file is from its baseline."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from coherence_git.core.questions.concerns import Concern
from coherence_git.core.readings.assessment import ComputedDimension, Standard, assess_loc_drift
from coherence_git.core.settings import Settings, SettingsSection
from coherence_git.core.surface import LEFT_OUT, Surface
from coherence_git.features.drift.baselines import Baseline, Baselines, Reset, Witness, after_rename
from coherence_git.git.history import FileChange, changes_between
from coherence_git.git.objects import count_lines
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.store.kinds import BaselineRecord, DriftRecord
from coherence_git.store.origin import Origin
from coherence_git.store.record import only
from coherence_git.store.view import StoreView
from coherence_git.util.display import counted

SizeChange = Literal["grew", "shrank", "added", "removed"]


class DriftSettings(SettingsSection):
    """The `drift` section of the settings file."""

    SECTION = "drift"
    percent: float = 10
    question_lines: int = 10
    kinds: Sequence[str] = ("source",)


@dataclass(frozen=True)
class FileSize:
    """A reading of one file against its baseline."""

    path: str
    baseline: Baseline
    lines: int | None
    """None when there is no such file."""
    change: SizeChange | None
    """None when it has not drifted."""

    @property
    def changed_lines(self) -> int:
        return abs((self.lines or 0) - (self.baseline.lines or 0))

    @property
    def percent(self) -> float:
        """The signed change. A file that had no lines counts as wholly new."""
        baseline = self.baseline.lines
        if not baseline:
            return -100 if self.change == "removed" else 100
        return 100 * ((self.lines or 0) - baseline) / baseline

    @property
    def summary(self) -> str:
        return describe(self.path, self.change, self.baseline.lines or 0, self.lines or 0)

    def as_json(self) -> dict[str, object]:
        return {
            "path": self.path,
            "change": self.change,
            "baseline": self.baseline.lines or 0,
            "lines": self.lines or 0,
            "since": self.baseline.since,
            "report": self.baseline.report,
            "summary": self.summary,
        }


def classify(baseline: int | None, lines: int | None, percent: float) -> SizeChange | None:
    if baseline == lines:
        return None
    if baseline is None or lines is None:
        return "added" if baseline is None else "removed"
    side = assess_loc_drift(baseline, lines, percent).side
    if side is None:
        return None
    return "grew" if side == "high" else "shrank"


def percentage(baseline: int, lines: int) -> str:
    return f"{abs(lines - baseline) / baseline:.0%}" if baseline else "from nothing"


def describe(path: str, change: str | None, baseline: int, lines: int) -> str:
    match change:
        case "added":
            return f"{path} is new ({counted(lines, 'line')})"
        case "removed":
            return f"{path} was removed ({counted(baseline, 'line')})"
        case "grew" | "shrank":
            return f"{path} {change} {percentage(baseline, lines)} ({baseline:,} to {counted(lines, 'line')})"
    return f"{path} no longer drifts"


class DriftMeter:
    """Reads files at a view against their baselines. `attributes_at` is as for a Surface."""

    def __init__(
        self, view: StoreView, settings: Settings, start: str | None, attributes_at: str | None = None
    ) -> None:
        self.view = view
        self.settings = settings.section(DriftSettings)
        self.surface = Surface(view.snapshot, settings, attributes_at)
        self.baselines = Baselines(view, start)
        self._all_settings = settings
        self._attributes_at = attributes_at

    def surface_at(self, commit: str | None) -> Surface:
        return Surface(CommitSnapshot(self.view.store.repo, commit), self._all_settings, self._attributes_at)

    def watches(self, path: str) -> bool:
        info = self.surface.describe(path)
        return info is not None and info.kind in self.settings.kinds

    def read(self, paths: Collection[str], moved: Mapping[str, Baseline] | None = None) -> list[FileSize]:
        """A reading for each path. One that is not watched shows no change. `moved` has baselines not yet recorded."""
        moved = {path: baseline for path, baseline in (moved or {}).items() if path in paths}
        stated = {path for record in self.view.store.index.tagged(BaselineRecord, paths) for path in record.paths}
        likely = [path for path in paths if path in stated or self.may_be_watched(path)]
        return [self._read(path, baseline) for path, baseline in sorted((self.baselines.of(likely) | moved).items())]

    def may_be_watched(self, path: str) -> bool:
        # A script without an extension shows its language only in its first line.
        kind = self.surface.kind_by_name(path)
        return kind in self.settings.kinds or (kind == "other" and "." not in path.rpartition("/")[2])

    def _read(self, path: str, baseline: Baseline) -> FileSize:
        info = self.surface.describe(path)
        if info is None:
            is_watched = self._was_watched(path, baseline)
        else:
            is_watched = info.kind in self.settings.kinds or (bool(baseline.report) and info.kind not in LEFT_OUT)
        lines = info.lines if info else None
        change = classify(baseline.lines, lines, self.settings.percent) if is_watched else None
        return FileSize(path, baseline, lines, change)

    def _was_watched(self, path: str, baseline: Baseline) -> bool:
        if baseline.lines is None or self.surface.kind_by_name(path) in LEFT_OUT:
            return False
        if baseline.report:
            return True
        first = self.baselines.first_commit
        info = self.surface_at(first.commit).describe(path) if first else None
        return info.kind in self.settings.kinds if info else self.may_be_watched(path)

    def follow_moves(self, before: str | None, files: Iterable[FileChange]) -> dict[str, Baseline]:
        """The new baselines for both ends of each move among these changes, which start from the commit `before`.

        A move is not drift. A baseline goes with its file, also out of what is watched, since the file may come back.
        A file that is watched for the first time is measured from the size that it had before the move.
        """
        moves = {file.old_path: file for file in files if file.old_path and file.is_rename}
        if not moves:
            return {}
        paths = [*moves, *(file.path for file in moves.values())]
        current, recorded = self.baselines.of(paths), self.baselines.recorded(paths)
        earlier, here = self.surface_at(before), self.view.commit
        left, arrived = {}, {}
        for old, file in moves.items():
            new, was = file.path, earlier.describe(old)
            if self._is_in_use(recorded.get(old)) or (was and was.kind in self.settings.kinds):
                # A merge shows a move again that its branch has already followed.
                if current[old].lines is not None or not self._is_in_use(current[new]):
                    left[old], arrived[new] = after_rename(current[old], here)
            elif file.old_blob and self.watches(new) and not self._is_in_use(recorded.get(new)):
                lines = count_lines(self.view.store.repo.objects.require(file.old_blob))
                left[old], arrived[new] = after_rename(current[old].on_moving_in(lines, before), here)
        return left | arrived

    def follow_unseen_moves(self, readings: Iterable[FileSize]) -> dict[str, Baseline]:
        """The same, for files that seem added or removed because they moved in commits that nobody examined."""
        doubtful = {each.path for each in readings if each.change in ("added", "removed") and not self._is_noted(each)}
        first, here = self.baselines.first_commit, self.view.commit
        if not (doubtful and first and first.commit and here):
            return {}
        files = changes_between(first.repo, first.commit, here)
        return self.follow_moves(first.commit, (file for file in files if doubtful & {file.old_path, file.new_path}))

    def _is_in_use(self, baseline: Baseline | None) -> bool:
        return baseline is not None and (baseline.lines is not None or bool(self.view.history(baseline.drift)))

    def _is_noted(self, reading: FileSize) -> bool:
        history = self.history(reading.baseline)
        return bool(history) and history[-1].change == reading.change

    def history(self, baseline: Baseline) -> list[DriftRecord]:
        """What has been noted here of the drift from this baseline."""
        return only(DriftRecord, self.view.history(baseline.drift))

    def drifted(self) -> list[FileSize]:
        """Every file that has drifted, the most changed first."""
        commit, first = self.view.commit, self.baselines.first_commit
        if commit is None:
            return []
        if first is None:
            paths = {*self.view.snapshot.files(), *self.baselines.first_counts}
        else:
            paths = {file.path for file in changes_between(first.repo, first.commit, commit, renames=False)}
        paths.update(self.baselines.overridden_paths())
        readings = self.read(paths)
        if moved := self.follow_unseen_moves(readings):
            readings = self.read(paths, moved)
        return sorted((reading for reading in readings if reading.change), key=lambda r: (-r.changed_lines, r.path))

    def as_dimension(self) -> ComputedDimension:
        edge = self.settings.percent
        standard = Standard(target=0, band=(-edge, edge), outside_edges=("low", "high"))
        drifting = {reading.path: reading.percent for reading in self.drifted()}
        return ComputedDimension("loc_drift", standard, "percent", drifting, "drift")


def reset_records(
    meter: DriftMeter, origin: Origin, concerns: Sequence[Concern], finding: str | None
) -> Iterator[BaselineRecord]:
    """Measure from here on: what these concerns were about has been looked at."""
    view, index = meter.view, meter.view.store.index
    repo = view.store.repo
    # A question raised on another branch is about the files as they are there.
    by_commit: dict[str, list[Concern]] = {}
    current = meter.baselines.of(concern.path for concern in concerns)
    for concern in concerns:
        if view.history(concern.key) and current[concern.path].drift == concern.key:
            commit = view.commit
        elif noted := index.history(concern.key):
            commit = noted[-1].commit
        else:
            continue
        if commit and repo.objects.size(commit) is not None:
            by_commit.setdefault(commit, []).append(concern)
    for commit, group in by_commit.items():
        there = meter.baselines if commit == view.commit else Baselines(StoreView(view.store, commit), commit)
        snapshot = CommitSnapshot(repo, commit)
        files, resets = {}, {}
        for path, old in there.of(concern.path for concern in group).items():
            data = snapshot.read(path)
            files[path] = old.succeeded_by(None if data is None else count_lines(data), commit)
            has_old = old.since and repo.objects.size(old.since) is not None
            before = CommitSnapshot(repo, old.since).read(path) if has_old else None
            resets[path] = Reset(old.drift, Witness.of_change(before, data, snapshot.blob_id(path)))
        yield from there.record(Origin(commit, origin.time, origin.author).only_here(), files, resets, finding)
