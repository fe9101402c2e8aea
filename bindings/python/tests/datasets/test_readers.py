"""What some reader would read is verified or refused."""

import json
import os
import shutil
from pathlib import Path

import dask.dataframe as dd
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq
import pytest
from lattisign.dask import InvalidRows
from parquet_files import FORGED, duck, edit_footer, summarize, write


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
