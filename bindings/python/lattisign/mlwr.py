"""Encryption with MLWR, a research design that has had no outside review.

`encrypt` and `decrypt` pair it with X25519, in the age format. Never depend on the bare KEM alone.

>>> from lattisign import mlwr
>>> identity = mlwr.Identity.generate()
>>> mlwr.decrypt([identity], mlwr.encrypt([identity.recipient()], b"for your eyes"))
b'for your eyes'
"""

from ._native import (
    DecapsulationKey,
    DecryptionError,
    EncapsulationKey,
    Identity,
    Recipient,
    decrypt,
    decrypt_stream,
    encrypt,
    encrypt_stream,
)

__all__ = [
    "DecapsulationKey",
    "DecryptionError",
    "EncapsulationKey",
    "Identity",
    "Recipient",
    "decrypt",
    "decrypt_stream",
    "encrypt",
    "encrypt_stream",
]
