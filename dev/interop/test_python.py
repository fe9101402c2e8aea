import base64
import json
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import mldsa
from jwcrypto import jwk, jws

PASSPHRASE = "correct hörse".encode()


def test_cryptography_uses_our_keys_and_signatures(lattisign, algorithm):
    for kdf in ["pbkdf2", "scrypt"]:
        lattisign(f"keygen --alg {algorithm} -o k.key --passphrase-file passphrase --kdf {kdf} --force")
        key = serialization.load_pem_private_key(Path("k.key").read_bytes(), PASSPHRASE)
        public = serialization.load_pem_public_key(Path("k.pub").read_bytes())
        assert key.public_key() == public

    records = [b"record %d" % i for i in range(30)]
    lines = lattisign("sign -k k.key --passphrase-file passphrase --lines -", b"\n".join(records))
    for record, line in zip(records, lines.splitlines(), strict=True):
        public.verify(base64.b64decode(line), record, b"lattisign-lines-v1")


def test_we_use_cryptography_keys_and_signatures(lattisign, algorithm):
    key = getattr(mldsa, f"MLDSA{algorithm[-2:]}PrivateKey").generate()
    Path("message.sig").write_bytes(key.sign(Path("message").read_bytes()))
    pkcs8, locked = serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(PASSPHRASE)
    files = [
        key.private_bytes(serialization.Encoding.PEM, pkcs8, locked),
        key.private_bytes(serialization.Encoding.DER, pkcs8, serialization.NoEncryption()),
        key.private_bytes_raw(),
        key.public_key().public_bytes_raw(),
    ]
    for file in files:
        lattisign(f"verify -k - --alg {algorithm} --passphrase-file passphrase message", file)


def test_jwcrypto_takes_our_keys_and_tokens(lattisign, algorithm):
    lattisign(f"keygen --alg {algorithm} -o k.key")
    private = jwk.JWK.from_json(lattisign("key convert k.key --to jwk"))
    public = jwk.JWK.from_json(lattisign("key convert k.key --to public-jwk"))
    assert private.has_private and not public.has_private
    assert public["kid"] == public.thumbprint()

    payloads = [b'{"n":%d}' % i for i in range(10)]
    tokens = lattisign("jws sign -k k.key -", b"\n".join(payloads))
    for payload, line in zip(payloads, tokens.decode().splitlines(), strict=True):
        token = jws.JWS()
        token.deserialize(line, public, alg=algorithm)
        assert token.payload == payload


def test_we_take_jwcrypto_keys_and_tokens(lattisign, algorithm):
    keys = jwk.JWKSet()
    keys.add(jwk.JWK.generate(kty="EC", crv="P-256", kid="old"))
    for kid in ["first", "second"]:
        keys.add(jwk.JWK.generate(kty="AKP", alg=algorithm, kid=kid))
    Path("jwks").write_text(keys.export(private_keys=False))
    token = jws.JWS(b"payload")
    token.add_signature(keys.get_key("second"), protected=json.dumps({"alg": algorithm}))
    line = token.serialize(compact=True).encode()
    assert lattisign("jws verify -k jwks --kid second -", line) == b"payload\n"
    lattisign("jws verify -k jwks --kid first -", line, code=1)
    assert lattisign("jws verify -k jwks -", line) == b"payload\n"
    listed = json.loads(lattisign("key inspect --json jwks"))["keys"]
    assert sorted(key["kid"] for key in listed) == ["first", "second"]
    assert b"--kid" in lattisign("key convert jwks --to public", code=2)
