"""Differences that change nothing about what code does: layout, comments, annotations, local names, import order."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coherence_git.core.verdicts.file_edit import edit_between
from coherence_git.core.verdicts.passage import Passage
from coherence_git.core.verdicts.reasons import shortened
from coherence_git.syntax.model import Role, Token
from coherence_git.syntax.source import Source
from coherence_git.util.display import listed

# How far from where the tracker puts it the same code is looked for. A formatter blurs the ends of a range.
_LINES_SEARCHED = 30
_IMPORT_WORDS = frozenset({"import", "from", "use", "using", "#include", "pub"})
_MAX_IMPORT_LINES = 200
_WORD = re.compile(r"\w")


class SameCode(NamedTuple):
    """Where a passage's code stands now, doing what it did."""

    passage: Passage
    renames: dict[str, str]


def same_code(old: Passage, new: Passage) -> SameCode | None:
    """`new` is where the tracker puts it, or empty if the tracker lost it. None if its code was really edited."""
    if not old.code:
        return None if new.code and new.lines else SameCode(new, {})
    if len(old.code) == len(new.code) and (renames := _renames(old, old.code, new, new.code)) is not None:
        return SameCode(new, renames)
    if old.is_whole:
        return SameCode(new, {}) if _has_only_reordered_imports(old, new) else None
    around_old, around_new = old.widened(_LINES_SEARCHED), new.widened(_LINES_SEARCHED)
    if new.lines is None:
        around_old, around_new = Passage.whole(old.source), Passage.whole(new.source)
    found = list(_copies(old, around_old, around_new)) if _may_have_copy(old, new, around_new) else []
    # Where the old file had twins of it, finding one of those says nothing.
    if found and len(found) >= len(list(_copies(old, around_old, around_old))):
        return min(found, key=lambda each: _distance(each.passage, new))
    return SameCode(new, {}) if _has_only_reordered_imports(old, new) else None


def _may_have_copy(old: Passage, new: Passage, around: Passage) -> bool:
    """A copy has the same members, and all the names but those of locals. Looking in the text spares reading tokens."""
    text = around.source.text[slice(*around.span)]
    missing = [token for token in old.code if token.is_name and token.text not in text]
    if missing and not (
        all(token.role is Role.NAME for token in missing) and old.local_names >= {each.text for each in missing}
    ):
        return False
    near = _near_edits(old, new, around)
    return near is around or any(_runs_like(old, near))


def _near_edits(old: Passage, new: Passage, around: Passage) -> Passage:
    """The part of `around` where a copy can have come to be. One that lies among unedited lines is an old twin."""
    if not (old.lines and new.lines and around.lines):
        return around
    (first, last), added = around.lines, edit_between(old.source, new.source).added_lines
    lines = enumerate(new.source.lines[first - 1 : last], first)
    edited = [*new.lines, *(number for number, line in lines if line in added and _WORD.search(line))]
    reach = old.lines[1] - old.lines[0] + 1
    near = max(first, min(edited) - reach), min(last, max(edited) + reach)
    return around if near == around.lines else Passage(new.source, near)


def _distance(one: Passage, other: Passage) -> int:
    return abs(one.lines[0] - other.lines[0]) if one.lines and other.lines else 0


def _copies(old: Passage, around_old: Passage, around: Passage) -> Iterator[SameCode]:
    """A copy that shares a line with other code must have the neighbours there that the original had."""
    size, code = len(old.code), around.code
    old_start = around_old.code.index(old.code[0])
    before, after = _neighbours(around_old.code, old_start, size)
    for start, renames in _runs_like(old, around):
        copy = code[start : start + size]
        ends = zip(_neighbours(code, start, size), (copy[0], copy[-1]), (before, after), strict=True)
        if all(now is None or now.line != end.line or (was and was.text == now.text) for now, end, was in ends):
            yield SameCode(Passage(around.source, (copy[0].line, copy[-1].line)), renames)


def _runs_like(old: Passage, around: Passage) -> Iterator[tuple[int, dict[str, str]]]:
    """Where the same code starts among the tokens around, with the locals that it renames."""
    size, code, opening = len(old.code), around.code, old.code[0]
    for start, token in enumerate(code[: max(len(code) - size + 1, 0)]):
        is_alike = token.role is opening.role and (token.text == opening.text or token.role is Role.NAME)
        if is_alike and (renames := _renames(old, old.code, around, code[start : start + size])) is not None:
            yield start, renames


def _neighbours(code: Sequence[Token], start: int, size: int) -> tuple[Token | None, Token | None]:
    before = (token for token in reversed(code[:start]) if token.role is not Role.GROUP)
    after = (token for token in code[start + size :] if token.role is not Role.GROUP)
    return next(before, None), next(after, None)


def _renames(old: Passage, before: Sequence[Token], new: Passage, after: Sequence[Token]) -> dict[str, str] | None:
    """The new names of locals, if nothing else differs. A local is renamed when its function has lost the name."""
    names: dict[str, str] = {}
    for one, other in zip(before, after, strict=True):
        if one.role is not other.role or (one.text != other.text and one.role is not Role.NAME):
            return None
        if one.role is Role.NAME and names.setdefault(one.text, other.text) != other.text:
            return None
    renames = {name: new_name for name, new_name in names.items() if name != new_name}
    if not renames:
        return renames
    copy = Passage(new.source, (after[0].line, after[-1].line))
    is_local = old.local_names - copy.local_names >= renames.keys()
    is_new = copy.local_names - old.local_names >= set(renames.values())
    return renames if is_local and is_new and len(set(names.values())) == len(names) else None


def _has_only_reordered_imports(old: Passage, new: Passage) -> bool:
    if not (old.lines and _may_hold_imports(old) and edit_between(old.source, new.source).may_import_the_same):
        return False
    if not old.source.imports or _imported(old.source) != _imported(new.source):
        return False
    rest = _texts_without_imports(old)
    if rest == [token.text for token in old.code if _is_written(token)]:
        return False
    if not rest or (new.lines and rest == _texts_without_imports(new)):
        return True
    return _texts_without_imports(Passage.whole(old.source)) == _texts_without_imports(Passage.whole(new.source))


def _may_hold_imports(passage: Passage) -> bool:
    assert passage.lines
    first, last = passage.lines
    lines = passage.source.lines[max(0, first - _LINES_SEARCHED) : last]
    return any(line.split(maxsplit=1)[0] in _IMPORT_WORDS for line in lines if line.strip())


def _imported(source: Source) -> set[tuple[str, str, str]]:
    return {(each.module, each.name, each.alias) for each in source.imports}


def _texts_without_imports(passage: Passage) -> list[str]:
    lines = {each.line for each in passage.source.imports}
    left_out: set[int] = set()
    for statement in passage.widened(_MAX_IMPORT_LINES).statements:
        first, last = statement.lines
        head = next((each for each in (statement, *statement.ancestors()) if each.keys[0] in _IMPORT_WORDS), None)
        is_import = head is not None and not lines.isdisjoint(range(head.lines[0], last + 1))
        if is_import or (statement.keys[0] == "from" and statement.parent is None):
            left_out.update(range(first, last + 1))
    return [token.text for token in passage.code if token.line not in left_out and _is_written(token)]


def _is_written(token: Token) -> bool:
    """Python's blocks are kept, since they are all that shows its indentation."""
    return token.role is not Role.GROUP or token.text in ("{", "}")


def is_run_of(run: Sequence[str], texts: Sequence[str]) -> bool:
    return "\0".join(["", *run, ""]) in "\0".join(["", *texts, ""]) if run else True


def is_only_reformatted(old: Source, new: Source) -> bool:
    """Whether two whole files have the same code. Unlike `same_code`, it does not depend on the tracker."""
    if not edit_between(old, new).has_same_words:
        return False
    return [token.text for token in Passage.whole(old).code] == [token.text for token in Passage.whole(new).code]


def words_of(passage: Passage, role: Role) -> list[str]:
    """Of its comments or its annotations, however they are wrapped."""
    pattern = r"\w+" if role is Role.COMMENT else r"\w+|\S"
    return [word for token in passage.tokens if token.role is role for word in re.findall(pattern, token.text)]


def what_changed(old: Passage, same: SameCode) -> str:
    """Such as "only annotations changed"."""
    parts = [
        name
        for name, role in (("comments", Role.COMMENT), ("annotations", Role.ANNOTATION))
        if words_of(old, role) != words_of(same.passage, role)
    ]
    if same.renames:
        renames = [shortened(f"{name} -> {new_name}") for name, new_name in same.renames.items()]
        return f"only {listed([*parts, 'local names'])} changed: {listed(renames)}"
    return f"only {listed(parts or ['layout'])} changed"
