"""The lines of an agent's own instructions that are out of date, and those that an edit puts at risk."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from coherence_git import __version__
from coherence_git.core.settings import SETTINGS_FILE
from coherence_git.core.workspace import Workspace
from coherence_git.features.docs.spelling import as_keys, keys_of
from coherence_git.git.snapshot import Snapshot
from coherence_git.util.limits import MIB

# Most edits take nothing away that the instructions name, and need none of the checker.
if TYPE_CHECKING:
    from coherence_git.features.docs.model import DocProblem, Subject

_INSTRUCTIONS = re.compile(
    r"(?:^|/)(?:(?:AGENTS?(?:\.override)?|CLAUDE(?:\.local)?|GEMINI|CONVENTIONS|copilot-instructions)\.md"
    r"|\.(?:cursorrules|windsurfrules|clinerules|roorules|goosehints|rules)"
    r"|\.(?:claude/(?:rules|skills|commands|agents)|github/instructions|kiro/steering|clinerules|junie"
    r"|(?:cursor|windsurf|roo|agents?|continue|amazonq)/rules|agents/skills)/.*\.mdc?)$"
)
# An agent is not kept waiting for a check of more files than this. It is still told what is known.
MOST_FILES = 20_000
_MOST_EDITS = 200
_REFERENCES = f"what instructions refer to {__version__}"


class InstructionFile(NamedTuple):
    """A file that agents are given to follow, with the keys of what it refers to."""

    path: str
    blob: str
    names: Sequence[str]
    files: Sequence[str]


def stale_instructions(workspace: Workspace, working: Snapshot) -> list["DocProblem"]:
    """In the working tree. Those in the files nearest the top come first, since every agent reads those."""
    files = _instruction_files(workspace)
    if not files:
        return []
    from coherence_git.features.docs import known

    docs = [file.path for file in files]
    is_at_risk = any(_at_risk(workspace, files, path) for path in working.edited()[:_MOST_EDITS])
    if is_at_risk and not is_too_large(workspace):
        problems = check_working_files(workspace, docs)
    else:
        if not (_were_checked(workspace) or is_too_large(workspace)):
            known.check_and_keep(workspace, known.INSTRUCTIONS, docs)
        at_head = [each for each in known.known_problems(workspace) if each.path in docs]
        problems = known.in_working_files(workspace, at_head)
    return sorted(problems, key=lambda each: each.path.count("/"))


def is_instruction_file(path: str) -> bool:
    return _INSTRUCTIONS.search(path) is not None


def at_risk(workspace: Workspace, path: str, names: Collection[str], docs: Collection[str]) -> list[str]:
    """The docs that the uncommitted state of this file may have put out of date.

    `docs` spell out some of the `names`, which the file has lost or set anew. Any that are no instructions are at risk.
    """
    files = _instruction_files(workspace)
    unknown = set(docs).difference(file.path for file in files)
    return sorted(unknown.union(_at_risk(workspace, files, path, names, docs)))


def _at_risk(
    workspace: Workspace,
    files: Sequence[InstructionFile],
    path: str,
    names: Collection[str] = (),
    docs: Collection[str] = (),
) -> list[str]:
    if not files:
        return []
    working = workspace.working_files()
    # Fewer is enough, since a name may live on in a comment, or in a call that was missed.
    lost = set(map(bytes.decode, keys_in(workspace.view.snapshot, path) - keys_in(working, path)))
    concerned = [file for file in files if file.path in docs or not lost.isdisjoint(file.names)]
    if working.size(path) is None:
        lost_files = set(map(bytes.decode, keys_of(path)))
        return [file.path for file in files if file in concerned or not lost_files.isdisjoint(file.files)]
    lost.update(map(bytes.decode, keys_of(" ".join(names))))
    itself = {path for file in files if file.path == path and working.blob_id(path) != file.blob}
    subjects = [
        (file.path, *fields)
        for file in concerned
        for keys, *fields in _references(workspace, file)
        if not lost.isdisjoint(keys.split())
    ]
    if not subjects:
        return sorted(itself)
    from coherence_git.features.docs.model import Subject
    from coherence_git.features.docs.one_file import taken_from

    taken = taken_from(workspace, path, list(map(Subject._make, subjects)), names)
    return sorted(itself.union(subject.doc for subject in taken))


def _references(workspace: Workspace, file: InstructionFile) -> list[Any]:
    """The keys and the fields of each. They are many, so they are cached apart from the list that every edit reads."""
    references: list[Any] | None = workspace.store.index.recall(_REFERENCES, f"{file.blob} {file.path}")
    if references is not None:
        return references
    from coherence_git.features.docs.known import change_to_head
    from coherence_git.features.docs.rereading import Rereader

    page = Rereader(change_to_head(workspace, workspace.head.commit)).page(file.path)
    return _keep_references(workspace, file, (reference.subject for reference in page.references))


def _keep_references(workspace: Workspace, file: InstructionFile, subjects: Iterable["Subject"]) -> list[Any]:
    references = [
        [b" ".join(_keys_named_by(each) + keys_of(each.owner)).decode(), *each[1:]] for each in dict.fromkeys(subjects)
    ]
    workspace.store.index.remember(_REFERENCES, {f"{file.blob} {file.path}": references})
    return references


def _instruction_files(workspace: Workspace) -> list[InstructionFile]:
    """Those at HEAD that are checked. Every edit asks, so the answer is cached, and each file is read once."""
    index, place = workspace.store.index, f"{__version__} {workspace.repo.checkout_name}"
    commit, stored = index.recall("instruction files", place) or (None, [])
    files = [InstructionFile(*fields) for fields in stored]
    if commit != workspace.head.commit:
        if not _are_the_same_as_at(workspace, commit):
            files = list(_read_instructions(workspace, {(file.path, file.blob): file for file in files}))
        index.remember("instruction files", {place: [workspace.head.commit, files]})
    return files


def _are_the_same_as_at(workspace: Workspace, commit: str | None) -> bool:
    """Most commits touch neither instructions nor what chooses them, and a diff costs far less than a listing."""
    repo, head = workspace.repo, workspace.head.commit
    if not (commit and head and repo.find_commit(commit)):
        return False
    from coherence_git.core.surface import is_attributes_file
    from coherence_git.git.history import changes_between, paths_of

    paths = paths_of(changes_between(repo, commit, head, renames=False))
    return not any(is_instruction_file(path) or is_attributes_file(path) or path == SETTINGS_FILE for path in paths)


def _read_instructions(
    workspace: Workspace, earlier: dict[tuple[str, str], InstructionFile]
) -> Iterator[InstructionFile]:
    versions = [version for version in workspace.view.snapshot.files().items() if is_instruction_file(version[0])]
    if not versions:
        return
    from coherence_git.features.docs import known
    from coherence_git.features.docs.selection import doc_filter

    change, rereader = known.change_to_head(workspace, workspace.head.commit), None
    is_checked = doc_filter(workspace.view.snapshot, change.settings)
    for path, blob in (version for version in versions if is_checked(version[0])):
        if (path, blob) in earlier:
            yield earlier[path, blob]
            continue
        from coherence_git.features.docs.rereading import Rereader

        rereader = rereader or Rereader(change)
        subjects = [reference.subject for reference in rereader.page(path).references]
        targets = (each.name.partition("#")[0] for each in subjects if each.form in ("path", "link"))
        files = {key for target in targets for key in keys_of(posixpath.basename(target.rstrip("/")))[:1]}
        names = {key for each in subjects for key in _keys_named_by(each)}
        file = InstructionFile(path, blob, sorted(map(bytes.decode, names)), sorted(map(bytes.decode, files)))
        _keep_references(workspace, file, subjects)
        yield file


def _keys_named_by(subject: "Subject") -> list[bytes]:
    """What it needs to find inside a file."""
    if subject.form in ("path", "link"):
        return keys_of(subject.name.partition("#")[2].replace("-", " "))
    return keys_of(subject.name)


def is_too_large(workspace: Workspace) -> bool:
    return len(workspace.view.snapshot.files()) > MOST_FILES


def _were_checked(workspace: Workspace) -> bool:
    """Whether a check has covered them on the way to HEAD. Catch-up has seen to the commits since."""
    from coherence_git.features.docs import known

    results = (known.last_result(workspace, name) for name in (known.EVERY_DOC, known.INSTRUCTIONS))
    return any(known.leads_to_head(workspace, result) for result in results)


def keys_in(files: Snapshot, path: str) -> Counter[bytes]:
    data = files.read(path) if (files.size(path) or 0) <= MIB else None
    # Without its zero bytes, UTF-16 has the same keys.
    return Counter(as_keys((data or b"").replace(b"\0", b"")).split())


def check_working_files(workspace: Workspace, docs: Sequence[str]) -> list["DocProblem"]:
    from coherence_git.features.docs.check import check_tree

    present = [doc for doc in docs if workspace.working_files().size(doc) is not None]
    return check_tree(workspace, uncommitted="worktree", paths=present).problems if present else []
