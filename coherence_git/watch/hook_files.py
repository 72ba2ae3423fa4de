"""Adding our lines to a folder of hook files, and taking them out again.

A shell hook gets a marked block after its first line, so it keeps its place, its `$0` and its input. Anything else
moves to a folder beside the hooks, under its own name, and a small shell hook calls it.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from coherence_git.git.process import decode, encode

_BEGIN = "# >>> git coherence: `git coherence uninstall` removes these lines"
_END = "# <<< git coherence"
_BLOCK = re.compile(rf"^{re.escape(_BEGIN)}\n.*?^{_END}\n", re.MULTILINE | re.DOTALL)
_OUR_FIRST_LINES = "#!/bin/sh\n# Created by git coherence.\n"
_SHELL_SHEBANG = re.compile(r"#! ?\S*/(?:env +(?:-S +)?)?(?:ba|da|k|mk|z|a)?sh(?: [^\n\r]*)?\n")
_WRAPPED_FOLDER = "{}-before-coherence"
_SHARING_INPUT = """\
coherence_input=$(while IFS= read -r line; do printf '%s\\n' "$line"; done)
{call} <<COHERENCE_INPUT || :
$coherence_input
COHERENCE_INPUT
exec <<COHERENCE_INPUT
$coherence_input
COHERENCE_INPUT
"""


def hook_lines(event: str, script: str) -> str:
    """The lines that call our script, given as a shell word. They leave the hook's own input as it was."""
    call = f'[ ! -f "$coherence_hook" ] || (set -- {event} "$@" && . "$coherence_hook")'
    endings = {"post-rewrite": _SHARING_INPUT, "pre-commit": "{call} || exit 1\n"}
    return f"coherence_hook={script}\n" + endings.get(event, "{call} || :\n").format(call=call)


def has_our_lines(hook: Path) -> bool:
    return os.access(hook, os.X_OK) and "coherence_hook=" in _text_of(hook)


def add_our_lines(hook: Path, script: str) -> None:
    block = f"{_BEGIN}\n{hook_lines(hook.name, script)}{_END}\n"
    text = _BLOCK.sub("", _text_of(hook))
    if not os.path.lexists(hook) or (text.startswith(_OUR_FIRST_LINES) and not hook.is_symlink()):
        _write(hook, _OUR_FIRST_LINES + block + text.removeprefix(_OUR_FIRST_LINES), 0o755)
    elif (start := _shell_start(hook, text)) is not None:
        _write(hook, text[:start] + block + text[start:], hook.stat().st_mode)
    else:
        _move_aside(hook)
        _write(hook, _OUR_FIRST_LINES + block + _call_to_wrapped(hook), 0o755)


def remove_our_lines(hook: Path) -> bool:
    """Whether there were any."""
    text = _text_of(hook)
    if hook.is_symlink() or not _BLOCK.search(text):
        return False
    rest, wrapped = _BLOCK.sub("", text), _wrapped(hook)
    if rest == _OUR_FIRST_LINES + _call_to_wrapped(hook) and os.path.lexists(wrapped):
        wrapped.replace(hook)
        _remove_if_only_links(wrapped.parent, hook.parent)
    elif rest == _OUR_FIRST_LINES:
        hook.unlink()
    else:
        _write(hook, rest, hook.stat().st_mode)
    return True


def _shell_start(hook: Path, text: str) -> int | None:
    """Where our block goes, or None when the file must not be edited: a link's target may well be tracked."""
    if hook.is_symlink() or not os.access(hook, os.X_OK) or "\0" in text:
        return None
    if not text.startswith("#!"):
        return 0  # Git runs such a file with sh.
    shebang = _SHELL_SHEBANG.match(text)
    return shebang.end() if shebang else None


def _wrapped(hook: Path) -> Path:
    """At the same depth as before, so that relative links and `../` keep their meaning."""
    return hook.parent.with_name(_WRAPPED_FOLDER.format(hook.parent.name)) / hook.name


def _call_to_wrapped(hook: Path) -> str:
    path = f'"${{0%/*}}/../{_wrapped(hook).parent.name}/{hook.name}"'
    return f'[ ! -x {path} ] || exec {path} "$@"\n'


def _move_aside(hook: Path) -> None:
    wrapped = _wrapped(hook)
    wrapped.parent.mkdir(exist_ok=True)
    if os.path.lexists(wrapped) and not _is_link_back(wrapped, hook.parent):
        # Its manager has put the hook back since; the copy that was set aside is kept.
        wrapped.replace(wrapped.with_name(f"{hook.name}.old"))
    hook.replace(wrapped)
    # The hook may look for files beside itself.
    for sibling in hook.parent.iterdir():
        if not sibling.name.endswith(".sample"):
            with suppress(FileExistsError):
                (wrapped.parent / sibling.name).symlink_to(Path("..", hook.parent.name, sibling.name))


def _is_link_back(path: Path, hooks: Path) -> bool:
    return path.is_symlink() and path.readlink() == Path("..", hooks.name, path.name)


def _remove_if_only_links(folder: Path, hooks: Path) -> None:
    if all(_is_link_back(path, hooks) for path in folder.iterdir()):
        for link in folder.iterdir():
            link.unlink()
        folder.rmdir()


def _text_of(hook: Path) -> str:
    return decode(hook.read_bytes()) if hook.is_file() else ""


def _write(hook: Path, text: str, mode: int) -> None:
    """By a rename: a shell reads its script as it goes, and one may be running."""
    draft = hook.with_name(f".{hook.name}.coherence")
    draft.write_bytes(encode(text))
    draft.chmod(mode)
    draft.replace(hook)
