import itertools
import os
import signal
import sys
import threading

import pytest
from lattisign import compact


class Interrupted(Exception):
    pass


def test_a_signal_stops_work_that_would_take_hours(key, public):
    def interrupt(*_):
        raise Interrupted

    megabytes, signature = [bytes(1 << 20)] * 2_000_000, key.sign(b"")
    calls = [
        lambda: key.sign_batch(megabytes),
        lambda: key.sign_batch(itertools.repeat(b"m")),
        lambda: public.verify_batch(megabytes, [signature] * len(megabytes), threads=2),
        lambda: compact.PrivateKey.generate("squirrels-1"),
    ]
    previous = signal.signal(signal.SIGALRM, interrupt)
    try:
        for call in calls:
            with pytest.raises(Interrupted):
                signal.setitimer(signal.ITIMER_REAL, 0.3)
                call()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def test_other_threads_run_during_a_batch(key):
    """With no forced switches, the main thread runs before the call ends only if the call lets go of the GIL."""
    events, messages = [], [b"m"] * 5000
    worker = threading.Thread(target=lambda: (key.sign_batch(messages), events.append("signed")))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        events.append("main")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert events == ["main", "signed"]


def test_a_changing_buffer_is_signed_as_one_of_its_states(key):
    states = [bytes([fill]) * 5000 for fill in (0, 1)]
    expected, buffer, done = (
        set(key.sign_batch(states, deterministic=True)),
        bytearray(states[0]),
        threading.Event(),
    )

    def change():
        for state in itertools.takewhile(lambda _: not done.is_set(), itertools.cycle(states)):
            buffer[:] = state

    changer = threading.Thread(target=change)
    changer.start()
    try:
        signatures = [key.sign(buffer, deterministic=True) for _ in range(50)]
        for _ in range(20):
            signatures += key.sign_batch([buffer] * 50, deterministic=True)
    finally:
        done.set()
        changer.join()
    assert set(signatures) == expected


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_signs_on_threads_with_its_own_randomness(key, theirs):
    key.sign_batch([b"m"] * 200, threads=2)
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.write(writing, key.sign_batch([b"m"] * 200, threads=2)[0])
        finally:
            os._exit(0)
    os.close(writing)
    ours, childs = key.sign_batch([b"m"] * 200, threads=2)[0], os.read(reading, 9999)
    os.waitpid(child, 0)
    theirs.public_key().verify(childs, b"m")
    assert ours != childs
