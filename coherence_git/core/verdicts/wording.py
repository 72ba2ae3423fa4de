"""What a claim says, as far as that can be matched with code: its names, its values and its other words."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from coherence_git.syntax.model import Role, Token
from coherence_git.text.english import DENIALS, FILLERS, NUMBER_WORDS, seconds_in, stem, word_set, words_in

_MAX_CHARACTERS = 2000
_WORD = re.compile(r"\d[\d,_]*(?:\.\d+)?(?![\d_])|\w+(?:['’]t\b)?")
_WORD_OF_CODE = re.compile(r"\d[\w.]*|\w+")
_QUOTED = re.compile(r"`([^`]+)`|\"([^\"]+)\"|(?<!\w)'([^']+)'(?!\w)")
_CODE_WORD = re.compile(r"\b(?:\w*?(?:_|[a-z][A-Z])\w*|\w++(?=\()|(?:(?<=\w[.#])|(?<=\w::))\w+)|[A-Z]{2,}\w*")
_CONSTANT = re.compile(r"_*[A-Z][A-Z0-9_]+")
_NUMBERS = NUMBER_WORDS.keys() - {"one", "once"}
_SUFFIX = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|php|cs|cpp|cc|[ch]|sh)\b")
_FILE_NAME = re.compile(rf"[\w./-]+{_SUFFIX.pattern}")
_CLAUSE_END = re.compile(r"[;:(]\s|\.\s|,\s|\b(?:but|so|because|unless|when|if|while|until|and then)\b")
_DENIAL = re.compile(
    rf"(?i)\b(?:{'|'.join(sorted(DENIALS - {'none'}))}|nor|\w+n['’]t|rather than|instead of)\b(?![-_])"
)
_CLOSING = re.compile(
    r"(?i)\b(?:only|always|exactly|solely|unconditionally|regardless|hard-?coded|fixed|unaltered|unchanged|verbatim"
    r"|as[ -]is|whatever)\b"
)
_UNIVERSAL = re.compile(r"(?i)\b(?:always|never|only|every|all|any|unconditionally|regardless|whatever)\b")
_ABOUT_LOGGING = re.compile(r"(?i)\b(?:log|warn|print|messag|report|output|trac|say|show|stderr|stdout|debug)")
_ORDER = re.compile(r"(?i)\b(?:before|after|first|last|then|order|precedence|priority|wins|overrides?|finally)\b")
_ABOUT_COMMENTS = re.compile(r"(?i)\b(?:comment(?:s|ed)?|doc ?strings?|javadoc|jsdoc|documented|TODO|FIXME)\b")
_ABOUT_TYPES = re.compile(r"(?i)\b(?:annotat\w+|type[ -]?hint\w*|(?:un)?typed|return type|of type)\b")
_SAY_NOTHING = FILLERS | DENIALS | word_set(
    "only when while unless otherwise else because after before first last both either nor other same such more most "
    "up out over under per via one own them itself who whose where how use uses used using make makes made given "
    "through instead rather even already whether whatever becomes become new self cls let const var func fn def"
)  # fmt: skip
# Prose and code have several words for some things.
_SAME_AS = {
    stem_of_word: meaning
    for meaning, stems in {
        "rais": "throw thrown panic bail",
        "error": "err except",
        "none": "null nil nullptr undefin",
        "max": "maximum",
        "min": "minimum",
        "arg": "argument argv",
        "param": "paramet",
        "config": "configur cfg",
        "env": "environ",
        "dir": "directori folder",
        "cmd": "command",
        "opt": "option",
        "ctx": "context",
        "msg": "messag",
        "len": "length",
        "req": "request",
        "res": "respons resp",
        "color": "colour",
        "retri": "retry",
    }.items()
    for stem_of_word in stems.split()
}


class Term(NamedTuple):
    """Something that a claim and a piece of code can have in common."""

    kind: Literal["name", "value", "word"]
    text: str


class Wording:
    """A claim, taken apart. Each part is worked out when it is first asked for.

    A quote adds its names and numbers. Its other words are code's, and deny nothing.
    """

    def __init__(self, text: str, quote: str = "") -> None:
        text = text[:_MAX_CHARACTERS]
        self._text = _FILE_NAME.sub(" ", text) if _SUFFIX.search(text) else text
        self._quote = quote[:_MAX_CHARACTERS]
        self._words = _WORD.findall(self._text)

    @cached_property
    def terms(self) -> dict[Term, str]:
        """Each as the claim spells it."""
        quoted = {_exact_term(word): word for word in _WORD.findall(self._quote) if word not in _SAY_NOTHING}
        return quoted | _terms_of_claim(self._text, self._words)

    @cached_property
    def _term_set(self) -> frozenset[Term]:
        return frozenset(self.terms)

    @cached_property
    def plain_words(self) -> frozenset[str]:
        """All of its words, as keys of names. Any of them may be a name that was not marked as one."""
        return frozenset(map(key_of, self._words))

    @cached_property
    def denied(self) -> frozenset[Term]:
        """The terms of what it says is not so."""
        denied: set[Term] = set()
        for clause in _CLAUSE_END.split(self._text) if _DENIAL.search(self._text) else ():
            if denial := _DENIAL.search(clause):
                rest = clause[denial.end() :]
                # In "output without colour is buffered", only the colour is denied.
                if denial[0].lower() == "without":
                    rest = re.split(r"\b(?:is|are)\b", rest)[0]
                denied.update(_terms_of_claim(rest, _WORD.findall(rest)))
        return frozenset(denied)

    @cached_property
    def is_closed(self) -> bool:
        """Whether it rules things out, with a word like "only" or "never", so that added code can make it false."""
        return bool(self.denied or _CLOSING.search(self._text))

    @cached_property
    def states_value(self) -> bool:
        return any(term.kind == "value" for term in self.terms)

    @cached_property
    def allows_no_exception(self) -> bool:
        return bool(_UNIVERSAL.search(self._text))

    @cached_property
    def tells_order(self) -> bool:
        return bool(_ORDER.search(self._text))

    @cached_property
    def is_about_logging(self) -> bool:
        return bool(_ABOUT_LOGGING.search(self._text))

    @cached_property
    def is_about_comments(self) -> bool:
        return bool(_ABOUT_COMMENTS.search(self._text))

    @cached_property
    def is_about_types(self) -> bool:
        return bool(_ABOUT_TYPES.search(self._text))

    def terms_in(self, token: Token) -> frozenset[Term]:
        return _terms_of_token(token.text, token.role is Role.NUMBER) & self._term_set

    def terms_in_text(self, text: str) -> frozenset[Term]:
        """For code that has not been parsed. It finds all that `terms_in` would."""
        return self._term_set & frozenset().union(*map(_terms_of_word, _WORD_OF_CODE.findall(text)))

    def names(self, name: str) -> bool:
        """Whether it has this name, written as code."""
        key = key_of(name)
        return (key in self.plain_words or key in self._quote) and Term("name", key) in self.terms


def key_of(name: str) -> str:
    """A name without the marks that only say who may use it."""
    return name.strip("_#@$")


def is_constant(name: str) -> bool:
    return _CONSTANT.fullmatch(name) is not None


def rules_anything_out(text: str) -> bool:
    """As `Wording.is_closed`, but quicker."""
    return bool(_DENIAL.search(text) or _CLOSING.search(text))


@lru_cache(maxsize=512)
def read_wording(text: str, quote: str = "") -> Wording:
    return Wording(text, quote)


def _terms_of_claim(text: str, words: Sequence[str]) -> dict[Term, str]:
    quoted = ["".join(groups) for groups in _QUOTED.findall(text)]
    code_words = {
        *_CODE_WORD.findall(text),
        *(word for part in quoted if " " not in part for word in _WORD.findall(part)),
    }
    terms: dict[Term, str] = {}
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word[0].isdigit() or word.lower() in _NUMBERS:
            terms |= {Term("value", value): word for value in _values(word, following)}
            continue
        if word in code_words:
            terms[Term("name", key_of(word))] = word
        for term in _word_terms(word):
            terms[term] = word
    return terms


def _values(number: str, unit: str) -> list[str]:
    """Code holds a time in seconds or in milliseconds, whatever unit the claim gives it in."""
    value = float(NUMBER_WORDS.get(number.lower(), re.sub("[,_]", "", number)))
    seconds = seconds_in(unit.lower())
    values = [value, value * seconds, value * seconds * 1000] if seconds else [value]
    return [f"{each:.12g}" for each in values]


@lru_cache(maxsize=65536)
def _word_terms(text: str) -> tuple[Term, ...]:
    return tuple(filter(None, map(_word_term, words_in(text))))


@lru_cache(maxsize=65536)
def _word_term(word: str) -> Term | None:
    if len(word) < 2 or (word in _SAY_NOTHING and word != "none"):
        return None
    return Term("word", _SAME_AS.get(stem(word), stem(word)))


@lru_cache(maxsize=65536)
def _terms_of_word(word: str) -> frozenset[Term]:
    return _terms_of_token(word, word[0].isdigit())


@lru_cache(maxsize=65536)
def _terms_of_token(text: str, is_number: bool) -> frozenset[Term]:
    if is_number:
        return frozenset([Term("value", _number(text))])
    text = text[:_MAX_CHARACTERS]
    return frozenset([*_word_terms(text), *map(_exact_term, _WORD.findall(text))])


def _exact_term(word: str) -> Term:
    return Term("value", _number(word)) if word[0].isdigit() else Term("name", key_of(word))


def _number(text: str) -> str:
    digits = re.match(r"0[xX][\da-fA-F]{1,16}|\d[\d_]*(?:\.\d+)?(?:e-?\d{1,2})?", text.replace(",", ""))
    if digits is None:
        return text
    is_hexadecimal = digits[0][1:2] in ("x", "X")
    return f"{int(digits[0], 16) if is_hexadecimal else float(digits[0].replace('_', '')):.12g}"
