"""The options and keys of signing and verifying."""

import warnings
from pathlib import Path

import lattisign.dask
import pyarrow.parquet as pq
import pytest
from lattisign.dask import InvalidRows, sign_parquet, verify_parquet
from parquet_files import write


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
