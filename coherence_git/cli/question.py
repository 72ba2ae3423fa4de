"""`question`: the queue."""

import click

from coherence_git.cli.question_text import question_line, show_next_question
from coherence_git.core.commands import group, ids_of
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, emit, ident
from coherence_git.core.questions.model import PRIORITIES, STATUSES, Priority
from coherence_git.core.questions.queue import Queue, ask
from coherence_git.util.display import one_line


@group("question", example="question next")
def question() -> None:
    """Ask, list and close questions."""


@question.command("next", example="question next")
def next_question() -> None:
    """Show the most important open question."""
    show_next_question()


@question.command("list", example="question list --status all")
@click.option("--status", type=click.Choice([*STATUSES, "all"]), default="open", show_default=True, help="Which ones.")
def list_questions(status: str) -> None:
    """List questions, most important first."""
    queue = Queue.at_head(workspace(quick=True))
    candidates = queue.waiting() if status in ("open", "hard") else queue.every()
    questions = [found for found in candidates if status in ("all", found.status)]
    lines = (question_line(found, with_status=status == "all") for found in questions)
    none = "No questions." if status == "all" else f"No {status} questions."
    emit({"questions": [found.as_json() for found in questions]}, lines if questions else [none])


@question.command("add", stores_text=True, example='question add "Why do retries stop at three?" --path net.py')
@click.argument("text")
@click.option("--priority", type=click.Choice(PRIORITIES), default="medium", show_default=True, help="How soon.")
@click.option("--path", "paths", multiple=True, metavar="PATH", help="A file that it is about. May be repeated.")
@click.option("--why", default="", help="Why it matters.")
@click.option("--approach", default="", help="How to find out.")
def add_question(text: str, priority: Priority, paths: tuple[str, ...], why: str, approach: str) -> None:
    """Put a question in the queue."""
    from coherence_git.core.similarity.duplicates import AskedBefore
    from coherence_git.core.similarity.semantic import Embedder

    here = workspace(quick=True)
    about = [path for typed in paths if (path := here.repo.relative_path(typed))]
    similar = AskedBefore(here.store.index, Embedder(here, download=True)).duplicate_of(text)
    asked, is_new = ask(here, text, priority, paths=about, why=why, approach=approach)
    lines: list[Line] = [["Asked " if is_new else "Already waiting as ", ident(asked.id)]]
    if is_new and similar:
        earlier = Queue.at_head(here).find(similar)
        lines.append(["It reads like ", ident(earlier.id), f" ({earlier.status}): {one_line(earlier.text)}"])
    emit(asked.as_json() | {"new": is_new, "similar_to": similar if is_new else None}, lines)


@question.command("close", stores_text=True, example='question close q-3f9a --reason "Only formatting"')
@click.argument("id", shell_complete=ids_of("question"))
@click.option("--reason", required=True, help="Why it needs no answer.")
def close(id: str, reason: str) -> None:
    """Close a question without answering it. For drift, this resets the baseline."""
    from coherence_git.core.findings.add import close_question

    closed, was_waiting = close_question(workspace(quick=True), id, reason)
    line: Line = ["Closed ", ident(closed.id)] if was_waiting else [ident(closed.id), f" was already {closed.status}"]
    emit(closed.as_json() | {"questions": [closed.as_json()]}, [line])
