"""`brief`."""

from collections.abc import Sequence

from coherence_git.core.invocation import workspace
from coherence_git.core.output import emit
from coherence_git.services.agents.brief import DEFAULT_BUDGET, brief


def show_brief(places: Sequence[str], budget: int = DEFAULT_BUDGET) -> None:
    result = brief(workspace(quick=True), places, budget)
    emit(result.as_json() | {"budget": budget}, [result.text.removesuffix("\n")])
