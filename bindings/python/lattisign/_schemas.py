"""The schemas that other programs keep among a Parquet file's key-value metadata.

Each program trusts its own over Parquet's, so a new column must be added to them all.
"""

import base64
import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pyarrow as pa

_ARROW = b"ARROW:schema"
# The logical types to which all readers give the same Arrow type.
_AGREED = ("NONE", "STRING", "INT", "DECIMAL", "DATE", "TIME", "TIMESTAMP", "FLOAT16", "UUID")
# The kinds of pandas' column labels that a name can join.
_TEXT_LABELS = ("unicode", "string", "bytes", "object", "mixed", "mixed-integer", "categorical")


def key_values_with(file: Any, field: Any) -> dict[bytes, bytes]:
    """The file's key-value metadata, as it must be once the binary column `field` is added."""
    entries = file.metadata.metadata or {}
    schema = file.schema_arrow
    if _ARROW in entries:
        stored = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(entries[_ARROW])))
        # It can say more than pyarrow makes of it, unless it is stale.
        if stored.names == schema.names:
            schema = stored
    elif any(leaf.logical_type.type not in _AGREED for leaf in file.schema):
        # An Arrow schema makes the new column large_binary, but would impose pyarrow's types on Polars.
        return _extended(entries, field.name)
    schema = schema.append(field).with_metadata(_extended(schema.metadata or {}, field.name))
    return _extended(entries, field.name) | {_ARROW: base64.b64encode(schema.serialize())}


def _extended(entries: dict[bytes, bytes], column: str) -> dict[bytes, bytes]:
    extended = {key: value for key, value in entries.items() if key != _ARROW}
    for key, extend in _EXTENDERS.items():
        # An entry that is absent or malformed stays so.
        with suppress(KeyError, TypeError, ValueError):
            schema = json.loads(entries[key])
            extend(schema, column)
            extended[key] = json.dumps(schema, separators=(",", ":")).encode()
    return extended


def _put(fields: list[Any], new: dict[str, Any]) -> None:
    # The name may be left from a column that was dropped.
    fields[:] = [*(field for field in fields if field["name"] != new["name"]), new]


def _extend_spark(schema: Any, column: str) -> None:
    _put(schema["fields"], {"name": column, "type": "binary", "nullable": True, "metadata": {}})


def _extend_avro(schema: Any, column: str) -> None:
    # Any other name would make the whole schema invalid.
    if re.fullmatch(r"[A-Za-z_]\w*", column, re.ASCII):
        _put(schema["fields"], {"name": column, "type": ["null", "bytes"], "default": None})


def _extend_pandas(schema: Any, column: str) -> None:
    types = {"pandas_type": "bytes", "numpy_type": "object", "metadata": None}
    entries = [entry for entry in schema["columns"] if entry.get("field_name") != column]
    # Older files have the index's entries last, and are read by position.
    position = len(entries) - sum(isinstance(level, str) for level in schema["index_columns"])
    entries.insert(position, {"name": column, "field_name": column, **types})
    schema["columns"] = entries
    # pandas would fail to turn the new name into a number or a tuple, like the other labels.
    levels = schema.get("column_indexes", [])
    if len(levels) > 1 or any(level["pandas_type"] not in _TEXT_LABELS for level in levels):
        schema["column_indexes"] = []


_EXTENDERS: dict[bytes, Callable[[Any, str], None]] = {
    b"org.apache.spark.sql.parquet.row.metadata": _extend_spark,
    b"parquet.avro.schema": _extend_avro,
    b"pandas": _extend_pandas,
}
