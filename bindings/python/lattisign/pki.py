"""X.509 certificates with ML-DSA, issued in batches.

They come out as PEM, in bytes. They go in as PEM or DER, or as a `pathlib.Path`.

>>> import lattisign
>>> from lattisign import pki
>>> ca_key, key = (lattisign.SigningKey.generate("ML-DSA-65") for _ in range(2))
>>> root = pki.make_root(ca_key, "Example Root")
>>> request = pki.make_request(key, "web", dns=["example.com"])
>>> [certificate] = pki.issue_batch(ca_key, root, [request], "server")
>>> pki.Trust(root).verify(certificate, host="example.com") == [certificate, root]
True
"""

import os
from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Literal

from ._native import SigningKey, Trust, pki_issue, pki_request, pki_revoke, pki_root
from ._refused import Refused

__all__ = ["Trust", "issue_batch", "make_request", "make_root", "revoke"]

_File = bytes | str | os.PathLike[str]
_Files = _File | list[_File] | tuple[_File, ...]


def make_root(key: SigningKey, subject: str, *, days: int = 3650) -> bytes:
    """A root CA's certificate. `subject` is a common name, or such as "CN=a,O=Example,C=US"."""
    return pki_root(key, subject, days)


def make_request(
    key: SigningKey,
    subject: str,
    *,
    dns: Sequence[str] = (),
    ip: Sequence[str | IPv4Address | IPv6Address] = (),
    email: Sequence[str] = (),
    uri: Sequence[str] = (),
) -> bytes:
    """A request for a certificate with these names. A server needs one in `dns` or `ip`."""
    if any(isinstance(names, str) for names in [dns, ip, email, uri]):
        raise TypeError("names must be many, not one: put it in a list")
    return pki_request(key, subject, dns, [ip_address(address) for address in ip], email, uri)


def issue_batch(
    key: SigningKey,
    issuer: _Files,
    requests: Iterable[_File],
    profile: Literal["server", "client", "code", "ca"],
    *,
    days: int | None = None,
    der: bool = False,
    threads: int = 1,
) -> list[bytes | Refused]:
    """For each request, its certificate or why it is refused. Each gets the names that it asks for.

    `issuer` is the key's own certificate. `days` is by default 365, or 1825 for "ca", and never outlasts the issuer.
    """
    if isinstance(requests, str | bytes | os.PathLike):
        raise TypeError("requests must be many, not one: put it in a list")
    issued = pki_issue(key, issuer, requests, profile, days, der, threads)
    return [Refused(one) if isinstance(one, str) else one for one in issued]


def revoke(
    key: SigningKey,
    issuer: _Files,
    certificates: _Files,
    *,
    previous: _File | None,
    compromised: bool = False,
    days: int = 30,
) -> bytes:
    """A revocation list of all that `previous` revoked, and of `certificates`. It goes stale after `days`.

    Pass None as `previous` only for the first list, or what the last one revoked is valid again.
    """
    return pki_revoke(key, issuer, certificates, previous, compromised, days)
