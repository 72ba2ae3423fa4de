"""What can be said of a file that no finding cites: what it is, who uses it, and what the docs say of it."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from coherence_git.core.citations.places import Lines
from coherence_git.core.file_kinds import kind_of, language_of, why_left_out
from coherence_git.core.file_uses import FileUses
from coherence_git.core.leads.comments import comment_of, opening_comment, opening_sentence
from coherence_git.core.leads.passages import DocPassage, is_manual_page, passages_of
from coherence_git.core.workspace import Workspace
from coherence_git.git.published import is_ciphertext
from coherence_git.git.search import TRACKED, files_holding
from coherence_git.git.snapshot import Snapshot
from coherence_git.syntax.cache import SyntaxCache
from coherence_git.syntax.model import VALUE_KINDS, Definition
from coherence_git.syntax.source import Source
from coherence_git.util.limits import MIB

_MOST_PARSED_FILES = 150
_MOST_READ_PAGES = 12
_MOST_NAMES = 60
_MOST_PASSAGES = 3
# Naming the file counts for more than naming any number of its definitions.
_WEIGHT_OF_THE_FILE = 3
_MOST_NAMES_COUNTED = 2
# Such a file is imported by the name of its folder.
_FOLDER_FILES = ("__init__", "index", "mod", "lib")


class Described(NamedTuple):
    """A definition, and the first sentence of its comment."""

    name: str
    kind: str
    line: int
    description: str


class FileUser(NamedTuple):
    """A file that uses another, and the first line on which it does."""

    path: str
    line: int
    is_test: bool


class FileSketch(NamedTuple):
    """A file, or with `lines` a part of one, in a few words."""

    kind: str
    language: str
    line_count: int
    description: str
    """What the file says of itself."""
    definitions: list[Described]
    """The public ones that others use most come first. For some lines, those around them."""
    users: list[FileUser]
    has_more_users: bool
    """Whether too many files might use it for all to be read."""
    docs: list[DocPassage]

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {
            "definitions": [each._asdict() for each in self.definitions],
            "users": [each._asdict() for each in self.users],
            "docs": [each._asdict() for each in self.docs],
        }


def sketch_file(workspace: Workspace, path: str, lines: Lines | None = None) -> FileSketch | None:
    """In the working tree. None for a folder, and for a file that is gone or that git ignores.

    Its users and docs are sought among the tracked files, since looking for new ones would take most of the time.
    """
    snapshot, syntax = workspace.working_files(), workspace.store.syntax
    size = snapshot.size(path)
    tracked = snapshot.tracked()
    if size is None or (path not in tracked and path not in snapshot.files()):
        return None
    paths = {*tracked, path}
    name = posixpath.basename(path)
    left_out = why_left_out(name)
    data = b"" if size > MIB or left_out or _is_encrypted(workspace, path) else snapshot.read(path) or b""
    source = Source.from_bytes(path, data)
    definitions = list(source.outline.around(*lines))[::-1] if lines else []
    is_whole = not definitions
    definitions = definitions or _offered(source)
    names = list(dict.fromkeys(each.name for each in definitions))[: _MOST_NAMES if is_whole else 1]
    commit = None if workspace.repo.worktree else workspace.head.commit
    sought = {_import_name(path), name, *names}
    holding = files_holding(workspace.repo, commit or TRACKED, sought) if "\n" not in path else []
    holding = [other for other in holding if other != path and (snapshot.size(other) or 0) <= MIB]
    pages = filter(is_manual_page, holding)
    candidates = _possible_users(snapshot, path, holding) if source.is_parsed else []
    users = _users(syntax, snapshot, paths, path, candidates[:_MOST_PARSED_FILES])
    words = [set(re.findall(r"\w+", _text(snapshot, user.path))) for user in users]
    if is_whole:
        uses = Counter(name for each in words for name in each.intersection(names))
        definitions.sort(key=lambda each: (each.kind in VALUE_KINDS, -uses[each.name]))
    else:
        users = [user for user, each in zip(users, words, strict=True) if names[0] in each]
    return FileSketch(
        left_out or kind_of(path),
        language_of(name),
        len(source.lines) if source.text else 0,
        _description(snapshot, source),
        [Described(d.full_name, d.kind, d.line, opening_sentence(comment_of(source, d))) for d in definitions],
        users,
        len(candidates) > _MOST_PARSED_FILES,
        _docs(
            snapshot,
            _mention_of_file(paths, path),
            names,
            [page for page in pages if not _is_encrypted(workspace, page)],
        ),
    )


def _is_encrypted(workspace: Workspace, path: str) -> bool:
    """What is printed may end up in a log, so the plain side of an encrypted file is not quoted."""
    return is_ciphertext(workspace.view.snapshot.read(path) or b"")


def _text(snapshot: Snapshot, path: str) -> str:
    return (snapshot.read(path) or b"").decode(errors="replace")


def _import_name(path: str) -> str:
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0] or name
    return posixpath.basename(folder) if folder and stem in _FOLDER_FILES else stem


def _offered(source: Source) -> list[Definition]:
    """Its public definitions at the top, or failing those its private ones."""
    top = {each.name: each for each in source.outline.definitions if not each.owner and not each.is_local}
    return [each for each in top.values() if each.is_public] or list(top.values())


def _description(snapshot: Snapshot, source: Source) -> str:
    if kind_of(source.path) == "docs" and source.text:
        first = next(passages_of(snapshot, source.path), None)
        return opening_sentence(first.text) if first else ""
    return opening_sentence(opening_comment(source))


def _possible_users(snapshot: Snapshot, path: str, holding: Sequence[str]) -> list[str]:
    """Code that has the file's name as a word comes first, then code that is not a test, then the nearest."""
    named = re.compile(_after_none_of(r"\w", _import_name(path)) + r"\b")
    code = [other for other in holding if language_of(posixpath.basename(other))]
    is_named = {other: named.search(_text(snapshot, other)) is not None for other in code}
    # In these languages a file is used by the names that it defines, and never by its own.
    if not path.endswith((".go", ".cs", ".swift", ".kt", ".rb", ".php")):
        code = [other for other in code if is_named[other]]
    return sorted(
        code,
        key=lambda other: (not is_named[other], kind_of(other) == "test", -len(posixpath.commonpath([path, other]))),
    )


def _users(
    syntax: SyntaxCache, snapshot: Snapshot, paths: Collection[str], path: str, candidates: Sequence[str]
) -> list[FileUser]:
    if not candidates:
        return []
    found = FileUses(syntax, snapshot, paths, [path, *candidates]).users(path)
    syntax.save()
    users = (FileUser(other, line, kind_of(other) == "test") for other, line in found.items())
    return sorted(users, key=lambda user: user.is_test)


def _docs(snapshot: Snapshot, of_file: re.Pattern[str], names: Sequence[str], pages: Sequence[str]) -> list[DocPassage]:
    """The passages that name the file, or one of its definitions as code. One of each page."""
    of_names = [re.compile(mention) for mention in _mentions(names)]

    def weight(text: str) -> int:
        mentioned = {found for pattern in of_names for found in pattern.findall(text)}
        for_file = _WEIGHT_OF_THE_FILE if of_file.search(text) else 0
        return for_file + min(len(mentioned), _MOST_NAMES_COUNTED)

    weights = {page: weight(_text(snapshot, page)) for page in pages}
    best: dict[str, DocPassage] = {}
    likeliest = sorted(filter(weights.__getitem__, pages), key=lambda page: (-weights[page], len(page)))
    for page in likeliest[:_MOST_READ_PAGES]:
        passages = [each for each in passages_of(snapshot, page) if each.text.count(" ") > 2 and weight(each.text)]
        if passages:
            best.setdefault(posixpath.basename(page), max(passages, key=lambda each: weight(each.text)))
    return sorted(best.values(), key=lambda each: -weight(each.text))[:_MOST_PASSAGES]


def _mention_of_file(files: Collection[str], path: str) -> re.Pattern[str]:
    """The shortest end of its path that no other file has."""
    parts = path.split("/")
    endings = ("/".join(parts[-count:]) for count in range(1, len(parts)))
    unique = next((end for end in endings if sum(f"/{other}".endswith(f"/{end}") for other in files) == 1), path)
    return re.compile(_after_none_of(r"[\w.-]", unique) + r"(?![\w-])")


def _mentions(names: Sequence[str]) -> Iterator[str]:
    """A name that is a plain word, such as `run`, counts only where it is marked as a call or as a definition."""
    plain = [name for name in names if not re.search(r"[a-z][A-Z]|[^\W_]_[^\W_]", name)]
    yield from (_after_none_of(r"\w", name) + r"\b" for name in names if name not in plain)
    if types := "|".join(re.escape(name) for name in plain if name[0].isupper()):
        yield rf"[`.](?:{types})(?:`|\()"
    if functions := "|".join(re.escape(name) for name in plain if not name[0].isupper()):
        yield rf"`(?:\w+\.)?(?:{functions})\("
        yield rf"func\W`?(?:{functions})`"
        yield rf"\.(?<=\w\.)`?(?:{functions})`"


def _after_none_of(characters: str, text: str) -> str:
    """A pattern for the text. It looks behind last, since a search is far quicker when it starts with a literal."""
    return rf"{re.escape(text)}(?<!{characters}{re.escape(text)})"
