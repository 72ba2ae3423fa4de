"""Links to the repository's own files, and their anchors."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

from coherence_git.features.docs.anchors import anchors_of, headings_of, letters, slug
from coherence_git.features.docs.model import CodeSite, Subject
from coherence_git.features.docs.resolvers.base import Breakage, Resolver, Successor
from coherence_git.features.docs.resolvers.paths import destination
from coherence_git.features.docs.revision import Archive, Revision, folders_above
from coherence_git.features.docs.selection import FILE_ENDING, doc_format, is_about_the_past, is_among_tests

_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:(?![\w/-]+\.adoc)|//|~|.*[{}<>$*\\]")
_TRANSLATION = re.compile(r"(^|/)(i18n|l10n|locales?|translations?|(docs|pages|content)/(?!en)[a-z]{2}(-\w{2,4})?)/")
_WRITES_TO = re.compile(r"(?i)\b(?:cp|mv|ln|tee|copy|write|out)\w*\W|> *\S*$")
_TEMPLATE = re.compile(r"(?i)templates?(/|\.\w+$)")
_SERVED = re.compile(r"(^|/)(public|static|assets)/")
_PICTURE = re.compile(r"(?:\.\.?/)*(.+\.(?:png|svg))")
_PAGE_ENDINGS = (".md", ".mdx", ".rst", ".adoc", "/index.md", "/index.mdx", "/_index.md", "/README.md", "/index.rst")


def _has_anchor(revision: Revision, path: str, anchor: str) -> bool:
    if not letters(anchor) or doc_format(path) is None:
        return True
    anchors = anchors_of(revision.doc_text(path))
    return letters(anchor) in anchors or letters(re.sub(r"[-_]\d+$", "", anchor)) in anchors


def _split(subject: Subject) -> tuple[str, str]:
    target, _, anchor = subject.name.partition("#")
    return unquote(target.partition("?")[0]), unquote(anchor)


def candidates(subject: Subject) -> Iterator[str]:
    """What a forge or a site's generator may take the link to mean, the likeliest first."""
    target, folder = _split(subject)[0], posixpath.dirname(subject.doc)
    if not target:
        yield subject.doc
        return
    module, _, page = target.rpartition(":")
    if subject.owner == "address":
        yield posixpath.normpath(target.lstrip("/"))
        return
    if module:
        paths = [f"{above}/{module}/pages/{page}" for above in folders_above(subject.doc) if above.endswith("modules")]
    elif target.startswith(("/", "@/")):
        roots = [
            posixpath.join(above, extra) for above in folders_above(subject.doc) for extra in ("", "public", "static")
        ]
        paths = [posixpath.join(root, target.lstrip("@/")) for root in roots]
    else:
        paths = [posixpath.join(folder, target)]
        if not target.endswith((".md", ".mdx")):
            paths.append(posixpath.join(posixpath.splitext(subject.doc)[0], target))
        if doc_format(subject.doc) in ("rst", "asciidoc"):
            paths += [posixpath.join(above, target) for above in folders_above(folder)]
    for path in map(posixpath.normpath, paths):
        if not path.startswith(".."):
            yield from (path.removesuffix(".html") + ending for ending in _PAGE_ENDINGS if not doc_format(path))
            yield "" if path == "." else path


def _target(subject: Subject, revision: Revision) -> str | None:
    return next((path for path in candidates(subject) if revision.blob(path) or revision.exists(path)), None)


def is_dead(subject: Subject, revision: Revision) -> bool:
    """Whether it names a file in a way that nothing could serve, whatever its history."""
    target = _split(subject)[0]
    path = posixpath.normpath(posixpath.join(posixpath.dirname(subject.doc), target))
    is_a_file = re.search(rf"\.(?!html)({FILE_ENDING})$", target)
    if not is_a_file or target.startswith(("/", "@")) or path.startswith("..") or doc_format(subject.doc) != "markdown":
        return False
    if _target(subject, revision) is not None or revision.is_ignored(path):
        return False
    # A translation is laid over the original's pages when the site is built.
    if is_among_tests(subject.doc) or _TRANSLATION.search(subject.doc):
        return False
    if _is_put_there_by_a_script(path, revision):
        return False
    # A template's links lead from where it is filled in, and some sites serve their pictures from elsewhere.
    picture = _PICTURE.fullmatch(target)
    served = revision.ending_with(picture[1]) if picture else ()
    if _TEMPLATE.search(subject.doc) or any(_SERVED.search(each) or "/" not in target for each in served):
        return False
    # A page may be copied or included elsewhere, and then has its links from there.
    return not any(
        revision.exists(posixpath.normpath(posixpath.join(above, target))) for above in folders_above(subject.doc)
    )


def _is_put_there_by_a_script(path: str, revision: Revision) -> bool:
    """Pages are often copied in or generated as a site is built."""
    codes = map(revision.code, revision.holders(_stem(path)))
    return any(
        found.is_live and _WRITES_TO.search(found.before)
        for code in codes
        if path in code.text
        for found in code.find(path)
    )


def _was_only_numbered(broken: Breakage) -> bool:
    """Sites leave the number that orders a page out of its address."""
    is_an_address = not posixpath.splitext(_split(broken.subject)[0])[1]
    moved = destination(broken) if is_an_address else None
    return moved is not None and re.sub(r"(^|/)\d+[-_.]", r"\1", moved) == broken.site.path


def _stem(path: str) -> str:
    return posixpath.basename(path).rpartition(".")[0]


class LinkResolver(Resolver):
    reads_old_code = False

    def words(self, subject: Subject) -> Iterable[str]:
        return () if _ELSEWHERE.match(subject.name) else (_stem(_split(subject)[0]),)

    def holds(self, subject: Subject, revision: Revision) -> bool:
        return bool(_ELSEWHERE.match(subject.name)) or self.find(subject, revision) is not None

    def may_have_resolved(self, subject: Subject, archive: Archive) -> bool:
        return any(path in archive.by_last_name.get(posixpath.basename(path), ()) for path in candidates(subject))

    def find(self, subject: Subject, revision: Revision) -> CodeSite | None:
        path = _target(subject, revision)
        return CodeSite("link", path) if path is not None and _has_anchor(revision, path, _split(subject)[1]) else None

    def is_at(self, subject: Subject, revision: Revision, site: CodeSite) -> bool:
        return revision.exists(site.path) and _has_anchor(revision, site.path, _split(subject)[1])

    def lives_on(self, broken: Breakage) -> bool:
        """A page that is now generated, or that takes in other text, may have any anchor."""
        takes_in_text = re.search(
            r"--8<--|\{%-? *include|^include::|^::: \w+\.|<!-- *@include",
            broken.now.doc_text(broken.site.path),
            re.MULTILINE,
        )
        now, path = broken.now, broken.site.path
        if not now.exists(path) and _was_only_numbered(broken):
            return True
        return bool(takes_in_text) or (
            not now.exists(path) and (now.is_ignored(path) or _is_put_there_by_a_script(path, now))
        )

    def successor(self, broken: Breakage) -> Successor | None:
        anchor, path = _split(broken.subject)[1], broken.site.path
        moved = path if broken.after.exists(path) else destination(broken)
        if moved and _has_anchor(broken.after, moved, anchor):
            return self._link(broken, moved, anchor)
        gained = [
            each
            for each in broken.edited
            if anchor
            and doc_format(each)
            and not is_about_the_past(each)
            and _has_anchor(broken.after, each, anchor)
            and not _has_anchor(broken.before, each, anchor)
        ]
        if len(gained) == 1:
            return self._link(broken, gained[0], anchor)
        retitled = _retitled(broken.before.doc_text(path), broken.after.doc_text(moved), anchor) if moved else None
        return self._link(broken, moved, retitled) if moved and retitled else None

    def _link(self, broken: Breakage, path: str, anchor: str) -> Successor | None:
        subject, old = broken.subject, broken.site.path
        written = subject.name.partition("#")[0]
        if path != old:
            if ":" in written:
                return None
            lead = next((lead for lead in ("@/", "/") if written.startswith(lead)), "")
            rest = posixpath.splitext(written.removeprefix(lead).rstrip("/"))[0]
            base = old[: max(0, old.rfind(rest))] if lead else posixpath.dirname(subject.doc)
            new = quote(posixpath.relpath(f"/{path}", f"/{base}"))
            if written and doc_format(old) and not doc_format(written):
                new = posixpath.splitext(new)[0] + posixpath.splitext(written)[1]
            if written.startswith("./") and not new.startswith("."):
                lead = "./"
            written = lead + new + ("/" if written.endswith("/") else "")
        renamed = subject._replace(name=f"{written}#{anchor}" if anchor else written)
        site = self.find(renamed, broken.after)
        return Successor(renamed, site) if site and site.path == path else None

    def replacement(self, broken: Breakage, successor: Successor, text: str) -> str:
        name = successor.subject.name
        return name.removeprefix("/") if broken.subject.owner == "address" else name

    def describe(self, broken: Breakage, successor: Successor | None) -> str:
        if successor:
            old, new = (
                self.replacement(broken, each, "") for each in (Successor(broken.subject, broken.site), successor)
            )
            return f"`{old}` is now at `{new}`"
        if broken.now.exists(broken.site.path):
            page = "this page" if broken.site.path == broken.subject.doc else broken.site.path
            return f"`#{_split(broken.subject)[1]}` is no longer a heading of {page}"
        return f"`{broken.site.path}` was {'moved, and later removed' if self.successor(broken) else 'removed'}"


def _retitled(before: str, after: str, anchor: str) -> str | None:
    """The anchor of the heading that took this one's place, if it has most of the same words."""
    from rapidfuzz import fuzz

    old, new = headings_of(before), headings_of(after)
    title = next((each for each in old if letters(each) == letters(anchor)), None)
    alike = [
        each for each in new if title and each not in old and fuzz.token_set_ratio(title.lower(), each.lower()) >= 80
    ]
    if title is None or len(alike) != 1 or slug(title) != anchor:
        return None
    return slug(alike[0])
