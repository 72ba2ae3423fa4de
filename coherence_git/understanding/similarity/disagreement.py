"""Which statements are about the same thing, and whether they agree."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from coherence_git.understanding.similarity.lexical import Sentence, overlap, swaps_one_word

SAME_WORDS = 0.8
SAME_MEANING = 0.72
# More values than this in one wording are a table or a series, not a dispute.
_MAX_RIVAL_VALUES = 4
# How many others a statement is compared with, for each word or file that it shares. This keeps the work linear.
_NEIGHBOURS = 40
_RARE_TERMS = 2
_TERMS_WITHOUT_CONTEXT = 2

Relation = Literal["value", "negation", "agreement"]
Closeness = Callable[[str, Sequence[str]], Sequence[float]]


@dataclass(frozen=True)
class Statement:
    finding: str
    sentence: Sentence
    places: frozenset[str]
    """The files and source material that it cites."""
    citation: str


def relation(one: Sentence, other: Sentence) -> Relation | None:
    """How two sentences would stand to each other, if they were about the same thing."""
    if one.denies != other.denies:
        # "Not 3" and "5" can both hold.
        return "negation" if one.values == other.values else None
    if one.values == other.values:
        return "agreement"
    return "value" if one.values - other.values and other.values - one.values and not one.denies else None


def same_thing(one: Statement, other: Statement, closeness: Closeness) -> bool:
    first, second = one.sentence, other.sentence
    if first.names - second.names and second.names - first.names:
        return False
    shares_context = bool(one.places & other.places or first.names & second.names)
    if not shares_context and (first.names != second.names or len(first.terms & second.terms) < _TERMS_WITHOUT_CONTEXT):
        return False
    if not (first.terms or first.names & second.names) or swaps_one_word(first, second):
        return False
    only_adds_words = first.terms <= second.terms or second.terms <= first.terms
    if only_adds_words and overlap(first.terms, second.terms) >= SAME_WORDS:
        return True
    return shares_context and closeness(first.text, [second.text])[0] >= SAME_MEANING


def likely_pairs(statements: Sequence[Statement]) -> Iterator[tuple[Statement, Statement]]:
    """Statements of different findings that share a name, two words, or a word and a file. The earlier comes first."""
    rivals = defaultdict(set)
    for statement in statements:
        rivals[statement.sentence.names, statement.sentence.terms].add(statement.sentence.values)
    frequency = Counter(term for statement in statements for term in statement.sentence.terms)
    words = [statement.sentence.terms | statement.sentence.names for statement in statements]
    earlier: dict[str, list[int]] = defaultdict(list)
    for position, statement in enumerate(statements):
        sentence, own = statement.sentence, words[position]
        if len(rivals[sentence.names, sentence.terms]) > _MAX_RIVAL_VALUES:
            continue
        rare = sorted((frequency[term], term) for term in sentence.terms if frequency[term] > 1)[:_RARE_TERMS]
        keys = sentence.names | statement.places
        near = {at for key in keys for at in earlier[key][-_NEIGHBOURS:] if not own.isdisjoint(words[at])}
        near |= {at for _, term in rare for at in earlier[term][-_NEIGHBOURS:] if len(own & words[at]) > 1}
        yield from ((statements[at], statement) for at in sorted(near) if statements[at].finding != statement.finding)
        for key in keys | sentence.terms:
            earlier[key].append(position)
