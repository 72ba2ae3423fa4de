"""The ways in which an edit can bear on a claim. Each is a function that yields reasons to doubt it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from coherence_git.core.citations.places import lines_overlap
from coherence_git.core.verdicts.bearing import Bearing
from coherence_git.core.verdicts.difference import Edit, is_substance, is_value
from coherence_git.core.verdicts.model import Judgement
from coherence_git.core.verdicts.reasons import WIDTH, code_span
from coherence_git.core.verdicts.wording import Term
from coherence_git.syntax.model import Role, Token
from coherence_git.text.english import word_set

_OPERATORS = word_set("< > <= >= == != === !== ! not && || and or + - * / // % ** is in ?? << >> & | += -= .. ..= ...")
_ARITHMETIC = word_set("+ - * / // % **")
# These say how a variable is declared or passed, and seldom what the code does.
_DECLARING = word_set("var let const final mut ref static readonly val := = & * ( ) => function")
_SPEAKS = re.compile(r"(?i)raise|throw|err|panic|bail|fail|warn|print|echo|log|help|messag")
_CONNECTIVES = word_set("&& || and or")
_REORDERS = re.compile(r"(?i)(?:to)?(?:revers|sort|shuffl)\w*|rev|unshift|prepend|appendleft|push_?front|add_?first")
_MOST_OF_A_LIST = 0.75
# Shares of all that a claim speaks of.
_UNMATCHED = 0.5
_EMPTIED = 0.3


def value_changed(bearing: Bearing) -> Iterator[Judgement]:
    for edit in bearing.edits:
        before, after = (
            {each.text.removesuffix(".0") for each in side if is_value(each)} for side in (edit.removed, edit.added)
        )
        if before and after and before != after:
            yield bearing.doubt_of(edit)


def is_operator_change(edit: Edit) -> bool:
    tokens = [*edit.removed, *edit.added]
    return edit.new is not None and not any(map(is_substance, tokens)) and _has_any(tokens, _OPERATORS)


def operator_changed(bearing: Bearing) -> Iterator[Judgement]:
    """One was swapped for another, or a sum has gained or lost a part."""
    for edit in bearing.edits:
        tokens = [*edit.removed, *edit.added]
        is_one_sided = edit.new is not None and not (edit.removed and edit.added)
        is_arithmetic = _has_any(tokens, _ARITHMETIC) and not any(token.role is Role.STRING for token in tokens)
        if is_operator_change(edit) or (is_one_sided and is_arithmetic):
            yield bearing.doubt_of(edit)


def term_left(bearing: Bearing) -> Iterator[Judgement]:
    """A name or a value that the claim states has left the cited code, or a word of it has left the function."""
    left = [term for term in bearing.cited if term not in bearing.cited_now]
    for term in sorted(left, key=lambda term: term.kind == "word"):
        still_there = bearing.reached_now[term]
        if not still_there or (term.kind != "word" and still_there < bearing.reached[term]):
            token = next(token for token in bearing.difference.old.code if term in bearing.terms_of([token]))
            edit = next((edit for edit in bearing.difference.edits if token in edit.removed), None)
            if edit and len(bearing.difference.old.text_of(edit.old)) <= WIDTH:
                yield bearing.doubt_of(edit)
            else:
                yield bearing.doubt(f"{code_span(token.text)} is no longer there", edit.new if edit else None)


def denied_arrived(bearing: Bearing) -> Iterator[Judgement]:
    """The code has come to mention what the claim says is not so."""
    for term in bearing.reached_now:
        if term in bearing.wording.denied and not bearing.reached[term]:
            yield _mention_of(bearing, term)


def _term_arrived(bearing: Bearing) -> Iterator[Judgement]:
    """A word of the claim has entered the cited code, other than in a message.

    Where the claim rules things out, it may stand for one of them. Elsewhere it must be new to the function, and come
    in a new statement, which a renaming does not make.
    """
    difference = bearing.difference
    if bearing.wording.is_closed:
        tokens = difference.new.code
    else:
        tokens = [token for statement in difference.additions for token in statement.tokens]
    for term in bearing.terms_of(token for token in tokens if token.role is not Role.STRING or is_value(token)):
        is_more_frequent = bearing.reached_now[term] > bearing.reached[term]
        if term not in bearing.cited and is_more_frequent and (bearing.wording.is_closed or not bearing.reached[term]):
            yield _mention_of(bearing, term)


def _mention_of(bearing: Bearing, term: Term) -> Judgement:
    difference = bearing.difference
    statements = (each for passage in (difference.new, *difference.new_reach) for each in passage.statements)
    statement = next(each for each in statements if term in bearing.terms_of(each.tokens))
    code = code_span(difference.new.text_of(statement))
    return bearing.doubt(f'new code mentions "{bearing.wording.terms[term]}": {code}', statement)


def _condition_changed(bearing: Bearing) -> Iterator[Judgement]:
    """It has gained or lost a clause. Two conditions that were merged into one have done neither.

    Where the claim rules things out, it is enough that the condition tests something new.
    """
    difference = bearing.difference
    for edit in bearing.edits:
        if edit.new and edit.old.is_condition:
            removed, added = _substance(edit.removed), _substance(edit.added)
            has_lost = (
                _has_any(edit.removed, _CONNECTIVES)
                and not added
                and removed
                and all(map(difference.has_left, removed))
            )
            has_gained = _has_any(edit.added, _CONNECTIVES) and not removed and any(map(difference.is_novel, added))
            is_other = (
                bearing.wording.is_closed and edit.old in bearing.spoken_of and any(map(difference.is_novel, added))
            )
            if has_lost or has_gained or is_other:
                yield bearing.doubt_of(edit)


def _condition_removed(bearing: Bearing) -> Iterator[Judgement]:
    for edit in bearing.edits:
        substance = _substance(edit.removed)
        has_left = all(map(bearing.difference.has_left, substance)) and any(
            map(bearing.difference.is_extinct, substance)
        )
        if edit.new is None and edit.old.is_condition and has_left:
            yield bearing.doubt_of(edit)


def _condition_added(bearing: Bearing) -> Iterator[Judgement]:
    """Around what the claim speaks of most. If the claim allows no exception, around a new way out too."""
    difference = bearing.difference
    main = {statement.keys for statement in bearing.main}
    for statement in difference.new.statements:
        guard = statement.parent
        is_way_out = bearing.wording.allows_no_exception and statement.is_exit and statement in difference.additions
        is_new = guard in difference.additions and guard.is_condition and any(map(difference.is_novel, guard.tokens))
        if guard and is_new and (is_way_out or statement.keys in main):
            yield bearing.doubt(f"new condition: {code_span(difference.new.text_of(guard))}", guard)


def list_grew(bearing: Bearing) -> Iterator[Judgement]:
    """The claim lists the members of something, and that has gained one: in a statement, or as a statement."""
    for edit in bearing.edits:
        values = [token for token in edit.old.tokens if is_value(token)]
        has_grown = not edit.removed and edit.added and all(is_value(each) or each.text == "|" for each in edit.added)
        if has_grown and _is_listed([bool(bearing.wording.terms_in(token)) for token in values], least=2):
            yield bearing.doubt_of(edit)
    for statement in bearing.difference.additions:
        alike = [each for each in bearing.weights if each.shape == statement.shape]
        if _is_listed([bearing.weights[each] >= 1 for each in alike], least=3):
            yield bearing.doubt(f"{code_span(bearing.difference.new.text_of(statement))} was added", statement)


def _is_listed(are_named: list[bool], least: int) -> bool:
    return sum(are_named) >= max(least, _MOST_OF_A_LIST * len(are_named))


def _order_changed(bearing: Bearing) -> Iterator[Judgement]:
    if not bearing.wording.tells_order:
        return
    single = [term for term, count in bearing.cited.items() if count == bearing.cited_now[term] == 1]
    before, after = (
        {term: token for token in passage.code for term in bearing.terms_of([token])}
        for passage in (bearing.difference.old, bearing.difference.new)
    )
    for one, other in combinations(single, 2):
        if before[one].start < before[other].start and after[one].start > after[other].start:
            yield bearing.doubt(f"{code_span(after[other].text)} now comes before {code_span(after[one].text)}")


def _reordering_changed(bearing: Bearing) -> Iterator[Judgement]:
    """Under a claim about order, a call that sorts or reverses has come or gone."""
    difference = bearing.difference

    def reorders(tokens: Iterable[Token]) -> bool:
        return any(token.role is not Role.STRING and _REORDERS.fullmatch(token.text) for token in tokens)

    if not bearing.wording.tells_order:
        return
    for edit in difference.edits:
        if reorders(filter(difference.has_left, edit.removed)) or reorders(filter(difference.has_arrived, edit.added)):
            yield bearing.doubt_of(edit)
    for statement in difference.additions:
        if reorders(filter(difference.has_arrived, statement.tokens)):
            yield bearing.doubt(f"{code_span(difference.new.text_of(statement))} was added", statement)


def _structure_changed(bearing: Bearing) -> Iterator[Judgement]:
    """No statement was edited, but one that it speaks of has left or entered a block, or is bracketed otherwise."""
    difference = bearing.difference
    now = {statement.keys: statement for statement in difference.new.statements}
    counts = Counter(statement.keys for statement in difference.old.statements)
    in_both = counts.keys() & now.keys()
    for old in difference.old.statements if not difference.edits else ():
        if old not in bearing.spoken_of or old.keys not in now or counts[old.keys] > 1:
            continue
        new = now[old.keys]
        before, after = ([above.keys for above in each.ancestors() if above.keys in in_both] for each in (old, new))
        if before != after:
            yield bearing.doubt(f"{code_span(difference.new.text_of(new))} is in another block", new)
        elif old.grouping != new.grouping:
            yield bearing.doubt(f"{code_span(difference.new.text_of(new))} is bracketed otherwise", new)


def _main_statement_removed(bearing: Bearing) -> Iterator[Judgement]:
    for edit in bearing.edits:
        has_left = all(map(bearing.difference.has_left, _substance(edit.removed)))
        if edit.new is None and edit.old in bearing.main and has_left:
            yield bearing.doubt_of(edit)


def _lone_edit(bearing: Bearing) -> Iterator[Judgement]:
    """Where one statement is all that changed, the code was not being rearranged, and a small difference is enough."""
    for edit in bearing.edits if len(bearing.difference.edits) == 1 else ():
        if edit.new is None or not lines_overlap(bearing.difference.new.lines, edit.new.lines):
            continue
        tokens = [*edit.removed, *edit.added]
        # `value_changed` has judged two values, and the words of a message are no part of what code does.
        is_swap = (
            len(edit.removed) == len(edit.added) == 1
            and len(_substance(tokens)) == 2
            and not all(map(is_value, tokens))
        )
        is_message = is_swap and tokens[0].role is Role.STRING and _SPEAKS.search(" ".join(edit.old.keys[:6]))
        has_other_keywords = not _substance(tokens) and any(token.text not in _DECLARING for token in tokens)
        if (is_swap and not is_message) or has_other_keywords or sorted(edit.old.keys) == sorted(edit.new.keys):
            yield bearing.doubt_of(edit)


def _rewritten(bearing: Bearing) -> Iterator[Judgement]:
    """Much of what it speaks of has no counterpart, or has lost the names and values that it had."""
    edits, weights = bearing.difference.edits, bearing.weights
    unmatched = sum(weights[edit.old] for edit in edits if edit.new is None)
    emptied = sum(weights[edit.old] * _share_lost(bearing, edit) for edit in edits)
    if unmatched > _UNMATCHED * sum(weights.values()) or (
        len(edits) > 1 and emptied > _EMPTIED * sum(weights.values())
    ):
        yield bearing.doubt("the code that it speaks of was rewritten")


def _share_lost(bearing: Bearing, edit: Edit) -> float:
    return sum(map(bearing.difference.has_left, edit.removed)) / max(1, len(_substance(edit.old.tokens)))


def _substance(tokens: Iterable[Token]) -> list[Token]:
    return list(filter(is_substance, tokens))


def _has_any(tokens: Iterable[Token], marks: frozenset[str]) -> bool:
    return any(token.role is Role.MARK and token.text in marks for token in tokens)


# The first to yield gives the reason, so the most telling come first.
DOUBTS: tuple[Callable[[Bearing], Iterator[Judgement]], ...] = (
    value_changed,
    operator_changed,
    term_left,
    list_grew,
    _condition_changed,
    _lone_edit,
    denied_arrived,
    _term_arrived,
    _order_changed,
    _reordering_changed,
    _condition_added,
    _condition_removed,
    _structure_changed,
    _main_statement_removed,
    _rewritten,
)
