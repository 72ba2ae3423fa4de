"""The problems in the docs of one tree: a commit, the index or the working tree."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from coherence_git.core.settings import SETTINGS_FILE, Settings, parse_settings
from coherence_git.core.workspace import Workspace
from coherence_git.features.docs.inquest import Inquest
from coherence_git.features.docs.model import DocsReport
from coherence_git.features.docs.programs import project_names
from coherence_git.features.docs.reading.document import DocPage
from coherence_git.features.docs.revision import Archive, is_under
from coherence_git.features.docs.selection import doc_filter, doc_format
from coherence_git.features.docs.settings import BASELINE_FILE, DocsSettings, parse_baseline
from coherence_git.git.snapshot import CommitSnapshot, WorktreeSnapshot
from coherence_git.git.timeline import (
    NOT_A_FILE,
    PathEdit,
    Timeline,
    TimelineStep,
    edited,
    first_parent_steps,
    list_entries,
    staged_edits,
    uncommitted_paths,
    unsaved_edits,
)
from coherence_git.util.display import listed
from coherence_git.util.errors import InputError
from coherence_git.util.progress import with_progress

Overlay = Literal["staged", "worktree"]
# Comparing two trees costs more in a larger repository, so there fewer commits are taken one by one.
_COMMITS_TIMES_FILES = 8_000_000
_FEWEST_TAKEN_SINGLY = 500
_OLDER_SPANS = 10


def check_tree(
    workspace: Workspace,
    commit: str | None = None,
    *,
    uncommitted: Overlay | None = None,
    paths: Sequence[str] = (),
    thorough: bool = False,
) -> DocsReport:
    """The docs at a commit, by default HEAD, or with what is staged or in the working tree laid over HEAD.

    `paths` are docs or folders, from the top of the repository. A doc that is named is checked whatever its name
    suggests. Settings and the baseline are those of the tree that is checked. Nothing is written.
    """
    commit = commit or workspace.head.commit
    archive = _open_archive(workspace, commit, uncommitted)
    now = archive.at(0)
    data = archive.read(now.blob(SETTINGS_FILE))
    settings = parse_settings(data) if data else Settings()
    section = settings.section(DocsSettings)
    docs = _choose_docs(archive, CommitSnapshot(workspace.repo, commit), settings, paths)
    with ThreadPoolExecutor(1) as beside:
        # Git works history out in another process while the docs are read.
        history = beside.submit(_read_history, archive, commit if docs else None, thorough)
        archive.prefetch(map(now.blob, docs))
        project = project_names(now, section.programs)
        pages = {doc: DocPage(doc, now.doc_text(doc), project) for doc in with_progress(docs, "Reading docs")}
        inquest = Inquest(archive, pages, thorough)
        problems = [each for each in inquest.run(history.result) if not section.silences(each)]
    baseline = parse_baseline(archive.read(now.blob(BASELINE_FILE)))
    unread = [doc for doc in docs if not now.is_readable(doc)]
    remarks = [f"Not read, being too large, not text or not in this clone: {listed(unread)}."] if unread else []
    if named := [doc for doc in docs if doc in paths and pages[doc].is_passed_over]:
        remarks.append(f"Not checked, since it reads as generated, as a plan or as a record: {listed(named)}.")
    return DocsReport(
        problems=[each for each in problems if each.key not in baseline],
        accepted=[each for each in problems if each.key in baseline],
        docs=docs,
        references=sum(len(page.references) for page in pages.values()),
        unjudged=inquest.unjudged,
        remarks=remarks + inquest.remarks(),
    )


def _read_history(archive: Archive, commit: str | None, thorough: bool) -> list[TimelineStep]:
    if commit is None:
        return []
    singly = max(_FEWEST_TAKEN_SINGLY, _COMMITS_TIMES_FILES // (len(archive.timeline.files) + 1))
    return first_parent_steps(archive.repo, commit, singly=None if thorough else singly, spans=_OLDER_SPANS)


def _open_archive(workspace: Workspace, commit: str | None, uncommitted: Overlay | None) -> Archive:
    repo = workspace.repo
    files = list_entries(repo, commit)
    edits: list[PathEdit] = []
    unsaved: dict[str, bytes] = {}
    if uncommitted == "staged":
        edits = staged_edits(repo, commit)
    elif uncommitted == "worktree":
        worktree = WorktreeSnapshot(repo, commit)
        edits, unsaved = unsaved_edits(worktree, files, uncommitted_paths(worktree))
    steps = [TimelineStep(commit, None, edits)] if edits else []
    return Archive(repo, workspace.store.syntax, Timeline(edited(files, edits), steps), unsaved, may_fetch=False)


def _choose_docs(archive: Archive, snapshot: CommitSnapshot, settings: Settings, paths: Sequence[str]) -> list[str]:
    files = archive.timeline.files
    for path in paths:
        if path and not archive.at(0).exists(path):
            raise InputError(
                f"{path} is not among the files being checked", "check the path, or add --worktree if it is new"
            )
        if path in files and doc_format(path) is None:
            raise InputError(f"{path} is not a doc", "name Markdown, MDX, reStructuredText or AsciiDoc, or a folder")
    is_checked = doc_filter(snapshot, settings)
    docs = (path for path, blob in files.items() if blob != NOT_A_FILE and doc_format(path))
    return sorted(
        doc for doc in docs if doc in paths or (any(is_under(doc, path) for path in paths or [""]) and is_checked(doc))
    )
