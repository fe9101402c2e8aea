import copy
import inspect
import pickle
import subprocess
import sys
import traceback
from pathlib import Path

import lattisign
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519
from lattisign import SigningKey, VerifyingKey, compact, mlwr


def test_every_form_loads(keyforms, public):
    raw = (keyforms / "pub.raw").read_bytes()
    for name in ["seed.der", "both.pem", "expanded.pem", "seed-crlf.pem", "enc-both-scrypt-aes256.pem"]:
        for data in [
            keyforms / name,
            (keyforms / name).read_bytes(),
            bytearray((keyforms / name).read_bytes()),
        ]:
            assert SigningKey.load(data, "test").verifying_key().to_bytes() == raw
    assert (
        VerifyingKey.load((keyforms / "cert.pem").read_text())
        == VerifyingKey.from_bytes("mldsa44", raw)
        == public
    )
    assert SigningKey.load(keyforms / "seed.hex", algorithm="ML-DSA-44").verifying_key() == public


def test_every_form_is_written_as_openssl_writes_it(keyforms, key, public):
    written = {
        "seed.pem": key.to_pem(),
        "both.der": key.to_der(form="both"),
        "expanded.pem": SigningKey.from_expanded("ML-DSA-44", key.to_expanded()).to_pem(),
        "seed.raw": SigningKey.load(key.to_jwk()).to_seed(),
        "pub.pem": public.to_pem(),
        "pub.der": VerifyingKey.load(public.to_jwk()).to_der(),
    }
    assert written == {name: (keyforms / name).read_bytes() for name in written}
    for kdf in ["pbkdf2", "scrypt"]:
        opened = serialization.load_pem_private_key(key.to_pem("hörse", kdf=kdf), "hörse".encode())
        assert opened.private_bytes_raw() == key.to_seed()


def test_keys_convert_to_and_from_cryptography(algorithm):
    key = SigningKey.generate(algorithm)
    theirs = key.to_cryptography()
    assert type(theirs).__name__.startswith(algorithm.replace("-", ""))
    assert key.verifying_key().to_cryptography() == theirs.public_key()
    assert SigningKey.from_cryptography(theirs).to_expanded() == key.to_expanded()
    assert VerifyingKey.from_cryptography(theirs.public_key()) == key.verifying_key()
    for other in [ed25519.Ed25519PrivateKey.generate(), theirs.public_key()]:
        with pytest.raises(TypeError, match="ML-DSA private key"):
            SigningKey.from_cryptography(other)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_only_public_things_pickle(key, public, protocol):
    kem, identity, lwe = (
        mlwr.DecapsulationKey.generate(),
        mlwr.Identity.generate(),
        compact.PrivateKey.generate("lwe-1"),
    )
    for secret in [key, kem, identity, lwe, compact.State.prepare("lwe-1", lwe.public_key().to_bytes())]:
        with pytest.raises(TypeError, match="never pickled"):
            pickle.dumps(secret, protocol)
    for thing in [
        public,
        kem.encapsulation_key(),
        identity.recipient(),
        lwe.public_key(),
        lattisign.Verdicts([True, False]),
    ]:
        assert pickle.loads(pickle.dumps(thing, protocol)) == thing
    assert copy.deepcopy([key])[0] is key and len({public, copy.deepcopy(public)}) == 1


def test_errors_name_the_cause_and_no_secret(keyforms, key):
    pem, seed = key.to_pem().decode(), key.to_seed()
    cases = [
        (lambda: SigningKey.from_seed("ML-DSA-44", seed + b"x"), ValueError, "33 bytes"),
        (lambda: SigningKey.from_seed("ML-DSA-44", seed.hex()), TypeError, "not str"),
        (lambda: SigningKey.from_seed(seed, "ML-DSA-44"), TypeError, "bytes"),
        (lambda: SigningKey.from_seed(seed.hex(), seed), ValueError, "unknown algorithm"),
        (lambda: SigningKey.generate(pem), ValueError, "unknown algorithm"),
        (lambda: SigningKey.load(pem[:-40]), ValueError, "damaged"),
        (lambda: SigningKey.load(pem + "\udc80"), ValueError, "Unicode"),
        (lambda: SigningKey.load(seed), ValueError, "algorithm="),
        (lambda: SigningKey.load("my.key"), ValueError, "pathlib.Path"),
        (lambda: SigningKey.load(keyforms / "absent"), FileNotFoundError, "absent"),
        (lambda: SigningKey.load(keyforms / "pub.pem"), ValueError, "only a public key"),
        (lambda: SigningKey.load(keyforms / "enc-seed-pbkdf2-aes256.pem", seed.hex()), ValueError, "wrong"),
        (lambda: SigningKey.load(keyforms / "expanded.pem").to_seed(), ValueError, "expanded form"),
        (lambda: key.to_pem(""), ValueError, "empty"),
        (lambda: key.to_pem(form="public"), ValueError, "form must"),
    ]
    for call, kind, words in cases:
        with pytest.raises(kind, match=words) as raised:
            call()
        shown = "".join(traceback.format_exception(raised.value)) + repr(raised.value) + repr(key)
        assert not any(
            secret in shown for secret in [seed.hex()[:16], repr(seed)[2:18], pem.split("\n")[1][40:]]
        )


def test_everything_public_has_a_docstring():
    modules = [lattisign, lattisign.jws, mlwr, compact]
    items = [getattr(module, name) for module in modules for name in module.__all__]
    members = [
        value
        for item in items
        if inspect.isclass(item)
        for name, value in vars(item).items()
        if name[0] != "_"
    ]
    assert len(members) > 60
    assert [item for item in items + members if not getattr(item, "__func__", item).__doc__] == []


def test_the_program_comes_with_the_package(keyforms):
    def run(arguments):
        return subprocess.run(
            [Path(sys.executable).with_name("lattisign"), *arguments.split()], cwd=keyforms, check=False
        )

    assert run("verify -k pub.pem -s sig-hedged.bin ../message.txt").returncode == 0
    assert run("verify -k pub.pem -s sig-hedged-ctx.bin ../message.txt").returncode == 1
