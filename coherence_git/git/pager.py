"""The pager that the user has chosen for git."""

import os
import subprocess
from pathlib import Path

from coherence_git.git.process import Git, encode

_NOT_FOUND = 127


def page(text: str) -> bool:
    """False when there is no pager, and the text has not been shown."""
    command = Git(Path.cwd()).text("var", "GIT_PAGER", ok=(0, 1, 128))
    if command in ("", "cat"):
        return False
    environment = {"LESS": "FRX", "LV": "-c", **os.environ}
    return subprocess.run(command, shell=True, input=encode(text), env=environment).returncode != _NOT_FOUND
