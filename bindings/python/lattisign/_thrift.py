"""Thrift's compact encoding, in which Parquet stores its footer.

A struct is a dict by field number. Each value's Python type records its type on the wire, so fields that
we do not know are written back as they were read.
"""

import io
from typing import Any

Struct = dict[int, Any]

_TRUE = 1
_FALSE = 2
_BYTE = 3
_I16 = 4
_I32 = 5
_I64 = 6
_DOUBLE = 7
_BINARY = 8
_LIST = 9
_STRUCT = 12
_LONG_LIST = 15


class _Number(int):
    kind: int


class _Fixed(bytes):
    """A byte or a double, which nothing here needs to understand."""

    kind: int


class _List(list[Any]):
    item_kind: int


def decode(data: bytes) -> Struct:
    return _read_struct(io.BytesIO(data))


def encode(struct: Struct) -> bytes:
    """A plain int is written as an i32, and a plain list must hold structs or bytes."""
    out = bytearray()
    _write_struct(out, struct)
    return bytes(out)


def _read_varint(stream: io.BytesIO) -> int:
    number = 0
    shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        number |= (byte & 0x7F) << shift
        shift += 7
    return number | byte << shift


def _read_struct(stream: io.BytesIO) -> Struct:
    struct = {}
    field = 0
    while header := stream.read(1)[0]:
        step, kind = divmod(header, 16)
        field = field + step if step else _read(stream, _I16)
        struct[field] = kind == _TRUE if kind in (_TRUE, _FALSE) else _read(stream, kind)
    return struct


def _read(stream: io.BytesIO, kind: int) -> Any:
    if kind in (_I16, _I32, _I64):
        zigzag = _read_varint(stream)
        number = _Number(zigzag >> 1 ^ -(zigzag & 1))
        number.kind = kind
        return number
    if kind in (_TRUE, _FALSE, _BYTE, _DOUBLE):
        fixed = _Fixed(stream.read(8 if kind == _DOUBLE else 1))
        fixed.kind = kind
        return fixed
    if kind == _BINARY:
        return stream.read(_read_varint(stream))
    if kind == _LIST:
        count, item_kind = divmod(stream.read(1)[0], 16)
        if count == _LONG_LIST:
            count = _read_varint(stream)
        items = _List(_read(stream, item_kind) for _ in range(count))
        items.item_kind = item_kind
        return items
    if kind == _STRUCT:
        return _read_struct(stream)
    raise ValueError(f"the footer holds Thrift's type {kind}, which Parquet does not use")


def _kind(value: Any) -> int:
    match value:
        case _Number() | _Fixed():
            return value.kind
        case bool():
            return _TRUE if value else _FALSE
        case int():
            return _I32
        case bytes():
            return _BINARY
        case list():
            return _LIST
        case _:
            return _STRUCT


def _write_varint(out: bytearray, number: int) -> None:
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    out.append(number)


def _write_struct(out: bytearray, struct: Struct) -> None:
    previous = 0
    for field, value in sorted(struct.items()):
        if 0 < field - previous < 16:
            out.append(field - previous << 4 | _kind(value))
        else:
            out.append(_kind(value))
            _write(out, field)
        if not isinstance(value, bool):
            _write(out, value)
        previous = field
    out.append(0)


def _write(out: bytearray, value: Any) -> None:
    match value:
        case int():
            _write_varint(out, value << 1 ^ value >> 63)
        case _Fixed():
            out += value
        case bytes():
            _write_varint(out, len(value))
            out += value
        case list():
            item_kind = value.item_kind if isinstance(value, _List) else _kind(value[0])
            out.append(min(len(value), _LONG_LIST) << 4 | item_kind)
            if len(value) >= _LONG_LIST:
                _write_varint(out, len(value))
            for item in value:
                _write(out, item)
        case _:
            _write_struct(out, value)
