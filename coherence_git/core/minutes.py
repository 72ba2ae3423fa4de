"""Meeting notes or a transcript as passages, each with what its place says of it: its kind, its speaker and its day."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from coherence_git.core.deadlines import mentions_date, stated_date
from coherence_git.core.minutes_labels import Kind, is_owner, kind_of, kind_titled, owner_titled, split_label
from coherence_git.text.dates import read_date
from coherence_git.text.flat_markdown import Block, bare, is_lead_in, read_blocks
from coherence_git.text.transcripts import Line, caption_turns, is_captions, is_name, split_speaker
from coherence_git.util.display import without_bold

_LEADS_DECISIONS = re.compile(r"\b(?:decided|agreed)(?: on| to| that| upon)?(?: the following(?: \w+)?| as follows)?$")
_LEADS_TASKS = re.compile(r"(.+?) (?:to|will)")
_IS_NO_TASK_LIST = re.compile(r"agenda|attend\w+|present|participants|roll call|topics|acceptance criteria")
_ATTENDANCE = re.compile(r"(?im)^[ #*-]*(?:attendees|present|participants)\b(.*(?:\n\n?(?: *[-*+] .*\n)+)?)")
_FIELD = re.compile(r"(?i)(?:(owner|assignee|assigned to|responsible|who)|(due(?: date)?|deadline)|status): +(.+)")
_COLUMNS = {
    "task": r"tasks?|items?|what|description|details?|deliverables?|work",
    "owner": r"owners?|who|assignees?|assigned(?: to)?|responsible(?: .*)?|dri|lead|person|name|(?:team )?member",
    "due": r"due(?: .*)?|deadline|(?:by )?when|by|target(?: date)?|eta|timeline",
    "status": r"status|state|done",
    "type": r"type|kind",
}
_DONE = re.compile(r"(?i)[✅✔✓☑]|\W*(?:done|completed?|closed|resolved|cancell?ed|dropped|yes|x)\W*$")
_OPEN_ENDED = re.compile(r"(?:,|\b(?:a|an|the|to|of|for|with|by|on|in|at|from|and|or|but|that|is|are|was|will))$")
_FULL_LINE = 60
_TITLE_LINES = 5


@dataclass(frozen=True)
class MinutesPassage:
    """A paragraph, a list item, a table's cell or a speaker's turn, without its label."""

    lines: Sequence[Line]
    day: date | None
    """When it was said."""
    kind: Kind | None = None
    """What a label, a heading or a column says that it is."""
    speaker: str | None = None
    owner: str | None = None
    """Whose it is, by a column, a field or a title above it."""
    due: str | None = None
    """As a column or a field gives it."""
    is_listed: bool = False

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


def read_passages(text: str, day: date | None) -> list[MinutesPassage]:
    """`day` is the material's date, for when its first lines do not give one."""
    if is_captions(text):
        day = stated_date(text[: text.find("-->")]) or day
        return [MinutesPassage(turn.lines, day, speaker=turn.speaker) for turn in caption_turns(text)]
    opening = (line for line in text.split("\n", _TITLE_LINES)[:_TITLE_LINES] if not line.startswith("|"))
    return _MinutesReader(stated_date("\n".join(opening)) or day).read(read_blocks(text))


def people_in(text: str, passages: Sequence[MinutesPassage]) -> set[str]:
    """The words of the names of those who attend, speak or own something."""
    names = [name for passage in passages for name in (passage.speaker, passage.owner) if name]
    names += _ATTENDANCE.findall(text)
    return {word for name in names for word in re.findall(r"[^\W\d][\w-]+", name) if word[0].isupper()}


def _plain(text: str) -> str:
    return without_bold(text).strip()


class _MinutesReader:
    """One pass over the blocks, which keeps track of the section, the speaker and the day."""

    def __init__(self, day: date | None) -> None:
        self._day = day
        self._passages: list[MinutesPassage] = []
        self._section: Kind | None = None
        self._owner: str | None = None
        self._topic = ""
        """The subheading that a section's entries are about, without which "Postgres" says little."""
        self._has_listed = False
        self._paragraph = ""
        """The last one, which may introduce a list."""
        self._speaker: str | None = None
        self._turns: Counter[str] = Counter()

    def read(self, blocks: Sequence[Block]) -> list[MinutesPassage]:
        for position, block in enumerate(blocks):
            following = blocks[position + 1] if position + 1 < len(blocks) else None
            if block.kind == "heading":
                self._heading(block, is_explained=bool(following and following.kind == "paragraph"))
            elif block.kind == "row":
                self._passages += _row(block, self._place(block)[0], self._day)
            elif block.kind != "code":
                self._prose(block, is_lead=bool(following and block.text in following.leads))
        return self._passages

    def _heading(self, block: Block, *, is_explained: bool) -> None:
        if "\n" in block.text or block.text.endswith(".") or split_label(_plain(block.text))[0]:
            # A statement as a title, or prose with a rule typed straight under it.
            self._section = None
            self._prose(block, is_lead=False)
            return
        titles = [*block.headings[1:], block.text]
        self._open(kind_titled(block.text), block.text)
        outer = kind_titled(titles[-2]) if len(titles) > 1 else None
        if self._section or outer is None or mentions_date(block.text):
            return
        # A section may be divided by person or by topic, or have a heading for each entry.
        title = re.sub(r"^\d+[.)] ", "", _plain(block.text))
        if outer != "decision" and is_owner(title):
            self._section, self._owner = outer, title
        elif is_explained and " " in title:
            self._passages.append(MinutesPassage([Line(block.line, title)], self._day, outer))
        else:
            self._section, self._topic = outer, title

    def _open(self, section: Kind | None, title: str) -> None:
        self._section, self._owner = section, owner_titled(title)
        self._speaker, self._topic, self._has_listed = None, "", False
        if mentions_date(title):
            self._day = stated_date(title)
        elif read_date(title):
            self._day = None  # Another meeting's, of a year that is not given.

    def _place(self, block: Block) -> tuple[Kind | None, str | None]:
        """The kind and the owner that the section and the lines above it give. What is under an entry is a detail."""
        kind, owner = self._section, self._owner
        for lead in map(_plain, block.leads):
            title = lead.rstrip(": ")
            whose = _LEADS_TASKS.fullmatch(title)
            if titled := kind_titled(title):
                kind, owner = titled, owner_titled(title) or owner
            elif _LEADS_DECISIONS.search(bare(title)):
                kind = "decision"
            elif whose and is_name(whose[1]):
                kind, owner = "commitment", whose[1]
            elif kind and kind != "decision" and is_owner(title):
                owner = title
            elif not (lead.endswith(":") and lead == self._paragraph):
                kind = None
        return kind, owner

    def _prose(self, block: Block, *, is_lead: bool) -> None:
        lines = [Line(number, _plain(text)) for number, text in enumerate(block.text.split("\n"), start=block.line)]
        is_listed = block.kind == "item"
        if (field := _FIELD.fullmatch(lines[0].text)) and len(lines) == 1 and self._fill(field, block):
            return
        if is_listed:
            self._has_listed = True
        elif self._has_listed and not (is_lead and is_name(lines[-1].text.rstrip(":"))):
            self._open(None, "")  # Prose after a list ends the section.
        if not is_listed:
            self._paragraph = _plain(block.text)
        is_checklist = not any(_IS_NO_TASK_LIST.fullmatch(bare(title)) for title in (*block.headings, *block.leads))
        for run in _runs(lines, is_listed):
            if len(run) == 1 and not is_listed and self._is_title(run[0].text, is_lead or is_lead_in(block.text)):
                continue
            kind, owner = self._place(block)
            if is_lead and run == lines[-1:] and self._leads_entries(block, run[0].text):
                continue
            if is_checklist or not run[0].text.startswith("["):
                self._add(MinutesPassage(run, self._day, kind, None, owner, None, is_listed))

    def _leads_entries(self, block: Block, line: str) -> bool:
        """Whether the line only introduces the statements that are listed under it."""
        kind, _ = self._place(replace(block, leads=(*block.leads, line)))
        return kind is not None

    def _is_title(self, line: str, is_set_apart: bool) -> bool:
        """Takes note of a line that stands for a heading in plain text: a section's, a day's or a speaker's."""
        title = line.rstrip(": ")
        speaker, said = split_speaker(line)
        could_be_title = len(title.split()) < 8 and ": " not in line and not line.endswith(".")
        if could_be_title and (kind := kind_titled(title)):
            self._open(kind, title)
        elif self._section and is_owner(title) and is_set_apart:
            self._owner = title
        elif speaker and not said:
            self._open(None, "")
            self._speaker = speaker
            self._turns[speaker] += 2
        elif re.match(r"(?i)(?:meeting )?date: ", line) or (mentions_date(line) and len(title.split()) < 5):
            self._open(None, line)
        elif is_set_apart and len(title.split()) < 4 and not re.search(r"(?i): |\b(?:to|will|we|are|were)\b", line):
            self._open(None, title)
        else:
            return False
        return True

    def _fill(self, field: re.Match[str], block: Block) -> bool:
        """Gives `Owner:`, `Due:` or `Status:` to the entry that it stands under."""
        last = self._passages[-1] if self._passages else None
        if last is None or last.kind is None or (block.line > last.lines[-1].number + 4):
            return False
        if field[1]:
            self._passages[-1] = replace(last, owner=field[3])
        elif field[2]:
            self._passages[-1] = replace(last, due=field[3])
        elif _DONE.match(field[3]) and last.kind != "decision":
            self._passages[-1] = replace(last, lines=[Line(block.line, "")])
        return True

    def _add(self, passage: MinutesPassage) -> None:
        (number, text), *others = passage.lines
        speaker = None
        if not split_label(text)[0]:
            speaker, said = split_speaker(text)
            # In a section, the name in front is part of the entry.
            text = text if passage.kind and not split_label(said)[0] else said
        if speaker:
            self._turns[speaker] += 1
            # Only someone who has spoken before, and so is no topic, goes on speaking in the next paragraph.
            self._speaker = speaker if self._turns[speaker] > 1 and not passage.is_listed else None
        label, owner, text = split_label(text)
        if self._topic and passage.kind and not others and len(text.split()) < 4:
            text = f"{self._topic}: {text}"
        passage = replace(passage, kind=label or passage.kind, owner=owner or passage.owner)
        self._passages.append(replace(passage, lines=[Line(number, text), *others], speaker=speaker or self._speaker))


def _runs(lines: Sequence[Line], is_listed: bool) -> Iterator[list[Line]]:
    """The lines of a paragraph that belong together. Notes often have one thought to a line, and no blank between."""
    is_wrapped = any(line.text[:1].islower() for line in lines[1:])
    run = [lines[0]]
    for line in lines[1:]:
        before, (speaker, said) = run[-1].text, split_speaker(run[-1].text)
        is_opener = split_label(line.text)[0] or split_speaker(line.text)[0] or kind_of(line.text)
        is_after_title = kind_of(before) or (speaker and not said)
        is_full = len(before) >= _FULL_LINE and is_wrapped
        starts_afresh = line.text[:1].isupper() or line.text.startswith(("@", "["))
        goes_on = is_listed or is_full or not starts_afresh or _OPEN_ENDED.search(before)
        if is_opener or is_after_title or not goes_on:
            yield run
            run = []
        run.append(line)
    yield run


def _row(row: Block, section: Kind | None, day: date | None) -> Iterator[MinutesPassage]:
    """A passage for each column of a kind. Failing those, one for the row's task; failing that, one for each cell."""
    cells = [(bare(title), _plain(cell)) for title, cell in zip(row.header, row.cells, strict=True)]
    given = {
        column: next((cell for title, cell in cells if re.fullmatch(titles, title)), None)
        for column, titles in _COLUMNS.items()
    }
    is_assigned = given["owner"] is not None or given["due"] is not None
    stated = [(kind, cell) for title, cell in cells if (kind := kind_titled(title))]
    stated = [(kind, cell) for kind, cell in stated if kind != "commitment" or section or is_assigned]
    kind = kind_of(given["type"] or "") or section
    if kind is None and given["task"] is not None and given["owner"] is not None and given["due"] is not None:
        kind = "commitment"
    if kind and all(other != kind for other, _ in stated):
        others = [cell for _, cell in cells if cell not in given.values() and (kind, cell) not in stated]
        stated.insert(0, (kind, given["task"] or max(others, key=len, default="")))
    if not stated:
        yield from (MinutesPassage([Line(row.line, cell)], day, speaker=given["owner"]) for _, cell in cells)
    for kind, cell in stated:
        if kind == "decision" or not _DONE.match(given["status"] or ""):
            yield MinutesPassage([Line(row.line, cell)], day, kind, None, given["owner"], given["due"], is_listed=True)
