"""Writing a dataset so that a run which fails or is killed leaves nothing that passes for its result.

A run has a hidden folder in the destination, for its unfinished files. Its tasks work only while that
folder holds a permit. They all see the destination, so this stops them under any of Dask's schedulers.
"""

import posixpath
import re
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.fs

# pyarrow and Spark skip names that start with a dot.
_UNFINISHED = ".lattisign-"
_PERMIT = "running"
# Seconds to wait for tasks to stop. One whose worker was killed never answers.
_PATIENCE = 10
_BLOCK = 8 << 20


def is_unfinished(base_name: str) -> bool:
    """Whether a file or folder is named as only an unfinished dataset's are."""
    return re.fullmatch(re.escape(_UNFINISHED) + "[0-9a-f]{32}", base_name) is not None


class Destination:
    """One run's hold on the folder that it writes."""

    def __init__(self, filesystem: Any, folder: str) -> None:
        self._filesystem = filesystem
        self._folder = folder
        self._staging = self.path(_UNFINISHED + uuid.uuid4().hex)
        self._permit = posixpath.join(self._staging, _PERMIT)

    def path(self, name: str) -> str:
        return posixpath.join(self._folder, name)

    def is_free_for(self, names: Iterable[str]) -> bool:
        """Whether it holds nothing but what an unfinished run over the same files left."""
        entries = self._list(self._folder)
        permits = [posixpath.join(entry.path, _PERMIT) for entry in entries if self._is_staging(entry)]
        replaceable = {*permits, *map(self.path, names)} if permits else set()
        files = (entry for entry in entries if entry.is_file)
        return all(file.path in replaceable or file.base_name.startswith(_UNFINISHED) for file in files)

    def begin(self, names: Iterable[str]) -> None:
        """Takes over from any earlier run, whose tasks may have outlived its client."""
        earlier = self._list(self._folder)
        self._filesystem.create_dir(self._staging)
        self._touch(self._permit)
        for entry in earlier:
            if self._is_staging(entry):
                self._delete_folder(entry.path)
            elif entry.is_file and entry.base_name.startswith(_UNFINISHED):
                self._delete(entry.path)
        self._delete_finished(names)

    def write(self, name: str, pieces: Iterable[bytes]) -> None:
        """Runs in a task. The file appears whole or not at all."""
        unfinished = posixpath.join(self._staging, _UNFINISHED + uuid.uuid4().hex)
        self._require_permit()
        try:
            # `abandon` waits for this file, and an object store does not list one that is still open.
            self._touch(unfinished)
            with self._create(unfinished) as stream:
                for piece in pieces:
                    self._require_permit()
                    stream.write(piece)
            self._require_permit()
            self._publish(unfinished, self.path(name))
        finally:
            self._delete(unfinished)

    def finish(self) -> None:
        self._require_permit()
        # On an object store, an earlier run's task brings its folder back as it stops.
        for entry in self._list(self._folder):
            if self._is_staging(entry) and not self._exists(posixpath.join(entry.path, _PERMIT)):
                self._delete_folder(entry.path)
        self._delete_folder(self._staging)

    def abandon(self, names: Iterable[str]) -> None:
        """Stops the tasks and removes what they wrote, unless another run has taken over."""
        if self._exists(self._permit):
            self._delete(self._permit)
            deadline = time.monotonic() + _PATIENCE
            while self._list(self._staging) and time.monotonic() < deadline:
                time.sleep(0.02)
            # Without its unfinished file, a late task has nothing to publish.
            for entry in self._list(self._staging):
                self._delete(entry.path)
            self._delete_finished(names)
        self._delete_folder(self._staging)

    def _require_permit(self) -> None:
        if not self._exists(self._permit):
            raise FileNotFoundError(
                f"{self._permit!r} is gone: this run was stopped, another has taken over its destination,"
                " or a worker does not share that folder"
            )

    def _publish(self, unfinished: str, target: str) -> None:
        self._filesystem.create_dir(posixpath.dirname(target))
        if self._filesystem.type_name in ("local", "hdfs"):
            self._filesystem.move(unfinished, target)
            return
        # Azure cannot move without a hierarchical namespace, and S3 neither moves nor copies over 5 GiB.
        for within_the_store in (self._filesystem.move, self._filesystem.copy_file):
            with suppress(OSError, NotImplementedError):
                within_the_store(unfinished, target)
                return
        # pyarrow cannot abort an upload, so nothing else that could fail may overlap it.
        with tempfile.TemporaryFile() as whole:
            with self._filesystem.open_input_stream(unfinished, compression=None) as stream:
                shutil.copyfileobj(stream, whole, _BLOCK)
            whole.seek(0)
            self._require_permit()
            with self._create(target) as stream:
                shutil.copyfileobj(whole, stream, _BLOCK)

    def _is_staging(self, entry: Any) -> bool:
        return (
            not entry.is_file and entry.path == self.path(entry.base_name) and is_unfinished(entry.base_name)
        )

    def _list(self, folder: str) -> list[Any]:
        selector = pa.fs.FileSelector(folder, allow_not_found=True, recursive=True)
        return list(self._filesystem.get_file_info(selector))

    def _exists(self, path: str) -> bool:
        return bool(self._filesystem.get_file_info(path).type != pa.fs.FileType.NotFound)

    def _create(self, path: str) -> Any:
        # pyarrow would otherwise compress a file whose name ends in .gz.
        return self._filesystem.open_output_stream(path, compression=None)

    def _touch(self, path: str) -> None:
        self._create(path).close()

    def _delete(self, path: str) -> None:
        with suppress(FileNotFoundError):
            self._filesystem.delete_file(path)

    def _delete_finished(self, names: Iterable[str]) -> None:
        for path in {entry.path for entry in self._list(self._folder)}.intersection(map(self.path, names)):
            self._delete(path)

    def _delete_folder(self, path: str) -> None:
        # A task may add or remove a file meanwhile, but only until it finds the permit gone.
        deadline = time.monotonic() + _PATIENCE
        while self._exists(path):
            try:
                self._filesystem.delete_dir(path)
                return
            except OSError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
