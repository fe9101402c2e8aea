"""Several keys at once. `cryptography` and jwcrypto make the signatures and tokens."""

import json
import pickle
import warnings

import jwt
import lattisign.pyjwt
import pyarrow as pa
import pytest
from jwcrypto import jwk
from jwcrypto import jws as jwcrypto
from lattisign import InvalidSignature, KeySet, SigningKey, VerifyingKey, jws

SPRING = SigningKey.from_seed("ML-DSA-44", bytes([1] * 32))
WINTER = SigningKey.from_seed("ML-DSA-44", bytes([2] * 32))
STRANGER = SigningKey.from_seed("ML-DSA-44", bytes([3] * 32))
NAMES = ["ML-DSA-44"]


def entry(key, **members):
    return json.loads(key.verifying_key().to_jwk()) | members


JWKS = {"keys": [entry(SPRING, kid="spring"), {"kty": "RSA", "kid": "rsa"}, entry(WINTER, kid="winter")]}


def token(key, detached=False, **header):
    made = jwcrypto.JWS(b'{"sub":"a"}')
    made.allowed_algs = NAMES
    made.add_signature(jwk.JWK.from_json(key.to_jwk()), protected={"alg": key.algorithm, **header})
    if detached:
        made.detach_payload()
    return made.serialize(compact=True)


@pytest.fixture(autouse=True)
def registered():
    lattisign.pyjwt.register()


def test_a_batch_passes_under_any_member_and_no_other():
    larger = SigningKey.generate("ML-DSA-87")
    signers = [SPRING] * 40 + [STRANGER] + [larger] * 40 + [SPRING]
    messages = [b"%d" % index for index in range(len(signers))]
    signatures = [key.to_cryptography().sign(m, b"log") for key, m in zip(signers, messages, strict=True)]
    made = KeySet(key.verifying_key() for key in [larger, WINTER, SPRING])
    for keys in [made, pickle.loads(pickle.dumps(made))]:
        assert keys.verify_batch(pa.array(messages), signatures, b"log", threads=2).failures() == [40]
        assert not any(keys.verify_batch(messages, signatures))
        keys.verify(messages[0], signatures[0], b"log")
        with pytest.raises(InvalidSignature):
            keys.verify(messages[40], signatures[40], b"log")


def test_a_set_keeps_its_kids():
    expected = [("spring", SPRING.verifying_key()), ("winter", WINTER.verifying_key())]
    loaded = KeySet.load(json.dumps(JWKS))
    for keys in [loaded, pickle.loads(pickle.dumps(loaded)), KeySet(expected), KeySet(dict(expected))]:
        assert keys.items() == expected
    assert repr(KeySet.load(SPRING.to_pem())) == "<lattisign.KeySet of 1 key>"
    with pytest.raises(ValueError, match="at least one"):
        KeySet([])
    with pytest.raises(TypeError, match="VerifyingKey"):
        KeySet([SPRING])


def test_a_kid_picks_the_key():
    keys = KeySet.load(json.dumps(JWKS))
    good = [token(SPRING, kid="spring"), token(WINTER, kid="winter"), token(WINTER)]
    bad = [token(WINTER, kid="spring"), token(WINTER, kid="rsa"), token(STRANGER)]
    assert jws.verify_batch(keys, good + bad) == [b'{"sub":"a"}'] * 3 + [None] * 3
    for form in [keys, JWKS, json.dumps(JWKS)]:
        assert [jwt.decode(one, form, NAMES) for one in good] == [{"sub": "a"}] * 3
        for one, reason in zip(
            bad, ["not valid", '"rsa", which is not in the set', "not valid"], strict=True
        ):
            with pytest.raises(jwt.InvalidSignatureError, match=reason):
                jwt.decode(one, form, NAMES)
    assert jwt.decode(token(WINTER, kid="any"), {"keys": [entry(WINTER)]}, NAMES) == {"sub": "a"}


def test_pem_in_a_jwk_is_not_its_key():
    quoting = entry(SPRING, note=STRANGER.verifying_key().to_pem().decode())
    assert VerifyingKey.load(json.dumps(quoting)) == SPRING.verifying_key()
    with pytest.raises(jwt.InvalidSignatureError):
        jwt.decode(token(STRANGER), quoting, NAMES)


def test_a_key_for_encryption_warns_unless_it_is_passed_over():
    misused = entry(STRANGER, use="enc")
    for load in [VerifyingKey.load, KeySet.load]:
        with pytest.warns(UserWarning, match="not for signatures"):
            load(json.dumps(misused))
    with warnings.catch_warnings(action="error"):
        assert len(KeySet.load(json.dumps({"keys": [misused, *JWKS["keys"]]}))) == 2


def test_detached_tokens():
    public = SPRING.verifying_key()
    theirs = token(SPRING, detached=True)
    assert jws.verify(public, theirs, payload=b'{"sub":"a"}') == b'{"sub":"a"}'
    with pytest.raises(InvalidSignature):
        jws.verify(public, theirs, payload=b"another")
    for ours in [jws.sign(SPRING, b"hi", detached=True), *jws.sign_batch(SPRING, [b"hi"], detached=True)]:
        header, payload, signature = ours.split(".")
        assert payload == ""
        public.to_cryptography().verify(jwt.utils.base64url_decode(signature), f"{header}.aGk".encode())


def test_registering_reaches_pyjwts_objects():
    made = token(WINTER, kid="winter")
    assert jwt.PyJWT().decode(made, WINTER.verifying_key(), NAMES) == {"sub": "a"}
    assert jwt.decode(made, jwt.PyJWKSet.from_dict(JWKS)["winter"], NAMES) == {"sub": "a"}
    assert "ML-DSA-44" not in jwt.PyJWS(algorithms=["HS256"]).get_algorithms()

    older = jwt.PyJWT()
    older._jws.unregister_algorithm("ML-DSA-44")
    with pytest.raises(jwt.InvalidAlgorithmError):
        older.decode(made, JWKS, NAMES)
    lattisign.pyjwt.register(older)
    assert older.decode(made, JWKS, NAMES) == {"sub": "a"}


@pytest.mark.parametrize("options", [{}, {"verify_after_signing": True}])
def test_pyjwt_passes_on_verify_after_signing(monkeypatch, options):
    class Watched:
        def sign(self, _message, **given):
            return json.dumps(given).encode()

    monkeypatch.setattr(lattisign.pyjwt, "SigningKey", Watched)
    registry = jwt.PyJWS()
    lattisign.pyjwt.register(registry, **options)
    given = json.loads(registry.get_algorithm_by_name("ML-DSA-44").sign(b"", Watched()))
    assert given == {"verify_after_signing": bool(options)}


def test_hints_and_counts_fit_their_case(public):
    with pytest.raises(TypeError, match="to_bytes"):
        public.verify(public, b"")
    with pytest.raises(TypeError, match=r"not PublicKey$"):
        public.verify(type("PublicKey", (), {})(), b"")
    with pytest.raises(ValueError, match="2 messages but 1 key:"):
        lattisign.verify_batch_multi_key("ML-DSA-44", [b""], [b"", b""], [b"", b""])
