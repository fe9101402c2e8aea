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
from jwt.algorithms import Algorithm, get_default_algorithms
from jwt.utils import base64url_encode

from ._native import InvalidSignature, KeySet, SigningKey, VerifyingKey, jws_verify

__all__ = ["register"]

_Key = SigningKey | VerifyingKey | KeySet


def register(jws: jwt.PyJWS | jwt.PyJWT | None = None, *, verify_after_signing: bool = False) -> None:
    """Registers ML-DSA-44, -65 and -87 with one `PyJWS` or `PyJWT` object, or else with PyJWT's
    functions and all the objects that it makes from now on, `PyJWK` among them.

    A key may be ours, `cryptography`'s, or PEM or JWK text. Ours is fastest, since it is already prepared.
    In a KeySet, or a JWK set of several keys, the token's "kid" picks the key.
    """
    ours = {name: _MlDsa(name, verify_after_signing) for name in ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"]}
    if jws is None:
        # PyJWT has no hook for its defaults.
        for module in (jwt.api_jws, jwt.api_jwk):
            vars(module)["get_default_algorithms"] = lambda: get_default_algorithms() | ours
    # Before 2.11, every PyJWT object shared the module's registry.
    registry: Any = jws if isinstance(jws, jwt.PyJWS) else getattr(jws, "_jws", jwt)
    for name, algorithm in ours.items():
        with contextlib.suppress(KeyError):
            registry.unregister_algorithm(name)
        registry.register_algorithm(name, algorithm)


def _load(key: Any) -> _Key:
    if isinstance(key, _Key):
        return key
    if hasattr(key, "private_bytes_raw"):
        return SigningKey.from_cryptography(key)
    if hasattr(key, "public_bytes_raw"):
        return VerifyingKey.from_cryptography(key)
    data = json.dumps(key) if isinstance(key, dict) else key
    with contextlib.suppress(ValueError):
        return SigningKey.load(data)
    keys = KeySet.load(data)
    distinct = {public for _, public in keys.items()}
    return distinct.pop() if len(distinct) == 1 else keys


class _MlDsa(Algorithm):
    def __init__(self, name: str, verify_after_signing: bool) -> None:
        self._name = name
        self._verify_after_signing = verify_after_signing

    def prepare_key(self, key: Any) -> _Key:
        prepared = self.from_jwk(key)
        if not isinstance(prepared, KeySet) and prepared.algorithm != self._name:
            raise jwt.InvalidKeyError(f"the key is of {prepared.algorithm}, not {self._name}")
        return prepared

    def sign(self, msg: bytes, key: _Key) -> bytes:
        if not isinstance(key, SigningKey):
            raise jwt.InvalidKeyError("signing needs the private key")
        return key.sign(msg, verify_after_signing=self._verify_after_signing)

    def verify(self, msg: bytes, key: _Key, sig: bytes) -> bool:
        if isinstance(key, KeySet):
            try:
                jws_verify(key, msg + b"." + base64url_encode(sig))
            except InvalidSignature as error:
                raise jwt.InvalidSignatureError(str(error)) from None
            return True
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
        key = _MlDsa.from_jwk(key_obj)
        if isinstance(key, KeySet):
            raise jwt.InvalidKeyError("a set of keys is no one JWK")
        text = key.to_jwk()
        return dict(json.loads(text)) if as_dict else text

    @staticmethod
    def from_jwk(jwk: Any) -> _Key:
        try:
            return _load(jwk)
        except (TypeError, ValueError) as error:
            raise jwt.InvalidKeyError(str(error)) from None
