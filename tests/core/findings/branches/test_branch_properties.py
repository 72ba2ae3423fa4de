"""Random work in two clones, after which every command must agree with a naive model at every commit.

COHERENCE_TEST_SEEDS=0-200 tries more histories.
"""

import os
import random
from itertools import count

import pytest

from coherence_git.registry import open_workspace
from coherence_git.store.kinds import RewriteRecord
from coherence_git.store.origin import Origin
from tests.core.findings.branches.branch_model import (
    FILE,
    SLOTS,
    Answered,
    Ended,
    History,
    Pinned,
    Restored,
    file_text,
    line_of,
    values_in,
)
from tests.sandbox import Repo

FIRST_SEED, LAST_SEED = map(int, os.environ.get("COHERENCE_TEST_SEEDS", "0-2").split("-"))
STEPS = 30
STATES = {"fresh": "holds", "moved": "holds", "changed": "stale", "gone": "stale", "unknown": "unknown"}


class Clone:
    """A repository, and the model of it."""

    def __init__(self, repo, name):
        self.repo, self.name, self.model = repo, name, History()

    @property
    def head(self):
        return self.repo.head

    @property
    def values(self):
        return values_in((self.repo.path / FILE).read_text())

    @property
    def branches(self):
        return self.repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads/main", "refs/heads/topic").split()

    def catch_up(self):
        """Let the product examine new commits, and let the model read them."""
        self.repo.run("update")
        roots = ("--branches=topic", "--glob=refs/remotes/*/mai[n]", "main", "HEAD")
        for commit, *parents in map(str.split, self.repo.git("rev-list", "--parents", *roots).splitlines()):
            if commit not in self.model.parents:
                self.model.parents[commit] = parents
                self.model.values[commit] = values_in(self.repo.git("show", f"{commit}:{FILE}"))
        # Which commits are copies of which is a matter for other tests.
        with open_workspace(self.repo.path, quick=True) as workspace:
            for rewrite in workspace.store.index.of_kind(RewriteRecord):
                self.model.rewritten.setdefault(rewrite.commit, set()).update(rewrite.replaces)

    def agrees(self):
        repo, head = self.repo, self.head
        live = self.model.live(head)
        stale = {finding for finding, state in live.items() if state == "stale"}

        def states(findings):
            return {finding["id"]: STATES[finding["state"]] for finding in findings}

        status, questions = repo.json("status"), repo.questions()
        brief = repo.json("brief", FILE, "--budget", 100_000)
        assert states(repo.json("check", code=int(bool(stale)))["findings"]) == live, "check"
        assert states(repo.json("why", FILE)["findings"]) == live, "why"
        assert (states(brief["findings"] + brief["stale"]), set(states(brief["stale"]))) == (live, stale), "brief"
        assert (status["findings"], status["stale_findings"]) == (len(live), len(stale)), "status"
        assert status["open_questions"] == len(questions), "status and the queue"
        doubted = [id for question in questions if question["kind"] == "stale" for id in question["about"]]
        assert sorted(doubted) == sorted(stale), "questions about stale findings"
        assert {each["id"] for each in questions if each["kind"] == "asked"} == self.model.open_questions(head)
        if parents := self.model.parents[head]:
            diagnostics = repo.json("review", f"{parents[0]}..{head}")["diagnostics"]
            errors = {each["id"] for each in diagnostics if each["rule"] == "stale"}
            broken = {finding for finding in stale if self.model.state(finding, parents[0]) == "holds"}
            assert broken <= errors <= stale, "review"


class Team:
    """Each public method is something that people do. It returns False when it cannot be done just now."""

    def __init__(self, folder, seed, *, is_released_format):
        self.random, self.serials = random.Random(seed), count(100)
        self.is_released_format = is_released_format
        remote = Repo.create(folder / "remote.git", "--bare")
        first = Repo.create(folder / "first")
        first.commit({FILE: file_text(dict.fromkeys(SLOTS, 1))})
        first.git("remote", "add", "origin", str(remote.path))
        first.git("push", "-qu", "origin", "main")
        first.run("init", "--no-hooks")
        first.run("sync")
        second = remote.clone("second")
        second.run("init", "--no-hooks")
        self.clones = [Clone(first, "first"), Clone(second, "second")]
        self.clone = self.clones[0]
        self.shared_events = set()
        for clone in self.clones:
            clone.catch_up()

    def _commit(self, values):
        self.clone.repo.commit({FILE: file_text(values)}, f"Change {next(self.serials)}")

    def _try(self, *command):
        """A git command that may meet a conflict, and is then given up."""
        if self.clone.repo.spawn("git", *command).code == 0:
            return True
        self.clone.repo.git(command[0], "--abort", check=False)
        self.clone.repo.git("reset", "-q", "--hard")
        return False

    def _other_branch(self):
        others = sorted(set(self.clone.branches) - {self.clone.repo.git("branch", "--show-current")})
        return self.random.choice(others) if others else None

    def _live_finding(self, *states):
        live = self.clone.model.live(self.clone.head)
        # Stale ones are the ones that people act on.
        choices = sorted(id for id, state in live.items() if state in states for _ in range(1 + 3 * (state == "stale")))
        return self.random.choice(choices) if choices else None

    def _slot_of(self, finding):
        return self.clone.model.pinnings(finding)[0].slot

    def _add(self, slot, *options, **draft):
        clone, values = self.clone, self.clone.values
        summary = f"Observation {next(self.serials)}"
        id = clone.repo.add_finding(f"{FILE}:{line_of(slot, values)}", summary=summary, options=options)
        clone.model.events.add(Pinned(id, slot, values[slot], clone.head, **draft))
        return id

    def _ending(self, finding):
        """How the model sees an ending that is about to be written. It is given the successor, if any."""
        model, head, slot = self.clone.model, self.clone.head, self._slot_of(finding)
        commit, values = head, model.values[head]
        if model.state(finding, head) != "stale":
            commit, values = None, self.clone.values
        stale = ()
        if model.state(finding, head, values) == "stale":
            stale = tuple(p for p in model.pinnings(finding) if model.pinning_state(p, head, values[slot]) == "stale")
        state = model.state(finding, head, values)
        was_wrong = state == "holds" or (state == "unknown" and self.is_released_format)
        return lambda successor: Ended(finding, successor, was_wrong, stale, values[slot], commit, next(self.serials))

    def edit(self):
        values = self.clone.values
        slot = self.random.choice(list(SLOTS))
        self._commit(
            values | {slot: self.random.choice([value for value in (1, 2, 3, 4, None) if value != values[slot]])}
        )

    def branch(self):
        start = self.random.choice(["HEAD", "main", self.clone.repo.git("rev-list", "-3", "main").split()[-1]])
        self.clone.repo.git("switch", "-qc", f"topic/{next(self.serials)}", start)

    def switch(self):
        if (other := self._other_branch()) is None:
            return False
        return self._try("switch", "-q", other)

    def abandon(self):
        if (other := self._other_branch()) in (None, "main"):
            return False
        return self._try("branch", "-D", other)

    def revert(self):
        return len(self.clone.model.parents[self.clone.head]) == 1 and self._try("revert", "--no-edit", "HEAD")

    def merge(self):
        other = self._other_branch()
        return bool(other) and self._try("merge", "--no-edit", "-X", "theirs", other)

    def squash(self):
        other = self._other_branch()
        if not (other and self._try("merge", "--squash", "-X", "theirs", other)):
            return False
        self._commit(self.clone.values)
        return True

    def rebase(self):
        is_topic = self.clone.repo.git("branch", "--show-current") != "main"
        return is_topic and self._try("rebase", "-X", "theirs", "main")

    def cherry_pick(self):
        other = self._other_branch()
        return bool(other) and self._try("cherry-pick", "-X", "theirs", other)

    def amend(self):
        """Of a topic's last commit, which may take its change back."""
        repo, slot = self.clone.repo, self.random.choice(list(SLOTS))
        if self.clone.head in self.clone.model.ancestors(repo.git("rev-parse", "main")):
            return False
        repo.commit({FILE: file_text(self.clone.values | {slot: self.random.choice([1, 2])})}, "Amended", "--amend")
        return True

    def find(self):
        slot = self.random.choice(list(SLOTS))
        return self.clone.values[slot] is not None and self._add(slot)

    def answer(self):
        slot, model = self.random.choice(list(SLOTS)), self.clone.model
        if self.clone.values[slot] is None:
            return False
        question = self.clone.repo.json("question", "add", f"What of number {next(self.serials)}?")["id"]
        model.events |= {Answered(question, None), Answered(question, self._add(slot, "--answers", question))}
        return True

    def find_in_draft(self):
        """A finding about uncommitted lines, which may be edited once more before they are committed."""
        slot, values = self.random.choice(list(SLOTS)), self.clone.values
        if values[slot] is None:
            return False
        drafted = next(self.serials)
        final = self.random.choice([drafted, next(self.serials)])
        self.clone.repo.write({FILE: file_text(values | {slot: drafted})})
        self._add(slot, is_draft=True, was_never_committed=final != drafted)
        self._commit(values | {slot: final})
        return True

    def confirm(self):
        finding, clone = self._live_finding("holds", "stale"), self.clone
        if finding is None or clone.values[slot := self._slot_of(finding)] is None:
            return False
        if clone.repo.json("show", finding)["state"] == "gone":
            return False
        clone.repo.run("finding", "confirm", finding, "--reason", f"Still so {next(self.serials)}")
        clone.model.events.add(Pinned(finding, slot, clone.values[slot], clone.head))
        return True

    def retract(self, finding=None):
        if (finding := finding or self._live_finding("holds", "stale", "unknown")) is None:
            return False
        ending = self._ending(finding)
        self.clone.repo.run("finding", "retract", finding, "--reason", f"Not so {next(self.serials)}")
        self.clone.model.events.add(ending(None))
        return True

    def supersede(self):
        finding = self._live_finding("holds", "stale")
        if finding is None or self.clone.values[slot := self._slot_of(finding)] is None:
            return False
        ending = self._ending(finding)
        self.clone.model.events.add(ending(self._add(slot, "--supersedes", finding)))
        return True

    def retract_in_draft(self):
        """The released format does not say what the working tree held."""
        finding = self._live_finding("holds")
        if finding is None or self.is_released_format:
            return False
        values = self.clone.values | {self._slot_of(finding): next(self.serials)}
        self.clone.repo.write({FILE: file_text(values)})
        self.retract(finding)
        self._commit(values)
        return True

    def restore(self):
        model, head = self.clone.model, self.clone.head
        ended = sorted({ending.finding for ending in model.all(Ended)} - model.live(head).keys())
        if not ended:
            return False
        finding = self.random.choice(ended)
        self.clone.repo.run("finding", "restore", finding, "--reason", f"It was right {next(self.serials)}")
        model.events.update(map(Restored, model.endings(finding, head)))
        return True

    def sync(self):
        """Share main and the records, and go on in the other clone, which never gets this one's topics."""
        self.clone.repo.git("switch", "-q", "main")
        for clone in (self.clone, *(clone for clone in self.clones if clone is not self.clone)):
            self.clone = clone
            clone.repo.git("switch", "-q", "main")
            clone.repo.git("fetch", "-q", "origin", "main")
            if self.is_released_format:
                self._fetch_topics()
            if self._try("merge", "--no-edit", "-X", "theirs", "origin/main"):
                clone.repo.git("push", "-q", "origin", "main")
            clone.repo.run("sync")
            self.shared_events |= clone.model.events
            clone.model.events |= self.shared_events

    def _fetch_topics(self):
        """A released retraction is read from the commit that it was written on, so the clone needs that commit."""
        other = next(clone for clone in self.clones if clone is not self.clone)
        self.clone.repo.git("fetch", "-q", str(other.repo.path), *other.model.parents)
        self.clone.model.parents |= other.model.parents
        self.clone.model.values |= other.model.values


ACTIONS = [
    *[Team.edit] * 7,
    *[Team.branch, Team.switch, Team.confirm, Team.retract, Team.supersede] * 3,
    *[Team.find, Team.answer, Team.merge, Team.squash, Team.revert, Team.rebase, Team.sync] * 2,
    *[Team.abandon, Team.cherry_pick, Team.amend, Team.find_in_draft, Team.retract_in_draft, Team.restore],
]


@pytest.fixture
def released_retractions(monkeypatch):
    """Retractions as the first release wrote them, which say nothing of their cause."""
    record = Origin.record

    def without_cause(self, *arguments, cause=None, everywhere=None, **fields):
        return record(self, *arguments, **fields)

    monkeypatch.setattr(Origin, "record", without_cause)


@pytest.mark.parametrize("seed", range(FIRST_SEED, LAST_SEED + 1))
def test_every_command_agrees_with_the_model(tmp_path, request, seed):
    is_released_format = seed % 3 == 2
    if is_released_format:
        request.getfixturevalue("released_retractions")
    team = Team(tmp_path, seed, is_released_format=is_released_format)
    team.find()
    team.answer()
    for _ in range(STEPS):
        while (action := team.random.choice(ACTIONS))(team) is False:
            pass
        team.clone.catch_up()
        print(team.clone.name, action.__name__, team.clone.head[:7], team.clone.values)
        if team.random.random() < 0.5:
            team.clone.agrees()

    clone = team.clone
    tip = clone.repo.data_tip
    for commit in clone.repo.git("rev-list", *clone.branches).split():
        clone.repo.git("switch", "-q", "--detach", commit)
        print("browsing", commit[:7], clone.values)
        clone.agrees()
    assert clone.repo.data_tip == tip
