import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client
from lattisign import SigningKey
from lattisign.dask import InvalidRows, sign_parquet, verify_parquet

pytestmark = pytest.mark.filterwarnings("ignore:no context was given")


def cluster():
    return Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1")


def wait_until_under_way(signed, is_running):
    """Until some files are done, and both workers are in the middle of another."""
    while not any(signed.glob("*/*.parquet")) or len(list(signed.glob("*/.lattisign-*"))) < 2:
        assert is_running()
        time.sleep(0.005)


def write_events(folder, rows, days):
    table = pa.table(
        {"day": [i % days for i in range(rows)], "id": range(rows), "event": [f"e{i}" for i in range(rows)]}
    )
    pq.write_to_dataset(table, folder, partition_cols=["day"], basename_template="{i}.parquet")


def test_each_row_has_one_valid_signature_though_a_worker_is_killed(tmp_path, keyforms, public, theirs):
    rows, source, signed = 80_000, tmp_path / "events", tmp_path / "signed"
    write_events(source, rows, days=8)
    with cluster() as client, ThreadPoolExecutor() as pool:
        before = client.run(os.getpid)
        job = pool.submit(sign_parquet, source, signed, keyforms / "seed.pem", column="event", context=b"log")
        wait_until_under_way(signed, lambda: not job.done() or pytest.fail(f"ended with {job.result()}"))
        victim = next(iter(before.values()))
        os.kill(victim, signal.SIGKILL)
        assert not job.done() and job.result() == rows
        assert victim not in client.run(os.getpid).values()
        assert verify_parquet(signed, public, column="event", context=b"log") == rows

    assert sorted(path.name for path in signed.glob("*/*")) == ["0.parquet"] * 8
    table = pq.read_table(signed).sort_by("id")
    assert table["id"].to_pylist() == list(range(rows)) and table["day"].to_pylist() == [
        i % 8 for i in range(rows)
    ]
    their_public = theirs.public_key()
    for index, signature in enumerate(table["signature"].to_pylist()):
        their_public.verify(signature, b"e%d" % index, b"log")


def test_an_error_stops_the_other_workers(tmp_path, keyforms):
    source = tmp_path / "events"
    signed = tmp_path / "signed"
    write_events(source, 40_000, days=1)
    pq.write_table(pa.table({"other": [1]}), source / "bad.parquet")
    with cluster() as client:
        with pytest.raises(ValueError, match="no column 'event'"):
            sign_parquet(source, signed, keyforms / "seed.pem", column="event", context=b"log")
        assert list(signed.iterdir()) == []
        while any(client.run(lambda dask_worker: dask_worker.state.executing_count).values()):
            time.sleep(0.01)
    assert list(signed.iterdir()) == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_next_run_is_right_after_the_client_is_stopped(tmp_path, keyforms, public, stop):
    source = tmp_path / "events"
    signed = tmp_path / "signed"
    write_events(source, 40_000, days=8)
    script = """if True:
        import signal, sys, distributed, lattisign.dask
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with distributed.Client(sys.argv[1]):
            lattisign.dask.sign_parquet(*sys.argv[2:], column="event", context=b"first")
    """
    with cluster() as client:
        arguments = [client.scheduler.address, source, signed, keyforms / "seed.pem"]
        with subprocess.Popen([sys.executable, "-c", script, *arguments]) as first:
            wait_until_under_way(signed, lambda: first.poll() is None)
            first.send_signal(stop)
        assert first.returncode == -stop
        if stop == signal.SIGINT:
            assert not any(path.is_file() for path in signed.rglob("*"))
        else:
            with pytest.raises(ValueError, match="has not finished"):
                verify_parquet(signed, public, column="event", context=b"first")
        assert sign_parquet(source, signed, keyforms / "seed.pem", column="event", context=b"next") == 40_000
        assert verify_parquet(signed, public, column="event", context=b"next") == 40_000


def test_workers_with_different_keys_leave_nothing(tmp_path):
    source = tmp_path / "events"
    signed = tmp_path / "signed"
    write_events(source, 20_000, days=8)

    def settle_with_own_key():
        os.chdir(tempfile.mkdtemp(dir=tmp_path))
        Path("signer.key").write_bytes(SigningKey.generate("ML-DSA-44").to_pem())

    with cluster() as client:
        client.run(settle_with_own_key)
        with pytest.raises(ValueError, match="different keys"):
            sign_parquet(source, signed, "signer.key", column="event", context=b"log")
    assert not any(path.is_file() for path in signed.rglob("*"))


def test_failing_rows_are_named(tmp_path, keyforms, public):
    source, signed, passphrase = tmp_path / "one.parquet", tmp_path / "signed", tmp_path / "passphrase"
    pq.write_table(pa.table({"m": [b"a", None, b"c", b"d"], "nested": [[1]] * 4}), source, row_group_size=2)
    passphrase.write_bytes(b"test\r\n")
    locked = keyforms / "enc-seed-pbkdf2-aes256.pem"
    options = {"passphrase_path": passphrase, "verify_after_signing": True}
    assert sign_parquet(source, signed.as_uri(), locked, column="m", **options) == 4
    table = pq.read_table(signed)
    assert table["signature"].is_null().to_pylist() == [False, True, False, False]
    pq.write_table(
        table.set_column(0, "m", [[b"a", b"", b"c", b"x"]]), signed / "one.parquet", row_group_size=2
    )
    with pytest.raises(InvalidRows, match="2 of the rows") as raised:
        verify_parquet(signed, public, column="m")
    assert raised.value.failures == {"one.parquet": [1, 3]}


def test_mistakes_are_named_and_cost_nothing(tmp_path, keyforms, key, public):
    source, out, seed = tmp_path / "events", tmp_path / "out", keyforms / "seed.pem"
    write_events(source, 10, days=2)
    pq.write_table(pa.table({"event": pa.nulls(0), "signature": pa.nulls(0)}), tmp_path / "empty.parquet")
    cases = [
        (lambda: sign_parquet(source, source, seed, column="event"), FileExistsError, "not empty"),
        (lambda: sign_parquet(source, out, seed, column="absent"), ValueError, "no column 'absent'"),
        (lambda: sign_parquet(source, out, seed, column="id"), TypeError, "'id' .* Int64"),
        (lambda: sign_parquet(source, out, key.to_jwk(), column="event"), TypeError, "path"),
        (
            lambda: sign_parquet(source, out, seed, column="event", signature_column="id"),
            ValueError,
            "already",
        ),
        (lambda: sign_parquet(source, out, tmp_path / "no.key", column="event"), FileNotFoundError, "no.key"),
        (lambda: sign_parquet(source, out, key, column="event"), TypeError, "path"),
        (lambda: sign_parquet(source, out, key.to_pem().decode(), column="event"), TypeError, "path"),
        (lambda: verify_parquet(source, public, column="event"), ValueError, "no column 'signature'"),
        (lambda: verify_parquet(tmp_path / "empty.parquet", public, column="event"), ValueError, "no rows"),
    ]
    for call, kind, words in cases:
        with pytest.raises(kind, match=words):
            call()
    assert not any(path.is_file() for path in out.rglob("*"))


def test_the_example_runs():
    example = Path(__file__).parents[1] / "examples/sign_dataset.py"
    assert (
        subprocess.check_output([sys.executable, example], text=True)
        == "Signed 20000 rows, and verified 20000\n"
    )
