"""`import` and `export`."""

from pathlib import Path

import click

from coherence_git.core.commands import command
from coherence_git.core.import_filter import ImportFilter
from coherence_git.core.invocation import workspace
from coherence_git.core.output import emit, say
from coherence_git.services.transfer.folders import export_folder, import_folder
from coherence_git.util.display import counted

_NOUNS = {"kept": "other file", "unverified": "unverified finding"}


@command("import", stores_text=True, example="import .\nimport .claude/coherence")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--allow-ignored", is_flag=True, help="Also store files that git ignores.")
def import_(folder: Path, allow_ignored: bool) -> None:
    """Take in a .claude/coherence/ tree or a checkpoints/ folder."""
    wanted = ImportFilter(say, allow_ignored=allow_ignored)
    added = import_folder(workspace(), folder, say, wanted)
    counts = [counted(count, _NOUNS.get(kind, kind.removesuffix("s"))) for kind, count in added.items() if count]
    left_out = [{"path": path, "reason": reason} for path, reason in wanted.left_out.items()]
    emit({"imported": added, "left_out": left_out}, [f"Imported {', '.join(counts)}." if counts else "Nothing new."])


@command("export", example="export ../knowledge")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Overwrite files there that the store does not hold.")
def export(folder: Path, force: bool) -> None:
    """Write the records as plain files: DIR/.claude/coherence/ and DIR/checkpoints/."""
    names = export_folder(workspace(), folder, say, force=force)
    emit({"folder": str(folder), "files": names}, [f"Wrote {counted(len(names), 'file')} under {folder}."])
