"""What a file defines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ast_grep_py import SgNode

from coherence_git.syntax.languages import Form, Language
from coherence_git.syntax.model import CALLABLE_KINDS, TYPE_KINDS, VALUE_KINDS, Definition, DefinitionKind
from coherence_git.syntax.nodes import find_kinds, follow, lines_of, names_in, text_at
from coherence_git.syntax.parameters import bound_names, declared_name, last_names, parameter_list, read_parameters

MAX_VALUE_CHARACTERS = 2000
_HEADER_CHARACTERS = 400
_MAX_OBJECT_DEPTH = 3
_OWN_FIELD = re.compile(r"(?:self\.|this\.|@)(#?\w+)")
_EXPORT = re.compile(r"(?:module\.)?exports\.([\w$]+)")
_DOTTED = re.compile(r"[\w$]+(?:\.[\w$]+)+")
_KIND_BY_KEYWORD: dict[str, DefinitionKind] = {
    "struct": "struct", "struct_type": "struct", "enum": "enum",
    "interface": "interface", "interface_type": "interface",
}  # fmt: skip
_DECORATED_BESIDE = ("Rust", "JavaScript", "TypeScript")
_UNPACKING = ("pattern_list", "tuple_pattern", "object_pattern", "array_pattern", "left_assignment_list")


class _Scope(NamedTuple):
    """A definition or a nameless function that the walk is inside."""

    end: int
    name: str = ""
    """The owner of what is defined in it."""
    kind: str = "module"
    is_in_function: bool = False
    type_name: str = ""
    """That of the innermost type."""
    is_public: bool = True


class _Name(NamedTuple):
    name: str
    line: int
    owner: str = ""
    """Where the name itself says whose it is, as `Client::send` does."""


class DefinitionReader:
    """Finds the definitions of one file."""

    def __init__(self, language: Language, text: str, root: SgNode, *, in_full: bool = True) -> None:
        """Unless `in_full`, each definition is public, and has no parameters or bases."""
        self._in_full = in_full
        self._language = language
        self._text = text
        self._root = root
        self._exported = _exported_names(root) if in_full and language.visibility == "export" else set()

    def read(self) -> Iterator[Definition]:
        forms, scopes = self._language.forms, [_Scope(len(self._text) + 1)]
        own_fields = set()
        for node in find_kinds(self._root, {*forms, *self._language.closures}):
            place = node.range()
            while scopes[-1].end <= place.start.index:
                scopes.pop()
            scope, form = scopes[-1], forms.get(node.kind())
            if form is None:
                scopes.append(scope._replace(end=place.end.index, kind="function", is_in_function=True))
            elif field := self._own_field(node, form, scope):
                if field.full_name not in own_fields:
                    own_fields.add(field.full_name)
                    yield field
            elif scope.is_in_function and form.kind in VALUE_KINDS and not self._is_function(node, form):
                continue
            elif found := list(self._definitions(node, form, scope)):
                is_extension = form.kind == "extension" or follow(node, "@extension")
                yield from () if is_extension else found
                if node.kind() != "enum_body":
                    scopes.append(self._scope_of(found[0], node, scope))

    def _scope_of(self, definition: Definition, node: SgNode, outer: _Scope) -> _Scope:
        is_type = definition.kind in TYPE_KINDS or definition.kind == "module"
        # What a trait declares is as public as the trait, wherever it is implemented.
        kind = "interface" if node.kind() == "impl_item" and node.field("trait") else definition.kind
        is_transparent = node.kind() in ("type_definition", "declaration") or definition.name == "exports"
        return _Scope(
            node.range().end.index,
            outer.name if is_transparent else definition.full_name,
            outer.kind if is_transparent else kind,
            outer.is_in_function or definition.kind in CALLABLE_KINDS,
            definition.full_name if is_type else outer.type_name or definition.owner,
            definition.is_public or node.kind() == "impl_item",
        )

    def _own_field(self, node: SgNode, form: Form, scope: _Scope) -> Definition | None:
        """`self.name = value`, in a method."""
        is_assignment_in_method = form.name == "left" and scope.type_name and scope.is_in_function
        field = _OWN_FIELD.fullmatch(text_at(node, form.name)) if is_assignment_in_method else None
        if field is None:
            return None
        first, last = lines_of(node)
        value = text_at(node, form.value)[:MAX_VALUE_CHARACTERS] or None
        return Definition(field[1], scope.type_name, "field", first, last, first, field[1][0] not in "_#", value=value)

    def _is_function(self, node: SgNode, form: Form) -> bool:
        """Whether it gives a name to a nameless function."""
        values = follow(node, form.value)
        return bool(values) and values[0].kind() in self._language.closures and node.kind() != "pair"

    def _definitions(self, node: SgNode, form: Form, scope: _Scope) -> Iterator[Definition]:
        if not _defines_something(node, scope):
            return
        names = [name for part in follow(node, form.name) for name in _names(part, form)]
        values = _values(node, form, len(names))
        whole = self._with_wrappers(node)
        for name, value in zip(names, values, strict=True):
            owner = ".".join(filter(None, (scope.name, name.owner or _first_name(follow(node, form.owner)))))
            header = self._header(whole, node, form) if self._in_full or form.kind in VALUE_KINDS else set()
            kind = self._kind(node, form, name.name, value, header)
            if kind == "function" and (scope.kind in TYPE_KINDS or (owner and owner != scope.name)):
                kind = "method"
            elif kind == "variable" and scope.kind in TYPE_KINDS:
                kind = "field"
            first, last = (name.line, name.line) if node.kind() == "enum_body" else self._lines(whole)
            written = value.text().strip()[:MAX_VALUE_CHARACTERS] if value and kind in VALUE_KINDS else None
            if not self._in_full:
                yield Definition(name.name, owner, kind, first, last, name.line, True, scope.is_in_function, written)
                continue
            function = value if value and kind in CALLABLE_KINDS else node
            yield Definition(
                name.name,
                owner,
                kind,
                first,
                last,
                name.line,
                self._is_public(name, kind, header, scope, node),
                scope.is_in_function,
                written,
                () if kind in VALUE_KINDS else read_parameters(function, form.parameters),
                last_names([base for route in form.bases.split("|") for base in follow(node, route)]),
            )

    def _with_wrappers(self, node: SgNode) -> SgNode:
        while (parent := node.parent()) and parent.kind() in self._language.wrappers:
            node = parent
        return node

    def _lines(self, node: SgNode) -> tuple[int, int]:
        """Rust's attributes and the decorators of a TypeScript method stand beside the node that they belong to."""
        first, last = lines_of(node)
        while (
            self._language.name in _DECORATED_BESIDE
            and (before := node.prev())
            and before.kind() in ("attribute_item", "decorator")
        ):
            node, first = before, lines_of(before)[0]
        return first, last

    def _header(self, whole: SgNode, node: SgNode, form: Form) -> set[str]:
        """The words before the name, such as `export` and `const`."""
        end = follow(node, form.name)[0].range().start.index
        start = max(whole.range().start.index, end - _HEADER_CHARACTERS)
        return set(re.findall(r"pub\(|\w+", re.sub(r'"[^"\n]*"', "", self._text[start:end])))

    def _kind(self, node: SgNode, form: Form, name: str, value: SgNode | None, header: set[str]) -> DefinitionKind:
        if form.kind == "extension":
            return "class"
        if form.kind in TYPE_KINDS:
            keywords = (_KIND_BY_KEYWORD.get(child.kind()) for child in node.children())
            return next(filter(None, keywords), form.kind)
        if form.kind not in ("variable", "field"):
            return form.kind
        if (value and value.kind() in self._language.closures) or parameter_list(node, "parameters"):
            return "function"
        if value and value.kind() == "class":
            return "class"
        is_constant = "const" in header or {"static", "final"} <= header or name.isupper()
        return "constant" if is_constant and node.kind() != "pair" else form.kind

    def _is_public(self, name: _Name, kind: DefinitionKind, header: set[str], scope: _Scope, node: SgNode) -> bool:
        if scope.is_in_function or header & {"private", "protected", "fileprivate"}:
            return False
        match self._language.visibility:
            case "underscore":
                return not name.name.startswith("_") or name.name.endswith("__")
            case "capital":
                return name.name[0].isupper()
            case "export" if scope.name or name.owner:
                return name.name[0] not in "_#" and (scope.is_public or bool(name.owner))
            case "export":
                is_assigned = node.kind() == "pair" or node.text().startswith(("exports", "module.exports"))
                return "export" in header or name.name in self._exported or is_assigned
            case "private unless said":
                return bool(header & {"pub", "public", "open"}) or kind == "case" or scope.kind == "interface"
        if self._language.name == "Ruby":
            sections = (each.text() for each in node.prev_all() if each.kind() == "identifier")
            return kind != "method" or next(sections, "public") not in ("private", "protected")
        is_file_local = self._language.name in ("C", "C++") and "static" in header and scope.kind == "module"
        return not is_file_local and "internal" not in header


def _defines_something(node: SgNode, scope: _Scope) -> bool:
    """Some kinds of node are definitions only in some places."""
    kind = node.kind()
    if kind == "call":
        return text_at(node, "method").startswith("attr_")
    if kind.endswith("_specifier"):
        return node.field("body") is not None
    if kind == "class_parameter":
        return bool(follow(node, "@binding_pattern_kind"))
    if kind == "pair":
        return _is_in_named_object(node) and scope.name.count(".") < _MAX_OBJECT_DEPTH
    # A shell command may set a variable for itself alone.
    return not (kind == "variable_assignment" and (parent := node.parent()) and parent.kind() == "command")


def _is_in_named_object(pair: SgNode) -> bool:
    holders = (each.kind() for each in pair.ancestors())
    holder = next((kind for kind in holders if kind not in ("object", "as_expression", "satisfies_expression")), "")
    return holder in ("variable_declarator", "assignment_expression", "pair", "public_field_definition")


def _names(part: SgNode, form: Form) -> Iterator[_Name]:
    part = declared_name(part)
    text, line = part.text(), lines_of(part)[0]
    if form.kind == "extension":
        yield _Name(_first_name([part]) or text, line)
    elif text.isascii() and text.isidentifier() and part.kind().endswith("identifier"):
        yield _Name(text, line)
    elif part.kind() in _UNPACKING or part.kind() == "pattern":
        yield from (_Name(name, line) for name in bound_names(part))
    elif exported := _EXPORT.fullmatch(text):
        yield _Name(exported[1], line)
    elif text == "module.exports":
        yield _Name("exports", line)
    elif "::" in text or (part.kind() == "member_expression" and _DOTTED.fullmatch(text)):
        owner, _, name = re.sub(r"<.*?>", "", text).replace("::", ".").replace(".prototype", "").rpartition(".")
        yield _Name(name, line, owner)
    elif name := text.strip("\"'`").lstrip("$:" if part.kind() in ("variable_name", "simple_symbol") else ""):
        is_elsewhere = form.name == "left" and not re.fullmatch(r"[\w$]+", name)
        yield from () if is_elsewhere else [_Name(name, line)]


def _values(node: SgNode, form: Form, count: int) -> list[SgNode | None]:
    """One for each name. `a, b = 1, 2` has a value for each, and `a, b = pair` for neither."""
    values = follow(node, form.value)
    if len(values) == 1 and values[0].kind() in ("expression_list", "right_assignment_list"):
        listed = [child for child in values[0].children() if child.is_named()]
        values = listed if len(listed) == count else values
    return list(values) if len(values) == count else [None] * count


def _first_name(nodes: list[SgNode]) -> str:
    """Of a type: `Stack` for `*Stack[T]` and for `&'a util::Stack<T>`."""
    names = [name for node in nodes for name in names_in(node)]
    return next((name.text() for name in names if name.kind() == "type_identifier"), "")


def _exported_names(root: SgNode) -> set[str]:
    """Those that JavaScript exports apart from their definitions: `export { a }` and `module.exports = { a }`."""
    exports = [each for each in follow(root, "@export_statement") if not each.field("source")]
    lists = [part for each in exports for part in follow(each, "@export_clause/@export_specifier/name|value")]
    for assignment in follow(root, "@expression_statement/@assignment_expression"):
        if text_at(assignment, "left").startswith(("module.exports", "exports")):
            lists += follow(assignment, "right")
    plain = (part for part in lists if part.kind() in ("identifier", "object"))
    return {name.text() for part in plain for name in names_in(part)}
