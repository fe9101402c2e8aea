"""COSE_Sign1 messages and COSE keys with ML-DSA (RFC 9964). `load` reads such a key, as it does any other.

>>> import lattisign
>>> key = lattisign.SigningKey.generate("ML-DSA-44")
>>> public = lattisign.VerifyingKey.load(key.verifying_key().to_cose_key())
>>> lattisign.cose.verify(public, lattisign.cose.sign(key, b"a reading"))
b'a reading'
"""

from collections.abc import Iterable

from ._native import KeySet, SigningKey, VerifyingKey, cose_sign, cose_verify, cose_verify_batch

__all__ = ["sign", "sign_batch", "verify", "verify_batch"]


def sign(
    key: SigningKey,
    payload: bytes,
    *,
    kid: bytes | None = None,
    external_data: bytes = b"",
    detached: bool = False,
    deterministic: bool = False,
) -> bytes:
    """The tagged message. Its "kid" is by default the key's thumbprint. A verifier must bring `external_data` too."""
    return cose_sign(key, [payload], kid, external_data, detached, deterministic, 1)[0]


def sign_batch(
    key: SigningKey,
    payloads: Iterable[bytes],
    *,
    kid: bytes | None = None,
    external_data: bytes = b"",
    detached: bool = False,
    deterministic: bool = False,
    threads: int = 1,
) -> list[bytes]:
    """The message for each payload, from an iterable or an Arrow column with no nulls."""
    return cose_sign(key, payloads, kid, external_data, detached, deterministic, threads)


def verify(
    key: VerifyingKey | KeySet, message: bytes, *, payload: bytes | None = None, external_data: bytes = b""
) -> bytes:
    """The payload of a valid message. Otherwise it raises InvalidSignature. Give `payload` just if it is detached."""
    return cose_verify(key, message, payload, external_data)


def verify_batch(
    key: VerifyingKey | KeySet, messages: Iterable[bytes], *, external_data: bytes = b""
) -> list[bytes | None]:
    """For each message, its payload, or None if it is not valid."""
    return cose_verify_batch(key, messages, external_data)
