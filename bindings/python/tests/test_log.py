"""The log, against vectors that Go's tools wrote, and against the program."""

import json
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import pyarrow as pa
import pytest
from lattisign import InvalidSignature
from lattisign.log import Log, LogKey, Policy, Proof, Reader, Unwitnessed, VerifierKey, seal

VECTORS = Path(os.environ["LATTISIGN_VECTORS"], "tlog").absolute()
KEYS = json.loads((VECTORS / "keys.json").read_text())
KEY = LogKey.load(KEYS["log"]["skey"])
PUBLIC = VerifierKey.load(VECTORS / "log.vkey")
ODD_RECORDS = {3: b"", 4: bytes(range(256)), 599: b"x" * 65535}
RECORDS = [ODD_RECORDS.get(index, b"record %d" % index) for index in range(600)]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def unsigned(note):
    return str(note).rpartition("\n\n")[0]


def known(name):
    return (VECTORS / name).read_text(encoding="utf-8")


def program(line, stdin=b""):
    command = [sys.executable, "-m", "lattisign", "log", *line.split()]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def test_keys_load_however_they_were_saved_and_keep_their_secret():
    secret = KEYS["log"]["skey"]
    assert LogKey.load((secret + "\r\n").encode("utf-16")).to_text() == secret + "\n"
    assert str(KEY.verifier_key()) == KEYS["log"]["vkey"]
    assert repr(KEY) == str(KEY) == '<lattisign.log.LogKey for "example.com/log">'
    with pytest.raises(TypeError, match="never pickled"):
        pickle.dumps(KEY)
    for load in (VerifierKey.load, Policy.load, Proof.load):
        with pytest.raises((ValueError, InvalidSignature)) as refusal:
            load(secret)
        assert secret[-20:] not in str(refusal.value)
    with pytest.raises(ValueError, match="pass a pathlib.Path"):
        LogKey.load("audit.key")
    with pytest.raises(TypeError, match="a Policy or a VerifierKey, not LogKey"):
        Reader(VECTORS / "log", KEY)


@pytest.mark.parametrize("column", [list, pa.array, pl.Series])
def test_appending_gives_the_known_checkpoints_and_tiles(column):
    Log.create("log", KEY).close()
    for start, stop in [(0, 1), (1, 7), (7, 256), (256, 600)]:
        with Log.open("log", KEY) as log:
            assert log.append(column(RECORDS[start:stop])) == range(start, stop)
            assert unsigned(log.checkpoint) == unsigned(known(f"checkpoints/{stop}"))
    for tile in ("0/001", "entries/002.p/88"):
        assert Path("log/tile", tile).read_bytes() == (VECTORS / "log/tile" / tile).read_bytes()


def test_a_reader_of_a_folder_or_a_url_gives_the_known_records_and_proofs():
    handler = partial(SimpleHTTPRequestHandler, directory=VECTORS)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for location in (VECTORS / "log", f"http://127.0.0.1:{server.server_port}/log"):
            reader = Reader(location, PUBLIC)
            reader.verify()
            assert reader.records() == RECORDS
            assert reader.records(255, 257) == RECORDS[255:257]
            assert reader.records(600) == []
            assert str(reader.prove(256)) == known("proofs/256.tlog-proof")
        server.shutdown()


def test_a_reader_refuses_what_is_not_there_or_not_signed():
    reader = Reader(VECTORS / "log", PUBLIC)
    for call in (partial(reader.prove, 600), partial(reader.prove, -1), partial(reader.records, 0, 601)):
        with pytest.raises(ValueError, match="no record"):
            call()
    with pytest.raises(InvalidSignature, match="witnesses"):
        Reader(VECTORS / "log", Policy.load(VECTORS / "policy"))
    with pytest.raises(ValueError, match="there is no log"):
        Reader("absent", PUBLIC)
    with Log.create("log", KEY) as log:
        log.append([b"one", b"two"])
    Path("log/tile/entries/000.p/2").write_bytes(b"\0\3one\0\3too")
    with pytest.raises(InvalidSignature, match="damaged"):
        Reader("log", PUBLIC).verify()


def test_a_log_must_extend_an_earlier_checkpoint():
    reader = Reader(VECTORS / "log", PUBLIC)
    for earlier in (
        VECTORS / "checkpoints/7",
        known("checkpoints/300").replace("\n", "\r\n"),
        reader.checkpoint,
    ):
        reader.verify_extends(earlier)
    with pytest.raises(InvalidSignature, match="rewritten"):
        reader.verify_extends(VECTORS / "bad/fork")
    with pytest.raises(ValueError, match="not this log's"):
        reader.verify_extends(VECTORS / "bad/other-origin")


def test_a_proof_holds_for_its_record_and_policy_alone():
    policy = Policy.load(VECTORS / "policy")
    proof = Proof.load(VECTORS / "proofs/598.tlog-proof")
    checkpoint = proof.verify(policy, RECORDS[598])
    assert (proof.index, checkpoint.origin, checkpoint.size) == (598, "example.com/log", 600)
    with pytest.raises(InvalidSignature, match="not record 598"):
        proof.verify(PUBLIC, RECORDS[597])
    with pytest.raises(InvalidSignature, match="pass digests=False"):
        proof.verify(PUBLIC, RECORDS[598], digests=True)
    with pytest.raises(InvalidSignature, match="witnesses"):
        Proof.load(VECTORS / "proofs/0.tlog-proof").verify(policy, RECORDS[0])


def test_a_log_of_digests_is_shared_with_the_program():
    program("init --digests --origin example.com/a -k a.key log")
    program("append -k a.key log -", b"first\n")
    public = VerifierKey.load(Path("a.pub"))
    long = b"x" * 70_000
    with Log.open("log", LogKey.load(Path("a.key"))) as log:
        assert log.digests and log.append([long]) == range(1, 2)
    reader = Reader("log", public)
    assert reader.digests and reader.records() == [sha256(b"first").digest(), sha256(long).digest()]
    Path("proof").write_bytes(str(reader.prove(1)).encode())
    assert json.loads(program("check --digests --json -k a.pub --proof proof -", long))["index"] == 1
    proof = Proof.load(program("prove log 0"))
    assert proof.verify(public, b"first", digests=True).size == 2
    with pytest.raises(InvalidSignature, match="pass digests=True"):
        proof.verify(public, b"first")


def test_sealing_gives_the_known_root_and_proof():
    sealed = seal(KEY, pa.chunked_array([RECORDS[:9], RECORDS[9:]]))
    assert unsigned(sealed.checkpoint) == unsigned(known("checkpoints/600"))
    assert unsigned(sealed.prove(255)) == unsigned(known("proofs/255.tlog-proof"))
    assert seal(KEY, [b"a"]).prove(0).verify(PUBLIC, b"a").root == sha256(b"\0a").digest()


def test_a_refused_batch_adds_nothing():
    with Log.create("log", KEY) as log:
        with pytest.raises(ValueError, match=r"records\[70000\]: it is over the limit"):
            log.append([b""] * 70_000 + [bytes(65536)])
        with pytest.raises(ValueError, match=r"records\[1\] is null"):
            log.append(pa.array(["a", None]))
        assert log.append([b"a"]) == range(1)
        with pytest.raises(BlockingIOError):
            Log.open("log", KEY)
    with pytest.raises(ValueError, match="closed"):
        log.append([])


def test_threads_get_the_indices_of_their_own_records():
    batches = [[b"%d" % thread] * 300 for thread in range(4)]
    with Log.create("log", KEY) as log, ThreadPoolExecutor(4) as pool:
        spans = list(pool.map(log.append, batches))
    assert [Reader("log", PUBLIC).records(span.start, span.stop) for span in spans] == batches


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_is_no_second_writer():
    with Log.create("log", KEY) as log:
        if not (child := os.fork()):
            try:
                log.append([b"child"])
            finally:
                os._exit(7 if isinstance(sys.exception(), RuntimeError) else 0)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer")
def test_an_interrupted_append_adds_nothing():
    def interrupt_once_staged(*_):
        if Path("log/tile/0/000").exists():
            signal.setitimer(signal.ITIMER_REAL, 0)
            with pytest.raises(RuntimeError, match="handler"):
                log.close()
            raise KeyboardInterrupt

    log = Log.create("log", KEY)
    before = signal.signal(signal.SIGALRM, interrupt_once_staged)
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.005)
    try:
        with pytest.raises(KeyboardInterrupt):
            log.append(pa.repeat(b"a", 300_000))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    with Log.open("log", KEY) as log:
        assert log.append([b"b"]) == range(1)


def test_records_that_no_witness_cosigned_wait_for_the_next_checkpoint():
    witness = known("policy").splitlines()[1]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        policy = Policy.load(f"log {PUBLIC}\n{witness} http://127.0.0.1:{deaf.getsockname()[1]}\nquorum ed")
        with Log.create("log", KEY, witnesses=policy) as log, pytest.raises(Unwitnessed):
            log.append([b"a"])
    assert Reader("log", PUBLIC).records() == []
    with Log.open("log", KEY) as log:
        assert log.append([]) == range(1, 1)
    assert Reader("log", PUBLIC).records() == [b"a"]


def test_what_is_read_twice_is_equal():
    sealed = seal(KEY, [b"a", b"b"])
    assert KEY.verifier_key() == PUBLIC != LogKey.generate("other").verifier_key()
    assert Proof.load(str(sealed.prove(0))) == sealed.prove(0) != sealed.prove(1)
    assert sealed.checkpoint == sealed.prove(0).verify(PUBLIC, b"a")
