"""Python runs this as it starts. If it was started for the tool, it hands the command to the test, and waits."""

import os
import sys


def tool_arguments():
    """As a hook or the executable gives them. None for any other program."""
    words = sys.orig_argv[1:]
    if words[:3] == ["-P", "-m", "coherence_git"]:
        return words[3:]
    return words[1:] if words and words[0].endswith("/git-coherence") else None


def hand_over(address, arguments):
    import marshal
    import socket

    with socket.socket(socket.AF_UNIX) as test:
        test.connect(address)
        socket.send_fds(test, [b"."], [0, 1, 2])
        test.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ), os.getppid())))  # noqa: PTH109
        test.shutdown(socket.SHUT_WR)
        exit_code = test.recv(1)
    os._exit(exit_code[0] if exit_code else 3)


arguments = tool_arguments()
# What the tool itself starts is not handed over, since the test is busy by then. Nor is the detached worker.
if (
    arguments is not None
    and (address := os.environ.pop("COHERENCE_TEST_LISTENER", ""))
    and arguments != ["hook", "work"]
):
    hand_over(address, arguments)
