"""Running a quick command without click, whose import would be a fifth of its time.

That is for a command line with no option but --json, where there is nothing to parse and nothing to get wrong.
`quick_commands.py` and `question.py` declare the same commands for any other line, and for the help.
"""

from collections.abc import Sequence

from coherence_git.core.invocation import invocation


def run_if_plain(arguments: Sequence[str]) -> bool:
    """False, with nothing done, for a command line that click has to read."""
    words = [word for word in arguments if word != "--json"]
    if any(word.startswith("-") for word in words):
        return False
    invocation().flags.update(set(arguments).difference(words))
    match words:
        case [] | ["status"]:
            from coherence_git.cli.status import show_status

            show_status()
        case ["why", place]:
            from coherence_git.cli.why import show_why

            show_why(place)
        case ["brief", *places]:
            from coherence_git.cli.brief import show_brief

            show_brief(places)
        case ["search", *query] if query:
            from coherence_git.cli.search import show_search

            show_search(query)
        case ["question", "next"]:
            from coherence_git.cli.question_text import show_next_question

            show_next_question()
        case _:
            return False
    return True
