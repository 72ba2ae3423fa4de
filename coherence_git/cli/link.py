"""`link`: other repositories that findings may cite."""

from collections import Counter
from pathlib import Path

import click

from coherence_git.core.citations.links import add_link, list_links, remove_link
from coherence_git.core.commands import group
from coherence_git.core.invocation import workspace
from coherence_git.core.output import emit, table
from coherence_git.util.display import counted, one_line


@group("link", example="link add api ../api")
def link() -> None:
    """Cite code and findings in another repository.

    Once it is linked, a citation may be repo:NAME:PATH[:LINES] or repo:NAME:finding:ID, and `check` follows it there.
    """


@link.command("add", example="link add api ../api --at origin/main")
@click.argument("name")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--at", default="HEAD", metavar="REV", show_default=True, help="The revision to read there.")
def add(name: str, folder: Path, at: str) -> None:
    """Say where your clone of another repository is. This goes in your git config."""
    added = add_link(workspace(quick=True, catch_up=False, needs_store=False).repo, name, folder, at)
    emit(added._asdict(), [f"Linked {name}. Cite it as repo:{name}:PATH:FIRST-LAST or repo:{name}:finding:ID."])


@link.command("list", example="link list")
def list_() -> None:
    """List the links, and the names that findings cite but you have not linked."""
    here = workspace(quick=True, catch_up=False, needs_store=False)
    index = here.store.index
    cited = Counter[str]()
    for tag in index.tags("finding", "repo:"):
        cited[tag.removeprefix("repo:")] = len(index.subjects_tagged("finding", [tag]))
    links = {found.name: found for found in list_links(here.repo)}
    rows, cells = [], []
    for name in sorted({*links, *(name for name, count in cited.items() if count)}):
        found = links.get(name)
        path, revision = (found.path, found.revision) if found else (None, None)
        rows.append({"name": name, "path": path, "revision": revision, "findings": cited[name]})
        cells.append([one_line(name), counted(cited[name], "finding"), one_line(path or "(not linked here)")])
    emit({"links": rows}, table(cells) or ["No links."])


@link.command("remove", example="link remove api")
@click.argument("name")
def remove(name: str) -> None:
    """Forget a link. Citations of it become unknown."""
    remove_link(workspace(quick=True, catch_up=False, needs_store=False).repo, name)
    emit({"name": name}, [f"Removed the link {name}."])
