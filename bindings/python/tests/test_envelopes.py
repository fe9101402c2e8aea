"""Certificates, CMS and COSE. The program's tests cover the rules, which are the same."""

from datetime import UTC, datetime
from pathlib import Path

import cbor2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.hazmat.primitives.serialization import Encoding
from lattisign import InvalidSignature, KeySet, SigningKey, VerifyingKey, cms, cose, pki

MODEL = Path(__file__).parents[3] / "crates/lattisign-pki/tests/model"


@pytest.fixture(scope="module")
def ca():
    key = SigningKey.generate("ML-DSA-65")
    return key, pki.make_root(key, r"CN=Root, O=Example\, Inc.")


def test_cryptography_reads_what_is_issued_from_its_requests(ca, key, theirs):
    name = x509.Name.from_rfc4514_string("CN=device")
    builder = x509.CertificateSigningRequestBuilder(name)
    requests = [
        builder.sign(theirs, None).public_bytes(Encoding.DER),
        b"no request",
        builder.sign(ed25519.Ed25519PrivateKey.generate(), None).public_bytes(Encoding.PEM).decode(),
        pki.make_request(key, "device", ip=["::1"]),
    ]
    root = x509.load_pem_x509_certificate(ca[1])
    assert root.subject.rfc4514_string() == r"CN=Root,O=Example\, Inc."
    for der, load in [(False, x509.load_pem_x509_certificate), (True, x509.load_der_x509_certificate)]:
        issued = pki.issue_batch(*ca, iter(requests), "client", der=der)
        assert "holds no certificate request" in issued.pop(1).reason
        for certificate in map(load, issued):
            certificate.verify_directly_issued_by(root)
            assert certificate.subject == name
    with pytest.raises(ValueError, match="not this key's"):
        pki.issue_batch(key, ca[1], requests, "client")


def test_verifying_and_revoking(ca, key):
    kept, lost = pki.issue_batch(*ca, [pki.make_request(key, "a", dns=["a.example"])] * 2, "server")
    crl = pki.revoke(*ca, lost, previous=pki.revoke(*ca, [], previous=None))
    [entry] = x509.load_pem_x509_crl(crl)
    assert entry.serial_number == x509.load_pem_x509_certificate(lost).serial_number
    trust = pki.Trust(ca[1], crls=[crl])
    assert trust.verify(kept, host="a.example") == [kept, ca[1]]
    assert trust.verify(ca[1] + kept) == [kept, ca[1]]
    with pytest.raises(InvalidSignature, match="revoked"):
        trust.verify(ca[1] + lost)
    with pytest.raises(InvalidSignature, match="first in the file"):
        trust.verify(pki.make_root(SigningKey.generate(), "Stranger") + kept)
    with pytest.raises(ValueError, match="several leaves"):
        trust.verify(kept + lost)
    assert len(x509.load_pem_x509_crl(pki.revoke(*ca, lost + ca[1], previous=None))) == 1
    for verify, words in [
        (lambda: trust.verify(lost), "revoked"),
        (lambda: trust.verify(kept, host="b.example"), "and not b.example"),
        (lambda: trust.verify(ca[1] + pki.make_root(key, "Stranger")), "Stranger"),
        (lambda: trust.verify(b"junk"), "no certificate"),
        (lambda: pki.Trust(ca[1], purpose="code").verify(kept), "purpose"),
        (lambda: pki.Trust(ca[1], at=datetime(2200, 1, 1, tzinfo=UTC)).verify(kept), "expired"),
    ]:
        with pytest.raises(InvalidSignature, match=words):
            verify()
    with pytest.raises(ValueError, match="crls is empty"):
        pki.Trust(ca[1], crls=[])


def test_cms():
    trust = pki.Trust(MODEL / "root.crt")
    path = MODEL / "message.txt"
    signers = [(MODEL / "signer.crt").read_bytes()]
    key = SigningKey.load(MODEL / "signer.key")
    chain = [MODEL / "signer.crt", MODEL / "intermediate.crt"]
    for message in [MODEL / "detached.p7s", *cms.sign_batch(key, chain, [path, path.read_bytes()])]:
        assert cms.verify(trust, message, path) == cms.Verified(signers, None)
        with pytest.raises(InvalidSignature, match="not what was signed"):
            cms.verify(trust, message, b"")
    for message in [MODEL / "attached.p7m", cms.sign(key, chain, path, attached=True)]:
        assert cms.verify(trust, message) == cms.Verified(signers, path.read_bytes())
    with pytest.raises(FileNotFoundError):
        cms.sign(key, chain, MODEL / "absent")


def test_cose(key, public, theirs):
    assert cbor2.loads(key.to_cose_key())[-2] == theirs.private_bytes_raw()
    assert VerifyingKey.load(public.to_cose_key()) == public
    first, empty = cose.sign_batch(key, [b"m", b""], kid=b"k", external_data=b"x")
    protected, _, _, signature = cbor2.loads(first).value
    assert cbor2.loads(protected) == {1: -48, 4: b"k"}
    theirs.public_key().verify(signature, cbor2.dumps(["Signature1", protected, b"x", b"m"]))
    assert cose.verify_batch(KeySet([public]), [first, first[:-1], empty], external_data=b"x") == [
        b"m",
        None,
        b"",
    ]
    assert cose.verify(public, cose.sign(key, b"m", detached=True), payload=b"m") == b"m"
    with pytest.raises(InvalidSignature):
        cose.verify(public, first)
