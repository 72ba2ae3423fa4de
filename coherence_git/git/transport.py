"""Fetching and pushing, through git's own transport and credentials."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from coherence_git.git.history import list_ids
from coherence_git.git.process import Git, GitError, decode, encode, untranslated
from coherence_git.git.repository import Repository
from coherence_git.util.display import one_line
from coherence_git.util.errors import EnvironmentFailure
from coherence_git.util.lifeline import end_family, tied_process

SYNCING_VARIABLE = "COHERENCE_SYNCING"
"""Set for whatever our own fetches and pushes start, so that a pre-push hook can tell them from the user's."""

_POLL_SECONDS = 0.02
_QUIET_SECONDS = 2
_UNNAMED = "coherence-unnamed"
_NOTHING_ELSE = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--refmap=")
_PROGRESS = re.compile(r"\d+% \(|objects: \d+|Total \d+|Delta compression|^(To|From) |^hint:|failed to push some")
_NEEDS_A_PERSON = re.compile(r"prompts disabled|Host key verification|Permission denied \(|Authentication failed")
_CREDENTIALS_REMEDY = "run it once in a terminal, or set up a credential helper or an ssh agent"


class TransportError(EnvironmentFailure):
    """The remote could not be reached, or the transfer broke off."""


class PushRejected(TransportError):
    """The remote answered, and said no."""


class Urls(NamedTuple):
    """A remote's URLs, after git's rewrites."""

    fetch: str
    push: list[str]


def separate_urls(repo: Repository, remote: str) -> Urls | None:
    """None when the remote is pushed to where it is fetched from, and nowhere else."""
    keys = [key for key, _ in repo.config_entries]
    urls = keys.count(f"remote.{remote}.url")
    if urls < 2 and f"remote.{remote}.pushurl" not in keys and not any(k.endswith(".pushinsteadof") for k in keys):
        return None
    # Git tells the push URL only of a remote that has a name.
    name, settings = (remote, []) if urls else (_UNNAMED, ["-c", f"remote.{_UNNAMED}.url={remote}"])
    listing = repo.git.text(*settings, "remote", "--verbose")
    rows = re.findall(rf"(?m)^{re.escape(name)}\t(.*) \((fetch|push)\)(?: \[.*\])?$", listing)
    fetched = next((url for url, use in rows if use == "fetch"), remote)
    pushed = list(dict.fromkeys(url for url, use in rows if use == "push"))
    return Urls(fetched, pushed) if pushed and pushed != [fetched] else None


def taking_literally(repo: Repository, url: str) -> Repository:
    """The repository, with a git that does not rewrite this URL a second time: the longest matching rule wins."""
    rules = [(f"url.{url}.{rule}", url) for rule in ("insteadOf", "pushInsteadOf")]
    return repo.reopened(_with_settings(repo.git, rules))


def with_token(git: Git, server: str, token: str) -> Git:
    """A git that gives the token when that server asks for a password. It is in no file and no command line."""
    answer = '!answer() { echo username=x-access-token; echo "password=$COHERENCE_TOKEN"; }; answer'
    # The empty value drops the other helpers, which would store the token.
    helpers = [(f"credential.{server}.helper", helper) for helper in ("", answer)]
    return _with_settings(git, helpers).with_environment(COHERENCE_TOKEN=token)


def _with_settings(git: Git, settings: Sequence[tuple[str, str]]) -> Git:
    first = int(git.environment.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings, start=first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return git.with_environment(**variables)


def shown(remote: str) -> str:
    """A remote's name, or its URL without the credentials in it."""
    return re.sub(r"(?<=://)[^/]*@", "", remote)


def fetch(repo: Repository, remote: str, refs: Mapping[str, str]) -> None:
    """Make each local ref (the values) mirror the remote's (the keys), also when the remote has none."""
    # An exact refspec fails when the remote lacks the ref; a pattern does not, and saves asking first.
    refspecs = [f"+{theirs}*:{ours}*" for theirs, ours in refs.items()]
    _talk(repo, remote, "fetch", [*_NOTHING_ELSE, "--prune", "--no-prune-tags", "--progress"], refspecs)


def fetch_history(repo: Repository, remote: str, refspecs: Sequence[str]) -> None:
    """Fetch these with all that came before them, also into a shallow clone."""
    depth = ["--unshallow"] if repo.is_shallow else []
    _talk(repo, remote, "fetch", [*_NOTHING_ELSE, *depth, "--progress"], refspecs)


def fetch_missing(repo: Repository, commits: Sequence[str], remote: str | None = None) -> None:
    """Fetch what a partial clone lacks of these commits' trees. Left to itself, git connects once for each file."""
    promisors = [key[len("remote.") : -len(".promisor")] for key in repo.config if key.endswith(".promisor")]
    remote = remote if remote in promisors else next(iter(promisors), repo.config.get("extensions.partialclone"))
    asked: set[str] = set()
    while remote and commits:
        listed = list_ids(repo, commits, "--objects", "--no-object-names", "--no-walk", "--missing=print")
        # A clone without trees learns of its blobs only when the trees have come.
        missing = {oid[1:] for oid in listed if oid[0] == "?"} - asked
        if not missing:
            return
        asked |= missing
        options = [*_NOTHING_ELSE[:-1], "--progress", "--filter=blob:none", "--stdin"]
        _talk(repo, remote, "fetch", options, stdin=missing, settings=["fetch.negotiationAlgorithm=noop"])


def list_refs(repo: Repository, remote: str, *options: str) -> dict[str, str]:
    """The refs where a push to this remote goes; of several such places, the first."""
    if urls := separate_urls(repo, remote):
        repo, remote = taking_literally(repo, urls.push[0]), urls.push[0]
    rows = (line.partition("\t") for line in _talk(repo, remote, "ls-remote", options).splitlines())
    return {name: oid for oid, _, name in rows}


def push(
    repo: Repository,
    remote: str,
    refs: Mapping[str, str],
    *,
    leases: Mapping[str, str | None] | None = None,
    verify: bool = True,
) -> None:
    """Move the remote's refs to these commits, together where it can. Only a ref with a lease is forced."""
    options = ["--porcelain", "--progress", "--no-follow-tags", "--recurse-submodules=no"]
    options += [f"--force-with-lease={ref}:{expected or ''}" for ref, expected in (leases or {}).items()]
    options += [] if verify and repo.options.sync_verify else ["--no-verify"]
    settings = [f"remote.{remote}.mirror=false"] if f"remote.{remote}.mirror" in repo.config else []
    refspecs = [f"{commit}:{ref}" for ref, commit in refs.items()]
    try:
        _talk(repo, remote, "push", [*options, "--atomic"], refspecs, settings=settings)
    except TransportError as error:
        if "does not support --atomic" not in error.cause:
            raise
        for refspec in refspecs:
            _talk(repo, remote, "push", options, [refspec], settings=settings)


def _talk(
    repo: Repository,
    remote: str,
    command: str,
    options: Sequence[str],
    refspecs: Sequence[str] = (),
    *,
    stdin: Iterable[str] = (),
    settings: Sequence[str] = (),
) -> str:
    """Standard output. With no terminal git gets none to ask on, and is stopped when it has long been silent."""
    can_ask = sys.stderr.isatty()
    patience = None if can_ask else repo.options.sync_timeout
    environment = untranslated(repo.git.environment) | {SYNCING_VARIABLE: "1"}
    if not can_ask:
        environment["GIT_TERMINAL_PROMPT"] = "0"
    configured = [word for setting in ("core.fsync=objects,reference", *settings) for word in ("-c", setting)]
    # Files rather than pipes: an ssh control master keeps its descriptors open long after git has gone.
    with (
        tempfile.NamedTemporaryFile() as out,
        tempfile.NamedTemporaryFile() as err,
        tied_process(
            ["git", *configured, command, *options, "--", remote, *refspecs],
            encode("".join(f"{line}\n" for line in stdin)),
            cwd=repo.git.cwd,
            env=environment,
            stdout=out,
            stderr=err,
            start_new_session=not can_ask,
        ) as process,
    ):
        try:
            with Path(err.name).open("rb", buffering=0) as messages:
                has_ended = _wait(process, messages, patience)
        finally:
            if process.poll() is None:
                end_family(process.pid, reap=process.poll)
                process.wait()
        # Not through these handles: a program that outlives git shares their position, and would write over the start.
        stdout, stderr = decode(Path(out.name).read_bytes()), Path(err.name).read_bytes()
    if not has_ended:
        raise TransportError(
            f"{shown(remote)} was silent for {patience:g} s, and there is no terminal where git could ask you anything",
            f"{_CREDENTIALS_REMEDY}; on a slow link, raise coherence.syncTimeout",
        )
    if process.returncode:
        raise _failure(shown(remote), GitError(command, process.returncode, stderr), command, stdout)
    return stdout


def _wait(process: "subprocess.Popen[bytes]", messages: IO[bytes], patience: float | None) -> bool:
    """False when git has been silent for longer than `patience`. With none, a person is watching."""
    started = last_heard = time.monotonic()
    while patience is None or time.monotonic() - last_heard < patience:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        if patience and messages.read():
            last_heard = time.monotonic()
        elif not patience and time.monotonic() - started > _QUIET_SECONDS:
            # It may be progress, or a request to touch a security key.
            sys.stderr.buffer.write(messages.read())
            sys.stderr.flush()
        if process.returncode is not None:
            return True
    return False


def _failure(remote: str, error: GitError, command: str, stdout: str) -> TransportError:
    lines = (line.strip() for line in re.split("[\r\n]", error.stderr))
    said = [re.sub(r"^(remote: ?)?(fatal: |error: )?", "", line) for line in lines if not _PROGRESS.search(line)]
    words = one_line(shown("; ".join(dict.fromkeys(line.rstrip(".") for line in said if line))), 300)
    words = words.partition("; Please make sure")[0]
    if refusals := [line.rpartition("\t")[2] for line in stdout.splitlines() if line.startswith("!")]:
        reason = next((refusal for refusal in refusals if "atomic" not in refusal), refusals[0])
        return PushRejected(f"{remote} refused the push: {reason}{f': {words}' if words else ''}", error.remedy)
    if command == "push" and "failed to push some refs" in error.stderr and "fatal:" not in error.stderr:
        remedy = "to skip it, pass --no-verify or set coherence.syncVerify to false"
        return TransportError(f"a pre-push hook refused the push{f': {words}' if words else ''}", remedy)
    remedy = error.remedy or (_CREDENTIALS_REMEDY if _NEEDS_A_PERSON.search(error.stderr) else "nothing here is lost")
    return TransportError(f"cannot {'push to' if command == 'push' else 'fetch from'} {remote}: {words}", remedy)
