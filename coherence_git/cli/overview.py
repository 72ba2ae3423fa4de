"""`overview`: the understanding document, in the terminal or in the browser."""

import click

from coherence_git.core.commands import command
from coherence_git.core.findings.summary import summary_at
from coherence_git.core.invocation import workspace
from coherence_git.core.output import emit, say, wants_json
from coherence_git.core.workspace import Workspace
from coherence_git.features.cycle.overview import page_of
from coherence_git.features.cycle.understanding.document import compose
from coherence_git.features.cycle.understanding.terminal import as_lines, places_now
from coherence_git.git.files import replace_file
from coherence_git.store.store import Unwritable
from coherence_git.util.display import one_line

_REPORT_FILE = "report.html"


@command("overview", example="overview\noverview --open\noverview --markdown > understanding.md")
@click.option("--open", "opens", is_flag=True, help="Open the HTML report in a browser instead.")
@click.option("--markdown", is_flag=True, help="Print it as Markdown, with links and a diagram.")
def overview(opens: bool, markdown: bool) -> None:
    """Show what this project is, how it is built, and what is known about it.

    It first works out what the built-in investigators have not said yet. No model is needed.
    """
    if opens and markdown:
        raise click.UsageError("--open and --markdown cannot go together")
    here = workspace()
    _work_out(here)
    if opens:
        _open_report(here)
        return
    blocks = compose(here.view, summary_at(here.view).alarms)
    if markdown or wants_json():
        text = page_of(here.view, blocks)
        emit({"commit": here.head.commit, "text": text}, text.splitlines())
    else:
        emit({}, as_lines(blocks, places_now(here.view, blocks)))


def _work_out(here: Workspace) -> None:
    from coherence_git.features.cycle.investigators.inquiry import Inquiry
    from coherence_git.features.cycle.renewal import Renewal

    renewal = Renewal(here, Inquiry(here))
    try:
        renewal.renew_all(with_unasked=True)
    except Unwritable:
        # Where the store cannot be written, this process alone sees the findings.
        with here.store.rehearse(keep=True):
            Renewal(here, Inquiry(here)).renew_all(with_unasked=True)
    say(*renewal.failures)


def _open_report(here: Workspace) -> None:
    import webbrowser

    from coherence_git.services.report.contents import gather
    from coherence_git.services.report.page import render

    file = (here.state_folder / _REPORT_FILE).resolve()
    replace_file(file, render(gather(here)).encode())
    is_opened = webbrowser.open(file.as_uri())
    line = f"Opened {file}." if is_opened else f"No browser was found. The report is in {file}."
    emit({"file": str(file), "opened": is_opened}, [one_line(line)])
