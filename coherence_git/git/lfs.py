"""Git LFS: its pointers, the objects that this clone has, and asking the program to do its own work."""

import re
from pathlib import Path
from typing import NamedTuple

from coherence_git.git.objects import Unreadable
from coherence_git.git.repository import Repository
from coherence_git.util.digests import hex_digest

MAX_OBJECT_BYTES = 64 * 1024 * 1024
_MAX_POINTER_BYTES = 1024
_VERSION_LINE = b"version https://git-lfs.github.com/spec/v1"
_POINTER = rb"\r?\n(?:ext-\d[^\n]*\n)*oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,18})\s*"


class LfsObjectMissing(Unreadable):
    def __init__(self) -> None:
        super().__init__("its LFS object is not in this clone", "run `git lfs fetch`")


class LfsObjectTooLarge(Unreadable):
    def __init__(self) -> None:
        super().__init__(f"its LFS object is larger than the limit of {MAX_OBJECT_BYTES // 2**20} MiB")


class Pointer(NamedTuple):
    """What a commit holds in place of a large file."""

    sha256: str
    size: int


def parse_pointer(data: bytes) -> Pointer | None:
    if len(data) > _MAX_POINTER_BYTES or not data.startswith(_VERSION_LINE):
        return None
    match = re.fullmatch(_POINTER, data.removeprefix(_VERSION_LINE))
    return Pointer(match[1].decode(), int(match[2])) if match else None


def is_pointer(repo: Repository, blob: str | None) -> bool:
    if blob is None or (repo.objects.size(blob) or 0) > _MAX_POINTER_BYTES:
        return False
    return parse_pointer(repo.objects.read(blob) or b"") is not None


def pointer_to(content: bytes) -> bytes:
    """The blob that LFS commits for this content. It leaves a pointer and an empty file as they are."""
    if not content or parse_pointer(content):
        return content
    return b"%b\noid sha256:%b\nsize %d\n" % (_VERSION_LINE, hex_digest(content).encode(), len(content))


def resolved(repo: Repository, data: bytes) -> bytes:
    """The object that a pointer stands for, or any other blob as it is."""
    pointer = parse_pointer(data)
    if pointer is None:
        return data
    if pointer.size > MAX_OBJECT_BYTES:
        raise LfsObjectTooLarge
    file = storage_folder(repo) / "objects" / pointer.sha256[:2] / pointer.sha256[2:4] / pointer.sha256
    try:
        content = file.read_bytes() if file.stat().st_size == pointer.size else b""
    except OSError:
        content = b""
    if hex_digest(content) != pointer.sha256:
        raise LfsObjectMissing
    return content


def storage_folder(repo: Repository) -> Path:
    return repo.common_dir / (repo.config.get("lfs.storage") or "lfs")


def is_set_up(repo: Repository) -> bool:
    """Whether its filter is configured, and it has run in this repository."""
    has_filter = any(key.startswith("filter.lfs.") for key in repo.config)
    return has_filter and ("lfs.repositoryformatversion" in repo.config or has_objects(repo))


def has_objects(repo: Repository) -> bool:
    return any(storage_folder(repo).glob("objects/??/??/*"))


def install_its_hooks(repo: Repository) -> None:
    repo.git.run("lfs", "update")


def upload(repo: Repository, remote: str, hook_input: str) -> None:
    """What its pre-push hook does."""
    repo.git.text("lfs", "pre-push", remote, stdin=hook_input)
