"""`docs check`, `fix` and `accept`: history, the three trees, silencing, and clones that lack things."""

import pytest

from coherence_git.core.change import Change, Ends
from coherence_git.features.docs import check, inquest
from coherence_git.features.docs.changes import check_change
from coherence_git.registry import open_workspace
from tests.prepared import prepared

README = "# Shop\n\nCall `load_all()` for the rows.\n"


def module(name):
    return f"def {name}(table):\n    return rows[table]\n"


@prepared
def shop(empty):
    empty.commit({"README.md": README, "db.py": module("load_all")})
    return empty


def problems(repo, *options):
    return repo.json("docs", "check", *options, code=None)["problems"]


def places(repo, *options):
    return [(each["path"], each["line"]) for each in problems(repo, *options)]


def test_the_report_names_the_commit_and_the_next_step(shop):
    shop.commit({"README.md": README + "\nOr `load_all()` twice, as in [the guide](guide.md).\n"})
    date = {"GIT_COMMITTER_DATE": "2024-05-06T12:00:00Z"}
    commit = shop.commit({"db.py": module("load_rows")}, "Rename the loader", env=date)

    assert shop.run("docs", "check", code=1).out == (
        f"{commit[:7]} Rename the loader (2024-05-06)\n"
        "  README.md:3  `load_all` was renamed to `load_rows` (also line 5)\n"
        "\n"
        "Links that lead nowhere\n"
        "  README.md:5  `guide.md` does not exist\n"
        "\n"
        "3 problems among 3 references in 1 doc. 2 can be fixed for you.\n"
        "Next: git coherence docs fix --dry-run\n"
    )
    assert not (shop.path / ".git" / "coherence").exists()


def test_renames_are_followed_to_the_last_and_blamed_on_the_first(shop):
    shop.commit({"db.py": None, "store.py": module("load_all")})
    first = shop.commit({"store.py": module("load_rows")})
    shop.commit({"store.py": module("read_rows")})

    [found] = problems(shop)

    assert (found["since"], found["replacement"], found["code_path"]) == (first, "read_rows", "store.py")
    shop.commit({"store.py": ""})
    assert [each["replacement"] for each in problems(shop)] == [None]


def test_a_name_that_passed_through_another_file_is_blamed_on_its_last_removal(shop):
    shop.commit({"copy.py": module("load_all")})
    shop.commit({"db.py": ""})
    last = shop.commit({"copy.py": ""})
    assert [each["since"] for each in problems(shop)] == [last]


def test_a_line_is_followed_into_the_doc_that_it_moved_to(shop):
    commit = shop.commit({"db.py": ""})
    shop.commit({"README.md": "# Shop\n", "docs/use.md": README})
    assert [(each["path"], each["since"]) for each in problems(shop)] == [("docs/use.md", commit)]


def test_a_line_that_was_written_after_the_removal_is_left_alone(shop):
    shop.commit({"db.py": "", "README.md": "# Shop\n"})
    shop.commit({"README.md": README})
    assert problems(shop) == []


def test_the_commit_inside_a_merge_is_named(shop):
    shop.git("switch", "-qc", "topic")
    commit = shop.commit({"db.py": ""})
    shop.commit({"db.py": "x = 1\n"})
    shop.git("switch", "-q", "-")
    shop.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    assert [each["since"] for each in problems(shop)] == [commit]


def test_a_long_history_is_taken_in_spans_and_says_what_it_left_unread(shop, monkeypatch):
    commits = [shop.commit({"db.py": f"x = {number}\n"}) for number in range(4)]
    for name in ("_COMMITS_TIMES_FILES", "_FEWEST_TAKEN_SINGLY", "_OLDER_SPANS"):
        monkeypatch.setattr(check, name, 1)
    assert [each["since"] for each in problems(shop)] == commits[:1]

    for name in ("_FILES_READ", "_FEWEST_OLD_VERSIONS"):
        monkeypatch.setattr(inquest, name, 0)
    assert "1 reference in old lines could not be judged" in shop.run("docs", "check").out
    assert places(shop, "--thorough") == [("README.md", 3)]


def test_each_tree_is_checked_apart(shop):
    shop.write({"db.py": ""})
    assert (places(shop), places(shop, "--staged"), len(places(shop, "--worktree"))) == ([], [], 1)
    assert "Add --worktree" in shop.run("docs", "check").out

    shop.git("add", "db.py")
    shop.write({"README.md": "# Shop\n"})
    assert ([each["since"] for each in problems(shop, "--staged")], places(shop, "--worktree")) == ([None], [])
    with open_workspace(shop.path, quick=True) as workspace:
        assert [each.since for each in check_change(Change.staged(workspace))] == [None]

    shop.git("commit", "-qm", "Remove")
    bare = shop.clone("bare", "--bare")
    assert (len(places(bare)), places(bare, "--at", "HEAD~")) == (1, [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere.md"], "is not among the files"),
        (["db.py"], "is not a doc"),
        (["--at", "nowhere"], "is not a commit"),
        (["--staged", "--worktree"], "only one of"),
    ],
)
def test_bad_arguments_are_refused(shop, arguments, cause):
    assert cause in shop.run("docs", "check", *arguments, code=2).err


def test_a_repository_with_no_commit_has_only_dead_links(empty):
    empty.write({"README.md": README + "[A](a.md)\n"})
    assert (places(empty), places(empty, "--worktree")) == ([], [("README.md", 4)])


@pytest.mark.parametrize(("option", "remedy"), [("--depth=1", "--unshallow"), ("--filter=blob:none", "--refetch")])
def test_a_clone_without_the_history_says_what_it_could_not_judge(shop, option, remedy):
    shop.commit({"db.py": ""})
    shop.git("config", "uploadpack.allowFilter", "true")

    report = shop.clone("part", option).json("docs", "check")

    assert report["unjudged"] == [{"path": "README.md", "line": 3, "text": "load_all"}]
    assert remedy in report["remarks"][0]


def test_comments_silence_a_line_a_block_a_stretch_or_a_file(shop):
    line = "Call `load_all()`.\n"
    shop.commit(
        {
            "README.md": f"`load_all()` <!-- coherence: ignore -->\n\n"
            f"<!-- coherence: ignore -->\n```\nload_all()\n```\n{line}",
            "a.mdx": f"{{/* coherence: off */}}\n\n{line}\n{{/* coherence: on */}}\n\n{line}",
            "b.rst": f".. coherence: ignore\n\n{line}\n{line}",
            "c.adoc": f"// coherence: ignore-file\n\n{line}",
            "d.md": f"Write `<!-- coherence: ignore-file -->`, or:\n\n```md\n<!-- coherence: off -->\n```\n{line}",
        }
    )
    shop.commit({"db.py": ""})
    assert places(shop) == [("README.md", 7), ("a.mdx", 7), ("b.rst", 5), ("d.md", 6)]


def test_settings_and_names_decide_which_docs_are_read(shop):
    others = ["CHANGELOG.md", "docs/adr/0001-rows.md", "docs/migrating.md", "vendor/a/README.md", "made.md"]
    shop.commit({**dict.fromkeys(others, README), ".gitattributes": "made.md linguist-generated\n"})
    shop.commit({"db.py": ""})
    assert places(shop) == [("README.md", 3)]
    assert places(shop, "CHANGELOG.md") == [("CHANGELOG.md", 3)]

    for setting, expected in [
        ("{exclude: [/README.md], include: [docs/adr]}", [("docs/adr/0001-rows.md", 3)]),
        ("{ignore: ['load_*']}", []),
        ("{ignore_kinds: [symbol]}", []),
    ]:
        shop.write({".coherence.yaml": f"docs: {setting}\n"})
        assert places(shop, "--worktree") == expected


def test_the_baseline_accepts_what_is_there_and_forgets_what_is_mended(shop):
    base = shop.commit({"more.md": README})
    shop.commit({"db.py": ""})
    shop.run("docs", "accept")
    tip = shop.commit({"README.md": "Moved down.\n\n" + README})

    assert "The baseline accepts 2" in shop.run("docs", "check").out
    with open_workspace(shop.path, quick=True) as workspace:
        assert len(check_change(Change.between(workspace, Ends(base, base, tip)))) == 2

    shop.write({"more.md": "# More\n"})
    assert shop.json("docs", "accept")["dropped"] == 1
    shop.write({".coherence-docs-baseline": "README.md\n"})
    assert "baseline:1: a line is" in shop.run("docs", "check", "--worktree", code=2).err


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")])
def test_fix_keeps_every_other_byte(shop, encoding, newline):
    text = "# Café\n\né `load_all()`, load_all_of, `load_all()` \nEnd".replace("\n", newline)
    shop.commit({"README.md": text.encode(encoding)})
    head = shop.commit({"db.py": module("load_rows")})

    assert len(shop.json("docs", "fix")["fixed"]) == 2

    assert (shop.path / "README.md").read_bytes() == text.replace("`load_all", "`load_rows").encode(encoding)
    assert (shop.git("rev-parse", "HEAD"), shop.git("diff", "--cached")) == (head, "")
    assert places(shop, "--worktree") == []


def test_a_dry_run_prints_a_patch_that_git_applies(shop):
    shop.commit({"my docs/a b.md": README.rstrip()})
    shop.commit({"db.py": module("load_rows")})

    patch = shop.run("docs", "fix", "--dry-run").stdout

    assert shop.git("status", "--short") == ""
    shop.git("apply", stdin=patch)
    assert places(shop, "--worktree") == []


def test_a_doc_that_is_no_text_is_named_and_passed_over(shop):
    shop.commit({"a.md": b"\0\1\2\xff\0\0\0\x81", "empty.md": ""})
    assert shop.json("docs", "check")["remarks"] == ["Not read, being too large, not text or not in this clone: a.md."]


def test_a_named_doc_that_is_passed_over_is_not_passed_over_in_silence(shop):
    shop.commit({"made.md": "<!-- Generated file. DO NOT EDIT. -->\n\nSee [it](gone.md).\n"})

    assert shop.json("docs", "check")["remarks"] == []
    assert shop.json("docs", "check", "made.md")["remarks"] == [
        "Not checked, since it reads as generated, as a plan or as a record: made.md."
    ]
