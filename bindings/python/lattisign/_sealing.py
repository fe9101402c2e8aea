"""Sealing a Parquet dataset in a log, verifying it, and proving its rows."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from . import _shadowing
from ._comparing import Failure, compare
from ._dataset import Dataset, Location
from ._digesting import digest_file
from ._native import (
    Checkpoint,
    InvalidSignature,
    Log,
    LogKey,
    Policy,
    Proof,
    Reader,
    VerifierKey,
    digest_rows,
)
from ._seals import DIGEST_LEN, Seal, file_descriptor, seal_descriptor
from ._tasks import in_waves


class InvalidDataset(InvalidSignature):
    """The dataset differs from its seal. Each of `failures` is `(file, rows, how)`.

    `rows` is a range of rows that are "changed", "missing" or "extra". They count from 0 in the file as it is,
    but missing ones in the file as it was sealed. `rows` is None for a whole file that is "missing", "extra",
    "changed" so that no row is left to line the others up by, or "unreadable: " with the reason. It is None too for
    a file that is "widened": it has gained pandas' index or a partition as a column, without which the rows are compared.
    """

    def __init__(self, failures: list[Failure]) -> None:
        super().__init__(failures)
        self.failures = failures

    def __str__(self) -> str:
        name, rows, how = self.failures[0]
        if how == "widened":
            first = f"{name!r} has gained pandas' index or a partition as a column"
        elif rows is None:
            first = f"{name!r} is {how}"
        elif len(rows) == 1:
            first = f"row {rows[0]} of {name!r} is {how}"
        else:
            first = f"rows {rows[0]} to {rows[-1]} of {name!r} are {how}"
        others = len(self.failures) - 1
        return f"the dataset differs from its seal: {first}" + (f" (and {others} more)" if others else "")


def seal_parquet(
    source: Location,
    log: Location,
    key: LogKey,
    *,
    columns: Iterable[str] | None = None,
    witnesses: Policy | None = None,
) -> int:
    """Appends the digest of each row to the log in the folder `log`, under one signature. Returns the seal's index.

    It covers `columns`, or else all that each file has. The dataset is only read, and the key stays in this
    process. A run that stops adds nothing. `lattisign log init` or `Log.create` starts the log.
    """
    if not isinstance(key, LogKey):
        raise TypeError(f"key must be a lattisign.log.LogKey, not {type(key).__name__}")
    if isinstance(columns, str | bytes):
        raise TypeError("columns must be many, not one name: put it in a list")
    chosen = None if columns is None else sorted(set(columns))
    if chosen == []:
        raise ValueError("columns is empty: name some, or pass None for all")
    if "://" in os.fspath(log):
        raise ValueError("log must be a local folder, not a URL")
    if Path(log).resolve().is_relative_to(Path(source).resolve()):
        raise ValueError("the log's folder is inside the dataset: put it elsewhere")
    dataset = _checked(source)

    with Log.open(log, key, witnesses=witnesses) as writer:
        if writer.digests:
            raise ValueError("a log of digests cannot keep the files' names: use an ordinary log")
        start = writer._stage([])
        for name, digests in in_waves(partial(digest_file, dataset.filesystem, chosen), dataset.files):
            rows = len(digests) // DIGEST_LEN
            writer._stage([file_descriptor(name, rows)])
            writer._stage(pa.Array.from_buffers(pa.binary(DIGEST_LEN), rows, [None, pa.py_buffer(digests)]))
        return writer.append([seal_descriptor(chosen, start)]).start


def verify_sealed_parquet(source: Location, reader: Reader, *, seal: int | None = None) -> int:
    """Returns the number of rows if the dataset is just as it was sealed, and otherwise raises InvalidDataset.

    `seal` is what `seal_parquet` returned. The default is the log's latest.
    """
    sealed = Seal(reader, seal)
    if failures := compare(_checked(source), sealed):
        raise InvalidDataset(failures)
    return sum(map(len, sealed.files.values()))


def prove_row(reader: Reader, file: str | os.PathLike[str], index: int, *, seal: int | None = None) -> Proof:
    """The proof of the row at `index`, which counts from 0 in the file with this path in the dataset. It reads only the log."""
    file = file if isinstance(file, str) else Path(file).as_posix()
    rows = Seal(reader, seal).files.get(file)
    if rows is None:
        raise ValueError(f"the seal has no file {file!r}")
    if not 0 <= index < len(rows):
        raise ValueError(f"{file!r} has no row {index}: it was sealed with {len(rows)}")
    return reader.prove(rows[index])


def verify_row(proof: Proof, policy: Policy | VerifierKey, row: Any) -> Checkpoint:
    """Returns the checkpoint that meets the policy and covers the row, or raises InvalidSignature.

    `row` has just the sealed columns, as a dict or as an Arrow table of one row. Give a table if it holds
    a map, nanoseconds, or an integer of 2**63 or more, since pyarrow infers a dict's types. Read it from its own file
    with pyarrow: a dataset adds the partitions' columns, and pandas turns a null into NaN.
    """
    if not isinstance(proof, Proof):
        raise TypeError(f"proof must be a lattisign.log.Proof, not {type(proof).__name__}")
    try:
        table = pa.Table.from_pylist([row]) if isinstance(row, Mapping) else pa.table(row)
        table.validate(full=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError) as error:
        raise ValueError(f"cannot read the row: {error}; pass an Arrow table of one row") from error
    if table.num_rows != 1:
        raise ValueError(f"a proof is of one row, not {table.num_rows}")
    return proof.verify(policy, digest_rows(table))


def _checked(source: Location) -> Dataset:
    dataset = Dataset(source)
    dataset.require_true_summaries()
    for summary in dataset.summaries:
        for column in summary.file.schema_arrow.names:
            _shadowing.require_unshadowed(summary.file, summary.path, column)
    return dataset
