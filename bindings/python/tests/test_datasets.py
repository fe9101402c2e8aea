"""Datasets on local threads. Expected values come from the source files, as three readers see them."""

import datetime
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import warnings
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import dask
import dask.dataframe as dd
import duckdb
import lattisign.dask
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq
import pytest
from fsspec.implementations.local import LocalFileSystem
from lattisign import _thrift
from lattisign.dask import InvalidRows, sign_parquet, verify_parquet
from polars.testing import assert_frame_equal

SPARK = b"org.apache.spark.sql.parquet.row.metadata"
FORGED = pa.table({"event": ["forged"], "signature": pa.array([b"no"], pa.large_binary())})


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with dask.config.set(scheduler="threads", num_workers=2):
        yield


@pytest.fixture
def sign(keyforms):
    def sign(source="in", destination="out", **options):
        options = {"column": "event", "context": b"log"} | options
        return sign_parquet(source, destination, keyforms / "seed.pem", **options)

    return sign


@pytest.fixture
def verify(public):
    return lambda source="out": verify_parquet(source, public, column="event", context=b"log")


@pytest.fixture
def signed(sign):
    write("in/a.parquet", {"event": ["real"], "other": ["fake"]})
    assert sign() == 1
    return Path("out")


@pytest.fixture
def on_each_batch(monkeypatch, key):
    """Installs a function that is called with the messages and options of each batch, before it is signed."""

    def install(hook):
        def sign_batch(messages, *arguments, **options):
            if len(messages):
                hook(messages.to_pylist(), options)
            return key.sign_batch(messages, *arguments, **options)

        watched = SimpleNamespace(sign_batch=sign_batch, verifying_key=key.verifying_key)
        monkeypatch.setattr(lattisign.dask, "SigningKey", SimpleNamespace(load=lambda *_: watched))

    return install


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


# What some reader would read is verified or refused.


@pytest.mark.parametrize(
    "name",
    ["_x.pq", ".x.parq", "_x.PARQUET", "_x", "_d/x", "d/.e/x.bin", ".a.crc", "_SUCCESS", "_metadata"],
)
def test_rows_under_a_hidden_name_are_refused(signed, sign, verify, name):
    write(signed / name, FORGED)
    assert ("forged",) in duck("select event from read_parquet('out/**', union_by_name=true)")
    with pytest.raises(ValueError, match=f"only some readers take .*{name}"):
        verify()
    with pytest.raises(ValueError, match="only some readers"):
        sign("out", "again", signature_column="second")


def test_a_hidden_file_need_not_start_like_parquet(signed, verify):
    write("forged", FORGED)
    (signed / ".a.crc").write_bytes(b"crc\0" + Path("forged").read_bytes()[4:])
    assert pq.ParquetFile(signed / ".a.crc").read().equals(FORGED)
    with pytest.raises(ValueError, match="only some readers"):
        verify()


@pytest.mark.parametrize("name", ["x", "x.PARQUET", "d/x.pq", "x_metadata"])
def test_rows_under_any_visible_name_are_verified(signed, verify, name):
    write(signed / name, FORGED)
    with pytest.raises(InvalidRows) as raised:
        verify()
    assert raised.value.failures == {name: [0]}


def test_links_are_followed(signed, verify):
    write("elsewhere/x.parquet", FORGED)
    (signed / "link").symlink_to("../elsewhere")
    with pytest.raises(InvalidRows, match="link/x.parquet"):
        verify()
    (signed / "link").rename(signed / "_link")
    with pytest.raises(ValueError, match="only some readers"):
        verify()


def test_a_footer_cannot_hide_rows(signed, verify):
    def count_one_row(footer):
        footer[3] = footer[4][0][3] = footer[4][1][3]
        del footer[4][1:]

    real = pq.read_table(signed).select(["event", "signature"])
    write(signed / "a.parquet", pa.concat_tables([real, FORGED, real]), row_group_size=2)
    edit_footer(signed / "a.parquet", count_one_row)
    # pyarrow 16 goes by the column's own count, and reads the forged row, except in batches.
    assert pq.read_metadata(signed / "a.parquet").row_group(0).column(0).num_values == 2
    with pytest.raises(ValueError, match="miscounts"):
        verify()


def test_a_file_that_is_not_parquet_is_named(signed, verify):
    (signed / "notes.txt").write_text("Signed on Monday")
    with pytest.raises(pa.ArrowInvalid, match="notes.txt"):
        verify()


def test_markers_checksums_and_true_summaries_pass(sign, verify):
    for name in ("day=1/a.parquet", "day=2/a.parquet"):
        write(f"in/{name}", {"event": ["a", "b", name]}, row_group_size=2)
    sign()
    Path("out/_SUCCESS").touch()
    Path("out/day=1/.a.parquet.crc").write_bytes(b"crc\0\0\0\2\0" + bytes(8))
    pq.write_metadata(pq.read_schema("out/day=1/a.parquet"), "out/_common_metadata")
    summarize("out/_metadata", [(name, f"out/{name}") for name in ("day=1/a.parquet", "./day=2/a.parquet")])
    summarize("out/day=1/_metadata", [("a.parquet", "out/day=1/a.parquet")])
    assert verify() == verify(Path("out").absolute().as_uri() + "/") == 6
    assert len(dd.read_parquet("out").compute()) == 6


@pytest.mark.parametrize("summary", ["_metadata", "_other_metadata"])
@pytest.mark.parametrize("listed", ["../outside.parquet", "link/../a.parquet"])
def test_a_summary_lists_only_data_files(signed, sign, verify, summary, listed):
    Path("elsewhere/empty").mkdir(parents=True)
    (signed / "link").symlink_to("../elsewhere/empty")
    shutil.copy(signed / "a.parquet", signed / listed)
    summarize(signed / summary, [(listed, signed / listed)])
    with pytest.raises(ValueError, match="no data file"):
        verify()
    with pytest.raises(ValueError, match="no data file"):
        sign("out", "again", signature_column="second")


def test_a_summary_must_agree_with_each_footer(signed, sign, verify):
    def swap_chunks(footer):
        chunks = footer[4][0][1]
        chunks[:2] = reversed(chunks[:2])

    def swap_names(footer):
        footer[2][1:3] = reversed(footer[2][1:3])

    listing = ("a.parquet", signed / "a.parquet")
    summarize(signed / "_metadata", [listing])
    edit_footer(signed / "_metadata", swap_chunks)
    with pytest.raises(ValueError, match="is wrong about"):
        verify()
    summarize(signed / "_metadata", [listing])
    edit_footer(signed / "_metadata", swap_names)
    with pytest.raises(ValueError, match="is wrong about"):
        verify()
    for listed in ([listing, listing], [("gone.parquet", signed / "a.parquet")]):
        summarize(signed / "_metadata", listed)
        with pytest.raises(ValueError, match="is wrong about"):
            verify()
    # Signing does not copy a summary, so a stale one does no harm.
    assert sign("out", "again", signature_column="second") == 1


def test_a_summary_holds_no_rows_of_its_own(signed, verify):
    summarize(signed / "_metadata", [("a.parquet", signed / "a.parquet")])
    body = (signed / "a.parquet").read_bytes().replace(b"real", b"evil")
    (signed / "_metadata").write_bytes(body + (signed / "_metadata").read_bytes()[4:])
    assert pq.ParquetFile(signed / "_metadata").read()["event"].to_pylist() == ["evil"]
    with pytest.raises(ValueError, match="only some readers"):
        verify()


@pytest.mark.parametrize(
    ("name", "words"), [("EVENT", "take column 'EVENT'"), ("event", "2 columns"), ("signature", "2 columns")]
)
def test_another_column_cannot_stand_in(signed, verify, name, words):
    write(signed / "a.parquet", pq.read_table(signed).add_column(0, name, [["forged"]]))
    assert duck(f"select {name.lower()} from 'out/a.parquet'") == [("forged",)]
    with pytest.raises(ValueError, match=words):
        verify()


def test_names_may_differ_in_case_where_no_reader_is_misled(sign, verify):
    write("in/a.parquet", {"event": ["real"], "EVENT": ["other"], "Signature": ["f(x)"]})
    with pytest.raises(ValueError, match="take column 'Signature'"):
        sign()
    assert sign(signature_column="proof") == 1
    table = pq.read_table("out").rename_columns(["event", "EVENT", "Signature", "signature"])
    write("out/a.parquet", table)
    assert duck("select event from 'out/a.parquet'") == [("real",)]
    assert verify() == 1


def test_pandas_metadata_cannot_rename_a_column(signed, verify):
    table = pq.read_table(signed)
    labels = pa.Table.from_pandas(table.to_pandas()).schema.pandas_metadata
    labels["columns"][0]["name"] = "other"
    labels["columns"][1]["name"] = "event"
    write(signed / "a.parquet", table, {"pandas": json.dumps(labels)})
    assert pd.read_parquet(signed)["event"].tolist() == ["fake"]
    with pytest.raises(ValueError, match="pandas metadata"):
        verify()


@pytest.mark.parametrize("folder", ["event=forged", "EVENT=forged", "signature=forged"])
def test_a_partition_cannot_stand_in(signed, sign, verify, folder):
    os.renames("out", f"moved/{folder}/below")
    assert duck(f"select {folder.partition('=')[0]}::varchar from 'moved/**/*.parquet'") == [("forged",)]
    for root in ("moved", f"moved/{folder}/below", f"moved/{folder}/below/a.parquet"):
        with pytest.raises(ValueError, match=folder):
            verify(root)
    with pytest.raises(ValueError, match=folder):
        sign("in", f"again/{folder}")


def test_a_partition_may_repeat_the_signed_column(sign, verify):
    pl.DataFrame({"event": ["log in", "é/ü", "log in"], "id": [1, 2, 3]}).write_parquet(
        "in", partition_by="event"
    )
    assert sign() == verify() == 3


# Every other column comes out as it went in.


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


# Options.


def test_an_unknown_compression_is_named(sign):
    with pytest.raises(ValueError, match="compression must be one of .*'zip'"):
        sign(compression="zip")


def test_only_a_missing_context_warns(keyforms, public, theirs):
    write("in/a.parquet", {"event": ["a"]})
    with pytest.warns(UserWarning, match="no context") as caught:
        sign_parquet("in", "out", keyforms / "seed.pem", column="event")
    assert caught[0].filename == __file__
    theirs.public_key().verify(pq.read_table("out")["signature"][0].as_py(), b"a")
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert sign_parquet("in", "chosen", keyforms / "seed.pem", column="event", context=b"") == 1
        assert verify_parquet("out", public, column="event") == 1


@pytest.mark.parametrize("options", [{}, {"verify_after_signing": True}])
def test_verify_after_signing_reaches_every_batch(sign, on_each_batch, options):
    write("in/a.parquet", {"event": ["a", "b"]}, row_group_size=1)
    seen = []
    on_each_batch(lambda _, given: seen.append(given["verify_after_signing"]))
    sign(**options)
    assert seen == [bool(options)] * 2


# Whatever stops a run, the next is right.


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
def test_a_failed_run_stops_its_tasks_and_leaves_nothing(sign, verify, on_each_batch, error):
    write("in/done.parquet", {"event": ["done"]})
    write("in/fails.parquet", {"event": ["fails"]})
    write("in/slow.parquet", {"event": ["slow"] * 100}, row_group_size=1)
    slow_batches = []

    def disturb(messages, _):
        if messages == ["slow"]:
            slow_batches.append(messages)
            time.sleep(0.05)
        while messages == ["fails"] and not (slow_batches and Path("out/done.parquet").exists()):
            time.sleep(0.005)
        if messages == ["fails"]:
            if error is OSError:
                raise OSError("the disk is full")
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    on_each_batch(disturb)
    with dask.config.set(num_workers=3), pytest.raises(error):
        sign()
    count = len(slow_batches)
    assert everything_in("out") == [] and count < 100
    time.sleep(0.15)
    assert everything_in("out") == [] and len(slow_batches) == count
    on_each_batch(lambda *_: None)
    assert sign() == verify() == 102


def test_a_killed_run_does_not_verify_and_can_be_run_again(sign, verify, keyforms):
    for name in "abc":
        write(f"in/{name}.parquet", {"event": [name]})
    script = f"""if True:
        import dask, glob, os, signal, lattisign.dask as module
        real = module.copy_with_column
        def dying(*arguments):
            for piece in real(*arguments):
                yield piece
                if glob.glob("out/*.parquet"):
                    os.kill(os.getpid(), signal.SIGKILL)
        module.copy_with_column = dying
        with dask.config.set(scheduler="sync"):
            module.sign_parquet("in", "out", {str(keyforms / "seed.pem")!r}, column="event", context=b"log")
    """
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -signal.SIGKILL
    assert len(list(Path("out").glob("*.parquet"))) == 1
    with pytest.raises(ValueError, match="has not finished"):
        verify()

    Path("out/mine.txt").touch()
    left = everything_in("out")
    with pytest.raises(FileExistsError):
        sign()
    assert everything_in("out") == left
    Path("out/mine.txt").unlink()

    assert sign() == verify() == 3
    assert everything_in("out") == ["a.parquet", "b.parquet", "c.parquet"]
    with pytest.raises(FileExistsError):
        sign()
    assert verify() == 3


def test_what_earlier_runs_leave_is_cleared(sign, verify, on_each_batch):
    on_each_batch(lambda *_: Path("out/.lattisign-" + "0" * 32).mkdir())
    write("in/day=1/a.parquet", {"event": ["a"]})
    write("out/day=1/.lattisign-0123", FORGED)
    assert sign() == verify() == 1
    assert everything_in("out") == ["day=1", "day=1/a.parquet"]


def test_a_run_that_is_taken_over_spares_its_successor(sign, verify, on_each_batch):
    write("in/a.parquet", {"event": ["a"]})
    successors = iter([sign])
    on_each_batch(lambda *_: next(successors, lambda: None)())
    with pytest.raises(FileNotFoundError, match="taken over"):
        sign()
    assert verify() == 1 and everything_in("out") == ["a.parquet"]


class Store(pa.fs.FSSpecHandler):
    """A local folder that refuses some operations, as object stores do."""

    def __init__(self, refusals):
        super().__init__(LocalFileSystem())
        self.refusals = refusals

    def move(self, *paths):
        raise self.refusals["move"]

    def copy_file(self, *paths):
        if "copy" in self.refusals:
            raise self.refusals["copy"]
        super().copy_file(*paths)

    def open_output_stream(self, path, metadata):
        stream = super().open_output_stream(path, metadata)
        if "upload" in self.refusals and path.endswith(".gz"):
            stream.close()
            raise self.refusals["upload"]
        return stream


@pytest.mark.parametrize(
    "refusals",
    [
        {"move": NotImplementedError()},
        {"move": OSError("too large"), "copy": OSError("too large")},
        {"move": OSError("too large"), "copy": OSError("too large"), "upload": OSError("connection lost")},
    ],
    ids=" ".join,
)
def test_a_store_need_not_move_files(sign, verify, monkeypatch, refusals):
    write("in/day=1/a.parquet.gz", {"event": ["a", "b"]})
    store = pa.fs.PyFileSystem(Store(refusals))
    monkeypatch.setattr(lattisign.dask, "resolve", lambda path: (store, Path(path).absolute().as_posix()))
    if "upload" in refusals:
        with pytest.raises(OSError, match="connection lost"):
            sign()
        assert everything_in("out") == ["day=1"]
    else:
        assert sign() == verify() == 2
        assert everything_in("out") == ["day=1", "day=1/a.parquet.gz"]


def test_a_dataset_may_be_signed_across_a_rotation(signed, public):
    successor = lattisign.SigningKey.generate("ML-DSA-65")
    Path("next.key").write_bytes(successor.to_pem("pass"))
    Path("next.pass").write_bytes("pass\r\n".encode("utf-16"))
    options = {"column": "event", "context": b"log"}
    sign_parquet("in", "out/later", "next.key", passphrase_path="next.pass", **options)
    assert verify_parquet(signed, lattisign.KeySet([public, successor.verifying_key()]), **options) == 2
    with pytest.raises(InvalidRows) as raised:
        verify_parquet(signed, lattisign.KeySet([public]), **options)
    assert raised.value.failures == {"later/a.parquet": [0]}


def test_a_destination_inside_the_source_warns(sign):
    write("in/a.parquet", {"event": ["real"]})
    with warnings.catch_warnings(action="error"):
        sign(destination="in-signed")
    with pytest.warns(UserWarning, match="inside the source"):
        sign(destination="in/signed")
