"""What a source file is made of, in terms that are the same for every language."""

from collections.abc import Iterator
from enum import Enum
from typing import Literal, NamedTuple, TypeAlias

DefinitionKind: TypeAlias = Literal[
    "function", "method", "macro", "class", "interface", "struct", "enum", "type", "module",
    "constant", "variable", "field", "case",
]  # fmt: skip
CALLABLE_KINDS = frozenset({"function", "method", "macro"})
TYPE_KINDS = frozenset({"class", "interface", "struct", "enum", "type"})
VALUE_KINDS = frozenset({"constant", "variable", "field", "case"})


class Role(Enum):
    """What a token is."""

    NAME = "name"
    MEMBER = "member"
    """A name that belongs to something else: `b` in `a.b`, in `f(b=1)` and in `{b: 1}`."""
    STRING = "string"
    NUMBER = "number"
    MARK = "mark"
    """A keyword, an operator or a bracket."""
    GROUP = "group"
    """The start or end of a block or an operation. It stands for layout with a meaning, such as Python's indents."""
    COMMENT = "comment"
    """Docstrings too."""
    ANNOTATION = "annotation"
    """Part of a type hint, or of a note for the compiler such as `@Override`."""

    # Tokens are keys very often, and an enumeration's own hash is written in Python.
    __hash__ = object.__hash__


NOT_CODE = (Role.COMMENT, Role.ANNOTATION)
_NAMES = (Role.NAME, Role.MEMBER)


class Token(NamedTuple):
    """The smallest piece of code. Its text is the same however a formatter would write it."""

    text: str
    """For a string, without its quotes."""
    role: Role
    line: int
    start: int
    end: int
    """With `start`, the characters of the file that it was read from."""

    @property
    def is_code(self) -> bool:
        return self.role not in NOT_CODE

    @property
    def is_name(self) -> bool:
        return self.role in _NAMES


class Parameter(NamedTuple):
    """One parameter of a function."""

    name: str
    default: str | None = None
    """As it is written."""
    takes_any: bool = False
    """True of `*args`, `**kwargs`, `...rest` and their like."""


class Definition(NamedTuple):
    """A name that a file defines. The variables of a function are left out."""

    name: str
    owner: str
    """The definitions around it, joined by dots. A Go or Rust method is owned by its type."""
    kind: DefinitionKind
    first: int
    last: int
    """With `first`, its lines, which take in its decorators and not its comment."""
    line: int
    """The line of its name."""
    is_public: bool = True
    is_local: bool = False
    """Whether it is inside a function."""
    value: str | None = None
    """What a constant, variable or field is set to, as it is written."""
    parameters: tuple[Parameter, ...] = ()
    bases: tuple[str, ...] = ()
    """The last names of the types that it extends or implements."""

    @property
    def full_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def lines(self) -> tuple[int, int]:
        return self.first, self.last


class Import(NamedTuple):
    """One thing that a file imports."""

    module: str
    """As the language writes it: `..pkg.mod`, `./util`, `net/http`, `crate::walk`, `java.util`."""
    name: str
    """What is taken from the module: empty for the module itself, `*` for everything."""
    alias: str
    """The name that it is given here, if that is another."""
    line: int


class Reference(NamedTuple):
    """A use of a name."""

    name: str
    qualifier: str
    """The names before it, joined by dots: `os.path` for `join` in `os.path.join`."""
    line: int
    is_call: bool


class Compound(NamedTuple):
    """A statement with a body, such as an `if` with all of its branches."""

    keyword: str
    first: int
    last: int


class PatternMatch(NamedTuple):
    """Code that fits a structural pattern."""

    first: int
    last: int
    text: str


class Outline(NamedTuple):
    """What a file defines and imports. It is small enough to cache for every blob."""

    definitions: tuple[Definition, ...] = ()
    """In the order of the file. A name that is defined twice is listed twice."""
    imports: tuple[Import, ...] = ()
    is_parsed: bool = False
    """False where there is no grammar, or the file does not fit it. Such a file may define anything."""

    def named(self, name: str) -> list[Definition]:
        """`send` and `Client.send` both name `net.Client.send`. A whole name is preferred to the end of one."""
        whole = [each for each in self.definitions if each.full_name == name]
        return whole or [each for each in self.definitions if each.full_name.endswith(f".{name}")]

    def around(self, first: int, last: int) -> Iterator[Definition]:
        """The definitions that hold all of these lines, outermost first."""
        return (each for each in self.definitions if each.first <= first and last <= each.last)
