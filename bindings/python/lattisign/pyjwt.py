"""ML-DSA for PyJWT.

>>> import jwt, lattisign.pyjwt
>>> lattisign.pyjwt.register()
>>> key = lattisign.SigningKey.generate("ML-DSA-44")
>>> token = jwt.encode({"sub": "a"}, key, algorithm="ML-DSA-44")
>>> jwt.decode(token, key.verifying_key(), algorithms=["ML-DSA-44"])
{'sub': 'a'}
"""

import contextlib
import json
from typing import Any, Literal, overload

import jwt
from jwt.algorithms import Algorithm

from ._native import InvalidSignature, SigningKey, VerifyingKey

__all__ = ["register"]

_Key = SigningKey | VerifyingKey


def register(jws: jwt.PyJWS | None = None) -> None:
    """Registers ML-DSA-44, -65 and -87 with PyJWT, or with one `PyJWS` object.

    A key may be ours, `cryptography`'s, or PEM or JWK text. Ours is fastest, since it is already prepared.
    """
    registry = jws or jwt
    for name in ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"]:
        with contextlib.suppress(KeyError):
            registry.unregister_algorithm(name)
        registry.register_algorithm(name, _MlDsa(name))


def _load(key: Any) -> _Key:
    if isinstance(key, _Key):
        return key
    if hasattr(key, "private_bytes_raw"):
        return SigningKey.from_cryptography(key)
    if hasattr(key, "public_bytes_raw"):
        return VerifyingKey.from_cryptography(key)
    data = json.dumps(key) if isinstance(key, dict) else key
    try:
        return SigningKey.load(data)
    except ValueError:
        return VerifyingKey.load(data)


class _MlDsa(Algorithm):
    def __init__(self, name: str) -> None:
        self._name = name

    def prepare_key(self, key: Any) -> _Key:
        prepared = self.from_jwk(key)
        if prepared.algorithm != self._name:
            raise jwt.InvalidKeyError(f"the key is of {prepared.algorithm}, not {self._name}")
        return prepared

    def sign(self, msg: bytes, key: _Key) -> bytes:
        if not isinstance(key, SigningKey):
            raise jwt.InvalidKeyError("signing needs the private key")
        return key.sign(msg)

    def verify(self, msg: bytes, key: _Key, sig: bytes) -> bool:
        try:
            (key.verifying_key() if isinstance(key, SigningKey) else key).verify(msg, sig)
        except InvalidSignature:
            return False
        return True

    @overload
    @staticmethod
    def to_jwk(key_obj: Any, as_dict: Literal[True]) -> dict[str, Any]: ...
    @overload
    @staticmethod
    def to_jwk(key_obj: Any, as_dict: Literal[False] = False) -> str: ...
    @staticmethod
    def to_jwk(key_obj: Any, as_dict: bool = False) -> dict[str, Any] | str:
        text = _MlDsa.from_jwk(key_obj).to_jwk()
        return dict(json.loads(text)) if as_dict else text

    @staticmethod
    def from_jwk(jwk: Any) -> _Key:
        try:
            return _load(jwk)
        except (TypeError, ValueError) as error:
            raise jwt.InvalidKeyError(str(error)) from None
