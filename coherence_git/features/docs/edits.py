"""What an agent's edit has just put out of date. An ordinary edit must cost next to nothing.

The instructions are checked when an edit takes away something that they refer to. Other docs are many, and are
checked only when it takes away a file or a declaration that one of them spells out.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from coherence_git.core.diagnostic import Category, Diagnostic
from coherence_git.core.workspace import Workspace
from coherence_git.features.docs import instructions
from coherence_git.features.docs.spelling import is_distinctive
from coherence_git.util.limits import MIB

if TYPE_CHECKING:
    from coherence_git.features.docs.model import DocProblem

STALE_INSTRUCTIONS = Category("stale-instructions", "warning", "Lines of your instructions that are now out of date")
STALE_DOCS = Category("stale-docs", "warning", "Lines of the docs that are now out of date")
_STILL_IN_USE = "names that an edit took from one file"
"""For each file, the names that broke no doc as they left it. They may yet, as they leave the files that use them."""
_DOC_PATTERNS = ("*.md", "*.mdx", "*.markdown", "*.rst", "*.adoc", "*.asciidoc")
_DECLARATION = (
    r"\b(?:def|fn|func|fun|function|class|struct|enum|type|interface|trait|export const) +(?:\([^()]*\) *)?(\w+)"
    r"""|["'](--[a-z][\w-]+|[A-Z0-9]+_[A-Z0-9_]+)["']|\benv\.([A-Z0-9_]+)"""
)
_CONSTANT = r"\b([A-Z0-9]+_[A-Z0-9_]+)(?:: *[\w&']+)? *=(?!=)"


def after_edit(workspace: Workspace, path: str) -> Iterator[Diagnostic]:
    """What the uncommitted state of this file has put out of date."""
    index, checkout = workspace.store.index, workspace.repo.checkout_name
    commit, stored = index.recall(_STILL_IN_USE, checkout) or (None, {})
    in_use: dict[str, list[str]] = stored if commit == workspace.head.commit else {}
    lost = _lost_names(workspace, path, {name for names in in_use.values() for name in names})
    # A name stays lost through the file's later edits, and is looked into once.
    naming = _docs_naming(workspace, lost) if lost and lost != in_use.get(path) else []
    docs = instructions.at_risk(workspace, path, lost, naming)
    problems = _problems_in(workspace, docs, path, lost) if docs else []
    if naming and not problems:
        index.remember(_STILL_IN_USE, {checkout: [workspace.head.commit, {**in_use, path: lost}]})
    for problem in problems:
        from coherence_git.features.docs.known import describe

        category = STALE_INSTRUCTIONS if instructions.is_instruction_file(problem.path) else STALE_DOCS
        key = f"{problem.path} {problem.message}"
        yield Diagnostic(category, describe(problem), problem.path, (problem.line, problem.line), key)


def _problems_in(workspace: Workspace, docs: list[str], path: str, lost: list[str]) -> list["DocProblem"]:
    """Those that this file caused, and not another uncommitted one."""
    from coherence_git.features.docs.uncommitted import check_uncommitted

    found = check_uncommitted(workspace, docs, path)
    return [each for each in found if (each.code_path or each.path) == path or each.text in lost]


def _lost_names(workspace: Workspace, path: str, watched: set[str]) -> list[str]:
    """What it no longer declares, sets anew or has of the watched names. If the file is gone, its own name too."""
    sides = (workspace.view.snapshot, workspace.working_files())
    if any((files.size(path) or 0) > MIB for files in sides):
        return []
    old, new = (files.read(path) for files in sides)
    if old is None:
        return []
    before, after = (set(map(bytes.strip, (data or b"").split(b"\n"))) for data in (old, new))
    removed, added = (b"\n".join(lines).decode(errors="replace") for lines in (before - after, after - before))
    names = (_declared(removed) - _declared(added)).union(re.findall(_CONSTANT, removed)) if removed else set()
    names.update(name for name in watched if name in removed and name.encode() not in (new or b""))
    # A plain word is in nearly every doc.
    telling = sorted(name for name in names if is_distinctive(name) or name.startswith("--"))
    return [*telling, posixpath.basename(path)] if new is None else telling


def _declared(text: str) -> set[str]:
    return {"".join(groups) for groups in re.findall(_DECLARATION, text)}


def _docs_naming(workspace: Workspace, names: list[str]) -> list[str]:
    from coherence_git.git.search import TRACKED, files_holding

    docs = files_holding(workspace.repo, TRACKED, names, whole_words=True, patterns=_DOC_PATTERNS)
    if not docs:
        return []
    from coherence_git.features.docs.known import change_to_head
    from coherence_git.features.docs.selection import doc_filter

    settings = change_to_head(workspace, workspace.head.commit).settings
    return list(filter(doc_filter(workspace.view.snapshot, settings), docs))
