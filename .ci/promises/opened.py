"""`opened.py FOLDER COMMAND...` runs the command, and fails unless it read every file in the folder. Linux only."""

import ctypes
import os
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

IN_CLOSE_NOWRITE = 0x10
EVENT = struct.Struct("iIII")


def events(descriptor: int) -> Iterator[tuple[int, str]]:
    """The watch and the file's name of each event that inotify(7) holds."""
    while True:
        try:
            data = os.read(descriptor, 1 << 16)
        except BlockingIOError:
            return
        while data:
            watch, _, _, length = EVENT.unpack_from(data)
            yield watch, os.fsdecode(data[EVENT.size :][:length].rstrip(b"\0"))
            data = data[EVENT.size + length :]


def main(folder: str, *command: str) -> None:
    paths = [Path(folder), *Path(folder).rglob("*")]
    libc = ctypes.CDLL(None)
    descriptor = libc.inotify_init1(os.O_NONBLOCK)
    folders = (path for path in paths if path.is_dir())
    watches = {libc.inotify_add_watch(descriptor, bytes(path), IN_CLOSE_NOWRITE): path for path in folders}
    if min(watches) < 0:
        sys.exit(f"cannot watch {folder}")
    subprocess.run(command, check=True)
    read = {watches[watch] / name for watch, name in events(descriptor) if watch in watches}
    files = {path for path in paths if path.is_file() and path != Path(folder, "README.md")}
    if unread := sorted(map(str, files - read)):
        sys.exit(f"no test opened {', '.join(unread)}")
    print(f"all {len(files)} files in {folder} were opened")


if __name__ == "__main__":
    main(*sys.argv[1:])
