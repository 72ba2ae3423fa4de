"""`search`."""

from collections.abc import Iterator, Sequence

from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, dim, emit, ident, next_step, say, word, wrapped
from coherence_git.services.agents.search import DEFAULT_LIMIT, SearchHit, search
from coherence_git.util.display import listed, one_line


def show_search(words: Sequence[str], limit: int = DEFAULT_LIMIT, *, meaning: bool | None = None) -> None:
    results = search(workspace(quick=True), " ".join(words), limit, meaning=meaning, download=True)
    say(*results.notes)
    emit(results.as_json(), _lines(results.hits) if results.hits else ["Nothing matches."])


def _lines(hits: Sequence[SearchHit]) -> Iterator[Line]:
    for hit in hits:
        yield wrapped(
            [ident(hit.id), dim(f" {hit.kind} "), word(hit.verdict or hit.state), " "], one_line(hit.summary, 300)
        )
        yield from (dim(f"    {text}") for text in (hit.excerpt, one_line(listed(hit.places))) if text)
    yield next_step(f"show {hits[0].id}")
