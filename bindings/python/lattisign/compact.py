"""Verifying megabyte-key lattice signatures from a small secret state.

These are research schemes that have had no outside review, and two do not sign in constant time.

>>> from lattisign import compact
>>> key = compact.PrivateKey.generate("lwe-1")
>>> state = compact.State.prepare("lwe-1", key.public_key().to_bytes())
>>> state.verify(b"a message", key.sign(b"a message"))
"""

from ._native import MissingExtraData, PrivateKey, PublicKey, State, attach, detach

__all__ = ["MissingExtraData", "PrivateKey", "PublicKey", "State", "attach", "detach"]
