"""Signs a partitioned Parquet dataset on a Dask cluster, and verifies the result."""

import tempfile
from pathlib import Path

import lattisign
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client
from lattisign.dask import sign_parquet, verify_parquet

# It keeps these signatures from passing for those of a token, a file or another dataset.
CONTEXT = b"example.com/events"


def main(folder: Path) -> None:
    events = pa.table({"day": [i % 4 for i in range(20_000)], "event": [f"event {i}" for i in range(20_000)]})
    pq.write_to_dataset(events, folder / "events", partition_cols=["day"])

    # Every worker must be able to read the key at this path.
    key, key_path = lattisign.SigningKey.generate("ML-DSA-65"), folder / "signer.key"
    key_path.touch(mode=0o600)
    key_path.write_bytes(key.to_pem())

    # For a real cluster, give its address.
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None):  # type: ignore[no-untyped-call]
        signed = sign_parquet(folder / "events", folder / "signed", key_path, column="event", context=CONTEXT)
        verified = verify_parquet(folder / "signed", key.verifying_key(), column="event", context=CONTEXT)
    print(f"Signed {signed} rows, and verified {verified}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
