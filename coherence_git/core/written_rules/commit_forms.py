"""Sentences about commit messages and branches."""

import re
from collections.abc import Iterator

from coherence_git.core.checks.expressions import literal
from coherence_git.core.checks.model import Check, CheckPlace, Punctuation
from coherence_git.core.written_rules.reading import Reading
from coherence_git.core.written_rules.sentences import CODE, MUST, NEVER, PATH, QUOTE, SEPARATOR, WORDS, sentences
from coherence_git.core.written_rules.size_forms import stated_limit

_TYPES = "feat fix docs style refactor perf test build ci chore revert"
_PREFIX = r"(?:\([^()\n]*\))?!?: \S"
_ANY_TYPE = f"^[a-z][a-z0-9-]*{_PREFIX}"
_ANY_PREFIX = r"^(?:\S+: |\[[^\]]*\] )?"
_PAST_OR_PRESENT = (
    r"(?i)^(?:\S+: )?(?:(?:add|fix|updat|remov|chang|implement|refactor|improv|creat|delet|renam|mov|bump|rais)"
    r"(?:ed|ing|e?s)) "
)
_QUOTES = rf"{QUOTE}(?:{SEPARATOR}{QUOTE})*"
_ASSISTANTS = r"(?:claude|codex|copilot|gemini|chatgpt|anthropic)"
_AREA = r"(?i:area|scope|component|module|package|pkg|subsystem|crate|prefix|type|tag)"
# A sample of a subject, what to call its form, and a pattern for that.
_SHAPES = (
    (r"[<{]?type[>}]?(?:\W*(?:optional )?\w+\W*)?!?: ", "the form `type(scope): summary`", rf"^[^\s:(]+{_PREFIX}"),
    (rf"(?!\W?type)[<{{]?{_AREA}[>}}]?: ", "the form `area: summary`", r"^[^:\n]+: \S"),
    (rf"\[<?{_AREA}>?\]:? ", "the form `[area] summary`", r"^\[[^\]]+\]:? ?\S"),
)
_NOT = rf"\b(?:{NEVER}|not|without|omit)\b"
_SUBJECT = r"subject|summary|title|first line|header"
_OPTIONAL = (
    r"\b(?:if|when|optional\w*|may|can|consider|encouraged|recommended|prefer\w*|ideally|usually|often|mostly)\b"
)
_OPEN_LIST = r"\b(?:like|usual\w*|common\w*|typical\w*|includ\w+|most\w*|examples?|others?|often|scopes?\W+\S)\b"
# A title such as "Documentation changes" or "When releasing" stands over what only some commits must do.
_SOME_COMMITS = (
    r"(?:docs?|documentation|tests?|feature|(?:bug ?|hot ?)?fix|refactor\w*|dependency|breaking|release|ci|security)"
    r"(?:[- ]only)? (?:changes?|updates?|commits?)|bug ?fixes|new features"
    r"|(?:when|if|for) (?:\w+ ){0,3}(?:releas|fix|bug|test|doc|updat|bump|revert|refactor|depend).*"
)
_MARKS: dict[Punctuation, str] = {"emoji": r"emojis?", "dash": r"em[ -]?dash(?:es)?", "exclamation": "exclamation"}
_BRANCH = rf"(?:{CODE}|{PATH}|{WORDS}|main|master|trunk|develop)"
_NOT_ON_BRANCH = (
    rf"(?:\b{NEVER} (?:(?:direct|directly|ever) )?"
    rf"(?:(?:commit|push|work|merg)\w*(?: changes| code)?{SEPARATOR}?){{1,3}}"
    rf" ?(?:directly |straight )?(?:to|on|onto|into) (?:the )?)(?P<names>{_BRANCH}(?:{SEPARATOR}{_BRANCH})*)"
    r"(?: branch(?:es)?)?(?: directly)?(?=$|[,;:] | [-–—(])"
)


def _subjects_have(means: str, pattern: str) -> Check:
    return Check("require", "subjects", pattern=pattern, means=means)


def _subjects_lack(means: str, pattern: str) -> Check:
    return Check("forbid", "subjects", pattern=pattern, means=means)


def message_checks(sentence: str, rule: Reading) -> Iterator[Check]:
    spelled = re.sub(QUOTE, lambda mark: rule.quoted.of(mark[0])[0].lower(), sentence)
    yield from _trailers(spelled)
    yield from _marks(sentence, rule)
    is_of_commits = re.search(r"\bcommits?\b", sentence) or (
        re.search(r"\b(?:commits?|git)\b", rule.titles)
        and not re.search(r"\b(?:prs?|pull|branch\w*|issues?)\b", sentence)
    )
    is_of_others = r"\b(?:pr|pull request) titles?\b(?! and)|\b(?:merge|release|revert|squash) commit"
    if not is_of_commits or re.search(is_of_others, rule.text):
        return
    firm = [
        part for part in re.split(r"; |, and (?=[a-z]+ )|, (?=no |use )", sentence) if not re.search(_OPTIONAL, part)
    ]
    is_of_some = re.fullmatch(_SOME_COMMITS, rule.titles.rpartition("|")[2].strip(" :"))
    for part in firm:
        if re.search(_NOT, part):
            yield from _forbidden_words(part, rule)
        elif not is_of_some:
            yield from _subject_form(part, rule)
        for piece in re.split(r" and |, ", part):
            yield from _subject_style(piece, sentence)


def _trailers(spelled: str) -> Iterator[Check]:
    if re.search(r"\b(?:if|when(?! committing)|only)\b", spelled):
        return
    is_denied = re.search(rf"{_NOT}(?! (?:forget|omit|remove|strip|drop|skip|accept|merge))", spelled)
    # In "Those who do not sign must add a byline", what follows "must" is asked for.
    denied = spelled[is_denied.start() :] if is_denied else ""
    denied = re.split(r"\b(?:must|should|always)\b(?! not| never)", denied)[0]
    names_trailer = re.search(r"co-?author(?:ed)?[- ](?:by|line|trailer|tag)|as (?:an? )?co-?author", denied)
    names_ai = re.search(rf"\b(?:ai|assistant|agent|llm|bot|tools?|yourself|{_ASSISTANTS})\b", denied)
    if names_ai and (names_trailer or re.search(r"attribution|byline|generated (?:with|by) (?:claude|ai)", denied)):
        name = rf"(?<![\w.])(?:{_ASSISTANTS}|cursor|assistant|ai|bot)\b"
        credit = rf"(?im)^[^\w\n]*(?:co-authored-by:|generated (?:with|by)).*{name}"
        yield Check("forbid", "messages", pattern=credit, means="credit to an AI")
    elif names_trailer:
        yield Check("forbid", "messages", text=("Co-authored-by:",), ignore_case=True)
    if re.search(
        r"signed-off-by|sign(?:ed)?[- ]off\b.*\b(?:commit|dco)|commits?\b.*\bsigned[- ]off|git commit -s\b", spelled
    ):
        if is_denied and not re.search(r"\bwithout\b", spelled):
            yield Check("forbid", "messages", text=("Signed-off-by:",))
        elif re.search(r"\b(?:must|always|every|all|required?|needs?)\b|^sign", spelled):
            yield Check("require", "messages", text=("Signed-off-by:",))


def _marks(sentence: str, rule: Reading) -> Iterator[Check]:
    for mark, name in _MARKS.items():
        found = re.search(
            rf"\b{NEVER} (?:(?:use|add|put|include|using|any) )*{name}(?: marks?| points?)?(?: in ([^;.]*))?$", sentence
        )
        if not found:
            continue
        where = found[1] or ("commit" if re.search(r"\bcommit", rule.titles) else "")
        places: dict[CheckPlace, str] = {
            "messages": r"\bcommit",
            "code": r"\bcode\b(?! comments)",
            "comments": r"(?<!pr )\bcomments",
        }
        for place, pattern in places.items():
            if re.search(pattern, where):
                yield Check("forbid", place, mark=mark, also=("strings", "comments") if place == "code" else ())
        if re.search(r"\b(?:docs|documentation|readme|markdown)\b", where):
            yield Check("forbid", "content", mark=mark, paths=(":docs",))


def _forbidden_words(part: str, rule: Reading) -> Iterator[Check]:
    if banned := re.search(rf"{NEVER} (?:use |write |say |put )?({_QUOTES}) in (?:the |a )?commit", part):
        yield Check("forbid", "messages", text=tuple(rule.quoted.of(banned[1])), ignore_case=True)
    if re.search(rf"{NEVER} (?:mention|credit|referenc)\w* (?:\w+ or )?(?:claude|ai|the assistant)\b", part):
        names = _ASSISTANTS if re.search(r"\b(?:ai|assistant)\b", part) else "claude"
        yield Check("forbid", "messages", pattern=rf"(?i)(?<![\w.]){names}\b(?!\.md)", means="name of an AI")
    if re.search(rf"{NEVER} (?:use )?(?:conventional|semantic)[- ]commit", part):
        yield _subjects_lack("prefix such as `feat: `", f"^(?:{_TYPES.replace(' ', '|')}){_PREFIX}")
    if re.search(r"\bno (?:commit )?bod(?:y|ies)$", part):
        yield Check("forbid", "messages", pattern=r"\n\n(?![\w-]+: )\S", means="body")


def _subject_form(part: str, rule: Reading) -> Iterator[Check]:
    quoted = rule.quoted.of(part)
    shapes = [(means, pattern) for sample, means, pattern in _SHAPES if any(re.match(sample, text) for text in quoted)]
    if types := _listed_types(part, rule):
        yield _subjects_have(f"one of the types {', '.join(types)}", f"^(?:{'|'.join(map(re.escape, types))}){_PREFIX}")
    elif len(shapes) == 1:
        yield _subjects_have(*shapes[0])
    elif re.search(r"\b(?:conventional|semantic)[- ]commit", part):
        samples = [text for text in rule.quoted.of(" ".join((rule.text, *rule.items))) if re.search(r": \w", text)]
        # A sample such as `[ABC-1] feat: add` shows that the team has its own variety.
        if all(re.match(f"{_ANY_TYPE}|BREAKING|[\\w-]+-by:", sample) for sample in samples):
            yield _subjects_have("the form `type(scope): summary`", _ANY_TYPE)
    elif openings := _listed_openings(part, rule):
        yield _subjects_have(f"the opening {' or '.join(openings)}", f"^(?:{'|'.join(map(literal, openings))})")
    trailers = [found[0] for text in quoted if (found := re.match(r"[A-Z]\w+(?:-\w+)*:", text))]
    if len(trailers) == 1 and re.search(r"\b(?:every|each|all|always|must)\b.*\b(?:trailer|footer)", part):
        yield Check("require", "messages", text=tuple(trailers), ignore_case=True)
    tickets = [found[1] for text in quoted if (found := re.search(r"\b([A-Z]{2,10})-(?:\d+|[XN#]+|<\w+>)", text))]
    if tickets and re.search(r"\b(?:ticket|issue|jira|story)\b", part):
        key = "[A-Z][A-Z0-9]+" if re.search(r"\blike\b", part) else tickets[0]
        yield Check("require", "messages", pattern=rf"\b{key}-\d+", means=f"a ticket such as {tickets[0]}-1")


def _listed_openings(part: str, rule: Reading) -> list[str]:
    subject = r"(?:(?:every|all|each|the) )?(?:commit )?(?:commit|message|subject|title)s?(?: lines?)? "
    found = re.fullmatch(
        rf"(?:{subject})?{MUST}(?:start|begin|prefix|open)s? (?:{subject})?with (?:an? |the )?"
        rf"(?:one of:? ?)?({_QUOTES})?:?",
        part,
    )
    openings = rule.quoted.of(found[1] or "".join(item[:1] for item in rule.items)) if found else []
    # No team gives every commit the one type.
    if len(openings) == 1 and re.match(rf"(?:{_TYPES.replace(' ', '|')})s?[:(]", openings[0]):
        return []
    return [] if rule.has_open_list or any(re.search(r"[<{]|\d|XX", text) for text in openings) else openings


def _listed_types(part: str, rule: Reading) -> list[str]:
    """The types of commit, where the rule lists all that there are."""
    listed = re.search(
        rf"(?:{CODE}|\b(?:{_TYPES.replace(' ', '|')})\b)(?:{SEPARATOR}(?:{CODE}|(?!and |or )[a-z]+\b)){{2,}}", part
    )
    before = part[: listed.start()] if listed else part
    if re.search(_OPEN_LIST, part.replace("look like", "")) or not re.search(
        r"\b(?:types?|prefix\w*|allowed|one of)\b", before
    ):
        return []
    if listed:
        names = [(rule.quoted.of(name) or [name])[0] for name in re.split(SEPARATOR, listed[0])]
    else:
        names = [(rule.quoted.of(item[0]) or re.findall(r"^\w+|$", item))[0] for item in rule.items if item]
    others = _also_allowed(r"also|uses?\b", part, rule) if len(names) > 2 else []
    names += [other for other in others if re.fullmatch(r"[a-z]+:?", other)]
    names = list(dict.fromkeys(name.rstrip(": ") for name in names))
    is_list_of_types = len(set(names) & set(_TYPES.split())) >= 2 and all(
        re.fullmatch(r"[!\w-]+", name) for name in names
    )
    return names if is_list_of_types and len(names) > 2 and not rule.has_open_list else []


def _also_allowed(topic: str, listing: str, rule: Reading) -> list[str]:
    """What other sentences on the topic quote, as in "Release branches are `release/*`". They add to a list."""
    others = [each for text in (rule.text, *rule.neighbours) for each in sentences(text) if listing not in each]
    adding = [each for each in others if re.search(rf"\b(?:{topic})", each) and not re.search(f"{_NOT}|scope", each)]
    return [text for text in rule.quoted.of(" ".join(adding)) if " " not in text]


def _subject_style(piece: str, sentence: str) -> Iterator[Check]:
    is_of_body = re.search(r"\bbod(?:y|ies)\b", piece)
    is_denied = re.search(_NOT, piece)
    if limit := stated_limit(piece, "char|col"):
        is_of_subject = re.search(_SUBJECT, piece) or not re.search(r"\b(?:body|wrap|lines)\b", sentence)
        if is_of_subject and not is_of_body:
            yield Check("size", "subjects", measure="line-length", limit=limit)
        elif is_of_body and re.search(r"\b(?:wrap|lines?)", piece) and not re.search(_SUBJECT, piece):
            too_long = rf"\n(?!.*://).{{{limit + 1}}}"
            yield Check("forbid", "messages", pattern=too_long, means=f"line of the body over {limit} characters")
        elif re.search(r"\b(?:wrap|lines?)", piece):
            yield Check("size", "messages", measure="line-length", limit=limit)
    if is_of_body:
        return
    if is_denied and re.search(r"\b(?:period|full stop|dot)\b", piece):
        yield _subjects_lack("final full stop", r"(?<!\.)\.$")
    if (re.search(r"\blower-? ?case\b", piece) and not is_denied) or (
        is_denied and re.search(r"\bcapitali[sz]e", piece)
    ):
        if not re.search(r"\b(?:type|scope|prefix)", piece):
            yield _subjects_lack("opening capital", rf"{_ANY_PREFIX}+[A-Z][a-z]+\b")
    elif re.search(r"\bcapital(?: letter|i[sz]e)|\bupper-? ?case letter", piece) and not is_denied:
        yield _subjects_lack("opening in lower case", rf"{_ANY_PREFIX}+[a-z]+ ")
    if re.search(r"\bimperative(?! \S+ (?:docstring|comment))", piece) and not is_denied:
        yield _subjects_lack('opening such as "Added" or "Adds"', _PAST_OR_PRESENT)
    if is_denied and re.search(r"\bwip\b", piece):
        yield _subjects_lack("opening WIP", r"(?i)^\W*wip\b")


def branch_checks(sentence: str, rule: Reading) -> Iterator[Check]:
    if (found := re.search(_NOT_ON_BRANCH, sentence)) and "force" not in sentence[: found.end()]:
        names = [(rule.quoted.of(name) or [name])[0] for name in re.split(SEPARATOR, found["names"])]
        if re.search(r"commit|work", found[0]) or re.search("direct|straight", found[0]):
            yield Check("forbid", "branch", names=tuple(names))
        return
    if protected := re.search(rf"(?:^|the )({_BRANCH})(?: branch)? is protected\b", sentence):
        yield Check("forbid", "branch", names=tuple(rule.quoted.of(protected[1]) or [protected[1]]))
    if re.search(rf"{NEVER} (?:use )?slashes\b", sentence) and rule.is_about("branch"):
        yield Check("forbid", "branch", pattern="/", means="with a slash")
    is_of_names = (
        r"\bbranch(?:es)?\b.*\b(?:nam\w+|prefix\w*|format|pattern)|\b(?:nam\w+|prefix\w*)\b.*\bbranch|^branch(?:es)?:"
        r"|^branch .*\bas\b"
    )
    titled = f"{rule.titles.rpartition('|')[2]} {sentence}"
    if not re.search(is_of_names, titled) or re.search(f"{_NOT}|{_OPTIONAL}", sentence):
        return
    if re.match(QUOTE, sentence) and not re.search(is_of_names, sentence):
        return  # One item of a list, which its heading or its lead-in speaks for.
    shown = re.split(r"\blike\b", sentence)[0] + "".join(item[:1] for item in rule.items)
    forms = [form for form in rule.quoted.of(shown) if "/" in form and " " not in form.partition("/")[0]]
    prefixes = [form.partition("/")[0] for form in forms]
    is_one_of_several = len(set(prefixes)) == 1 and (len(forms) > 1 or re.search(r"\b(?:for|example)\b", sentence))
    is_one_sample = len(forms) == 1 and re.fullmatch(r"\w+/[\w-]+", forms[0]) and re.search(r"\bnamed\b", sentence)
    if prefixes and not (is_one_of_several or is_one_sample):
        prefixes += [form.partition("/")[0] for form in _also_allowed("branch", sentence, rule) if "/" in form]
        is_sample = re.compile(r"[<{\[].*|type|user(?:name)?|(?:your-?)?name|initials|category|prefix|author")
        names = ["*/*" if rule.has_open_list or is_sample.fullmatch(prefix) else f"{prefix}/*" for prefix in prefixes]
        yield Check("require", "branch", names=tuple(dict.fromkeys(names)))
