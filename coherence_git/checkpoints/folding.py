"""A checkpoint's text, as a fold over its records.

Each record is an edit of the text that its author saw, which is the fold of the records that it follows. That edit is
merged into the text so far, so records written without sight of each other all survive.
"""

from collections.abc import Sequence

from coherence_git.checkpoints import delta, merging
from coherence_git.checkpoints.content import Artifact
from coherence_git.checkpoints.document import Document, parse
from coherence_git.store.record import Record

_NOTHING = Document("", "", ())


def states(records: Sequence[Record]) -> list[Document]:
    """The text after each record. They are given in causal order."""
    # A set of records is a number with a bit for each.
    texts: dict[int, Document] = {0: _NOTHING}
    edits: list[tuple[Document, Document]] = []
    reach: dict[str, int] = {}

    def fold(wanted: int) -> Document:
        done = 0
        for position in range(0 if wanted in texts else wanted.bit_length()):
            if wanted >> position & 1:
                before, done = texts[done], done | 1 << position
                if done not in texts:
                    base, edited = edits[position]
                    texts[done] = merging.keep_history(before, merging.merge(base, before, edited))
        return texts[wanted]

    folded = []
    for position, record in enumerate(records):
        seen = 0
        for key in record.get("after", ()):
            seen |= reach.get(key, 0)
        reach[record.key] = seen | 1 << position
        base = fold(seen)
        edits.append((base, merging.keep_history(base, _edited(base, record))))
        folded.append(fold((2 << position) - 1))
    return folded


def _edited(base: Document, record: Record) -> Document:
    if change := record.get("change"):
        artifacts = [Artifact(**each) for each in change.get("artifacts", ())]
        return delta.apply(base, delta.Delta(**{**change, "artifacts": artifacts}))
    if completion := record.get("completion"):
        return delta.complete(base, **completion)
    return parse(record.body)
