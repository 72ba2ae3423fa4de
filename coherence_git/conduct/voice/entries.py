"""Telling the words in a line of a guide from the remarks, examples and blanks around them."""

import re
from dataclasses import dataclass, field

from coherence_git.conduct.voice.labels import Firmness, Label

# Each quotation is replaced by one private character, so that no rule looks inside it.
_FIRST_SLOT = 0xF0000
_Q = "[\U000f0000-\U000ffffd]"
_QUOTATION = re.compile(
    r"""["“„]([^"“”]{1,300})["”“] | «([^«»]{1,300})» | 「([^「」]{1,300})」 | `([^`]{1,300})`
    | (?<![\w.])['‘]((?:[^'‘’]|(?<=\w)['’](?=\w)){1,120})['’](?!\w) | ~~([^~]{1,120})~~""",
    re.VERBOSE,
)
_RUN = rf"{_Q}(?:(?:[ ,/·]|\b(?:or|and|nor)\b){{0,8}}{_Q})*"
_BRACKETS = re.compile(r" ?\(([^()]*)\)|(?<=\w) \[([^\[\]]*)\](?= *(?:[,;]|$))")
_ARROW = re.compile(r" ?(?:→|->|=>|⇒|➜|➔|⟶|➡\ufe0f?) ?")
_PAUSE = re.compile(r" ?— ?| – | --? |: |:$")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?] +(?=[A-Z])")
_SEPARATOR = re.compile(rf"[,;·•|、]| / ?|/ |(?<=[^\W\d]{{3}})/(?=[^\W\d]{{3}})|(?<={_Q}) ?(?:/|or |and |(?={_Q}))")
_OFFER = re.compile(
    r"\b(?:(?:just |always )?(?:use|say|write|try|prefer)|replace with|instead:|always)\b:? (?!it\b|what\b|this\b)",
    re.I,
)
_REJECTION = re.compile(
    r",? \b(?:not|never|instead of|rather than|over)\b:? |^(?:not|never|instead of|rather than) ", re.I
)
_SUCH_AS = re.compile(r",? ?\b(?:such as|like|e\.g\.|including|for example)[,:]? ", re.IGNORECASE)
_BLANK = re.compile(
    r"[{}<>\[\]]|_{2,}|\b(?:TODO|TBD|PLACEHOLDER|[XY])\b|(?i:^(?:word|phrase|term|example) ?\d*$|^(?:add|list|insert) "
    r".*\b(?:here|words|your)\b|^(?:none|none yet|etc|e\.g\..+)$|\bfill in\b|\bto be (?:added|filled|defined))"
)
# A kind of writing, rather than something that is written.
_KIND = re.compile(
    r"""\b(?:words?|phrases?|phrasing|terms|terminology|vocabulary|language|jargon|buzzwords?|clich[eé]s?|slang
    |fillers?|\w*-speak|speak$|superlatives?|adjectives?|adverbs?|verbs?|nouns?|acronyms|abbreviations|emojis?
    |emoticons|hashtags
    |exclamation|dash(?:es)?|semicolons?|caps|punctuation|voice|tone|sentences?|paragraphs?|claims?|promises|hype|fluff
    |hedg(?:es|ing)|openers?|closers?|intensifiers|qualifiers|metaphors?|puns|jokes|humou?r|sarcasm|profanity|urgency
    |clickbait|questions|statements|framing|references|comparisons|legalese|copy|ctas|prefixes|tells|transitions
    |over\w{4,}ing|anything|competitors?|politics)\b
    |^(?:any|being|sounding|using|making|talking|starting|leading\ with|too|overly|excessive|generic|vague|fake
    |corporate|don't|do\ not|never|avoid|no|not|use|keep|be|these|this\ is|they|which
    |unless|except|but|when|if|because|especially)\ """,
    re.VERBOSE | re.IGNORECASE,
)
_BAN = re.compile(
    rf"""(?:\b(?:never|don['’]t|do\ not|must\ not|avoid|ban|banned|no|skip|drop|cut)\b
    (?:\ (?:ever|say(?:ing)?|us(?:e|ing)|writ(?:e|ing)|(?:open|start|end|close|begin)\ with|call\ (?:it|them|us|\w+s)))?
    (?:(?:\ [\w-]+){{0,3}}?\ (?:words?|phrases?|terms?|jargon|buzzwords?|fillers?|clich[eé]s|language
    |adjectives|superlatives|hype|speak|openers|hedges|hedging))?
    (?:,?\ (?:like|such\ as))?(?P<colon>:|\ —)?\ \(?(?:e\.g\.,?\ )?)(?P<run>{_RUN})""",
    re.VERBOSE | re.IGNORECASE,
)
_SWAP = re.compile(rf"(?P<good>{_RUN}),? ?(?:— )?\(?(?:not|never|instead of|rather than|over) (?P<bad>{_RUN})", re.I)
_BARE_BAN = re.compile(
    r"\b(?:never|don['’]t|do not|avoid|no)\b(?: [\w-]+){0,3}? (?:words?|phrases|terms|jargon|buzzwords|fillers?)"
    r"(?: like| such as|:) (?P<list>[^.:]+)",
    re.IGNORECASE,
)


@dataclass
class Entries:
    avoid: list[tuple[str, str | None]] = field(default_factory=list)
    """Each with what is offered in its place."""
    prefer: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.avoid or self.prefer)

    def extend(self, other: "Entries") -> None:
        self.avoid += other.avoid
        self.prefer += other.prefer


class Wording:
    """One block's text, on one line, with its quotations set aside."""

    def __init__(self, text: str) -> None:
        self._quotations: list[str] = []
        line = " ".join(re.sub(r"\\(?=\W)", "", text).split())
        line = re.sub(r"\*+|(?<!\w)_(?!_)|(?<!_)_(?!\w)", "", _QUOTATION.sub(self._set_aside, line))
        self.text = re.sub(r"^(?:\[[ xX]\] |[❌✅🚫✗✘✓✔⛔✖\ufe0f ])+", "", line)

    def _set_aside(self, match: re.Match[str]) -> str:
        if len(self._quotations) > 0xFFF0:
            return " "
        words = next(filter(None, match.groups()))
        self._quotations.append(words)
        # American style puts the comma that separates two quotations inside the first.
        return chr(_FIRST_SLOT + len(self._quotations) - 1) + "," * words.endswith(",")

    def quoted(self, text: str) -> list[str]:
        slots = (ord(slot) - _FIRST_SLOT for slot in re.findall(_Q, text))
        return [self._quotations[slot] for slot in slots if slot < len(self._quotations)]

    def split_label(self) -> tuple[str, str]:
        """What comes before the first colon or dash, and the rest."""
        head, *rest = _PAUSE.split(self.text, maxsplit=1)
        return (head, rest[0]) if rest and not re.search(_Q, head) else ("", self.text)

    def listed(self, text: str, label: Label, *, longest: int = 12) -> Entries:
        """The entries of text that stands under this label."""
        found = Entries()
        first, *_ = _SENTENCE_END.split(_BRACKETS.sub(lambda match: match[0].replace(". ", ".\t"), text), maxsplit=1)
        is_series = len(_ARROW.findall(first)) > 1
        clauses = re.split(r"[;,·](?![^()]*\))" if is_series else r";(?![^()]*\))", first)
        for position, clause in enumerate(clauses):
            if position and _OFFER.match(clause.strip()) and label.kind == "avoid":
                found.avoid = [(term, instead or self._offer(clause)) for term, instead in found.avoid]
                continue
            found.extend(self._clause(clause.strip(), label, longest))
            if _PAUSE.search(clause) and not self._is_category(*_PAUSE.split(clause, maxsplit=1)):
                break  # The rest is the explanation.
        return found

    def _clause(self, text: str, label: Label, longest: int) -> Entries:
        head, *tail = _PAUSE.split(_BRACKETS.sub(lambda m: _PAUSE.sub(", ", m[0]), text), maxsplit=1)
        if tail and self._is_category(head, tail[0]):
            firmness = Firmness.WORDS if self._is_series(tail[0]) and label.firmness else label.firmness
            return self._clause(tail[0], label._replace(firmness=firmness), longest)
        remarks = [a or b for a, b in _BRACKETS.findall(head)]
        bare = _BRACKETS.sub("", head)
        if len(sides := _ARROW.split(bare, maxsplit=1)) == 2:
            firm = max(label.firmness, Firmness.WORDS if label.firmness else Firmness.CONTRAST)
            return self._swap(sides[0], _OFFER.sub("", sides[1], count=1), Firmness(firm))
        if swap := re.match(r"(?:instead of|replace) (.+?),? (?:use|say|write|try|with) (.+)", bare, re.IGNORECASE):
            return self._swap(swap[1], swap[2], label.firmness)
        if len(sides := _REJECTION.split(bare, maxsplit=1)) == 2 and self._is_swap(sides[0], label):
            return self._swap(sides[1], _OFFER.sub("", sides[0], count=1), label.firmness)
        if label.kind == "prefer":
            terms = self.terms(bare, label.firmness, min(longest, 8))
            refused = [_REJECTION.sub("", remark) for remark in [*remarks, *tail] if _REJECTION.match(remark)]
            others = [term for text in refused for term in self.terms(text, label.firmness, 4, most_bare=2)]
            return Entries([(other, terms[0]) for other in others if terms], terms)
        return self._avoided(head, tail[0] if tail else "", label.firmness, longest)

    def _avoided(self, head: str, explanation: str, firmness: Firmness, longest: int) -> Entries:
        bare = _BRACKETS.sub("", head)
        offer = _OFFER.search(bare, 1)
        if offer and re.search(rf"(?:[,.]|{_Q}) $", bare[: offer.start()]):
            bare, explanation = bare[: offer.start()], bare[offer.start() :]
        kind, *samples = _SUCH_AS.split(bare, maxsplit=1)
        if samples and _KIND.search(kind):
            bare, firmness = samples[0], Firmness.WORDS if re.search("word|jargon|phrase|term", kind) else firmness
        found = Entries()
        for term in self.terms(bare, firmness, longest):
            found.avoid.append((term, self._offer(self._remark_on(term, head)) or self._offer(explanation)))
        if not found and _KIND.search(bare):
            for remark in (a or b for a, b in _BRACKETS.findall(head)):
                remark = _SUCH_AS.sub("", remark, count=1) if _SUCH_AS.match(remark) else remark
                if (self._is_series(remark) or re.match(_Q, remark)) and not _OFFER.search(remark):
                    found.avoid += [(term, None) for term in self.terms(remark, Firmness.WORDS, 6)]
        return found

    def _remark_on(self, term: str, text: str) -> str:
        for remark in _BRACKETS.finditer(text):
            before = text[: remark.start()]
            if before.endswith(term) or term in "".join(self.quoted(before[-1:])):
                return remark[1] or remark[2] or ""
        return ""

    def _is_swap(self, before: str, label: Label) -> bool:
        is_stated = bool(_OFFER.match(before) or re.search(rf"{_Q},?$", before))
        return is_stated or (label.kind == "prefer" and 0 < len(before.split()) < 4 and not before.endswith("/"))

    def _swap(self, bad: str, good: str, firmness: Firmness) -> Entries:
        offered = self.terms(good, firmness, 6)
        return Entries([(term, next(iter(offered), None)) for term in self.terms(bad, firmness, 8)], [])

    def _offer(self, text: str) -> str | None:
        offer = _OFFER.search(text)
        words = re.sub(r" instead\b.*", "", text[offer.end() :]) if offer else ""
        return next(iter(self.terms(words, Firmness.WORDS, 5, most_bare=3)), None)

    def _is_category(self, head: str, tail: str) -> bool:
        """`Hype: a, b, c` lists its tail, while `a: overused, vague` explains its head."""
        head = _BRACKETS.sub("", head)
        if re.search(_Q, head) or _ARROW.search(head) or _OFFER.match(tail) or _REJECTION.match(tail):
            return False
        if _KIND.search(head):
            return self._is_series(tail, least=2) or bool(re.match(_Q, tail))
        return not _SEPARATOR.search(head) and (self._is_series(tail) or bool(re.match(rf"{_Q}[ ,/]+{_Q}", tail)))

    def _is_series(self, text: str, least: int = 3) -> bool:
        parts = _parts(_BRACKETS.sub("", _SENTENCE_END.split(text)[0]))
        return len(parts) >= least and sum(len(part.split()) <= 3 for part in parts) >= 0.7 * len(parts)

    def is_list(self, text: str) -> bool:
        """Whether a paragraph is a run of entries, and not a sentence about them."""
        return self._is_series(_PAUSE.split(text)[-1]) or self._is_series(text, least=2) or bool(re.match(_Q, text))

    def terms(self, text: str, firmness: Firmness, longest: int, *, most_bare: int = 6) -> list[str]:
        parts = _parts(_BRACKETS.sub("", text))
        quotes = sum(bool(re.match(_Q, part)) for part in parts)
        most_bare = min(most_bare, longest, (0, 3, 6)[firmness])
        is_prose = any(len(part.split()) > 6 for part in parts) and len(parts) < 4
        terms = []
        for part in parts:
            if re.match(rf"(?:the (?:word|phrase|term) )?{_Q}", part, re.IGNORECASE):
                words = self.quoted(part)[0]
                if firmness is Firmness.CONTRAST and not _is_short_phrase(words):
                    continue
                terms += [term for term in _alternatives(words) if len(term.split()) <= longest]
            elif not (re.search(_Q, part) or _KIND.search(part) or is_prose or 2 * quotes >= len(parts)):
                terms += [part] if len(part.split()) <= most_bare else []
        return [clean for term in terms if not _BLANK.search(term) and (clean := _trimmed(term))]

    def stated(self, *, among_words: bool) -> Entries:
        """What sentences forbid in so many words: `Never say "x"`, `"y", not "x"`."""
        found = Entries()
        swaps = list(_SWAP.finditer(self.text))
        for swap in swaps:
            good = self.terms(swap["good"], Firmness.CONTRAST, 4)
            bad = self.terms(swap["bad"], Firmness.CONTRAST, 3)
            is_wording = among_words or _OFFER.search(self.text[: swap.start() + 1][-12:]) or "never" in swap[0].lower()
            found.avoid += [(term, good[0]) for term in bad if good and is_wording and not re.search(r"\d", good[0])]
        for ban in _BAN.finditer(self.text):
            is_sample = ban["colon"] and re.fullmatch(
                r"(?:no|don.t|do not)\W*", self.text[ban.start() : ban.start("run")], re.I
            )
            if not is_sample and not any(swap.start("bad") == ban.start("run") for swap in swaps):
                instead = self._offer(_SENTENCE_END.split(self.text[ban.end() :])[0][:40])
                found.avoid += [(term, instead) for term in self.terms(ban["run"], Firmness.PLAIN, 7)]
        for ban in _BARE_BAN.finditer(self.text):
            words = _PAUSE.split(ban["list"])[0]
            if self._is_series(words, least=2):
                found.avoid += [(term, None) for term in self.terms(words, Firmness.PLAIN, 7)]
        return found


def _parts(text: str) -> list[str]:
    if text.count("{") + text.count("[") + text.count("<"):
        text = re.sub(r"\{[^{}]*\}|\[[^\[\]]*\]|<[^<>]*>", "{}", text)
    parts = [part.strip() for part in _SEPARATOR.split(text)]
    if len(parts) > 1:
        parts[-1:] = re.split(r"^(?:or|and|nor) | or ", parts[-1])
    return [part for part in parts if part.strip(". ")]


def _alternatives(words: str) -> list[str]:
    """`"we're glad/happy"` is two phrases, and `"N/A"` is one."""
    if " / " in words:
        return words.split(" / ")
    choice = re.search(r"[^\W\d]{3,}(?:/[^\W\d]{3,})+", words)
    if not choice or "//" in words:
        return [words]
    return [words[: choice.start()] + option + words[choice.end() :] for option in choice[0].split("/")]


def _is_short_phrase(words: str) -> bool:
    return len(words.split()) <= 4 and not (" " in words and words.endswith((".", "!", "?")))


def _trimmed(term: str) -> str:
    text = term.replace("*", "").strip(" ,;:…\t")
    if not re.fullmatch(r"(?:\w\.){2,}", text):
        text = text.lstrip("…").removeprefix("...").rstrip(".!?… ")
    return text if re.search(r"\w", text) and text[0] not in "-." else ""
