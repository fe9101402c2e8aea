"""How a dataset's seal lies in a log, version 1. It is a stored format.

Each file has a descriptor, and then the digest of each row. A last descriptor ends the seal:

    lattisign-dataset-v1 file {"name":"day=1/a.parquet","rows":2}
    lattisign-dataset-v1 seal {"columns":null,"start":0}

A digest has 32 bytes and a descriptor always has more, so neither can pass for the other.
"""

import json
from collections.abc import Iterator
from typing import Any

from ._native import InvalidSignature, Reader

DIGEST_LEN = 32

_FAMILY = b"lattisign-dataset-"
_VERSION = _FAMILY + b"v1 "
_FILE = _VERSION + b"file "
_SEAL = _VERSION + b"seal "
# Entries in memory at once.
_CHUNK = 4096


def file_descriptor(name: str, rows: int) -> bytes:
    return _FILE + _compact({"name": name, "rows": rows})


def seal_descriptor(columns: list[str] | None, start: int) -> bytes:
    return _SEAL + _compact({"columns": columns, "start": start})


class Seal:
    """The seal whose last descriptor is at `index`, or else the latest.

    `files` has the indices of each file's rows. `columns` is None if all were sealed.
    """

    def __init__(self, log: Reader, index: int | None) -> None:
        if not isinstance(log, Reader):
            raise TypeError(f"reader must be a lattisign.log.Reader, not {type(log).__name__}")
        self._log = log
        self._index = self._latest() if index is None else index
        [entry] = log.records(self._index, self._index + 1)
        if not _ends_a_seal(entry, self._index):
            raise ValueError(
                f"record {self._index} of the log is no seal of a dataset: the latest is {self._latest()}"
            )
        match _fields(entry, _SEAL):
            case {"columns": None | list() as columns, "start": int(start)} if 0 <= start < self._index:
                self.columns: list[str] | None = columns
                self.files = dict(self._files(start))
            case _:
                raise self._malformed(self._index)

    def digests(self, name: str) -> bytes:
        """Those of a file's rows, joined."""
        rows = self.files[name]
        pieces = []
        for start in rows[::_CHUNK]:
            entries = self._log.records(start, min(start + _CHUNK, rows.stop))
            if set(map(len, entries)) != {DIGEST_LEN}:
                raise self._malformed(rows.start - 1)
            pieces.append(b"".join(entries))
        return b"".join(pieces)

    def _latest(self) -> int:
        for stop in range(self._log.checkpoint.size, 0, -_CHUNK):
            start = max(0, stop - _CHUNK)
            for index, entry in reversed(list(enumerate(self._log.records(start, stop), start))):
                if _ends_a_seal(entry, index):
                    return index
        raise ValueError("the log has no seal of a dataset")

    def _files(self, index: int) -> Iterator[tuple[str, range]]:
        while index < self._index:
            match _fields(self._log.records(index, index + 1)[0], _FILE):
                case {"name": str(name), "rows": int(rows)} if 0 <= rows < self._index - index:
                    yield name, range(index + 1, index + 1 + rows)
                    index += 1 + rows
                case _:
                    raise self._malformed(index)

    def _malformed(self, index: int) -> InvalidSignature:
        return InvalidSignature(f"seal {self._index} is malformed at record {index} of the log")


def _ends_a_seal(entry: bytes, index: int) -> bool:
    if len(entry) <= DIGEST_LEN or not entry.startswith(_FAMILY):
        return False
    # Passing over it would take an older seal for the latest.
    if not entry.startswith(_VERSION):
        raise ValueError(f"record {index} of the log is from a later version of sealing: upgrade lattisign")
    return entry.startswith(_SEAL)


def _compact(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields, separators=(",", ":")).encode()


def _fields(entry: bytes, prefix: bytes) -> Any:
    try:
        return json.loads(entry.removeprefix(prefix)) if entry.startswith(prefix) else None
    except (ValueError, RecursionError):
        return None
