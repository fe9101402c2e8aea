"""Refusing a file for which some reader would give other values under a column's name than we read."""

import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import pyarrow as pa


def require_column(file: Any, name: str, column: str) -> None:
    count = file.schema_arrow.names.count(column)
    if not count:
        hint = ": it is a partition, which only the folder's name holds" if partitions(name, column) else ""
        raise ValueError(f"{name!r} has no column {column!r}{hint}")
    if count > 1:
        raise ValueError(f"{name!r} has {count} columns {column!r}")


def require_unshadowed(file: Any, name: str, column: str) -> None:
    # DuckDB ignores case, and takes the first that matches.
    first = next((other for other in file.schema_arrow.names if other.lower() == column.lower()), column)
    if first != column:
        raise ValueError(f"some readers take column {first!r} of {name!r} for {column!r}: rename it")
    for metadata in (file.metadata.metadata, file.schema_arrow.metadata):
        if other := _labelled_by_pandas(metadata, column):
            raise ValueError(f"the pandas metadata of {name!r} gives the name {column!r} to column {other!r}")


def require_row_count(file: Any, name: str, column: str, rows: int) -> None:
    """A footer counts the rows in three ways, and readers differ in which they believe."""
    metadata = file.metadata
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    leaves = (index for index, leaf in enumerate(file.schema) if leaf.path == leaf.name == column)
    chunks_agree = all(group.column(leaf).num_values == group.num_rows for leaf in leaves for group in groups)
    if not (chunks_agree and rows == metadata.num_rows == sum(group.num_rows for group in groups)):
        raise ValueError(f"the footer of {name!r} miscounts its rows")


def require_matching_partitions(path: str, column: str, values: Any) -> None:
    """Polars and DuckDB take a folder `column=value`, even one above the dataset, over the file's column."""
    for folder, value in partitions(path, column):
        if any(cell != value for cell in values.cast(pa.large_binary()).drop_null().unique().to_pylist()):
            raise ValueError(_overridden(folder, path, column))


def require_no_partition(path: str, column: str) -> None:
    for folder, _ in partitions(path, column):
        raise ValueError(_overridden(folder, path, column))


def _overridden(folder: str, path: str, column: str) -> str:
    return f"some readers take column {column!r} of {path!r} from the folder's name {folder!r}: rename it"


def partitions(path: str, column: str) -> list[tuple[str, bytes]]:
    folders = ((folder, *folder.partition("=")) for folder in re.split(r"[/\\]", path)[:-1])
    return [
        (folder, unquote_to_bytes(value))
        for folder, key, equals, value in folders
        if equals and unquote(key).lower() == column.lower()
    ]


def _labelled_by_pandas(metadata: Any, column: str) -> Any:
    """Another column, which pandas and Dask would show under this one's name."""
    # pandas fails on what is malformed.
    with suppress(KeyError, TypeError, ValueError):
        schema = json.loads(metadata[b"pandas"])
        for entry in schema["columns"]:
            stored = entry.get("field_name", column)
            if entry["name"] == column and stored != column and stored not in schema["index_columns"]:
                return stored
    return None
