"""`cert` against OpenSSL, `cryptography` and curl, and with certificates and requests that must fail."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from crafted import CA, CODE, PEM, craft, key_of, load, new_key, request, usage
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

STRICT = "verify -x509_strict -check_ss_sig -CAfile root.crt -untrusted ca.crt"
VERIFY = "cert verify --trust root.crt --chain ca.crt"
ISSUE = "cert issue -k ca.key --issuer ca.crt"
CRL = "cert crl -k ca.key --issuer ca.crt"


def join(target, *parts):
    Path(target).write_bytes(b"".join(Path(part).read_bytes() for part in parts))


def test_openssl_accepts_each_profile_for_its_purpose_alone(certify, lattisign, openssl, algorithm):
    purposes = {"server": "sslserver", "client": "sslclient", "code": "codesign"}
    for profile in purposes:
        certify(
            profile, profile, "--dns *.a.example --ip ::1 --email a@b.example --uri a:b", algorithm=algorithm
        )
        openssl(f"req -in {profile}.csr -verify -noout")
        load(profile).verify_directly_issued_by(load("ca"))
        for ours, theirs in purposes.items():
            openssl(f"{STRICT} -purpose {theirs} {profile}.crt", code=0 if ours == profile else 2)
            said = lattisign(f"{VERIFY} --purpose {ours} {profile}.crt", code=int(ours != profile))
            assert (
                ours == profile or f"CN={profile}: its purpose is {profile}, and not {ours}".encode() in said
            )
    assert load("root").subject.rfc4514_string() == "CN=root,O=Example,C=US"
    for host, code in [("b.a.example", 0), ("::1", 0), ("a.example", 1), ("c.b.a.example", 1)]:
        lattisign(f"{VERIFY} --name {host} server.crt", code=code)
    lattisign(f"{VERIFY} --name ::1 client.crt", code=1)
    lattisign("cert verify --trust root.crt root.crt ca.crt")


def test_we_work_under_openssls_ca_and_it_under_ours(certify, lattisign, openssl, algorithm):
    openssl(
        f"req -x509 -newkey {algorithm} -nodes -keyout o.key -out o.crt -subj /CN=o -addext keyUsage=keyCertSign"
    )
    certify("ours", "client", issuer="o")
    openssl("verify -CAfile o.crt ours.crt")
    openssl(
        "req -x509 -in ours.csr -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:false -out theirs.crt"
    )
    lattisign(f"{VERIFY} theirs.crt")


@pytest.mark.parametrize("kind", ["rsa:2048", "ed25519", "ec -pkeyopt ec_paramgen_curve:P-384", "ML-DSA-87"])
def test_a_request_may_have_any_key_that_tls_can_check(certify, lattisign, openssl, kind):
    openssl(
        f"req -newkey {kind} -nodes -keyout a.key -subj /CN=a -addext subjectAltName=DNS:a -outform DER -out a.csr"
    )
    lattisign(f"{ISSUE} --profile server a.csr")
    openssl(f"{STRICT} -purpose sslserver a.crt")
    lattisign(f"{VERIFY} --name a a.crt")
    assert json.loads(lattisign("key inspect --json a.crt"))["documents"][0]["names"] == ["DNS:a"]
    Path("b.csr").write_bytes(Path("a.csr").read_bytes().replace(b"\x82\x01a", b"\x82\x01b"))
    assert b"does not match its key" in lattisign(f"{ISSUE} --profile server b.csr", code=1)
    assert not Path("b.crt").exists()


def test_a_request_gets_nothing_but_its_names(certify, lattisign):
    names = [x509.DNSName("a.example"), x509.RegisteredID(x509.ObjectIdentifier("1.2.3"))]
    greedy = request("a", CA, CODE, usage("key_cert_sign"), x509.SubjectAlternativeName(names))
    Path("a.csr").write_bytes(greedy.public_bytes(PEM))
    assert (
        b"CN=a DNS:a.example" in (said := lattisign(f"{ISSUE} --profile client a.csr"))
        and b"left out" in said
    )
    assert [extension.value for extension in load("a").extensions][:4] == [
        x509.BasicConstraints(ca=False, path_length=None),
        usage("digital_signature"),
        x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.CLIENT_AUTH]),
        x509.SubjectAlternativeName(names[:1]),
    ]


def test_a_bad_request_is_named_and_the_others_are_issued(certify, lattisign):
    def pem(*arguments):
        return request(*arguments).public_bytes(PEM)

    def host(name):
        return x509.SubjectAlternativeName([x509.DNSName(name)])

    forged = request("forged").public_bytes(Encoding.DER).replace(b"forged", b"Forged")
    cases = [
        (pem("../first"), None),
        (x509.load_der_x509_csr(forged).public_bytes(PEM), "does not match its key"),
        (pem("cut")[:2000], "no END line"),
        (pem("\x1b[2J\nx"), "control character"),
        (pem(None), "no name at all"),
        (pem("ca"), "issuer's own name"),
        (pem("a", host("a.example\0.b.example")), "is not a host's name"),
        (pem(None, host("last.example")), None),
    ]
    Path("all.csr").write_bytes(b"\n".join(text for text, _ in cases))
    results = json.loads(lattisign(f"{ISSUE} --profile client --json all.csr", code=1))["results"]
    for result, (_, words) in zip(results, cases, strict=True):
        assert result["issued"] if words is None else words in result["reason"]
    first, last = x509.load_pem_x509_certificates(Path("all.crt").read_bytes())
    assert first.subject.rfc4514_string() == "CN=../first"
    assert last.extensions.get_extension_for_class(x509.SubjectAlternativeName).critical
    assert b"Verified 2" in lattisign(f"{VERIFY} all.crt")
    shown = lattisign(f"{ISSUE} --profile client --force all.csr", code=1) + lattisign(
        "key inspect all.csr", code=2
    )
    assert b"all.csr, request 2: REFUSED" in shown and b"\x1b" not in shown and b"\0" not in shown


def test_no_part_of_a_joined_file_is_lost_unsaid(certify, lattisign):
    text = request("a").public_bytes(PEM)
    wide = text.decode().encode("utf-16")
    for parts in [
        [text, wide],
        [wide, text],
        [text, request("b").public_bytes(Encoding.DER)],
        [text[9:], text],
    ]:
        assert b"REFUSED 1" in lattisign(f"{ISSUE} --profile client -", b"".join(parts), code=1)


def test_others_ways_of_naming(certify, lattisign, openssl):
    new_key("a")
    lattisign("cert request -k a.key --subject /C=US/O=a,b/CN=c -o a.csr")
    assert openssl("req -in a.csr -noout -subject -nameopt RFC2253") == b"subject=CN=c,O=a\\,b,C=US\n"
    uuid = "-addext 2.25.329800735698586629295641978511506172918=DER:0500"
    openssl(f"req -new -key a.key -subj /CN=a {uuid} -out b.csr")
    lattisign(f"{ISSUE} --profile client b.csr")
    openssl(
        f"req -x509 -in a.csr -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:false {uuid} -out a.crt"
    )
    lattisign(f"{VERIFY} a.crt")


def test_no_output_replaces_a_key(certify, lattisign):
    certify("s", "code")
    lattisign(f"{CRL} -o ca.crl")
    lattisign("key convert s.key --to cose -o key.cose")
    join("key.p7s", "s.key")
    join("message.p7m", "s.key")
    join("key.crl", "s.key", "ca.crl")
    for command in [
        "cose sign -k s.key message -o key.cose",
        "cms sign -k s.key --cert s.crt message -o key.p7s",
        f"{CRL} --previous key.crl -o key.crl",
        "cms sign -k s.key --cert s.crt --attached message",
    ]:
        assert b"--force" in lattisign(command, code=2)
    for command in ["cose sign -k s.key message -o a", "cms sign -k s.key --cert s.crt message -o b"] * 2:
        lattisign(command)


def test_a_ca_cannot_slip_past_name_constraints_as_a_leaf(certify, lattisign):
    craft("middle", "root", CA, x509.NameConstraints([x509.DNSName("good.example")], None))
    craft("last", "middle", CA, x509.SubjectAlternativeName([x509.DNSName("bank.example")]))
    trust = "--trust root.crt --chain middle.crt --purpose any"
    lattisign("cms sign -k last.key --cert last.crt message")
    for command in [f"cert verify {trust} --name bank.example last.crt", f"cms verify {trust} message"]:
        assert b"only issues" in lattisign(command, code=1)


def test_a_delta_is_no_whole_list(certify, lattisign):
    builder = x509.CertificateRevocationListBuilder(
        load("root").subject, *[load("root").not_valid_after_utc] * 2
    )
    delta = builder.add_extension(x509.DeltaCRLIndicator(1), critical=False).sign(key_of("root"), None)
    assert b"only whole lists" in lattisign(f"{VERIFY} --crl - ca.crt", delta.public_bytes(PEM), code=2)


def test_a_folder_is_issued_once(certify, lattisign):
    Path("in").mkdir()
    for index in range(20):
        Path(f"in/{index}.example.csr").write_bytes(request(str(index)).public_bytes(PEM))
    lattisign(f"{ISSUE} --profile client in")
    assert b"--force" in lattisign(f"{ISSUE} --profile client in", code=2)
    Path("in/7.example.crt").unlink()
    assert b"Issued 1 " in lattisign(f"{ISSUE} --profile client --only-new in")
    assert b"when the CA's own ends" in lattisign(f"{ISSUE} --profile client --days 9000 -o out/ in")
    issued = [load(f"{folder}/{index}.example") for folder in ["in", "out"] for index in range(20)]
    assert [one.subject.rfc4514_string() for one in issued] == [f"CN={index}" for index in range(20)] * 2
    assert len({one.serial_number for one in issued}) == 40
    assert issued[-1].not_valid_after_utc == load("ca").not_valid_after_utc
    for options, warning in [
        ("", b"20 files, whose"),
        ("-o all.crt", None),
        ("-o all.crt", b"1 file, whose"),
    ]:
        command = [os.environ["LATTISIGN"], *f"{ISSUE} --profile client --force {options} in".split()]
        said = subprocess.run(command, capture_output=True, check=True).stderr
        assert warning in said if warning else not said


def test_an_unfit_issuer_signs_nothing(certify, lattisign):
    certify("leaf", "client")
    craft("old", "root", CA, days=(-9, -1))
    for key, issuer, profile, words in [
        ("root", "ca", "client", b"not this key's certificate"),
        ("leaf", "leaf", "client", b"not a CA"),
        ("ca", "ca", "ca", b"path is too long"),
        ("old", "old", "client", b"expired"),
        ("ca", "ca", "server", b"needs a DNS name"),
    ]:
        command = f"cert issue -k {key}.key --issuer {issuer}.crt --profile {profile} -o new.crt leaf.csr"
        assert words in lattisign(command, code=1 if profile == "server" else 2)
        assert not Path("new.crt").exists()


def under(*extensions, **options):
    """A leaf under such a CA."""

    def make():
        craft("middle", "root", *extensions, **options)
        craft("leaf", "middle", x509.SubjectAlternativeName([x509.DNSName("a.example")]))

    return make


def too_long():
    craft("middle", "ca", CA)
    craft("leaf", "middle")


def another_ca_of_that_name():
    craft("middle", "root", CA)
    craft("other", "other", CA, subject="middle")
    craft("leaf", "other")


@pytest.mark.parametrize(
    "make, words",
    [
        (under(CA, days=(-9, -1)), "CN=middle: it expired at"),
        (under(CA, days=(1, 9)), "CN=middle: it is not valid until"),
        (under(), "CN=middle: it is not a CA"),
        (under(CA, usage("digital_signature")), "CN=middle: its key usage does not let it sign certificates"),
        (under(CA, CODE), "CN=middle: its purpose is code, and not server"),
        (
            under(CA, x509.UnrecognizedExtension(x509.ObjectIdentifier("1.2.3"), b"")),
            "CN=middle: it has a critical",
        ),
        (
            under(CA, x509.NameConstraints([x509.DNSName("b.example")], None)),
            "CN=leaf: an issuer's name constraints",
        ),
        (too_long, "CN=ca: the path is too long"),
        (another_ca_of_that_name, "CN=leaf: its signature does not match the key of CN=middle"),
    ],
)
def test_a_failure_names_its_certificate(certify, lattisign, openssl, make, words):
    make()
    join("chain.crt", "ca.crt", "middle.crt")
    openssl("verify -CAfile root.crt -untrusted chain.crt -purpose sslserver leaf.crt", code=2)
    assert words.encode() in lattisign(f"{VERIFY} --chain middle.crt --purpose server leaf.crt", code=1)


def test_an_anchor_is_held_to_its_own_limits(certify, lattisign):
    for make, words in [(under(CA, days=(-9, -1)), b"expired"), (under(), b"not a CA")]:
        make()
        assert words in lattisign("cert verify --trust middle.crt leaf.crt", code=1)
    too_long()
    assert b"too long" in lattisign("cert verify --trust ca.crt --chain middle.crt leaf.crt", code=1)
    assert b"too long" in lattisign("cert verify --trust ca.crt middle.crt", code=1)
    assert b"neither trusted nor" in lattisign("cert verify --trust root.crt leaf.crt", code=1)
    assert b"is not trusted" in lattisign("cert verify --trust leaf.crt --chain root.crt ca.crt", code=1)
    assert b"only issues" in lattisign("cert verify --trust root.crt --purpose server ca.crt", code=1)
    assert b"expired" in lattisign("cert verify --trust root.crt --at 2200-01-01 ca.crt", code=1)


def test_a_path_has_at_most_six_intermediates(certify, lattisign):
    for depth in range(1, 8):
        craft(f"ca{depth}", f"ca{depth - 1}" if depth > 1 else "root", CA)
        craft(f"leaf{depth}", f"ca{depth}")
    join("chain.crt", *(f"ca{depth}.crt" for depth in range(1, 8)))
    lattisign("cert verify --trust root.crt --chain chain.crt leaf6.crt")
    assert b"over 6 intermediates" in lattisign(
        "cert verify --trust root.crt --chain chain.crt leaf7.crt", code=1
    )


def test_a_swapped_or_classical_algorithm_fails(certify, lattisign, openssl):
    certify("leaf", "client")
    start, _, end = load("leaf").public_bytes(Encoding.DER).rpartition(bytes.fromhex("608648016503040312"))
    Path("swapped.crt").write_bytes(start + bytes.fromhex("608648016503040313") + end)
    assert b"two different algorithms" in lattisign(f"{VERIFY} swapped.crt", code=1)
    openssl("req -x509 -newkey ed25519 -nodes -keyout e.key -out e.crt -subj /CN=e")
    openssl("req -x509 -in leaf.csr -CA e.crt -CAkey e.key -addext basicConstraints=CA:false -out under.crt")
    assert b"and not ML-DSA" in lattisign("cert verify --trust e.crt under.crt", code=1)


def test_revoking(certify, lattisign, openssl):
    for name in "abc":
        certify(name, "client")
    lattisign("cert crl -k root.key --issuer root.crt -o root.crl")
    lattisign(f"{CRL} --revoke a.crt --compromised -o ca.crl")
    join("old.crl", "ca.crl")
    assert b"valid again" in lattisign(f"{CRL} --revoke b.crt -o ca.crl", code=2)
    assert b"did not issue" in lattisign(f"{CRL} --revoke root.crt", code=2)
    assert b"not signed by" in lattisign(f"{CRL} --previous root.crl", code=2)
    lattisign(f"{CRL} --previous ca.crl --revoke a.crt --revoke-serial {load('b').serial_number:X} -o ca.crl")
    crl = x509.load_pem_x509_crl(Path("ca.crl").read_bytes())
    assert crl.is_signature_valid(load("ca").public_key())
    assert crl.extensions.get_extension_for_class(x509.CRLNumber).value.crl_number == 2
    assert [(entry.serial_number, len(entry.extensions)) for entry in crl] == [
        (load("a").serial_number, 1),
        (load("b").serial_number, 0),
    ]
    join("all.crl", "root.crl", "ca.crl")
    for name in "abc":
        openssl(f"{STRICT} -crl_check_all -CRLfile all.crl {name}.crt", code=0 if name == "c" else 2)
        said = lattisign(f"{VERIFY} --crl old.crl --crl all.crl {name}.crt", code=int(name != "c"))
        assert (b"it was revoked" in said) == (name != "c")

    assert b"none of the lists is signed by CN=root" in lattisign(f"{VERIFY} --crl ca.crl c.crt", code=1)
    later = load("c").not_valid_after_utc.isoformat()
    assert b"went stale" in lattisign(f"{VERIFY} --crl all.crl --at {later} c.crt", code=1)
    lattisign("cert crl -k root.key --issuer root.crt --previous root.crl --revoke ca.crt -o root.crl")
    assert b"CN=ca: it was revoked" in lattisign(f"{VERIFY} --crl all.crl --crl root.crl c.crt", code=1)


def test_a_good_leaf_does_not_vouch_for_a_stranger_before_it(certify, lattisign, monkeypatch):
    Path("a.csr").write_bytes(request("a").public_bytes(PEM))
    lattisign(f"{ISSUE} --profile client a.csr")
    lattisign("keygen -o stranger.key")
    lattisign("cert root -k stranger.key --subject Stranger -o stranger.crt")
    for parts, code in [("ca a", 0), ("a stranger", 0), ("stranger a", 1)]:
        join("both.pem", *(f"{part}.crt" for part in parts.split()))
        monkeypatch.setenv("BOTH", Path("both.pem").read_text())
        assert (b"first in the file" in lattisign(f"{VERIFY} env:BOTH", code=code)) == bool(code)
    lattisign("cert root -k stranger.key --subject a -o posing.crt")
    Path("b.csr").write_bytes(request("b").public_bytes(PEM))
    lattisign("cert issue -k stranger.key --issuer posing.crt --profile client b.csr")
    posing = Path("b.crt").read_text().replace("CERTIFICATE", "TRUSTED CERTIFICATE")
    lattisign("key convert --to jwks -o strangers.json stranger.key root.key")
    strangers = Path("strangers.json").read_text() + "-----BEGIN X-----\n!\n-----END X-----\n"
    for hidden in [posing, strangers]:
        Path("both.pem").write_text(hidden + Path("a.crt").read_text())
        assert b"also gives a key" in lattisign(f"{VERIFY} both.pem", code=1)


def test_a_plain_name_is_a_common_name_and_any_other_subject_is_whole(certify, lattisign):
    lattisign("keygen -o d.key")
    for index, subject in enumerate(["O=One,CN=a", "CN=a,O=Two", "CN=ab,O=One"]):
        lattisign(f"cert request -k d.key --subject {subject} -o {index}.csr")
    lattisign(f"{ISSUE} --profile client -o all.crt 0.csr 1.csr 2.csr")
    for name, subjects in [("a", ["CN=a,O=Two", "O=One,CN=a"]), ("CN=a,O=Two", ["CN=a,O=Two"])]:
        report = json.loads(lattisign(f"{CRL} --revoke-subject {name} --among all.crt --json -o {name}.crl"))
        assert sorted(one["subject"] for one in report["results"]) == subjects
    assert b"no certificate" in lattisign(f"{CRL} --revoke-subject CN=a --among all.crt", code=2)
    said = lattisign("cert verify --trust ca.crt --crl CN=a,O=Two.crl all.crt", code=1)
    assert b"the first is CN=a,O=Two in all.crt" in said.splitlines()[-1]


def test_one_device_of_a_fleet_is_revoked_by_name(certify, lattisign):
    def revoked():
        crl = x509.load_pem_x509_crl(Path("ca.crl").read_bytes())
        return {entry.serial_number: [one.value.reason.name for one in entry.extensions] for entry in crl}

    Path("in").mkdir()
    for index, name in enumerate(["a", "b", "ab", "b"]):
        Path(f"in/{index}.csr").write_bytes(request(name).public_bytes(PEM))
    lattisign(f"{ISSUE} --profile client in")
    serials = [load(f"in/{index}").serial_number for index in range(4)]
    assert b"no certificate in --among" in lattisign(f"{CRL} --revoke-subject c --among in", code=2)
    report = json.loads(lattisign(f"{CRL} --revoke-subject b --among in --json -o ca.crl"))
    assert [(one["subject"], one["new"]) for one in report["results"]] == [("CN=b", True)] * 2
    assert revoked() == {serials[1]: [], serials[3]: []}
    report = json.loads(lattisign("cert verify --trust ca.crt --crl ca.crl --json in", code=1))
    assert [one["path"] for one in report["results"] if not one["valid"]] == ["in/1.crt", "in/3.crt"]

    join("old.crl", "ca.crl")
    said = lattisign(f"{CRL} --previous ca.crl --revoke in/0.crt --revoke in/1.crt --compromised -o ca.crl")
    assert b"Had already revoked CN=b" in said and b"Revoked CN=a" in said
    assert revoked() == {serials[0]: ["key_compromise"], serials[1]: ["key_compromise"], serials[3]: []}
    assert b"give it as --previous" in lattisign(f"{CRL} --previous old.crl -o ca.crl", code=2)
    command = [os.environ["LATTISIGN"], *f"{CRL} --previous old.crl --force -o ca.crl".split()]
    warning = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert warning == f"lattisign: warning: ca.crl no longer revokes serial {serials[0]:x}\n"


def test_openssls_list_is_read_and_continued(certify, lattisign, openssl):
    certify("a", "client")
    Path("index").touch()
    Path("number").write_text("FF\n")
    Path("conf").write_text("[ca]\ndefault_ca=c\n[c]\ndatabase=index\ncrlnumber=number\ndefault_md=default\n")
    for step in ["-revoke a.crt", "-gencrl -crldays 1 -out o.crl"]:
        openssl(f"ca -config conf -cert ca.crt -keyfile ca.key {step}")
    lattisign(f"{CRL} --previous o.crl -o next.crl")
    assert openssl("crl -in next.crl -CAfile ca.crt -noout -crlnumber") == b"crlNumber=0x0100\n"
    for name in ["o", "next"]:
        assert b"was revoked" in lattisign(f"cert verify --trust ca.crt --crl {name}.crl a.crt", code=1)


def test_curl_trusts_our_service_under_a_ca_that_is_in_a_service(server, serve, lattisign, monkeypatch):
    monkeypatch.setenv("VAULT_ADDR", server.url)
    monkeypatch.setenv("VAULT_TOKEN", server.token)
    new_key("web")
    lattisign("cert root -k vault://k --subject root -o root.crt")
    lattisign("cert request -k web.key --subject web --ip 127.0.0.1 -o web.csr")
    lattisign("cert issue -k vault://k --issuer root.crt --profile server web.csr")
    port = serve("--tls-cert web.crt --tls-key web.key", folder="other").port
    curl = [Path(os.environ["OPENSSL"]).with_name("curl"), "--fail", "--noproxy", "*", "--cacert", "root.crt"]
    subprocess.run([*curl, f"https://127.0.0.1:{port}/v1/sys/health"], check=True, timeout=60)
