"""The digests of a Parquet file's rows."""

from typing import Any

import pyarrow as pa

from . import _shadowing
from ._copying import batches
from ._dataset import open_parquet
from ._native import digest_rows
from ._seals import DIGEST_LEN


def digest_file(filesystem: Any, columns: list[str] | None, name: str, path: str) -> bytes:
    with open_parquet(filesystem, path) as (_, file):
        covered = columns or file.schema_arrow.names
        for column in covered:
            _shadowing.require_column(file, name, column)
            _shadowing.require_unshadowed(file, name, column)
            # The folders within the dataset are sealed, as part of the name.
            _shadowing.require_no_partition(path.removesuffix(name), column)
        # pyarrow takes "a.b" to ask for a member of the struct "a" too.
        digests = b"".join(digest_rows(batch.select(covered)) for batch in batches(file, columns))
        for column in covered:
            _shadowing.require_row_count(file, name, column, len(digests) // DIGEST_LEN)
    return digests


def digests_or_fault(filesystem: Any, columns: list[str] | None, name: str, path: str) -> bytes | str:
    try:
        return digest_file(filesystem, columns, name, path)
    except MemoryError:
        # pyarrow's is an ArrowException too, and no fault of the file.
        raise
    except (OSError, TypeError, ValueError, pa.ArrowException) as error:
        return str(error)
