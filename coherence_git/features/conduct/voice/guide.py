"""Reading a voice guide as people write one, into a profile.

`ratings` reads its tone, `inference` the tone that has no number, and `wordlists` its words. Its style rules, on emoji,
exclamation marks, dashes and semicolons, are read here.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from coherence_git.features.conduct.clients import Client, read_guide
from coherence_git.features.conduct.voice.entries import EntryReader
from coherence_git.features.conduct.voice.inference import infer_dimensions
from coherence_git.features.conduct.voice.labels import Label, channel_in, marked_kind
from coherence_git.features.conduct.voice.profile import (
    MARK_NAMES,
    GuideTerm,
    ListForm,
    ListKind,
    Mark,
    StyleRule,
    TextUnit,
    Unread,
    VoiceProfile,
    WordList,
)
from coherence_git.features.conduct.voice.ratings import read_ratings
from coherence_git.features.conduct.voice.wordlists import governing_label, is_sample, read_words
from coherence_git.git.snapshot import Snapshot
from coherence_git.text.flat_markdown import Block, bare, is_history, is_lead_in, read_blocks
from coherence_git.util.display import without_bold

# Far beyond any real list, and it keeps the time that patterns take on one block bounded.
_LONGEST_BLOCK = 20_000

# How guides word a limit on a mark.
_NUMBERS = {"zero": 0, "one": 1, "a single": 1, "once": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_NUMBER = rf"(?:\d+ ?(?:-|–|to|or) ?|one or |one to )?\b(\d{{1,2}}|{'|'.join(_NUMBERS)})\b"
_LIMIT = re.compile(r"\b(?:max(?:imum)?|at most|more than|up to|limit(?:ed)?|only|per|tops)\b|≤")
_REFUSAL = re.compile(
    r"\b(?:no|never|avoid|zero|without|skip|ban|don't(?: ever)? use|do not use|not use)\b([^.;:]{0,60})$"
)
_REFUSED_AFTER = re.compile(
    r"(?: usage| use| policy)?(?: \([^()]*\))?\W*(?:are |is )?"
    r"(?:none|never|no(?! more| limit)|avoid|banned|forbidden"
    r"|not (?:allowed|used|permitted)|do not use|don't use|off|0)\b"
)
_IN_EXCESS = re.compile(
    r"excess|overus|overdo|too many|heavy|lots of|spam|stuffing|overload|sparing|rare|almost no"
    r"|gratuitous|forced|random"
)
_IN_A_ROW = re.compile(r"multiple|double|stack|chain|pile-?up|strings? of")
_SCOPE = re.compile(r"[^.;:(]{0,30}?\b(?:in|on|for|as|unless|except|outside)\b ([^.;:(]*)")
_ANYWHERE = re.compile(
    r"\b(?:copy|prose|content|writing|text|posts?|any\w*|all|every\w*|body|docs|general|marketing)\b"
)
_PER = re.compile(r"\b(?:per|a|each|every) (paragraph|sentence)\b")


def load_profile(files: Snapshot, client: Client) -> VoiceProfile:
    """For work that records nothing of the guide."""
    return parse_guide(read_guide(files, client, is_quoted=False))


def parse_guide(text: str) -> VoiceProfile:
    """Ratings are read first, and words and style rules from the blocks that are left. The rest is `unread`."""
    all_blocks = read_blocks(text)
    stated = [block for block in all_blocks if not any(map(is_history, block.headings))]
    readable = [block for block in stated if len(block.text) <= _LONGEST_BLOCK]
    blocks = [block for block in readable if not is_sample(block)]
    unread = [Unread(block.line, block.text, "it is too long") for block in stated if len(block.text) > _LONGEST_BLOCK]
    unread += _ruled_out_in_samples(readable)
    ratings = read_ratings(blocks)
    unrated = [block for block in readable if block.line not in ratings.lines]
    inferred = infer_dimensions(unrated, {dimension.trait for dimension in ratings.dimensions})
    blocks = [block for block in blocks if block.line not in ratings.lines]
    avoid: list[GuideTerm] = []
    prefer: list[GuideTerm] = []
    rules: list[StyleRule] = []
    lists: list[WordList] = []
    previous = None
    for block, (entries, belongs_to) in zip(blocks, read_words(blocks), strict=True):
        for words, instead in entries.avoid:
            avoid.append(GuideTerm(words, block.line_of(words), instead, _is_miscased(words, instead, block)))
        prefer += [GuideTerm(words, block.line_of(words)) for words in entries.prefer]
        for kind, column in belongs_to:
            _extend_lists(lists, block, previous, kind, column)
        found = [] if block.kind == "code" else list(read_rules(block, governing_label(block)))
        rules += [one for one in found if isinstance(one, StyleRule)]
        unread += [one for one in found if isinstance(one, Unread)][:1]
        if not (entries or found) and _is_statement(block):
            reason = "it names no word to look for" if belongs_to else "no check stands for it"
            unread.append(Unread(block.line, block.text, reason))
        previous = block
    prefer = _distinct(prefer)
    wanted = {term.text.casefold() for term in prefer}
    contradicted = [term for term in avoid if term.text.casefold() in wanted and not term.exact_case]
    unread += [Unread(term.line, term.text, "it is listed both to use and to avoid") for term in contradicted]
    return VoiceProfile(
        avoid=_distinct(term for term in avoid if term not in contradicted),
        prefer=prefer,
        dimensions=[*ratings.dimensions, *inferred],
        offsets=ratings.offsets,
        rules=_one_for_each_mark(rules),
        lists=lists,
        unread=sorted(map(_shortened, [*unread, *ratings.unread]), key=lambda one: one.line),
        sections=_sections(all_blocks, text.rstrip().count("\n") + 1),
    )


def _ruled_out_in_samples(blocks: Iterable[Block]) -> Iterator[Unread]:
    """`"Save" (not "Submit")` is about one button, and bans the word nowhere else."""
    for block in blocks:
        if is_sample(block) and block.kind != "code":
            for words in EntryReader(block.text).ruled_out():
                yield Unread(block.line_of(words), f'not "{words}"', "it is ruled out only for one sample")


def _is_statement(block: Block) -> bool:
    return block.kind in ("item", "row", "paragraph") and not (block.is_quote or is_lead_in(block.text))


def _is_miscased(words: str, instead: str | None, block: Block) -> bool:
    """`"GitHub", never "Github"` bans a spelling, and not the name."""
    quoted = re.findall(r"[\"“`*]([^\"“”`*]+?)[.,]?[\"”`*]", block.text)
    return any(other != words and other.casefold() == words.casefold() for other in [instead or "", *quoted])


def _distinct(terms: Iterable[GuideTerm]) -> list[GuideTerm]:
    """The first of each word, with the first replacement that the guide offers for it."""
    first: dict[str, GuideTerm] = {}
    for term in terms:
        key = term.text if term.exact_case else term.text.casefold()
        kept = first.setdefault(key, term)
        if term.instead and not kept.instead:
            first[key] = replace(kept, instead=term.instead)
    return list(first.values())


def _one_for_each_mark(rules: Sequence[StyleRule]) -> list[StyleRule]:
    """Where a guide says it twice, a stated allowance explains a bare ban, and the smaller allowance holds."""
    weakest_first = sorted(rules, key=lambda rule: (rule.most == 0, rule.most, rule.line), reverse=True)
    strongest = {(rule.mark, rule.channel): rule for rule in weakest_first}
    return sorted(strongest.values(), key=lambda rule: rule.line)


def _extend_lists(
    lists: list[WordList], block: Block, previous: Block | None, kind: ListKind, column: int | None
) -> None:
    """Add the block to the like list that the previous block ended, or start a list with it."""
    form = _list_form(block)
    for position in range(max(0, len(lists) - 4), len(lists)):
        old = lists[position]
        if previous and old.lines[1] == previous.last_line and (old.kind, old.form, old.column) == (kind, form, column):
            lists[position] = replace(old, lines=(old.lines[0], block.last_line))
            return
    lists.append(WordList(kind, form, (block.line, block.last_line), column))


def _list_form(block: Block) -> ListForm:
    if block.cells:
        return "table"
    return "bullets" if block.kind == "item" else "inline"


def _shortened(unread: Unread) -> Unread:
    return replace(unread, text=" ".join(without_bold(unread.text).split())[:200])


def _sections(blocks: Sequence[Block], last_line: int) -> dict[str, tuple[int, int]]:
    headings = [block for block in blocks if block.kind == "heading"]
    sections: dict[str, tuple[int, int]] = {}
    for position, heading in enumerate(headings):
        following = (headings[later] for later in range(position + 1, len(headings)))
        end = next((other.line - 1 for other in following if other.level <= heading.level), last_line)
        sections.setdefault("changelog" if is_history(heading.text) else bare(heading.text), (heading.line, end))
    return sections


class _Allowance(NamedTuple):
    """How many of a mark may stand in each unit of text."""

    most: int
    per: TextUnit


def read_rules(block: Block, label: Label | None) -> Iterator[StyleRule | Unread]:
    """The limits that a block under this label sets on marks, and those that it words too loosely to check."""
    text = " ".join(re.sub(r"[*_`]|\"[^\"]*\"|“[^”]*”", "", block.text).replace("’", "'").split())
    titles = (re.split(r"[:|]", text)[0], *reversed(block.leads), *reversed(block.headings[1:]))
    channel = next(filter(None, map(channel_in, titles)), None)
    is_refused = bool(label and label.kind == "avoid") or marked_kind(block.text) == "avoid"
    for sentence in _statements(block, text.lower()):
        for mark, pattern in MARK_NAMES.items():
            found = re.search(pattern, sentence)
            if not found:
                continue
            before, after = sentence[: found.start()], sentence[found.end() :]
            allowance = _allowance(mark, before, after, is_refused and block.kind != "heading")
            if allowance is None:
                if _IN_EXCESS.search(sentence):
                    yield Unread(block.line, text, "it gives no number")
                continue
            scope = _SCOPE.match(after)
            scoped_to = channel_in(scope[1]) if scope else None
            if scope and not (scoped_to or _ANYWHERE.search(scope[1]) or allowance.most):
                yield Unread(block.line, text, "it holds only in places that cannot be told apart")
            else:
                yield StyleRule(mark, allowance.most, allowance.per, block.line, scoped_to or channel)


def _statements(block: Block, text: str) -> list[str]:
    """Its sentences. A mark that is named only by the column or the heading is put in front of them."""
    pattern = "|".join(MARK_NAMES.values())
    if any(re.search(pattern, title.lower()) for title in block.header):
        return [f"{title}: {cell}".lower() for title, cell in zip(block.header, block.cells, strict=True)]
    heading = block.headings[-1].lower() if block.headings else ""
    is_headed_by_mark = block.kind != "heading" and len(heading.split()) < 4 and re.search(pattern, heading)
    if is_headed_by_mark and not re.search(pattern, text):
        text = f"{heading}: {text}"
    return re.split(r"(?<=[.!?;]) (?!never\b|none\b)", text)


def _allowance(mark: Mark, before: str, after: str, is_refused: bool) -> _Allowance | None:
    """What the words around a mark's name allow. `is_refused` says that they stand in a list of things to avoid."""
    clause = before.rpartition(",")[2]
    near = clause + " " + after.partition(", no ")[0][:50]
    count = re.search(rf"{_NUMBER}(?: \w+)? $", clause) or re.match(rf"[^\d.,]{{0,30}}?{_NUMBER}", after)
    if count and (_LIMIT.search(near) or re.fullmatch(r"[\w ]*[:|] ?[\d–-]+\W*", after)):
        per = _PER.search(after)
        most = _NUMBERS[count[1]] if count[1] in _NUMBERS else int(count[1])
        if not per:
            return _Allowance(most, "piece")
        return _Allowance(most, "paragraph" if per[1] == "paragraph" else "sentence")
    refusal = _REFUSAL.search(before)
    is_direct = refusal and len(re.split(r",| or | and ", refusal[1])[-1].split()) <= 2 and " but " not in refusal[1]
    is_listed = is_refused and len(clause.split()) <= 3 and not re.search(r"\b(?:fine|ok|okay|allowed)\b", after)
    if not (is_direct or is_listed or _REFUSED_AFTER.match(after)):
        return None
    around = clause[-20:] + after[:12]
    if _IN_A_ROW.search(around):
        return _Allowance(2, "paragraph") if mark == "dash" else _Allowance(1, "sentence")
    return None if _IN_EXCESS.search(around) else _Allowance(0, "piece")
