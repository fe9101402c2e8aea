"""`jwt` against jwcrypto, and with keys at a URL."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest
from jwcrypto import jwk, jwt
from web import as_json, mock_server

ALGORITHM = "ML-DSA-44"


@pytest.fixture
def new_key(lattisign):
    def make(name):
        lattisign(f"keygen --alg {ALGORITHM} -o {name}.key")
        return jwk.JWK.from_json(lattisign(f"key convert {name}.key --to jwk"))

    return make


def token(key, **claims):
    made = jwt.JWT(
        {"alg": ALGORITHM, "kid": key["kid"]}, {"exp": int(time.time()) + 600} | claims, algs=[ALGORITHM]
    )
    made.make_signed_token(key)
    return made.serialize().encode() + b"\n"


def test_jwcrypto_accepts_our_tokens(lattisign, new_key):
    new_key("a")
    new_key("b")
    keys = jwk.JWKSet.from_json(lattisign("key convert a.key b.pub a.pub --to jwks"))
    assert len(keys["keys"]) == 2 and not any(key.has_private for key in keys["keys"])
    sign = "jwt sign -k b.key --iss us --aud shop --aud bank --expires-in 15m -"
    [line] = lattisign(sign, b'\xef\xbb\xbf{"sub": "a"}\r\n\r\n').decode().split()
    checks = {"iss": "us", "aud": "bank", "exp": None, "iat": None}
    read = jwt.JWT(jwt=line, key=keys, algs=[ALGORITHM], check_claims=checks, expected_type="JWS")
    claims = json.loads(read.claims)
    assert (claims["sub"], claims["exp"] - claims["iat"], json.loads(read.header)["typ"]) == ("a", 900, "JWT")
    assert abs(claims["iat"] - time.time()) < 60


def test_each_of_jwcryptos_tokens_gets_its_verdict(lattisign, new_key):
    key = new_key("a")
    now = int(time.time())
    good = {"iss": "us", "aud": ["shop", "bank"]}
    cases = [
        (token(key, **good), None),
        (token(key, **good, exp=now - 10), None),
        (token(key, **good, exp=now - 400), "expired"),
        (token(key, **good, nbf=now + 900), "not valid for another"),
        (token(key, iss="them", aud="shop"), '"iss"'),
        (token(key, iss="us", aud="shops"), '"aud"'),
        (token(new_key("b"), **good), "signature is not valid"),
    ]
    verify = "jwt verify -k a.pub --iss us --aud shop --leeway 5m --json -"
    report = json.loads(lattisign(verify, b"".join(line for line, _ in cases), code=1))
    for result, (_, reason) in zip(report["results"], cases, strict=True):
        assert result["valid"] if reason is None else reason in result["reason"]
    assert b"--aud" in lattisign("jwt verify -k a.pub -", cases[0][0], code=1)


def test_a_token_without_an_end_needs_telling(lattisign, new_key):
    new_key("a")
    endless = lattisign("jwt sign -k a.key -", b"{}\n")
    assert b"--allow-no-expiry" in lattisign("jwt verify -k a.pub -o claims -", endless, code=1)
    assert not Path("claims").exists()
    assert list(json.loads(lattisign("jwt verify -k a.pub --allow-no-expiry -", endless))) == ["iat"]


@pytest.mark.parametrize(
    "options, text, words",
    [
        ("", b"{}\n\n{\n", b"line 3: the claims are not one JSON object"),
        ("--expires-in 1h", b'{"exp": 1}', b'line 1: "exp" is given already'),
        ("", b'{"exp": "soon"}', b"is not a number"),
        ("", b"\n", b"holds no claims"),
        ("--expires-in 15M", b"{}", b"ambiguous"),
        ("--expires-in 15", b"{}", b"such as 90s"),
    ],
)
def test_unfit_claims_leave_no_file(lattisign, new_key, options, text, words):
    new_key("a")
    assert words in lattisign(f"jwt sign -k a.key -o tokens {options} -", text, code=2)
    assert not Path("tokens").exists()


def test_keys_at_a_url_follow_a_rotation_at_a_bounded_rate(new_key):
    old, new, forger = map(new_key, "abc")
    published = [old.export_public(as_dict=True), jwk.JWK.generate(kty="EC").export_public(as_dict=True)]
    with mock_server(lambda _: as_json({"keys": published})) as mock:
        command = [os.environ["LATTISIGN"], "jwt", "verify", "-k", f"{mock.url}/keys?for=us", "-"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, bufsize=0) as run:

            def verdict(line):
                run.stdin.write(line)
                return run.stdout.readline()

            assert b'"n":1' in verdict(token(old, n=1))
            assert b"expired" in verdict(token(old, exp=1))
            assert len(mock.requests) == 1
            published.append(new.export_public(as_dict=True))
            assert b'"n":2' in verdict(token(new, n=2))
            for forged in [token(forger)] * 20:
                assert b"not in the set" in verdict(forged)
    assert [request.path for request in mock.requests] == ["/keys?for=us"] * 2


def test_a_url_must_hold_public_keys(lattisign, new_key):
    key = new_key("a")
    for answer, words in [
        (as_json({"keys": [key.export(as_dict=True)]}), b"publishes a private key"),
        (as_json({"keys": [key.export_public(as_dict=True) | {"use": "enc"}]}), b"is for signatures"),
        (as_json({}, 404), b"status 404"),
        (as_json({"message": "maintenance"}), b"no JWK set"),
        ((200, {}, [Path("a.pub").read_bytes()]), b"no JWK set"),
    ]:
        with mock_server(lambda _, answer=answer: answer) as mock:
            said = lattisign(f"jwt verify -k {mock.url}/keys?secret -", token(key), code=2)
        assert words in said and b"secret" not in said
    with mock_server(lambda _: as_json({"keys": [key.export_public(as_dict=True)]})) as mock:
        assert b"secret" not in lattisign(
            f"jwt verify -k {mock.url}/keys?secret --kid x -", token(key), code=2
        )
    # Nothing is sent to it.
    assert b"use https://" in lattisign("jwt verify -k http://keys.invalid/ -", token(key), code=2)


def test_the_services_own_set_verifies_its_tokens(server, lattisign, monkeypatch):
    monkeypatch.setenv("VAULT_ADDR", server.url)
    monkeypatch.setenv("VAULT_TOKEN", server.token)
    tokens = lattisign("jwt sign -k vault://k --expires-in 1h -", b"{}")
    server.post("keys/k/rotate")
    tokens += lattisign("jwt sign -k vault://k --expires-in 1h -", b"{}")
    for keys in ["vault://k", f"{server.url}/v1/transit/keys/k/jwks"]:
        assert len(lattisign(f"jwt verify -k {keys} -", tokens).splitlines()) == 2

    first = server.send("GET", "keys/k/jwks").json()["keys"][1]["kid"]
    by_first = lattisign(f"jwt sign -k vault://k --kid {first} --expires-in 1h -", b"{}")
    lattisign("jwt verify -k vault://k -", by_first)
    assert b"no live version" in lattisign("jwt sign -k vault://k --kid x -", b"{}", code=2)
    server.post("keys/k/config", min_decryption_version=2)
    assert b"not in the set" in lattisign("jwt verify -k vault://k -", by_first, code=1)


def test_a_set_that_is_emptied_fails_every_token(new_key):
    key, stranger = map(new_key, "ab")
    published = [key.export_public(as_dict=True)]
    with mock_server(lambda _: as_json({"keys": published})) as mock:
        command = [os.environ["LATTISIGN"], "jwt", "verify", "-k", mock.url, "-"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0) as run:
            run.stdin.write(token(key, n=1))
            assert b'"n":1' in run.stdout.readline()
            published.clear()
            run.stdin.write(token(stranger))
            assert b"cannot fetch the keys again" in run.stderr.readline()
            run.stdin.write(token(key, n=2))
            run.stdin.close()
            assert run.stderr.read().count(b"no longer publishes") == 2
