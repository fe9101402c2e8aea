"""Times the lattisign package beside a loop over `cryptography`, at ML-DSA-65. Needs Linux.

Install the package with its `dask` and `cryptography` extras first.
"""

import argparse
import multiprocessing
import os
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import lattisign
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client
from lattisign.dask import sign_parquet

COUNT = 20_000
ROUNDS = 7

# Does the work once, and returns microseconds for each message.
Entrant = Callable[[], float]


def timed(work: Callable[[], object], count: int = COUNT) -> Entrant:
    def run() -> float:
        start = time.perf_counter()
        result = work()
        elapsed = time.perf_counter() - start
        del result
        return elapsed * 1e6 / count

    return run


def race(title: str, entrants: dict[str, Entrant]) -> None:
    """Runs them in turns. Each speed is a multiple of the first's, as the median of the rounds' ratios."""
    rounds = [[entrant() for entrant in entrants.values()] for _ in range(ROUNDS)]
    print(f"\n  {title:32}{'median µs':>10}{'speed':>8}{'best µs':>10}")
    for index, name in enumerate(entrants):
        times, speed = [times[index] for times in rounds], median(times[0] / times[index] for times in rounds)
        print(f"    {name:30}{median(times):10.2f}{speed:8.2f}{min(times):10.2f}", flush=True)


def calls(rust: Path) -> None:
    key, messages = lattisign.SigningKey.generate(), [os.urandom(32) for _ in range(COUNT)]
    public, theirs = key.verifying_key(), key.to_cryptography()
    their_public, signatures = theirs.public_key(), key.sign_batch(messages)
    halves: list[slice[int, int, None]]
    columns, halves = (
        (pa.array(messages), pa.array(signatures)),
        [slice(0, COUNT // 2), slice(COUNT // 2, COUNT)],
    )

    def in_rust(job: str) -> Entrant:
        return lambda: float(subprocess.check_output([rust, job, str(COUNT)]))

    with ThreadPoolExecutor(2) as pool:
        signing = {
            "a loop over cryptography": timed(lambda: [theirs.sign(message) for message in messages]),
            "Rust's sign_batch": in_rust("sign"),
            "a list": timed(lambda: key.sign_batch(messages)),
            "an Arrow column": timed(lambda: key.sign_batch(columns[0])),
            "a loop over sign": timed(lambda: [key.sign(message) for message in messages]),
            "two Python threads": timed(
                lambda: list(pool.map(lambda half: key.sign_batch(messages[half]), halves))
            ),
        }
        race("sign", signing)
        verifying = {
            "a loop over cryptography": timed(lambda: list(map(their_public.verify, signatures, messages))),
            "Rust's verify_batch": in_rust("verify"),
            "a list": timed(lambda: public.verify_batch(messages, signatures)),
            "an Arrow column": timed(lambda: public.verify_batch(*columns)),
            "a loop over verify": timed(lambda: list(map(public.verify, messages, signatures))),
            "two Python threads": timed(
                lambda: list(
                    pool.map(lambda half: public.verify_batch(messages[half], signatures[half]), halves)
                )
            ),
        }
        race("verify", verifying)


def peak_growth(rows: int) -> tuple[int, int]:
    """The bytes by which signing raises this process's peak above what it holds, and those of the result."""
    column = pa.Array.from_buffers(pa.binary(32), rows, [None, pa.py_buffer(os.urandom(32 * rows))])
    key = lattisign.SigningKey.generate()
    before = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    signatures = key.sign_batch(column, threads=0)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - before, signatures.nbytes


def cluster(folder: Path) -> None:
    rows = 4 * COUNT
    table = pa.table(
        {"part": [index % 8 for index in range(rows)], "m": [os.urandom(32) for _ in range(rows)]}
    )
    pq.write_to_dataset(table, folder / "in", partition_cols=["part"])
    (folder / "key").write_bytes(lattisign.SigningKey.generate().to_pem())

    def sign(client: Client) -> float:
        shutil.rmtree(folder / "out", ignore_errors=True)
        with client.as_current():
            return timed(
                partial(sign_parquet, folder / "in", folder / "out", folder / "key", column="m"), rows
            )()

    start = partial(Client, threads_per_worker=1, dashboard_address=None)
    with start(n_workers=1) as one, start(n_workers=2) as two:
        race("sign Parquet on Dask", {"one worker": partial(sign, one), "two workers": partial(sign, two)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rust", type=Path, help="this folder's one-batch program")
    rust = parser.parse_args().rust
    print(f"Back end: {lattisign.backend()}; {COUNT} messages of 32 bytes; {ROUNDS} rounds")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        growth, output = fresh.submit(peak_growth, 1_000_000).result()
    print(f"A million Arrow rows: {growth / 1e6:.0f} MB, which is {growth / output:.3f} times the output")
    calls(rust)
    with tempfile.TemporaryDirectory() as folder:
        cluster(Path(folder))


if __name__ == "__main__":
    main()
