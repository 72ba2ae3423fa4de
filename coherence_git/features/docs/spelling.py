"""The ways in which one name is spelt: `max-size`, `max_size`, `maxSize`, `MAX_SIZE`."""

import re
import string
from functools import lru_cache

UNITS = ("", "_seconds", "_secs", "_ms", "_millis", "_minutes", "_bytes")
"""How the name of a default may end."""
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_KEPT = (string.ascii_lowercase + string.digits).encode()
_TO_KEYS = bytes(byte if byte in _KEPT else 32 for byte in bytes(range(256)).lower())
_DISTINCTIVE = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")


def as_keys(data: bytes) -> bytes:
    """The text with each name turned into its key, and spaces for everything else."""
    return data.translate(_TO_KEYS, b"_-")


def keys_of(text: str) -> list[bytes]:
    """A key is what all the spellings of a name have in common: `maxsize`."""
    return as_keys(text.encode(errors="replace")).split()


def key_of_setting(key: bytes) -> bytes:
    """`wait`, for the key of a constant such as `DEFAULT_WAIT_SECONDS`."""
    if key.startswith(b"default"):
        return re.sub(f"^default|({'|'.join(unit[1:] for unit in UNITS[1:])})$".encode(), b"", key)
    return key.removesuffix(b"default")


def parts_of(name: str) -> list[str]:
    return [part.lower() for part in _PART.findall(name)]


@lru_cache(maxsize=4096)
def spellings(name: str) -> tuple[str, ...]:
    """As it is written, and in each other style."""
    parts = parts_of(name) or [name]
    snake, pascal = "_".join(parts), "".join(part.capitalize() for part in parts)
    return tuple(dict.fromkeys((name, snake, "-".join(parts), pascal[0].lower() + pascal[1:], pascal, snake.upper())))


def is_distinctive(name: str) -> bool:
    """Whether it is made of several words, and so is no word of English."""
    return _DISTINCTIVE.search(name) is not None


def is_variable_name(name: str) -> bool:
    return name.isupper() and "_" in name
