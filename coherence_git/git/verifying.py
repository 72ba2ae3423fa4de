"""Git's own verification of SSH signatures, against a given list of signers and nothing else."""

import tempfile
from collections.abc import Sequence

from coherence_git.git.process import pathspecs
from coherence_git.git.repository import Repository


def files_added_by_signers(repo: Repository, tip: str, folders: Sequence[str], allowed_signers: bytes) -> set[str]:
    """The files in these folders that a commit with a good signature added, anywhere in the tip's history."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(allowed_signers)
        file.flush()
        # Whatever keys this machine's own keyring trusts must not count.
        settings = (f"gpg.ssh.allowedSignersFile={file.name}", "gpg.openpgp.program=false", "gpg.x509.program=false")
        options = ("--full-history", "--no-merges", "--root", "--no-renames", "--diff-filter=A", "--name-only")
        log = repo.git.text(
            *(word for setting in settings for word in ("-c", setting)),
            *("log", "--format=%x00%G?", "--no-follow", *options, tip, "--"),
            *pathspecs(folders),
        )
    commits = (entry.split("\n") for entry in log.split("\0"))
    return {path for status, *paths in commits if status == "G" for path in paths if path}
