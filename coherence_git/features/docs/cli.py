"""`docs`: are the docs still true of the code?"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import click

from coherence_git.core.commands import group
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, Styled, bold, dim, emit, emit_bytes, ident, next_step, say, wants_json
from coherence_git.core.workspace import Workspace
from coherence_git.features.docs.check import Overlay, check_tree
from coherence_git.features.docs.model import DocProblem, DocsReport
from coherence_git.features.docs.settings import BASELINE_FILE, format_baseline, parse_baseline
from coherence_git.git.files import path_inside, read_bytes, replace_file
from coherence_git.git.history import list_commits
from coherence_git.git.process import encode
from coherence_git.git.snapshot import WorktreeSnapshot
from coherence_git.util.display import counted, listed, one_line

_PATHS = click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path())
_THOROUGH = click.option("--thorough", is_flag=True, help="Read all of a long history, however long that takes.")


@group("docs", example="docs check\ndocs fix --dry-run")
def docs() -> None:
    """Find what the docs say that the code no longer bears out."""


def _open() -> Workspace:
    return workspace(quick=True, catch_up=False, needs_store=False)


@docs.command("check", example="docs check\ndocs check --worktree README.md\ndocs check --at v2.0 docs")
@_PATHS
@click.option("--at", metavar="REV", help="Check at this commit, not at HEAD.")
@click.option("--staged", is_flag=True, help="Check what the next commit would hold.")
@click.option("--worktree", is_flag=True, help="Check the working tree, uncommitted edits included.")
@click.option("--all", "everything", is_flag=True, help="Also list what the baseline accepts, and what was not judged.")
@_THOROUGH
def check(paths: Sequence[str], at: str | None, staged: bool, worktree: bool, everything: bool, thorough: bool) -> None:
    """Report what the docs refer to and a later commit broke. Exits 1 if there is any."""
    if sum([at is not None, staged, worktree]) > 1:
        raise click.UsageError("give only one of --at, --staged and --worktree")
    here = _open()
    commit = here.head.commit if at is None else here.repo.resolve_commit(at)
    overlay: Overlay | None = "worktree" if worktree else None
    if staged:
        here.repo.require_worktree()
        overlay = "staged"
    report = check_tree(here, commit, uncommitted=overlay, paths=_from_top(here, paths), thorough=thorough)
    if here.store.exists and commit == here.head.commit and not (paths or overlay):
        from coherence_git.features.docs.known import EVERY_DOC, keep_result

        keep_result(here, EVERY_DOC, report)
    unjudged = [{"path": each.subject.doc, "line": each.line, "text": each.text} for each in report.unjudged]
    data = {
        "commit": commit,
        "docs": len(report.docs),
        "references": report.references,
        "problems": [each.as_json() for each in report.problems],
        "accepted": [each.as_json() for each in report.accepted],
        "unjudged": unjudged,
        "remarks": report.remarks,
    }
    lines = _report_lines(here, report, everything=everything, is_head=at is None and overlay is None)
    emit(data, lines, exit_code=1 if report.problems else 0)


@docs.command("fix", example="docs fix\ndocs fix --dry-run README.md")
@_PATHS
@click.option("-n", "--dry-run", is_flag=True, help="Print a patch, and change nothing.")
@_THOROUGH
def fix(paths: Sequence[str], dry_run: bool, thorough: bool) -> None:
    """Make the replacements that history leaves no doubt about, in the working tree."""
    from coherence_git.features.docs.fix import mend_docs

    here = _open()
    top = here.repo.require_worktree()
    report = check_tree(here, uncommitted="worktree", paths=_from_top(here, paths), thorough=thorough)
    mended_docs = mend_docs(top, report.problems, report.docs)
    mended = [problem for doc in mended_docs for problem in doc.mended]
    left = len(set(report.problems).difference(mended))
    patch = "".join(doc.patch() for doc in mended_docs)
    done = f"{counted(len(mended), 'replacement')} in {counted(len(mended_docs), 'doc')}"
    summary: list[Line] = [f"{'Would make' if dry_run else 'Made'} {done}." if mended else "Nothing to replace."]
    if left:
        summary += [f"Left for you to mend: {counted(left, 'problem')}.", next_step("docs check --worktree")]
    if dry_run and not wants_json():
        emit_bytes(encode(patch))
        say(*summary, *report.remarks)
        return
    for doc in [] if dry_run else mended_docs:
        doc.save(top)
    data = {
        "problems": [each.as_json() for each in report.problems],
        "fixed": [each.as_json() for each in mended],
        "patch": patch,
        "remarks": report.remarks,
    }
    lines = [f"{each.path}:{each.line}  {each.text} -> {each.replacement}" for each in mended]
    emit(data, [*lines, *report.remarks, *summary])


@docs.command("accept", example="docs accept\ndocs accept docs/old-guide.md")
@_PATHS
@_THOROUGH
def accept(paths: Sequence[str], thorough: bool) -> None:
    """Write today's problems to the baseline, so that only new ones are reported."""
    here = _open()
    file = path_inside(here.repo.require_worktree(), BASELINE_FILE)
    report = check_tree(here, uncommitted="worktree", paths=_from_top(here, paths), thorough=thorough)
    earlier = parse_baseline(read_bytes(file)) if file.exists() else set()
    # An entry is dropped only where this run could have seen its problem.
    is_whole = not paths and not report.unjudged
    kept = {key for key in earlier if not is_whole and (report.unjudged or key[0] not in report.docs)}
    keys = kept | {each.key for each in (*report.problems, *report.accepted)}
    if keys != earlier:
        replace_file(file, encode(format_baseline(keys)))
    accepted = f"Accepted {counted(len(report.problems), 'problem')}."
    if dropped := len(earlier - keys):
        accepted += f" Dropped {counted(dropped, 'mended one')}."
    lines = [accepted, f"Commit {BASELINE_FILE}."] if keys != earlier else ["There is nothing new to accept."]
    emit({"file": BASELINE_FILE, "accepted": len(report.problems), "dropped": dropped}, lines)


def _from_top(here: Workspace, paths: Sequence[str]) -> list[str]:
    return [here.repo.relative_path(path) for path in paths]


def _report_lines(here: Workspace, report: DocsReport, *, everything: bool, is_head: bool) -> Iterator[Line]:
    yield from _problem_lines(here, report.problems)
    if everything and report.accepted:
        yield bold("Accepted in the baseline:")
        yield from _problem_lines(here, report.accepted)
    if everything and report.unjudged:
        yield bold("Not judged:")
        yield from (f"  {each.subject.doc}:{each.line}  {each.text}" for each in report.unjudged)
        yield ""
    checked = f"{counted(report.references, 'reference')} in {counted(len(report.docs), 'doc')}"
    accepted = f" The baseline accepts {len(report.accepted)} more." if report.accepted else ""
    fixable = sum(each.replacement is not None for each in report.problems)
    if report.problems:
        mendable = f" {fixable} can be fixed for you." if fixable else ""
        yield f"{counted(len(report.problems), 'problem')} among {checked}.{mendable}{accepted}"
    else:
        yield [Styled("No problems", "green"), f" among {checked}.{accepted.replace(' more', '')}"]
    yield from report.remarks
    edited = WorktreeSnapshot(here.repo, here.head.commit).edited() if is_head and here.repo.worktree else []
    if edited:
        yield dim("This is HEAD. Add --worktree to take in what is not committed.")
    if fixable:
        yield next_step("docs fix --dry-run")


def _problem_lines(here: Workspace, problems: Sequence[DocProblem]) -> Iterator[Line]:
    """Under each commit, what it broke. The same words in one doc take one line."""
    known = {each.since for each in problems if each.since}
    commits = list_commits(here.repo, known, "--no-walk") if known else []
    headings: dict[tuple[str | None, bool], Line] = {(None, True): bold("Not committed yet")}
    for commit in commits:
        headings[commit.oid, True] = [
            ident(commit.oid[:7]),
            " ",
            bold(one_line(commit.subject, 80)),
            dim(f" ({commit.committed:%Y-%m-%d})"),
        ]
    headings[None, False] = bold("Links that lead nowhere")
    for cause, heading in headings.items():
        caused = [each for each in problems if (each.since, each.code_path is not None) == cause]
        if not caused:
            continue
        yield heading
        for path, of_doc in groupby(caused, key=lambda each: each.path):
            lines_of: dict[str, list[int]] = {}
            for problem in of_doc:
                lines_of.setdefault(problem.message, []).append(problem.line)
            for message, numbers in lines_of.items():
                first, *others = dict.fromkeys(numbers)
                also = (
                    f" (also {'line' if len(others) == 1 else 'lines'} {listed([str(n) for n in others], 5)})"
                    if others
                    else ""
                )
                yield ["  ", Styled(f"{path}:{first}", "cyan"), f"  {message}", dim(also)]
        yield ""
