"""Following a citation, searching for it and judging its claim read the same files. Each is unpacked once."""

_ROOM = 24 * 1024 * 1024


class KeptBlobs:
    """What git publishes of some blobs, by their ids. It keeps the first that it is given, until it is full."""

    def __init__(self) -> None:
        self._data: dict[str | None, bytes] = {}
        self._room = _ROOM

    def get(self, blob: str | None) -> bytes | None:
        return self._data.get(blob)

    def keep(self, blob: str, data: bytes | None) -> None:
        if data and len(data) <= self._room and blob not in self._data:
            self._data[blob] = data
            self._room -= len(data)
