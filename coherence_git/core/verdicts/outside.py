"""What a claim rests on beyond its citation: the constants and functions that the cited code uses or defines."""

import re
import sys
from collections.abc import Iterator, Sequence

from coherence_git.core.verdicts.bearing import Bearing
from coherence_git.core.verdicts.definitions import doubt_at, judge_definition
from coherence_git.core.verdicts.difference import LINES_AROUND, Difference, is_value
from coherence_git.core.verdicts.doubts import (
    denied_arrived,
)
from coherence_git.core.verdicts.file_edit import FileEdit, edit_between, is_followed_by
from coherence_git.core.verdicts.model import Judgement
from coherence_git.core.verdicts.passage import Passage
from coherence_git.core.verdicts.reasons import code_span, new_value
from coherence_git.core.verdicts.wording import Wording, is_constant, key_of, rules_anything_out
from coherence_git.syntax.model import CALLABLE_KINDS, Role, Token
from coherence_git.syntax.source import Source

_NAME = re.compile(r"[^\W\d]\w*")
_CALL_OR_DEFINITION = re.compile(r"(?m)\s*[(=:?!]|$")
_FIXING_WORD = re.compile(r"\b(?:const|static|define)\b")
_SETTING = re.compile(r"(?::[^\n=]*| *)=")
_SETTING_TO_LITERAL = re.compile(
    r"""(?::[^\n=]*|[^\n=(),;]*)=[\s(]*(?:[-\d.:/#]|[\w@$#]{0,4}["'`]|<<|%|(?i:true|false|none|nil|null|undefined))"""
)
_ASSIGNMENTS = frozenset({"=", ":=", "+=", "-=", "*=", "|=", "||="})


def may_bear_on(text: str, cited: Sequence[str], old: Source, new: Source) -> bool:
    """Whether the rest of a file's change could matter to a claim. It is told from the text, to spare most parsing."""
    code = "\n".join(line for line in cited if not line.lstrip().startswith(("//", "/*", "* ", "# ")))
    names = set(_NAME.findall(code))
    if not names or not old.text:
        return False
    edit, words = edit_between(old, new), set(_NAME.findall(text))
    is_concerned = (
        not names.isdisjoint(edit.assigned)
        or any(_is_set_elsewhere(name, code, old) for name in names if name.isupper())
        # A claim can name a function in a plain word, but then the cited code calls it or defines it.
        or any("_" in name or is_followed_by(_CALL_OR_DEFINITION, name, code) for name in names & words)
        or edit.called(words)
        or rules_anything_out(text)
    )
    return bool(is_concerned)


def _is_set_elsewhere(name: str, cited: str, source: Source) -> bool:
    """For a constant, whose value may run over several lines."""
    if not is_constant(name) or f"{name} =" in cited:
        return False
    return is_followed_by(_SETTING, name, source.text) or f"define {name}" in source.text


def may_find_anything(wording: Wording, old: Passage, new: Passage) -> bool:
    """Whether `judge_surroundings` may. This too is told from the text, but is slower than `may_bear_on`."""
    edit = edit_between(old.source, new.source)
    cited = old.source.text[slice(*old.span)]
    names = set(_NAME.findall(cited))
    if not wording.terms_in_text(cited):
        # No statement is spoken of, though a value that the claim states may be a constant's.
        names = set(filter(is_constant, names))
    if any(is_constant(name) or _is_set_to_literals(name, old, new) for name in names & edit.assigned):
        return True
    followed = {name for name in names if _is_followed(wording, name, edit)} | edit.called(wording.plain_words)
    if any(map(edit.may_redefine, followed)):
        return True
    if not wording.denied:
        return False
    added = wording.terms_in_text("\n".join(edit.added_lines))
    return not wording.denied.isdisjoint(added) or _has_other_neighbours(old, new)


def _is_set_to_literals(name: str, old: Passage, new: Passage) -> bool:
    return all(is_followed_by(_SETTING_TO_LITERAL, name, side.source.text) for side in (old, new))


def _has_other_neighbours(old: Passage, new: Passage) -> bool:
    """Whether it may stand in another function now, or beside other code."""
    return _lead_up(old) != _lead_up(new) or _lines_around(old) != _lines_around(new)


def _lead_up(passage: Passage) -> list[str]:
    """The lines above it that are indented less than all that follow, with the line before each."""
    lines, found, margin = passage.source.lines, [], sys.maxsize
    for number in reversed(range(min(passage.lines[1] if passage.lines else 0, len(lines)))):
        if (code := lines[number].lstrip()) and (indent := len(lines[number]) - len(code)) < margin:
            found += lines[max(number - 1, 0) : number + 1]
            margin = indent
    return found


def _lines_around(passage: Passage) -> str:
    return passage.source.text[slice(*passage.widened(LINES_AROUND).span)]


def _is_followed(wording: Wording, name: str, edit: FileEdit) -> bool:
    """Whether the claim may rest on the definition of a name that its code uses."""
    return (
        is_constant(name)
        or name in wording.plain_words
        or (wording.is_closed and bool(wording.terms_in_text(name)))
        or (name in edit.assigned and (wording.names(name) or _may_have_been_fixed(name, edit)))
    )


def _may_have_been_fixed(name: str, edit: FileEdit) -> bool:
    """Whether a line that is lost may have given it a fixed value. In Go's blocks of constants, no line says so."""
    return any(
        edit.language == "Go" or _FIXING_WORD.search(line) or is_followed_by(_SETTING_TO_LITERAL, name, line)
        for line in edit.lost_lines(name)
    )


def judge_surroundings(wording: Wording, old: Passage, new: Passage) -> Iterator[Judgement | str]:
    """What the rest of the cited file has to say, given that the citation itself raised no doubt."""
    bearing = Bearing(wording, Difference(old, new))
    used_now = {key_of(token.text) for token in new.code if token.is_name}
    edit = edit_between(old.source, new.source)
    for name in _resting_names(bearing):
        if key_of(name) not in used_now:
            continue
        if name in edit.assigned:
            yield from _local_value_changed(bearing, name)
            yield from _reassigned(name, old.source, new.source)
        if _is_followed(wording, name, edit):
            yield from judge_definition(wording, name, old.source, new.source, cited=old)
    functions = edit.called(wording.plain_words)
    for around in old.source.sketch.around(*old.lines) if old.lines and functions else ():
        if around.name in functions and around.kind in CALLABLE_KINDS:
            yield from judge_definition(wording, around.name, old.source, new.source, cited=old)
    if wording.denied:
        yield from denied_arrived(bearing)


def _resting_names(bearing: Bearing) -> list[str]:
    """Those in the statements that the claim rests on. If it states a value, any constant may be what holds it."""
    old = bearing.difference.old
    names = [
        token.text for each in old.statements if each in bearing.rested_on for token in each.tokens if token.is_name
    ]
    if any(term.kind == "value" and term not in bearing.cited for term in bearing.wording.terms):
        names += [token.text for token in old.code if token.is_name and is_constant(token.text)]
    return list(dict.fromkeys(names))


def _values_given(code: Sequence[Token], name: str) -> list[Token]:
    """For each assignment to the name, the first token of the value."""
    written = [token for token in code if token.role is not Role.GROUP]
    return [
        value
        for token, sign, value in zip(written, written[1:], written[2:], strict=False)
        if token.text == name and token.is_name and sign.role is Role.MARK and sign.text in _ASSIGNMENTS
    ]


def _local_value_changed(bearing: Bearing, name: str) -> Iterator[Judgement]:
    """A variable or a parameter's default that is set once in the same function."""
    if not _is_set_to_literals(name, bearing.difference.old, bearing.difference.new):
        return
    old, new = bearing.difference.old_reach[0], bearing.difference.new_reach[0]
    before, after = _values_given(old.code, name), _values_given(new.code, name)
    is_set_once = len(before) == len(after) == 1 and is_value(before[0]) and is_value(after[0])
    if is_set_once and before[0].text != after[0].text and name in old.local_names:
        yield doubt_at(new_value(name, old.written(before[0]), new.written(after[0])), new.source, after[0].line)


def _reassigned(name: str, old: Source, new: Source) -> Iterator[Judgement]:
    if not is_constant(name):
        return
    before, after = (_values_given(Passage.whole(source).code, name) for source in (old, new))
    known = {old.lines[value.line - 1].strip() for value in before}
    for value in after if len(after) > len(before) else ():
        if (line := new.lines[value.line - 1].strip()) not in known:
            yield doubt_at(f"{name} is set again: {code_span(line)}", new, value.line)
