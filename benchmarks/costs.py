"""What each operation costs, against a yardstick measured in the same run.

python -m benchmarks.costs [REPOSITORY] [--commit-in REPOSITORY] [--only NAME,...] [--keep FOLDER]
"""

import argparse
import itertools
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.agent_hook import agent
from benchmarks.repositories import NO_HOOKS, REFS, Fixtures, generate, grow, scratch, two_clones
from benchmarks.stopwatch import CLICK, IMPORT_CLICK, Timed, compare, heading, processor_time
from tests.sandbox import TOP, Repo

TOOL = ("git", "coherence")
# It builds the index, and unlike `status` it judges no finding.
INDEX_ONLY = ("source", "list")
_numbers = itertools.count(time.time_ns())


def edit(clone, paths, lines=1):
    """Add lines to the end of each file, and stage them."""
    for path in paths:
        with (clone.path / path).open("a") as file:
            file.writelines(f"added_{next(_numbers)} = 1\n" for _ in range(lines))
    clone.git("add", "--", *paths)


def drop_index(clone):
    for file in clone.path.glob(".git/coherence/index.sqlite*"):
        file.unlink()


def wipe(clone):
    """Where the clone borrows the source's objects, its packs are the store's. Left there, they slow the next run."""
    clone.git("coherence", "uninstall", "--purge")
    objects = clone.path / ".git/objects"
    if (objects / "info/alternates").exists():
        for file in objects.glob("pack/*"):
            file.unlink()


def commit(fixtures, sizes):
    for size in (sizes.small, sizes.large):
        clone = fixtures.store(size)

        def committing(*options, clone=clone):
            command = ("git", *options, "commit", "-qm", "Edit")
            paths = fixtures.lasting_files[:3]
            return Timed(command, clone, before=lambda: edit(clone, paths), after=clone.wait_for_worker)

        compare(f"`git commit`, {size:,} records", committing(), "no hooks", committing(*NO_HOOKS), 2, 21)


def small_commit(fixtures, sizes):
    """In a small repository a commit takes a few milliseconds, so the hook's share is at its largest."""
    with two_clones(sizes.commit_in) as (plain, hooked):

        def committing(clone, *options):
            def add_lines():
                grow(clone, "sample.py", 12)
                clone.git("add", "-f", "sample.py")

            # Each starts on a processor that has just been idle.
            return Timed(("git", *options, "commit", "-qm", "Edit"), clone, add_lines, clone.wait_for_worker, idle=0.02)

        hooked.git("coherence", "init")
        compare("`git commit` in a small repository", committing(hooked), "no hooks", committing(plain), 1.3, 41)
        assert hooked.git("notes", "--ref=coherence", "list"), "the hooks did not run"
        plain.write({".git/empty-hooks/post-commit": "#!/bin/sh\n"})
        (plain.path / ".git/empty-hooks/post-commit").chmod(0o755)
        least = committing(plain, "-c", "core.hooksPath=.git/empty-hooks")
        compare("The same commit with an empty hook in place of ours", least, "no hooks", committing(plain), 1.3, 41)

        def commit_one_line():
            hooked.write({"quiet.py": f"size = {next(_numbers)}\n"})
            hooked.git("add", "-f", "quiet.py")
            hooked.git(*NO_HOOKS, "commit", "-qm", "Edit")
            # As the hook would, but without starting a worker that could not be timed.
            (hooked.state_folder / "spool/0.0").write_text(f"head {hooked.git('symbolic-ref', 'HEAD')}\nend\n")

        commit_one_line()
        hooked.git("coherence", "update")
        stored = hooked.data_tip
        working = Timed((*TOOL, "hook", "work"), hooked, before=commit_one_line)
        processor_time("The worker, on a commit there with nothing to say", working, 0.3, 11)
        assert hooked.data_tip == stored, "the commits had something to say"


def quick(fixtures, sizes):
    clone, path = fixtures.store(sizes.medium), fixtures.cited_file(sizes.medium)
    commands = (
        ("status", ["status"], 1.7),
        ("why FILE", ["why", path], 1.9),
        ("brief", ["brief"], 2.2),
        ("brief FILE", ["brief", path], 2.2),
        ("question next", ["question", "next"], 2),
        ("search", ["search", "retry timeout"], 2),
    )
    for name, arguments, target in commands:
        clone.git("coherence", *arguments)
        work = f"`{name}`, {sizes.medium:,} findings"
        compare(work, Timed((*TOOL, *arguments), clone), CLICK, Timed(IMPORT_CLICK, clone), target, 21)
    sketching = Timed((*TOOL, "why", fixtures.uncited_file(sizes.medium)), clone, says=["No finding cites"])
    compare("`why FILE`, where no finding cites the file", sketching, CLICK, Timed(IMPORT_CLICK, clone), 1.9, 11)


def conflicts(fixtures, sizes):
    tenth = sizes.medium // 10
    many, few = (Timed((*TOOL, "conflicts", "--check"), fixtures.store(n), ok=(0, 1)) for n in (sizes.medium, tenth))
    compare(f"`conflicts`, {sizes.medium:,} findings", many, f"{tenth:,} findings", few, 10, 3)


def flat(fixtures, sizes):
    def catching_up(clone):
        groups = (fixtures.lasting_files[start : start + 3] for start in itertools.count(3, 3))

        def commit_three_files():
            edit(clone, next(groups), 40)
            clone.git(*NO_HOOKS, "commit", "-qm", "Edit")

        clone.git("coherence", "update")
        return Timed((*TOOL, "update"), clone, before=commit_three_files)

    def adding(clone):
        claim = ("--claim", "It is so", f"{fixtures.lasting_files[0]}:1-6")
        return Timed((*TOOL, "finding", "add", "--summary", lambda: f"Finding {next(_numbers)}", *claim), clone)

    small, large = fixtures.store(sizes.small), fixtures.store(sizes.large)
    for work, timed in (("Catching up on a 3-file commit", catching_up), ("Adding one finding", adding)):
        compare(f"{work}, {sizes.large:,} records", timed(large), f"{sizes.small} records", timed(small), 1.5, 11)


def init(fixtures, sizes):
    clone = fixtures.plain
    setting_up = Timed((*TOOL, "init"), clone, after=lambda: wipe(clone))
    compare("`init`", setting_up, '`git grep -c "" HEAD`', Timed(("git", "grep", "-c", "", "HEAD"), clone), 4, 5)


def check(fixtures, sizes):
    clone = fixtures.store(sizes.medium)
    diff = Timed(("git", "diff", "-M", "-U0", fixtures.old, fixtures.head), clone)

    def forget_verdicts():
        drop_index(clone)
        clone.git("coherence", *INDEX_ONLY)

    work, against = f"`check` of {sizes.medium:,} citations, 1,000 commits later", "`git diff -M -U0`"
    compare(
        f"{work}, nothing cached",
        Timed((*TOOL, "check"), clone, before=forget_verdicts, ok=(0, 1)),
        against,
        diff,
        7,
        7,
    )


def review(fixtures, sizes):
    shutil.rmtree(fixtures.folder / "reviewed", ignore_errors=True)
    clone = fixtures.clone(fixtures.folder / "reviewed", fixtures.store(sizes.medium))
    edit(clone, fixtures.lasting_files[-20:], 40)
    clone.git("commit", "-qm", "Edit")
    reviewing = Timed((*TOOL, "review", "HEAD~..HEAD"), clone, before=lambda: drop_index(clone))
    compare(
        f"`review` of 20 files, {sizes.medium:,} findings, no index",
        reviewing,
        CLICK,
        Timed(IMPORT_CLICK, clone),
        25,
        5,
    )


def linear(fixtures, sizes):
    def batch(count):
        clone = fixtures.plain
        command = (*TOOL, "finding", "add", "--file", fixtures.findings_file(count), "--at", fixtures.old)
        return Timed(command, clone, before=lambda: clone.git("coherence", "init"), after=lambda: wipe(clone))

    def rebuilding(count):
        clone = fixtures.store(count)
        return Timed((*TOOL, *INDEX_ONLY), clone, before=lambda: drop_index(clone))

    def syncing(count):
        remote, clone = fixtures.folder / f"remote-{count}", Repo(fixtures.folder / f"syncing-{count}")
        store = fixtures.store(count)

        def prepare():
            for path in (remote, clone.path):
                shutil.rmtree(path, ignore_errors=True)
                fixtures.clone(path, None, "--bare")
            store.git("push", "-q", remote, "coherence/data", "refs/notes/coherence")
            clone.git("coherence", "init", "--no-hooks")
            clone.git("remote", "set-url", "origin", remote.as_uri())

        return Timed((*TOOL, "sync"), clone, before=prepare)

    tenth = sizes.medium // 10
    whole_batch = batch(sizes.medium)
    compare(f"Adding {sizes.medium:,} findings in one batch", whole_batch, f"{tenth:,} findings", batch(tenth), 12, 3)
    processor_time("The same batch", whole_batch, 4.7, 0)
    for work, timed in (("Rebuilding the index of", rebuilding), ("Syncing", syncing)):
        compare(f"{work} {sizes.medium:,} findings", timed(sizes.medium), f"{tenth:,} findings", timed(tenth), 12, 3)


def size(fixtures, sizes):
    def packed_bytes(count):
        with tempfile.TemporaryDirectory() as folder:
            bare = Repo.create(folder, "--bare")
            bare.git("fetch", "-q", fixtures.store(count).path, *(f"{ref}:{ref}" for ref in REFS))
            bare.git("-c", "repack.writeBitmaps=false", "gc", "-q", "--prune=now")
            return sum(file.stat().st_size for file in (bare.path / "objects").rglob("*") if file.is_file())

    each = (packed_bytes(sizes.medium) - packed_bytes(sizes.small)) / (sizes.medium - sizes.small)
    verdict = "2 KB" if each <= 2000 else "2 KB, missed"
    print(f"| Size after `git gc` | {each:,.0f} bytes a finding | | | | {verdict} | |")


_IN_ORDER = (init, quick, agent, check, conflicts, review, linear, size, small_commit, commit, flat)
BENCHMARKS = {each.__name__: each for each in _IN_ORDER}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "repository", nargs="?", type=Path, help="it is cloned, never changed; by default one is generated"
    )
    parser.add_argument(
        "--commit-in", type=Path, default=TOP, metavar="REPOSITORY", help="a small repository; by default this one"
    )
    parser.add_argument("--only", default=",".join(BENCHMARKS), help="default: %(default)s")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the fixtures here, and use those it has")
    for name, count in (("small", 100), ("medium", 10_000), ("large", 100_000)):
        parser.add_argument(f"--{name}", type=int, default=count, metavar="N", help=f"findings in the {name} store")
    options = parser.parse_args()
    with scratch(options.keep, config="[coherence]\nsemantic = false\n") as folder:
        source = options.repository.resolve() if options.repository else folder / "generated"
        fixtures = Fixtures(source if options.repository or source.exists() else generate(source), folder)
        heading()
        for name in options.only.split(","):
            BENCHMARKS[name](fixtures, options)


if __name__ == "__main__":
    main()
