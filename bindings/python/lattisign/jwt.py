"""JSON Web Tokens with ML-DSA, singly and in batches, with their expiry, issuer and audience checked.

>>> import lattisign
>>> key = lattisign.SigningKey.generate("ML-DSA-44")
>>> token = lattisign.jwt.sign(key, {"sub": "a"}, audience="shop", expires_in=900)
>>> lattisign.jwt.verify(key.verifying_key(), token, audience="shop")["sub"]
'a'
"""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from ._native import InvalidSignature, KeySet, PublishedKeys, SigningKey, VerifyingKey, jwt_sign, jwt_verify
from ._refused import Refused

__all__ = ["ExpiredToken", "PublishedKeys", "sign", "sign_batch", "verify", "verify_batch"]

_Claims = Mapping[str, Any] | str | bytes
_Names = str | Iterable[str] | None
_Keys = VerifyingKey | KeySet | PublishedKeys
_Span = float | timedelta


class ExpiredToken(InvalidSignature):
    """A token is well signed and meant for you, but its "exp" has passed."""


def sign(
    key: SigningKey,
    claims: _Claims,
    *,
    issuer: str | None = None,
    audience: _Names = None,
    expires_in: _Span | None = None,
    kid: str | None = None,
    typ: str | None = None,
    deterministic: bool = False,
    verify_after_signing: bool = False,
) -> str:
    """The token of a dict or a JSON object, with "iat" and the claims asked for. `expires_in` is in seconds."""
    return sign_batch(
        key,
        [claims],
        issuer=issuer,
        audience=audience,
        expires_in=expires_in,
        kid=kid,
        typ=typ,
        deterministic=deterministic,
        verify_after_signing=verify_after_signing,
    )[0]


def sign_batch(
    key: SigningKey,
    claims: Iterable[_Claims],
    *,
    issuer: str | None = None,
    audience: _Names = None,
    expires_in: _Span | None = None,
    kid: str | None = None,
    typ: str | None = None,
    deterministic: bool = False,
    verify_after_signing: bool = False,
    threads: int = 1,
) -> list[str]:
    """The token of each dict or JSON object, sooner than a loop would give it."""
    if isinstance(claims, Mapping | str | bytes):
        raise TypeError("claims must be many, not one: put it in a list, or use sign")
    lifetime = None if expires_in is None else _span("expires_in", expires_in)
    texts = [_text(each) for each in claims]
    audiences = _listed("audience", audience)
    return jwt_sign(
        key, texts, issuer, audiences, lifetime, kid, typ, deterministic, verify_after_signing, threads
    )


def verify(
    key: _Keys,
    token: str | bytes,
    *,
    issuer: _Names = None,
    audience: _Names = None,
    typ: str | None = None,
    leeway: _Span = 0,
    allow_no_expiry: bool = False,
) -> dict[str, Any]:
    """The claims of a valid token. Otherwise it raises InvalidSignature, or its subclass ExpiredToken.

    Without `audience`, a token that has one fails. Without `issuer`, any will do.
    """
    [result] = verify_batch(
        key,
        [token],
        issuer=issuer,
        audience=audience,
        typ=typ,
        leeway=leeway,
        allow_no_expiry=allow_no_expiry,
    )
    if isinstance(result, Refused):
        raise (ExpiredToken if result.is_expired else InvalidSignature)(result.reason)
    return result


def verify_batch(
    key: _Keys,
    tokens: Iterable[str | bytes],
    *,
    issuer: _Names = None,
    audience: _Names = None,
    typ: str | None = None,
    leeway: _Span = 0,
    allow_no_expiry: bool = False,
    threads: int = 1,
) -> list[dict[str, Any] | Refused]:
    """For each token of an iterable or an Arrow column, its claims or why it is refused. Look at each."""
    issuers = _listed("issuer", issuer)
    audiences = _listed("audience", audience)
    verdicts = jwt_verify(
        key, tokens, issuers, audiences, typ, _span("leeway", leeway), allow_no_expiry, threads
    )
    return [_claims(text) if kind == "valid" else Refused(text, kind == "expired") for kind, text in verdicts]


def _claims(text: str) -> dict[str, Any] | Refused:
    try:
        return dict(json.loads(text))
    except (ValueError, RecursionError) as error:
        return Refused(f"Python cannot read the token's claims: {error}")


def _text(claims: _Claims) -> str | bytes:
    if not isinstance(claims, Mapping):
        return claims
    plain = dict(claims)
    for name in ["exp", "nbf", "iat"]:
        if isinstance(time := plain.get(name), datetime):
            if time.tzinfo is None:
                raise ValueError(f"{name!r} is a datetime with no time zone")
            plain[name] = int(time.timestamp())
    return json.dumps(plain, separators=(",", ":"), allow_nan=False)


def _listed(parameter: str, names: _Names) -> list[str]:
    if names is None:
        return []
    # An empty list would otherwise turn the check off.
    if not (listed := [names] if isinstance(names, str) else list(names)):
        raise ValueError(f"{parameter} is empty: name some, or pass None")
    return listed


def _span(parameter: str, span: _Span) -> timedelta:
    if isinstance(span, str):
        raise TypeError(f"{parameter} is a number of seconds or a timedelta, and no text")
    span = span if isinstance(span, timedelta) else timedelta(seconds=span)
    if span < timedelta():
        raise ValueError(f"{parameter} is negative")
    return span
