"""What to look for when a rule names something: a keyword, a call, a module, a piece of text, or a well-known habit."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from coherence_git.core.checks.model import SCRIPT, TYPESCRIPT, Check
from coherence_git.core.written_rules.scopes import PYTHON

_KEYWORDS = (
    "else unsafe assert goto global nonlocal debugger lambda switch class "
    "delete with this try throw continue dynamic lateinit"
)
_BUILT_INS = (
    "print println printf eval exec alert confirm fetch open input panic require exit die dd dump puts breakpoint"
)
_METHODS = "unwrap expect sleep clone"
# So common that a rule which names one must mean only some of its uses.
_EVERYDAY = (
    "if for while return await async function func fn def const import export public private static new type string "
    "str int float double bool boolean number object list dict map true false none nil undefined main master self data "
    "id name as is in not and or catch except default log"
)
# A rule that names one is about how to work in a terminal.
_COMMANDS = "grep find cat sed awk head tail ls cd rm sudo git python python3 node make"
_TOOLS = "npm npx yarn pnpm bun bunx pip pip3 poetry pipenv conda uv"
_SCRIPTS = ("*.sh", "Makefile", "justfile", "Dockerfile*", "package.json", "*.yml", "*.yaml")
_MANIFESTS = ("package.json", "pyproject.toml", "requirements*.txt", "Cargo.toml", "go.mod", "Gemfile", "composer.json")
_DIRECTIVE = re.compile(
    r"(?://|#|/\*)? ?(@ts-[a-z-]+|(?:eslint-disable|biome-ignore|prettier-ignore|nolint|noqa|type: ?ignore|pyright:"
    r"|pylint:|rubocop:|swiftlint:|pragma: no)[\w :@/\[\]-]*?)(?: ?\*/)?"
)
# The name of a style, or a sample of a title.
_NO_CODE = re.compile(r"(?i:(?:\w+[_-]?)?(?:camel|pascal|snake|kebab)[_-]?case)|[A-Z][a-z]+(?: [a-z-]+){3,}")
SQL = re.compile(r"[A-Z]{3,} [A-Z*]")
_NAME = re.compile(r"(?:\.|->)?[A-Za-z_$][\w$]*(?:(?:\.|::|->)(?:[A-Za-z_$][\w$]*|\*))*(?:!|\(\))?")
_MODULE = re.compile(r"(?:node:|@(?=.*/)|~)?[\w./*-]*(?:[\w/]|/\*+)")


def _keyword(word: str, paths: tuple[str, ...] = ()) -> Check:
    return Check("forbid", paths=paths, keywords=(word,))


def _habit(means: str, paths: tuple[str, ...], pattern: str) -> Check:
    return Check("forbid", paths=paths, pattern=pattern, means=means)


_COMPONENTS = ("*.tsx", "*.jsx", "*.vue", "*.svelte")
_MARKUP = (*_COMPONENTS, "*.html")
_STAR_IMPORT = r"^\s*(?:from \S+ import \*|import [\w. ]+\.\*)"
_HEX = r"(?<![\w&])#[0-9a-fA-F]{6}\b"
HABITS = {
    r"any types?|type any": _keyword("any", TYPESCRIPT),
    r"print (?:statement|call)s?": _keyword("print()"),
    r"debugger statements?": _keyword("debugger", SCRIPT),
    r"else (?:statement|branche|block|clause)s?": _keyword("else"),
    r"unsafe (?:code|blocks?|rust)": _keyword("unsafe", ("*.rs",)),
    r"enums": _keyword("enum", TYPESCRIPT),
    r"(?:wildcard|star|glob) imports?": _habit("wildcard import", ("*.py", "*.java", "*.kt"), _STAR_IMPORT),
    r"relative imports?": _habit("relative import", PYTHON, r"^\s*from \.[\w.]* import"),
    r"(?:inline|dynamic) imports?": _habit("`import(...)`", SCRIPT, r"(?<![\w.])import\("),
    r"bare excepts?(?: clauses?| blocks?)?": _habit("bare `except`", PYTHON, r"\bexcept\s*:"),
    r"mutable default(?: argument)?s?": _habit("mutable default", PYTHON, r"\bdef \w+\([^()]*=\s*(?:\[\]|\{\})"),
    r"non-null assertions?(?: operators?)?": _habit("non-null assertion", TYPESCRIPT, r"[\w)\]]!(?=[.\[;,)])"),
    r"inline styles?": _habit("inline style", _MARKUP, r"(?<=\s)style=(?:\{\{|\")"),
    r"class(?:-based)? components?": _habit("class component", SCRIPT, r"\bextends (?:React\.)?(?:Pure)?Component\b"),
    r"empty catch(?: blocks?)?": replace(_habit("empty `catch`", (), r"\bcatch\b[^{}\n]*\{\s*\}"), also=("comments",)),
    r"default exports?": Check(
        "forbid", paths=SCRIPT, text=("export default",), except_paths=("*.config.*", "*.stories.*", "*.d.ts")
    ),
    r"(?:hard-?coded )?hex (?:colou?r|value|code)s?": replace(
        _habit("hex colour", _MARKUP, _HEX), also=("strings",), except_paths=("*[Tt]heme*",)
    ),
    r"todos?(?: comments?)?": Check("forbid", "comments", text=("TODO",)),
}
"""Habits that rules name in words, by a pattern for those words."""
_MEANINGS = {
    "==": _habit("`==`", SCRIPT, r"(?<![=!<>])==(?!=|\s*null)"),
    "!=": _habit("`!=`", SCRIPT, r"!=(?!=|\s*null)"),
    "!!": Check("forbid", paths=("*.kt",), text=("!!",)),
    "export default": HABITS["default exports?"],
    "require()": replace(_keyword("require()", SCRIPT), except_paths=("*.config.*",)),
    # Those who turn to pytest still take `mock` from it.
    "unittest": Check("forbid", names=("unittest.TestCase",)),
    **{word: _keyword(word, TYPESCRIPT) for word in ("any", "unknown", "enum", "interface", "namespace")},
    **{word: _keyword(word, SCRIPT) for word in ("var", "let", "null")},
}
"""Things that a rule forbids in one language or one use, and that are innocent in others."""


def is_specific(thing: str) -> bool:
    """Whether it is so particular a name that a rule against it hardly leaves room for other uses."""
    return re.search(r"\w(?:\.|::|_|/|-| )\w|[a-z][A-Z]|\w[!(]|[@#<]|!!", thing) is not None


class Mention(NamedTuple):
    """What the words around a thing say that it is."""

    is_import: bool = False
    is_dependency: bool = False
    is_key: bool = False
    """A table, a key or the like, which code names in strings."""
    use: str = ""
    """The stem of "throw", "raise" or "catch", where that alone is what may not be done with it."""


def checks_against(thing: str, mention: Mention) -> Iterator[Check]:
    """Nothing for what cannot be sought as it is written, such as a flag, a command or a sample with gaps."""
    # `new Date()` is the present time, and `new Date(text)` is something else.
    takes_nothing = thing.endswith("()")
    thing = re.sub(r"\((?:\.\.\.|…)?\);?$", "()", thing).replace("!()", "!")
    is_everyday = thing.lower() in _EVERYDAY.split() and thing != "Object"
    if is_everyday or thing in _COMMANDS.split() or _NO_CODE.fullmatch(thing):
        return
    if known := _MEANINGS.get(thing) or _in_comments(thing) or _against_error(thing, mention):
        yield known
    elif thing.partition(" ")[0] in _TOOLS.split():
        yield from _against_tool(thing)
    elif mention.is_import and _MODULE.fullmatch(thing):
        yield Check("forbid", imports=_modules(thing))
    elif tag := re.fullmatch(r"<(\w+) ?/?>", thing):
        yield _habit(f"`<{tag[1]}>`", _COMPONENTS, rf"(?<!\w)<{tag[1]}(?=[\s/>])")
    elif generic := re.fullmatch(r"(?:typing\.)?(List|Dict|Tuple|Set|Optional|Union)\[.*", thing):
        yield Check("forbid", paths=PYTHON, text=(f"{generic[1]}[",))
    elif thing in _KEYWORDS.split():
        yield _keyword(thing)
    elif thing.removesuffix("()") in _BUILT_INS.split():
        yield _keyword(thing.removesuffix("()") + "()")
    elif _NAME.fullmatch(thing):
        yield _against_name(thing, mention)
    elif _MODULE.fullmatch(thing) and not thing.startswith("-"):
        if not re.match(r"(?:\./)?(?:scripts?|bin)/", thing):  # That is run, and not imported.
            yield Check("forbid", imports=_modules(thing))
    elif _is_snippet(thing):
        is_sql = SQL.match(thing) is not None
        is_in_strings = is_sql or re.match(r'\w+:[/"\d]', thing)
        text = thing.removesuffix(")") if thing.endswith("()") and not takes_nothing else thing
        yield Check("forbid", text=(text,), also=("strings",) if is_in_strings else (), ignore_case=is_sql)
    is_of_language = thing in _MEANINGS or thing in f"{_TOOLS} {_KEYWORDS} {_BUILT_INS}".split()
    if mention.is_dependency and re.fullmatch(r"[@a-z][\w./-]*", thing) and not is_of_language:
        pattern = rf"(?:^\s*|[\"']){re.escape(thing)}(?=[\"'=<>~\[]|\s+[=v]|$)"
        yield Check("forbid", paths=_MANIFESTS, pattern=pattern, means=f"dependency on `{thing}`", also=("strings",))


def can_be_wrapped(thing: str) -> bool:
    """A function or a library can, and a keyword or a comment cannot."""
    return not (thing in _MEANINGS or thing in _KEYWORDS.split() or is_comment(thing))


def is_comment(thing: str) -> bool:
    return _in_comments(thing) is not None


def _in_comments(thing: str) -> Check | None:
    if directive := _DIRECTIVE.fullmatch(thing):
        marks = ("//", "/*") if re.match("@ts|eslint|biome|prettier|nolint|swiftlint", directive[1]) else ("#",)
        return Check("forbid", "comments", text=tuple(f"{mark} {directive[1]}" for mark in marks))
    if re.fullmatch(r"(?://|#)? ?(?:TODO|FIXME|XXX|HACK):?", thing):
        return Check("forbid", "comments", text=(thing.strip("/#: "),))
    if re.match(r"(?:#|//|/\*) \S", thing) and _is_snippet(thing):
        return Check("forbid", "comments", text=(thing,))
    return None


def _against_error(name: str, mention: Mention) -> Check | None:
    """An error that may not be raised may still be caught or extended, and the other way round."""
    if not (mention.use and name.isidentifier()):
        return None
    if mention.use == "catch":
        return _habit(f"catching of `{name}`", (), rf"\b(?:except|catch|rescue)[ (]+(?:\w+: )?{name}\b")
    return _habit(f"raising of `{name}`", (), rf"\b(?:raise|throw(?: new)?) {name}\b")


def _against_tool(command: str) -> Iterator[Check]:
    """A tool's bare name has too many innocent uses in scripts, as in `npm publish`. Its lock file gives it away."""
    if (" " in command and _is_snippet(command)) or command in ("npx", "bunx"):
        yield Check("forbid", paths=_SCRIPTS, text=(command,), also=("strings",))


def _against_name(name: str, mention: Mention) -> Check:
    if re.fullmatch(r"[a-z][a-z0-9]*", name):
        # A plain word is a library or a function. As a variable it is innocent, and as a method it mostly is.
        if name in _METHODS.split():
            return Check("forbid", names=(f"{name}()",))
        return Check("forbid", imports=(name,), keywords=(f"{name}()",))
    if re.fullmatch(r"[A-Z0-9]+(?:_[A-Z0-9]+)+", name) or (mention.is_key and re.fullmatch(r"\w+_\w+", name)):
        return Check("forbid", text=(name,), also=("strings",))
    return Check("forbid", names=(name,))


def _modules(module: str) -> tuple[str, ...]:
    if module.startswith(".."):
        return (module.rstrip("/*") + "/*",)
    module = re.sub(r"(?:/\*+)+$|/$|\.(?:py|[jt]sx?)$", "", module).replace("**/", "*/")
    # A name that is taken from a module, or a folder that is reached by an alias or from the package's top.
    return (module, f"*/{module}") if re.search("[A-Z]", module) else (module,)


def _is_snippet(text: str) -> bool:
    has_gap = re.search(r"\.\.\.|…|\w\*|(?<!\w)<[a-z][\w-]*[ _-][\w -]*>|\s<\w+>", text)
    is_command = re.match(r"-|(?:git|gh|sudo|rm|cd|docker|cargo|make|just|go|kubectl)\s", text)
    return 1 < len(text) <= 80 and not has_gap and not is_command and re.search(r"\w", text) is not None


def merged(checks: list[Check]) -> list[Check]:
    """Checks that differ only in what they look for become one."""
    lists = ("imports", "names", "keywords", "text")
    by_rest: dict[Check, Check] = {}
    for check in checks:
        rest = replace(check, imports=(), names=(), keywords=(), text=()) if check.kind == "forbid" else check
        earlier = by_rest.get(rest, check)
        imports, names, keywords, text = (
            tuple(dict.fromkeys(getattr(earlier, name) + getattr(check, name))) for name in lists
        )
        by_rest[rest] = replace(check, imports=imports, names=names, keywords=keywords, text=text)
    return list(by_rest.values())
