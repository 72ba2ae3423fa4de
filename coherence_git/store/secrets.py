"""Keeping keys and tokens out of records, which are permanent and get pushed."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from coherence_git.store.parser import encoded_bytes, is_base64
from coherence_git.store.record import Record, strings_in
from coherence_git.util.errors import InputError

_KEY_BEGINS = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Each begins with a literal, so that a search skips through ordinary text.
_SECRETS = {
    "a private key": rf"{_KEY_BEGINS}|PuTTY-User-Key-File-\d: |AGE-SECRET-KEY-1[0-9A-Z]{{58}}",
    "an AWS access key": r"A[KS]IA[0-9A-Z]{16}\b",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{60}",
    "a GitLab token": r"gl(?:pat|rt|dt|ptt)-[\w-]{20}",
    "a Slack token": r"xox[abeprs]-\d[\w-]{10}|hooks\.slack\.com/services/T\w+/B\w+/\w{20}",
    "a Stripe key": r"sk_live_[A-Za-z0-9]{20}|rk_live_[A-Za-z0-9]{20}",
    "a Google API key": r"AIza[\w-]{35}",
    "a model provider's API key": r"sk-(?<!\wsk-)(?:(?:ant|proj|svcacct)-[\w-]{32}|[A-Za-z0-9]{40})|hf_[A-Za-z]{34}\b",
    "a package registry token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50}",
    "a SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "a JSON Web Token": r"eyJ(?<![\w-]eyJ)[\w-]{10,1000}\.eyJ[\w-]{10,8000}\.[\w-]{20}",
}
_ANY_SECRET = "|".join(_SECRETS.values())
_KEY_LINE = 60
_KEY_MATERIAL = rf"(?m)^\W{{0,40}}[A-Za-z0-9+/]{{{_KEY_LINE},}}={{0,2}}.{{0,8}}$"
_LONGEST_KEY_LINES = 120
# A key's marker and the lines of base64 or headers after it, also behind a diff's signs or inside a quoted string.
_WHOLE_KEY = rf"{_KEY_BEGINS}(?:[^\w]{{0,80}}+(?:[A-Za-z0-9+/=]{{16,}}+|[A-Za-z-]{{4,20}}: [^\n]*+|(?<=\\)[rn]))*+"
_KEY_ENDS = r"(?s:.{0,120}?-----END [A-Z0-9 ]{0,40}-----)?"
_URL_PASSWORD = r"(://[^\s/:@]{0,200}:)(?![$%]?[{(<]|\$[A-Z_]+@|%s@|\d+[?#])[^\s/\"'`]{1,200}(?=@[\w\[${])"
_HIDDEN = "[secret]"


class SecretFound(InputError):
    """Text that was about to be stored looks like a key or a token."""

    def __init__(self, where: str, what: str) -> None:
        super().__init__(f"{where} holds {what}", "leave it out, or pass --allow-secrets to store it for good")


@cache
def _any_secret() -> re.Pattern[str]:
    # With Unicode's idea of a word, a token that touches a letter of another script would be missed.
    return re.compile(_ANY_SECRET, re.ASCII)


@cache
def _whole_secret() -> re.Pattern[str]:
    """A token's pattern asks only for its shortest length."""
    return re.compile(rf"(?:{_ANY_SECRET})[\w-]*", re.ASCII)


def _find_secret(text: str) -> tuple[int, str] | None:
    """How many lines come before the first one, and what it is."""
    text = text.replace("\0", "")
    match = _any_secret().search(text)
    if match is None:
        return None
    what = next(what for what, pattern in _SECRETS.items() if re.compile(pattern, re.ASCII).match(text, match.start()))
    return text.count("\n", 0, match.start()), what


def looks_secret(text: str) -> bool:
    """For text that can be left out at no cost: a line of base64 is enough."""
    return bool(_any_secret().search(text) or (len(text) >= _KEY_LINE and re.search(_KEY_MATERIAL, text)))


def redacted(text: str) -> str:
    """For text that the tool quotes unasked: without its keys, tokens and the passwords in URLs. Lines stay lines."""
    if "PRIVATE KEY" in text:
        text = re.sub(_WHOLE_KEY + _KEY_ENDS, lambda key: re.sub(r"[^\n]+", _HIDDEN, key[0]), text)
    if "://" in text:
        text = re.sub(_URL_PASSWORD, rf"\1{_HIDDEN}", text)
    return _whole_secret().sub(_HIDDEN, text)


def refuse_secrets(text: str, name: str, first_line: int = 1) -> None:
    if found := _find_secret(text):
        raise SecretFound(f"{name}:{first_line + found[0]}", found[1])


def refuse_secret_bytes(data: bytes, name: str) -> None:
    """For a file in any encoding, or in none."""
    for text in _readings(data):
        refuse_secrets(text, name)


def _readings(data: bytes) -> Iterator[str]:
    """Tokens are ASCII, so one of these shows each that stands in the bytes, with nothing joined to its ends."""
    yield data.decode("latin-1")
    if not data.isascii():
        # In Shift-JIS, GBK and Big5, the second byte of a character may be an ASCII letter.
        yield re.sub(rb"[\x81-\xfe][\x40-\x7e\x80-\xfe]", b" ", data).decode("latin-1")
    if b"\0" in data:
        # So may either byte in UTF-16, which need not start at an even offset.
        yield from (data[offset:].decode(order, "replace") for order in ("utf-16-le", "utf-16-be") for offset in (0, 1))


def refuse_secret_lines(text: Sequence[str], lines: tuple[int, int], name: str) -> None:
    """Also when the lines are from the middle of a key, whose marker stands above them."""
    first, last = lines
    refuse_secrets("\n".join(text[first - 1 : last]), name, first)
    if is_inside_private_key(text, first - 1):
        raise SecretFound(f"{name}:{first}", "part of a private key")


def is_inside_private_key(text: Sequence[str], position: int) -> bool:
    """Whether a key begins above this line, counted from 0, and has not ended."""
    above = "\n".join(text[max(0, position - _LONGEST_KEY_LINES) : position]).rpartition("-----END ")[2]
    return "PRIVATE KEY" in above and re.search(_KEY_BEGINS, above) is not None


def refuse_secrets_in(record: Record) -> None:
    if found := _find_secret("\n".join(dict.fromkeys(strings_in(record.front)))):
        field = next(name for name, value in record.front.items() if _find_secret("\n".join(strings_in(value))))
        line = _find_secret("\n".join(strings_in(record.front[field])))
        where = f"line {line[0] + 1} of " if line and isinstance(record.front[field], str) else ""
        raise SecretFound(f"{where}the {record.kind}'s {field}", found[1])
    if not is_base64(record) and (found := _find_secret(record.body)):
        raise SecretFound(f"line {found[0] + 1} of the {record.kind}", found[1])
    if data := encoded_bytes(record):
        refuse_secret_bytes(
            data, record.front.get("name") or (record.paths[0] if record.paths else f"the {record.kind}")
        )
