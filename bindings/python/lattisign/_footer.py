"""The parts of a Parquet file's footer that pyarrow gives no way to change."""

from collections.abc import Iterator
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from . import _thrift
from ._thrift import Struct

MAGIC = b"PAR1"
# The footer's length and the magic end a file.
_TRAILER = 8

# Field numbers in parquet.thrift: of FileMetaData,
_SCHEMA = 2
_ROW_GROUPS = 4
_KEY_VALUES = 5
# of SchemaElement, and for _TYPE of ColumnMetaData too,
_TYPE = 1
_TYPE_LENGTH = 2
_NAME = 4
_CHILDREN = 5
_ANNOTATIONS = (6, 7, 8, 10)
# of RowGroup, ColumnChunk and ColumnMetaData,
_CHUNKS = 1
_CHUNK_METADATA = 3
_PATH = 3
_CODEC = 4
_VALUE_COUNT = 5
_STATISTICS = 12
# and of KeyValue.
_KEY = 1
_VALUE = 2

_INT96 = 3
_FIXED_LEN_BYTE_ARRAY = 7
# pyarrow writes only the newer of Parquet's two LZ4 codecs.
_CODECS = {0: "none", 1: "snappy", 2: "gzip", 4: "brotli", 5: "lz4", 6: "zstd", 7: "lz4"}


class Footer:
    """A leaf is a column as it is stored: a nested column has one for each of its innermost fields."""

    def __init__(self, fields: Struct, start: int) -> None:
        self._fields = fields
        self.start = start

    @classmethod
    def read(cls, stream: Any) -> Self:
        end = stream.size() - _TRAILER
        length = int.from_bytes(stream.read_at(4, end), "little")
        return cls(_thrift.decode(stream.read_at(length, end - length)), end - length)

    def to_bytes(self) -> bytes:
        """All that follows the last row group."""
        encoded = _thrift.encode(self._fields)
        return encoded + len(encoded).to_bytes(4, "little") + MAGIC

    def to_pyarrow(self) -> Any:
        return pq.read_metadata(pa.BufferReader(MAGIC + self.to_bytes()))

    def codecs(self) -> list[str]:
        """Each leaf's codec in the first row group that has rows in it, if there is one."""
        groups = (chunks for chunks in self._row_groups() if chunks[0][_VALUE_COUNT])
        return [_CODECS.get(chunk[_CODEC], "snappy") for chunk in next(groups, [])]

    def strip_types(self, indices: set[int]) -> None:
        """Makes these leaves plain numbers or bytes, which a reader does not convert."""
        leaves = self._leaves()
        for index in indices:
            leaf, _ = leaves[index]
            for annotation in _ANNOTATIONS:
                leaf.pop(annotation, None)
            # The two are encoded alike.
            if leaf[_TYPE] == _INT96:
                leaf.update({_TYPE: _FIXED_LEN_BYTE_ARRAY, _TYPE_LENGTH: 12})
        for chunks in self._row_groups():
            for index in indices:
                leaf, _ = leaves[index]
                chunks[index][_TYPE] = leaf[_TYPE]
                chunks[index].pop(_STATISTICS, None)

    def take_schema(self, source: Self) -> None:
        """Describes every column but the last as `source` does."""
        root, *elements = source._fields[_SCHEMA]
        added = self._fields[_SCHEMA][-1]
        self._fields[_SCHEMA] = [root | {_CHILDREN: root[_CHILDREN] + 1}, *elements, added]
        leaves = self._leaves()
        for chunks in self._row_groups():
            for chunk, (leaf, path) in zip(chunks, leaves, strict=True):
                chunk.update({_TYPE: leaf[_TYPE], _PATH: path})

    def set_key_values(self, entries: dict[bytes, bytes]) -> None:
        self._fields.pop(_KEY_VALUES, None)
        if entries:
            self._fields[_KEY_VALUES] = [{_KEY: key, _VALUE: value} for key, value in entries.items()]

    def _row_groups(self) -> Iterator[list[Struct]]:
        for group in self._fields[_ROW_GROUPS]:
            yield [chunk[_CHUNK_METADATA] for chunk in group[_CHUNKS]]

    def _leaves(self) -> list[tuple[Struct, list[bytes]]]:
        """Each leaf, with its path. The schema is a tree, listed depth first."""
        elements = iter(self._fields[_SCHEMA])

        def below(parent: Struct, path: list[bytes]) -> Iterator[tuple[Struct, list[bytes]]]:
            for _ in range(parent.get(_CHILDREN, 0)):
                child = next(elements)
                if _TYPE in child and not child.get(_CHILDREN):
                    yield child, [*path, child[_NAME]]
                else:
                    yield from below(child, [*path, child[_NAME]])

        return list(below(next(elements), []))
