"""The shipped JSON Schemas, and checking data against them.

fastjsonschema says yes or no quickly enough for a whole store; jsonschema, which is slow to import, explains a no.
"""

import json
from collections.abc import Callable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from coherence_git.util.display import listed, one_line

if TYPE_CHECKING:
    from jsonschema import ValidationError

_PACKAGE = Path(__file__).parents[1]
_MAX_PROBLEMS = 200


def shipped(folder: str) -> Path:
    """A wheel carries the folder inside the package; a checkout keeps it beside the package."""
    installed = _PACKAGE / folder
    return installed if installed.is_dir() else _PACKAGE.parent / folder


class SchemaProblem(NamedTuple):
    path: tuple[str | int, ...]
    message: str
    unknown_key: str | None = None

    def __str__(self) -> str:
        where = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in self.path)
        return f"{where.lstrip('.')}: {self.message}" if where else self.message


@cache
def schema_names(folder: str) -> frozenset[str]:
    files = (shipped("schemas") / folder).glob("*.schema.json")
    return frozenset(file.name.removesuffix(".schema.json") for file in files)


@cache
def load_schema(name: str) -> dict[str, Any]:
    """`schemas/NAME.schema.json`, with its references written out."""
    file = shipped("schemas") / f"{name}.schema.json"
    schema: dict[str, Any] = _inlined(json.loads(file.read_bytes()), file)
    return schema


def _inlined(node: Any, file: Path) -> Any:
    if isinstance(node, list):
        return [_inlined(item, file) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" not in node:
        return {key: _inlined(value, file) for key, value in node.items()}
    other, _, pointer = node["$ref"].partition("#")
    target_file = file.parent / other if other else file
    target = json.loads(target_file.read_bytes())
    target.pop("$schema", None)
    for part in pointer.split("/")[1:]:
        target = target[part]
    return _inlined(target, target_file)


@cache
def _compiled(name: str) -> Callable[[Any], Any]:
    import fastjsonschema

    schema = _without_remarks(load_schema(name))
    check: Callable[[Any], Any] = fastjsonschema.compile(schema, use_default=False, use_formats=False)
    return check


def _without_remarks(node: Any) -> Any:
    """The compiled code repeats each part of a schema for each way that it can fail, so less compiles sooner."""
    if isinstance(node, list):
        return [_without_remarks(item) for item in node]
    if not isinstance(node, dict):
        return node
    # A property that is called "description" has a schema, where a remark has text.
    kept = (key for key, value in node.items() if not (key == "description" and isinstance(value, str)))
    return {key: _without_remarks(node[key]) for key in kept}


def problems(name: str, value: Any) -> list[SchemaProblem]:
    """What is wrong with the value, up to a limit; empty when it is valid."""
    try:
        _compiled(name)(value)
    except (ValueError, TypeError) as refusal:
        import jsonschema

        errors = jsonschema.Draft7Validator(load_schema(name)).iter_errors(value)
        found = [_explain(error) for error in islice(errors, _MAX_PROBLEMS)]
        return found or [SchemaProblem((), str(refusal))]
    return []


def _explain(error: "ValidationError") -> SchemaProblem:
    schema: Any = error.schema
    path, shown = tuple(error.absolute_path), one_line(repr(error.instance), 60)
    if error.validator == "additionalProperties" and isinstance(error.instance, dict):
        known = list(schema.get("properties", {}))
        key = next(str(key) for key in error.instance if key not in known)
        return SchemaProblem(path, unknown_name(key, known), key)
    if error.validator in ("pattern", "oneOf", "anyOf") and "description" in schema:
        return SchemaProblem(
            path, f"{shown} is not {schema['description'][0].lower()}{schema['description'][1:].rstrip('.')}"
        )
    return SchemaProblem(path, one_line(error.message.replace(repr(error.instance), shown), 200))


def unknown_name(name: str, known: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, known, n=1)
    return f"{name!r} is unknown ({f'did you mean {close[0]!r}?' if close else f'known: {listed(known, 12)}'})"
