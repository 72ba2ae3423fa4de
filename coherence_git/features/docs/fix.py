"""Making the replacements in the working tree, with every other byte of each file left as it is."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from coherence_git.features.docs.anchors import slugs
from coherence_git.features.docs.layout import mend_rst
from coherence_git.features.docs.model import DocProblem
from coherence_git.features.docs.programs import ProjectNames
from coherence_git.features.docs.reading.document import DocPage
from coherence_git.features.docs.resolvers.links import candidates
from coherence_git.features.docs.selection import doc_format
from coherence_git.features.docs.tracing import in_order
from coherence_git.git.files import path_inside, read_bytes, replace_file
from coherence_git.git.process import decode
from coherence_git.text.encoding import LINE_ENDING, TextFile
from coherence_git.util.errors import InputError


class MendedDoc(NamedTuple):
    path: str
    before: bytes
    after: bytes
    mended: list[DocProblem]

    def patch(self) -> str:
        """As `git apply` takes it."""
        old, new = (re.findall(r"[^\n]*\n|[^\n]+", decode(data)) for data in (self.before, self.after))
        end = "\t" if " " in self.path else ""
        lines = difflib.unified_diff(old, new, f"a/{self.path}{end}", f"b/{self.path}{end}")
        return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)

    def save(self, top: Path) -> None:
        replace_file(path_inside(top, self.path), self.after)


def mend_docs(top: Path, problems: Sequence[DocProblem], docs: Sequence[str]) -> list[MendedDoc]:
    """Nothing is written until each is saved. Links in `docs` follow any heading that is changed."""
    mended = _mend_all(top, problems)
    anchors = {doc.path: changed for doc in mended if (changed := _changed_anchors(doc))}
    links = [link for doc in (docs if anchors else ()) for link in _links_to(top, doc, anchors)]
    return _mend_all(top, in_order([*problems, *links])) if links else mended


def _read(top: Path, doc: str) -> TextFile | None:
    """None for a doc that a sparse checkout leaves out, or that is not text."""
    file = path_inside(top, doc)
    try:
        return TextFile.from_bytes(read_bytes(file), doc) if file.is_file() else None
    except InputError:
        return None


def _mend_all(top: Path, problems: Sequence[DocProblem]) -> list[MendedDoc]:
    docs = []
    for path, of_doc in groupby((each for each in problems if each.replacement), key=lambda each: each.path):
        file = _read(top, path)
        if file is None:
            continue
        pieces = re.split(f"({LINE_ENDING})", file.content)
        lines = pieces[::2]
        mend = mend_rst if doc_format(path) == "rst" else _mend
        # From the right, so that the columns of the others stay true.
        mended = [each for each in reversed(list(of_doc)) if each.line <= len(lines) and mend(lines, each)]
        if mended:
            pieces[::2] = lines
            before, after = read_bytes(path_inside(top, path)), file._replace(content="".join(pieces)).to_bytes()
            docs.append(MendedDoc(path, before, after, mended[::-1]))
    return docs


def _mend(lines: list[str], problem: DocProblem) -> bool:
    line = problem.mend(lines[problem.line - 1])
    if line is not None:
        lines[problem.line - 1] = line
    return line is not None


def _changed_anchors(doc: MendedDoc) -> dict[str, str]:
    old, new = (slugs(TextFile.from_bytes(data, doc.path).text) for data in (doc.before, doc.after))
    return {was: now for was, now in zip(old, new, strict=False) if was not in new}


def _links_to(top: Path, doc: str, anchors: Mapping[str, Mapping[str, str]]) -> Iterator[DocProblem]:
    file = _read(top, doc)
    if file is None or not any(f"#{anchor}" in file.text for changed in anchors.values() for anchor in changed):
        return
    for reference in DocPage(doc, file.text, ProjectNames(frozenset(), frozenset())).references:
        page, _, anchor = reference.text.partition("#")
        is_a_link = reference.subject.form == "link"
        target = next((path for path in candidates(reference.subject) if path in anchors), None) if is_a_link else None
        if target and anchor in anchors[target]:
            new = f"{page}#{anchors[target][anchor]}"
            message = f"`{reference.text}` is now at `{new}`"
            yield DocProblem(
                doc, reference.line, reference.column + 1, "link", reference.text, None, new, message, target
            )
