"""Runs, as a call, a command for which a hook or a script has started Python.

Git and the hooks are real, and the command has their streams, folder and environment. It is spared the imports, which
take ten times as long as most commands.
"""

import contextlib
import marshal
import os
import socket
import socketserver
import sys
import tempfile
import threading
from pathlib import Path
from unittest import mock

from coherence_git.cli.main import run

STARTUP = Path(__file__).with_name("startup")


class _Command(socketserver.StreamRequestHandler):
    def handle(self):
        _, (given, out, err), *_ = socket.recv_fds(self.request, 1, 3)
        arguments, folder, environment, parent = marshal.loads(self.rfile.read())
        with (
            os.fdopen(given, encoding="utf-8") as stdin,
            os.fdopen(out, "w", 1, "utf-8", "backslashreplace") as stdout,
            os.fdopen(err, "w", 1, "utf-8", "backslashreplace") as stderr,
            mock.patch.multiple(sys, stdin=stdin, stdout=stdout, stderr=stderr),
            mock.patch.dict(os.environ, environment, clear=True),
            # The strict hooks read the command line of the git that started them.
            mock.patch.object(os, "getppid", lambda: parent),
            contextlib.chdir(folder),
        ):
            exit_code = run(arguments)
        self.wfile.write(bytes([exit_code]))


@contextlib.contextmanager
def listening():
    """Yields the environment variables under which a program's commands come here."""
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, socketserver.UnixStreamServer(f"{folder}/tool", _Command) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        paths = filter(None, (str(STARTUP), os.environ.get("PYTHONPATH")))
        yield {"PYTHONPATH": os.pathsep.join(paths), "COHERENCE_TEST_LISTENER": server.server_address}
        server.shutdown()
