import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from ipaddress import IPv4Address, IPv6Address
from typing import Any, Literal, NoReturn, Protocol, Self, TypeAlias, final, overload, type_check_only

from _typeshed import ReadableBuffer, StrPath, SupportsRead, SupportsWrite

@type_check_only
class _ArrowArray(Protocol):
    def __arrow_c_array__(self, requested_schema: Any = None) -> tuple[object, object]: ...

@type_check_only
class _ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...

_Bytes: TypeAlias = ReadableBuffer
_Arrow: TypeAlias = _ArrowArray | _ArrowStream
_Many: TypeAlias = Iterable[_Bytes] | _Arrow
_Source: TypeAlias = _Bytes | str | os.PathLike[str]
_Passphrase: TypeAlias = _Bytes | str | None
_Form: TypeAlias = Literal["seed", "expanded", "both"] | None
_Kdf: TypeAlias = Literal["pbkdf2", "scrypt"]

VERSION: str

def backend() -> str: ...
def first_line(file: _Bytes) -> bytes: ...
def run_program(arguments: Sequence[str]) -> int: ...
def run_age_plugin(arguments: Sequence[str]) -> int: ...

class InvalidSignature(Exception): ...

@final
class SigningKey:
    @staticmethod
    def generate(algorithm: str = "ML-DSA-65") -> SigningKey: ...
    @staticmethod
    def from_seed(algorithm: str, seed: _Bytes) -> SigningKey: ...
    @staticmethod
    def from_expanded(algorithm: str, data: _Bytes) -> SigningKey: ...
    @staticmethod
    def load(
        data: _Source, passphrase: _Passphrase = None, *, algorithm: str | None = None, kid: str | None = None
    ) -> SigningKey: ...
    @staticmethod
    def remote(
        name: str,
        *,
        version: int | None = None,
        address: str | None = None,
        token: str | None = None,
        ca_file: StrPath | None = None,
    ) -> SigningKey: ...
    @property
    def version(self) -> int | None: ...
    @staticmethod
    def from_cryptography(key: object) -> SigningKey: ...
    def to_cryptography(self) -> Any: ...
    def to_seed(self) -> bytes: ...
    def to_expanded(self) -> bytes: ...
    def to_pem(
        self, passphrase: _Passphrase = None, *, form: _Form = None, kdf: _Kdf = "pbkdf2"
    ) -> bytes: ...
    def to_der(
        self, passphrase: _Passphrase = None, *, form: _Form = None, kdf: _Kdf = "pbkdf2"
    ) -> bytes: ...
    def to_jwk(self) -> str: ...
    def to_cose_key(self) -> bytes: ...
    @property
    def algorithm(self) -> str: ...
    def verifying_key(self) -> VerifyingKey: ...
    def sign(
        self,
        message: _Bytes,
        context: _Bytes = b"",
        deterministic: bool = False,
        *,
        prehash: str | None = None,
        verify_after_signing: bool = False,
    ) -> bytes: ...
    def sign_stream(
        self,
        file: SupportsRead[bytes],
        context: _Bytes = b"",
        deterministic: bool = False,
        *,
        prehash: str | None = None,
        verify_after_signing: bool = False,
    ) -> bytes: ...
    @overload
    def sign_batch(
        self,
        messages: _Arrow,
        context: _Bytes = b"",
        deterministic: bool = False,
        threads: int = 1,
        *,
        prehash: str | None = None,
        verify_after_signing: bool = False,
    ) -> Any: ...
    @overload
    def sign_batch(
        self,
        messages: Iterable[_Bytes],
        context: _Bytes = b"",
        deterministic: bool = False,
        threads: int = 1,
        *,
        prehash: str | None = None,
        verify_after_signing: bool = False,
    ) -> list[bytes]: ...
    def sign_mu(
        self, mu: _Bytes, deterministic: bool = False, *, verify_after_signing: bool = False
    ) -> bytes: ...
    @overload
    def sign_mu_batch(
        self,
        mus: _Arrow,
        deterministic: bool = False,
        threads: int = 1,
        *,
        verify_after_signing: bool = False,
    ) -> Any: ...
    @overload
    def sign_mu_batch(
        self,
        mus: Iterable[_Bytes],
        deterministic: bool = False,
        threads: int = 1,
        *,
        verify_after_signing: bool = False,
    ) -> list[bytes]: ...
    @overload
    def sign_digest_batch(
        self,
        prehash: str,
        digests: _Arrow,
        context: _Bytes = b"",
        deterministic: bool = False,
        threads: int = 1,
        *,
        verify_after_signing: bool = False,
    ) -> Any: ...
    @overload
    def sign_digest_batch(
        self,
        prehash: str,
        digests: Iterable[_Bytes],
        context: _Bytes = b"",
        deterministic: bool = False,
        threads: int = 1,
        *,
        verify_after_signing: bool = False,
    ) -> list[bytes]: ...
    def __copy__(self) -> Self: ...
    def __deepcopy__(self, _memo: object) -> Self: ...

@final
class VerifyingKey:
    @staticmethod
    def from_bytes(algorithm: str, data: _Bytes) -> VerifyingKey: ...
    @staticmethod
    def load(
        data: _Source, passphrase: _Passphrase = None, *, algorithm: str | None = None, kid: str | None = None
    ) -> VerifyingKey: ...
    @staticmethod
    def from_cryptography(key: object) -> VerifyingKey: ...
    def to_cryptography(self) -> Any: ...
    def to_bytes(self) -> bytes: ...
    def to_pem(self) -> bytes: ...
    def to_der(self) -> bytes: ...
    def to_jwk(self) -> str: ...
    def to_cose_key(self) -> bytes: ...
    @property
    def algorithm(self) -> str: ...
    @property
    def fingerprint(self) -> str: ...
    def verify(
        self, message: _Bytes, signature: _Bytes, context: _Bytes = b"", *, prehash: str | None = None
    ) -> None: ...
    def verify_stream(
        self,
        file: SupportsRead[bytes],
        signature: _Bytes,
        context: _Bytes = b"",
        *,
        prehash: str | None = None,
    ) -> None: ...
    def verify_batch(
        self,
        messages: _Many,
        signatures: _Many,
        context: _Bytes = b"",
        threads: int = 1,
        *,
        prehash: str | None = None,
    ) -> Verdicts: ...
    def hasher(self, context: _Bytes = b"", *, prehash: str | None = None) -> Hasher: ...
    def verify_mu(self, mu: _Bytes, signature: _Bytes) -> None: ...
    def verify_mu_batch(self, mus: _Many, signatures: _Many, threads: int = 1) -> Verdicts: ...
    def verify_digest_batch(
        self, prehash: str, digests: _Many, signatures: _Many, context: _Bytes = b"", threads: int = 1
    ) -> Verdicts: ...

@final
class KeySet:
    def __new__(
        cls, keys: Iterable[VerifyingKey | tuple[str | None, VerifyingKey]] | Mapping[str, VerifyingKey]
    ) -> Self: ...
    @staticmethod
    def load(data: _Source, passphrase: _Passphrase = None, *, algorithm: str | None = None) -> KeySet: ...
    @staticmethod
    def remote(
        name: str, *, address: str | None = None, token: str | None = None, ca_file: StrPath | None = None
    ) -> KeySet: ...
    def to_jwks(self) -> str: ...
    def items(self) -> list[tuple[str | None, VerifyingKey]]: ...
    def verify(
        self, message: _Bytes, signature: _Bytes, context: _Bytes = b"", *, prehash: str | None = None
    ) -> None: ...
    def verify_batch(
        self,
        messages: _Many,
        signatures: _Many,
        context: _Bytes = b"",
        threads: int = 1,
        *,
        prehash: str | None = None,
    ) -> Verdicts: ...
    def __len__(self) -> int: ...

def verify_batch_multi_key(
    algorithm: str,
    keys: _Many,
    messages: _Many,
    signatures: _Many,
    context: _Bytes = b"",
    threads: int = 1,
    *,
    prehash: str | None = None,
) -> Verdicts: ...

@final
class Hasher:
    def update(self, piece: _Bytes) -> None: ...
    def finish(self) -> bytes: ...

@final
class Verdicts:
    def __new__(cls, verdicts: Sequence[bool]) -> Self: ...
    def failures(self) -> list[int]: ...
    def raise_if_invalid(self) -> None: ...
    def __bool__(self) -> NoReturn: ...
    def __len__(self) -> int: ...
    @overload
    def __getitem__(self, index: int, /) -> bool: ...
    @overload
    def __getitem__(self, index: slice, /) -> Verdicts: ...
    def __iter__(self) -> Iterator[bool]: ...
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...

@final
class SignatureArray:
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> bytes | None: ...
    def __iter__(self) -> Iterator[bytes | None]: ...
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...

# lattisign.jws

def jws_sign(
    key: SigningKey,
    payload: _Bytes,
    *,
    kid: str | None = None,
    typ: str | None = None,
    deterministic: bool = False,
    verify_after_signing: bool = False,
    detached: bool = False,
) -> str: ...
def jws_sign_batch(
    key: SigningKey,
    payloads: _Many,
    *,
    kid: str | None = None,
    typ: str | None = None,
    deterministic: bool = False,
    threads: int = 1,
    verify_after_signing: bool = False,
    detached: bool = False,
) -> list[str]: ...
def jws_verify(
    key: VerifyingKey | KeySet, token: _Bytes | str, *, payload: _Bytes | None = None
) -> bytes: ...
def jws_verify_batch(
    key: VerifyingKey | KeySet, tokens: Iterable[_Bytes | str] | _Arrow, *, threads: int = 1
) -> list[bytes | None]: ...

# lattisign.jwt

@final
class PublishedKeys:
    def __new__(cls, url: str) -> Self: ...
    def keys(self) -> KeySet: ...
    @property
    def failure(self) -> str | None: ...

def jwt_sign(
    key: SigningKey,
    claims: Iterable[bytes | str],
    issuer: str | None,
    audiences: list[str],
    lifetime: timedelta | None,
    kid: str | None,
    typ: str | None,
    deterministic: bool,
    verify_after_signing: bool,
    threads: int,
) -> list[str]: ...
def jwt_verify(
    key: VerifyingKey | KeySet | PublishedKeys,
    tokens: Iterable[bytes | str] | _Arrow,
    issuers: list[str],
    audiences: list[str],
    typ: str | None,
    leeway: timedelta,
    allow_no_expiry: bool,
    threads: int,
) -> list[tuple[str, str]]: ...

# lattisign.pki, lattisign.cms and lattisign.cose

_File: TypeAlias = bytes | str | os.PathLike[str]
_Files: TypeAlias = _File | list[_File] | tuple[_File, ...]
_Content: TypeAlias = bytes | bytearray | memoryview | os.PathLike[str]

@final
class Trust:
    def __new__(
        cls,
        anchors: _Files,
        *,
        chain: _Files | None = None,
        crls: _Files | None = None,
        purpose: Literal["server", "client", "code", "mail", "signing", "any"] | None = None,
        at: datetime | None = None,
    ) -> Self: ...
    def verify(self, certificate: _File, *, host: str | None = None) -> list[bytes]: ...

def pki_root(key: SigningKey, subject: str, days: int) -> bytes: ...
def pki_request(
    key: SigningKey,
    subject: str,
    dns: Sequence[str],
    ip: list[IPv4Address | IPv6Address],
    email: Sequence[str],
    uri: Sequence[str],
) -> bytes: ...
def pki_issue(
    key: SigningKey,
    issuer: _Files,
    requests: Iterable[_File],
    profile: str,
    days: int | None,
    der: bool,
    threads: int,
) -> list[bytes | str]: ...
def pki_revoke(
    key: SigningKey,
    issuer: _Files,
    certificates: _Files,
    previous: _File | None,
    compromised: bool,
    days: int,
) -> bytes: ...
def cms_sign(
    key: SigningKey, certificates: _Files, contents: list[_Content], attached: bool, threads: int
) -> list[bytes]: ...
def cms_verify(
    trust: Trust, message: _File, content: _Content | None
) -> tuple[list[bytes], bytes | None]: ...
def cose_sign(
    key: SigningKey,
    payloads: Iterable[bytes],
    kid: bytes | None,
    external_data: bytes,
    detached: bool,
    deterministic: bool,
    threads: int,
) -> list[bytes]: ...
def cose_verify(
    key: VerifyingKey | KeySet, message: bytes, payload: bytes | None, external_data: bytes
) -> bytes: ...
def cose_verify_batch(
    key: VerifyingKey | KeySet, messages: Iterable[bytes], external_data: bytes
) -> list[bytes | None]: ...

# lattisign.lines and lattisign.manifest

LINES_CONTEXT: bytes
MANIFEST_CONTEXT: bytes

def lines_sign(
    key: SigningKey,
    records: SupportsRead[bytes],
    signatures: SupportsWrite[bytes],
    context: _Bytes,
    prehash: str | None,
    threads: int,
    deterministic: bool,
    verify_after_signing: bool,
) -> tuple[int, str | None]: ...
def lines_verify(
    keys: KeySet,
    records: SupportsRead[bytes],
    signatures: SupportsRead[bytes],
    context: _Bytes,
    prehash: str | None,
    threads: int,
) -> tuple[int, list[int], list[str]]: ...
def manifest_sign(
    key: SigningKey,
    folder: StrPath,
    list: StrPath,
    context: _Bytes,
    prehash: str | None,
    threads: int,
    deterministic: bool,
    verify_after_signing: bool,
) -> tuple[int, list[StrPath]]: ...
def manifest_verify(
    keys: KeySet,
    folder: StrPath,
    list: StrPath,
    context: _Bytes,
    prehash: str | None,
    threads: int,
) -> tuple[int, list[tuple[bytes, str]]]: ...

# lattisign.mlwr

class DecryptionError(Exception): ...

@final
class DecapsulationKey:
    @staticmethod
    def generate(parameter_set: str = "P3") -> DecapsulationKey: ...
    @staticmethod
    def from_seed(parameter_set: str, seed: _Bytes) -> DecapsulationKey: ...
    def to_seed(self) -> bytes: ...
    @property
    def parameter_set(self) -> str: ...
    def encapsulation_key(self) -> EncapsulationKey: ...
    def decapsulate(self, ciphertext: _Bytes) -> bytes: ...
    def decapsulate_batch(self, ciphertexts: _Many) -> list[bytes]: ...

@final
class EncapsulationKey:
    @staticmethod
    def from_bytes(parameter_set: str, data: _Bytes) -> EncapsulationKey: ...
    def to_bytes(self) -> bytes: ...
    @property
    def parameter_set(self) -> str: ...
    def encapsulate(self) -> tuple[bytes, bytes]: ...
    def encapsulate_batch(self, count: int) -> tuple[list[bytes], list[bytes]]: ...

@final
class Identity:
    @staticmethod
    def generate(parameter_set: str = "P3") -> Identity: ...
    @staticmethod
    def load(data: _Source) -> Identity: ...
    def to_key_file(self) -> str: ...
    def recipient(self) -> Recipient: ...

@final
class Recipient:
    @staticmethod
    def load(data: _Source) -> Recipient: ...

def encrypt(recipients: Sequence[Recipient], plaintext: _Bytes, *, armor: bool = False) -> bytes: ...
def decrypt(identities: Sequence[Identity], ciphertext: _Bytes) -> bytes: ...
def encrypt_stream(
    recipients: Sequence[Recipient],
    source: SupportsRead[bytes],
    destination: SupportsWrite[bytes],
    *,
    armor: bool = False,
) -> None: ...
def decrypt_stream(
    identities: Sequence[Identity], source: SupportsRead[bytes], destination: SupportsWrite[bytes]
) -> None: ...

# lattisign.compact

class MissingExtraData(ValueError): ...

@final
class PrivateKey:
    @staticmethod
    def generate(algorithm: str) -> PrivateKey: ...
    @staticmethod
    def load(data: _Source) -> PrivateKey: ...
    def to_bytes(self) -> bytes: ...
    @property
    def algorithm(self) -> str: ...
    def public_key(self) -> PublicKey: ...
    def sign(self, message: _Bytes, *, bare: bool = False) -> bytes: ...

@final
class PublicKey:
    @staticmethod
    def from_bytes(algorithm: str, data: _Bytes) -> PublicKey: ...
    def to_bytes(self) -> bytes: ...
    @property
    def algorithm(self) -> str: ...
    @property
    def fingerprint(self) -> str: ...
    def verify(self, message: _Bytes, signature: _Bytes) -> None: ...
    def verify_batch(self, messages: _Many, signatures: _Many) -> Verdicts: ...
    def extend(self, message: _Bytes, signature: _Bytes) -> bytes: ...

@final
class State:
    @staticmethod
    def prepare(algorithm: str, public_key: _Source, *, bits: int = 128) -> State: ...
    def with_key(self, public_key: _Source) -> State: ...
    @staticmethod
    def load(data: _Source) -> State: ...
    def to_bytes(self) -> bytes: ...
    @property
    def algorithm(self) -> str: ...
    @property
    def fingerprints(self) -> list[str]: ...
    @property
    def soundness_bits(self) -> float: ...
    def verify(self, message: _Bytes, signature: _Bytes, *, signer: str | None = None) -> None: ...
    def verify_batch(self, messages: _Many, signatures: _Many, *, signer: str | None = None) -> Verdicts: ...

def attach(algorithm: str, message: _Bytes, signature: _Bytes) -> bytes: ...
def detach(algorithm: str, signed_message: _Bytes) -> tuple[bytes, bytes]: ...

# lattisign.log

class Unwitnessed(Exception): ...

@final
class LogKey:
    @staticmethod
    def generate(origin: str) -> LogKey: ...
    @staticmethod
    def load(data: _Source) -> LogKey: ...
    def to_text(self) -> str: ...
    def verifier_key(self) -> VerifierKey: ...

@final
class VerifierKey:
    @staticmethod
    def load(data: _Source) -> VerifierKey: ...
    @property
    def fingerprint(self) -> str: ...
    def __eq__(self, other: object, /) -> bool: ...

@final
class Policy:
    @staticmethod
    def load(data: _Source) -> Policy: ...

@final
class Checkpoint:
    @property
    def origin(self) -> str: ...
    @property
    def size(self) -> int: ...
    @property
    def root(self) -> bytes: ...
    def __eq__(self, other: object, /) -> bool: ...

@final
class Proof:
    @staticmethod
    def load(data: _Source) -> Proof: ...
    def __eq__(self, other: object, /) -> bool: ...
    @property
    def index(self) -> int: ...
    def verify(
        self, policy: Policy | VerifierKey, record: _Bytes, *, digests: bool = False
    ) -> Checkpoint: ...

@final
class Log:
    @staticmethod
    def create(
        folder: StrPath, key: LogKey, *, digests: bool = False, witnesses: Policy | None = None
    ) -> Log: ...
    @staticmethod
    def open(folder: StrPath, key: LogKey, *, witnesses: Policy | None = None) -> Log: ...
    def append(self, records: _Many) -> range: ...
    def _stage(self, records: _Many) -> int: ...
    @property
    def digests(self) -> bool: ...
    @property
    def checkpoint(self) -> Checkpoint: ...
    def close(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_exception: object) -> None: ...

@final
class Reader:
    def __new__(
        cls, location: StrPath, policy: Policy | VerifierKey, *, token: str | None = None
    ) -> Self: ...
    @property
    def checkpoint(self) -> Checkpoint: ...
    @property
    def digests(self) -> bool: ...
    def verify(self) -> None: ...
    def verify_extends(self, earlier: Checkpoint | _Source) -> None: ...
    def records(self, start: int = 0, stop: int | None = None) -> list[bytes]: ...
    def prove(self, index: int) -> Proof: ...

@final
class Sealed:
    @property
    def checkpoint(self) -> Checkpoint: ...
    def prove(self, index: int) -> Proof: ...

def seal(key: LogKey, records: _Many) -> Sealed: ...
def digest_rows(table: _Arrow) -> bytes: ...
def differing_runs(sealed: bytes, found: bytes) -> list[list[int]]: ...
