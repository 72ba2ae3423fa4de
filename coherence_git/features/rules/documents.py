"""The rules that a file states, each with its id and its scope. What a version of a file says is worked out once."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from coherence_git import __version__
from coherence_git.core.checks.model import THIS_FILE, Check
from coherence_git.core.workspace import Workspace
from coherence_git.features.rules.places import RuleFile
from coherence_git.git.snapshot import Snapshot
from coherence_git.store.record import derive_id
from coherence_git.text.encoding import decode_text
from coherence_git.util.errors import InputError
from coherence_git.util.limits import MIB, check_size

MAX_RULE_FILE_BYTES = MIB // 2
# Cursor's front matter is not YAML: `globs: **/*.ts` would be an alias there.
_GLOBS_FIELD = re.compile(r"^(?:globs|paths|applyTo|fileMatchPattern):(.*(?:\n[ \t]*-[ \t].*)*)", re.MULTILINE)
_GLOB = re.compile(r"(?:[^\s,\"'\[\]{}]|\{[^{}]*\})+")
_INCLUDED = re.compile(r"(?:^|\s)@((?:\./)?[\w.-]+(?:/[\w.-]+)*\.md)\b", re.MULTILINE)
_PART_OF_A_PROJECT = re.compile(r"\b(?:frontend|backend|server|client|web|mobile|ios|android)\b")
_EVERYTHING = ("*", "**", "**/*", "**/*.*")


class StatedRule(NamedTuple):
    """A rule as its file states it."""

    id: str
    """It follows from the rule's words and scope, so it stays the same when the rule moves or is wrapped anew."""
    path: str
    line: int
    text: str
    titles: tuple[str, ...]
    """The headings and the lead-ins that it stands under."""
    within: tuple[str, ...]
    """Where its file's rules hold, as lines of a .gitignore. Empty for everywhere."""
    derived: Check | None
    is_instruction: bool


def read_rule_files(
    workspace: Workspace, files: Snapshot, found: Iterable[RuleFile], problems: list[str]
) -> list[StatedRule]:
    """With the files that they include by `@path`. One that cannot be read is told of in `problems`."""
    rules: list[StatedRule] = []
    waiting = list(found)
    seen = {file.path for file in waiting}
    for file in waiting:
        try:
            parsed = _parsed(workspace, files, file)
        except InputError as error:
            problems.append(f"The rules of {file.path} were not read: {error.cause}.")
            continue
        rules += _stated(files, file, parsed)
        for included in parsed["includes"]:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), included))
            if path not in seen and not path.startswith("..") and files.size(path) is not None:
                seen.add(path)
                waiting.append(RuleFile(path, file.folder))
    return rules


def _parsed(workspace: Workspace, files: Snapshot, file: RuleFile) -> dict[str, Any]:
    """As JSON, since that is how the index keeps it."""
    check_size(files.size(file.path) or 0, "it", MAX_RULE_FILE_BYTES)
    index, key = workspace.store.index, f"{__version__} {files.blob_id(file.path)} {file.is_log}"
    parsed: dict[str, Any] | None = index.recall("rules", key)
    if parsed is None:
        from coherence_git.git.published import is_ciphertext

        data = files.read(file.path) or b""
        if is_ciphertext(data):
            raise InputError("it is encrypted")
        parsed = _parse(decode_text(data, "it"), is_log=file.is_log)
        index.remember("rules", {key: parsed})
    return parsed


def _parse(text: str, *, is_log: bool) -> dict[str, Any]:
    from coherence_git.core.written_rules.scopes import globs
    from coherence_git.core.written_rules.statements import read_lessons, read_rules
    from coherence_git.text.markdown import front_matter

    fields = front_matter(text)
    listed = _GLOBS_FIELD.search(fields)
    stated = [glob for glob in _GLOB.findall(listed[1].partition(" #")[0]) if glob != "-"] if listed else []
    is_everywhere = re.search(r"^alwaysApply: *true", fields, re.MULTILINE) or any(
        glob in _EVERYTHING for glob in stated
    )
    rules = []
    for statement, check, is_instruction in read_lessons(text) if is_log else read_rules(text):
        words = " ".join((statement.text, *statement.exceptions))
        # A heading counts only for the paths that it names, so that retitling a section keeps its rules' ids.
        context = [*re.findall(r"`[^`]+`", " ".join(statement.headings)), *statement.leads]
        rules.append(
            {
                "line": statement.line,
                "text": " ".join(words.split()),
                "identity": [plain_words(each) for each in (*context, words)],
                "titles": [*statement.headings, *statement.leads],
                "check": check and check.as_stored(),
                "is_instruction": is_instruction,
            }
        )
    return {"globs": [] if is_everywhere else globs(stated), "includes": _INCLUDED.findall(text), "rules": rules}


def plain_words(text: str) -> str:
    """Without what a formatter may change."""
    return " ".join(re.sub(r"\*\*|__", "", text).split()).rstrip(". ")


def _stated(files: Snapshot, file: RuleFile, parsed: dict[str, Any]) -> Iterator[StatedRule]:
    within = tuple(_under(file.folder, glob) for glob in parsed["globs"])
    if file.folder and not within:
        within = (f"/{_escaped(file.folder)}/",)
    for rule in parsed["rules"]:
        derived = rule["check"] and _located(Check.from_stored(rule["check"]), file, files)
        if derived and all(part.place == "code" and part.kind == "forbid" for part in derived.parts):
            derived = derived.confined(_part_named(rule["titles"][-2:], file.folder, files))
        derived = derived and derived.confined(within)
        id = derive_id("r", file.folder, list(parsed["globs"]), rule["identity"])
        titles = tuple(rule["titles"])
        yield StatedRule(id, file.path, rule["line"], rule["text"], titles, within, derived, rule["is_instruction"])


def _part_named(titles: Iterable[str], folder: str, files: Snapshot) -> tuple[str, ...]:
    """Under the heading "Frontend rules", the folder `frontend/`, if there is one."""
    names = dict.fromkeys(_PART_OF_A_PROJECT.findall(" ".join(titles).lower()))
    paths = (posixpath.join(folder, parent, name) for name in names for parent in ("", "apps", "packages"))
    return tuple(f"/{_escaped(path)}/" for path in paths if files.is_folder(path))


def _under(folder: str, glob: str) -> str:
    if not folder or glob.startswith(f"{folder}/"):
        return glob
    return f"/{_escaped(folder)}/{'' if '/' in glob.rstrip('/') else '**/'}{glob.lstrip('/')}"


def _escaped(path: str) -> str:
    return re.sub(r"[*?\[\\]", r"\\\g<0>", path)


def _located(check: Check, file: RuleFile, files: Snapshot) -> Check:
    """People write paths from the rule's folder, from the top, or by their last names alone. The tree tells which."""

    def exact(glob: str) -> str:
        if glob == THIS_FILE:
            return f"/{_escaped(file.path)}"
        fixed = re.split(r"[^/]*[*?]", glob)[0].strip("/")
        if fixed and not glob.startswith(":"):
            for folder in (file.folder, ""):
                path = posixpath.join(folder, fixed)
                if files.is_folder(path) or files.size(path) is not None:
                    return "/" + posixpath.join(_escaped(folder), glob.lstrip("/"))
        return anywhere(glob)

    def anywhere(glob: str) -> str:
        return f"**/{glob}" if "/" in glob.rstrip("/") and not glob.startswith(("/", "**/", "!")) else glob

    parts = [
        replace(
            part,
            paths=tuple(map(exact, part.paths)),
            within=tuple(map(exact, part.within)),
            except_paths=tuple(map(anywhere, part.except_paths)),
            partners=tuple(map(anywhere, part.partners)),
        )
        for part in check.parts
    ]
    return Check.all_of(parts)
