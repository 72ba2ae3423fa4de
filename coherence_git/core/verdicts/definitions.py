"""What became of one constant or function that a claim rests on."""

import re
from collections.abc import Iterator, Sequence

from coherence_git.core.checks.values import is_same_value
from coherence_git.core.citations.places import lines_overlap
from coherence_git.core.findings.model import Use
from coherence_git.core.verdicts.bearing import Bearing
from coherence_git.core.verdicts.difference import Difference, is_value
from coherence_git.core.verdicts.doubts import (
    denied_arrived,
    is_operator_change,
    list_grew,
    operator_changed,
    term_left,
    value_changed,
)
from coherence_git.core.verdicts.file_edit import edit_between
from coherence_git.core.verdicts.inert import same_code
from coherence_git.core.verdicts.model import Judgement
from coherence_git.core.verdicts.passage import Passage
from coherence_git.core.verdicts.reasons import code_span, new_value
from coherence_git.core.verdicts.wording import Wording, is_constant, key_of
from coherence_git.syntax.literals import literal_value
from coherence_git.syntax.model import CALLABLE_KINDS, VALUE_KINDS, Definition
from coherence_git.syntax.source import Source

# In the others, a second function of one name is an overload, or is for another platform.
_REDEFINING_LANGUAGES = frozenset({"Python", "JavaScript", "Ruby", "Shell"})
_MAX_FOLLOWED_LINES = 300
_SHORT_FUNCTION = 6
_DOUBTS_OF_THE_NAMED = (value_changed, operator_changed, term_left, list_grew)


def judge_stored_value(use: Use, source: Source) -> Iterator[Judgement | str]:
    """Where this clone lacks the blob that the author saw. If the constant has left the file, this yields its name."""
    defined = [each for each in source.sketch.definitions if each.name == use.name and not each.is_local]
    if not defined and (source.is_parsed or not source.text):
        yield use.name
    elif use.value and defined and not any(is_same_value(each.value or "", use.value) for each in defined):
        yield doubt_at(new_value(use.name, use.value, defined[0].value or ""), source, defined[0].line)


def judge_definition(
    wording: Wording, name: str, old: Source, new: Source, cited: Passage | None = None
) -> Iterator[Judgement | str]:
    """What became of a constant or function of one file. If it has left the file, this yields its name."""
    if cited and old.text.count(name) == old.text[slice(*cited.span)].count(name) == new.text.count(name):
        return  # All that the file says of it is in the cited lines.
    if not edit_between(old, new).may_redefine(name):
        return
    definitions = [each for each in old.sketch.definitions if each.name == name and not each.is_local]
    before = _meant(definitions, cited)
    if before is None or (new.text and not new.is_parsed) or before.kind not in CALLABLE_KINDS | VALUE_KINDS:
        return
    now = _successors(before, new)
    is_cited = cited is not None and cited.lines is not None and lines_overlap(cited.lines, before.lines)
    # A plain word is too often the name of something else, but not that of the very function which is cited.
    is_named = wording.names(name) or is_constant(name) or (is_cited and name in wording.plain_words)
    if not now:
        is_local_now = re.search(rf"\b{re.escape(name)}\b(?:: ?[^\n=]+| )=[^=]", new.text)
        if is_named and not is_local_now and not (new.text and new.has_errors):
            yield name
        return
    twins = [each for each in definitions if each.full_name == before.full_name]
    if len(now) > len(twins) and is_named and _replaces(now[-1], before, new):
        yield doubt_at(f"{code_span(name)} is defined again", new, now[-1].line)
    if len(now) == len(twins) and not is_cited and before.last - before.first <= _MAX_FOLLOWED_LINES:
        for one, other in zip(twins, now, strict=True):
            yield from _judge_body(wording, one, other, Passage(old, one.lines), Passage(new, other.lines))


def _successors(before: Definition, new: Source) -> list[Definition]:
    """Those with its name, failing that in another class or function, and failing that made private or public."""
    same_name = [each for each in new.sketch.definitions if each.name == before.name]
    same_key = [each for each in new.sketch.definitions if key_of(each.name) == key_of(before.name)]
    return [each for each in same_name if each.owner == before.owner] or same_name or same_key


def _meant(definitions: Sequence[Definition], cited: Passage | None) -> Definition | None:
    """Of several with one name, that of the cited code's own class. None when it cannot be told."""
    if len({each.owner for each in definitions}) > 1 and cited and cited.lines:
        owners = {"", *(each.full_name for each in cited.source.sketch.around(*cited.lines))}
        definitions = [each for each in definitions if each.owner in owners]
    return definitions[0] if len({each.owner for each in definitions}) == 1 else None


def _replaces(later: Definition, earlier: Definition, source: Source) -> bool:
    if later.kind in VALUE_KINDS:
        return later.full_name == earlier.full_name and later.value != earlier.value
    is_decorated = later.first != later.line
    return (
        later.full_name == earlier.full_name
        and source.language is not None
        and source.language.name in _REDEFINING_LANGUAGES
        and not is_decorated
    )


def _judge_body(
    wording: Wording, definition: Definition, successor: Definition, old: Passage, new: Passage
) -> Iterator[Judgement]:
    if old.source.text[slice(*old.span)] == new.source.text[slice(*new.span)] or same_code(old, new):
        return
    bearing = Bearing(wording, Difference(old, new))
    is_spoken_of = bool(wording.terms_in_text(definition.name))
    is_named = wording.names(definition.name) or definition.name in wording.plain_words
    if _is_one_value(definition, old) and successor.value is not None:
        if not is_same_value(definition.value or "", successor.value):
            yield doubt_at(
                new_value(definition.name, definition.value or "", successor.value), new.source, successor.line
            )
        return
    is_whole = is_constant(definition.name) or (is_named and len(old.statements) <= _SHORT_FUNCTION)
    # A table of constants, or so short a function, has no part that the claim can do without.
    for edit in bearing.difference.edits if is_whole else ():
        if (any(map(is_value, edit.removed)) and any(map(is_value, edit.added))) or is_operator_change(edit):
            yield _about(definition, bearing.doubt_of(edit))
    for doubt in _DOUBTS_OF_THE_NAMED if is_named else ():
        yield from (_about(definition, each) for each in doubt(bearing))
    if is_spoken_of or is_whole:
        yield from (_about(definition, each) for each in denied_arrived(bearing))
    if is_named or is_whole or (is_spoken_of and wording.is_closed):
        yield Judgement("touched", f"{code_span(definition.name)} was edited", new.source.path, new.lines)


def _is_one_value(definition: Definition, passage: Passage) -> bool:
    """Whether it is a constant on one line, and not a field that is worked out or a module that is required."""
    if definition.kind not in VALUE_KINDS or definition.value is None or definition.first != definition.last:
        return False
    is_import = any(each.line == definition.line for each in passage.source.imports)
    is_fixed = (
        is_constant(definition.name) or definition.kind == "constant" or literal_value(definition.value) is not None
    )
    return is_fixed and not is_import


def _about(definition: Definition, doubt: Judgement) -> Judgement:
    if doubt.reason.startswith(f"{definition.name}:"):
        return doubt
    return doubt._replace(reason=f"in {code_span(definition.name)}, {doubt.reason}")


def doubt_at(reason: str, source: Source, line: int) -> Judgement:
    return Judgement("suspect", reason, source.path, (line, line))
