"""The service from day to day: its tokens, its certificate, its audit trail, and old or foreign keys."""

import base64
import hashlib
import json
import os
import socket
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import mldsa
from service import b64, eventually, public_key, raw
from test_tls import issue

FIRST, SECOND = "1" * 32, "2" * 32
AUDIT = "--audit log --audit-key k.key"


def said(server, words):
    return [event for event in server.events() if words in event.get("message", "")]


@pytest.fixture
def team(serve):
    def start(arguments=""):
        Path("tokens").write_text(f"{FIRST} name=ci\n{SECOND}\n")
        server = serve(f"--token-file tokens {arguments}", token=FIRST)
        server.post("keys/k", type="mldsa-44")
        return server

    return start


def test_tokens_follow_their_file_and_a_bad_edit_changes_nothing(team):
    server = team()
    third = "3" * 32

    def name(token):
        response = server.send("GET", "/v1/auth/token/lookup-self", token)
        return response.json()["data"]["display_name"] if response.ok else None

    assert [name(token) for token in [FIRST, SECOND, third]] == ["ci", "line-2", None]
    Path("tokens").write_text(f"{third} name=new\n{FIRST} name=ci\n")
    eventually(lambda: name(third) == "new")
    assert name(SECOND) is None
    Path("tokens").write_text(f"{SECOND}\n{FIRST} {third}\n")
    eventually(lambda: said(server, "cannot reload the tokens"))
    Path("tokens").unlink()
    eventually(lambda: said(server, "is gone"))
    assert [name(token) for token in [FIRST, SECOND, third]] == ["ci", None, "new"]
    assert len(said(server, "line 2: unknown field")) == 1
    assert not any(token in server.log.read_text() for token in [FIRST, SECOND, third])


def test_a_certificate_is_renewed_once_its_key_fits(serve, openssl):
    issue(openssl, "ML-DSA-44")
    server = serve("--tls-cert server.pem --tls-key server.key")

    def subject():
        shown = openssl(f"s_client -connect 127.0.0.1:{server.port} -CAfile ca.pem").decode()
        return shown.split("subject=CN=")[1].split()[0]

    os.replace("client.pem", "server.pem")
    eventually(lambda: said(server, "cannot reload the certificate"))
    assert subject() == "server"
    os.replace("client.key", "server.key")
    eventually(lambda: subject() == "client")


def test_an_expired_certificate_is_no_renewal(serve, openssl):
    issue(openssl, "ML-DSA-44")
    server = serve("--tls-cert server.pem --tls-key server.key")
    dates = "-not_before 20200101000000Z -not_after 20210101000000Z"
    openssl(f"req -x509 -key server.key -subj /CN=old {dates} -out server.pem")
    eventually(lambda: said(server, "server.pem has expired"))


def trail(lattisign):
    return [json.loads(line) for line in lattisign("log cat -k k.pub log").splitlines()]


def mu(key, message):
    tr = hashlib.shake_256(key.public_bytes_raw()).digest(64)
    return b64(hashlib.shake_256(tr + b"\0\0" + message).digest(64))


def test_each_signature_is_on_record_before_its_reply(team, log, lattisign):
    server = team(AUDIT)
    key = public_key(server.post("keys/k/rotate"), 2)
    signature = server.post("sign/k", input=b64(b"one"))["signature"]
    server.post("verify/k", input=b64(b"one"), signature=signature)
    server.refusal(400, "sign/k", input="!")
    items = [{"input": b64(b"two")}, {"input": "!"}, {"input": b64(b"three")}]
    assert server.send("POST", "sign/k", SECOND, json={"batch_input": items}).ok
    server.kill()
    team(AUDIT).stop()
    records = trail(lattisign)
    assert all(record.pop("time").startswith(time.strftime("%Y-", time.gmtime())) for record in records)
    assert records == [
        {"lattisign_audit": 1, "token": token, "key": "k", "version": 2, "mu": mu(key, message)}
        for token, message in [("ci", b"one"), ("line-2", b"two"), ("line-2", b"three")]
    ]


def test_records_reach_the_log_soon_and_before_a_stop(team, log, lattisign):
    server = team(AUDIT)
    for count in [1, 2]:
        server.post("sign/k", input="AA==")
        eventually(lambda count=count: f"\n{count}\n" in Path("log/checkpoint").read_text("utf-8"))
    for _ in range(3):
        server.post("sign/k", input="AA==")
    server.stop()
    assert len(trail(lattisign)) == 5 and Path("log/journal").read_bytes() == b""


def refuses_to_sign(server):
    for body in [{"input": "AA=="}, {"batch_input": [{"input": "AA=="}]}]:
        assert "audit trail cannot be written" in server.refusal(500, "sign/k", **body)


def test_nothing_is_signed_while_the_journal_cannot_be_written(team, log, lattisign):
    server = team(AUDIT)
    Path("log/journal").unlink()
    refuses_to_sign(server)
    Path("log/journal").touch()
    server.post("sign/k", input="AA==")
    server.stop()
    assert len(trail(lattisign)) == 1


@pytest.mark.parametrize("obstacle", ["log/state.new", "log/checkpoint.new"])
@pytest.mark.parametrize("crashes", [False, True])
def test_nothing_more_is_signed_while_the_log_cannot_be_written(team, log, lattisign, obstacle, crashes):
    server = team(AUDIT)
    Path(obstacle).mkdir()
    server.post("sign/k", input="AA==")
    eventually(lambda: any("the audit trail: " in str(event) for event in server.events()))
    refuses_to_sign(server)
    if crashes:
        server.kill()
        with open("log/journal", "ab") as journal:
            journal.write(b'{"lattisign_audit":1,"ti')
        for _ in range(2):
            lattisign(f"serve --dir keys --listen 127.0.0.1:0 {AUDIT}", code=2)
    else:
        assert sum("the audit trail: " in str(event) for event in server.events()) == 1
    Path(obstacle).rmdir()
    server = team(AUDIT) if crashes else server
    server.post("sign/k", input="AQ==")
    server.stop()
    mus = [record["mu"] for record in trail(lattisign)]
    assert len(set(mus)) == len(mus) == 2


def test_the_trail_has_a_log_of_its_own(log, lattisign):
    assert b"of its own" in lattisign(f"serve --dir keys {AUDIT} --tlog log --tlog-key k.key", code=2)


def stall(server, stack, token, length):
    """A request whose body never comes. Returns the first answer's status: 100 if it is let in."""
    connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=20))
    head = f"X-Vault-Token: {token}\r\nContent-Length: {length}\r\nExpect: 100-continue"
    connection.sendall(f"POST /v1/transit/sign/k HTTP/1.1\r\nHost: a\r\n{head}\r\n\r\n".encode())
    return int(connection.recv(12, socket.MSG_WAITALL)[9:])


@pytest.mark.parametrize("length, admitted", [(16 << 20, 2), (10, 450)])
def test_a_slow_and_greedy_token_leaves_room_for_another(team, length, admitted):
    server = team()
    with ExitStack() as stack:
        statuses = [stall(server, stack, SECOND, length) for _ in range(admitted + 3)]
        assert statuses == [100] * admitted + [503] * 3
        assert stall(server, stack, FIRST, 16 << 20) == 100
        assert len(server.post("sign/k", batch_input=[{"input": "AA=="}] * 2048)["batch_results"]) == 2048
    eventually(lambda: server.send("POST", "sign/k", SECOND, json={"batch_input": [{"input": ""}]}).ok)


def test_an_edit_gives_no_token_a_second_share(team):
    server = team()
    with ExitStack() as stack:
        assert [stall(server, stack, SECOND, 16 << 20) for _ in range(3)] == [100, 100, 503]
        Path("tokens").write_text(f"{SECOND}\n{FIRST}\n{'3' * 32}\n")
        eventually(lambda: said(server, "reloaded the tokens"))
        assert [stall(server, stack, token, 16 << 20) for token in [SECOND, FIRST]] == [503, 100]


def test_a_request_that_waited_out_its_tokens_revocation_is_refused(team):
    server = team()
    body = b'{"input": ""}'
    with socket.create_connection(("127.0.0.1", server.port), timeout=20) as held:
        head = f"Host: a\r\nX-Vault-Token: {SECOND}\r\nContent-Length: {len(body)}"
        held.sendall(f"POST /v1/transit/sign/k HTTP/1.1\r\n{head}\r\n\r\n".encode())
        Path("tokens").write_text(f"# {FIRST}\n# {SECOND}\n")
        eventually(lambda: said(server, "reloaded the tokens"))
        held.sendall(body)
        assert held.recv(12, socket.MSG_WAITALL) == b"HTTP/1.1 403"
    server.refusal(403, "sign/k")


def test_a_long_description_comes_out_of_its_tokens_share(team):
    server = team()
    for _ in range(12):
        server.post("keys/k/rotate")
    with ExitStack() as stack:
        assert [stall(server, stack, SECOND, 16 << 20) for _ in range(2)] == [100, 100]
        for path in ["keys/k", "export/public-key/k"]:
            assert [server.send("GET", path, token).status_code for token in [SECOND, FIRST]] == [503, 200]


def test_public_keys_are_exported_and_no_others(server):
    keys = {number: entry["public_key"] for number, entry in server.post("keys/k/rotate")["keys"].items()}
    for version, wanted in [("", "12"), ("/latest", "2"), ("/1", "1"), ("/v2", "2")]:
        data = server.send("GET", f"export/public-key/k{version}").json()["data"]
        assert data == {"name": "k", "type": "ml-dsa", "keys": {number: keys[number] for number in wanted}}
    for path, status in [
        ("public-key/k/3", 400),
        ("public-key/k/x", 400),
        ("public-key/x", 404),
        ("signing-key/k", 404),
    ]:
        assert server.send("GET", f"export/{path}").status_code == status


@pytest.mark.parametrize("way", ["file", "import"])
def test_a_public_key_only_verifies(server, way):
    device = mldsa.MLDSA65PrivateKey.generate()
    pem = device.public_key().public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    if way == "file":
        Path("keys/device.v1.pem").write_bytes(pem)
        eventually(lambda: server.send("GET", "keys/device").ok)
    else:
        assert "ML-DSA-65" in server.refusal(
            400, "keys/device/import", type="mldsa-44", public_key=pem.decode()
        )
        server.post("keys/device/import", type="mldsa-65", public_key=pem.decode())
    signature = f"vault:v1:{b64(device.sign(b'firmware'))}"
    for message in [b"firmware", b"other"]:
        verdict = server.post("verify/device", input=b64(message), signature=signature)
        assert verdict["valid"] == (message == b"firmware")
    for path in ["sign/device", "keys/device/rotate"]:
        assert "only a public key" in server.refusal(400, path)
    assert "already exists" in server.refusal(400, "keys/k/import", type="mldsa-65", public_key=pem.decode())
    private = Path("keys/k.v1.pem").read_text()
    assert "only a public key" in server.refusal(400, "keys/x/import", type="mldsa-65", public_key=private)


def test_a_retired_version_stays_so_until_it_is_brought_back(server, serve):
    old = {"input": "AA==", "signature": server.post("sign/k", input="AA==")["signature"]}
    first = public_key(server.post("keys/k/rotate"), 1)
    first.verify(raw(old["signature"]), base64.b64decode("AA=="))
    replica = serve("--read-only")
    assert "latest key version is 2" in server.refusal(400, "keys/k/config", min_decryption_version=3)
    assert "not supported" in server.refusal(400, "keys/k/config", deletion_allowed=True)
    replica.refusal(405, "keys/k/config", min_decryption_version=2)
    described = server.post("keys/k/config", min_decryption_version=2)
    assert (described["min_decryption_version"], list(described["keys"])) == (2, ["2"])
    eventually(lambda: not replica.send("POST", "verify/k", json=old).ok)
    server.post("keys/k/rotate")
    assert "too old" in server.refusal(400, "verify/k", **old)

    server.kill()
    server = serve()
    assert "too old" in server.refusal(400, "verify/k", **old)
    assert "too old" in server.refusal(400, "sign/k", input="AA==", key_version=1)
    assert len(server.send("GET", "keys/k/jwks").json()["keys"]) == 2
    server.post("keys/k/config", min_decryption_version=3)
    assert (
        Path("keys/k.retired-below-v2").exists()
        and len(server.send("GET", "keys/k/jwks").json()["keys"]) == 1
    )
    server.post("keys/k/config", min_decryption_version=1)
    assert server.post("verify/k", **old)["valid"]


def test_a_misspelt_retirement_is_refused(server):
    for name in ["minDecryptionVersion", "min_decryption_versoin", "min_version"]:
        assert "min_decryption_version" in server.refusal(400, "keys/k/config", **{name: 1})


def test_no_empty_set_is_published_when_the_only_live_version_is_damaged(server):
    server.post("keys/k/rotate")
    server.post("keys/k/config", min_decryption_version=2)
    Path("keys/k.v2.pem").write_text("damaged")
    eventually(lambda: server.send("GET", "keys/k/jwks").status_code == 500)
