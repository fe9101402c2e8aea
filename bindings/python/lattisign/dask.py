"""Signing and verifying a Parquet dataset on Dask, with one task for each file.

Tasks run on the current `distributed.Client`, or else on local threads. Each holds one row group of its file
at a time. A dataset is a folder, which may be partitioned, or a URI that pyarrow opens.
"""

import codecs
import os
import posixpath
import re
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.dataset
import pyarrow.fs
import pyarrow.parquet as pq
from dask.base import compute
from dask.delayed import delayed

from ._native import InvalidSignature, SigningKey, VerifyingKey

__all__ = ["InvalidRows", "sign_parquet", "verify_parquet"]

_Location = str | os.PathLike[str]
_T = TypeVar("_T")

# Rows in memory at once, and in a row group of the output. Their signatures take 20 to 38 MB.
_BATCH = 8192
# Readers of a dataset skip names that start with a dot.
_UNFINISHED = ".lattisign-"
# PEM, a JWK or a hex seed.
_KEY_TEXT = re.compile(r'PRIVATE KEY-----|"priv"|^[0-9a-fA-F]{64}$')


class InvalidRows(InvalidSignature):
    """Some rows do not verify. `failures` gives their indices in each file, by its path in the dataset."""

    def __init__(self, failures: dict[str, list[int]]) -> None:
        super().__init__(failures)
        self.failures = failures

    def __str__(self) -> str:
        name, rows = next(iter(self.failures.items()))
        count = sum(map(len, self.failures.values()))
        return f"{count} of the rows failed; the first is row {rows[0]} of {name!r}"


def sign_parquet(
    source: _Location,
    destination: _Location,
    key_path: _Location,
    *,
    column: str,
    signature_column: str = "signature",
    context: bytes = b"",
    passphrase_path: _Location | None = None,
    verify_after_signing: bool = False,
) -> int:
    """Copies a dataset to an empty `destination`, with the signature of each row's `column` added.

    Each worker reads the key, and any passphrase, from these paths: no secret travels. A file appears
    whole or not at all, so a task that is run again does no harm. Returns the number of rows.
    """
    if not isinstance(key_path, str | os.PathLike) or _KEY_TEXT.search(str(key_path)):
        raise TypeError("key_path must be the path of a key file that the workers can read, not the key")
    (reading, files), (writing, folder) = _files(source), _resolve(destination)

    def contents() -> list[Any]:
        return list(writing.get_file_info(pa.fs.FileSelector(folder, allow_not_found=True, recursive=True)))

    def sign_file(name: str, path: str) -> tuple[int, str]:
        key = SigningKey.load(Path(key_path), _first_line(passphrase_path) if passphrase_path else None)
        target = posixpath.join(folder, name)
        unfinished = posixpath.join(posixpath.dirname(target), _UNFINISHED + uuid.uuid4().hex)
        writing.create_dir(posixpath.dirname(target))
        with pq.ParquetFile(path, filesystem=reading) as file:
            _require_columns(file, name, [column])
            try:
                key.sign_batch(pa.nulls(0, file.schema_arrow.field(column).type))
            except TypeError as error:
                raise TypeError(f"column {column!r} of {name!r}: {error}") from None
            if signature_column in file.schema_arrow.names:
                raise ValueError(f"{name!r} already has a column {signature_column!r}")
            field = pa.field(signature_column, pa.large_binary())
            # Signatures are random, and too long to be worth a minimum and a maximum.
            others = [leaf.path for leaf in file.schema]
            options = {
                "compression": dict.fromkeys(others, "snappy"),
                "use_dictionary": others,
                "write_statistics": others,
            }
            with pq.ParquetWriter(unfinished, file.schema_arrow.append(field), writing, **options) as writer:
                for batch in _batches(file, None):
                    signed = key.sign_batch(batch[column], context, verify_after_signing=verify_after_signing)
                    writer.write_batch(batch.append_column(field, signed))
            writing.move(unfinished, target)
            return file.metadata.num_rows, key.verifying_key().fingerprint

    if any(entry.is_file for entry in contents()):
        raise FileExistsError(f"{os.fspath(destination)!r} is not empty")
    try:
        results = _for_each(sign_file, files)
    finally:
        for entry in contents():
            if entry.base_name.startswith(_UNFINISHED):
                writing.delete_file(entry.path)
    if len({fingerprint for _, fingerprint in results}) > 1:
        raise ValueError(f"the workers found different keys at {os.fspath(key_path)!r}")
    return sum(rows for rows, _ in results)


def verify_parquet(
    source: _Location,
    key: VerifyingKey,
    *,
    column: str,
    signature_column: str = "signature",
    context: bytes = b"",
) -> int:
    """Returns the number of rows if each verifies, and otherwise raises InvalidRows.

    A null never verifies, and a dataset of no rows is an error. Nothing shows that a row is missing.
    """
    if not isinstance(key, VerifyingKey):
        raise TypeError(f"key must be a VerifyingKey, not {type(key).__name__}")
    reading, files = _files(source)

    def verify_file(name: str, path: str) -> tuple[int, list[int]]:
        rows, failures = 0, []
        with pq.ParquetFile(path, filesystem=reading) as file:
            _require_columns(file, name, [column, signature_column])
            for batch in _batches(file, [column, signature_column]):
                verdicts = key.verify_batch(batch[column], batch[signature_column], context)
                failures += [rows + index for index in verdicts.failures()]
                rows += len(verdicts)
        return rows, failures

    results = _for_each(verify_file, files)
    if failures := {name: failed for name, (_, failed) in zip(files, results, strict=True) if failed}:
        raise InvalidRows(failures)
    if not (total := sum(rows for rows, _ in results)):
        raise ValueError(f"{os.fspath(source)!r} has no rows to verify")
    return total


def _first_line(path: _Location) -> bytes:
    return Path(path).read_bytes().removeprefix(codecs.BOM_UTF8).split(b"\n")[0].removesuffix(b"\r")


def _resolve(location: _Location) -> tuple[Any, str]:
    text = os.fspath(location)
    if "://" in text:
        filesystem, path = pa.fs.FileSystem.from_uri(text)
        return filesystem, path
    return pa.fs.LocalFileSystem(), Path(text).absolute().as_posix()


def _files(source: _Location) -> tuple[Any, dict[str, str]]:
    """The file system, and the path of each file by its name within the dataset."""
    filesystem, root = _resolve(source)
    paths = pa.dataset.dataset(root, filesystem=filesystem, format="parquet").files
    if not paths:
        raise FileNotFoundError(f"{os.fspath(source)!r} has no Parquet files")
    # pyarrow skips names that start with _ or a dot, but other readers would take their rows unchecked.
    if paths != [root]:
        entries = filesystem.get_file_info(pa.fs.FileSelector(root, recursive=True))
        found = {entry.path for entry in entries if entry.is_file and entry.extension == "parquet"}
        if skipped := found.difference(paths):
            raise ValueError(f"only some readers take {min(skipped)!r} for data: rename or remove it")
    folder = posixpath.dirname(root) if paths == [root] else root
    return filesystem, {posixpath.relpath(path, folder): path for path in paths}


def _for_each(task: Callable[[str, str], _T], files: dict[str, str]) -> list[_T]:
    delayed_task = delayed(task, pure=False)
    return list(compute(*(delayed_task(name, path) for name, path in files.items())))  # type: ignore[no-untyped-call]


def _require_columns(file: Any, name: str, columns: list[str]) -> None:
    for column in columns:
        if column not in file.schema_arrow.names:
            raise ValueError(f"{name!r} has no column {column!r}")


def _batches(file: Any, columns: list[str] | None) -> Iterator[Any]:
    # One row group at a time, or the reader would hold all that it has read.
    for group in range(file.num_row_groups):
        yield from file.iter_batches(_BATCH, [group], columns, use_threads=False)
