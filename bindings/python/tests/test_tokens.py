import json

import jwt
import lattisign.pyjwt
import pyarrow as pa
import pytest
from jwcrypto import jwk
from jwcrypto import jwt as jwcrypto
from lattisign import InvalidSignature, SigningKey, jws

CLAIMS = {"sub": "a"}


@pytest.fixture(autouse=True)
def registered():
    lattisign.pyjwt.register()


def test_tokens_cross_verify_with_jwcrypto(algorithm):
    key = SigningKey.generate(algorithm)
    public, theirs = key.verifying_key(), jwk.JWK.from_json(key.to_jwk())
    ours = [jwt.encode(CLAIMS, form, algorithm) for form in [key, key.to_pem(), key.to_cryptography()]]
    ours += [
        jws.sign(key, b'{"sub":"a"}'),
        *jws.sign_batch(key, pa.array(['{"sub":"a"}']), typ="JWT", kid="k"),
    ]
    for token in ours:
        assert json.loads(jwcrypto.JWT(jwt=token, key=theirs, algs=[algorithm]).claims) == CLAIMS
    assert jwt.get_unverified_header(ours[-1]) == {"alg": algorithm, "kid": "k", "typ": "JWT"}

    token = jwcrypto.JWT(header={"alg": algorithm}, claims=CLAIMS, algs=[algorithm])
    token.make_signed_token(theirs)
    token = token.serialize()
    as_dict = jwt.get_algorithm_by_name(algorithm).to_jwk(public, as_dict=True)
    for form in [public, key, public.to_pem().decode(), public.to_cryptography(), as_dict]:
        assert jwt.decode(token, form, [algorithm]) == CLAIMS
    payload = jws.verify(public, token)
    assert json.loads(payload) == CLAIMS
    assert jws.verify_batch(public, [token, token[:-2], token.encode(), "\udc80"]) == [
        payload,
        None,
        payload,
        None,
    ]


def test_bad_tokens_and_keys_get_pyjwts_errors(key, public):
    token = jwt.encode(CLAIMS, key, "ML-DSA-44")
    other = SigningKey.generate("ML-DSA-44").verifying_key()
    cases = [
        (lambda: jwt.decode(token, other, ["ML-DSA-44"]), jwt.InvalidSignatureError),
        (lambda: jwt.decode(token, public, ["ML-DSA-65"]), jwt.InvalidAlgorithmError),
        (lambda: jwt.decode(token, "a shared secret", ["ML-DSA-44"]), jwt.InvalidKeyError),
        (
            lambda: jwt.decode(jwt.encode({"exp": 1}, key, "ML-DSA-44"), public, ["ML-DSA-44"]),
            jwt.ExpiredSignatureError,
        ),
        (lambda: jwt.encode(CLAIMS, key, "ML-DSA-65"), jwt.InvalidKeyError),
        (lambda: jwt.encode(CLAIMS, public, "ML-DSA-44"), jwt.InvalidKeyError),
        (lambda: jws.verify(other, token), InvalidSignature),
        (lambda: jws.sign_batch(key, pa.array([b"", None])), ValueError),
    ]
    for call, kind in cases:
        with pytest.raises(kind):
            call()
