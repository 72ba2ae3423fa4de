"""What a team can say about the check: the `docs` section of the settings, and the baseline of accepted problems."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from coherence_git.core.settings import SettingsSection
from coherence_git.features.docs.model import DocProblem
from coherence_git.text.encoding import decode_text
from coherence_git.util.errors import InputError

BASELINE_FILE = ".coherence-docs-baseline"
_BASELINE_HEADER = "# Problems that `git coherence docs check` accepts: the doc, the kind and the stale words.\n"
ProblemKey = tuple[str, str, str]


class DocsSettings(SettingsSection):
    SECTION = "docs"
    exclude: Sequence[str] = ()
    include: Sequence[str] = ()
    ignore: Sequence[str] = ()
    ignore_kinds: Sequence[str] = ()
    programs: Sequence[str] = ()

    def silences(self, problem: DocProblem) -> bool:
        return problem.kind in self.ignore_kinds or any(fnmatchcase(problem.text, each) for each in self.ignore)


def parse_baseline(data: bytes) -> set[ProblemKey]:
    keys = set()
    for number, line in enumerate(decode_text(data, BASELINE_FILE).split("\n"), start=1):
        if not line.strip() or line.startswith("#"):
            continue
        fields = [field.strip() for field in line.strip().rsplit("\t", 2)]
        if len(fields) != 3:
            cause = f"{BASELINE_FILE}:{number}: a line is a doc, a kind and the stale words, with tabs between"
            raise InputError(cause, "correct the line, or run `git coherence docs accept`")
        keys.add((fields[0], fields[1], fields[2]))
    return keys


def format_baseline(keys: Iterable[ProblemKey]) -> str:
    return _BASELINE_HEADER + "".join("\t".join(key) + "\n" for key in sorted(set(keys)))
