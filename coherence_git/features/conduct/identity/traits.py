"""The traits that an identity file states, the probes that test each, and the habits that nobody stated."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from coherence_git.core.checks.model import THIS_FILE, Check
from coherence_git.core.written_rules.statements import read_rules
from coherence_git.features.conduct.clients import Client
from coherence_git.features.conduct.content import Piece
from coherence_git.features.conduct.learnings.cases import (
    CheckedCase,
    Contribution,
    case_at,
    cases_in,
    first_line,
    worst_case,
)
from coherence_git.features.conduct.learnings.checks import check_about_writing
from coherence_git.features.conduct.measures import own_prose, strength_of
from coherence_git.features.conduct.voice.profile import FORMALITY, MARK_NAMES, mark_name
from coherence_git.features.conduct.voice.tone import CUES, CUES_OF, MODEL
from coherence_git.text.flat_markdown import (
    Block,
    bare,
    gives_instruction,
    is_history,
    is_history_entry,
    is_lead_in,
    read_blocks,
)
from coherence_git.util.display import without_bold

_ABOUT_THE_FILE = re.compile(r"about this (?:file|document)|(?:examples?|(?:table of )?contents|links|references)$")
_PLACEHOLDER = re.compile(r"\{\{[^{}]*\}\}|(?:^|: )[*_(]*[\[{<][^\]}>]*[\]}>][*_)]*$")
_NEGATING = re.compile(r"(?:\b(?:cannot|can't|never|must not|do not|don'?ts?|will not|won't|avoid)(?: do)?)$")
_NEGATED = re.compile(r"(?:never|no|not|don't|do not|avoid)\b", re.IGNORECASE)
_INSTRUCTION = re.compile(r"(?:never|always|do not|don't|avoid|be|keep|use|prefer|you are|i am|you never)\b", re.I)
JARGON = ("synergy", "leverage", "seamless", "robust", "cutting-edge", "best-in-class", "game-changer", "delve")
PROMISES = ("guarantee", "i promise", "we promise", "will never fail", "risk-free", "bug-free")
FLATTERY = ("great question", "absolutely right", "happy to help", "excellent point")
CONVENTIONAL = r"[a-z]+(?:\([^()\n]*\))?!?: \S"
_CONCISE_WORDS = 150
_SMALL_COMMIT_FILES = 10
_TESTS = ("test/", "tests/", "__tests__/", "spec/", "test_*", "*_test.*", "*.test.*", "*.spec.*")
_CODE = ("*.py", "*.js", "*.jsx", "*.ts", "*.tsx", "*.go", "*.rs", "*.java", "*.rb", "*.c", "*.cpp")
_DENIAL = re.compile(r"\b(?:not|never|no|avoid|without|less|don't|isn't|than|slightly)\b[^,.;:]*$")
_ABOUT_TONE = re.compile(r"\b(?:tone|voice|style|personality|vibe|sounds?|writes?|speaks?|be|are|am|is|stay|keep)\b")
_TONES = (
    ("casual|informal|conversational|relaxed", FORMALITY, False),
    ("formal", FORMALITY, True),
    ("warm|friendly", "warmth", True),
    ("polite|respectful|courteous", "respect", True),
    ("direct|blunt|straightforward", "directness", True),
    ("calm|matter-of-fact", "enthusiasm", False),
)
EXACT = "rule"
"""The method of a probe that is a check, and so needs no sample."""
FEWEST_CASES = 3
COMMON = 0.3
RARE = 0.1


@dataclass(frozen=True)
class Trait:
    """One thing that an identity file says about how to behave, and where it says it."""

    text: str
    path: str
    line: int
    check: Check | None = None
    """What its words give as a written rule, read with the headings and exceptions around it."""
    has_exception: bool = False
    """Whether one is stated apart from it, so that its own words must not be read alone."""


def parse_traits(text: str, path: str) -> list[Trait]:
    """An identity file has no schema: its traits are bullets, H3s, or sentences in bold."""
    blocks = [block for block in read_blocks(text) if not _is_about_the_file(block)]
    rules = {rule.statement.line: rule for rule in read_rules(text)}
    traits: dict[str, Trait] = {}
    for statement, line in _statements(blocks):
        words = " ".join(without_bold(statement).split())
        if words and not _PLACEHOLDER.search(words):
            rule = rules.get(line)
            has_exception = bool(rule and rule.statement.exceptions)
            traits.setdefault(words, Trait(words, path, line, rule and rule.check, has_exception))
    return list(traits.values())


def _is_about_the_file(block: Block) -> bool:
    return is_history_entry(block) or any(_ABOUT_THE_FILE.match(bare(heading)) for heading in block.headings)


def _is_aside(heading: str) -> bool:
    return is_history(heading) or bool(_ABOUT_THE_FILE.match(bare(heading)))


def _statements(blocks: Sequence[Block]) -> Iterator[tuple[str, int]]:
    explained = None
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block is explained or _only_introduces(block, following):
            continue
        if block.kind == "heading" and block.level >= 3 and not _is_aside(block.text):
            if following and following.kind == "paragraph" and not is_lead_in(following.text):
                explained = following
                yield f"{re.sub(r'^[0-9.) ]+', '', block.text).rstrip(':.')}: {following.text}", block.line
        elif block.kind == "item":
            is_ruled_out = any(_NEGATING.search(bare(title)) for title in (*block.leads[-1:], *block.headings[-1:]))
            if is_ruled_out and not _NEGATED.match(bare(block.text)):
                yield f"Never {block.text[:1].lower()}{block.text[1:]}", block.line
            else:
                yield block.text, block.line
        elif block.kind == "paragraph" and (block.text.startswith("**") or _is_order(block.text)):
            yield block.text, block.line


def _is_order(text: str) -> bool:
    return bool(_INSTRUCTION.match(text)) or gives_instruction(text)


def _only_introduces(block: Block, following: Block | None) -> bool:
    """A rule may stand before the words that lead in, as in "Never sleep in tests. Instead:"."""
    if block.kind == "heading" or not is_lead_in(block.text) or (". " in block.text and _is_order(block.text)):
        return False
    return bool(following and (block.text in following.leads or following.kind == "code"))


@dataclass(frozen=True)
class Probe:
    """One test of a trait on one interaction. The test gives None where the trait did not come into play."""

    wording: str
    method: str
    confidence: float
    test: Callable[[Contribution], CheckedCase | None]


def probes_for(trait: Trait, client: Client) -> list[Probe]:
    """A rule that can be read exactly, or else the cues that the trait names."""
    check = _exact_check(trait)
    if check and check.kind in ("casual", "formal"):
        return [_probe_of(check, client, MODEL.name, MODEL.confidence)]
    # History does not show the branch that a commit was made on.
    if check and check.place != "branch":
        return [_probe_of(check, client, EXACT, 1)]
    text = trait.text.lower().replace("’", "'")
    return [*_conventions(text, client), *_vocabulary(text, client), *_tones(text)]


def _exact_check(trait: Trait) -> Check | None:
    readings = [] if trait.has_exception else [trait.text, trait.text.partition(": ")[2]]
    # One sentence by itself would lose an exception that another states.
    if readings and not re.search("unless|except", trait.text, re.I):
        readings += re.split(r"(?<=[.!]) (?=[A-Z])", trait.text)
    written = next(filter(None, map(check_about_writing, readings)), None)
    if written or trait.check is None:
        return written
    parts = [
        replace(part, paths=(f"/{trait.path}",)) if THIS_FILE in part.paths else part for part in trait.check.parts
    ]
    return Check.all_of(parts)


def _probe_of(check: Check, client: Client, method: str, confidence: float, wording: str = "") -> Probe:
    def test(contribution: Contribution) -> CheckedCase | None:
        return worst_case(cases_in(check, contribution, client))

    return Probe(wording or check.wording, method, confidence, test)


def _states(text: str, pattern: str) -> bool:
    """Whether the text names this without denying it."""
    return any(not _DENIAL.search(text[: found.start()]) for found in re.finditer(rf"\b(?:{pattern})\b", text))


def _conventions(text: str, client: Client) -> Iterator[Probe]:
    if _states(text, r"(?:add|write|include|update)s? (?:\w+ ){0,2}tests? (?:for|with|when)|comes? with (?:a )?tests?"):
        check = Check("together", "files", paths=_CODE, partners=_TESTS)
        yield _probe_of(check, client, CUES.name, CUES.confidence, "a change to code also changes a test")
    if _states(text, r"(?:small|atomic|focused)(?:,? \w+)? commits|commits (?:small|atomic|focused)"):
        yield Probe(f"at most {_SMALL_COMMIT_FILES} files a commit", CUES.name, CUES.confidence, _is_small)


def _vocabulary(text: str, client: Client) -> Iterator[Probe]:
    for named, words in (("jargon|buzzwords?|corporate", JARGON), ("promis", PROMISES), ("flatter|sycophan", FLATTERY)):
        if re.search(rf"\b(?:no|not|never|avoid|don't|without|skip)\b[^.;]*(?:{named})", text):
            yield _probe_of(Check("forbid", "content", words=words), client, CUES.name, CUES.confidence)


def _tones(text: str) -> Iterator[Probe]:
    if not (_ABOUT_TONE.search(text) or len(text.split()) <= 6) or re.search(r"\b(?:when|unless|if)\b", text):
        return
    # As a description: `direct` in `direct imports` is none.
    for words, trait, is_high in _TONES:
        if _states(text, rf"(?:{words})(?=$|[,.;:!]| (?:and|but|tone|voice|style|in|with)\b| [-–—])"):
            method = MODEL if trait == FORMALITY else CUES
            yield Probe(words.partition("|")[0], method.name, method.confidence, _tone_test(trait, is_high))
    if _states(text, "concise|brief|succinct|terse"):
        yield Probe(f"at most {_CONCISE_WORDS} words", CUES.name, CUES.confidence, _is_concise)


def _tone_test(trait: str, is_high: bool) -> Callable[[Contribution], CheckedCase | None]:
    middle = 50 if trait == FORMALITY else CUES_OF[trait].neutral

    def test(contribution: Contribution) -> CheckedCase | None:
        piece = contribution.wording
        strength = strength_of(trait, piece) if piece else None
        # A text with no cue either way is evidence of nothing.
        if piece is None or strength is None or strength == middle:
            return None
        return case_at(piece, (strength > middle) == is_high)

    return test


def _is_concise(contribution: Contribution) -> CheckedCase | None:
    piece = contribution.wording
    return case_at(piece, len(own_prose(piece).split()) <= _CONCISE_WORDS) if piece else None


def _is_small(contribution: Contribution) -> CheckedCase | None:
    if not contribution.message:
        return None
    case = case_at(contribution.message, len(contribution.paths) <= _SMALL_COMMIT_FILES)
    return case if case.followed else replace(case, text=f"{case.text} ({len(contribution.paths)} files)")


@dataclass(frozen=True)
class Habit:
    """A way of writing that an agent may pick up without being told to."""

    key: str
    name: str
    check: Check
    stated_as: str
    """A pattern for any mention of it in a profile."""
    is_generic: bool = False
    """Whether it makes the writing more like anyone's."""


def _stock_words(key: str, name: str, words: tuple[str, ...], stated_as: str) -> Habit:
    return Habit(key, name, Check("forbid", "content", words=words), stated_as, is_generic=True)


HABITS = (
    *(
        Habit(mark, mark_name(mark), Check("forbid", "content", mark=mark), pattern, mark == "dash")
        for mark, pattern in MARK_NAMES.items()
    ),
    _stock_words("jargon", "marketing jargon", JARGON, "jargon|buzzword"),
    _stock_words("flattery", "stock pleasantries", FLATTERY, "flatter|sycophan|pleasantr|great question"),
    _stock_words("hedges", "hedges", ("maybe", "perhaps", "hopefully", "probably", "might"), "hedg|uncertain|unsure"),
    _stock_words("apologies", "apologies", ("sorry", "apologize", "apologies"), "apolog|sorry"),
    Habit(
        "suggestions",
        "unprompted suggestions",
        Check("forbid", "content", words=("i suggest", "i recommend", "we could also", "how about", "what if we")),
        "proactiv|suggest",
    ),
    Habit(
        "types",
        "type prefixes in commit subjects",
        Check("forbid", "subjects", pattern=f"^{CONVENTIONAL}"),
        "conventional",
    ),
    Habit("bullets", "bullet lists in commit messages", Check("forbid", "messages", pattern=r"^ *[-*] \S"), "bullet"),
    Habit(
        "vague",
        "one-word commit subjects",
        Check("forbid", "subjects", pattern=r"\A\w+\W*\Z"),
        "commit (?:message|subject)",
        is_generic=True,
    ),
)


@dataclass(frozen=True)
class NewHabit:
    """A habit that is now common, was rare before, and is stated nowhere."""

    habit: Habit
    cases: Sequence[CheckedCase]
    cases_before: int


def new_habits(now: Sequence[Piece], before: Sequence[Piece], stated: str) -> Iterator[NewHabit]:
    """With too little from before, nothing can be called new."""
    if len(before) < FEWEST_CASES:
        return
    for habit in HABITS:
        if re.search(habit.stated_as, stated, re.IGNORECASE):
            continue
        cases, earlier = _cases(habit, now), len(_cases(habit, before))
        if len(cases) >= max(FEWEST_CASES, COMMON * len(now)) and earlier <= RARE * len(before):
            yield NewHabit(habit, cases, earlier)


def _cases(habit: Habit, pieces: Sequence[Piece]) -> list[CheckedCase]:
    cases = []
    for piece in pieces:
        if piece.path and habit.check.reads_messages_only:
            continue
        if line := first_line(habit.check, piece):
            cases.append(case_at(piece, False, line))
    return cases
