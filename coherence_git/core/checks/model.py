"""A check as data, and a violation of one. `docs/reference/checks.md` is the reference of the language."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

from coherence_git.core.file_kinds import kind_of
from coherence_git.util.patterns import matcher

CheckKind = Literal["forbid", "require", "value", "protect", "together", "size", "casual", "formal", "all"]
CheckPlace = Literal["code", "comments", "files", "content", "messages", "subjects", "branch", "paths"]
FileAction = Literal["add", "edit", "remove", "add-folder"]
SizeMeasure = Literal[
    "file-lines", "file-bytes", "line-length", "function-lines", "parameters", "changed-files", "changed-lines"
]
Construct = Literal["catch", "loop", "async", "function", "class"]
Punctuation = Literal["emoji", "exclamation", "dash", "semicolon"]

TESTS, DOCS, SOURCE = ":tests", ":docs", ":source"
"""These stand among a check's paths for every file of a kind, which is told by its name."""
_KINDS_OF_FILE = {TESTS: "test", DOCS: "docs", SOURCE: "source"}
# Code that only serves tests is exempt where they are.
_TEST_SUPPORT = ("testing/", "testutil*/", "test[-_]util*/", "test[-_]helpers/", "benches/")
THIS_FILE = ":this-file"
"""Stands in a derived check for the file that states its rule, until that is known."""
TYPESCRIPT = ("*.ts", "*.tsx", "*.mts", "*.vue", "*.svelte")
SCRIPT = (*TYPESCRIPT, "*.js", "*.jsx", "*.mjs")


class Violation(NamedTuple):
    """One place where a check fails."""

    path: str | None
    """None for a commit message, a branch name, or the size of a whole change."""
    line: int | None
    text: str
    """The offending line, or what is wrong in a few words."""
    matched: str = ""
    """The part of the check that was broken, which tells two violations on one line apart."""
    commit: str | None = None
    """For a message, whose it is."""

    @property
    def place(self) -> str:
        if self.path:
            return f"{self.path}:{self.line}" if self.line else self.path
        if self.commit:
            return f"commit {self.commit[:7]}"
        return "the commit message" if self.matched == "message" else "this change"


@dataclass(frozen=True)
class Check:
    """Something that can be tested of a file or a change with no model: what to look for, where, and the exceptions."""

    kind: CheckKind
    place: CheckPlace = "code"

    # What to look for. Any one of these is a match.
    code: tuple[str, ...] = ()
    """Structural patterns, such as `print($$$)`."""
    imports: tuple[str, ...] = ()
    """Modules, each with all that is inside it."""
    names: tuple[str, ...] = ()
    """References, such as `os.system`, `unwrap()` or `console.*`. For a branch, whole names."""
    keywords: tuple[str, ...] = ()
    """Words that stand by themselves: `any`, which is not found in `Promise.any`."""
    text: tuple[str, ...] = ()
    pattern: str = ""
    means: str = ""
    """What `pattern` finds, in plain words."""
    words: tuple[str, ...] = ()
    """Words of prose, with their inflections."""
    mark: Punctuation | None = None
    ignore_case: bool = False
    also: tuple[Literal["strings", "comments"], ...] = ()
    """Where `text` and `pattern` count besides code."""

    # The scope, and the exceptions.
    paths: tuple[str, ...] = ()
    """Lines of a .gitignore. With none, every file."""
    within: tuple[str, ...] = ()
    """A second scope, which a path must be in as well: that of the file which states a rule."""
    except_paths: tuple[str, ...] = ()
    only_in: tuple[str, ...] = ()
    """Names of the definitions around a match."""
    except_in: tuple[str, ...] = ()
    inside: Construct | None = None
    when: str = ""
    """A pattern that the file or the message must hold for the check to apply."""
    unless: str = ""
    """A pattern that excuses the line that holds it. In a message, it excuses the commit."""
    unless_above: str = ""
    """A pattern that excuses a line when it is in the comments or attributes directly above."""

    # What only some kinds have.
    value: str | None = None
    """For `value`: what each of `names` is set to."""
    actions: tuple[FileAction, ...] = ()
    """For `protect` and `together`: what is done to a file. With none, anything."""
    partners: tuple[str, ...] = ()
    """For `together`: one of these must change whenever `paths` do."""
    measure: SizeMeasure | None = None
    limit: int | None = None
    """For `size`, the most that is allowed. For a tone, the formality at which casual ends."""
    channel: str = ""
    field: str = ""
    """For a learning about content: only lines that open with this label, such as `subject`."""
    checks: tuple["Check", ...] = ()
    """For `all`."""

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """From JSON that is known to fit the schema. `from_input` is for any other."""
        known = {field.name for field in fields(cls)}
        values: dict[str, Any] = {
            name: tuple(each) if isinstance(each, list) else each for name, each in stored.items()
        }
        values["checks"] = tuple(map(cls.from_stored, values.get("checks", ())))
        return cls(**{name: each for name, each in values.items() if name in known})

    @classmethod
    def from_input(cls, written: object) -> Self:
        """From what a person or an agent wrote. InputError says what is wrong with it."""
        from coherence_git.core.checks.validation import well_formed

        check = cls.from_stored(well_formed(written))
        check.validate()
        return check

    @classmethod
    def all_of(cls, checks: "list[Check]") -> "Check":
        parts = tuple(dict.fromkeys(part for check in checks for part in check.parts))
        return parts[0] if len(parts) == 1 else cls("all", checks=parts)

    def as_stored(self) -> dict[str, Any]:
        """Its fields as JSON, without those that say nothing."""
        stored: dict[str, Any] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if value != field.default or (field.name == "place" and self.kind in ("forbid", "require")):
                stored[field.name] = list(value) if isinstance(value, tuple) else value
        if self.checks:
            stored["checks"] = [part.as_stored() for part in self.checks]
        return stored

    def validate(self) -> None:
        """InputError if it could not be run."""
        from coherence_git.core.checks.validation import validate

        validate(self)

    @property
    def wording(self) -> str:
        """What it asks, in plain words."""
        from coherence_git.core.checks.wording import describe

        return describe(self)

    @property
    def parts(self) -> tuple["Check", ...]:
        return self.checks if self.kind == "all" else (self,)

    @property
    def has_matcher(self) -> bool:
        return self.reads_syntax or any((self.text, self.pattern, self.words, self.mark))

    @property
    def reads_syntax(self) -> bool:
        return any((self.code, self.imports, self.names, self.keywords))

    @property
    def reads_messages_only(self) -> bool:
        return self.place in ("messages", "subjects")

    @property
    def is_about_whole_change(self) -> bool:
        return self.measure in ("changed-files", "changed-lines")

    def covers(self, path: str) -> bool:
        """Whether the path is in its scope, and is no exception."""
        if self.kind == "all":
            return any(part.covers(path) for part in self.checks)
        return all(is_in(path) for is_in in self._scopes) and not self._is_excepted(path)

    def may_fail_in(self, path: str, text: str) -> bool:
        """False if no edit that leaves this text in this file can break it alone, with no commit around it."""
        if self.kind == "all":
            return any(part.may_fail_in(path, text) for part in self.checks)
        if self.kind == "together" or self.place == "branch" or self.reads_messages_only or self.is_about_whole_change:
            return False
        if not (self.covers(path) or "add-folder" in self.actions):
            return False
        return self.place == "paths" or not self.needles or any(word in text for word in self.needles)

    @property
    def is_scoped(self) -> bool:
        return bool(self.paths or self.within or self.except_paths)

    def confined(self, within: tuple[str, ...]) -> "Check":
        """The same check, for these paths only."""
        return Check.all_of([replace(part, within=intersection(within, part.within)) for part in self.parts])

    @cached_property
    def is_partner(self) -> Callable[[str], bool]:
        return _matcher(self.partners)

    @cached_property
    def _scopes(self) -> list[Callable[[str], bool]]:
        return [_matcher(scope) for scope in (self.paths, self.within) if scope]

    @cached_property
    def _is_excepted(self) -> Callable[[str], bool]:
        return _matcher((*_TEST_SUPPORT, *self.except_paths) if TESTS in self.except_paths else self.except_paths)

    @cached_property
    def needles(self) -> tuple[str, ...]:
        """Plain words, of which a file that breaks it must hold one, in this case. Empty if any file might break it."""
        if self.kind == "all":
            each = [part.needles for part in self.checks]
            return tuple(dict.fromkeys(word for words in each for word in words)) if all(each) else ()
        if self.kind not in ("forbid", "value") or self.pattern or self.words or self.mark or self.ignore_case:
            return ()
        # The first parts of a dotted name may be left out of a file, by an alias or a relative import.
        last_words = [_words(name)[-1:] for name in (*self.imports, *self.names, *self.keywords)]
        plain = [*self.text, *(re.sub(r"\$+[A-Z_0-9]*", " ", code) for code in self.code)]
        chosen = [*last_words, *(sorted(_words(text), key=len)[-1:] for text in plain)]
        return tuple(dict.fromkeys(words[0] for words in chosen)) if all(chosen) else ()


def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    matches = matcher(patterns)
    kinds = {_KINDS_OF_FILE[pattern] for pattern in patterns if pattern in _KINDS_OF_FILE}
    return lambda path: matches(path) or bool(kinds and kind_of(path) in kinds)


def intersection(outer: tuple[str, ...], inner: tuple[str, ...]) -> tuple[str, ...]:
    """Patterns for what is in both, where one names folders and the other bare names. Otherwise the inner ones."""
    if not (outer and inner):
        return outer or inner
    for folders, names in ((outer, inner), (inner, outer)):
        if all(folder.endswith("/") for folder in folders) and not any("/" in name or ":" in name for name in names):
            return tuple(f"{folder}**/{name}" for folder in folders for name in names)
    return inner


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)
