"""`brief`."""

from collections.abc import Sequence

from coherence_git.core.invocation import invocation, opener, workspace
from coherence_git.core.output import emit


def show_brief(places: Sequence[str], budget: int | None = None) -> None:
    here = workspace(quick=True, catch_up=False, needs_store=False)
    working = here.working_files()
    if not places:
        # Git looks at every tracked file while this process catches up and imports the rest.
        invocation().resources.enter_context(working.listing_edits())
    opener().bring_up_to_date(here, needs_store=True)
    from coherence_git.services.agents.brief import DEFAULT_BUDGET, brief

    budget = budget or DEFAULT_BUDGET
    result = brief(here, places, budget, working)
    emit(result.as_json() | {"budget": budget}, [result.text.removesuffix("\n")])
