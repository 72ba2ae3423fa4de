"""Looking references up: one resolver for each form."""

from collections.abc import Iterable

from coherence_git.features.docs.model import Form, Subject
from coherence_git.features.docs.resolvers.base import Resolver
from coherence_git.features.docs.resolvers.commands import FlagResolver, SubcommandResolver
from coherence_git.features.docs.resolvers.links import LinkResolver
from coherence_git.features.docs.resolvers.members import (
    ArgumentResolver,
    DottedKeyResolver,
    PlacementResolver,
    QualifiedResolver,
)
from coherence_git.features.docs.resolvers.names import NameResolver
from coherence_git.features.docs.resolvers.paths import PathResolver
from coherence_git.features.docs.resolvers.scripts import ScriptResolver
from coherence_git.features.docs.resolvers.values import DefaultResolver, PortResolver, VersionResolver
from coherence_git.features.docs.revision import Archive
from coherence_git.features.docs.spelling import keys_of

RESOLVERS: dict[Form, Resolver] = {
    "name": NameResolver(),
    "call": NameResolver(),
    "member": NameResolver(),
    "key": NameResolver(),
    "qualified": QualifiedResolver(),
    "dotted": DottedKeyResolver(),
    "argument": ArgumentResolver(),
    "placement": PlacementResolver(),
    "path": PathResolver(),
    "link": LinkResolver(),
    "flag": FlagResolver(),
    "command": SubcommandResolver(),
    "script": ScriptResolver(),
    "default": DefaultResolver(),
    "port": PortResolver(),
    "version": VersionResolver(),
}


def is_lost_by_last_step(subject: Subject, archive: Archive) -> bool:
    """Judged by the files that the newest step edits and by no others, which is quick."""
    edited = [edit.path for edit in archive.timeline.steps[0].edits]
    resolver = RESOLVERS[subject.form]
    before, after = (archive.at(age).within(edited) for age in (1, 0))
    if resolver.holds(subject, after):
        return False
    if resolver.holds(subject, before):
        return True
    # A path that is written from some other folder never holds at a glance, though it can be found.
    site = None if resolver.reads_old_code else resolver.find(subject, before)
    return site is not None and not resolver.is_at(subject, after, site)


def keys_for(subjects: Iterable[Subject]) -> set[bytes]:
    """What code has to be scanned for, before these can be looked up."""
    return set(keys_of(" ".join(word for each in subjects for word in RESOLVERS[each.form].words(each))))
