"""Finding a dataset's files, and refusing one in which some reader would find other rows.

pyarrow skips names that start with _ or a dot. Dask, Polars and DuckDB each take some of them, whatever
their extension, and Dask takes what a summary such as `_metadata` lists.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq

from ._destination import is_unfinished
from ._footer import MAGIC

Location = str | os.PathLike[str]

# The second is for encrypted files.
_MAGICS = (MAGIC, b"PARE")
# The magic at each end of a file, and the footer's length.
_FRAME = 12


def resolve(location: Location) -> tuple[Any, str]:
    text = os.fspath(location)
    if "://" in text:
        filesystem, path = pa.fs.FileSystem.from_uri(text)
        return filesystem, path.rstrip("/") or path
    return pa.fs.LocalFileSystem(), Path(text).absolute().as_posix()


@contextmanager
def open_parquet(filesystem: Any, path: str) -> Iterator[tuple[Any, Any]]:
    """The open stream, and pyarrow's reader of it."""
    with filesystem.open_input_file(path) as stream:
        try:
            file = pq.ParquetFile(stream)
        except (OSError, pa.ArrowException) as error:
            raise type(error)(f"cannot read {path!r} as Parquet: {error}") from error
        yield stream, file


class Dataset:
    """`files` has the path of each data file, by its name within the dataset."""

    def __init__(self, source: Location) -> None:
        self.filesystem, root = resolve(source)
        self.files: dict[str, str] = {}
        self.summaries: list[_Summary] = []
        if self.filesystem.get_file_info(root).is_file:
            self.files[posixpath.basename(root)] = root
            return

        candidates = {}
        entries = self.filesystem.get_file_info(pa.fs.FileSelector(root, recursive=True))
        for entry in sorted(entries, key=lambda entry: entry.path):
            name = entry.path.removeprefix(root).lstrip("/")
            if is_unfinished(entry.base_name):
                raise ValueError(f"{entry.path!r} is from a signing run that has not finished: sign again")
            if not entry.is_file:
                continue
            is_hidden = any(part.startswith(("_", ".")) for part in name.split("/"))
            if not is_hidden:
                self.files[name] = entry.path
            if is_hidden or name.endswith("_metadata"):
                candidates[entry.path] = is_hidden
        if not self.files:
            raise FileNotFoundError(f"{os.fspath(source)!r} has no Parquet files")
        # Spark leaves a hidden file for each data file, and an object store is slow to answer.
        with ThreadPoolExecutor() as pool:
            self.summaries = list(filter(None, pool.map(self._summary, candidates, candidates.values())))

        paths = set(self.files.values())
        for summary in self.summaries:
            for path in summary.row_groups.keys() - paths:
                if self.filesystem.get_file_info(path).is_file:
                    raise ValueError(f"{summary.path!r} lists {path!r}, which is no data file of the dataset")

    def require_true_summaries(self) -> None:
        """Dask trusts a summary, rather than a file's footer, for where each column's values lie."""
        paths = set(self.files.values())

        def require_true(summary: _Summary, path: str) -> None:
            if path in paths:
                with open_parquet(self.filesystem, path) as (_, file):
                    layouts = [_layout(group) for group in _row_groups(file)]
                    if layouts == summary.row_groups[path] and file.schema.equals(summary.file.schema):
                        return
            raise ValueError(f"{summary.path!r} is wrong about {path!r}: write it again or remove it")

        with ThreadPoolExecutor() as pool:
            for summary in self.summaries:
                list(pool.map(require_true, [summary] * len(summary.row_groups), summary.row_groups))

    def _summary(self, path: str, is_hidden: bool) -> "_Summary | None":
        refusal = ValueError(f"only some readers take {path!r} for data: rename or remove it")
        if path.endswith(".parquet"):
            raise refusal
        if not self._looks_like_parquet(path):
            return None
        try:
            with open_parquet(self.filesystem, path) as (stream, file):
                has_body = stream.size() > file.metadata.serialized_size + _FRAME
        except (OSError, pa.ArrowException) as error:
            raise refusal from error
        summary = _Summary(path, file)
        if not is_hidden and list(summary.row_groups) == [path]:
            return None
        # Polars and DuckDB look for the rows in the file itself, whichever file it names.
        if path in summary.row_groups or (summary.row_groups and has_body):
            raise refusal
        return summary

    def _looks_like_parquet(self, path: str) -> bool:
        # Readers look only at the end, which a file that is still being written lacks.
        with self.filesystem.open_input_file(path) as stream:
            size = stream.size()
            return size >= _FRAME and any(stream.read_at(4, offset) in _MAGICS for offset in (0, size - 4))


class _Summary:
    """A footer without rows of its own. `row_groups` has the layouts that it lists, by their file's path."""

    def __init__(self, path: str, file: Any) -> None:
        self.path = path
        self.file = file
        self.row_groups: dict[str, list[Any]] = defaultdict(list)
        for group in _row_groups(file):
            for listed in {chunk.file_path for chunk in _chunks(group)}:
                self.row_groups[self._locate(listed) if listed else path].append(_layout(group))

    def _locate(self, listed: str) -> str:
        # As in pyarrow, every path is relative. ".." stays, since after a symbolic link it can lead anywhere.
        return posixpath.join(posixpath.dirname(self.path), PurePosixPath(f"./{listed}"))


def _row_groups(file: Any) -> Iterator[Any]:
    metadata = file.metadata
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return (group for group in groups if group.num_rows or any(chunk.num_values for chunk in _chunks(group)))


def _chunks(group: Any) -> Iterator[Any]:
    return map(group.column, range(group.num_columns))


def _layout(group: Any) -> tuple[int, list[Any]]:
    return group.num_rows, [
        (
            chunk.dictionary_page_offset,
            chunk.data_page_offset,
            chunk.total_compressed_size,
            chunk.num_values,
            chunk.compression,
        )
        for chunk in _chunks(group)
    ]
