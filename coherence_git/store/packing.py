"""Packing the loose objects that many small writes leave."""

from contextlib import suppress

from coherence_git.errors import EnvironmentFailure
from coherence_git.git.packing import pack_loose
from coherence_git.store.store import Store

# A write leaves about ten loose objects, and git starts a `gc` in the user's own command at 6,700.
RECORDS_BETWEEN_PACKS = 150


def pack_if_due(store: Store) -> None:
    """Pack the store's own objects and no others."""
    index = store.index
    if store.local_tip is None or index.db.in_transaction:
        return
    packed_seq, packed_tips = index.recall("store", "packed") or (0, [])
    if index.last_seq() - packed_seq < RECORDS_BETWEEN_PACKS:
        return
    tips = [tip for tip in (store.local_tip, store.notes_tip) if tip]
    index.remember("store", {"packed": [index.last_seq(), tips]})
    # The write has succeeded, whatever becomes of this.
    with suppress(EnvironmentFailure):
        pack_loose(store.repo, tips, packed_tips)
