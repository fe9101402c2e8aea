"""Every other column comes out as it went in. Expected values are the source files', as three readers see them."""

import datetime
import json
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq
import pytest
from parquet_files import SPARK, assert_copied, duck, edit_footer, write


def test_int96_timestamps_are_copied_exactly(sign, verify):
    far = [datetime.datetime(9999, 12, 31, 23, 59, 59, 999999), datetime.datetime(1, 1, 1), None]
    columns = {
        "event": ["a", "b", "c"],
        "until": far,
        "nanos": pa.array([1, 1_700_000_000_123_456_789, None], pa.timestamp("ns")),
        "nested": [{"times": far}, None, {"times": []}],
        "map": pa.array([[("k", far[0])], [], None], pa.map_(pa.string(), pa.timestamp("us"))),
        "micros": [253402300799999999, 0, None],
    }
    write("in/a.parquet", columns, use_deprecated_int96_timestamps=True, store_schema=False)
    # The last column becomes an INT64 timestamp, as Spark writes one that has no zone.
    edit_footer("in/a.parquet", lambda footer: footer[2][-1].update({6: 10}))
    assert sign() == verify() == 3
    assert duck("select until from 'out/a.parquet'") == [(time,) for time in far]
    assert pq.read_table("out")["signature"].type == pa.large_binary()
    assert pq.read_table("out")["nanos"].equals(pa.chunked_array([columns["nanos"]]))
    for unit in ("us", "ns"):
        before, after = (pq.read_table(folder, coerce_int96_timestamp_unit=unit) for folder in ("in", "out"))
        assert after.drop_columns("signature").equals(before)
    types = "select name, type, converted_type from parquet_schema('{}/a.parquet')"
    assert duck(types.format("out"))[:-1] == duck(types.format("in"))


def test_int96_timestamps_outgrow_a_dictionary(sign):
    times = pa.array([range(150_000)], pa.list_(pa.timestamp("us")))
    write("in/a.parquet", {"event": ["a"], "times": times}, use_deprecated_int96_timestamps=True)
    sign()
    assert_copied()


@pytest.mark.parametrize(
    "options",
    [{}, {"store_schema": False}, {"version": "1.0"}, {"use_compliant_nested_type": False}],
    ids=str,
)
def test_arrow_types_are_copied(sign, verify, options):
    def numbers(kind):
        return pa.array([7000, None, 0], kind)

    columns = {
        "event": pa.array(["a", "b", "a"]).dictionary_encode(),
        "ranked": pa.DictionaryArray.from_arrays([2, None, 0], ["low", "unused", "high"], ordered=True),
        "half": pa.array([1.5, None, -2.0], pa.float32()).cast(pa.float16()),
        "unsigned": pa.array([2**64 - 1, None, 0], pa.uint64()),
        "list": [[[1], []], None, [None]],
        "struct": [{"a.b": 1, "c": [b"x"]}, None, {"a.b": None, "c": None}],
        "map": pa.array([[("k", 1)], [], None], pa.map_(pa.string(), pa.int8())),
        "nothing": pa.nulls(3),
        "wide": pa.array([Decimal("-1.25"), None, 3], pa.decimal128(30, 2)),
    }
    kinds = [pa.timestamp("s"), pa.timestamp("ms", "Asia/Tokyo"), pa.timestamp("ns", "UTC"), pa.duration("s")]
    kinds += [pa.time32("s"), pa.time64("ns"), pa.date32(), pa.uint32()]
    table = pa.table(columns | {str(kind): numbers(kind) for kind in kinds})
    identified = pa.field("id", pa.int16(), nullable=False, metadata={"PARQUET:field_id": "17", "unit": "m"})
    write("in/a.parquet", table.append_column(identified, pa.array([1, 2, 3], pa.int16())), **options)
    assert sign() == verify() == 3
    assert_copied()
    before, after = (pq.read_schema(f"{folder}/a.parquet").field("id") for folder in ("in", "out"))
    assert after.equals(before, check_metadata=True)


@pytest.mark.parametrize(
    "value",
    [
        "uuid()",
        "'{\"a\": 1}'::json",
        "'b'::enum('a', 'b')",
        "'12:00:00+00'::timetz",
        "'2020-01-01 00:00:00+02'::timestamptz",
        "interval '1 month 2 days 3 seconds'",
        "[-1.5::decimal(4, 1), -1.5::decimal(4, 1)]",
        "{'long': -1.5::decimal(12, 1), 'wide': -1.5::decimal(20, 1)}",
        "map {1: [1, 2]::int[2]}",
    ],
)
def test_duckdb_types_are_copied(sign, value):
    Path("in").mkdir()
    with duckdb.connect() as connection:
        connection.sql(f"copy (select 'a' as event, {value} as x) to 'in/a.parquet' (field_ids 'auto')")
    sign()
    assert_copied(polars="interval" not in value)


def test_polars_types_are_copied(sign):
    Path("in").mkdir()
    schema = {
        "event": pl.String,
        "rank": pl.Enum(["z", "y", "x"]),
        "kind": pl.Categorical,
        "price": pl.Decimal(5, 2),
    }
    pl.DataFrame([["a", "x", "k", Decimal("-1.50")]], schema, orient="row").write_parquet("in/a.parquet")
    sign()
    assert_copied()


def test_the_types_of_older_writers_are_copied(sign):
    def as_parquet_avro_writes(footer):
        schema = footer[2]
        schema[2][6] = 4  # ENUM
        schema[3].update({6: 5, 7: 2, 8: 9})  # DECIMAL(9, 2), in bytes of any length
        schema[5:] = [schema[6] | {3: 2, 4: b"array"}]  # A list of two levels
        footer[4][0][1][3][3][3] = [b"list", b"array"]
        del footer[4][0][1][2][3][12]  # The decimal's statistics

    numbers = pa.array([[1, 2], None], pa.list_(pa.field("element", pa.int32(), nullable=False)))
    columns = {"event": ["a", "b"], "enum": [b"RED", None], "price": [b"\xff", b"\x01\x00"], "list": numbers}
    write("in/a.parquet", columns, store_schema=False)
    edit_footer("in/a.parquet", as_parquet_avro_writes)
    sign()
    assert_copied()
    assert duck("select enum, price, list from 'out/a.parquet' where price < 0") == [
        ("RED", Decimal("-0.01"), [1, 2])
    ]
    assert pq.read_metadata("out/a.parquet").row_group(0).column(3).compression == "SNAPPY"


def test_decimals_keep_their_statistics(sign):
    columns = {f"d{digits}": pa.array([-1, 1], pa.decimal256(digits, 0)) for digits in range(1, 77)}
    write("in/a.parquet", columns | {"event": ["a", "b"]})
    write("in/b.parquet", columns | {"event": ["a", "b"]}, store_decimal_as_integer=True)
    sign()
    for name in ("a.parquet", "b.parquet"):
        group = pq.read_metadata(f"out/{name}").row_group(0)
        assert {(group.column(i).statistics.min, group.column(i).statistics.max) for i in range(76)} == {
            (-1, 1)
        }
        assert pq.read_table(f"out/{name}").drop_columns("signature").equals(pq.read_table(f"in/{name}"))


def test_a_long_row_group_keeps_its_categories(sign):
    ranks = pa.DictionaryArray.from_arrays([2] * 8192 + [0], ["low", "unused", "high"], ordered=True)
    write("in/a.parquet", {"event": pa.nulls(8193, pa.string()), "rank": ranks})
    assert sign() == 8193
    assert pd.read_parquet("out")["rank"].equals(pd.read_parquet("in")["rank"])


def test_empty_files_are_copied(sign, verify):
    table = pa.table({"event": ["a"], "at": [datetime.datetime(2020, 1, 1)]})
    write("in/a.parquet", table.slice(0, 0), use_deprecated_int96_timestamps=True)
    pq.ParquetWriter("in/b.parquet", table.schema).close()
    write("in/c.parquet", table)
    assert sign(compression="keep") == verify() == 1
    for name in ("a.parquet", "b.parquet"):
        assert_copied(name)


def test_each_programs_schema_gains_the_column(sign):
    event = {"name": "event", "type": "string", "nullable": True, "metadata": {}}
    stale = {"name": "signature", "type": "long", "nullable": False, "metadata": {}}
    metadata = {
        SPARK: json.dumps({"type": "struct", "fields": [stale, event]}),
        "parquet.avro.schema": json.dumps(
            {"type": "record", "fields": [{"name": "event", "type": "string"}]}
        ),
    }
    table = pa.table({"event": ["a"]}, metadata=metadata)
    with pq.ParquetWriter("a.parquet", table.schema) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"added": b"\xff"})
    sign("a.parquet")
    footer = pq.read_metadata("out/a.parquet").metadata
    assert footer[b"added"] == b"\xff"
    for entries in (footer, pq.read_schema("out/a.parquet").metadata):
        signature = {"name": "signature", "type": "binary", "nullable": True, "metadata": {}}
        assert json.loads(entries[SPARK]) == {"type": "struct", "fields": [event, signature]}
        assert json.loads(entries[b"parquet.avro.schema"])["fields"][1]["type"] == ["null", "bytes"]


def test_a_malformed_schema_entry_is_left_alone(sign):
    write("in/a.parquet", {"event": ["a"]}, {SPARK: "StructType(List())"})
    sign()
    assert pq.read_metadata("out/a.parquet").metadata[SPARK] == b"StructType(List())"


def test_pandas_reads_its_frame_back(sign):
    frame = pd.DataFrame(
        {"event": ["a", "b"], "count": pd.array([1, None], "Int8")}, pd.Index([5, 3], name="id")
    )
    frame.to_parquet("a.parquet")
    sign("a.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("out").drop(columns="signature"), frame)
    entries = pq.read_schema("out/a.parquet").pandas_metadata["columns"]
    assert [entry["name"] for entry in entries] == ["event", "count", "signature", "id"]

    pd.DataFrame([["a", 1]]).to_parquet("numbered.parquet")
    sign("numbered.parquet", "numbered", column="0")
    assert list(pd.read_parquet("numbered")) == ["0", "1", "signature"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["SNAPPY"] * 4),
        ({"compression": "zstd"}, ["ZSTD"] * 4),
        ({"compression": "none"}, ["UNCOMPRESSED"] * 4),
        ({"compression": "keep"}, ["ZSTD", "GZIP", "LZ4_RAW", "UNCOMPRESSED"]),
    ],
)
def test_compression(sign, options, expected):
    codecs = {"event": "zstd", "list.list.item": "gzip", "fast": "lz4", "plain": "none"}
    columns = {"event": ["a"], "list": [[1]], "fast": [2], "plain": [3]}
    write("in/a.parquet", columns, compression=codecs, use_compliant_nested_type=False)
    sign(**options)
    found = duck("select compression from parquet_metadata('out/a.parquet')")
    assert [codec for (codec,) in found] == [*expected, "UNCOMPRESSED"]
    assert_copied()
