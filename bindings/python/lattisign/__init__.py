"""ML-DSA (FIPS 204) for those who sign and verify many messages under one key.

>>> import lattisign
>>> key = lattisign.SigningKey.generate("ML-DSA-65")
>>> signatures = key.sign_batch([b"first", b"second"])
>>> list(key.verifying_key().verify_batch([b"first", b"altered"], signatures))
[True, False]

`log` keeps a tamper-evident log. `lines` signs text files, `manifest` folders, and `jws` and `jwt` tokens.
`pki` issues certificates, and `cms` and `cose` sign in those envelopes. `mlwr` and `compact` are research schemes.
Import `lattisign.dask` and `lattisign.pyjwt` by name: they need those packages.
"""

from . import cms, compact, cose, jws, jwt, lines, log, manifest, mlwr, pki
from ._native import (
    VERSION,
    Hasher,
    InvalidSignature,
    KeySet,
    SignatureArray,
    SigningKey,
    Verdicts,
    VerifyingKey,
    backend,
    verify_batch_multi_key,
)
from ._refused import Refused

__version__ = VERSION
del VERSION

__all__ = [
    "Hasher",
    "InvalidSignature",
    "KeySet",
    "Refused",
    "SignatureArray",
    "SigningKey",
    "Verdicts",
    "VerifyingKey",
    "backend",
    "cms",
    "compact",
    "cose",
    "jws",
    "jwt",
    "lines",
    "log",
    "manifest",
    "mlwr",
    "pki",
    "verify_batch_multi_key",
]
