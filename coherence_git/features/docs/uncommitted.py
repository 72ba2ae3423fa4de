"""What the working tree breaks in some docs, judged as its commit would be: against HEAD, with no history."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from coherence_git.core.workspace import Workspace
from coherence_git.features.docs import instructions
from coherence_git.features.docs.last_step import LastStepCheck
from coherence_git.features.docs.model import DocProblem, Subject
from coherence_git.features.docs.one_file import archive_with_edits
from coherence_git.features.docs.programs import project_names
from coherence_git.features.docs.reading.document import DocPage
from coherence_git.features.docs.selection import doc_format
from coherence_git.features.docs.settings import BASELINE_FILE, DocsSettings, parse_baseline
from coherence_git.features.docs.spelling import keys_of
from coherence_git.git.search import TRACKED, files_holding
from coherence_git.git.snapshot import WorktreeSnapshot
from coherence_git.git.timeline import list_entries, uncommitted_paths


def check_uncommitted(workspace: Workspace, docs: Sequence[str], path: str) -> list[DocProblem]:
    """Only the references that an edit of this path can bear on are judged."""
    repo, head = workspace.repo, workspace.head.commit
    committed = list_entries(repo, head)
    if len(committed) > instructions.MOST_FILES:
        return []
    if repo.config_flag("core.sparseCheckout"):
        # Git's search passes over the files that are left out, and the clone may lack them.
        return [each for each in instructions.check_working_files(workspace, docs) if each.since is None]
    with ThreadPoolExecutor(1) as beside:
        # Git looks through the working tree while the docs are read.
        uncommitted = beside.submit(uncommitted_paths, WorktreeSnapshot(repo, head))
        pages = _read_pages(workspace, committed, docs)
        archive = archive_with_edits(workspace, committed, uncommitted.result())
    written = {edit.path: edit.path if edit.old else None for edit in archive.timeline.steps[0].edits if edit.new}

    def search(texts: Sequence[str]) -> list[str]:
        return [*written, *files_holding(repo, TRACKED, texts, any_case=True, must_be_complete=True)]

    check = LastStepCheck(archive, pages, written, search)
    problems = check.run(_concerned_by(workspace, path))
    baseline = parse_baseline(archive.read(archive.at(0).blob(BASELINE_FILE)))
    section = workspace.settings.section(DocsSettings)
    return [each for each in problems if each.key not in baseline and not section.silences(each)]


def _read_pages(workspace: Workspace, committed: Mapping[str, str], docs: Sequence[str]) -> dict[str, DocPage]:
    now = archive_with_edits(workspace, committed, docs).at(0)
    project = project_names(now, workspace.settings.section(DocsSettings).programs)
    return {doc: DocPage(doc, now.doc_text(doc), project) for doc in docs if now.blob(doc)}


def _concerned_by(workspace: Workspace, path: str) -> Callable[[Subject], bool]:
    keys = instructions.keys_in(workspace.view.snapshot, path)
    is_removed = workspace.working_files().size(path) is None

    def may_concern(subject: Subject) -> bool:
        if subject.form in ("path", "link"):
            return is_removed or (subject.form == "link" and doc_format(path) is not None)
        return any(key in keys for key in keys_of(f"{subject.name} {subject.owner}"))

    return may_concern
