"""The rules after an agent's edit. Most edits can break none, and need nothing that runs a check."""

from collections.abc import Iterable
from contextlib import suppress

from coherence_git.core.diagnostic import Diagnostic
from coherence_git.core.workspace import Workspace
from coherence_git.features.rules.catalog import catalog_before_commit
from coherence_git.text.encoding import decode_text
from coherence_git.util.errors import InputError
from coherence_git.util.limits import MAX_FILE_BYTES


def after_edit(workspace: Workspace, path: str) -> Iterable[Diagnostic]:
    catalog = catalog_before_commit(workspace, [path])
    text = _text_of(workspace, path)
    if not any(rule.check and rule.check.may_fail_in(path, text) for rule in catalog.rules):
        return ()
    from coherence_git.features.rules.change_checks import broken_by_edit

    return broken_by_edit(workspace, catalog, path)


def _text_of(workspace: Workspace, path: str) -> str:
    """Empty for a file that no check can read."""
    files = workspace.working_files()
    with suppress(InputError):
        if (files.size(path) or 0) <= MAX_FILE_BYTES:
            return decode_text(files.read(path) or b"", path)
    return ""
