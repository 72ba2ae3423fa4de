"""The checks that a claim's own words amount to: "only X uses Y", "there is no Z" and "NAME is VALUE".

A clause must fit a form from its first word to its last. One with a condition on it gets no check.
"""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from coherence_git.core.checks.model import Check
from coherence_git.core.checks.values import assignments, is_same_value
from coherence_git.core.verdicts.files import SourceFiles
from coherence_git.syntax.literals import literal_value

# A claim about a program is not about its tests and examples.
_NOT_THE_PROGRAM = ("test/", "tests/", "__tests__/", "spec/", "examples/", "test_*", "*[._]test.*", "*.spec.*")

_NAME = r"`?-{0,2}[\w$@][\w$@./:#-]*?(?:\(\)|!)?`?"
_NAMES = rf"{_NAME}(?:(?:,? and |,? or |, ){_NAME})*"
_NOUN = r"(?: (?:module|package|library|crate|class|function|method|file|type|constant|variable|option|flag|directly))*"
_THING = rf"(?:(?:the|an?|any) )?(?P<thing>{_NAMES}){_NOUN}"
_WHO = rf"(?:the )?(?P<who>{_NAMES}){_NOUN}(?: in (?P<home>{_NAME}))?"
_VERB = r"(?P<verb>use|import|require|call|invoke|construct|instantiate|create|raise|throw|read|reference|touch)"
_DOES, _DONE = rf"{_VERB}(?:e?s)?", rf"{_VERB}(?:e?d|n)?"
_ROLE = r"(?P<verb>call|use|import)e?r"
_EVERYWHERE = r"(?:th(?:e|is) )?(?:whole )?(?:project|repository|repo|code ?base|code|source|package|program)"
_SCOPE = rf"(?: anywhere| at all)?(?: (?:in|within|under) (?:(?P<everywhere>{_EVERYWHERE})|(?P<scope>{_NAME})))?"
_ONLY = (
    rf"only {_WHO} (?:ever )?{_DOES} {_THING}{_SCOPE}",
    rf"{_WHO} (?:is|are) the only {_ROLE}s? of {_THING}{_SCOPE}",
    rf"{_WHO} (?:is|are) the only \w+ (?:that|which|to) {_DOES} {_THING}{_SCOPE}",
    rf"{_THING} (?:is|are) (?=.*\bonly\b)(?:only )?{_DONE} (?:only )?(?:by|in|from) {_WHO}",
    rf"the only \w+ (?:that|which|to) {_DOES} {_THING} (?:is|are) {_WHO}",
    rf"the only {_ROLE}s? of {_THING} (?:is|are) {_WHO}",
    rf"(?:nothing else|no other \w+) {_DOES} {_THING}{_SCOPE}",
    rf"(?:nothing|no \w+) (?:but|except|outside|other than) {_WHO} {_DOES} {_THING}{_SCOPE}",
)
_NEVER = (
    rf"there (?:is|are) no (?P<verb>call|use|import|reference)s? (?:to|of) {_THING}{_SCOPE}",
    rf"there (?:is|are) no (?P<thing>{_NAMES}){_NOUN}(?: (?P<verb>call|import)s?)?{_SCOPE}",
    rf"(?:nothing|no (?:code|module|file|function|one)){_SCOPE} {_DOES} {_THING}",
    rf"(?:nothing|no (?:code|module|file|function|one)) {_DOES} {_THING}{_SCOPE}",
    rf"{_THING} (?:is|are) (?:never|not) {_DONE}{_SCOPE}",
    rf"(?:(?P<everywhere>we|{_EVERYWHERE})|{_WHO}) (?:never|do(?:es)?(?: not|n't)) {_DOES} {_THING}(?: anywhere)?",
)
_VALUE = (
    r"(?<![\w.])`?(?P<name>[A-Za-z_][\w.]*)`? (?:is set to|is|=|equals|defaults to) "
    r"""(?P<value>`[^`]+`|"[^"]*"|'[^']*'|-?\d(?:[\d_]|[,.](?=\d))*|[\w.]*\w)"""
)
_CLAUSE_END = r"[;:]\s|\.(?:\s|$)|,\s(?=(?:and|so|but|to|which|because)\b)|\s\("
_IS_CODE = r"^`|^-|[_./:]|\(\)|!$|[a-z][A-Z]|^[A-Z]{2}|[a-z]\d"
_CALLS = ("call", "invoke", "construct", "instantiate", "create", "raise", "throw")
_MAX_CHARACTERS = 500
_TELLS = re.compile(r"(?i)\b(?:only|no|not|never|nothing)\b|n't")


class Derived(NamedTuple):
    """What one clause amounts to. Of its checks, the first that passes is kept."""

    checks: Sequence[Check]
    must_be_used: bool = False
    """For "only X uses Y". Where X does not use Y either, Y has been misread."""


class _Places(NamedTuple):
    paths: tuple[str, ...]
    definitions: tuple[str, ...]


def derive(text: str, cited: Sequence[str], files: SourceFiles) -> Iterator[Derived]:
    """`cited` are the files that the claim cites, or that define what those use."""
    text = " ".join(text.split()).replace("’", "'")
    yield from _values(text[:_MAX_CHARACTERS], cited, files)
    for clause in re.split(_CLAUSE_END, text[:_MAX_CHARACTERS]) if _TELLS.search(text[:_MAX_CHARACTERS]) else ():
        clause = re.sub(r"(?i)^(?:and|so|but) ", "", clause)
        for form in (*_ONLY, *_NEVER) if _TELLS.search(clause) else ():
            if match := re.fullmatch(form, clause, re.IGNORECASE):
                parts = {name: part for name, part in match.groupdict().items() if part}
                yield (_only if form in _ONLY else _never)(parts, cited, files)
                break


def _values(text: str, cited: Sequence[str], files: SourceFiles) -> Iterator[Derived]:
    for match in re.finditer(_VALUE, text):
        name, value = match["name"], match["value"].strip("`")
        value = value.replace(",", "") if value[:1].isdigit() else value
        word = name.rpartition(".")[2].encode()
        is_name = match.start() == 0 or re.search(_IS_CODE, match[0].split()[0])
        for path in cited if is_name else ():
            data = files.data(path) or b""
            given = assignments(files.now(path), name) if word in data and _may_be_a_value(value, data) else []
            is_literal = bool(given) and None not in (literal_value(given[0].value), literal_value(value))
            has_no_unit = re.match(r"$|[.,;]| (?:and|so|but|by)\b", text[match.end() :]) is not None
            # One that is plainly false is derived too, so that its author hears of it.
            is_comparable = is_literal or (bool(given) and _is_call_without(given[0].value, value))
            if given and (is_same_value(given[0].value, value) or (is_comparable and has_no_unit)):
                yield Derived([Check("value", names=(name,), value=value, paths=(anchored(path),))])


def _may_be_a_value(value: str, code: bytes) -> bool:
    """In "`send` is called", the last word is a value only if the code has it. That spares parsing most files."""
    is_word = value.isalpha() and value.lower() not in ("true", "false")
    return not is_word or re.search(rb"%b(?![\w(])" % value.encode(), code) is not None


def _is_call_without(code: str, number: str) -> bool:
    """As `Field(default=3)` is without 99."""
    numbers = re.findall(r"[(=,]\s*(\d+)\s*(?=[,)])", code)
    return number.isdigit() and bool(numbers) and number not in numbers


def _only(parts: dict[str, str], cited: Sequence[str], files: SourceFiles) -> Derived:
    allowed = _places(parts["who"], cited, files) if "who" in parts else _Places(tuple(map(anchored, cited)), ())
    scope = _scope(parts, cited, files)
    if allowed is None or scope is None:
        return Derived([])
    limits = Check(
        "forbid",
        paths=scope,
        except_paths=(*allowed.paths, *_NOT_THE_PROGRAM),
        except_in=(*allowed.definitions, "tests"),
    )
    # What the allowed file imports is a module, and a variable of that name elsewhere is no use of it.
    as_module = [replace(limits, imports=tuple(_listed(parts["thing"])))] if parts["verb"].lower() == "use" else []
    return Derived([*as_module, *_seeking(parts, limits)], must_be_used=True)


def _never(parts: dict[str, str], cited: Sequence[str], files: SourceFiles) -> Derived:
    scope, own_files = _scope(parts, cited, files), tuple(map(anchored, cited))
    things = _listed(parts["thing"], keep_marks=True)
    is_code = all(re.search(_IS_CODE, thing) for thing in things)
    if scope is None or not (is_code or parts.get("verb", "").lower() in ("use", "import", "call") or len(things) == 1):
        return Derived([])
    anywhere = Check("forbid", paths=scope, except_paths=_NOT_THE_PROGRAM, except_in=("tests",))
    limits = [anywhere]
    if "who" in parts:
        places = _places(parts["who"], cited, files) or _Places((), ())
        limits = [Check("forbid", paths=places.paths or own_files, only_in=places.definitions)]
    elif not scope and "everywhere" not in parts:
        # It may have been meant of the cited file alone.
        in_own_files = Check("forbid", paths=own_files)
        limits = [anywhere, in_own_files] if is_code or "verb" in parts else [in_own_files]
    return Derived([next(_seeking(parts, each)) for each in limits if each.paths or each is anywhere])


def _seeking(parts: dict[str, str], limits: Check) -> Iterator[Check]:
    """The ways to look for the thing, the likeliest first."""
    things, verb = tuple(_listed(parts["thing"])), parts.get("verb", "").lower()
    if verb in ("import", "require"):
        yield replace(limits, imports=things)
        yield replace(limits, imports=tuple(f"*/{thing}" for thing in things))
    elif verb in _CALLS:
        yield replace(limits, names=tuple(thing if thing.endswith("!") else f"{thing}()" for thing in things))
        yield replace(limits, names=things)
    elif all(thing.isupper() or thing.startswith("-") for thing in things):
        # Environment variables and flags stand in strings.
        yield replace(limits, text=things, also=("strings",))
    elif verb:
        yield replace(limits, imports=things, names=things)
    else:
        yield replace(limits, text=things)


def _listed(names: str, *, keep_marks: bool = False) -> list[str]:
    written = re.split(r",? (?:and|or) |, ", names)
    return written if keep_marks else [name.strip("`").removesuffix("()") for name in written]


def _scope(parts: dict[str, str], cited: Sequence[str], files: SourceFiles) -> tuple[str, ...] | None:
    """None when it names a place that cannot be found."""
    if "scope" not in parts:
        return ()
    places = _places(parts["scope"], cited, files)
    return places.paths if places and not places.definitions else None


def _places(names: str, cited: Sequence[str], files: SourceFiles) -> _Places | None:
    """The files, folders and definitions of these names. None unless each is found."""
    paths, definitions = [], []
    for name in _listed(names):
        symbol = re.sub(r"::|#", ".", name)
        if found := _path_named(name, cited) or _path_named(name, files.snapshot.files()):
            paths.append(found)
        elif any(files.now(path).sketch.named(symbol) for path in cited):
            definitions.append(symbol)
        elif module := next((path for path in cited if posixpath.basename(path).partition(".")[0] == name), None):
            paths.append(anchored(module))
        else:
            return None
    return _Places(tuple(paths), tuple(definitions))


def _path_named(name: str, paths: Collection[str]) -> str | None:
    """The one file or folder whose path ends so."""
    if name.endswith("/"):
        folders = {f"/{path}".partition(f"/{name}")[0] for path in paths if f"/{name}" in f"/{path}"}
        return f"{min(folders, key=len)}/{name}" if folders else None
    found = [path for path in paths if f"/{path}".endswith(f"/{name}")] if "." in name else []
    return anchored(name if name in found else found[0]) if len(found) == 1 or name in found else None


def anchored(path: str) -> str:
    """As a pattern that names this file alone."""
    return "/" + re.sub(r"[*?\[\\]", r"\\\g<0>", path)
