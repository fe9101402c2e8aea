"""Copying a Parquet file with one more column, and with every other value and type as it was.

Arrow's types are not Parquet's: a trip through them overflows INT96 timestamps, and forgets ENUM, INTERVAL
and how a decimal is stored. So pyarrow carries only the stored values, and the copy's footer gets the
source's own schema.
"""

import io
import json
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ._footer import Footer
from ._schemas import key_values_with

COMPRESSIONS = ("snappy", "zstd", "gzip", "brotli", "lz4", "none", "keep")

# Rows in memory at once, and in a row group of the output. Their signatures take 20 to 38 MB.
_BATCH = 8192
_UNORDERED = ("INTERVAL", "GEOMETRY", "GEOGRAPHY")


def batches(file: Any, columns: list[str] | None = None) -> Iterator[Any]:
    # One row group at a time, or the reader would hold all that it has read.
    for group in range(file.num_row_groups):
        yield from file.iter_batches(_BATCH, [group], columns, use_threads=False)


def copy_with_column(
    stream: Any, file: Any, column: str, values_for: Callable[[Any], Any], compression: str
) -> Iterator[bytes]:
    """The copy of `file`, which is open on `stream`, in pieces of about a row group.

    `values_for` gives the new binary column for each batch of rows.
    """
    field = pa.field(column, pa.large_binary())
    footer = Footer.read(stream)
    raw = _without_conversions(stream, file)
    schema = raw.schema_arrow.append(field)
    codecs = footer.codecs() if compression == "keep" else [compression] * len(file.schema)

    pending = io.BytesIO()
    with pq.ParquetWriter(pending, schema, **_writer_options(file, raw, codecs)) as writer:
        for batch in batches(raw):
            writer.write_batch(pa.record_batch([*batch.columns, values_for(batch)], schema=schema))
            yield pending.getvalue()
            pending.seek(0)
            pending.truncate()

    ending = pending.getvalue()
    written = Footer.read(pa.BufferReader(ending))
    written.take_schema(footer)
    written.set_key_values(key_values_with(file, field))
    yield ending[: written.start] + written.to_bytes()


def _without_conversions(stream: Any, file: Any) -> Any:
    converted = {index for index, leaf in enumerate(file.schema) if _is_converted(leaf)}
    if not converted:
        return file
    footer = Footer.read(stream)
    footer.strip_types(converted)
    return pq.ParquetFile(stream, metadata=footer.to_pyarrow())


def _is_converted(leaf: Any) -> bool:
    """Whether pyarrow would store the values in another form. It gives a decimal the fewest bytes."""
    if leaf.logical_type.type == "DECIMAL":
        fewest = (10**leaf.precision).bit_length() // 8 + 1
        return leaf.physical_type != "FIXED_LEN_BYTE_ARRAY" or bool(leaf.length != fewest)
    return bool(leaf.physical_type == "INT96")


def _writer_options(file: Any, raw: Any, codecs: list[str]) -> dict[str, Any]:
    """They leave out the new column: signatures are random, and too long for a minimum and a maximum."""
    # Options go by the paths that pyarrow will write, which in a list or a map may not be the source's.
    trial = pa.BufferOutputStream()
    pq.ParquetWriter(trial, raw.schema_arrow).close()
    written = pq.read_metadata(pa.BufferReader(trial.getvalue())).schema
    for leaf, copy in zip(raw.schema, written, strict=True):
        if _storage(leaf) != _storage(copy):
            raise ValueError(f"pyarrow {pa.__version__} cannot copy column {leaf.path!r} unchanged")
    paths = [leaf.path for leaf in written]
    missorted = {path for path, leaf in zip(paths, file.schema, strict=True) if _is_missorted(leaf)}
    return {
        "compression": dict(zip(paths, codecs, strict=False)),
        "use_dictionary": paths,
        "write_statistics": [path for path in paths if path not in missorted],
        "store_schema": False,
    }


def _storage(leaf: Any) -> tuple[Any, ...]:
    """What must agree for one leaf's pages to be read under another's type."""
    width = leaf.length if leaf.physical_type == "FIXED_LEN_BYTE_ARRAY" else None
    is_time = leaf.logical_type.type in ("TIME", "TIMESTAMP")
    unit = json.loads(leaf.logical_type.to_json())["timeUnit"] if is_time else None
    return leaf.physical_type, width, unit, leaf.max_definition_level, leaf.max_repetition_level


def _is_missorted(leaf: Any) -> bool:
    """Whether pyarrow would order the values as bytes, and so give a wrong minimum and maximum."""
    if _is_converted(leaf):
        return leaf.physical_type not in ("INT32", "INT64")
    return leaf.logical_type.type in _UNORDERED
