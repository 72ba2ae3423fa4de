"""Clients, whose content the repository holds, and the documents in which each says how to behave.

A repository has one voice guide for all of it, or one for each client under `clients/`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from types import MappingProxyType
from typing import TypedDict
from zoneinfo import ZoneInfo

from coherence_git.core.lesson_logs import is_log
from coherence_git.core.settings import SETTINGS_FILE, Settings, SettingsSection
from coherence_git.core.workspace import Workspace
from coherence_git.features.conduct.voice.places import find_guide, is_named_as_guide
from coherence_git.git.published import Encrypted, read_publishable
from coherence_git.git.snapshot import Snapshot
from coherence_git.text.encoding import decode_text
from coherence_git.util.display import listed
from coherence_git.util.errors import InputError
from coherence_git.util.limits import check_size
from coherence_git.util.patterns import matcher

DEFAULT_CLIENT = "default"
CLIENTS_FOLDER = "clients"
GUIDE_NAMES = ("voice.md", "VOICE.md", "brand-voice.md", "brand/voice.md", ".claude/voice.md")
MAX_GUIDE_BYTES = 512 * 1024
PROSE_SUFFIXES = (".md", ".mdx", ".markdown", ".txt", ".rst", ".adoc", ".asciidoc")
# Files that state how to write, or quote other people, and so hold the very words that are to be avoided.
_NOT_CONTENT = frozenset({
    "voice", "brand-voice", "soul", "agents", "claude", "identity", "learnings", "customers", "feedback",
    "license", "licence", "copying", "notice", "code_of_conduct", "robots", "cmakelists", "constraints",
})  # fmt: skip
_NOT_CONTENT_FOLDERS = frozenset({"checkpoints", "node_modules", "vendor", "third_party", "fixtures", "testdata"})
IDENTITY_NAMES = ("SOUL.md", "soul.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
FEEDBACK_NAMES = ("feedback.md",)
CUSTOMERS_NAME = "customers.md"
ENGAGEMENT_NAMES = ("engagement.csv", "engagement.tsv", "engagement.json")


class ClientOverrides(TypedDict, total=False):
    """One entry of `voice.clients` in the settings."""

    guide: str
    paths: Sequence[str]
    exclude: Sequence[str]
    messages: bool
    timezone: str
    channels: Mapping[str, Sequence[str]]


class VoiceSettings(SettingsSection):
    SECTION = "voice"

    guide: str | None = None
    paths: Sequence[str] = ()
    exclude: Sequence[str] = ()
    messages: bool = True
    timezone: str = "UTC"
    days: int = 7
    channels: Mapping[str, Sequence[str]] = MappingProxyType({})
    clients: Mapping[str, ClientOverrides] = MappingProxyType({})


@dataclass(frozen=True)
class Client:
    """Someone whose content the repository holds, with a voice guide of their own."""

    name: str
    guide: str
    """The path of its voice file. With `whole_repository`, one that may not exist."""
    timezone: str = "UTC"
    paths: Sequence[str] = ()
    """Patterns for its content. With none, the prose files that are not another client's."""
    exclude: Sequence[str] = ()
    messages: bool = True
    channels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    is_general: bool = True
    """Whether files and commits that belong to no other client are its own."""
    others: Sequence[str] = ()
    """The names of the other clients."""

    @property
    def zone(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            cause = f"{SETTINGS_FILE}: {self.timezone!r} is not a time zone"
            raise InputError(cause, "use a name such as Europe/Madrid") from None

    @property
    def folder(self) -> str:
        """Where its other documents are: empty, or ending in a slash."""
        return "" if self.name == DEFAULT_CLIENT else f"{CLIENTS_FOLDER}/{self.name}/"

    def owns(self, path: str) -> bool:
        """Whether this file is the client's content."""
        if path == self.guide or is_log(path) or is_named_as_guide(path) or self._is_excluded(path):
            return False
        file = PurePosixPath(path)
        if self.paths:
            return self._is_listed(path) and file.stem.lower() not in _NOT_CONTENT
        folders = file.parts[:-1]
        return _is_prose(file) and (self.name in folders or (self.is_general and set(self.others).isdisjoint(folders)))

    def channel_of(self, path: str) -> str | None:
        return next((name for name, matches in self._channels if matches(path)), None)

    @cached_property
    def _is_listed(self) -> Callable[[str], bool]:
        return matcher(self.paths)

    @cached_property
    def _is_excluded(self) -> Callable[[str], bool]:
        return matcher(self.exclude)

    @cached_property
    def _channels(self) -> list[tuple[str, Callable[[str], bool]]]:
        return [(name, matcher(patterns)) for name, patterns in self.channels.items()]


def _is_prose(file: PurePosixPath) -> bool:
    stem = file.stem.lower()
    is_set_aside = any(folder.startswith(".") or folder in _NOT_CONTENT_FOLDERS for folder in file.parts[:-1])
    is_about_writing = stem in _NOT_CONTENT or stem.startswith("requirements")
    return file.suffix.lower() in PROSE_SUFFIXES and not (is_set_aside or is_about_writing)


def find_clients(files: Snapshot, settings: Settings) -> list[Client]:
    """The clients that these files have a guide for, or that the settings name. Empty in most repositories."""
    voice = settings.section(VoiceSettings)
    guides = {name: _guide_in(files, f"{CLIENTS_FOLDER}/{name}/") for name in files.names_in(CLIENTS_FOLDER)}
    for name, given in voice.clients.items():
        guides[name] = given.get("guide") or guides.get(name) or f"{CLIENTS_FOLDER}/{name}/{GUIDE_NAMES[0]}"
    guides[DEFAULT_CLIENT] = voice.guide or guides.get(DEFAULT_CLIENT) or _guide_in(files, "")
    found = {name: guide for name, guide in sorted(guides.items()) if guide}
    return [_client(name, guide, voice, [other for other in found if other != name]) for name, guide in found.items()]


def whole_repository(settings: Settings) -> Client:
    """The client that stands for a repository with no guide, whose content other checks still read."""
    voice = settings.section(VoiceSettings)
    return _client(DEFAULT_CLIENT, voice.guide or GUIDE_NAMES[0], voice, [])


def choose_clients(clients: Sequence[Client], name: str | None) -> list[Client]:
    """The one with this name, or all of them."""
    chosen = [client for client in clients if name in (None, client.name)]
    if not clients:
        raise InputError(
            "this repository has no voice guide", "write voice.md or clients/NAME/voice.md, or set `voice.guide`"
        )
    if not chosen:
        raise InputError(f"there is no client {name!r}", f"choose from {listed([c.name for c in clients], 10)}")
    return chosen


def read_guide(files: Snapshot, client: Client, *, is_quoted: bool = True) -> str:
    """A guide whose words may be quoted in a record is read as git would publish it."""
    data = read_publishable(files, client.guide) if is_quoted else files.read(client.guide)
    if data is None:
        raise InputError(f"the voice guide {client.guide} does not exist", f"write it, or correct {SETTINGS_FILE}")
    check_size(len(data), client.guide, MAX_GUIDE_BYTES)
    return decode_text(data, client.guide)


def _client(name: str, guide: str, voice: VoiceSettings, others: Sequence[str]) -> Client:
    given = voice.clients.get(name, {})
    is_general = name == DEFAULT_CLIENT or not others
    return Client(
        name,
        guide,
        timezone=given.get("timezone", voice.timezone),
        paths=given.get("paths", voice.paths if is_general else ()),
        exclude=[*voice.exclude, *given.get("exclude", ())],
        messages=given.get("messages", voice.messages),
        channels={**voice.channels, **given.get("channels", {})},
        is_general=is_general,
        others=[other for other in others if other != DEFAULT_CLIENT],
    )


def _guide_in(files: Snapshot, folder: str) -> str | None:
    usual = (folder + name for name in GUIDE_NAMES if files.size(folder + name) is not None)
    return next(usual, None) or find_guide(files, folder)


_INSTRUCTIONS = {
    PurePosixPath(name).name.lower()
    for name in (*IDENTITY_NAMES, *FEEDBACK_NAMES, CUSTOMERS_NAME, "voice.md", ".coherence.yaml")
}


def every_client(workspace: Workspace, name: str | None = None) -> list[Client]:
    """The clients with a guide and the repository as a whole, which needs none; or the one with this name."""
    clients = find_clients(workspace.working_files(), workspace.settings)
    if all(client.name != DEFAULT_CLIENT for client in clients):
        clients.append(whole_repository(workspace.settings))
    return choose_clients(clients, name)


def one_client(workspace: Workspace, name: str | None) -> Client:
    """The one with this name, or the only one that has a guide."""
    clients = choose_clients(find_clients(workspace.working_files(), workspace.settings), name)
    if len(clients) > 1:
        raise InputError("this repository has several clients", "name one with --client")
    return clients[0]


def documents_of(files: Snapshot, client: Client, names: Sequence[str]) -> list[str]:
    """Those of the client's that exist. Where a file system ignores case, two names can be one file."""
    found: dict[str, str] = {}
    for path in (client.folder + name for name in names):
        if files.size(path) is not None:
            found.setdefault(path.lower(), path)
    return list(found.values())


def rules_document(files: Snapshot, client: Client) -> str:
    """Where a new rule goes: the client's own identity file, or else the repository's."""
    if own := documents_of(files, client, IDENTITY_NAMES):
        return own[0]
    return next((name for name in IDENTITY_NAMES if files.size(name) is not None), "AGENTS.md")


def read_document(files: Snapshot, path: str, *, is_quoted: bool = True) -> str:
    """Empty when there is no such file. One whose words may be quoted in a record is read as git would publish it."""
    data = (read_publishable(files, path) if is_quoted else files.read(path)) or b""
    check_size(len(data), path, MAX_GUIDE_BYTES)
    return decode_text(data, path)


def read_unless_encrypted(files: Snapshot, path: str) -> str:
    """For one source among several, which should not keep the others from being read."""
    try:
        return read_document(files, path)
    except Encrypted:
        return ""


def is_instruction(path: str, client: Client) -> bool:
    """Whether the file states rules, and so holds the very words that they forbid."""
    is_named = is_log(path) or is_named_as_guide(path) or PurePosixPath(path).name.lower() in _INSTRUCTIONS
    return is_named or path == client.guide
