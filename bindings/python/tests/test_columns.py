import struct
import subprocess
import sys

import lattisign
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

TEXTS = ["", "short", None, "exactly12byt", "thirteen byte", "größer als zwölf " * 9] * 400
ROWS = [text if text is None else text.encode() for text in TEXTS]
TYPES = [
    pa.dictionary(pa.int8(), pa.string()),
    pa.binary(),
    pa.large_binary(),
    pa.binary_view(),
    pa.string(),
    pa.large_string(),
    pa.string_view(),
]


@pytest.fixture(scope="module")
def expected(key):
    singly = {row: key.sign(row, deterministic=True) for row in set(ROWS) - {None}}
    return [singly.get(row) for row in ROWS]


@pytest.mark.parametrize("kind", TYPES, ids=str)
def test_every_layout(key, public, expected, kind):
    whole = pa.array(TEXTS, kind)
    chunked = pa.chunked_array([whole[:7], whole[:0], whole[7:1500], whole[1500:]])
    for column, wanted in [
        (whole, expected),
        (whole[3:-4], expected[3:-4]),
        (chunked, expected),
        (whole[:0], []),
    ]:
        signatures = key.sign_batch(column, deterministic=True)
        signatures.validate(full=True)
        assert signatures.type == pa.large_binary() and signatures.to_pylist() == wanted
        verdicts = public.verify_batch(column, signatures)
        assert pa.array(verdicts).to_pylist() == list(verdicts) == [one is not None for one in wanted]


def test_polars_and_pandas(key, public, expected):
    present = [row is not None for row in ROWS]
    for values in [TEXTS, ROWS]:
        frame = pl.DataFrame({"m": values})
        signatures = key.sign_batch(frame["m"], deterministic=True)
        assert isinstance(signatures, lattisign.SignatureArray) and list(signatures) == expected
        frame = frame.with_columns(s=pl.Series(signatures))
        assert pl.Series(public.verify_batch(frame["m"], frame["s"])).to_list() == present

        frame = pd.DataFrame({"m": values}, index=range(len(values), 0, -1))
        frame["s"] = pd.arrays.ArrowExtensionArray(key.sign_batch(frame["m"], deterministic=True))
        frame["valid"] = public.verify_batch(frame["m"], frame["s"])
        assert pa.array(frame["s"]).to_pylist() == expected and frame["valid"].tolist() == present


def test_a_null_is_not_an_empty_message(key, public):
    of_empty = key.sign(b"")
    fixed = pa.array([of_empty, of_empty, None], pa.binary(len(of_empty)))
    assert public.verify_batch(pa.array([b"", None, b""]), fixed) == [True, False, False]
    assert public.verify_batch([b""] * 3, fixed) == [True, True, False]
    assert public.verify_batch(pa.nulls(1), [of_empty]) == [False]
    assert key.sign_batch(pa.nulls(2)).to_pylist() == [None, None]


def test_a_column_is_signed_as_its_owner_shows_it(key):
    rows = [b"a\0pay 1", b"b"]
    expected = key.sign_batch(rows, deterministic=True)
    columns = [
        pl.Series([bytearray(row) for row in rows]),
        pd.Series(np.array(rows)),
        pl.Series([row.decode() for row in rows], dtype=pl.Categorical),
        pd.Series(rows, dtype="category"),
    ]
    for column in columns:
        assert pa.array(key.sign_batch(column, deterministic=True)).to_pylist() == expected
    for nulls in [[], [None, None]]:
        assert list(key.sign_batch(pl.Series(nulls))) == nulls
    signatures = key.sign_batch(pl.Series(rows), deterministic=True)
    assert pa.array(signatures, pa.binary()).to_pylist() == expected
    with pytest.raises(TypeError, match="LargeBinary"):
        pa.array(signatures, pa.binary(3))


def test_an_exporter_that_breaks_the_rules_is_an_error(key):
    class Mismatched:
        def __arrow_c_array__(self, requested_schema=None):
            return pa.string().__arrow_c_schema__(), pa.array([1]).__arrow_c_array__()[1]

    with pytest.raises(ValueError, match="malformed"):
        key.sign_batch(Mismatched())


def test_other_columns_are_refused(key):
    for column, words in [
        (pa.array([1]), "Int64"),
        (pa.table({"m": [b""]}), "one column"),
        (pl.DataFrame({"m": [b""]}), "one column"),
    ]:
        with pytest.raises(TypeError, match=words):
            key.sign_batch(column)


def test_offsets_changed_behind_arrows_back_are_an_error(key):
    offsets, views = bytearray(struct.pack("3i", 0, 1, 2)), bytearray(struct.pack("i4s2i", 13, b"aaaa", 0, 0))
    data = pa.py_buffer(b"a" * 13)
    columns = [
        pa.Array.from_buffers(pa.binary(), 2, [None, pa.py_buffer(offsets), data]),
        pa.Array.from_buffers(pa.binary_view(), 1, [None, pa.py_buffer(views), data]),
    ]
    for value in [1 << 30, -5]:
        offsets[4:8] = views[12:16] = struct.pack("i", value)
        for column in columns:
            with pytest.raises(ValueError, match="malformed"):
                key.sign_batch(column)


def test_neither_polars_nor_pandas_needs_pyarrow():
    script = """if True:
        import sys
        sys.modules["pyarrow"] = None
        import lattisign, pandas, polars
        key = lattisign.SigningKey.generate()
        for column in [polars.Series([b"a"]), pandas.Series([b"a"])]:
            assert all(key.verifying_key().verify_batch(column, key.sign_batch(column)))
    """
    subprocess.run([sys.executable, "-c", script], check=True)
