"""Guessing which lines hold a credential with no known shape. It errs towards yes, so it refuses nothing."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import compress

from coherence_git.store.secrets import is_inside_private_key, looks_secret

# Mentioning one of these is enough.
_SURE_NAME = (
    r"pass(?:word|wd|wort|phrase|code)|(?<![a-z])pwd|secret|credential|authorization"
    r"|contrase|mot.de.passe|パスワード|密码|пароль"
    r"|(?:api|access|private|signing|encryption|license|master|account)[_. -]?key"
    r"|(?:auth|access|refresh|api)[_. -]?token"
)
# These are everyday words too, and count only where they are given a value.
_LIKELY_NAME = r"(?:token|key|auth|pass|(?<![a-z])(?:pw|pin|psk|dsn|sig|salt)|cookie|session|signature|webhook)s?"
_GIVEN_A_VALUE = (
    r"""(?:[\W_][\w.-]{0,30}?)??["'\]]{0,2}\s{0,40}"""
    r"""(?:(?::\s?\w{1,20}\s)?[:=,(>]{1,3}\s{0,40}[a-z@]{0,2}["'`][^"'`]{4}|[:=>]{1,2}\s{0,40}[^\s()\[\]]{4,}(?:$|[\s<]))"""
)
_SHAPES = (
    # user:password@host, with or without a scheme
    r"[\w/]:[^\s@:]{1,200}@[\w\[(]|://[^\s/@]{12,200}@|jdbc:[\w:]{1,40}/\S{1,100}@",
    r"\b(?:bearer|basic)\s+[\w+/=.~-]{8}",
    r"\bidentified\s+(?:by|with)\b",
    r"\b(?:curl|wget)\b.*\s(?:-u|--user)|\b(?:mysql\w*|sshpass|login|redis-cli)\b.*\s-[pa]",
    r"""\b(?:login|authenticate|\w{0,20}auth|connect)\s?(?:=\s?)?\(.*["'].*,\s*["']""",
    # A password's hash, as crypt writes it
    r"\$(?:\d[abxy]?|y|apr1|argon2\w{1,2}|scrypt|pbkdf2[\w-]{0,10})\$\S{8}",
    # Text in a wide encoding, which none of the others would match
    r"\x00",
)
# Every name and shape above holds one of these. Plain words are found five times sooner, and most lines have none.
_HINT = (
    "pass|pw|secret|credential|auth|contrase|パスワード|密码|пароль|key|token|pin|psk|dsn|sig|salt|cookie|session"
    r"|webhook|bearer|basic|identified|curl|wget|mysql|login|redis-cli|connect|:\S{0,220}@|\$|\x00"
)
_RANDOM_RUN = r"[A-Za-z0-9+/_=-]{20,}"
_MIN_DIGIT_GROUPS = 3
# A name whose value is on the lines below it.
_OPEN_ENDS = (*":=([{,\\>|+-", '"""', "'''")
_HERE_DOCUMENT = r"<<[-~]?\W?\w+\W?\s*$"
_NAMES_A_VALUE = r"""[\s{-]*["']?(?:name|key)["']?\s*[:=]"""
_STARTS_CODE = r"\s*(?:async |def |class |if |elif |for |while |with |func |fn |function |#|//)"
_MAX_VALUE_LINES = 8
_MAX_LINE_CHARACTERS = 2000
_FILE_NAME = (
    r"(?i)(?:\.env(?:\.[^/]*)?|[^/]*\.(?:env|pem|key|tfvars)|[._](?:netrc|pgpass|htpasswd|npmrc|pypirc)|shadow"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|[^/]*(?:secrets?|credentials?|passwords?)(?:\.(?:txt|csv|ya?ml|json|toml|ini))?)$"
)


def is_credential_file(path: str) -> bool:
    """Whether files of this name exist to hold credentials, so that any line may be one."""
    return re.match(_FILE_NAME, path.rpartition("/")[2]) is not None


def may_hold_credential(text: Sequence[str], position: int) -> bool:
    """For one line of a file, counted from 0."""
    return (
        _shows_credential(text[position])
        or _continues_credential(text, position)
        or is_inside_private_key(text, position)
    )


@cache
def _hint() -> re.Pattern[str]:
    return re.compile(_HINT)


@cache
def _doubtful() -> re.Pattern[str]:
    """For text in lower case, which is several times quicker than ignoring case."""
    return re.compile("|".join((_SURE_NAME, _LIKELY_NAME + _GIVEN_A_VALUE, *_SHAPES)))


@cache
def _names_one_to_come() -> re.Pattern[str]:
    return re.compile(rf"{_SURE_NAME}|{_LIKELY_NAME}\W*$")


@lru_cache(maxsize=4096)
def _shows_credential(line: str) -> bool:
    lower_case = line.lower()
    if (_hint().search(lower_case) and _doubtful().search(lower_case)) or looks_secret(line):
        return True
    return any(map(_looks_random, re.findall(_RANDOM_RUN, line)))


def _looks_random(run: str) -> bool:
    """A long name has few digits, and changes case only between words."""
    digit_groups = 0 if run.isalpha() else len(re.findall(r"\d+", run))
    return digit_groups >= _MIN_DIGIT_GROUPS or 4 * len(re.findall("[a-z][A-Z]", run)) >= len(run)


def _continues_credential(text: Sequence[str], position: int) -> bool:
    """Whether the line belongs to a credential that is named above it, as under `password: |`."""
    start = max(position - _MAX_VALUE_LINES, 0)
    for above in compress(range(start, position), map(_opens_credential, text[start:position])):
        name, below = text[above][:_MAX_LINE_CHARACTERS], text[above + 1 : position + 1]
        is_nested = all(_indent(line) > _indent(name) for line in below if line.strip())
        if len(below) == 1 or is_nested or _is_still_quoted(name, below[:-1]):
            return True
    return False


@lru_cache(maxsize=4096)
def _opens_credential(line: str) -> bool:
    line = line[:_MAX_LINE_CHARACTERS]
    if not (_leaves_value_open(line) and _hint().search(line.lower())):
        return False
    return bool(_names_one_to_come().search(line.lower())) and not re.match(_STARTS_CODE, line)


def _leaves_value_open(line: str) -> bool:
    return (
        line.rstrip().endswith(_OPEN_ENDS)
        or "<key>" in line
        or ("<<" in line and re.search(_HERE_DOCUMENT, line) is not None)
        or (("name" in line or "key" in line) and re.match(_NAMES_A_VALUE, line) is not None)
    )


def _is_still_quoted(opening: str, between: Sequence[str]) -> bool:
    """In a string of several lines or a here-document, which need not be indented."""
    start = re.search(r"""(\"\"\"|''')\s*$|<<[-~]?\W?(\w+)""", opening)
    return start is not None and not any((start[1] or start[2]) in line for line in between)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
