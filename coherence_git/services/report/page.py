"""The contents, set in one HTML page with its style and script.

Stored text reaches the page in two ways only: escaped by the template, or as JSON that the script shows through
`textContent`. The page's policy lets nothing else run or load.
"""

import base64
import hashlib
from dataclasses import is_dataclass
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from coherence_git import __version__
from coherence_git.core.redaction import hide_secrets, json_without_secrets
from coherence_git.features.docs.model import DocsSummary
from coherence_git.services.report.citations import CitationRow
from coherence_git.services.report.contents import ReportContents
from coherence_git.util.display import counted, printable

_ASSETS = Path(__file__).with_name("assets")
# They are joined in this order, and share one scope.
_SCRIPTS = (
    "dom.js", "address.js", "links.js", "charts.js", "treemap.js", "map.js", "search.js", "lists.js", "citations.js",
    "kinds.js", "checkpoints.js", "main.js",
)  # fmt: skip
_FOR_SCRIPT = (
    "name", "files", "findings", "questions", "drifted", "docs", "rules", "checkpoints", "ledger", "staleness", "drift",
    "voice", "sentinel",
)  # fmt: skip


def render(contents: ReportContents) -> str:
    shown = {name: _printable(value) for name, value in vars(contents).items()}
    style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    data = json_without_secrets({name: shown[name] for name in _FOR_SCRIPT}, ensure_ascii=False, separators=(",", ":"))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"counted": counted, "thousands": "{:,}".format, "hide_secrets": hide_secrets}
    return environment.from_string(_asset("page.html.j2")).render(
        shown,
        version=__version__,
        policy=policy,
        style=style,
        script=script,
        # Without a `<`, no text can end the element that holds it.
        data=data.replace("<", "\\u003c"),
    )


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _printable(value: object) -> object:
    """As plain JSON values, with control characters, direction overrides and bytes that are not UTF-8 spelled out."""
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, dict):
        return {name: _printable(each) for name, each in value.items()}
    if isinstance(value, DocsSummary):
        return _printable(value._asdict())
    if isinstance(value, list | tuple):
        return [_printable(each) for each in value]
    if isinstance(value, CitationRow):
        return _printable(value.as_json())
    return _printable(vars(value)) if is_dataclass(value) else value
