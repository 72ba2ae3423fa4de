import os
import pty
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

GIT_COMPLETION = Path("/usr/share/bash-completion/completions/git")


def on_terminal(repo, *command, **variables):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "LINES": "20"} | variables
    process = subprocess.Popen(command, cwd=repo.path, env=environment, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as screen:
        while chunk := screen.read(4096):
            shown += chunk
    process.wait()
    return shown.decode()


def test_with_no_command_it_is_status_and_ends_with_what_to_run(repo):
    assert repo.run().out == repo.run("status").out
    assert repo.run().out.endswith("Next: git coherence question next\n")
    assert repo.json() == repo.json("status")


def test_colour_shows_only_on_a_terminal_that_wants_it(repo):
    assert "\x1b[" in on_terminal(repo, "git-coherence")
    assert "\x1b[" not in on_terminal(repo, "git-coherence", NO_COLOR="1") + repo.spawn("git-coherence").out


def test_long_output_goes_to_gits_pager(repo):
    repo.git("config", "core.pager", "sed s/^/paged:/")

    assert on_terminal(repo, "git-coherence", "help").startswith("paged:Usage")
    assert "paged:" not in on_terminal(repo, "git-coherence", "status")


def test_a_closed_pipe_is_no_error(repo):
    read_end, write_end = os.pipe()
    os.close(read_end)

    done = subprocess.run(["git-coherence", "status"], cwd=repo.path, stdout=write_end, stderr=subprocess.PIPE)

    os.close(write_end)
    assert (done.returncode, done.stderr) == (141, b"")


def test_the_interrupt_that_git_passes_on_does_not_break_off_the_cleaning_up(repo):
    script = """if True:
        import signal
        from coherence_git.cli import main

        def work(arguments):
            try:
                signal.raise_signal(signal.SIGINT)
            finally:
                signal.raise_signal(signal.SIGINT)
                print("cleaned up")

        signal.signal(signal.SIGINT, signal.default_int_handler)
        main.run_if_plain, main._ECHO_SECONDS = work, 600
        main.main()"""

    done = repo.spawn("python", "-c", script)

    assert (done.code, done.out, done.err) == (130, "cleaned up\n", "git coherence: interrupted\n")


def test_a_progress_bar_shows_on_a_terminal_and_not_in_a_pipe(repo):
    slow = "from coherence_git.util import progress as p; p._QUIET_SECONDS = -1\n"
    slow += "print(sum(p.with_progress(range(9), 'Adding')))"

    assert "Adding" in on_terminal(repo, "python", "-c", slow)
    piped = repo.spawn("python", "-c", slow)
    assert (piped.out, piped.err) == ("36\n", "")


@pytest.mark.parametrize(
    ("words", "typed", "expected"),
    [([], "ques", ["question"]), (["question", "list"], "--st", ["--status"]), (["question", "close"], "q", None)],
)
def test_completion_offers_commands_options_and_ids(repo, words, typed, expected):
    offered = repo.run("completion", "bash", "--typed", typed, "--", *words).out.split()

    assert offered == (expected or [repo.json("question", "next")["id"]])


@pytest.mark.skipif(not GIT_COMPLETION.exists(), reason="git's bash completion is not installed")
def test_gits_own_bash_completion_calls_ours(repo):
    script = f"""source {GIT_COMPLETION}; eval "$(git coherence completion bash)"
        COMP_WORDS=(git coherence show q-); COMP_CWORD=3; __git_wrap__git_main; echo "${{COMPREPLY[@]}}" """

    assert repo.spawn("bash", "-c", script).out.split() == [repo.json("question", "next")["id"]]


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_the_zsh_function_offers_ids(repo):
    script = """eval "$(git coherence completion zsh)"; compadd() { print -- ${@[2,-1]} }
        words=(coherence show q-); CURRENT=3; _git-coherence"""

    assert repo.spawn("zsh", "-fc", script).out.split() == [repo.json("question", "next")["id"]]
