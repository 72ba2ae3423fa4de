"""The way into the program from each entry point, a few calls deep."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import filterfalse, islice

from coherence_git.core.questions.model import QuestionText
from coherence_git.features.cycle.investigators.calls import calls_of, calls_on, way_on, weightiest
from coherence_git.features.cycle.investigators.entries import (
    EntryPoint,
    declared_routes,
    installed_commands,
    main_functions,
    subcommands,
)
from coherence_git.features.cycle.investigators.file_routes import FileRoutes, file_routes
from coherence_git.features.cycle.investigators.inquiry import Inquiry
from coherence_git.features.cycle.investigators.model import Answer, Fact, Investigator, agree, itemised, names
from coherence_git.features.cycle.investigators.program import (
    Defined,
    look_up,
    users_by_name,
)
from coherence_git.features.cycle.investigators.public_api import public_api
from coherence_git.util.display import counted, listed

_PROGRAMS = 2
_FOLLOWED = 3
_GROUPS = 3
_LISTED = 8
_STEPS_WORTH_A_CLAIM = 5
_FEWEST_ALIKE = 3
_LAYOUTS = ("layout.tsx", "layout.jsx", "layout.js")
_MIDDLEWARE = re.compile(r"(?:middleware|proxy)\.[jt]s")


def _answer(inquiry: Inquiry) -> Answer | None:
    commands, routes, by_file = subcommands(inquiry), declared_routes(inquiry), file_routes(inquiry)
    programs = list(islice(_programs(inquiry), _PROGRAMS))
    root, api = (None, []) if by_file else public_api(inquiry, is_all=not (programs or commands or routes))
    # A main function that only hands over to the public API would tell its way a second time.
    followed = [each for each in programs if not any(told.sources[0] in each.sources[2:3] for told in api)]
    followed += [*_chief_ways(inquiry, commands, "command"), *_chief_ways(inquiry, routes, "route"), *api]
    places = [*_listed(inquiry, commands, "command"), *_listed(inquiry, routes, "route")]
    shared: list[Fact] = []
    for each in by_file[:3]:
        places += _places_by_file(inquiry, each)
        for size, fact in _ways_by_file(inquiry, each):
            (followed if size < _FEWEST_ALIKE else shared).append(fact)
    # A way that ends at once only shows where an entry point is.
    facts = [*filter(_is_long, followed), *shared]
    if places or not facts:
        places += [*filter(None, [root]), *filterfalse(_is_long, followed)]
        facts.insert(0, itemised("Where the entry points are", places))
    if not any(fact.sources for fact in facts):
        return None
    counts = {
        "command": len(commands),
        "route": len(routes) + sum(len(each.addresses) for each in by_file if each.is_api),
        "page": sum(len(each.addresses) for each in by_file if not each.is_api),
    }
    ways = [counted(count, noun) for noun, count in counts.items() if count]
    if programs:
        ways.insert(0, agree(len(programs), "a main function", "main functions"))
    if root or api:
        ways.append("a public API" + (f" in `{root.sources[0].partition(':')[0]}`" if root else ""))
    hedge = "only direct calls are followed, and the chief ones shown"
    return Answer(f"It is entered through {listed(ways, 5)} ({hedge}){inquiry.scope}", facts)


def _is_long(way: Fact) -> bool:
    return len(way.sources) >= _STEPS_WORTH_A_CLAIM


def _called(inquiry: Inquiry, entry: EntryPoint) -> list[Defined]:
    if entry.handler:
        return calls_of(inquiry, entry.handler)
    return calls_on(inquiry, entry.path, entry.line, entry.last) if entry.last else []


def _followed(inquiry: Inquiry, entry: EntryPoint, subject: str) -> Fact | None:
    """None where nothing can be said beyond the place at which it is declared."""
    handler, declared = entry.handler, inquiry.cite(entry.path, entry.line)
    way = way_on(inquiry, handler.path if handler else entry.path, _called(inquiry, entry), handler)
    if not handler:
        return way and Fact(f"{subject} starts in `{entry.path}`, and {way.text}", [declared, *way.sources])
    text, sources = f"{subject} starts at `{handler.name}` in `{handler.path}`", [handler.cite(inquiry), declared]
    if way:
        return Fact(f"{text}, which {way.text}", [*sources, *way.sources])
    return Fact(text, sources) if handler.path != entry.path else None


def _programs(inquiry: Inquiry) -> Iterator[Fact]:
    installed = [each for each in installed_commands(inquiry) if each.handler]
    entries = [(each, f"The installed command `{each.name}`") for each in installed]
    for entry, subject in entries or [(each, "A program") for each in main_functions(inquiry)[: 3 * _PROGRAMS]]:
        # Of several programs, one whose way in ends at once is not worth the room.
        is_one_of_several = len(main_functions(inquiry)) + len(subcommands(inquiry)) > 2
        if (fact := _followed(inquiry, entry, subject)) and (len(fact.sources) > 4 or not is_one_of_several):
            yield fact


def _listed(inquiry: Inquiry, entries: Sequence[EntryPoint], noun: str) -> Iterator[Fact]:
    """Where they are declared."""
    by_path = defaultdict(list)
    for entry in entries:
        by_path[entry.path].append(entry)
    fullest = sorted(by_path, key=lambda path: -len(by_path[path]))[:3]
    if len(entries) > _FOLLOWED:
        places = [f"`{path}` ({names((each.name for each in by_path[path]), 16 // len(fullest))})" for path in fullest]
        others = f", and in {counted(len(by_path) - len(fullest), 'other file')}" if by_path.keys() - fullest else ""
        cited = [inquiry.cite(path, by_path[path][0].line) for path in fullest]
        yield Fact(f"{noun.capitalize()}s are tied to their code in {listed(places)}{others}", cited)


def _chief_ways(inquiry: Inquiry, entries: Sequence[EntryPoint], noun: str) -> Iterator[Fact]:
    """The way on from those with the most code behind them."""

    def weight(entry: EntryPoint) -> int:
        path = entry.handler.path if entry.handler else entry.path
        behind = weightiest(inquiry, path, _called(inquiry, entry))[:3]
        return sum(each.size for each in (*behind, entry.handler) if each)

    chief = sorted(entries[:200], key=weight, reverse=True)
    facts = (_followed(inquiry, entry, f"The {noun} `{entry.name}`") for entry in chief)
    yield from islice(filter(None, facts), _FOLLOWED)


def _by_prefix(routes: FileRoutes) -> dict[str, list[str]]:
    """The files under the start of each address, the largest group first. A few routes each stand alone."""
    groups = defaultdict(list)
    for path, address in routes.addresses.items():
        groups["/".join(address.split("/")[: 3 if address.startswith("/api/") else 2])].append(path)
    is_ungrouped = len(groups) == 1 or all(len(group) < _FEWEST_ALIKE for group in groups.values())
    if len(routes.addresses) <= _LISTED and is_ungrouped:
        return {address: [path] for path, address in routes.addresses.items()}
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))


def _places_by_file(inquiry: Inquiry, routes: FileRoutes) -> Iterator[Fact]:
    paths, groups = list(routes.addresses), _by_prefix(routes)
    where = listed([f"`{p}` ({len(groups[p])})" if len(groups[p]) > 1 else f"`{p}`" for p in groups], _LISTED)
    rule = f"Each {routes.noun} is {routes.rule} under `{routes.root}/`"
    rule += f", whose path {routes.framework} takes for its address"
    at = "at" if len(groups) == len(paths) and set(groups) == set(routes.addresses.values()) else "at or under"
    text = f"{rule}. There {agree(len(paths), 'is', 'are')} {len(paths):,}, {at} {where}"
    yield Fact(text, [inquiry.cite(paths[0], 1)])
    if routes.framework == "Next.js" and not routes.is_api:
        yield from _before_every_page(inquiry, routes.root)


def _ways_by_file(inquiry: Inquiry, routes: FileRoutes) -> list[tuple[int, Fact]]:
    """Each with the size of its group. Among groups of one size, those with the most code behind them come first."""
    largest = islice(_by_prefix(routes).items(), 2 * _LISTED)
    found = ((len(paths), _group_of_routes(inquiry, routes, prefix, paths)) for prefix, paths in largest)
    ranked = sorted(((size, fact) for size, fact in found if fact), key=lambda each: (-each[0], -len(each[1].sources)))
    return ranked[: _GROUPS if routes.is_api else 1]


def _before_every_page(inquiry: Inquiry, root: str) -> Iterator[Fact]:
    """The middleware and the root layout of a Next.js site, which no page imports."""
    for path in inquiry.kinds:
        folder, name = posixpath.split(path)
        if folder == posixpath.dirname(root) and _MIDDLEWARE.fullmatch(name):
            text = f"A request that its `matcher` lets in passes through `{path}` before it reaches any page or route"
            if "matcher" not in inquiry.text(path):
                text = f"Every request passes through `{path}` before it reaches a page or route"
        elif folder == root and root.endswith("app") and name in _LAYOUTS:
            text = f"Every page under `{root}/` is drawn inside `{path}`"
        else:
            continue
        way = way_on(inquiry, path, calls_on(inquiry, path, 1, inquiry.text(path).count("\n") + 1))
        sources = [inquiry.cite(path, 1)]
        if way:
            text += f". It {way.text}"
            sources += way.sources
        yield Fact(text, sources)


def _group_of_routes(inquiry: Inquiry, routes: FileRoutes, prefix: str, paths: list[str]) -> Fact | None:
    """What most of them use, which a new one there will need too; or the way on from the only one."""
    if len(paths) < _FEWEST_ALIKE:
        path = paths[0]
        handlers = (look_up(inquiry, path, name) for name in ("default", "POST", "GET"))
        entry = EntryPoint("", path, 1, next(filter(None, handlers), None))
        entry = (
            entry._replace(line=entry.handler.definition.line)
            if entry.handler and entry.handler.path == path
            else entry
        )
        return _followed(inquiry, entry, f"The {routes.noun} `{routes.addresses[path]}`")
    inside = set(paths)
    counts = Counter({name: len(inside.intersection(users)) for name, users in users_by_name(inquiry).items()})
    found = (
        (look_up(inquiry, *name), count) for name, count in counts.most_common(4) if count >= max(2, len(paths) / 4)
    )
    shared = [(each, count) for each, count in found if each]
    if not shared:
        return None
    uses = [f"{count:,} use `{each.name}` (`{each.path}`)" for each, count in shared]
    text = f"Of the {counted(len(paths), routes.noun)} under `{prefix}`, {listed(uses, 4)}"
    return Fact(text, [each.cite(inquiry) for each, _ in shared])


WAYS_IN = Investigator.of_question(
    "entry-points",
    QuestionText(
        "What does each command, route or public function go on to call?",
        "Following one request from its start is the quickest way to learn how a program works.",
        "Find where each is declared, and follow its calls.",
    ),
    _answer,
    asked_as=r"what does each command route or public function go on to call|how does it work"
    r"|(?:what|which) (?:commands|routes|pages|endpoints) (?:are there|does it have)",
    watched_paths=r"(?:^|/)\+?(?:page|route|server)\.\w+$|(?:^|/)pages/",
    watched_lines=r"""\.command\(|add_parser\(|\.Command\{|Mapping\(|(?i:\.(?:get|post|put|patch|delete|route))\(["'`]/""",
)
