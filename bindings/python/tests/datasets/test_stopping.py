"""Whatever stops a run, the next is right."""

import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import dask
import lattisign.dask
import pyarrow as pa
import pyarrow.fs
import pytest
from fsspec.implementations.local import LocalFileSystem
from parquet_files import FORGED, everything_in, write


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
