"""The manual says what the tool does."""

import re
import runpy
import shlex
import sys

import pytest

from coherence_git.cli.root import root
from coherence_git.core.invocation import invoking
from coherence_git.services.hooks.catch_up import WorkspaceOpener
from tests.sandbox import TOP, Repo

PAGES = [TOP / "README.md", TOP / "CONTRIBUTING.md", *sorted(TOP.glob("docs/**/*.md"))]
REFERENCE = runpy.run_path(str(TOP / "docs/reference.py"))


def test_the_readmes_first_commands_work(project):
    section = (TOP / "README.md").read_text().split("\n## ")[1]
    for arguments in re.findall(r"(?m)^git coherence ([^#\n]*)", section):
        project.run(*shlex.split(arguments))
    targets = re.findall(r"(?m)^make (\w+)", section)

    assert project.data_tip and "test" in targets
    assert Repo(TOP).spawn("make", "--dry-run", *targets).code == 0


def test_the_demo_runs_the_main_job(project):
    # By default it runs on this repository, which holds the demo and this test.
    project.commit({path: (TOP / path).read_text() for path in ("docs/demo.py", "tests/manual/test_pages.py")})
    done = project.spawn(sys.executable, str(TOP / "docs/demo.py"))

    assert done.code == 0, done.err
    first_look, _, rest = done.out.partition("$ git coherence docs check")
    news = rest.partition("'Carry on'")[2].partition("$ ")[0]
    assert "_parcel` was renamed to `deliver_" in first_look and "Never use `print()`" in first_look
    assert "MAX_DELIVERY_TRIES: 3 -> 5" in news and "print(receipt)" in news
    assert "Findings that this change breaks (1)" in rest
    assert project.data_tip == ""


@pytest.mark.parametrize("name", REFERENCE["PAGES"])
def test_generated_pages_are_current(name):
    assert (TOP / "docs" / name).read_text() == REFERENCE["PAGES"][name](), "run `python docs/reference.py`"


def test_every_command_has_json_and_an_example_that_parses():
    for context in (context for contexts in REFERENCE["commands_by_task"]().values() for context in contexts):
        assert context.command.example and any("--json" in option.opts for option in context.command.params)
        for example in context.command.example.split("\n"):
            words = shlex.split(re.split(r" [<>|]+ ", example)[0])
            current = root.make_context("git coherence", [])
            while words and words[0] in getattr(current.command, "list_commands", lambda _: ())(current):
                name, command, words = current.command.resolve_command(current, words)
                current = command.context_class(command, current, name, **command.context_settings)
            with invoking(WorkspaceOpener()):
                current.command.parse_args(current, words)


def test_every_personal_setting_is_in_the_reference():
    source = "".join(file.read_text() for file in TOP.glob("coherence_git/**/*.py")).lower()
    used = set(re.findall(r"[\"' ]coherence\.(?!ya?ml|sh\b|lock)[a-z]+", source))

    assert {name[1:] for name in used} <= set(
        re.findall(r"coherence\.[a-z]+", (TOP / "docs/reference/settings.md").read_text().lower())
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TOP)))
def test_links_lead_somewhere(page):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    assert page.parent == TOP or f"({page.relative_to(TOP)})" in (TOP / "README.md").read_text()


def test_the_options_that_pages_give_to_a_command_are_its_own():
    contexts = [context for group in REFERENCE["commands_by_task"]().values() for context in group]
    options = {
        c.command_path[14:]: {opt for p in c.command.params for opt in p.opts + p.secondary_opts} for c in contexts
    }
    names = "|".join(sorted(options, key=len, reverse=True))
    mention = re.compile(rf"`(?:git coherence )?({names}) ([^`|\n]*)")
    given = [
        (page.name, command, option)
        for page in PAGES
        for command, rest in mention.findall(page.read_text())
        for option in re.findall(r"(?<!\S)--[\w-]+", rest)
    ]

    assert given and [each for each in given if each[2] not in options[each[1]] | {"--help"}] == []
