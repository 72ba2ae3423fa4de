"""The commands of the core and the services, but for the root's own two. A feature declares its own."""

import click

from coherence_git.core.feature import CommandEntry, HelpSection


def _hooks() -> list[click.Command]:
    from coherence_git.services.hooks.cli import hook, init, uninstall, update

    return [init, update, uninstall, hook]


def _quick() -> list[click.Command]:
    from coherence_git.cli.quick_commands import brief, search, status, why

    return [status, why, brief, search]


def _question() -> list[click.Command]:
    from coherence_git.cli.question import question

    return [question]


def _finding() -> list[click.Command]:
    from coherence_git.cli.finding import finding

    return [finding]


def _source() -> list[click.Command]:
    from coherence_git.cli.source import source

    return [source]


def _agents() -> list[click.Command]:
    from coherence_git.services.agents.cli import agent, mcp

    return [agent, mcp]


def _show() -> list[click.Command]:
    from coherence_git.cli.show import show

    return [show]


def _log() -> list[click.Command]:
    from coherence_git.cli.show import log

    return [log]


def _report() -> list[click.Command]:
    from coherence_git.services.report.cli import report

    return [report]


def _check() -> list[click.Command]:
    from coherence_git.cli.check import check

    return [check]


def _review() -> list[click.Command]:
    from coherence_git.services.review.cli import github_action, review

    return [review, github_action]


def _locate() -> list[click.Command]:
    from coherence_git.cli.locate import locate

    return [locate]


def _proposal() -> list[click.Command]:
    from coherence_git.cli.proposal import proposal

    return [proposal]


def _sync() -> list[click.Command]:
    from coherence_git.services.sync.cli import doctor, purge_command, sync_command

    return [sync_command, doctor, purge_command]


def _overview() -> list[click.Command]:
    from coherence_git.cli.overview import overview

    return [overview]


def _link() -> list[click.Command]:
    from coherence_git.cli.link import link

    return [link]


def _schedule() -> list[click.Command]:
    from coherence_git.services.schedule.cli import schedule

    return [schedule]


def _transfer() -> list[click.Command]:
    from coherence_git.services.transfer.cli import export, import_

    return [import_, export]


COMMANDS = (
    CommandEntry("init", _hooks, HelpSection.START, 10, everyday=1),
    CommandEntry("status", _quick, HelpSection.START, 20, everyday=2),
    CommandEntry("question", _question, HelpSection.ASK, 10, everyday=8),
    CommandEntry("finding", _finding, HelpSection.ASK, 20, everyday=6),
    CommandEntry("source", _source, HelpSection.ASK, 30),
    CommandEntry("overview", _overview, HelpSection.LOOK_UP, 5, everyday=2),
    CommandEntry("why", _quick, HelpSection.LOOK_UP, 10, everyday=5),
    CommandEntry("search", _quick, HelpSection.LOOK_UP, 20),
    CommandEntry("show", _show, HelpSection.LOOK_UP, 30),
    CommandEntry("log", _log, HelpSection.LOOK_UP, 40),
    CommandEntry("report", _report, HelpSection.LOOK_UP, 70),
    CommandEntry("check", _check, HelpSection.CHECK, 10, everyday=7),
    CommandEntry("review", _review, HelpSection.CHECK, 20, everyday=11),
    CommandEntry("locate", _locate, HelpSection.CHECK, 30),
    CommandEntry("brief", _quick, HelpSection.AGENTS, 10),
    CommandEntry("agent", _agents, HelpSection.AGENTS, 20),
    CommandEntry("mcp", _agents, HelpSection.AGENTS, 30),
    CommandEntry("proposal", _proposal, HelpSection.CONDUCT, 60),
    CommandEntry("sync", _sync, HelpSection.MAINTAIN, 10, everyday=13),
    CommandEntry("update", _hooks, HelpSection.MAINTAIN, 20),
    CommandEntry("link", _link, HelpSection.MAINTAIN, 30),
    CommandEntry("schedule", _schedule, HelpSection.MAINTAIN, 40),
    CommandEntry("import", _transfer, HelpSection.MAINTAIN, 60),
    CommandEntry("export", _transfer, HelpSection.MAINTAIN, 70),
    CommandEntry("doctor", _sync, HelpSection.MAINTAIN, 80),
    CommandEntry("purge", _sync, HelpSection.MAINTAIN, 90),
    CommandEntry("uninstall", _hooks, HelpSection.MAINTAIN, 120),
    CommandEntry("hook", _hooks, None),
    CommandEntry("gh-action", _review, None),
)
