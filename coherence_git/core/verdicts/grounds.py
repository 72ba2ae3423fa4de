"""What is noted about a claim as it is written, so that it can be judged later: its check, and what it uses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from coherence_git.core.citations.pin import Pin
from coherence_git.core.citations.places import lines_overlap
from coherence_git.core.findings.model import Claim, Use, with_summary
from coherence_git.core.verdicts.files import SourceFiles
from coherence_git.core.verdicts.mentions import declares_type, may_define, may_give_value
from coherence_git.core.verdicts.neighbours import Neighbours
from coherence_git.core.verdicts.passage import Passage
from coherence_git.core.verdicts.wording import Wording, is_constant, read_wording
from coherence_git.git.snapshot import Snapshot
from coherence_git.store.credentials import is_credential_file, may_hold_credential
from coherence_git.store.store import Store
from coherence_git.syntax.source import Source
from coherence_git.util.display import listed, one_line
from coherence_git.util.errors import InputError

if TYPE_CHECKING:
    from coherence_git.core.checks.model import Check, Violation

_MAX_USES = 8
_MAX_VALUE = 100
# In Go and JavaScript, constants often have names like these.
_SETTING = re.compile(r"(?i)(?:default|max|min)\w")
_NAME_OR_CALL = re.compile(r"(?<![\w@])([A-Za-z_]\w+)(!?\()?")
_MAY_HAVE_A_CHECK = re.compile(r"(?i)\b(?:only|no|not|never|nothing|is|equals|defaults)\b|n['’]t| = ")
# A claim with fewer terms than this says too little to be compared with its code.
_ENOUGH_TERMS = 2


class Grounds:
    """For claims about the files of one snapshot. `remarks` gathers what their author should hear."""

    def __init__(self, store: Store, snapshot: Snapshot) -> None:
        self._files = SourceFiles(store, snapshot)
        self.remarks: list[str] = []

    @cached_property
    def _neighbours(self) -> Neighbours:
        return Neighbours(self._files)

    def take_remarks(self) -> list[str]:
        taken, self.remarks = list(dict.fromkeys(self.remarks)), []
        return taken

    def added_to(self, claim: Claim, summary: str = "") -> Claim:
        """A check that the claim was given must pass. One that its words amount to is kept if it does.

        `summary` is the finding's, where it has no other claim.
        """
        pins = [pin for pin in claim.pins if pin.kind == "file"]
        text = with_summary(claim.text, summary)
        claim = claim._replace(uses=self._uses(text, pins))
        if self._is_unrelated(claim):
            cited = listed([str(pin) for pin in pins])
            self.remarks.append(f'Nothing in {cited} matches "{one_line(claim.text, 60)}". Are those the right lines?')
        if claim.check is None:
            return claim._replace(check=self._derived_check(text, claim, pins))
        if violations := self._violations(claim.check):
            cause = f"its check fails already: {violations[0].place} has `{violations[0].text}`"
            raise InputError(cause, "correct the check or the claim")
        return claim

    def renewed(self, claim: Claim, summary: str = "") -> Claim:
        """For a claim that somebody has confirmed. What breaks its check now is an exception from now on."""
        pins = [pin for pin in claim.pins if pin.kind == "file"]
        text = with_summary(claim.text, summary)
        claim = claim._replace(uses=self._uses(text, pins))
        if claim.check is None:
            return claim._replace(check=self._derived_check(text, claim, pins))
        from coherence_git.core.checks.model import Check

        parts = [kept for part in claim.check.parts if (kept := self._passing(part))]
        return claim._replace(check=Check.all_of(parts) if parts else None)

    def _passing(self, check: "Check") -> "Check | None":
        from coherence_git.core.verdicts.derivation import anchored

        paths = list(dict.fromkeys(each.path for each in self._violations(check) if each.path))
        if not paths:
            return check
        if check.kind == "value":
            self.remarks.append(f"This is no longer checked: {check.wording}.")
            return None
        self.remarks.append(f"From now on the claim's check passes over {listed(paths)}.")
        return replace(check, except_paths=(*check.except_paths, *map(anchored, paths)))

    def _violations(self, check: "Check") -> "list[Violation]":
        from coherence_git.core.verdicts.claim_checks import violations_everywhere

        return violations_everywhere(self._files, [check])[check]

    def _derived_check(self, text: str, claim: Claim, pins: Sequence[Pin]) -> "Check | None":
        if not pins or not _MAY_HAVE_A_CHECK.search(text):
            return None
        from coherence_git.core.checks.model import Check
        from coherence_git.core.verdicts.derivation import derive

        paths = list(dict.fromkeys([*(pin.target for pin in pins), *(use.path for use in claim.uses)]))
        kept = []
        for derived in derive(text, paths, self._files):
            fitting = (check for check in derived.checks if not derived.must_be_used or self._is_used(check))
            failures: list[Violation] = []
            for check in fitting:
                if not (violations := self._violations(check)):
                    kept.append(check)
                    break
                failures += violations
            else:
                if failures and (derived.must_be_used or derived.checks[0].kind == "value"):
                    offence = f"{failures[0].place} has `{failures[0].text}`"
                    self.remarks.append(f'"{one_line(claim.text, 60)}" gets no check, since {offence}.')
        return Check.all_of(kept) if kept else None

    def _is_used(self, check: "Check") -> bool:
        return bool(self._violations(replace(check, except_paths=(), except_in=())))

    def _uses(self, text: str, pins: Sequence[Pin]) -> tuple[Use, ...]:
        uses = {use.name: use for pin in pins for use in self._uses_in(pin, read_wording(text, pin.quote or ""))}
        return tuple(uses[name] for name in sorted(uses))

    def _uses_in(self, pin: Pin, wording: Wording) -> list[Use]:
        """The cited file is parsed last, since for most citations the text shows that there is nothing to find."""
        names = list(dict.fromkeys(_names_spoken_of(wording, pin)))
        if not names or (source := self._files.now(pin.target)).language is None:
            return []
        uses = [use for name in names if (use := self._use_of(name, pin, source))]
        if not uses or not source.is_parsed:
            return []
        in_code = {token.text for token in Passage(source, pin.lines).code if token.is_name}
        used = [name for name in names if name in in_code][:_MAX_USES]
        return [use for use in uses if use.name in used]

    def _use_of(self, name: str, pin: Pin, source: Source) -> Use | None:
        home = None if declares_type(source, name) else self._neighbours.defining(pin.target, [name]).get(name)
        if home is None and not (may_give_value(source, name) and may_define(source, name, outside=pin.lines)):
            return None
        definitions = source.sketch.definitions if may_define(source, name) else ()
        if own := [each for each in definitions if each.name == name]:
            home = None if lines_overlap(pin.lines, own[-1].lines) else pin.target
        if home is None:
            return None
        value = self._value_of(name, home)
        # The cited file is compared anyway. Only a value is worth keeping, for a clone that lacks its blob.
        return Use(name, home, self._files.published_id(home) or "", value) if value or not own else None

    def _value_of(self, name: str, path: str) -> str | None:
        """That of a constant on one line, unless it may be a credential."""
        source = self._files.now(path)
        if not may_give_value(source, name):
            return None
        defined = [each for each in source.sketch.named(name) if not each.is_local]
        if len(defined) != 1 or defined[0].first != defined[0].last or len(defined[0].value or "") > _MAX_VALUE:
            return None
        is_secret = is_credential_file(path) or may_hold_credential(source.lines, defined[0].line - 1)
        return None if is_secret else defined[0].value

    def _is_unrelated(self, claim: Claim) -> bool:
        """Whether it cites only lines of code, and shares no name, value or word with them or their surroundings."""
        if claim.uses or any(pin.kind != "file" or not pin.excerpt or pin.quote for pin in claim.pins):
            return False
        wording = read_wording(claim.text)
        if len(wording.terms) < _ENOUGH_TERMS:
            return False
        texts = ("\n".join(pin.excerpt) for pin in claim.pins)
        return not any(map(wording.terms_in_text, texts)) and not any(
            self._is_in_its_subject(wording, pin) for pin in claim.pins
        )

    def _is_in_its_subject(self, wording: Wording, pin: Pin) -> bool:
        """Whether the lines are part of a definition that the claim names."""
        if pin.lines is None or not any(term.kind == "name" for term in wording.terms):
            return False
        return any(wording.names(each.name) for each in self._files.now(pin.target).sketch.around(*pin.lines))


def _names_spoken_of(wording: Wording, pin: Pin) -> Iterator[str]:
    """By the text alone: what the claim names, constants that it may be about, and calls that it may forbid."""
    words = wording.plain_words
    for line in pin.excerpt:
        if line.lstrip().startswith(("# ", "//", "* ", "/*")):
            continue
        for name, call in _NAME_OR_CALL.findall(line):
            if (call and name in words) or wording.names(name):
                is_spoken_of = True
            elif name.isupper() and is_constant(name):
                is_spoken_of = ("_" in name and wording.states_value) or bool(wording.terms_in_text(line))
            else:
                may_matter = wording.is_closed if call else bool(_SETTING.match(name)) and wording.states_value
                is_spoken_of = may_matter and bool(wording.terms_in_text(name))
            if is_spoken_of:
                yield name
