"""Which references an edit takes from one file. No other file of code is read, and git is asked nothing.

Most edits that remove a word of the docs leave it in the file, or only remove a use of what is defined elsewhere.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping

from coherence_git.core.workspace import Workspace
from coherence_git.features.docs.model import CodeSite, Subject
from coherence_git.features.docs.resolvers import RESOLVERS
from coherence_git.features.docs.revision import Archive
from coherence_git.git.snapshot import WorktreeSnapshot
from coherence_git.git.timeline import Timeline, TimelineStep, edited, unsaved_edits


def taken_from(
    workspace: Workspace, path: str, subjects: Collection[Subject], watched: Collection[str]
) -> Iterator[Subject]:
    """Those that HEAD's version provides and the working one lacks. For a `watched` name, a use is enough."""
    needed = {path, *(subject.doc for subject in subjects)}
    committed = {each: blob for each in needed if (blob := workspace.view.snapshot.blob_id(each))}
    archive = archive_with_edits(workspace, committed, [path])
    before, after = (archive.at(age).within([path]) for age in (1, 0))
    for subject in subjects:
        resolver, here = RESOLVERS[subject.form], CodeSite("path", path)
        if resolver.is_at(subject, after, here) or not resolver.is_at(subject, before, here):
            continue
        if not resolver.reads_old_code or subject.name in watched or resolver.find(subject, before):
            yield subject


def archive_with_edits(workspace: Workspace, committed: Mapping[str, str], paths: Iterable[str]) -> Archive:
    """One step, from these files of HEAD to what the working tree has at these paths."""
    repo, head = workspace.repo, workspace.head.commit
    edits, unsaved = unsaved_edits(WorktreeSnapshot(repo, head), committed, paths)
    timeline = Timeline(edited(committed, edits), [TimelineStep(head, None, edits)])
    return Archive(repo, workspace.store.syntax, timeline, unsaved)
