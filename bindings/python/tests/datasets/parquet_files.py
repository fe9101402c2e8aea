"""Writing, editing and comparing Parquet files."""

from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq
from lattisign import _thrift
from polars.testing import assert_frame_equal

SPARK = b"org.apache.spark.sql.parquet.row.metadata"
FORGED = pa.table({"event": ["forged"], "signature": pa.array([b"no"], pa.large_binary())})


def write(path, columns, metadata=None, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    table = pa.table(columns)
    pq.write_table(table.replace_schema_metadata(metadata) if metadata else table, path, **options)


def everything_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*"))


def summarize(path, listed):
    """Writes a summary that gives each name the row groups of some file."""
    footers = [pq.read_metadata(file) for _, file in listed]
    for footer, (name, _) in zip(footers, listed, strict=True):
        footer.set_file_path(name)
    for footer in footers[1:]:
        footers[0].append_row_groups(footer)
    footers[0].write_metadata_file(str(path))


def edit_footer(path, edit):
    """Makes files that none of the writers here can."""
    data = Path(path).read_bytes()
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    footer = _thrift.decode(data[start:-8])
    assert _thrift.encode(footer) == data[start:-8]
    edit(footer)
    encoded = _thrift.encode(footer)
    Path(path).write_bytes(data[:start] + encoded + len(encoded).to_bytes(4, "little") + b"PAR1")


def duck(query):
    with duckdb.connect() as connection:
        return connection.sql(query).fetchall()


def assert_copied(name="a.parquet", polars=True):
    source = f"in/{name}"
    copy = f"out/{name}"
    schemas = [
        duck(f"from (from parquet_schema('{path}') offset 1) select * exclude file_name")
        for path in (source, copy)
    ]
    assert schemas[1][:-1] == schemas[0]
    as_text = "select columns(* {})::varchar from '{}'"
    assert duck(as_text.format("exclude signature", copy)) == duck(as_text.format("", source))
    for unit in ("ms", "ns"):
        before, after = (
            pq.ParquetFile(path, coerce_int96_timestamp_unit=unit).read() for path in (source, copy)
        )
        assert after.drop_columns("signature").equals(before)
    if polars:
        assert_frame_equal(pl.read_parquet(copy).drop("signature"), pl.read_parquet(source))
