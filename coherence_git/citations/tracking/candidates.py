"""Which of the target's files hold the lines that are being looked for. Each file is read once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from pathlib import PurePosixPath

from coherence_git.citations.tracking.model import split_lines
from coherence_git.citations.tracking.text import Text
from coherence_git.citations.tracking.versions import is_binary
from coherence_git.git.objects import MissingObject
from coherence_git.git.snapshot import Snapshot

MAX_FILE_BYTES = 4 * 1024 * 1024
MAX_SCANNED_BYTES = 256 * 1024 * 1024
MAX_HOLDERS = 100


def name_of(path: str) -> str:
    """A file's name without folder, extension or case."""
    return PurePosixPath(path).stem.lower()


def path_likeness(a: str, b: str) -> int:
    """How many folder and file names two paths share."""
    return len(set(a.split("/")) & set(b.split("/")))


class Candidates:
    def __init__(self, target: Snapshot, files: Mapping[str, str], wanted: Set[str], lost_paths: Set[str]) -> None:
        self.files = files
        self.unreadable: set[str] = set()
        self.with_blob: dict[str, list[str]] = defaultdict(list)
        self.with_name: dict[str, list[str]] = defaultdict(list)
        self._holders: dict[str, list[str]] = defaultdict(list)
        for path in sorted(files):
            self.with_blob[files[path]].append(path)
            self.with_name[name_of(path)].append(path)
        kinds = {PurePosixPath(path).suffix for path in lost_paths}
        if wanted:
            self._scan(target, sorted(files, key=lambda path: (PurePosixPath(path).suffix not in kinds, path)), wanted)

    def _scan(self, target: Snapshot, paths: Iterable[str], wanted: Set[str]) -> None:
        budget = MAX_SCANNED_BYTES
        for path in paths:
            try:
                data = b"" if (target.size(path) or 0) > MAX_FILE_BYTES else target.read(path) or b""
            except (MissingObject, OSError):
                self.unreadable.add(path)
                continue
            if not is_binary(data):
                for key in set(Text(split_lines(data)).keys) & wanted:
                    self._holders[key].append(path)
                budget -= len(data)
            if budget < 0:
                return

    def holders(self, key: str) -> list[str]:
        return self._holders.get(key, [])

    def votes(self, weights: Mapping[str, float]) -> list[tuple[str, float]]:
        """Files by the weight of these lines that they hold, heaviest first."""
        votes: dict[str, float] = defaultdict(float)
        for key, weight in weights.items():
            if weight and len(holders := self.holders(key)) <= MAX_HOLDERS:
                for path in holders:
                    votes[path] += weight
        return sorted(votes.items(), key=lambda vote: (-vote[1], vote[0]))
