"""What a doc refers to, where the code has it, and what is reported when it no longer does."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

ProblemKind = Literal["symbol", "parameter", "path", "link", "flag", "command", "script", "env", "config", "value"]
PROBLEM_KINDS: tuple[ProblemKind, ...] = get_args(ProblemKind)
Form = Literal[
    "name", "call", "member", "key", "qualified", "dotted", "argument", "placement", "path", "link", "flag",
    "command", "script", "default", "port", "version",
]  # fmt: skip
"""How a reference is written, which decides how it is looked up."""
Setting = Literal["span", "fence", "text"]


class Subject(NamedTuple):
    """What a reference means, apart from where on the page it stands. It is judged once for each doc."""

    doc: str
    form: Form
    name: str
    owner: str = ""
    """What it belongs to: a member's type, an argument's function, a flag's program, or a value's name."""
    setting: Setting = "span"
    """Inline code, a block of code, or plain text."""
    receiver: str = ""
    """For an argument, what stands before the function's name."""
    for_developers: bool = False
    """Whether the doc or its section is about the repository itself. Others also speak of their readers' own files."""


class DocReference(NamedTuple):
    subject: Subject
    line: int
    column: int
    """Counted from 0, in characters."""
    text: str


class CodeSite(NamedTuple):
    """Where a reference resolves."""

    kind: ProblemKind
    path: str
    line: int | None = None
    is_definition: bool = False
    """False where the evidence is only a string or a key."""


class DocProblem(NamedTuple):
    """Words in a doc that the code no longer bears out."""

    path: str
    line: int
    column: int
    """Where `text` starts on the line, counted from 1, in characters."""
    kind: ProblemKind
    text: str
    """The stale words, exactly as the line has them."""
    since: str | None
    """The commit that broke it. None if that is not committed yet, or if it is a link that never led anywhere."""
    replacement: str | None
    """What to write in place of `text`, where history leaves no doubt."""
    message: str
    """One line, which names neither the doc nor the commit."""
    code_path: str | None = None
    code_line: int | None = None
    """With `code_path`, where it resolved just before it broke. A whole file has no line."""

    @property
    def key(self) -> tuple[str, str, str]:
        """The same after lines are added above it."""
        return self.path, self.kind, self.text

    def mend(self, line: str) -> str | None:
        """The doc's line with the replacement made. None if there is none, or the line has changed."""
        start = self.column - 1
        if self.replacement is None or not line.startswith(self.text, start):
            return None
        return line[:start] + self.replacement + line[start + len(self.text) :]

    def as_json(self) -> dict[str, object]:
        return self._asdict()


class FollowedProblem(NamedTuple):
    """A problem, with what is needed to find it again after its doc is edited."""

    key: str
    """A hash of the stale words and of what they belong to. Every line of a doc that has them shares it."""
    blob: str | None
    """The version of the doc that the line is of. None if the words themselves are not known in this clone."""
    problem: DocProblem

    def as_json(self) -> list[object]:
        return [self.key, self.blob, self.problem.as_json()]

    @staticmethod
    def from_json(fields: Sequence[Any]) -> "FollowedProblem":
        return FollowedProblem(fields[0], fields[1], DocProblem(**fields[2]))


class DocsSummary(NamedTuple):
    """What a check covered."""

    docs: int = 0
    references: int = 0
    accepted: int = 0
    remarks: Sequence[str] = ()


class DocsReport(NamedTuple):
    """The result of checking the docs of one tree."""

    problems: list[DocProblem]
    """In the order of the files and their lines."""
    accepted: list[DocProblem]
    """Those that the baseline lists."""
    docs: list[str]
    references: int
    unjudged: list[DocReference]
    """They resolve nowhere now, and the history that would tell whether they ever did was not there to read."""
    remarks: list[str]
    """What could not be read or judged, and why."""

    @property
    def summary(self) -> DocsSummary:
        return DocsSummary(len(self.docs), self.references, len(self.accepted), self.remarks)
