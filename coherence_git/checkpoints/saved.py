"""How a file was saved, so that its text can be turned back into the same bytes."""

import base64
import binascii
from collections.abc import Mapping

from coherence_git.errors import InputError
from coherence_git.reading import decode_text, exact_encoding

_NEWLINES = {"lf": "\n", "crlf": "\r\n", "cr": "\r"}


def describe(data: bytes, text: str) -> dict[str, str]:
    """What `restore` needs beside the text: nothing for plain UTF-8, the bytes themselves when no rule fits."""
    if data == text.encode():
        return {}
    for newline in _NEWLINES:
        for mark in ("none", "bom"):
            form = {"encoding": exact_encoding(data), "newline": newline, "mark": mark}
            if restore(text, form) == data:
                return form
    return {"bytes": base64.b64encode(data).decode()}


def restore(text: str, form: Mapping[str, str]) -> bytes:
    if "bytes" in form:
        return _checked(form["bytes"], text)
    mark = "\ufeff" if form.get("mark") == "bom" else ""
    written = mark + text.replace("\n", _NEWLINES[form.get("newline", "lf")])
    return written.encode(form.get("encoding", "utf-8"), "replace")


def _checked(encoded: str, text: str) -> bytes:
    """The text is what was validated, so stored bytes that say something else are ignored."""
    try:
        data = base64.b64decode(encoded)
        return data if decode_text(data, "") == text else text.encode()
    except (binascii.Error, InputError):
        return text.encode()
