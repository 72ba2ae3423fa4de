"""The strict pre-commit hook's seam. The check needs the kinds of files, so it is in `watch`, above this package."""

from importlib import import_module

from coherence_git.workspace import Workspace


def refusals(workspace: Workspace) -> list[str]:
    return list(import_module("coherence_git.watch.preflight").refusals(workspace))
