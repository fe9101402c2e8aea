"""How a dataset differs from its seal."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from . import _shadowing
from ._dataset import Dataset, open_parquet
from ._digesting import digest_file, digests_or_fault
from ._native import differing_runs
from ._seals import DIGEST_LEN, Seal
from ._tasks import in_waves

Failure = tuple[str, range | None, str]


def compare(dataset: Dataset, seal: Seal) -> list[Failure]:
    missing = seal.files.keys() - dataset.files
    extra = dataset.files.keys() - seal.files
    failures: list[Failure] = [(name, None, "missing") for name in missing]
    failures += [(name, None, "extra") for name in extra]
    renamed = _pair_by_folder(missing, extra)
    known = {name: path for name, path in dataset.files.items() if name in seal.files or name in renamed}
    for name, found in in_waves(partial(digests_or_fault, dataset.filesystem, seal.columns), known):
        if isinstance(found, str):
            failures += [] if name in renamed else [(name, None, f"unreadable: {found}")]
            continue
        old_name = renamed.get(name, name)
        sealed = seal.digests(old_name)
        if sealed == found:
            continue
        runs, is_widened = _line_up(dataset, seal, name, sealed, found)
        if is_widened:
            failures.append((name, None, "widened"))
        if runs is not None:
            failures += _differences(old_name, name, runs)
        elif name not in renamed:
            rows = range(len(found) // DIGEST_LEN) if len(sealed) == len(found) else None
            failures.append((name, rows, "changed"))
    return sorted(failures, key=lambda failure: failure[0])


def _pair_by_folder(missing: Iterable[str], extra: Iterable[str]) -> dict[str, str]:
    """The old name of each file that alone replaced another. Writers name a rewritten partition at random."""
    folders: defaultdict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate([missing, extra]):
        for name in names:
            folders[posixpath.dirname(name)][side].append(name)
    return {new[0]: old[0] for old, new in folders.values() if len(old) == len(new) == 1}


def _line_up(
    dataset: Dataset, seal: Seal, name: str, sealed: bytes, found: bytes
) -> tuple[list[list[int]] | None, bool]:
    """The runs that differ, or None if no row is shared; and whether columns were left out to find them."""
    runs = _shared_runs(sealed, found)
    if runs is None and seal.columns is None:
        for bare in _digests_without_additions(dataset, name):
            if (runs := _shared_runs(sealed, bare)) is not None:
                return runs, True
    return runs, False


def _shared_runs(sealed: bytes, found: bytes) -> list[list[int]] | None:
    runs = differing_runs(sealed, found)
    whole = [0, len(sealed) // DIGEST_LEN, 0, len(found) // DIGEST_LEN]
    return None if sealed and found and runs == [whole] else runs


def _digests_without_additions(dataset: Dataset, name: str) -> Iterator[bytes]:
    """pandas may store its index and the partitions as columns, and that changes every row's digest."""
    path = dataset.files[name]
    with open_parquet(dataset.filesystem, path) as (_, file):
        names = file.schema_arrow.names
    unindexed = [column for column in names if not column.startswith("__index_level_")]
    unpartitioned = [column for column in unindexed if not _shadowing.partitions(name, column)]
    for fewer, more in [(unindexed, names), (unpartitioned, unindexed)]:
        if 0 < len(fewer) < len(more):
            yield digest_file(dataset.filesystem, fewer, name, path)


def _differences(old_name: str, name: str, runs: list[list[int]]) -> Iterator[Failure]:
    for old_start, old_stop, new_start, new_stop in runs:
        old = range(old_start, old_stop)
        new = range(new_start, new_stop)
        kinds = [
            (name, new[: len(old)], "changed"),
            (old_name, old[len(new) :], "missing"),
            (name, new[len(old) :], "extra"),
        ]
        yield from (kind for kind in kinds if kind[1])
