"""The parts of the program, what each is for, and which way they depend."""

import math
import posixpath
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from coherence_git.core.file_kinds import is_manifest
from coherence_git.core.questions.model import QuestionText
from coherence_git.features.cycle.investigators import purposes
from coherence_git.features.cycle.investigators.entries import (
    declared_routes,
    installed_commands,
    main_functions,
    subcommands,
)
from coherence_git.features.cycle.investigators.file_routes import file_routes
from coherence_git.features.cycle.investigators.inquiry import Inquiry, remembered
from coherence_git.features.cycle.investigators.manifests import manifests
from coherence_git.features.cycle.investigators.model import (
    Answer,
    Fact,
    Investigator,
    agree,
    first_sentence,
    itemised,
    names,
    quoted,
)
from coherence_git.features.cycle.investigators.part_patterns import patterns_in
from coherence_git.features.cycle.investigators.partition import Part, divide
from coherence_git.features.cycle.investigators.program import (
    Defined,
    defined_in,
    only_passes_on,
    program_paths,
    program_uses,
    users_by_name,
)
from coherence_git.features.cycle.understanding.diagram import arrow_tag
from coherence_git.syntax.model import CALLABLE_KINDS, VALUE_KINDS
from coherence_git.util.display import counted, listed

_FEWEST_FILES = 3
_NEIGHBOURS_NAMED = 3
# Of the standard library, those whose use says something.
_TELLING_MODULES = ("argparse", "ctypes", "multiprocessing", "socket", "sqlite3", "subprocess", "node:child_process")
_UBIQUITOUS_LIBRARIES = ("react", "react-dom", "typing_extensions")
_TYPE_CHECKING = re.compile(r"(?m)^if (?:\w+\.)?TYPE_CHECKING:.*(?:\n(?:[ \t].*)?$)*|^(?:im|ex)port type \{[^}]*\}")
_FILES_FOR_AN_ENTRY = 60
_CHIEF_PARTS = 3
_CYCLES_SHOWN = 2
_PATTERNS_SHOWN = 4
_EXCEPTIONS = 3
_CLEAR_MAJORITY = 3
_SHORT_PURPOSE = 140


class _Import(NamedTuple):
    """A line on which one part uses another."""

    path: str
    line: int
    is_deferred: bool
    """Whether the file is Python, and makes the import only inside a function."""

    @property
    def weight(self) -> float:
        """An import is often deferred because it goes against the direction of the rest."""
        return 0.1 if self.is_deferred else 1


@remembered
def parts_of(inquiry: Inquiry) -> list[Part]:
    """A file weighs more for being long, and for being used."""
    uses = program_uses(inquiry)
    paths = [path for path in program_paths(inquiry) if inquiry.snapshot.size(path)]
    weights = {path: (inquiry.snapshot.size(path) or 0) * (1 + math.log1p(len(uses.users(path)))) for path in paths}
    packages = {posixpath.dirname(path) for path in inquiry.paths("config") if is_manifest(posixpath.basename(path))}
    return divide(weights, packages) if len(weights) >= _FEWEST_FILES else []


@remembered
def _imports(inquiry: Inquiry) -> Mapping[tuple[str, str], list[_Import]]:
    """From one part to another, by their labels, with one for each file that does so. The most used come first.

    A file that is in no main part goes by its own path, or by its Maven or Gradle module's.
    """
    label_of = {path: part.label for part in parts_of(inquiry) for path in part.files}
    main = set(label_of.values())
    in_modules = (path for path in program_paths(inquiry) if path not in label_of and "/src/main/" in path)
    label_of |= {path: path.partition("src/main/")[0] for path in in_modules}
    found: dict[tuple[str, str], dict[str, list[int]]] = defaultdict(dict)
    for path in program_paths(inquiry):
        label = label_of.get(path, path)
        for user in program_uses(inquiry).users(path):
            if label_of.get(user, user) == label or (user not in label_of and only_passes_on(inquiry, user)):
                continue
            naming = program_uses(inquiry).lines_naming(user, path)
            if lines := [line for line in naming if line not in _for_types_only(inquiry, user)]:
                found[label_of.get(user, user), label].setdefault(user, lines)
    uses = ((user, name.path) for name, users in users_by_name(inquiry).items() for user in users)
    strength = Counter((label_of.get(user, user), label_of.get(path, path)) for user, path in uses)
    ranked = sorted(found.items(), key=lambda item: (not main.issuperset(item[0]), -strength[item[0]]))
    return {
        pair: [_Import(user, lines[0], _is_deferred(inquiry, user, lines)) for user, lines in sorted(users.items())]
        for pair, users in ranked
    }


def _is_deferred(inquiry: Inquiry, path: str, lines: Sequence[int]) -> bool:
    functions = [
        each.definition
        for each in (defined_in(inquiry, path).values() if path.endswith(".py") else ())
        if each.definition.kind in CALLABLE_KINDS
    ]
    return all(any(each.first <= line <= each.last for each in functions) for line in lines)


@remembered
def _for_types_only(inquiry: Inquiry, path: str) -> set[int]:
    """The lines that are never run. Imports are put there because they go against the direction of the rest."""
    text = inquiry.text(path) if path.endswith((".py", ".ts", ".tsx")) else ""
    blocks = ((text.count("\n", 0, match.start()) + 1, match[0]) for match in _TYPE_CHECKING.finditer(text))
    return {line for first, block in blocks for line in range(first, first + block.count("\n") + 1)}


def _answer_parts(inquiry: Inquiry) -> Answer | None:
    parts, imports = parts_of(inquiry), _imports(inquiry)
    if len(parts) < 2:
        return None
    chief = names(part.label for part in parts[:_CHIEF_PARTS])
    summary = f"The program has {counted(len(parts), 'main part')}; the chief ones are {chief}"
    if left_out := len(program_paths(inquiry)) - sum(len(part.files) for part in parts):
        summary += f" ({counted(left_out, 'smaller file')} left out)"
    summary += ". They are listed so that most imports point down"
    if any(_for_types_only(inquiry, path) for path in program_paths(inquiry)):
        summary += "; an import that is only for type checking is not counted"
    labels = {part.label for part in parts}
    arrows = [
        arrow_tag(part.label, used)
        for part in parts
        for used in [used for user, used in imports if user == part.label and used in labels][:_NEIGHBOURS_NAMED]
    ]
    order = _from_the_top(parts, imports)
    layers = itemised("The parts, in an order in which most imports point down", [_line(inquiry, p) for p in order])
    patterns = (fact for part in parts for fact in patterns_in(inquiry, part))
    facts = [layers, *islice(_against_the_grain(inquiry, parts), _CYCLES_SHOWN), *islice(patterns, _PATTERNS_SHOWN)]
    return Answer(summary + inquiry.scope, facts, tags=arrows)


def _from_the_top(parts: Sequence[Part], imports: Mapping[tuple[str, str], list[_Import]]) -> list[Part]:
    """A part comes before all that it reaches. Within a cycle, the one that imports more than it is imported does."""
    used_by = defaultdict(list)
    for (user, used), lines in imports.items():
        if (used, user) not in imports or not all(each.is_deferred for each in lines):
            used_by[user].append(used)

    def height(part: Part) -> tuple[int, float]:
        reached = [part.label]
        for label in reached:
            reached += (each for each in used_by[label] if each not in reached)
        using = sum(each.weight for other in parts for each in imports.get((part.label, other.label), ()))
        used = sum(each.weight for other in parts for each in imports.get((other.label, part.label), ()))
        return sum(other.label in reached for other in parts), using / (used + 0.1)

    return sorted(parts, key=height, reverse=True)


def _against_the_grain(inquiry: Inquiry, parts: Sequence[Part]) -> Iterator[Fact]:
    """Where two parts import each other, and one direction is plainly the exception."""
    imports = _imports(inquiry)
    told: set[str] = set()
    for lower in parts:
        deferred: dict[str, list[str]] = {}
        for upper in parts:
            down, up = imports.get((upper.label, lower.label)), imports.get((lower.label, upper.label))
            if not (down and up):
                continue
            sources = [inquiry.cite(each.path, each.line) for each in (*up[:_EXCEPTIONS], down[0])]
            if upper.is_file and lower.is_file and up[0].is_deferred and not down[0].is_deferred:
                deferred[upper.label] = sources
            elif len(up) <= _EXCEPTIONS and len(down) >= _CLEAR_MAJORITY * len(up) and up[0].path not in told:
                told.add(up[0].path)
                text = f"`{upper.label}` depends on `{lower.label}` in {len(down):,} files. Against that direction, "
                text += f"{names(each.path for each in up)} {agree(len(up), 'imports', 'import')} from `{upper.label}`"
                yield Fact(f"{text}, so the two parts form a cycle", sources)
        if deferred:
            text = f"At run time, `{lower.label}` imports {names(deferred)} only inside functions. At the top of the "
            text += f"file that would be circular, since {agree(len(deferred), 'the latter', 'each')} imports it"
            yield Fact(text, [source for sources in deferred.values() for source in sources])


def _line(inquiry: Inquiry, part: Part) -> Fact:
    """What a part is for: in its authors' words, or else by what it holds or offers."""
    if purpose := _purpose(inquiry, part):
        said = [Fact(quoted(first_sentence(purpose.text), 240), [purpose.source])]
    elif not (said := list(_roles(inquiry, part))):
        said = list(islice(_contents(inquiry, part), 1))
    said += _own_libraries(inquiry, part)
    text = f"`{part.label}`: {'; '.join(fact.text for fact in said)}" if said else f"`{part.label}`"
    return Fact(text, [source for fact in said for source in fact.sources] or [inquiry.cite(part.files[0], 1)])


def _contents(inquiry: Inquiry, part: Part) -> Iterator[Fact]:
    """Ways to say what is in it, the best first."""
    first_file, folders = [inquiry.cite(part.files[0], 1)], _subfolders(part)
    if folders and len(part.files) > _FILES_FOR_AN_ENTRY:
        yield Fact(f"its largest folders are {names(folders)}", first_file)
    if chief := _offered(inquiry, part) or _longest(inquiry, part):
        about = purposes.of_definition(inquiry, chief[0])
        shown = [f"`{each.name}`" for each in chief]
        if about and len(about.text) <= _SHORT_PURPOSE:
            shown[0] += f" ({quoted(about.text.removesuffix('.'))})"
        yield Fact(f"defines {listed(shown)}", [each.cite(inquiry) for each in chief])
    if not part.is_file:
        yield Fact(f"holds {names(folders or map(posixpath.basename, part.files), 4)}", first_file)


def _purpose(inquiry: Inquiry, part: Part) -> purposes.Purpose | None:
    """What it is for in its authors' words, unless those only repeat its name."""
    direct = part.direct_files
    purpose = purposes.of_file(inquiry, part.path) if part.is_file else purposes.of_folder(inquiry, part.path, direct)
    purpose = purpose or (None if part.is_loose else purposes.in_guides(inquiry, part.path))
    words = set(re.findall(r"[a-z]+", purpose.text.lower())) if purpose else set()
    return None if words <= {"support", *re.findall("[a-z]+", part.path)} else purpose


def _roles(inquiry: Inquiry, part: Part) -> Iterator[Fact]:
    """The entry points that it holds."""
    inside, held, sources = set(part.files), [], []
    starts = [each.handler for each in (*installed_commands(inquiry), *main_functions(inquiry)) if each.handler]
    # One main function among hundreds of files does not say what they are for.
    own = list(dict.fromkeys(each for each in starts if each.path in inside))
    if own and len(inside) <= _FILES_FOR_AN_ENTRY * len(own):
        held.append(f"the entry {agree(len(own), 'point', 'points')} {names((each.name for each in own), 2)}")
        sources.append(own[0].cite(inquiry))
    for noun, entries in (("command", subcommands(inquiry)), ("route", declared_routes(inquiry))):
        if found := [each for each in entries if (each.handler or each).path in inside]:
            held.append(f"the code of the {agree(len(found), noun, noun + 's')} {names((e.name for e in found), 4)}")
            sources.append(inquiry.cite(found[0].path, found[0].line))
    for routes in file_routes(inquiry):
        if paths := sorted(inside.intersection(routes.addresses)):
            # A part leaves out folders such as `scripts/`, and a route may be called that.
            has_more = any(path.startswith(part.path) for path in routes.addresses.keys() - inside)
            held.append(f"{'at least ' if has_more else ''}{counted(len(paths), routes.noun)}")
            sources.append(inquiry.cite(paths[0], 1))
    if held:
        yield Fact(f"holds {', and '.join(held)}", sources)


def _subfolders(part: Part) -> list[str]:
    inner = (path[len(part.path) :].lstrip("/").partition("/") for path in part.files)
    sizes = Counter(f"{name}/" for name, slash, _ in inner if slash)
    return [name for name, _ in sizes.most_common(4)] if len(sizes) > 1 else []


def _offered(inquiry: Inquiry, part: Part) -> list[Defined]:
    """The definitions that most files outside it use."""
    inside = set(part.files)
    used = ((name, users) for name, users in users_by_name(inquiry).items() if name.path in inside)
    counts = {name: count for name, users in used if (count := sum(user not in inside for user in users))}
    most_used = sorted(counts, key=lambda name: (-counts[name], name))[:12]
    found = [(counts[name], each) for name in most_used if (each := defined_in(inquiry, name.path).get(name.name))]
    found.sort(key=lambda pair: -pair[0] * math.log(2 + pair[1].size))
    return list({each.name: each for _, each in found if each.name != "main"}.values())[:3]


def _longest(inquiry: Inquiry, part: Part) -> list[Defined]:
    if not part.is_file:
        return []
    top = [each for each in defined_in(inquiry, part.path).values() if each.definition.kind not in VALUE_KINDS]
    owners = {each.name for each in top}
    longest = sorted((each for each in top if each.definition.owner not in owners), key=lambda each: -each.size)[:3]
    return longest if 2 * sum(each.size for each in longest) > inquiry.text(part.path).count("\n") else []


@remembered
def _library_users(inquiry: Inquiry) -> Mapping[str, dict[str, int]]:
    users: dict[str, dict[str, int]] = defaultdict(dict)
    declared = {entry.name for manifest in manifests(inquiry).values() for entry in manifest.dependencies}
    for path in program_paths(inquiry):
        for name, line in program_uses(inquiry).libraries(path).items():
            is_python = path.endswith(".py") and name not in sys.stdlib_module_names
            if name in _UBIQUITOUS_LIBRARIES:
                continue
            if name in _TELLING_MODULES or is_python or any(each.startswith(name) for each in declared):
                users[name][path] = line
    return users


def _own_libraries(inquiry: Inquiry, part: Part) -> Iterator[Fact]:
    """A library that one part has to itself shows what that part is for."""
    inside = set(part.files)
    own = {name: users for name, users in _library_users(inquiry).items() if inside.issuperset(users)}
    if chief := sorted(own, key=lambda name: (-len(own[name]), name))[:2]:
        cited = [inquiry.cite(*next(iter(own[name].items()))) for name in chief]
        yield Fact(f"the only part that imports {names(chief)}", cited)


PARTS = Investigator.of_question(
    "parts",
    QuestionText(
        "What are the parts of the program, and which way do they depend?",
        "It tells where a change belongs, and what else it can break.",
        "Group the source files by folder, and follow the imports between the groups.",
    ),
    _answer_parts,
    asked_as=r"what are (?:the|its) (?:main )?(?:parts|modules|components)(?: of (?:it|the program))?"
    r"(?: and which way do they depend)?|how is it (?:structured|organi[sz]ed|laid out)"
    r"|what is (?:the|its) architecture",
)
