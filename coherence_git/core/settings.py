"""Team settings: `.coherence.yaml`, each section checked against `schemas/settings/SECTION.schema.json`."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, TypeVar

from coherence_git.util.errors import InputError
from coherence_git.util.limits import check_size
from coherence_git.util.schemas import load_schema, problems, schema_names, unknown_name

SETTINGS_FILE = ".coherence.yaml"
MAX_SETTINGS_BYTES = 256 * 1024


class SettingsSection:
    """A subclass names its section, and has an attribute with the default for each of the section's keys."""

    SECTION: ClassVar[str]

    def __init__(self, **given: object) -> None:
        vars(self).update(given)


SectionT = TypeVar("SectionT", bound=SettingsSection)


class Settings(NamedTuple):
    """The validated contents of `.coherence.yaml`. Each feature reads its own section."""

    values: Mapping[str, Mapping[str, Any]] = MappingProxyType({})

    def section(self, kind: type[SectionT]) -> SectionT:
        return kind(**self.values.get(kind.SECTION, {}))


def parse_settings(data: bytes, name: str = SETTINGS_FILE) -> Settings:
    from coherence_git.text.data import parse_yaml
    from coherence_git.text.encoding import decode_text

    check_size(len(data), name, MAX_SETTINGS_BYTES)
    text = decode_text(data, name)
    sections = {section: load_schema(f"settings/{section}") for section in schema_names("settings")}
    document = parse_yaml(text, name, schema={"properties": sections})
    if document is None:
        return Settings()
    if not isinstance(document, dict):
        raise InputError(f"{name} is not a mapping of sections", "write it as `section:` with indented `key: value`")
    values = {}
    for section, given in document.items():
        if section not in schema_names("settings"):
            message = unknown_name(str(section), sorted(schema_names("settings")))
            raise _refusal(name, text, (str(section),), f"the setting {message}")
        # A key with nothing after it is one whose lines have been commented out.
        values[section] = (
            {k: _whole(v) for k, v in given.items() if v is not None} if isinstance(given, dict) else given
        )
        if given is None:
            del values[section]
        elif found := problems(f"settings/{section}", values[section]):
            problem = found[0]._replace(path=(section, *found[0].path))
            raise _refusal(name, text, (*problem.path, problem.unknown_key or ""), str(problem))
    return Settings(values)


def _whole(value: Any) -> Any:
    """JSON Schema takes 3.0 for an integer, and `range` does not."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _refusal(name: str, text: str, path: tuple[str | int, ...], message: str) -> InputError:
    import yaml

    node, line = yaml.compose(text, yaml.SafeLoader), 1
    for part in path:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        key, node = next(((key, value) for key, value in pairs if key.value == part), (None, None))
        line = key.start_mark.line + 1 if key else line
    return InputError(f"{name}:{line}: {message}", "correct or remove that setting")
