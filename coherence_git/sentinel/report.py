"""Taking a reading, and writing down what it calls for."""

from coherence_git.questions.concerns import reconcile
from coherence_git.questions.model import Wording
from coherence_git.questions.queue import Queue
from coherence_git.sentinel.assessment import Standard
from coherence_git.sentinel.builtin import BUILT_IN_BINDING
from coherence_git.sentinel.ladder import Limits
from coherence_git.sentinel.loop import Event, Turn, take_turn
from coherence_git.sentinel.private import private_store
from coherence_git.sentinel.terms import DEFAULT_CONTEXT, Dimension, Terms
from coherence_git.sentinel.tracks import everywhere
from coherence_git.workspace import Workspace


def report_reading(
    workspace: Workspace,
    dimension: str,
    standard: Standard,
    value: float,
    *,
    context: str = DEFAULT_CONTEXT,
    evidence: str = "",
    confidence: float = 1,
    advice: str = "",
    asking: Wording | None = None,
) -> Turn:
    """A system's reading on the built-in Realm binding, stored with its response. It joins an open transaction.

    The value itself is assessed, not an average. Drift gets `notice`, then `question`, then `recommend`; a crossed
    boundary gets a high-priority question at once, worded by `asking` if given. Back in the band, that is closed.
    """
    dimensions = {dimension: {DEFAULT_CONTEXT: Dimension(dimension, standard, half_life_days=0, advice=advice)}}
    terms = Terms(BUILT_IN_BINDING, BUILT_IN_BINDING, Limits("realm", {"policy": "recommend"}), dimensions)
    event = Event(dimension, value, workspace.now(), dimension, context, evidence, confidence)
    return observe(workspace, terms, event, asking)


def observe(workspace: Workspace, terms: Terms, event: Event, asking: Wording | None = None) -> Turn:
    origin = workspace.origin()
    if terms.is_private:
        with private_store(workspace.repo) as private, private.write() as transaction:
            turn = take_turn(private.index, terms, event, origin)
            transaction.commit("Observe", turn.records())
        return turn
    with workspace.write() as transaction:
        counts = workspace.vantage.counts if terms.entity_type == "realm" else everywhere
        turn = take_turn(workspace.store.index, terms, event, origin, counts, asking)
        questions = reconcile(Queue.at_head(workspace), origin, [turn.survey])
        transaction.commit(f"Observe: {turn.reading.summary}", [*turn.records(), *questions])
    return turn
