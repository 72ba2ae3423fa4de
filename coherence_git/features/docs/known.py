"""The problems at HEAD: from a check of every doc, which is cached, or from what is known already, which is quick.

What is known is the result of the last such check, followed to HEAD, with what the commits since have broken.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from coherence_git import __version__
from coherence_git.core.citations.places import Lines, is_within
from coherence_git.core.workspace import Workspace
from coherence_git.features.docs.model import DocProblem, DocsReport, DocsSummary, FollowedProblem
from coherence_git.git.objects import MissingObject
from coherence_git.store.kinds import StaleDocRecord
from coherence_git.text.encoding import decode_text
from coherence_git.util.errors import InputError

# `status` and `why` come here, and at an unchanged HEAD need nothing that compares commits.
if TYPE_CHECKING:
    from coherence_git.core.change import Change
    from coherence_git.features.docs.following import Follower

_CACHE = f"checks of docs {__version__}"
EVERY_DOC, INSTRUCTIONS = "every doc", "instructions"
"""The checks whose last result is kept."""
_QUICK_FILES = 2000


class CheckResult(NamedTuple):
    """The problems that stand at a commit."""

    commit: str
    problems: Sequence[FollowedProblem]
    summary: DocsSummary


def problems_at_head(workspace: Workspace) -> list[DocProblem]:
    """What `docs check` reports. The first call at a commit checks every doc, which may take seconds."""
    return check_at_head(workspace)[0]


def check_at_head(workspace: Workspace) -> tuple[list[DocProblem], DocsSummary]:
    last = last_result(workspace, EVERY_DOC)
    if last and last.commit == workspace.head.commit:
        return [each.problem for each in last.problems], last.summary
    report = check_and_keep(workspace, EVERY_DOC)
    return report.problems, report.summary


def current_problems(workspace: Workspace) -> list[DocProblem]:
    """For what runs after many a commit. In a large repository, one check of every doc serves its descendants."""
    if leads_to_head(workspace, last_result(workspace, EVERY_DOC)) and not is_quick_to_check(workspace):
        return known_problems(workspace)
    return problems_at_head(workspace)


def is_quick_to_check(workspace: Workspace) -> bool:
    return not workspace.repo.is_partial and len(workspace.view.snapshot.files()) <= _QUICK_FILES


def check_and_keep(workspace: Workspace, name: str, docs: Sequence[str] = ()) -> DocsReport:
    from coherence_git.features.docs.check import check_tree

    report = check_tree(workspace, paths=docs)
    keep_result(workspace, name, report)
    return report


def keep_result(workspace: Workspace, name: str, report: DocsReport) -> None:
    """Cache what a check found at HEAD."""
    if workspace.head.commit is not None:
        followed = _follower_from(workspace, workspace.head.commit).start(report.problems)
        _remember(workspace, [name, f"{name}, followed"], followed, report.summary)


def last_result(workspace: Workspace, name: str) -> CheckResult | None:
    stored = workspace.store.index.recall(_CACHE, f"{name} {workspace.repo.checkout_name}")
    # Deepening a shallow clone changes what history proves.
    if not stored or stored["depth"] != workspace.view.depth:
        return None
    problems = list(map(FollowedProblem.from_json, stored["problems"]))
    return CheckResult(stored["commit"], problems, DocsSummary(**stored["summary"]))


def _remember(
    workspace: Workspace, names: Sequence[str], problems: Sequence[FollowedProblem], summary: DocsSummary
) -> None:
    entry = {
        "commit": workspace.head.commit,
        "depth": workspace.view.depth,
        "problems": [each.as_json() for each in problems],
        "summary": summary._asdict(),
    }
    workspace.store.index.remember(_CACHE, {f"{name} {workspace.repo.checkout_name}": entry for name in names})


def leads_to_head(workspace: Workspace, result: CheckResult | None) -> bool:
    repo, head = workspace.repo, workspace.head.commit
    if result is None or head is None:
        return False
    if result.commit == head:
        return True
    from coherence_git.git.history import merge_base

    return bool(repo.find_commit(result.commit)) and merge_base(repo, result.commit, head) == result.commit


def known_problems(workspace: Workspace) -> list[DocProblem]:
    """At HEAD, in the order of the docs and their lines. It reads no history, and only docs that have had problems."""
    if workspace.head.commit is None:
        return []
    whole = last_result(workspace, EVERY_DOC)
    if whole and whole.commit == workspace.head.commit:
        return [each.problem for each in whole.problems]
    # The last one for each place is kept, and a check has words that a record from another clone lacks.
    followed = [
        *_recorded(workspace),
        *_followed_to_head(workspace, EVERY_DOC, whole),
        *_followed_to_head(workspace, INSTRUCTIONS, last_result(workspace, INSTRUCTIONS)),
    ]
    places = {(each.problem.path, each.problem.line, each.problem.column): each.problem for each in followed}
    return [places[place] for place in sorted(places)]


def _followed_to_head(workspace: Workspace, name: str, checked: CheckResult | None) -> Sequence[FollowedProblem]:
    """From where they were last followed to, unless that is on another branch, where some may have been mended."""
    if checked is None or not checked.problems:
        return []
    latest = last_result(workspace, f"{name}, followed")
    start = latest if latest and leads_to_head(workspace, latest) else checked
    if start.commit == workspace.head.commit:
        return start.problems
    if not workspace.repo.find_commit(start.commit):
        return []
    followed = _follower_from(workspace, start.commit).follow(start.problems)
    _remember(workspace, [f"{name}, followed"], followed, checked.summary)
    return followed


def _recorded(workspace: Workspace) -> list[FollowedProblem]:
    """Catch-up has decided that these stand. Their docs are read only where the cache lacks their words or lines."""
    index = workspace.store.index
    if not index.count(StaleDocRecord.kind):
        return []
    from coherence_git.features.docs.records import doc_states, remember_words

    recorded = [each for state in doc_states(workspace.view).values() for each in state.problems(index)]
    followed = _follower_from(workspace, workspace.head.commit).follow(recorded)
    if followed != recorded:
        remember_words(index, followed)
    return followed


def _follower_from(workspace: Workspace, start: str | None) -> "Follower":
    from coherence_git.features.docs.following import Follower

    return Follower(change_to_head(workspace, start))


def change_to_head(workspace: Workspace, start: str | None) -> "Change":
    """Under the settings of HEAD."""
    from coherence_git.core.change import Change
    from coherence_git.git.history import changes_between

    head = workspace.head.commit
    files = changes_between(workspace.repo, start, head) if head and start != head else []
    return Change(workspace=workspace, base=start, tip=head, files=files, target=head)


def in_working_files(workspace: Workspace, problems: Collection[DocProblem]) -> list[DocProblem]:
    """Problems of HEAD, on the lines that they have in the working tree. One whose line was edited is left out."""
    committed, working = workspace.view.snapshot, workspace.working_files()
    placed = []
    for doc in dict.fromkeys(each.path for each in problems):
        try:
            old, new = (decode_text(files.read(doc) or b"", doc).split("\n") for files in (committed, working))
        except InputError:
            continue
        for problem in (each for each in problems if each.path == doc and each.line <= len(old)):
            same = [number for number, line in enumerate(new, start=1) if line == old[problem.line - 1]]
            if same:
                placed.append(problem._replace(line=min((abs(each - problem.line), each) for each in same)[1]))
    return placed


def problems_about(workspace: Workspace, path: str, lines: Lines | None = None) -> list[DocProblem]:
    """The known problems in these docs or lines of a doc, and those that a change to this code caused.

    What a doc names is no longer on any line of the code, so lines of code get the problems of their whole file.
    """
    near = []
    with suppress(InputError, MissingObject):  # `status` tells why the docs cannot be checked.
        near = [each for each in known_problems(workspace) if is_within(each.path, path) or _is_caused_in(each, path)]
    return [
        each
        for each in in_working_files(workspace, near)
        if lines is None or each.path != path or lines[0] <= each.line <= lines[1]
    ]


def _is_caused_in(problem: DocProblem, path: str) -> bool:
    return problem.code_path is not None and is_within(problem.code_path, path)


def describe(problem: DocProblem) -> str:
    """One line, with the place and the commit."""
    since = f" (since {problem.since[:7]})" if problem.since else ""
    return f"{problem.path}:{problem.line}: {problem.message}{since}"
