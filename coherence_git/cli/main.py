"""The entry point, and the one error boundary: an expected error is one line, and any other goes to the log."""

import io
import os
import signal
import sys
import time
from collections.abc import Sequence
from typing import NoReturn

from coherence_git.cli.plain import run_if_plain
from coherence_git.core.invocation import CommandExit, invoking
from coherence_git.core.output import print_json, say
from coherence_git.services.hooks.catch_up import WorkspaceOpener

_INTERRUPTED = 130
_PIPE_CLOSED = 141
_ECHO_SECONDS = 1


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    _hear_each_interrupt_once()
    sys.exit(run(sys.argv[1:]))


def _hear_each_interrupt_once() -> None:
    """Ctrl-C comes from the terminal, and again from git. The second must not break off the cleaning up."""
    quiet_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal quiet_until
        if time.monotonic() >= quiet_until:
            quiet_until = time.monotonic() + _ECHO_SECONDS
            raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit code."""
    try:
        try:
            with invoking(WorkspaceOpener()):
                if not run_if_plain(arguments):
                    from coherence_git.cli.root import parse_and_run

                    parse_and_run(arguments)
        finally:
            sys.stdout.flush()
    except CommandExit as done:
        return done.code
    except (KeyboardInterrupt, EOFError):
        say("git coherence: interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except Exception as error:
        return _report(error, wants_json="--json" in arguments)
    return 0


def _report(error: Exception, *, wants_json: bool) -> int:
    from coherence_git.core.failures import as_failure

    failure = as_failure(error)
    say(f"git coherence: {' '.join(str(failure).split())}")
    if wants_json:
        print_json({"error": failure.cause, "remedy": failure.remedy, "exit_code": failure.exit_code})
    return failure.exit_code
