"""Stated values. One is reported only when history shows the line of code in which another took its place."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from coherence_git.features.docs.code_text import CodeText, offsets_of
from coherence_git.features.docs.model import CodeSite, Subject
from coherence_git.features.docs.resolvers.base import Breakage, Resolver, Successor
from coherence_git.features.docs.resolvers.renames import path_after
from coherence_git.features.docs.revision import Revision, folders_above, is_under
from coherence_git.features.docs.spelling import UNITS, parts_of, spellings

_LITERAL = (
    r"""(?:[\w:.]+\()?(?:["'](?P<word>[\w./:@-]+)["']|(?P<number>\d[\d_]*(?:\.\d+)?)|(?P<truth>[Tt]rue|[Ff]alse))"""
    r"(?![\w.]*\d|\w| *[*/+<-] *\w)"
)
_ASSIGNED = re.compile(
    rf"""(?:["'][\])]*\s*(?:,|\|\||\?\?|or)|["']?(?:\??: *[\w.&'\[\]<>| ]+?| [\w.]+)? *(?::?=(?!=)|=>|:-?|\|\||\?\?))"""
    rf"\s*{_LITERAL}"
)
_DEFAULT_KEYWORD = re.compile(rf"""(?i:\bdefault\w*|unwrap_or)["']?\s*[=:(]\s*{_LITERAL}""")
_DECLARATION = 400
# A name that more files than this have is not the name of one setting.
_COMMON_WORD = 60


class GivenValue(NamedTuple):
    """A value that a line of code gives."""

    value: str
    site: CodeSite
    line: str


def _plain(value: str) -> str:
    """`1,000`, `1_000` and `1000.0` are one number, and `True` is `true`."""
    if re.fullmatch(r"[\d,_]+(\.\d+)?", value):
        value = value.replace(",", "").replace("_", "")
        return value.rstrip("0").rstrip(".") if "." in value else value
    return value.lower()


def _stated(code: CodeText, offset: int, value: str) -> GivenValue:
    line = code.text[code.text.rfind("\n", 0, offset) + 1 : offset + 200].partition("\n")[0]
    return GivenValue(value, CodeSite("value", code.path, code.line_at(offset)), line.strip())


class ValueResolver(Resolver):
    @abstractmethod
    def values(self, subject: Subject, revision: Revision) -> Iterator[GivenValue]:
        """Every value that the code gives to what the doc speaks of."""

    def agrees(self, subject: Subject, value: str) -> bool:
        return _plain(value) == _plain(subject.name)

    def holds(self, subject: Subject, revision: Revision) -> bool:
        agreements = (self.agrees(subject, each.value) for each in self._meant(subject, revision))
        return next(agreements, True) or any(agreements)

    def find(self, subject: Subject, revision: Revision) -> CodeSite | None:
        return next((each.site for each in self._meant(subject, revision) if self.agrees(subject, each.value)), None)

    def _meant(self, subject: Subject, revision: Revision) -> Iterable[GivenValue]:
        """Those of the doc's own package, if that gives any."""
        package = revision.package_of(subject.doc)
        if not package:
            return self.values(subject, revision)
        given = list(self.values(subject, revision))
        return [each for each in given if is_under(each.site.path, package)] or given

    def lives_on(self, broken: Breakage) -> bool:
        return self.successor(broken) is None

    def successor(self, broken: Breakage) -> Successor | None:
        subject = broken.subject
        old = list(self.values(subject, broken.before.within([broken.site.path])))
        new = list(self.values(subject, broken.after.within([path_after(broken, broken.site.path)])))
        was = [each for each in old if self.agrees(subject, each.value)]
        kept = {each.line for each in old}
        arrived = {
            each.value: each.site
            for each in new
            if each.line not in kept and any(self.is_edit(one, each) for one in was)
        }
        if len(arrived) != 1:
            return None
        [(value, site)] = arrived.items()
        return Successor(subject._replace(name=value), site)

    def is_edit(self, old: GivenValue, new: GivenValue) -> bool:
        from rapidfuzz import fuzz

        return fuzz.ratio(old.line.replace(old.value, new.value), new.line) >= 70

    def replacement(self, broken: Breakage, successor: Successor, text: str) -> str:
        old, new = broken.subject.name, successor.subject.name
        if re.fullmatch(r"[\d_]+", new):
            new = f"{int(new.replace('_', '')):,}" if "," in old else new.replace("_", "")
        if old.lower() in ("true", "false"):
            new = new.capitalize() if old[0].isupper() else new.lower()
        return new + text.removeprefix(old)


class DefaultResolver(ValueResolver):
    """What a constant, a parameter, a variable or a flag is set to."""

    def words(self, subject: Subject) -> Iterable[str]:
        name = "_".join(parts_of(subject.owner))
        return [subject.owner.lstrip("-"), f"{name}_default", *(f"default_{name}{unit}" for unit in UNITS)]

    def values(self, subject: Subject, revision: Revision) -> Iterator[GivenValue]:
        for name in self.words(subject):
            # The value may have changed on another line than the name's.
            today = revision.archive.at(0).holders(name) if revision.age and revision.among is None else ()
            paths = dict.fromkeys([*revision.holders(name), *today])
            for code in map(revision.code, paths) if len(paths) <= _COMMON_WORD else ():
                for spelling in spellings(name):
                    for offset in offsets_of(spelling, code.text):
                        values = list(_values_after(code, offset, offset + len(spelling)))
                        if values and code.surrounding(offset) in ("code", "string"):
                            yield from values

    def lives_on(self, broken: Breakage) -> bool:
        """A single word with several values names several things, and a choice may still be made elsewhere."""
        choice = broken.subject.name
        if choice.isalpha() and any(each.is_quoted for each in broken.now.code(broken.site.path).find(choice)):
            return True
        if len(parts_of(broken.subject.owner)) == 1 and not broken.subject.owner.startswith("--"):
            return len(
                {_plain(each.value) for each in self.values(broken.subject, broken.now)}
            ) > 1 or super().lives_on(broken)
        return super().lives_on(broken)

    def describe(self, broken: Breakage, successor: Successor | None) -> str:
        now = f"is now {successor.subject.name}, not" if successor else "is no longer"
        return f"`{broken.subject.owner}` {now} {broken.subject.name}"


def _values_after(code: CodeText, start: int, end: int) -> Iterator[GivenValue]:
    """What follows a name at once, or is given as the default further on in the same declaration."""
    found = _ASSIGNED.match(code.text, end, end + _DECLARATION)
    if found is None and "efault" in code.text[max(0, start - _DECLARATION) : end + _DECLARATION]:
        attribute = re.search(r"#\[[^\]]*\]\s*(?:pub )?$", code.text[max(0, start - _DECLARATION) : start])
        first, last = (start - len(attribute[0]), start) if attribute else (end, _end_of_declaration(code.text, end))
        found = _DEFAULT_KEYWORD.search(code.text, first, last)
    if found and found.lastgroup:
        yield _stated(code, found.start(found.lastgroup), found[found.lastgroup])


def _end_of_declaration(text: str, start: int) -> int:
    """Where its own brackets close, or the next line starts that is indented no further."""
    line = text[text.rfind("\n", 0, start) + 1 : start]
    is_argument = (
        not line.strip(" \t\"'-").count(" ") and line.lstrip()[:1] in ("'", '"') and text[start + 1 : start + 2] == ","
    )
    margin = len(line) - len(line.lstrip()) - is_argument
    following = re.compile(rf"\n[ \t]{{0,{max(0, margin)}}}[^\s.]").search(text, start, start + _DECLARATION)
    return following.start() if following else start + _DECLARATION


class PortResolver(ValueResolver):
    _PORT = re.compile(r"(?i:port|listen|addr|expose|localhost|\.0\.[01])[^\n\d]{0,40}?(?<![\w.])(\d{4,5})(?![\w.])")

    def words(self, subject: Subject) -> Iterable[str]:
        return (subject.name,)

    def holds(self, subject: Subject, revision: Revision) -> bool:
        return any(revision.occurrences(subject.name))

    def values(self, subject: Subject, revision: Revision) -> Iterator[GivenValue]:
        for path in revision.holders(subject.name) if revision.among is None else revision.among:
            code = revision.code(path)
            for found in self._PORT.finditer(code.text):
                if code.surrounding(found.start(1)) in ("code", "string"):
                    yield _stated(code, found.start(1), found[1])

    def describe(self, broken: Breakage, successor: Successor | None) -> str:
        now = f"is now {successor.subject.name}, not" if successor else "is no longer"
        return f"the port {now} {broken.subject.name}"


class Runtime(NamedTuple):
    """Where a manifest gives the lowest version of a language."""

    title: str
    files: tuple[str, ...]
    pattern: str


_PYTHON = Runtime(
    "Python", ("pyproject.toml", "setup.py", "setup.cfg"), r"(?:requires-python|python_requires|^python) *="
)
_NODE = Runtime("Node.js", ("package.json",), r'"engines"[^}]*"node":')
_GO = Runtime("Go", ("go.mod",), r"^go")
_RUST = Runtime("Rust", ("Cargo.toml",), r"^rust-version *=")
_JAVA = Runtime(
    "Java",
    ("pom.xml", "build.gradle", "build.gradle.kts"),
    r"<(?:maven\.compiler\.(?:source|release)|java\.version)>|sourceCompatibility *=|JavaLanguageVersion\.of\(",
)
RUNTIMES = {
    "python": _PYTHON, "node": _NODE, "nodejs": _NODE, "node.js": _NODE, "go": _GO, "golang": _GO, "rust": _RUST,
    "msrv": _RUST, "java": _JAVA, "jdk": _JAVA, "php": Runtime("PHP", ("composer.json",), r'"php":'),
    "ruby": Runtime("Ruby", ("*.gemspec",), r"required_ruby_version *="),
}  # fmt: skip


class VersionResolver(ValueResolver):
    """The lowest version of a language, by the manifest that is nearest above the doc."""

    reads_old_code = False

    def values(self, subject: Subject, revision: Revision) -> Iterator[GivenValue]:
        runtime = RUNTIMES[subject.owner]
        names = revision.archive.names_like(runtime.files)
        for path in (f"{folder}/{name}".lstrip("/") for folder in folders_above(subject.doc) for name in names):
            code = revision.code(path)
            if found := re.search(rf"""(?m)(?:{runtime.pattern})[ "'>=^~v]*(\d+(?:\.\d+)*)""", code.text):
                yield _stated(code, found.start(1), found[1])
                return

    def agrees(self, subject: Subject, value: str) -> bool:
        return all(one == other for one, other in zip(subject.name.split("."), value.split("."), strict=False))

    def is_edit(self, old: GivenValue, new: GivenValue) -> bool:
        return True

    def replacement(self, broken: Breakage, successor: Successor, text: str) -> str:
        parts = successor.subject.name.split(".")
        while len(parts) > text.count(".") + 1 and parts[-1] == "0":
            parts.pop()
        return ".".join(parts)

    def describe(self, broken: Breakage, successor: Successor | None) -> str:
        now = f"is now {successor.subject.name}, not" if successor else "is no longer"
        return f"the lowest version of {RUNTIMES[broken.subject.owner].title} {now} {broken.subject.name}"
