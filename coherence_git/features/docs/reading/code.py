"""The references in a piece of code: inline code, or a block of it."""

import re
from collections.abc import Collection

from coherence_git.features.docs.code_text import CodeText
from coherence_git.features.docs.model import Form, Setting
from coherence_git.features.docs.reading.collector import Collector
from coherence_git.features.docs.reading.shell import FLAG, read_commands
from coherence_git.features.docs.selection import FILE_ENDING
from coherence_git.features.docs.spelling import is_distinctive

URL = re.compile(r"""\b[a-z][a-z+]*://[^\s<>"'`)\]]+""")
_SEGMENT = r"[\w.@+-]++"
PATH = re.compile(
    rf"(?<![\w./@~$:*{{}}<>\\%+-])(?:(?:{_SEGMENT}/)++(?:[\w.@+-]*\w)?|[\w.-]*\w\.(?:{FILE_ENDING})\b)"
    r"(?![\w/*{<$(\[-]|\.\w)"
)
_HAS_AN_ENDING = re.compile(rf"\.(?:{FILE_ENDING})\b")
_CHAIN = re.compile(
    r"(?:(?P<dot>\.|->)|(?<![\w$-]))(?P<names>[A-Za-z_]\w*+(?:(?:\.|::|#|->)[A-Za-z_]\w*+)*+)(?![*-]\w|\*)"
)
_NAME = re.compile(r"\w+")
_WHOLE_KEY = re.compile(r"\[*([a-z][\w-]*(?:\.[a-z][\w-]*)+)(?:\.[<{*].*|\]*)(?: ?[=:].*)?")
_KEBAB_KEY = re.compile(r"([a-z][a-z0-9]*(?:-[a-z0-9]+)+)(?: ?= ?\S*|:(?: \S*)?)?")
_KEY_LINE = re.compile(r"""^[ \t#-]*["']?([A-Za-z_][\w.-]*)["']?[ \t]*(?::(?=\s)|=)""", re.MULTILINE)
_CALL = re.compile(r"(?<!\w)([A-Za-z_]\w*)\(((?:[^()]|\([^()]*\))*+)\)")
_KEYWORD = re.compile(r"(?:^|,)\s*([a-z_]\w*)(?:=(?!=)|: )")
_NESTED = re.compile(r"""\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]|"[^"\n]*"|'[^'\n]*'""")
_OWN_NAME = re.compile(
    r"\b(?:let|const|var|val|for|as)(?: mut)? +(\w+)|^[ \t>.]*([a-z_]\w*) *:?=(?!=)[^\n]*(?<!,)$", re.MULTILINE
)
_DEFINITION = re.compile(
    r"^[ \t>.]*(?:async |pub |export |default |public )*"
    r"(?:def|func|fn|fun|function|class|type|struct|interface|enum|namespace|trait) +"
    r"(?:\([^)]*\) *)?(\w+)[^\n]*(?:[:{(]|\n[ \t]*\{)[ \t]*$|^[ \t]+(\w+) +[\w.*\[\]]+(?: +`.*`)?$",
    re.MULTILINE,
)
_RUNS_A_FILE = re.compile(
    r"(?:[$>] +)?(?:\w+=\S* +)*(?:(?:sudo|uv run|sh|bash|source|python[\d.]*|node|tsx|bun|ruby|go run|cp|cd"
    r"|pip3? install -r|docker[ -]compose -f|chmod \+x) +)+|[$>] +"
)
_ASSIGNS_A_RESULT = re.compile(r" :?= .*\(")
_LISTED_OPTION = re.compile(rf"(?<!\\\n)^ *(?:-\w,? )?({FLAG.pattern})\S*(?: \S+)?(?:  +\w.*)?(?<!\\)$", re.MULTILINE)
_ANOTHER_TOOLS_FILE = re.compile(r"^ *(?:apiVersion|runs-on): ", re.MULTILINE)
_IN_PASSING = re.compile(r"(?<![${])\{(\w+)\}|\b(\w+)\)? =>")
_PLACEHOLDER = re.compile(r"(?i:your|my|example|some|foo|sample|dummy)(?:[_A-Z-]|$)")

_SHELLS = frozenset(
    {"sh", "bash", "zsh", "fish", "shell", "console", "terminal", "shell-session", "sh-session", "shellsession"}
    | {"powershell", "pwsh", "ps1", "bat", "cmd", "env", "dotenv", "dockerfile", "make", "makefile"}
)
_CONFIGURATIONS = frozenset(
    {"yaml", "yml", "toml", "json", "jsonc", "json5", "ini", "properties", "hcl", "cfg", "conf"}
)
_UNCHECKED = frozenset({"diff", "patch", "md", "markdown", "mdx", "rst", "asciidoc", "log", "output", "http", "csv"})
_SUFFIXES = {"python": "py", "pycon": "py", "python3": "py", "ruby": "rb", "rust": "rs", "py": "py", "rb": "rb"}


def read_span(found: Collector, start: int, code: str) -> None:
    """Inline code."""
    if read_commands(found, start, code, "span"):
        _read_variables(found, start, code, "span")
    elif (key := _WHOLE_KEY.fullmatch(code)) and not PATH.fullmatch(key[1]):
        found.add(start + key.start(1), key[1], "dotted", "span")
    elif key := _KEBAB_KEY.fullmatch(code):
        found.add(start, key[1], "key", "span")
    elif re.fullmatch(r"\.[\w.-]+|[A-Z]\w+file", code):
        found.add(start, code, "path", "span")
    rest = read_paths(found, start, code, "span")
    is_code = " " not in code or any(mark in code for mark in "(=:")
    if is_code:
        _read_names(found, start, rest, "span", own=_names_in_passing(code))
    else:
        _read_variables(found, start, rest, "span")


def _names_in_passing(code: str) -> set[str]:
    """A blank to fill in, as in `{UserName}`, and the parameter of an arrow function."""
    return {"".join(names) for names in _IN_PASSING.findall(code)} if "{" in code or "=>" in code else set()


def read_block(found: Collector, start: int, code: str, language: str) -> None:
    if language in _UNCHECKED or _ANOTHER_TOOLS_FILE.search(code):
        return
    is_shell = language in _SHELLS or language in ("", "txt") or bool(re.search("text|plain|help", language))
    if is_shell:
        read_commands(found, start, code, "fence")
        for option in _LISTED_OPTION.finditer(code):
            found.add(start + option.start(1), option[1], "flag", "fence")
    rest = read_paths(found, start, code, "fence", needs_folder=language in _CONFIGURATIONS)
    if language in _SHELLS:
        _read_variables(found, start, rest, "fence")
    elif language in _CONFIGURATIONS:
        _read_variables(found, start, rest, "fence")
        for key in _KEY_LINE.finditer(rest):
            if not key[1].isupper() and not _PLACEHOLDER.match(key[1]):
                found.add(start + key.start(1), key[1], "dotted" if "." in key[1] else "key", "fence")
    else:
        example = CodeText(f"example.{_SUFFIXES.get(language, 'js')}", code)
        own = {name for names in _OWN_NAME.findall(code) for name in names}
        # A doc for developers shows the project's own definitions. One for users shows what they might write.
        if not found.for_developers:
            found.made_up.update(name for names in _DEFINITION.findall(code) for name in names)
        _read_names(found, start, rest, "fence", example, own, is_any_text=is_shell)


def read_paths(found: Collector, start: int, text: str, setting: Setting, *, needs_folder: bool = False) -> str:
    """Returns the text with its paths and addresses blanked. With `needs_folder`, a bare name is taken for made up."""
    if "://" in text:
        text = URL.sub(lambda url: " " * len(url[0]), text)

    def note(path: re.Match[str]) -> str:
        # In an example for users, a path that is not being run is most likely theirs, or a program's output.
        line = text[text.rfind("\n", 0, path.start()) + 1 : path.start()]
        is_run = _RUNS_A_FILE.fullmatch(line.lstrip()) or (path[0].startswith("./") and not line.strip())
        if (setting != "fence" or found.for_developers or is_run) and ("/" in path[0] or not needs_folder):
            # An agent's instructions take in another file as `@path`.
            name = path[0].removeprefix("@") if path[0].endswith((".md", ".mdc")) else path[0]
            found.add(start + path.end() - len(name), name, "path", setting)
        return " " * len(path[0])

    return PATH.sub(note, text) if "/" in text or _HAS_AN_ENDING.search(text) else text


def _read_variables(found: Collector, start: int, text: str, setting: Setting) -> None:
    for name in re.finditer(r"(?<![\w<-])[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+(?![\w*>]|_)", text):
        if not _PLACEHOLDER.match(name[0]):
            found.add(start + name.start(), name[0], "name", setting)


def _read_names(
    found: Collector,
    start: int,
    text: str,
    setting: Setting,
    example: CodeText | None = None,
    own: Collection[str] = (),
    *,
    is_any_text: bool = False,
) -> None:
    """`own` holds the names that an example makes up for itself. A block with no language may be any text."""
    arguments = _read_arguments(found, start, text, setting)
    for chain in _CHAIN.finditer(text):
        if example and example.surrounding(chain.start()) in ("comment", "prose"):
            continue
        owner = ""
        is_whole = setting == "span" and chain.start() == 0 and not _ASSIGNS_A_RESULT.match(text, chain.end())
        for word in _NAME.finditer(text, *chain.span("names")):
            name = word[0]
            form: Form = "member" if owner or chain["dot"] else "name"
            if form == "name" and text.startswith("(", word.end()):
                form = "call"
            is_telling = is_whole or form != "name" or is_distinctive(name) or (name[0].isupper() and not is_any_text)
            is_made_up = _PLACEHOLDER.match(name) or (form != "member" and name in own)
            is_variable = form == "name" and name[0].islower() and word.end() < chain.end()
            if len(name) > 2 and is_telling and not (is_made_up or is_variable) and word.start() not in arguments:
                found.add(start + word.start(), name, form, setting, owner=owner)
                if owner[:1].isupper() or (text.endswith(f"{owner}::", 0, word.start()) and owner):
                    found.add(start + word.start(), name, "qualified", setting, owner=owner)
            owner = name


def _read_arguments(found: Collector, start: int, text: str, setting: Setting) -> set[int]:
    """The names of arguments in calls. Returns their offsets."""
    offsets = set()
    position = 0
    while "(" in text and (call := _CALL.search(text, position)):
        position = call.start(2)
        receiver = re.search(r"(?:(\w+)\.)?$", text[max(0, call.start() - 40) : call.start()])
        flat = _NESTED.sub(lambda inner: " " * len(inner[0]), call[2])
        for keyword in _KEYWORD.finditer(flat):
            offsets.add(position + keyword.start(1))
            found.add(
                start + position + keyword.start(1),
                keyword[1],
                "argument",
                setting,
                owner=call[1],
                receiver=(receiver and receiver[1]) or "",
            )
    return offsets
