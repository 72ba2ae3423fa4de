"""Finding where a name that a file uses is defined, without reading the whole repository."""

import posixpath
import re
import string
from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property, lru_cache
from itertools import chain, islice
from pathlib import PurePosixPath

from coherence_git.core.file_kinds import kind_of, language_of
from coherence_git.core.verdicts.files import SourceFiles
from coherence_git.core.verdicts.mentions import may_define_member
from coherence_git.syntax.model import CALLABLE_KINDS, VALUE_KINDS
from coherence_git.syntax.source import Source

_MAX_READ = 80
_KEPT_CHARACTERS = 4_000_000
_KINDS = CALLABLE_KINDS | VALUE_KINDS
_WORDS_APART = str.maketrans(dict.fromkeys(string.punctuation, " ") | {"_": "_", "-": None})
# Files with these names go by the name of their folder.
_INDEXES = ("__init__", "index", "mod", "lib")


class Neighbours:
    """A file's neighbours are those in its folder, and those that are named like a word in it, as an import is."""

    def __init__(self, files: SourceFiles) -> None:
        self._files = files
        self._texts: dict[str, Source] = {}
        self._characters = 0
        # Claims come in the order of their files.
        self._of = lru_cache(maxsize=2)(self._find)
        self._called = cache(self._find_called)
        self._defined_in = cache(self._read_definitions)

    def defining(self, path: str, names: Collection[str]) -> dict[str, str]:
        """For each name that just one neighbour defines as a constant or a function, that neighbour."""
        homes = {}
        for name in names:
            found = {other for other in self._candidates(path, name) if name in self._defined_in(other)}
            for imported in self._files.now(path).imports if len(found) > 1 else ():
                if imported.name == name:
                    module = {_key(part) for part in re.split(r"\W+", imported.module)}
                    found = {home for home in found if _key(PurePosixPath(home).stem) in module} or found
            if len(found) == 1:
                homes[name] = found.pop()
        return homes

    def _candidates(self, path: str, name: str) -> list[str]:
        return [each.path for each in self._of(path) if name in each.text and may_define_member(each, name)]

    def _read(self, path: str) -> Source:
        """Never parsed, so that many can be kept."""
        if self._characters > _KEPT_CHARACTERS:
            self._texts, self._characters = {}, 0
        source = self._texts[path] = Source.from_bytes(path, self._files.data(path) or b"")
        self._characters += len(source.text)
        return source

    def _read_definitions(self, path: str) -> frozenset[str]:
        names = set()
        for each in self._files.now(path).sketch.definitions:
            is_declaration = path.endswith(".h") and each.kind == "function" and each.first == each.last
            if each.kind in _KINDS and not (each.is_local or is_declaration):
                names.add(each.name)
        return frozenset(names)

    def _find(self, path: str) -> list[Source]:
        words = dict.fromkeys(self._files.now(path).text.translate(_WORDS_APART).split())
        keys = [*filter(self._by_key.get, _key(" ".join(words)).split(" ")), f"{posixpath.dirname(path)}/"]
        family = _family(path)
        found = dict.fromkeys(chain.from_iterable(self._called(key, family) for key in keys))
        found.pop(path, None)
        return [self._texts.get(other) or self._read(other) for other in islice(found, _MAX_READ)]

    def _find_called(self, key: str, family: str) -> list[str]:
        return [path for path in self._by_key.get(key, ()) if _family(path) == family and kind_of(path) != "test"]

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        """Source files by their folder, and by the name that code would call them."""
        found = defaultdict(list)
        for path in self._files.snapshot.files():
            folder, _, name = path.rpartition("/")
            stem = name.partition(".")[0]
            found[f"{folder}/"].append(path)
            goes_by_folder = stem in _INDEXES or name.endswith(".go")
            found[_key(folder.rpartition("/")[2] if goes_by_folder else stem)].append(path)
        return found


def _key(name: str) -> str:
    """`RetryPolicy`, `retry_policy` and `retry-policy` are one."""
    return name.replace("_", "").replace("-", "").lower()


def _family(path: str) -> str:
    language = language_of(posixpath.basename(path))
    return {"TypeScript": "JavaScript", "C++": "C", "Kotlin": "Java"}.get(language, language)
