//! What we write is, byte for byte, what an independent model wrote into `tests/model`.

use der::Encode;
use lattisign::{Algorithm, Mu, SignMu, SigningKey, VerifyingKey};
use x509_cert::time::Validity;

use crate::authority::root_body;
use crate::cms::{Content, Signer};
use crate::x509::signed::Signed;
use crate::x509::time::Time;
use crate::{
    AltName, Authority, Certificate, Profile, Request, RevocationList, RevocationReason, Serial,
};

struct Deterministic(SigningKey);

impl SignMu for Deterministic {
    fn verifying_key(&self) -> VerifyingKey {
        self.0.verifying_key()
    }

    fn sign_mu_batch_into(
        &self,
        mus: &[Mu],
        signatures: &mut [u8],
    ) -> Result<(), lattisign::Error> {
        signatures.copy_from_slice(self.0.signing().deterministic().sign_mu_batch(mus)?.as_bytes());
        Ok(())
    }
}

/// One byte is a certificate's serial, and its key's seed.
fn key(byte: u8) -> Deterministic {
    let level = match byte {
        1 => Algorithm::MlDsa87,
        2 | 5 => Algorithm::MlDsa65,
        _ => Algorithm::MlDsa44,
    };
    Deterministic(SigningKey::from_seed(level, &[byte; 32]).unwrap())
}

fn serial(byte: u8) -> Serial {
    Serial(byte.into())
}

fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/model/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn certificates(name: &str) -> Vec<Certificate> {
    Certificate::load_all(&file(name)).unwrap()
}

fn midnight(date: &str) -> Time {
    format!("{date}T00:00:00Z").parse().unwrap()
}

fn validity() -> Validity {
    Validity::new(midnight("2026-01-01"), midnight("2060-01-01"))
}

fn signed(key: &Deterministic, body: Vec<u8>) -> Signed {
    let algorithm = crate::algorithm::key_info(&key.verifying_key()).unwrap().algorithm;
    Signed::sign_batch(&lattisign::Signer::new(key), &algorithm, &[body]).unwrap().remove(0)
}

#[test]
fn certificates_and_requests() {
    let root = root_body(&key(1), "Test Root", serial(1), validity()).unwrap().to_der().unwrap();
    assert_eq!(
        Certificate::of(signed(&key(1), root)).unwrap().to_pem().as_bytes(),
        file("root.crt")
    );

    let hosts = vec![AltName::Dns("localhost".into()), AltName::Ip([127, 0, 0, 1].into())];
    let request = Request::new(&key(3), "localhost", &hosts).unwrap();
    assert_eq!(request.to_pem().as_bytes(), file("server.csr"));

    let mail = |address: &str| vec![AltName::Email(address.into())];
    for (name, byte, subject, names, profile) in [
        ("intermediate.crt", 2, "Test Intermediate", vec![], Profile::Ca),
        ("server.crt", 3, "CN=localhost", hosts, Profile::Server),
        ("client.crt", 4, "Test Client", mail("client@example.com"), Profile::Client),
        ("signer.crt", 5, "Test Signer", mail("signer@example.com"), Profile::Code),
    ] {
        let (issuer_key, issuer) = if profile == Profile::Ca {
            (key(1), "root.crt")
        } else {
            (key(2), "intermediate.crt")
        };
        let authority = Authority::new(&issuer_key, &certificates(issuer)).unwrap();
        let request = Request::new(&key(byte), subject, &names).unwrap();
        let body = authority.body(&request, profile, serial(byte), validity()).unwrap();
        assert_eq!(signed(&issuer_key, body).der, certificates(name)[0].as_der(), "{name}");
    }
}

#[test]
fn revocation_lists() {
    for (name, byte, revoked) in [("root", 1, vec![]), ("intermediate", 2, vec![serial(4)])] {
        let key = key(byte);
        let authority = Authority::new(&key, &certificates(&format!("{name}.crt"))).unwrap();
        let [start, end] = ["2026-06-01", "2060-01-01"].map(midnight);
        let body = authority
            .list_body(None, &revoked, RevocationReason::KeyCompromise, start, end)
            .unwrap();
        let list = RevocationList::of(signed(&key, body.to_der().unwrap())).unwrap();
        assert_eq!(list.to_pem().as_bytes(), file(&format!("{name}.crl")));
    }
}

#[test]
fn messages() {
    let key = key(5);
    let chain = ["root.crt", "signer.crt", "intermediate.crt"].map(certificates).concat();
    let text = file("message.txt");
    let contents = [Content::detached(&text[..]).unwrap(), Content::attached(&text).unwrap()];
    let signer = Signer::new(&key, &chain).unwrap();
    let messages = signer.sign_batch_at(&contents, midnight("2026-06-01").into()).unwrap();
    assert_eq!(messages, [file("detached.p7s"), file("attached.p7m")]);
}
