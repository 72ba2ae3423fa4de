"""Objects through git's own plumbing. It starts in milliseconds and knows every repository format."""

import subprocess
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from coherence_git.git.objects import FILE_MODE, NewCommit, ObjectStore, is_object_id
from coherence_git.git.process import Git, GitError, encode

# fast-import needs a branch to build on. Resetting it at the end keeps the ref from ever being written.
_SCRATCH_REF = b"refs/coherence/import"
_BAD_USAGE = 129
# Records hardly shrink at a higher level of compression.
_IMPORT = ("-c", "pack.compression=1", "fast-import", "--quiet", "--done")
# Git sets up zlib for each object. Without this, glibc hands that memory back to the kernel each time.
_IMPORT_ENVIRONMENT = {"MALLOC_TRIM_THRESHOLD_": str(16 * 1024 * 1024)}


class PlumbingObjects(ObjectStore):
    def __init__(self, git: Git, object_format: str) -> None:
        super().__init__(object_format)
        self._git = git
        self._reader: subprocess.Popen[bytes] | None = None
        self._reading = threading.Lock()

    def read(self, oid: str) -> bytes | None:
        answer = self._ask("contents", oid)
        return answer[1] if answer else None

    def size(self, oid: str) -> int | None:
        answer = self._ask("info", oid)
        return answer[0] if answer else None

    def _ask(self, command: str, oid: str) -> tuple[int, bytes] | None:
        if not is_object_id(oid):
            return None
        with self._reading:
            if self._reader is None:
                self._reader = self._git.start("cat-file", "--batch-command", stderr=subprocess.DEVNULL)
            requests, replies = self._reader.stdin, self._reader.stdout
            assert requests and replies
            with suppress(BrokenPipeError):
                requests.write(f"{command} {oid}\n".encode())
                requests.flush()
            header = replies.readline().split()
            if not header:
                # Git dies, rather than answering "missing", when a promised object cannot be fetched.
                status = self._reader.wait()
                self.close()
                if status == _BAD_USAGE:
                    self._git.require_supported()
            if len(header) != 3:
                return None
            size = int(header[2])
            if command == "info":
                return size, b""
            data = replies.read(size)
            replies.read(1)
            return size, data

    def write_commits(self, parent: str | None, commits: Iterable[NewCommit]) -> str:
        with self._git.with_environment(**_IMPORT_ENVIRONMENT).start(*_IMPORT) as process:
            assert process.stdin
            with suppress(BrokenPipeError):
                process.stdin.writelines(_import_stream(parent, commits))
            stdout, stderr = process.communicate()
        if process.returncode:
            raise GitError("fast-import", process.returncode, stderr)
        return stdout.decode().strip()

    def close(self) -> None:
        if self._reader is not None:
            self._reader.communicate()
            self._reader = None


def _import_stream(parent: str | None, commits: Iterable[NewCommit]) -> Iterator[bytes]:
    spelled = cache(lambda author: encode(str(author)))
    for commit in commits:
        yield b"commit %b\nmark :1\ncommitter %b\n" % (_SCRATCH_REF, spelled(commit.author))
        yield _data(encode(commit.message))
        if parent:
            yield b"from %b\n" % parent.encode()
            parent = None
        for merged in commit.merges:
            yield b"merge %b\n" % merged.encode()
        for path, content in commit.files.items():
            if content is None:
                yield b"D %b\n" % _quoted(path)
            elif isinstance(content, str):
                yield b"M %b %b %b\n" % (FILE_MODE.encode(), content.encode(), _quoted(path))
            else:
                yield b"M %b inline %b\n%b" % (FILE_MODE.encode(), _quoted(path), _data(content))
    yield b"\nget-mark :1\nreset %b\n\ndone\n" % _SCRATCH_REF


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


def _quoted(path: str) -> bytes:
    return b'"%b"' % encode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
