"""`import` and `export`: between the store and a folder that holds `.claude/coherence/` and `checkpoints/`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from coherence_git.core.import_filter import ImportFilter
from coherence_git.core.sources import MAX_SOURCE_BYTES
from coherence_git.core.workspace import Workspace
from coherence_git.features.checkpoints import transfer as checkpoints
from coherence_git.git.files import path_inside, refuse_outward_links, replace_file
from coherence_git.services.transfer.export import EMPTY_FOLDERS, export_tree
from coherence_git.services.transfer.layout import FOLDER, GENERATED_MARK, STATE_FILE
from coherence_git.services.transfer.load import import_tree
from coherence_git.text.data import parse_json_values
from coherence_git.text.encoding import decode_text
from coherence_git.util.digests import hex_digest
from coherence_git.util.display import counted, listed
from coherence_git.util.errors import InputError
from coherence_git.util.schemas import problems

_SIGNS_OF_A_TREE = (STATE_FILE, "understanding.md", "surface-map.md", "questions", "decisions")
Warn = Callable[[str], None]


def import_folder(workspace: Workspace, top: Path, warn: Warn, wanted: ImportFilter) -> dict[str, int]:
    """`top` is a project's folder, or either of the two folders itself. Counts what was new, by kind."""
    refuse_outward_links(top)
    if not top.is_dir():
        raise InputError(f"{top} is not a folder", f"name a folder that holds {FOLDER}/ or checkpoints/")
    tree = _find_tree(top)
    files = _files_of(tree, wanted) if tree else {}
    state, damage = _parse_state(files.get(STATE_FILE))
    with workspace.write():
        added = checkpoints.import_folder(workspace, top, warn, wanted)
        if not (tree or added):
            raise InputError(f"{top} holds neither a {FOLDER} tree nor checkpoints", "check the path")
        added |= import_tree(workspace, files, state, warn)
    if tree:
        _remember_what_is_held(workspace, tree.resolve(), files, warn)
    if tree and damage:
        try:
            backup = _set_aside(workspace, tree / STATE_FILE)
            replace_file(tree / STATE_FILE, export_tree(workspace)[STATE_FILE])
            warn(f"{damage}. It was set aside as {backup.name}, and rebuilt from the folders.")
        except OSError:
            warn(f"{damage}. It was passed over, and cannot be rebuilt there: the folder is read-only.")
    return added


def export_folder(workspace: Workspace, top: Path, warn: Warn, *, force: bool = False) -> list[str]:
    """Write both layouts. A file that this clone has neither written nor imported is replaced only with `force`."""
    if top.exists() and not top.is_dir():
        raise InputError(f"{top} is not a folder", "name a folder to export into")
    named = {f"{FOLDER}/{name}": data for name, data in export_tree(workspace).items()}
    named |= checkpoints.export_files(workspace)
    files = {path_inside(top, name): data for name, data in named.items()}
    state = path_inside(top, f"{FOLDER}/{STATE_FILE}")
    damage = _parse_state(state.read_bytes())[1] if state.is_file() else None
    foreign = [
        str(file.relative_to(top.resolve()))
        for file, data in files.items()
        if file != state and file.is_file() and file.read_bytes() != data and not _is_known(workspace, file)
    ]
    if foreign and not force:
        cause = f"{counted(len(foreign), 'file')} in {top} would be overwritten: {listed(foreign)}"
        raise InputError(cause, "import them first, move them away, or pass --force")
    if damage:
        warn(f"{damage}. It was set aside as {_set_aside(workspace, state).name}.")
    # A question that has been answered since the last export has moved to another folder.
    for folder in (FOLDER, "checkpoints", "eval"):
        for file in path_inside(top, folder).rglob("*"):
            if file not in files and not file.is_symlink() and file.is_file() and _is_known(workspace, file):
                file.unlink()
    for folder in EMPTY_FOLDERS:
        path_inside(top, f"{FOLDER}/{folder}").mkdir(parents=True, exist_ok=True)
    for file, data in files.items():
        replace_file(file, data)
    _remember(workspace, files)
    return sorted(named)


def _find_tree(top: Path) -> Path | None:
    """The `.claude/coherence/` tree in this folder, which may be the folder itself."""
    for folder in (top / FOLDER, top / "coherence", top):
        if any((folder / sign).exists() for sign in _SIGNS_OF_A_TREE):
            return folder
    return top / FOLDER if (top / FOLDER).is_dir() else None


def _files_of(tree: Path, wanted: ImportFilter) -> dict[str, bytes]:
    refuse_outward_links(tree)
    files = {file.relative_to(tree).as_posix(): file for file in wanted.files_in(tree)}
    return {
        name: wanted.read(file, MAX_SOURCE_BYTES)
        for name, file in files.items()
        if "checkpoints" not in name.split("/") and STATE_FILE + "." not in name
    }


def _parse_state(data: bytes | None) -> tuple[Mapping[str, Any], str | None]:
    """The state file's content, or why it is corrupt."""
    if data is None:
        return {}, None
    try:
        values = [value for _, value in parse_json_values(decode_text(data, STATE_FILE), STATE_FILE)]
    except InputError as error:
        return {}, error.cause
    found = problems("state", values[0] if len(values) == 1 else values)
    return ({}, f"{STATE_FILE} is corrupt ({found[0]})") if found else (values[0], None)


def _set_aside(workspace: Workspace, file: Path) -> Path:
    return file.rename(file.with_name(f"{file.name}.bak-{workspace.now():%Y%m%d-%H%M%S}"))


def _remember(workspace: Workspace, files: Mapping[Path, bytes]) -> None:
    """Note that the store holds all that is in these files, so that an export may replace them."""
    digests = {str(file): hex_digest(data) for file, data in files.items()}
    workspace.store.index.remember("transferred", digests)


def _remember_what_is_held(workspace: Workspace, tree: Path, files: Mapping[str, bytes], warn: Warn) -> None:
    """An export replaces or removes what is remembered, so a file that was passed over must not be."""
    held = set(map(_comparable, export_tree(workspace).values()))
    taken = {
        tree / name: data
        for name, data in files.items()
        if _comparable(data) in held or data.startswith(GENERATED_MARK.encode())
    }
    _remember(workspace, taken)
    visible = (name for name, data in files.items() if data.strip() and not Path(name).name.startswith("."))
    if left := [name for name in visible if not _is_known(workspace, tree / name)]:
        warn(f"Not taken in, since a record is never edited and one is there already: {listed(left)}.")


def _comparable(data: bytes) -> str | bytes:
    """Its text, which is the same in any encoding; or its bytes, if it is not text."""
    try:
        return decode_text(data, "")
    except InputError:
        return data


def _is_known(workspace: Workspace, file: Path) -> bool:
    """Whether the store holds all that is in this file."""
    digest = workspace.store.index.recall("transferred", str(file))
    return bool(digest and digest == hex_digest(file.read_bytes()))
