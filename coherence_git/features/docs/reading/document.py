"""One doc, read for its references."""

import re
from bisect import bisect_right

from coherence_git.features.docs.model import DocReference, Subject
from coherence_git.features.docs.programs import ProjectNames
from coherence_git.features.docs.reading import quiet
from coherence_git.features.docs.reading.code import read_block, read_paths, read_span
from coherence_git.features.docs.reading.collector import Collector
from coherence_git.features.docs.reading.shell import FLAG
from coherence_git.features.docs.reading.values import read_row, read_values, topic_of
from coherence_git.features.docs.selection import doc_format, is_for_developers
from coherence_git.features.docs.spelling import is_distinctive, parts_of
from coherence_git.text.documents import read_document
from coherence_git.text.html_comments import blank_comments
from coherence_git.text.markdown import MarkdownBlock, blank

_SPAN = re.compile(
    r"(?<![`\\])(?P<ticks>`++)(?P<code>(?s:.{1,400}?))(?<!`)(?P=ticks)(?!`)|<code>(?P<tagged>[^<]+)</code>"
)
_MARKDOWN_LINK = re.compile(r"""\]\(\s*<?((?:[^\s()<>]|\([^\s()]*\))++)>?(?:\s+["'][^\n]*?["'])?\s*\)""")
_HTML_LINK = re.compile(r"""<(?:a|img|source)\s[^<>]*?\b(?:href|src)=["']([^"'\s]+)["']""")
_LINKS = {
    "markdown": (_MARKDOWN_LINK, _HTML_LINK),
    "mdx": (_MARKDOWN_LINK, _HTML_LINK),
    "rst": (
        re.compile(r":(?:doc|download):`(?:[^`<]*<)?([^\s`<>]+)>?`"),
        re.compile(r"\.\. (?:literalinclude|include|image|figure):: +(\S+)"),
    ),
    "asciidoc": (re.compile(r"\b(?:link:|xref:|include::|image::?)([^\s\[]+)\["),),
}
_LINK_DEFINITION = re.compile(r"^ {0,3}\[[^\]^\n]+\]: +<?([^\s<>]+)>?(?: +[\"'(].*)?$", re.MULTILINE)
_UNCHECKED_ROLE = re.compile(r":(?:ref|term|pep|rfc|issue|pr|math|kbd|guilabel|abbr|external[\w+:]*):`[^`]*`")
_WORD = re.compile(r"(?<![\w$<{@#-])(?:(?<!\w\.)|(?=\w+\())[A-Za-z][a-zA-Z0-9]*[_A-Z]\w++(?![>}*-]\w|[>}])")
_ABOUT_THE_REPOSITORY = re.compile(
    r"(?i)contribut|develop(ment|ing|ers?)\b|architecture|internals|hacking|from source|running (the )?tests"
    r"|(project|repo\w*|code\w*|source|directory|folder|file) (structure|layout|organi[sz]ation|map)"
    r"|(key|main|core) files"
)
_FORGE_FILE = re.compile(
    r"https://[\w.]+/[\w.-]+/([\w.-]+)/(?:-/)?(?:blob|tree|raw)/(?:main|master|HEAD|develop|trunk)/(.+)"
)
_OUTWARD_LINK = re.compile(r"\[[^\[\]]*\](?=\((https?://[^\s()]+))")
_ALWAYS_CURRENT = re.compile(r"^README|(^|/)(AGENTS|CLAUDE|GEMINI|CONTRIBUTING|SKILL)\.|rules(/|$)|instructions")
_PICTURE_TEXT = re.compile(r"!\[[^\[\]]+(?=\]\()")
_AUTODOC = re.compile(r"\.\. auto(?:function|class|method|exception|data|attribute|decorator):: +([\w.]+)")
_PLAIN_FLAG = re.compile(rf"(?<![\w-]){FLAG.pattern}")
_PLACEMENT = re.compile(r"`(?:\w+(?:\.|::))*(\w+)(?:\(\))?`(?: \w+)?\s+(?:in|from|\(in)\s+\[?`([\w./-]+\.\w+)`")


def _is_used(definition: re.Match[str], lowered_text: str) -> bool:
    """A link's definition that nothing refers to is never shown."""
    label = definition[0].strip().partition("]")[0].lower() + "]"
    return lowered_text.find(label) != lowered_text.rfind(label)


def _may_be_a_brand(subject: Subject) -> bool:
    """Such as GitHub or OAuth2 in a sentence, after which a class is often named."""
    name = subject.name
    return (subject.form, subject.setting) == ("name", "text") and "_" not in name and len(parts_of(name)) < 3


class DocPage:
    """`references` may be excused. That is asked only of the few that turn out to be broken."""

    def __init__(self, path: str, text: str, project: ProjectNames) -> None:
        self.path = path
        self.text = text
        self._format = doc_format(path) or "markdown"
        self._found = Collector(path, text, project)
        self.is_passed_over = quiet.is_generated(text)
        """Whether the whole doc is generated, or tells of a plan or of the past."""
        self._blocks = [] if self.is_passed_over else read_document(text, self._format)
        headings = [block for block in self._blocks if block.kind == "heading"]
        if (quiet.is_a_record(text) or quiet.is_a_plan(headings)) and not _ALWAYS_CURRENT.search(path):
            self._blocks, self.is_passed_over = [], True
        about_the_past = {each.line for each in headings if quiet.is_past_heading(each)}
        about_the_repository = {each.line for each in headings if _ABOUT_THE_REPOSITORY.search(each.text)}
        for block in self._blocks:
            sections = [heading.line for heading in (*block.headings, block)]
            if about_the_past.isdisjoint(sections):
                self._found.for_developers = is_for_developers(path) or not about_the_repository.isdisjoint(sections)
                self._read(block)
        lowered = text.lower()
        for definition in _LINK_DEFINITION.finditer(text) if self._blocks and "]: " in text else ():
            if self._position_of(self._found.line_at(definition.start())) is None and _is_used(definition, lowered):
                self._note_link(definition.start(1), definition[1])
        silenced = quiet.silenced_lines(text, self._blocks)
        if self._format == "rst":
            silenced |= quiet.lines_of_notes_on_versions(text)
        found = dict.fromkeys(self._found.references)
        in_code = {each.text for each in found if each.subject.setting != "text"}
        self.references = [
            each
            for each in found
            if each.line not in silenced
            and not self._is_made_up(each.subject)
            and (each.text in in_code or not _may_be_a_brand(each.subject) or len(self.line(each.line).split()) < 3)
        ]

    def _is_made_up(self, subject: Subject) -> bool:
        name = subject.owner if subject.form == "argument" else subject.name
        return subject.form in ("name", "call", "member", "qualified", "argument") and name in self._found.made_up

    def neighbours(self, reference: DocReference) -> list[DocReference]:
        """The references of its block, itself among them."""
        position = self._position_of(reference.line)
        if position is None:
            return [reference]
        block = self._blocks[position]
        return [each for each in self.references if block.line <= each.line <= block.last_line]

    def line(self, number: int) -> str:
        return self._found.lines(number, number)[1]

    def is_excused(self, reference: DocReference) -> bool:
        """Whether it tells of the past, only illustrates a pattern of names, or is said to be another program's."""
        position = self._position_of(reference.line)
        if position is None or reference.subject.form == "link":
            return False
        if (
            reference.subject.form == "path"
            and "/" not in reference.text
            and quiet.illustrates(self.line(reference.line)[: reference.column])
        ):
            return True
        block = self._blocks[position]
        start, text = self._found.lines(block.line, block.last_line)
        offset = self._found.line_starts[reference.line - 1] + reference.column - start
        if reference.subject.form == "flag" and not reference.subject.owner:
            words = text.replace("\n", " ")
            if quiet.gives_it_to_a_tool(words[max(0, offset - 60) : offset], words[offset:], self._found.programs):
                return True
        if reference.subject.form == "version" and (
            self._is_one_of_several_versions(reference, block)
            or quiet.names_another_package(text[:offset], self._found.programs | self._found.repositories)
        ):
            return True
        return quiet.tells_of_the_past(block, text, offset, self._lead_in(position))

    def _is_one_of_several_versions(self, reference: DocReference, block: MarkdownBlock) -> bool:
        """A table, or a list of what each release needs, does not say what today's code needs."""
        whole = block.parents[0] if block.parents else block
        return block.kind == "row" or any(
            each.subject.owner == reference.subject.owner and each.text != reference.text
            for each in self.references
            if whole.line <= each.line <= whole.last_line and each.line != reference.line
        )

    def _position_of(self, line: int) -> int | None:
        """Of the innermost block that has the line."""
        position = bisect_right(self._blocks, line, key=lambda block: block.line) - 1
        if position < 0 or self._blocks[position].kind in ("list", "item", "quote"):
            return None
        return position if line <= self._blocks[position].last_line else None

    def _lead_in(self, position: int) -> str:
        """The paragraph that introduces an example, a list or a table."""
        block = self._blocks[position]
        is_example = block.kind in ("fence", "code")
        first = block.line if is_example or not block.parents else block.parents[0].line
        before = next((each for each in reversed(self._blocks[:position]) if each.last_line < first), None)
        if before is None or before.kind != "paragraph" or not (is_example or block.parents):
            return ""
        return before.text if is_example or before.text.rstrip("*_").endswith(":") else ""

    def _read(self, block: MarkdownBlock) -> None:
        if block.kind in ("fence", "code"):
            self._read_code(block)
        elif block.kind == "table":
            self._read_prose(*self._found.lines(block.line, block.line))
        elif block.kind in ("paragraph", "heading", "row") or self._has_visible_markup(block):
            start, text = self._found.lines(block.line, block.last_line)
            text = blank_comments(text)
            self._read_prose(start, text)
            has_topic = block.headings and "efault" in text
            read_values(self._found, start, text, "text", topic_of(block.headings[-1].text) if has_topic else "")
            if block.kind == "row":
                read_row(self._found, start, text, block.parents[-1].cells, block.cells)

    def _has_visible_markup(self, block: MarkdownBlock) -> bool:
        is_html = block.kind == "html" and self._format == "markdown"
        return is_html and not block.text.lstrip().startswith(("<script", "<style", "<pre"))

    def _read_code(self, block: MarkdownBlock) -> None:
        first = block.line + (block.kind == "fence")
        if first > block.last_line:
            return
        start, text = self._found.lines(first, block.last_line)
        read_block(self._found, start, text, block.language)
        for line in re.finditer(r"^.*(?:efault|localhost:|\.0\.[01]:).*", text, re.MULTILINE):
            read_values(self._found, start + line.start(), line[0], "fence")

    def _note_link(self, offset: int, target: str) -> None:
        """An address on a forge may be that of one of the repository's own files."""
        if own := self._own_file(target):
            self._found.add(offset + own.start(2), own[2], "link", "text", name=f"/{own[2]}", owner="address")
        elif target.startswith("mdc:"):
            self._found.add(offset + 4, target[4:], "link", "text", name=f"/{target[4:]}", owner="address")
        else:
            self._found.add(offset, target, "link", "text")

    def _own_file(self, address: str) -> re.Match[str] | None:
        file = _FORGE_FILE.fullmatch(address)
        return file if file and file[1].lower() in self._found.repositories else None

    def _read_prose(self, start: int, text: str) -> None:
        found = self._found

        def note_span(span: re.Match[str]) -> str:
            group = "code" if span["code"] else "tagged"
            code = span[group].strip().lstrip("~!")
            if code:
                read_span(found, start + text.index(code, span.start(group)), code)
            return blank(span[0])

        def note_link(link: re.Match[str]) -> str:
            self._note_link(start + link.start(1), link[1])
            return blank(link[0])

        def note_links(text: str) -> str:
            for pattern in _LINKS[self._format]:
                text = pattern.sub(note_link, text)
            return text

        if self._format == "rst":
            for documented in _AUTODOC.finditer(text):
                read_span(found, start + documented.start(1), documented[1])
            # Its links and roles are written with backticks.
            text = _UNCHECKED_ROLE.sub(lambda role: blank(role[0]), text)
            text = re.sub(r"`[^`<]*<([^\s<>]+)>`_", note_link, text)
            text = re.sub(r"(?<!`)`[^`]+`_", lambda title: blank(title[0]), note_links(text))
        # The description of a picture tells of the picture, however old that is.
        text = _PICTURE_TEXT.sub(lambda words: blank(words[0]), text)
        if "](http" in text:
            # The words of a link to another site are about that site.
            text = _OUTWARD_LINK.sub(
                lambda link: link[0] if self._own_file(link[1]) else blank(link[0][:-1]) + "]", text
            )
        if "`" in text or "<code>" in text:
            for placed in _PLACEMENT.finditer(text):
                found.add(start + placed.start(2), placed[2], "placement", "span", owner=placed[1])
            text = _SPAN.sub(note_span, text)
        text = read_paths(found, start, note_links(text), "text")
        for word in _WORD.finditer(text):
            if is_distinctive(word[0]):
                found.add(start + word.start(), word[0].rstrip("_"), "name", "text")
        for flag in _PLAIN_FLAG.finditer(text) if "--" in text else ():
            found.add(start + flag.start(), flag[0], "flag", "text")
