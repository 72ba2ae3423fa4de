"""Keeping keys and tokens out of records, which are permanent and get pushed."""

import re
from collections.abc import Sequence
from functools import cache

from coherence_git.errors import InputError
from coherence_git.store.record import Record, strings_in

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
_KEY_MATERIAL = r"(?m)^\W{0,40}[A-Za-z0-9+/]{60,}={0,2}.{0,8}$"
_LONGEST_KEY_LINES = 120


class SecretFound(InputError):
    def __init__(self, where: str, what: str) -> None:
        super().__init__(f"{where} holds {what}", "leave it out, or pass --allow-secrets to store it for good")


@cache
def _any_secret() -> re.Pattern[str]:
    return re.compile("|".join(_SECRETS.values()))


def _find_secret(text: str) -> tuple[int, str] | None:
    """How many lines come before the first one, and what it is."""
    match = _any_secret().search(text)
    if match is None:
        return None
    what = next(what for what, pattern in _SECRETS.items() if re.compile(pattern).match(text, match.start()))
    return text.count("\n", 0, match.start()), what


def looks_secret(text: str) -> bool:
    """For text that can be left out at no cost: a line of base64 is enough."""
    return bool(_any_secret().search(text) or re.search(_KEY_MATERIAL, text))


def redacted(text: str) -> str:
    """For a line that the tool quotes unasked, such as a commit's subject."""
    return _any_secret().sub("[secret]", text)


def refuse_secrets(text: str, name: str, first_line: int = 1) -> None:
    if found := _find_secret(text):
        raise SecretFound(f"{name}:{first_line + found[0]}", found[1])


def refuse_secret_lines(text: Sequence[str], lines: tuple[int, int], name: str) -> None:
    """Also when the lines are from the middle of a key, whose marker stands above them."""
    first, last = lines
    refuse_secrets("\n".join(text[first - 1 : last]), name, first)
    above = "\n".join(text[max(0, first - 1 - _LONGEST_KEY_LINES) : first - 1]).rpartition("-----END ")[2]
    if "PRIVATE KEY" in above and re.search(_KEY_BEGINS, above):
        raise SecretFound(f"{name}:{first}", "part of a private key")


def refuse_secrets_in(record: Record) -> None:
    if found := _find_secret("\n".join(strings_in(record.front))):
        field = next(name for name, value in record.front.items() if _find_secret("\n".join(strings_in(value))))
        line = _find_secret("\n".join(strings_in(record[field])))
        where = f"line {line[0] + 1} of " if line and isinstance(record[field], str) else ""
        raise SecretFound(f"{where}the {record.kind}'s {field}", found[1])
    if not record.get("binary") and (found := _find_secret(record.body)):
        raise SecretFound(f"line {found[0] + 1} of the {record.kind}", found[1])
