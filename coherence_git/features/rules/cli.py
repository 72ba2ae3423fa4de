"""`rule`: the rules that are written in the repository, and whether a change keeps them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from coherence_git.core.commands import group
from coherence_git.core.invocation import opener, workspace
from coherence_git.core.output import Line, emit, next_step, say
from coherence_git.util.display import counted, listed, one_line
from coherence_git.util.errors import InputError

if TYPE_CHECKING:
    from coherence_git.core.workspace import Workspace
    from coherence_git.features.rules.catalog import Catalog, Rule
    from coherence_git.features.rules.judge import RuleResults

_STATUSES = ("checked", "approved", "warning", "muted", "set-aside", "needs-judgement", "no-check")
_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@group("rule", example="rule list\nrule check main..HEAD")
def rule() -> None:
    """Hold changes to the rules in AGENTS.md and the like."""


@rule.command("list", example="rule list\nrule list AGENTS.md --status checked")
@click.argument("files", metavar="[FILE...]", nargs=-1)
@click.option("--status", type=click.Choice(_STATUSES), help="Only these.")
@click.option("--all", "everything", is_flag=True, help="Also the statements that seem to give no instruction.")
def list_command(files: tuple[str, ...], status: str | None, everything: bool) -> None:
    """List the written rules, each with its check or the word that it has none."""
    from coherence_git.features.rules.catalog import working_catalog
    from coherence_git.features.rules.listing import catalog_lines

    here = workspace(quick=True, catch_up=False, needs_store=False)
    catalog = working_catalog(here)
    paths = [here.repo.relative_path(file) for file in files]
    if unknown := [path for path in paths if not any(_is_in(each, [path]) for each in catalog.rules)]:
        raise InputError(f"no rules are read from {unknown[0]}", "run `git coherence rule list` to see the files")
    catalog.rules = [each for each in catalog.rules if not paths or _is_in(each, paths)]
    shown = catalog.rules if everything else catalog.instructions
    if status == "checked":
        shown = [each for each in shown if each.check]
    elif status:
        shown = [each for each in shown if each.status == status.replace("-", " ")]
    say(*catalog.problems)
    data = {
        "rules": [each.as_json() for each in shown],
        "other_statements": len(catalog.rules) - len(catalog.instructions),
        "problems": catalog.problems,
    }
    emit(data, catalog_lines(catalog, shown))


def _is_in(found: "Rule", paths: list[str]) -> bool:
    return any(not path or f"{found.stated.path}/".startswith(f"{path}/") for path in paths)


@rule.command("check", example="rule check\nrule check main..HEAD\nrule check --staged")
@click.argument("revisions", metavar="[BASE..HEAD]", required=False)
@click.option("--staged", is_flag=True, help="What the next commit would hold.")
def check(revisions: str | None, staged: bool) -> None:
    """Say where a change breaks a rule. Exits 1 if it does.

    BASE alone means BASE..HEAD. With no range, it judges what is not committed yet, or else the last commit.
    """
    from coherence_git.features.rules.listing import judgement_lines

    if staged and revisions:
        raise click.UsageError("give a range or --staged, and not both")
    here = workspace(quick=True, catch_up=False, needs_store=False)
    judged, judgement = _judge_range(here, revisions) if revisions is not None else _judge_pending(here, staged=staged)
    remarks = [*judgement.remarks, *(each.message for each in judgement.unchecked)]
    say(*map(one_line, remarks))
    data = {
        "violations": [each.as_json() for each in judgement.broken],
        "checked": judgement.checked,
        "remarks": remarks,
    }
    emit(data, judgement_lines(judgement, judged), exit_code=int(bool(judgement.broken)))


def _judge_pending(here: "Workspace", *, staged: bool) -> tuple[str, "RuleResults"]:
    from coherence_git.core.change import Change
    from coherence_git.core.checks.work import Work
    from coherence_git.features.rules.catalog import catalog_before_commit
    from coherence_git.features.rules.judge import judge

    if staged:
        here.repo.require_worktree()
        work = Work.of_change(Change.staged(here), here.head.branch_name)
        return "what is staged", judge(catalog_before_commit(here, work.paths), work)
    pending = Work.uncommitted(here) if here.repo.worktree else None
    if pending and (pending.files or not here.repo.find_commit("HEAD^")):
        return "the uncommitted changes", judge(catalog_before_commit(here, pending.paths), pending)
    return "the last commit", _judge_range(here, "HEAD^!")[1]


def _judge_range(here: "Workspace", revisions: str) -> tuple[str, "RuleResults"]:
    from coherence_git.core.change import Change, Ends
    from coherence_git.features.rules.judge import judge_range
    from coherence_git.git.history import empty_range_remark, merge_base, split_range

    repo, names = here.repo, split_range(revisions)
    target, tip = map(repo.resolve_commit, names)
    base = merge_base(repo, target, tip)
    if base is None:
        raise InputError(f"{names[0]} and {names[1]} share no history here", "name the base, or deepen a shallow clone")
    branch = here.head.branch_name if names[1] in ("HEAD", "@") else None
    if repo.ref(f"refs/heads/{names[1]}"):
        branch = names[1]
    if base == tip:
        say(empty_range_remark(revisions))
    return revisions if revisions != names[0] else f"{revisions}..HEAD", judge_range(
        Change.between(here, Ends(target, base, tip)), branch
    )


def _open(ids: tuple[str, ...]) -> tuple["Workspace", "Catalog", list["Rule"]]:
    from coherence_git.features.rules.catalog import working_catalog

    here = workspace(quick=True)
    catalog = working_catalog(here)
    return here, catalog, list({each.id: each for each in map(catalog.find, ids)}.values())


def _emit_rules(here: "Workspace", rules: list["Rule"], after: list[Line]) -> None:
    from coherence_git.features.rules.catalog import working_catalog
    from coherence_git.features.rules.listing import rule_lines

    catalog = working_catalog(here)
    now = [catalog.find(each.id) for each in rules]
    emit({"rules": [each.as_json() for each in now]}, [*(line for each in now for line in rule_lines(each)), *after])


@rule.command("approve", stores_text=True, example="rule approve r-3f9a\nrule approve AGENTS.md:12")
@_ids
@click.option("--undo", is_flag=True, help="Make them warnings again.")
def approve(ids: tuple[str, ...], undo: bool) -> None:
    """Make rules refuse commits under `init --strict`, and count as errors in `review`."""
    from coherence_git.features.rules import rulings

    here, catalog, rules = _open(ids)
    if undo:
        rulings.set_level(here, [each for each in rules if each.ruling.is_approved], "warning")
    else:
        rulings.approve(here, catalog, rules)
    _emit_rules(here, rules, [] if undo else list(_enforcement_lines(here, rules)))


def _enforcement_lines(here: "Workspace", rules: list["Rule"]) -> Iterator[Line]:
    """Where an approval holds already, and what is still to do for it to hold everywhere."""
    from coherence_git.features.rules.catalog import read_catalog

    is_hooked = opener().has_strict_hooks(here)
    if is_hooked:
        yield "The hooks here refuse a commit that breaks it. Other clones need `git coherence init --strict`."
    else:
        yield "No commit is refused here until you run `git coherence init --strict`."
    yield "It is an error in `review`, which fails on it with `--fail-on error` or the setting `review.fail_on`."
    committed = read_catalog(here, here.view.snapshot, here.view, [each.stated.path for each in rules]).rules
    ids = {each.id for each in committed}
    if new := sorted({each.stated.path for each in rules if each.id not in ids}):
        yield f"Commit and merge {listed(new)} first, since `review` reads the rules of the base."
    if here.repo.remote_names:
        yield "CI and other clones know of the approval once you run `git coherence sync`."
    if not is_hooked or here.repo.remote_names:
        yield next_step("sync" if is_hooked else "init --strict")


@rule.command("mute", stores_text=True, example='rule mute r-3f9a --reason "The linter does this"')
@_ids
@click.option("--reason", default="", help="Why, for the record.")
@click.option("--undo", is_flag=True, help="Make them warnings again.")
def mute(ids: tuple[str, ...], reason: str, undo: bool) -> None:
    """Stop checking rules. They stay in their files and in the list."""
    from coherence_git.features.rules.rulings import set_level

    here, _, rules = _open(ids)
    set_level(here, [each for each in rules if each.ruling.is_muted == undo], "warning" if undo else "muted", reason)
    _emit_rules(here, rules, [])


@rule.command(
    "set-check",
    stores_text=True,
    example="rule set-check r-3f9a '{kind: forbid, imports: requests, paths: src/}'\n"
    "rule set-check r-3f9a --file check.json\nrule set-check r-3f9a --keep",
)
@click.argument("id")
@click.argument("text", metavar="[CHECK]", required=False)
@click.option("--file", "-F", metavar="FILE", help="Read it from here. The default is standard input.")
@click.option("--keep", is_flag=True, help="Take back the check that was set aside when the rule's words changed.")
def set_check(id: str, text: str | None, file: str | None, keep: bool) -> None:
    """Give a rule a check, in JSON or YAML, and show what it would have flagged.

    To have examples run first, put the check under `check`, beside `breaks` and `keeps`.
    """
    from coherence_git.features.rules.compiling import Compiled
    from coherence_git.features.rules.listing import compiled_lines
    from coherence_git.features.rules.rulings import store_offer
    from coherence_git.features.rules.trial import read_offer

    if [text is not None, file is not None, keep].count(True) > 1:
        raise click.UsageError("give one of CHECK, --file and --keep")
    here, catalog, (found,) = _open((id,))
    written = _set_aside_check(found) if keep else _written_check(text, file)
    is_reply = isinstance(written, dict) and "check" in written
    offer = read_offer(found, written if is_reply else {"check": written}, needs_examples=False)
    done = Compiled(found, offer, store_offer(here, catalog, found, offer, "person"))
    lines = list(compiled_lines(done))
    if found.ruling.is_approved:
        lines.append("The approval was of the earlier check, and has ended.")
    emit(done.as_json(), [*lines, next_step(f"rule approve {found.id}")] if offer.check else lines)


def _set_aside_check(found: "Rule") -> object:
    if not (found.earlier and found.earlier.check):
        raise InputError(f"the rule {found.id} has no check that was set aside", "give a check")
    return found.earlier.check.as_stored()


def _written_check(text: str | None, file: str | None) -> object:
    import sys

    from coherence_git.git.files import display_name, read_text
    from coherence_git.text.data import parse_json_values, parse_yaml
    from coherence_git.util.schemas import load_schema

    name = "the check"
    if text is None or text == "-":
        if text is None and file is None and sys.stdin.isatty():
            raise click.UsageError("no check is given")
        text, name = read_text(file or "-"), display_name(file or "-")
    if not text.strip():
        raise InputError("no check is given", "write one such as '{kind: forbid, names: eval()}'")
    is_json = "".join(text.split()).startswith(('{"', '[{"'))
    if not is_json:
        checks = {"anyOf": [load_schema("check"), {"items": load_schema("check")}]}
        return parse_yaml(text, name, schema={"anyOf": [checks, {"properties": {"check": checks}}]})
    values = [value for _, value in parse_json_values(text, name)]
    return values[0] if len(values) == 1 else values


@rule.command("compile", stores_text=True, example="rule compile\nrule compile r-3f9a")
@click.argument("ids", metavar="[ID...]", nargs=-1)
@click.option("--count", type=click.IntRange(1), metavar="N", help="At most this many rules.")
@click.option("--jobs", type=click.IntRange(1, 16), default=1, metavar="N", help="How many to ask about at once.")
def compile_command(ids: tuple[str, ...], count: int | None, jobs: int) -> None:
    """Have the investigator write checks for the rules that have none. Exits 1 if one is refused.

    Each comes with an example that breaks the rule and one that keeps it. Both are run before it is stored.
    """
    from coherence_git.core.investigator import ExternalInvestigator
    from coherence_git.features.rules.compiling import awaiting_checks, compile_rules
    from coherence_git.features.rules.listing import compiled_lines
    from coherence_git.features.rules.rulings import require_shared
    from coherence_git.util.progress import with_progress

    here, catalog, rules = _open(ids)
    investigator = ExternalInvestigator.configured(here.repo)
    if investigator is None:
        raise InputError("no investigator is configured", "run `git config coherence.investigator claude`")
    for each in rules:
        require_shared(here, each)
        if each.ruling.is_approved:
            raise InputError(
                f"the rule {each.id} is approved", f"run `git coherence rule approve --undo {each.id}` first"
            )
    rules = (rules or awaiting_checks(here, catalog))[:count]
    compiling = compile_rules(here, catalog, rules, investigator, jobs)
    results = [next(compiling) for _ in with_progress(rules, "Compiling rules")]
    compiling.close()
    stored = [done.rule.id for done in results if done.status == "stored"]
    lines = [line for done in results for line in (*compiled_lines(done), "")]
    lines.append(f"{counted(len(stored), 'check')} stored, for {counted(len(results), 'rule')} asked about.")
    emit(
        {"rules": [done.as_json() for done in results]},
        [*lines, next_step(f"rule approve {stored[0]}")] if stored else lines,
        exit_code=int(any(done.offer is None for done in results)),
    )
