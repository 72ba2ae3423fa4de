"""Which of the Sentinel's records count in CI, where the base commit may ask that they be signed."""

from collections.abc import Iterable

from coherence_git.core.readings.attribution import agents_behind
from coherence_git.core.readings.definitions import DEFINITION_CLASSES, Library, Policy
from coherence_git.core.settings import SettingsSection
from coherence_git.core.workspace import Workspace
from coherence_git.features.sentinel.authors import authorship_of
from coherence_git.git.history import Commit
from coherence_git.git.signatures import files_added_by_signers
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.store.kinds import OutcomeRecord, OverrideRecord, PolicyRecord, ReadingRecord
from coherence_git.store.record import RECORDS_FOLDER, Record
from coherence_git.util.errors import InputError

# The kinds of record that decide whether a commit is refused.
_GOVERNING: tuple[type[Record], ...] = (
    *(kind.record_class for kind in DEFINITION_CLASSES.values()),
    ReadingRecord,
    OutcomeRecord,
    OverrideRecord,
)


class SentinelSettings(SettingsSection):
    """The `sentinel` section of the settings."""

    SECTION = "sentinel"
    signers: str = ".github/allowed_signers"
    require_signed: bool = False


class TrustedRecords:
    """The definitions and readings that count for a change that is meant for this base."""

    def __init__(self, workspace: Workspace, base: str) -> None:
        self._workspace = workspace
        self._base = base
        self.unsigned = _unsigned_records(workspace, base)
        self.library = Library.load(workspace.store.index, self.counts)

    def counts(self, record: Record) -> bool:
        return record.key not in self.unsigned

    def require_bindings_of(self, commits: Iterable[Commit]) -> None:
        """Refuse to go on if one of these is by an Actor whose binding is ignored: it would pass for a person's."""
        if not self.unsigned:
            return
        claimed = Library.load(self._workspace.store.index)
        for commit in commits:
            authorship = authorship_of(self._workspace.repo, claimed, commit)
            ignored = agents_behind(claimed, authorship) - agents_behind(self.library, authorship)
            if name := min(filter(claimed.actor_bindings, ignored), default=None):
                signer = f"a signer that {self._base[:7]} names"
                cause = f"{commit.oid[:7]} is by {name}, whose binding is not signed by {signer}"
                raise InputError(cause, "have a signer define it, and sync with commit.gpgSign set")


def _unsigned_records(workspace: Workspace, base: str) -> set[str]:
    """The keys of the records to ignore. Empty unless the base's settings or any version of a policy ask for signing.

    Any version, because the record that drops the requirement could itself be the forged one.
    """
    index, settings = workspace.store.index, workspace.settings_at(base).section(SentinelSettings)
    policies = (Policy(record.document) for record in index.of_kind(PolicyRecord))
    if not (settings.require_signed or any(policy.require_signed for policy in policies)):
        return set()
    signers = CommitSnapshot(workspace.repo, base).read(settings.signers)
    if not signers:
        cause = f"signed records are required, and {base[:7]} has no {settings.signers}"
        raise InputError(cause, "commit the signers' SSH keys there, in git's allowed signers format")
    assert workspace.store.tip
    folders = [f"{RECORDS_FOLDER}/{kind.kind}" for kind in _GOVERNING]
    signed = files_added_by_signers(workspace.repo, workspace.store.tip, folders, signers)
    records = [record for kind in _GOVERNING for record in index.of_kind(kind)]
    if removed := signed - {record.path for record in records}:
        raise InputError(f"the signed record {min(removed)} was removed or altered", "restore it on the data branch")
    return {record.key for record in records if record.path not in signed}
