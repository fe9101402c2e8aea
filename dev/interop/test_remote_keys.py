"""`-k vault://NAME` against our service, and against one that misbehaves; and `-k env:NAME`."""

import base64
import json
import os
import subprocess
import time
from itertools import repeat
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import mldsa
from service import b64, eventually, free_port, public_key
from test_tls import issue
from web import as_json, mock_server

TOKEN = "a-token-that-no-message-may-show"


@pytest.fixture
def point_at(monkeypatch):
    for name in [name for name in os.environ if name.startswith("VAULT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(Path.cwd()))

    def point(url, token=TOKEN):
        monkeypatch.setenv("VAULT_ADDR", url)
        monkeypatch.setenv("VAULT_TOKEN", token)

    return point


@pytest.fixture
def vault(server, point_at):
    point_at(server.url, server.token)
    return server


def described(server):
    return server.send("GET", "keys/k").json()["data"]


def test_a_key_is_made_rotated_and_retired(vault, lattisign):
    def versions(command):
        listed = json.loads(lattisign(f"{command} --json"))["keys"]
        published = vault.send("GET", "keys/new/jwks").json()["keys"]
        assert [(key["kid"], key["algorithm"]) for key in listed] == [
            (key["kid"], "ML-DSA-44") for key in published
        ]
        return [key["version"] for key in listed]

    assert versions("keygen --alg ml-dsa-44 -o vault://new") == [1]
    assert b"the key exists" in lattisign("keygen -o vault://new", code=2)
    assert versions("key rotate vault://new") == [2, 1]
    assert versions("key retire --below 2 vault://new") == [2]
    lattisign("key retire --below 3 vault://new", code=2)
    assert versions("key retire --below 1 vault://new") == versions("key inspect vault://new") == [2]
    assert versions("key rotate vault://new") == [3, 2]
    lattisign("key convert vault://new --to jwks -o set.json")
    assert versions("key inspect set.json") == [None, None]
    for command, words in [
        ("key rotate vault://absent", b"no such key"),
        ("key rotate set.json", b"no key in a service"),
        ("keygen --force -o vault://new", b"never replaced"),
        ("keygen --passphrase-file passphrase -o vault://other", b"encrypts its own"),
        ("log verify -k vault://new log", b"needs a file"),
    ]:
        assert words in lattisign(command, code=2)


def test_a_rotation_is_never_sent_twice(vault, point_at, lattisign):
    description = vault.send("GET", "keys/k").json()
    with mock_server(lambda asked: as_json(description, 200 if asked.method == "GET" else 504)) as mock:
        point_at(mock.url)
        lattisign("key rotate vault://k", code=2)
    assert [asked.method for asked in mock.requests] == ["GET", "POST"]


def test_every_mode_signs_as_a_local_key_would(vault, lattisign, openssl):
    Path("dist").mkdir()
    Path("dist/app").write_bytes(os.urandom(3 << 20))
    Path("lines").write_text("".join(f"{i}\n" for i in range(1500)))
    lattisign("key convert vault://k --to public -o k.pub")
    for command in [
        "sign -k vault://k dist/app",
        "sign -k vault://transit/k --manifest SUMS --context release dist",
        "sign -k vault://k --lines -o sigs lines",
        "sign -k vault://k --prehash sha512 message",
        "jws sign -k vault://k -o tokens lines",
    ]:
        lattisign(command)
    verify = "pkeyutl -verify -pubin -inkey k.pub"
    openssl(f"{verify} -in dist/app -sigfile dist/app.sig")
    openssl(f"{verify} -in SUMS -sigfile SUMS.sig -pkeyopt context-string:release")
    key = public_key(described(vault), 1)
    signatures = Path("sigs").read_text().split()
    assert len(signatures) == 1500
    for i, signature in enumerate(signatures):
        key.verify(base64.b64decode(signature), b"%d" % i, b"lattisign-lines-v1")
    lattisign("verify -k k.pub --prehash sha512 message")
    assert lattisign("jws verify -k k.pub tokens") == Path("lines").read_bytes()
    assert b"deterministically" in lattisign("sign -k vault://k --deterministic lines", code=2)


def test_verifying_takes_every_live_version(vault, lattisign):
    lattisign("sign -k vault://k message")
    vault.post("keys/k/rotate")
    lattisign("verify -k vault://k message")
    vault.post("keys/k/config", min_decryption_version=2)
    lattisign("verify -k vault://k message", code=1)


def test_a_run_keeps_its_version_through_a_rotation_and_a_restart(serve, point_at):
    address = f"--listen 127.0.0.1:{free_port()}"
    server = serve(address)
    first = public_key(server.post("keys/k", type="mldsa-44"), 1)
    point_at(server.url, server.token)
    command = [os.environ["LATTISIGN"], *["sign", "-k", "vault://k", "--lines", "-"]]
    with Path("sigs").open("wb") as out, subprocess.Popen(command, stdin=subprocess.PIPE, stdout=out) as run:
        run.stdin.write(b"before\n")
        run.stdin.flush()
        eventually(lambda: Path("sigs").read_bytes().endswith(b"\n"))
        server.post("keys/k/rotate")
        server.kill()
        run.stdin.write(b"after\n")
        run.stdin.close()
        time.sleep(0.5)
        serve(address)
    assert run.returncode == 0
    for line, signature in zip([b"before", b"after"], Path("sigs").read_text().split(), strict=True):
        first.verify(base64.b64decode(signature), line, b"lattisign-lines-v1")


def test_https_needs_a_trusted_certificate(serve, point_at, lattisign, openssl, monkeypatch):
    issue(openssl, "ML-DSA-65")
    Path("keys").mkdir()
    lattisign("keygen -o keys/k.v1.pem")
    server = serve("--tls-cert server.pem --tls-key server.key")
    point_at(f"https://localhost:{server.port}", server.token)
    for trusted, words in [("other.pem", b"TLS failed"), ("message", b"holds none"), ("absent", b"absent")]:
        monkeypatch.setenv("VAULT_CACERT", trusted)
        assert words in lattisign("sign -k vault://k message", code=2)
    monkeypatch.setenv("VAULT_CACERT", "ca.pem")
    lattisign("sign -k vault://k message")


def test_each_wrong_setting_has_its_message(vault, point_at, lattisign, monkeypatch):
    def refusal(key="k"):
        said = lattisign(f"sign -k vault://{key} message", code=2).decode()
        assert TOKEN not in said and vault.token not in said and not Path("message.sig").exists()
        return said

    assert "no such key" in refusal("other")
    assert "no such mount" in refusal("elsewhere/k")
    assert "a key name has" in refusal("k?x")
    assert "a mount is" in refusal("../sys/k")
    point_at(vault.url)
    assert "refuses the token" in refusal()
    point_at(f"http://127.0.0.1:{free_port()}")
    assert "refused" in refusal()
    # Nothing is sent to it.
    point_at("http://service.invalid:8200")
    assert "use https://" in refusal()
    point_at(f"http://user:{TOKEN}@127.0.0.1:1")
    assert "no password" in refusal()
    point_at(vault.url, "")
    assert "VAULT_TOKEN is not set" in refusal()
    Path(".vault-token").write_text(vault.token + "\n")
    lattisign("sign -k vault://k -o other.sig message")
    monkeypatch.delenv("VAULT_ADDR")
    assert "VAULT_ADDR is not set" in refusal()


class Transit:
    """Another implementation, on `cryptography`. `spoil` may change its answer to signing."""

    def __init__(self, spoil=None, kind="mldsa-44"):
        self.key = mldsa.MLDSA44PrivateKey.generate()
        self.spoil = spoil or (lambda items: as_json({"data": {"batch_results": items}}))
        self.kind = kind

    def __call__(self, request):
        if request.method == "GET":
            keys = {"3": {"public_key": b64(self.key.public_key().public_bytes_raw())}}
            return as_json({"data": {"type": self.kind, "latest_version": 3, "keys": keys}})
        mus = [base64.b64decode(item["input"]) for item in json.loads(request.body)["batch_input"]]
        return self.spoil([{"signature": f"vault:v3:{b64(self.key.sign_mu(mu))}"} for mu in mus])


def test_only_mu_is_sent(point_at, lattisign):
    transit = Transit()
    with mock_server(transit) as mock:
        point_at(mock.url)
        lattisign("sign -k vault://team/release/k message")
    transit.key.public_key().verify(Path("message.sig").read_bytes(), Path("message").read_bytes())
    read, sign = mock.requests
    assert (read.path, sign.path) == ("/v1/team/release/keys/k", "/v1/team/release/sign/k")
    body = json.loads(sign.body)
    [item] = body.pop("batch_input")
    assert len(base64.b64decode(item.pop("input"))) == 64 and not item
    assert body == {"key_version": 3, "prehashed": True, "hash_algorithm": "mldsa-mu"}


def results(*items):
    return lambda _: as_json({"data": {"batch_results": items}})


def slowly():
    for _ in range(100):
        time.sleep(1)
        yield b" "


@pytest.mark.parametrize(
    "spoil, words",
    [
        (results(), "0 of 1 messages"),
        (results({"signature": f"vault:v3:{b64(bytes(2420))}"}), "signature that is not valid"),
        (results({"signature": f"vault:v4:{b64(bytes(2420))}"}), "version 4, and not 3"),
        (results({"signature": "vault:v3:AAAA"}), "has 3 bytes"),
        (results({"signature": "AAAA"}), "no prefix"),
        (results({"error": f"\x1b[2J{TOKEN}"}), r'"\u{1b}[2J[token]"'),
        (lambda _: (200, {}, [b'{"data": {"batch_']), "cut short"),
        (lambda _: as_json({"data": TOKEN}), "not Transit's"),
        (lambda _: (200, {}, repeat(b" " * 65536)), "over the limit"),
        (lambda _: (200, {}, slowly()), "no whole answer in 20 s"),
        (lambda _: (307, {"Location": "/elsewhere"}, []), "redirects"),
        (lambda _: as_json({"errors": [TOKEN]}, 500), 'status 500: "[token]"'),
    ],
)
def test_a_bad_answer_is_named_and_leaves_no_file(point_at, lattisign, spoil, words):
    with mock_server(Transit(spoil)) as mock:
        point_at(mock.url)
        said = lattisign("sign -k vault://k --lines -o sigs -", b"line\n", code=2).decode()
    assert words in said and TOKEN not in said
    assert sorted(os.listdir()) == ["message", "passphrase"]
    assert all("elsewhere" not in request.path for request in mock.requests)


def test_a_busy_service_is_tried_again(point_at, lattisign):
    statuses = [429, 503, 502]

    def spoil(items):
        return as_json({"data": {"batch_results": items}}, statuses.pop() if statuses else 200)

    with mock_server(Transit(spoil)) as mock:
        point_at(mock.url)
        lattisign("sign -k vault://k message")
    assert len(mock.requests) == 5


def test_a_key_of_another_type_is_named(point_at, lattisign):
    with mock_server(Transit(kind="ed25519")) as mock:
        point_at(mock.url)
        assert b'"ed25519", and not ML-DSA' in lattisign("sign -k vault://k message", code=2)
        assert b"the key exists" in lattisign("keygen -o vault://k", code=2)


def test_a_key_in_a_variable(lattisign, openssl, monkeypatch):
    lattisign("keygen -o k.key")
    assert b"KEY is not set" in lattisign("sign -k env:SIGNING_KEY message", code=2)
    monkeypatch.setenv("SIGNING_KEY", "")
    assert b"KEY is empty" in lattisign("sign -k env:SIGNING_KEY message", code=2)
    seed = "ab" * 32
    assert seed.encode() not in lattisign(f"sign -k env:{seed} message", code=2)
    monkeypatch.setenv("SIGNING_KEY", Path("k.key").read_text())
    lattisign("sign -k env:SIGNING_KEY message")
    openssl("pkeyutl -verify -pubin -inkey k.pub -in message -sigfile message.sig")
    monkeypatch.setenv("WRAPPED_KEY", b64(Path("k.key").read_bytes()))
    lattisign("verify -k env:WRAPPED_KEY message")
    lattisign("keygen -o env:SIGNING_KEY")
    assert b"is the file named" in lattisign("verify -k env:SIGNING_KEY message", code=1)
