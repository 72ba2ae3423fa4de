"""Which files are docs that speak of today's code, and which are the code that they are held to."""

import posixpath
import re
from collections.abc import Callable
from functools import cache
from typing import Literal

from coherence_git.core import file_kinds
from coherence_git.core.settings import Settings
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.text.documents import DocumentFormat, format_of
from coherence_git.util.patterns import matcher

MAX_READ_BYTES = 2_000_000
RULE_FILES = (".cursorrules", ".windsurfrules", ".clinerules", ".roorules", ".goosehints", ".rules")
FILE_ENDING = (
    "adoc|bash|bat|c|cc|cfg|cjs|conf|cpp|cs|css|dart|env|erb|ex|exs|go|gradle|graphql|h|hpp|html|ini|java|js|json|jsonc"
    "|jsx|kt|kts|lock|lua|md|mdc|mdx|mjs|mts|nix|php|png|proto|ps1|properties|py|pyi|rake|rb|rs|rst|scss|sh|sql|svelte"
    "|svg|swift|tf|toml|ts|tsx|txt|vue|xml|yaml|yml|zig|zsh"
)
CodeRole = Literal["product", "test"]

# An agent's edit of code needs none of the patterns for docs, so those are compiled where they are used.
_ABOUT_THE_PAST = (
    r"(?i)change-?_?logs?|^changes|^history|^news|^releases$|release[-_ ]?notes?|what'?s[-_ ]?new|^breaking|migrat"
    r"|upgrad|^adrs?(\b|_)|decisions?([-_](log|records?))?$|^rfcs?(\b|_)|proposals?|^blogs?$|^_?posts$|archived?s?$"
    r"|post-?mortem|^plans?$|[-_]plan$|^roadmap|^todos?$|^versioned_docs|(^|[-_.])(legacy|old|deprecated)$"
    r"|deprecations|^\.changes|^(19|20)\d\d-?\d\d-?\d\d|^v?\d+\.(\d+|x)(\.\w+)?$|^v\d+\w*[-_]to[-_]v?\d"
    r"|^licen[cs]e|^authors|^code.of.conduct"
    r"|^(specs|prds?)$|^(spec|prd|plan)[-_]|[-_](prd|strategy|summary|report|analysis|audit|progress|findings|notes|status)$"
    r"|^updates$|transcript|phase[-_]?\d|^[a-z]{2,5}[-_]\d{3,4}\b|^0\d{3}[-_]"
)
_FOLDER_OF_THE_PAST = (
    r"(?i)(^|/)(docs/v\d+|research|investigations?|work-?items|stories|epics|tickets|reports|planning)/"
)
_USUAL_PLACE = (
    r"(?i:doc|site|guide|manual|book|wiki|content|pages|reference|tutorial|help|example|skill|rule|instruction|prompt"
    r"|steering|man/|^\.git(hub|lab)/|^\.[\w-]+/(commands|agents)/)|(^|/)(README|CONTRIBUTING|AGENTS?|CLAUDE|GEMINI)[^/]*$"
)
_SAMPLE_FOLDER = re.compile(r"(^|/)(_*((test[-_])?fixtures?|snapshots?|testdata|test[-_]data|cassettes|golden)_*)/")
_SAMPLES = re.compile(r"(?i)(^|/)_?(examples?|samples?|demos?|bench(marks?|es)?|tutorials?|docs?_src|playground)/")
_BESIDE_THE_PRODUCT = re.compile(
    r"(^|/)(?i:website|site|docs?|dist|build)/|(^|[/._-])(?i:tests?|specs?|mocks?|fakes?|stubs)([._-][^/]*)?/|[a-z]Tests?/"
    r"|^features/(support|step)"
)
_FOR_DEVELOPERS = (
    r"(^|/)(CLAUDE|AGENTS?|GEMINI|TESTING)\b|(^|/)\.(?!github/)\w+(/|$)|^\.github/.*instructions|^(src|lib|tests?|scripts)/"
    r"|(?i:contribut|develop(ment|ing|ers?)\b|hacking|architecture|internals|maintain|releasing|(^|/)(dev|design)\b)"
)
_NO_CODE = re.compile(r".*\.(snap|svg|csv|tsv|txt|po|pot|ipynb|jsonl|log|patch|diff|map|lock|golden|cast|pem|crt|key)")
# Such a script repeats the program's names, and may be dropped or left behind while they stay.
_COMPLETION = re.compile(r"omplet.*(\.(zsh|fish|bash|sh|ps1|nu|elv)|/_[\w-]+)$")
_TELLING_STEM = re.compile("[Tt]est|spec|lock|shrinkwrap|_pb2|generated|CMakeLists|^go$")
_FOREIGN_FOLDERS = file_kinds.VENDOR_FOLDERS | {"node_modules", ".venv"}


def doc_format(path: str) -> DocumentFormat | None:
    name = path.rpartition("/")[2]
    return "markdown" if name in RULE_FILES or name == "README" else format_of(name)


@cache
def is_for_developers(doc: str) -> bool:
    """Whether its name says that it is about the repository, and not about using what the repository makes."""
    return re.search(_FOR_DEVELOPERS, doc) is not None


def is_about_the_past(doc: str) -> bool:
    """By its name: a changelog, a record, a plan, or the manual of an earlier version."""
    names = posixpath.splitext(doc)[0].split("/")
    return any(re.search(_ABOUT_THE_PAST, name) for name in names) or bool(re.search(_FOLDER_OF_THE_PAST, doc))


def _is_a_working_note(doc: str, snapshot: CommitSnapshot) -> bool:
    """Tasks, plans and reports go by any name, but they pile up away from both the manual and the code."""
    if doc.count("/") < 2 or re.search(_USUAL_PLACE, doc):
        return False
    folder = posixpath.dirname(doc)
    near = (name for each in (folder, posixpath.dirname(folder)) for name in snapshot.names_in(each))
    return not any(file_kinds.language_of(name) or file_kinds.is_manifest(name) for name in near)


def is_among_tests(doc: str) -> bool:
    return _role_of_folder(posixpath.dirname(doc)) == "test"


def is_sample(path: str) -> bool:
    """Examples and benchmarks have names that any user might choose as well."""
    return _SAMPLES.search(path) is not None


def is_beside_the_product(path: str) -> bool:
    """In a site, in a build's output or in what supports the tests, none of which users see."""
    return _BESIDE_THE_PRODUCT.search(path) is not None


def doc_filter(snapshot: CommitSnapshot, settings: Settings) -> Callable[[str], bool]:
    """Whether a path is a doc to check. The snapshot's attributes say what is generated or vendored."""
    from coherence_git.core.surface import Surface
    from coherence_git.features.docs.settings import DocsSettings

    section = settings.section(DocsSettings)
    is_excluded, is_included = matcher(section.exclude), matcher(section.include)
    surface = Surface(snapshot, settings)

    def is_checked(path: str) -> bool:
        if doc_format(path) is None or is_excluded(path):
            return False
        if is_included(path):
            return True
        if is_about_the_past(path) or _SAMPLE_FOLDER.search(path) or _is_a_working_note(path, snapshot):
            return False
        kind = surface.kind_by_name(path)
        if kind == "test":
            return re.search(r"(^|/)(README|CLAUDE|AGENTS|GEMINI|TESTING)[^/]*$", path) is not None
        return kind not in ("excluded", "generated", "vendored", "material")

    return is_checked


@cache
def code_role(path: str) -> CodeRole | None:
    """None for a file in which no name is defined: a doc, an image, recorded data or somebody else's code."""
    folder, _, name = path.rpartition("/")
    by_folder = _role_of_folder(folder)
    by_name = _role_of_name(name) if by_folder == "product" else _role_of_whole_name(f"a.{name.partition('.')[2]}")
    if by_folder is None or by_name is None or _COMPLETION.search(path):
        return None
    return "test" if "test" in (by_folder, by_name) else "product"


@cache
def _role_of_folder(folder: str) -> CodeRole | None:
    if not _FOREIGN_FOLDERS.isdisjoint(folder.split("/")) or _SAMPLE_FOLDER.search(f"{folder}/"):
        return None
    return "test" if file_kinds.kind_of(f"{folder}/Makefile") == "test" else "product"


def _role_of_name(name: str) -> CodeRole | None:
    stem, dot, ending = name.partition(".")
    # Most names are told by their ending alone, and there are few endings.
    is_plain = stem and dot and not _TELLING_STEM.search(stem)
    return _role_of_whole_name(f"a.{ending}" if is_plain else name)


@cache
def _role_of_whole_name(name: str) -> CodeRole | None:
    is_data = _NO_CODE.fullmatch(name) and name != "CMakeLists.txt"
    if is_data or doc_format(name) or name.startswith(".coherence") or file_kinds.why_left_out(name):
        return None
    kind = file_kinds.kind_of(name)
    if kind == "docs":
        return None
    return "test" if kind == "test" else "product"
