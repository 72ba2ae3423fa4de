"""Which statements of some code a claim speaks of, and what became of its terms there."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from coherence_git.core.verdicts.difference import Difference, Edit, code_of
from coherence_git.core.verdicts.model import Judgement
from coherence_git.core.verdicts.passage import Statement
from coherence_git.core.verdicts.reasons import change_in
from coherence_git.core.verdicts.wording import Term, Wording
from coherence_git.syntax.model import CALLABLE_KINDS, VALUE_KINDS, Role, Token

# A statement is spoken of when it has one of the claim's words that at most one other has, or as much in all.
_SPOKEN_OF = 0.5
_FAIR_SHARE = 0.25


class Bearing:
    """A claim beside the difference in its code: which statements it speaks of, and what became of its terms."""

    def __init__(self, wording: Wording, difference: Difference) -> None:
        self.wording = wording
        self.difference = difference

    def terms_of(self, tokens: Iterable[Token]) -> Counter[Term]:
        matches = ((token, terms) for token in tokens if (terms := self.wording.terms_in(token)))
        return Counter(term for token, terms in matches if not self._is_incidental(token) for term in terms)

    def _is_incidental(self, token: Token) -> bool:
        """Log messages, and labels that repeat their function's name, share words with claims about other things."""
        passage = self.difference.passage_of(token)
        if not self.wording.is_about_logging and token.line in passage.logging_lines:
            return True
        functions = passage.source.sketch.around(token.line, token.line) if token.role is Role.STRING else ()
        return any(each.kind in CALLABLE_KINDS and each.name == token.text for each in functions)

    @cached_property
    def cited(self) -> Counter[Term]:
        return self.terms_of(self.difference.old.code)

    @cached_property
    def cited_now(self) -> Counter[Term]:
        return self.terms_of(self.difference.new.code)

    @cached_property
    def reached(self) -> Counter[Term]:
        return self.terms_of(code_of(self.difference.old_reach))

    @cached_property
    def reached_now(self) -> Counter[Term]:
        return self.terms_of(code_of(self.difference.new_reach))

    @cached_property
    def weights(self) -> dict[Statement, float]:
        """How much the claim speaks of each statement. A term that many of them share says little about any."""
        terms = {each: self.terms_of(each.tokens) for each in self.difference.old.statements}
        spread = Counter(term for found in terms.values() for term in found)
        return {
            statement: sum((1 if term.kind == "word" else 2) / spread[term] for term in found)
            for statement, found in terms.items()
        }

    @cached_property
    def spoken_of(self) -> set[Statement]:
        enough = min(_SPOKEN_OF, max(self.weights.values(), default=0))
        return {statement for statement, weight in self.weights.items() if weight and weight >= enough}

    @cached_property
    def is_linked(self) -> bool:
        """Whether anything shows what the claim rests on: a name or value that it states, or a fair share of its words.

        The name of a function says only that it is somewhere inside.
        """
        is_fair_share = len(self.cited) >= _FAIR_SHARE * len(self.wording.terms)
        if not self.cited or not (is_fair_share or any(term.kind != "word" for term in self.cited)):
            return False
        old = self.difference.old
        heads = {(each.name, each.line) for each in old.source.sketch.definitions if each.kind not in VALUE_KINDS}
        inside = self.terms_of(token for token in old.code if (token.text, token.line) not in heads)
        if len(old.statements) == 1:
            return True
        return any(term.kind != "word" for term in inside) or (is_fair_share and bool(inside))

    @cached_property
    def main(self) -> set[Statement]:
        """Those that it speaks of most."""
        most = max(self.weights.values(), default=0)
        return {statement for statement in self.spoken_of if self.weights[statement] == most}

    @cached_property
    def rested_on(self) -> set[Statement]:
        """With the conditions that they stand under, and what a condition that is spoken of decides."""
        conditions = {above for each in self.spoken_of for above in each.ancestors() if above.is_condition}
        decided = {each for each in self.weights if each.parent in self.spoken_of and each.is_exit}
        return self.spoken_of | conditions | decided

    @cached_property
    def edits(self) -> list[Edit]:
        """Those that it rests on, the one that it speaks of most first."""
        edits = (edit for edit in self.difference.edits if edit.old in self.rested_on)
        return sorted(edits, key=lambda edit: -self.weights[edit.old])

    def doubt(self, reason: str, statement: Statement | None = None) -> Judgement:
        new = self.difference.new
        return Judgement("suspect", reason, new.source.path, statement.lines if statement else new.lines)

    def doubt_of(self, edit: Edit) -> Judgement:
        return self.doubt(change_in(self.difference, edit), edit.new)
