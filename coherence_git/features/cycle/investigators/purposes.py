"""What the authors say that a definition, a file or a folder is for."""

import posixpath
import re
from itertools import dropwhile
from typing import NamedTuple

from coherence_git.features.cycle.investigators.inquiry import Inquiry
from coherence_git.features.cycle.investigators.model import first_sentence
from coherence_git.features.cycle.investigators.program import Defined
from coherence_git.features.cycle.investigators.prose import paths_meant
from coherence_git.text.html_comments import blank_comments
from coherence_git.util.display import without_bold

_NO_PURPOSE = re.compile(
    r"(?i)^[@\W]|licen[cs]e|copyright|eslint|istanbul|biome-|frozen_string|nolint|go:build|coding[:=]|^(?:MARK|TODO|FIXME)"
)
_COMMENT = re.compile(r"\s*(?://[/!]?|/\*+|\*/|\*|#(?![\[!]))(.*?)(?:\*/)?\s*$")
_DOCSTRING = re.compile(r'\s*r?("""|\'\'\')(?s:(.*?))\1')
_TAGGED_PURPOSE = re.compile(r"^@(?:purpose|description|fileoverview|brief):?\s*")
_DESCRIPTION = re.compile(r"""(?m)^\s{0,4}"?description"?\s*[=:]\s*["']([^"\n]+)["']|<description>([^<]+)<""")
_NOT_PROSE = re.compile(r"\s*(?:[#<|>!=*:+-]|\[!|\.\. |\[[^\]]*\]:|\d+\. )|    |\t")
_MARKUP = re.compile(r"(?s)```.*?```|\A---\n.*?\n---\n")
_NOTICE = re.compile(r"(?i)\b(?:announc\w+|sponsor\w*|thanks|nominated|discord|release of|bootstrapped with)\b")
_PARAGRAPHS_TRIED = 4
_GUIDE = re.compile(r"(?i)(?:docs?/|\.github/)?(?:readme|contributing|architecture|development|agents|claude)\.\w+")
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "build.gradle", "build.gradle.kts", "pom.xml")
_PACKAGE_FILES = ("__init__.py", "doc.go", "package-info.java", "lib.rs", "mod.rs")


class Purpose(NamedTuple):
    """Some words of the authors', and their citation."""

    text: str
    source: str


def of_definition(inquiry: Inquiry, defined: Defined) -> Purpose | None:
    """The first sentence of its docstring, or of the comment above it."""
    lines, definition = inquiry.text(defined.path).split("\n"), defined.definition
    if not defined.path.endswith(".py"):
        return _comment_above(inquiry, defined.path, lines, definition.first)
    heading = range(definition.line, min(definition.last, len(lines)))
    last = next((n for n in heading if lines[n - 1].partition("  #")[0].rstrip().endswith(":")), None)
    return _docstring(inquiry, defined.path, lines, last + 1) if last else None


def of_file(inquiry: Inquiry, path: str) -> Purpose | None:
    """A comment that describes the whole file: one that is not about its first definition, or its licence."""
    lines = inquiry.text(path).split("\n")
    start = next((n for n, line in enumerate(lines, 1) if line.strip() and not _COMMENT.match(line)), 1)
    if path.endswith(".py"):
        return _docstring(inquiry, path, lines, start)
    if path.endswith((".go", ".java")) and not path.endswith(_PACKAGE_FILES):
        return None
    if lines[start - 1].startswith(("package ", "@", "import ", "use ")) or not lines[start - 2].strip():
        end = next((n for n in range(start, 1, -1) if lines[n - 2].strip()), start)
        return _comment_above(inquiry, path, lines, end)
    return None


def of_folder(inquiry: Inquiry, folder: str, files: list[str]) -> Purpose | None:
    """From its manifest, its package's comment or its README. `files` are those directly in it."""
    for path in (posixpath.join(folder, name) for name in _MANIFESTS if folder):
        if (match := _DESCRIPTION.search(inquiry.text(path))) and len(match[0].split()) > 3:
            line = match.string.count("\n", 0, match.start(match.lastindex or 0)) + 1
            return Purpose(first_sentence(match[1] or match[2]), inquiry.cite(path, line))
    for path in files:
        if path.endswith(".go"):
            lines = inquiry.text(path).split("\n")
            start = next((n for n, line in enumerate(lines, 1) if line.startswith("package ")), 1)
            if (purpose := _comment_above(inquiry, path, lines, start)) and purpose.text.startswith("Package "):
                return purpose
        elif posixpath.basename(path) in _PACKAGE_FILES and (purpose := of_file(inquiry, path)):
            return purpose
    introduction = of_readme(inquiry, f"{folder}/README.md") if folder else None
    return introduction and introduction._replace(text=first_sentence(introduction.text))


def in_guides(inquiry: Inquiry, path: str) -> Purpose | None:
    """From a list, a table or a drawn tree in a guide to the repository. A bare name counts where it is unique."""
    name = posixpath.basename(path)
    spellings = [path, name] if len(paths_meant(inquiry, name, "")) == 1 else [path]
    entry = re.compile(rf"(?m)^[^\w\n]*(?:{'|'.join(map(re.escape, spellings))})/?[`*]*[ \t]*[-–—:|#←]+ +([^|\n]+)")
    for guide in filter(_GUIDE.fullmatch, inquiry.kinds):
        if (match := entry.search(inquiry.text(guide))) and len(match[1].split()) > 1:
            line = match.string.count("\n", 0, match.start()) + 1
            return Purpose(first_sentence(without_bold(match[1])), inquiry.cite(guide, line))
    return None


def of_readme(inquiry: Inquiry, path: str) -> Purpose | None:
    """Its first paragraph of prose that is not news or thanks."""
    text = _MARKUP.sub(lambda match: "\n" * match[0].count("\n"), blank_comments(inquiry.text(path)))
    # Headings are dropped first, since prose may follow one with no empty line between.
    text = re.sub(r"(?m)^#.*|^.+(\n)[=~-]{3,}$", lambda match: match[1] or "", text)
    found = []
    for paragraph in re.finditer(r"(?m)(?:^.*\S.*\n?)+", text):
        prose = re.sub(r"!?\[([^\[\]]*)\](?:\([^)]*\)|\[[^\]]*\])|\*\*|<[^<>]*>", r"\1", paragraph[0][:2000])
        if not _NOT_PROSE.match(paragraph[0].removeprefix("**")) and len(prose.split()) >= 4:
            first = text.count("\n", 0, paragraph.start()) + 1
            found.append((prose, first, first + min(paragraph[0].rstrip().count("\n"), 5)))
            if len(found) == _PARAGRAPHS_TRIED or not _NOTICE.search(first_sentence(prose)):
                break
    return Purpose(found[-1][0], inquiry.cite(path, *found[-1][1:])) if found else None


def _docstring(inquiry: Inquiry, path: str, lines: list[str], first: int) -> Purpose | None:
    match = _DOCSTRING.match("\n".join(lines[first - 1 : first + 300]))
    if not match:
        return None
    start = first + match.string.count("\n", 0, match.start(2))
    return _first_paragraph(inquiry, path, list(enumerate(map(str.strip, match[2].split("\n")), start)))


def _comment_above(inquiry: Inquiry, path: str, lines: list[str], below: int) -> Purpose | None:
    comment: list[tuple[int, str]] = []
    for number in range(min(below - 1, len(lines)), 0, -1):
        if not (match := _COMMENT.match(lines[number - 1][:500])):
            break
        comment.insert(0, (number, re.sub("</?summary>", "", match[1]).strip()))
    tagged = [(number, _TAGGED_PURPOSE.sub("", text)) for number, text in comment if _TAGGED_PURPOSE.match(text)]
    if tagged:
        comment = [tagged[0], *(each for each in comment if each[0] > tagged[0][0])]
    return _first_paragraph(inquiry, path, comment)


def _first_paragraph(inquiry: Inquiry, path: str, numbered: list[tuple[int, str]]) -> Purpose | None:
    # A rule of dashes, or a line that only repeats the file's name, says nothing.
    texts = [(number, text if re.search(r"\w\s+\S", text) or text[-1:] == "." else "") for number, text in numbered]
    filled = list(dropwhile(lambda each: not each[1], texts))
    paragraph = re.split(r"\n(?:\n|<p>|@)", "\n".join(text for _, text in filled))[0]
    paragraph = re.sub(r"\{@link(?:plain)? +[\w.#]+(?:\([^)]*\))? +([^}]+)\}", r"\1", paragraph.replace("\n", " "))
    paragraph = re.sub(r"^@(?=[A-Z])", "", paragraph)
    plain = re.sub(r"\{@\w+ +([^}]*)\}|</?\w+>|<a [^>]*>|:\w+:(?=`)|\\(?=s\b)", r"\1", paragraph)
    if len(plain.split()) < 3 or first_sentence(plain).endswith(":") or _NO_PURPOSE.search(plain):
        return None
    return Purpose(first_sentence(plain), inquiry.cite(path, filled[0][0]))
