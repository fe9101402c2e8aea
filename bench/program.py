"""Times the lattisign program beside OpenSSL, and measures its memory. Needs Linux and GNU time."""

import argparse
import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

ROUNDS = 3


def race(commands: dict[str, str]) -> list[float]:
    """Runs shell commands in turns. Prints and returns their median seconds, and prints peak memory."""
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    kilobytes = dict.fromkeys(commands, 0)
    for _ in range(ROUNDS):
        for name, command in commands.items():
            os.sync()
            start = time.perf_counter()
            timed = ["time", "--format=%M", "--output=peak", "bash", "-eo", "pipefail", "-c", command]
            subprocess.run(timed, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            seconds[name].append(time.perf_counter() - start)
            kilobytes[name] = max(kilobytes[name], int(Path("peak").read_text()))
    for name in commands:
        print(f"  {name:44}{median(seconds[name]):9.3f} s{kilobytes[name] * 1024 / 1e6:8.1f} MB", flush=True)
    return [median(times) for times in seconds.values()]


def small_files(lattisign: str, openssl: str) -> None:
    print("Files of 1 KB")
    for count in [2_000, 20_000]:
        Path(f"d{count}").mkdir()
        for index in range(count):
            Path(f"d{count}/{index}.bin").write_bytes(os.urandom(1024))
    loop = f"for f in d2000/*.bin; do {openssl} pkeyutl -sign -inkey k.key -in $f -out $f.sig; done"
    theirs, ours = race({"openssl loop, 2,000": loop, "sign 2,000": f"{lattisign} sign -k k.key d2000"})
    print(f"  {theirs / ours:.0f} times the loop's speed")
    for command in ["sign -k k.key", "verify -k k.pub", "sign -k k.key --manifest SUMS"]:
        small, large = race({f"{command} {n:,}": f"{lattisign} {command} d{n}" for n in [2_000, 20_000]})
        print(f"  ten times the files cost {large / small:.1f} times as much")


def large_file(lattisign: str, openssl: str) -> None:
    print("One file of 3 GiB")
    block = os.urandom(1 << 20)
    with Path("big").open("wb") as file:
        file.writelines(block for _ in range(3 << 10))
    theirs, from_file, from_pipe = race(
        {
            "openssl dgst -shake256": f"{openssl} dgst -shake256 -xoflen 64 big",
            "sign the file": f"{lattisign} sign -k k.key big",
            "sign a pipe": f"cat big | {lattisign} sign -k k.key -",
        }
    )
    print(f"  {theirs / from_file:.2f} and {theirs / from_pipe:.2f} times OpenSSL's speed")
    Path("big").unlink()


def lines(lattisign: str) -> None:
    print("Lines of 32 bytes, on one thread")
    counts = [100_000, 1_000_000]
    for count in counts:
        Path(f"log{count}").write_text("".join(f"{index:032}\n" for index in range(count)))
    for verb, options in [("sign", "-k k.key -o"), ("verify", "-k k.pub -s")]:
        command = f"{lattisign} {verb} --lines --threads 1 {options}"
        small, large = race({f"{verb} {n:,}": f"{command} sigs{n} log{n}" for n in counts})
        print(f"  ten times the lines cost {large / small:.1f} times as much")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lattisign", type=Path, help="a release build of the program")
    parser.add_argument("openssl", type=Path, help="OpenSSL 3.5 or later")
    parser.add_argument("--only", choices=["files", "large", "lines"], help="run just one part")
    args = parser.parse_args()
    lattisign, openssl = (shlex.quote(str(path.resolve())) for path in [args.lattisign, args.openssl])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        subprocess.run(f"{lattisign} keygen -o k.key", shell=True, check=True, stdout=subprocess.DEVNULL)
        if args.only in (None, "files"):
            small_files(lattisign, openssl)
        if args.only in (None, "large"):
            large_file(lattisign, openssl)
        if args.only in (None, "lines"):
            lines(lattisign)


if __name__ == "__main__":
    main()
