"""Sealed datasets. The expected entries are spelled out here, from the manual's description."""

import struct
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from hashlib import sha256
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client
from lattisign import InvalidSignature
from lattisign.dask import InvalidDataset, prove_row, seal_parquet, verify_row, verify_sealed_parquet
from lattisign.log import Log, LogKey, Reader
from parquet_files import duck, write

KEY = LogKey.generate("example.com/datasets")
PUBLIC = KEY.verifier_key()
DAY = 86_400 * 10**9


def seal_anew(**options):
    Log.create("log", KEY).close()
    return seal_parquet("in", "log", KEY, **options)


def reader():
    return Reader("log", PUBLIC)


def failures(**options):
    with pytest.raises(InvalidDataset) as raised:
        verify_sealed_parquet("in", reader(), **options)
    return raised.value.failures


def counted(kind, count, body=b""):
    return kind + count.to_bytes(8) + body


def text(value, kind=b"b"):
    return counted(kind, len(value), value)


def integer(value, kind=b"i"):
    return kind + value.to_bytes(16, signed=True)


def digest(**columns):
    members = b"".join(text(name.encode()) + columns[name] for name in sorted(columns))
    return sha256(b"lattisign-row-v1\n" + counted(b"s", len(columns), members)).digest()


VALUES = [
    (None, [pa.null(), pa.int8(), pa.string()], b"n"),
    (True, [pa.bool_()], b"t"),
    (False, [pa.bool_()], b"f"),
    (-2, [pa.int8(), pa.int16(), pa.int32(), pa.int64()], integer(-2)),
    (200, [pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()], integer(200)),
    (1.5, [pa.float32(), pa.float64()], b"r" + struct.pack(">d", 1.5)),
    (-float("nan"), [pa.float64()], b"r\x7f\xf8" + bytes(6)),
    (Decimal("-1.50"), [pa.decimal128(5, 3), pa.decimal256(50, 2)], text(b"-15e-1", b"d")),
    (Decimal(0), [pa.decimal128(5, 3)], text(b"0e0", b"d")),
    ("é", [pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.string())], text(b"\xc3\xa9")),
    (b"ab", [pa.binary(), pa.binary(2)], text(b"ab")),
    (date(1970, 1, 3), [pa.date32(), pa.date64()], integer(2 * DAY, b"D")),
    (time(12), [pa.time32("ms"), pa.time64("us"), pa.time64("ns")], integer(DAY // 2, b"H")),
    (datetime(1970, 1, 2), [pa.timestamp("ms"), pa.timestamp("ns")], integer(DAY, b"T")),
    (datetime(1970, 1, 2, tzinfo=UTC), [pa.timestamp("us", "+02:00")], integer(DAY, b"Z")),
    (timedelta(1), [pa.duration("s"), pa.duration("ns")], integer(DAY, b"P")),
    ([1, None], [pa.list_(pa.int8()), pa.large_list(pa.int64())], counted(b"l", 2, integer(1) + b"n")),
    (
        {"y": True, "x": None},
        [pa.struct({"y": pa.bool_(), "x": pa.int8()})],
        counted(b"s", 2, text(b"x") + b"n" + text(b"y") + b"t"),
    ),
]


@pytest.mark.parametrize(("value", "types", "encoded"), VALUES)
def test_a_row_is_its_values_whatever_their_types(value, types, encoded):
    for index, kind in enumerate(types):
        write(f"in/{index}.parquet", {"v": pa.array([None, value], kind)})
    seal_anew()
    assert reader().records()[2::3] == [digest(v=encoded)] * len(types)
    assert verify_row(prove_row(reader(), "0.parquet", 1), PUBLIC, {"v": value}).size == 3 * len(types) + 1


def test_a_seal_is_appended_in_the_stated_layout():
    with Log.create("log", KEY) as log:
        log.append([b"earlier"])
    write("in/day=1/a.parquet", {"b": [1, 2], "a": ["x", "y"], "other": [0, 0]})
    write("in/empty.parquet", {"a": pa.array([], pa.string()), "b": pa.array([], pa.int8())})
    assert seal_parquet("in", "log", KEY, columns=["b", "a"]) == 5
    assert reader().records(1) == [
        b'lattisign-dataset-v1 file {"name":"day=1/a.parquet","rows":2}',
        digest(a=text(b"x"), b=integer(1)),
        digest(a=text(b"y"), b=integer(2)),
        b'lattisign-dataset-v1 file {"name":"empty.parquet","rows":0}',
        b'lattisign-dataset-v1 seal {"columns":["a","b"],"start":1}',
    ]
    write("in/day=1/a.parquet", {"b": [1, 2], "a": ["x", "y"], "other": [1, 1]})
    assert verify_sealed_parquet("in", reader()) == 2


@pytest.mark.parametrize("distinct", [9000, 3])
def test_each_changed_missing_or_extra_row_is_named_alone(distinct):
    rows = [index % distinct for index in range(9000)]
    write("in/a.parquet", {"v": rows}, row_group_size=5000)
    seal_anew()
    write("in/a.parquet", {"v": [*rows[:10], *rows[11:4000], -1, -2, *rows[4000:8500], -3, *rows[8501:]]})
    assert failures() == [
        ("a.parquet", range(10, 11), "missing"),
        ("a.parquet", range(3999, 4001), "extra"),
        ("a.parquet", range(8501, 8502), "changed"),
    ]
    with pytest.raises(InvalidSignature, match=r"row 10 of 'a.parquet' is missing \(and 2 more\)"):
        verify_sealed_parquet("in", reader())


def test_a_row_that_pandas_dropped_is_found_although_it_stored_its_index():
    write("in/a.parquet", {"v": range(100)})
    seal_anew()
    pd.read_parquet("in/a.parquet").drop(index=12).to_parquet("in/a.parquet")
    assert failures() == [("a.parquet", None, "widened"), ("a.parquet", range(12, 13), "missing")]
    assert prove_row(reader(), Path("a.parquet"), 12).index == 13
    write("in/a.parquet", {"v": range(99), "new": range(99)})
    assert failures() == [("a.parquet", None, "changed")]


def test_a_row_is_found_in_a_partition_that_was_rewritten_under_a_new_name():
    for region in "ab":
        write(f"in/region={region}/old.parquet", {"v": range(10)})
    seal_anew()
    for region in "ab":
        Path(f"in/region={region}/old.parquet").unlink()
    write("in/region=a/new.parquet", {"v": [0, 1, 2, 4, 5, 6, 7, 8, -9], "region": ["a"] * 9})
    write("in/region=b/new.parquet", {"v": range(10, 20)})
    assert failures() == [
        ("region=a/new.parquet", None, "extra"),
        ("region=a/new.parquet", None, "widened"),
        ("region=a/new.parquet", range(8, 9), "changed"),
        ("region=a/old.parquet", None, "missing"),
        ("region=a/old.parquet", range(3, 4), "missing"),
        ("region=b/new.parquet", None, "extra"),
        ("region=b/old.parquet", None, "missing"),
    ]


def test_a_partition_that_was_sealed_as_a_column_stays_one():
    write("in/region=a/x.parquet", {"v": range(5), "region": ["a"] * 5})
    seal_anew()
    write("in/region=a/x.parquet", {"v": range(4), "region": ["a"] * 4, "__index_level_0__": range(4)})
    assert [failure[1:] for failure in failures()] == [(None, "widened"), (range(4, 5), "missing")]


def test_a_partition_is_no_column_to_seal():
    write("in/region=a/x.parquet", {"v": [1]})
    with pytest.raises(ValueError, match="it is a partition"):
        seal_anew(columns=["v", "region"])


def test_each_missing_extra_or_unreadable_file_is_named():
    for name in "abcd":
        write(f"in/{name}.parquet", {"v": [1, 2]})
    seal_anew()
    Path("in/a.parquet").rename("in/e.parquet")
    Path("in/b.parquet").write_bytes(b"cut short")
    write("in/c.parquet", {"v": [1, 2], "new": [None, None]})
    assert [(name, rows, how.partition(":")[0]) for name, rows, how in failures()] == [
        ("a.parquet", None, "missing"),
        ("b.parquet", None, "unreadable"),
        ("c.parquet", range(2), "changed"),
        ("e.parquet", None, "extra"),
    ]


def test_other_writers_may_rewrite_a_file():
    write("in/a.parquet", {"s": ["x", None], "l": [[1], []], "t": [{"a": 1.5}, None], "d": [date.min, None]})
    seal_anew()
    Path("in/a.parquet").rename("a.parquet")
    pl.read_parquet("a.parquet").select("t", "s", "l", "d").write_parquet("in/a.parquet")
    assert verify_sealed_parquet("in", reader()) == 2
    duck("copy (from 'a.parquet') to 'in/a.parquet'")
    assert verify_sealed_parquet("in", reader()) == 2


def test_the_latest_seal_counts_unless_one_is_chosen():
    write("in/a.parquet", {"v": [1]})
    with pytest.raises(ValueError, match="no log at"):
        seal_parquet("in", "log", KEY)
    first = seal_anew()
    write("in/a.parquet", {"v": [1, 2]})
    seal_parquet("in", "log", KEY)
    with Log.open("log", KEY) as log:
        log.append([b"lattisign-dataset-v1 seal {}".ljust(32)] * 5000)
    assert verify_sealed_parquet("in", reader()) == 2
    assert failures(seal=first) == [("a.parquet", range(1, 2), "extra")]
    assert prove_row(reader(), "a.parquet", 0, seal=first).index == 1
    with pytest.raises(ValueError, match="record 1 of the log is no seal"):
        verify_sealed_parquet("in", reader(), seal=1)


@pytest.mark.parametrize(
    ("entries", "error", "words"),
    [
        ([b"other"], ValueError, "has no seal"),
        ([b'lattisign-dataset-v2 seal {"columns":null}'], ValueError, "later version"),
        ([b"other", b'lattisign-dataset-v1 seal {"columns":null,"start":0}'], InvalidSignature, "malformed"),
    ],
)
def test_a_log_without_a_usable_seal_is_refused(entries, error, words):
    with Log.create("log", KEY) as log:
        log.append(entries)
    with pytest.raises(error, match=words):
        verify_sealed_parquet("in", reader())


def test_a_row_is_proved_alone():
    tags = pa.array([[], [("k", 2**63)]], pa.map_(pa.string(), pa.uint64()))
    write("in/a.parquet", {"id": [1, 2], "tags": tags})
    seal_anew()
    assert reader().records()[2] == digest(id=integer(2), tags=counted(b"m", 1, text(b"k") + integer(2**63)))
    table = pq.read_table("in/a.parquet")
    proof = prove_row(reader(), "a.parquet", 1)
    assert verify_row(proof, PUBLIC, table.slice(1)).size == 4
    for other in (table.slice(0, 1), {"id": 2}):
        with pytest.raises(InvalidSignature, match="not record 2"):
            verify_row(proof, PUBLIC, other)
    with pytest.raises(ValueError, match="one row, not 2"):
        verify_row(proof, PUBLIC, table)
    with pytest.raises(ValueError, match="pass an Arrow table"):
        verify_row(proof, PUBLIC, table.to_pylist()[1])
    for file, row in [("a.parquet", 2), ("a.parquet", -1), ("b.parquet", 0)]:
        with pytest.raises(ValueError, match="has no"):
            prove_row(reader(), file, row)


def test_a_run_that_fails_adds_nothing(monkeypatch):
    monkeypatch.setattr("lattisign._tasks._threads", lambda: 1)
    for index in range(5):
        write(f"in/{index}.parquet", {"v": range(300)})
    write("in/last.parquet", {"w": [1]})
    with pytest.raises(ValueError, match="'last.parquet' has no column 'v'"):
        seal_anew(columns=["v"])
    assert seal_parquet("in", "log", KEY) == 5 * 301 + 2
    reader().verify()


def test_what_cannot_be_sealed_is_refused():
    write("v=1/in/a.parquet", {"v": [2]})
    Log.create("digests", KEY, digests=True).close()
    Log.create("log", KEY).close()
    for log, options, words in [
        ("digests", {}, "log of digests"),
        ("v=1/in/log", {}, "inside the dataset"),
        ("log", {"columns": []}, "columns is empty"),
        ("log", {}, "from the folder's name"),
    ]:
        with pytest.raises(ValueError, match=words):
            seal_parquet("v=1/in", log, KEY, **options)


def test_workers_in_other_processes_need_no_key():
    write("in/a.parquet", {"v": [1]})
    with Client(n_workers=1, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as client:
        seal_anew()
        assert verify_sealed_parquet("in", reader()) == 1
        assert list(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) == [2]
