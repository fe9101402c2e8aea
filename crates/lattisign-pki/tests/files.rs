//! Files from the RFCs, from other makers and from an independent model, whole and damaged.

use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use lattisign_pki::cms::{Message, Verified};
use lattisign_pki::{Certificate, Error, ErrorKind, Purpose, RevocationList, Trust, git};
use lattisign_testing::vectors;

fn model(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/model").join(name)
}

fn read(path: impl AsRef<Path>) -> Vec<u8> {
    std::fs::read(path).unwrap()
}

fn certificate(path: impl AsRef<Path>) -> Certificate {
    Certificate::load_all(&read(path)).unwrap().remove(0)
}

/// As at 1 August 2026.
fn trusting(anchor: impl AsRef<Path>) -> Trust {
    Trust::new([certificate(anchor)]).at(UNIX_EPOCH + Duration::from_secs(1_785_542_400))
}

fn open(trust: &Trust, message: &[u8]) -> Result<Verified, Error> {
    Message::load(message)?.verify_attached(trust)?.into_result()
}

fn flipped(bytes: &[u8], at: usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[at] ^= 1 << (at % 8);
    bytes
}

#[test]
fn the_models_certificates() {
    let lists = ["root.crl", "intermediate.crl"]
        .map(|name| RevocationList::load_all(&read(model(name))).unwrap());
    let trust = trusting(model("root.crt")).chain([certificate(model("intermediate.crt"))]);
    let server = certificate(model("server.crt"));
    let client = certificate(model("client.crt"));
    let path = trust.clone().host("127.0.0.1").unwrap().verify(&server).unwrap();
    assert!(path.iter().map(Certificate::subject).eq([
        "CN=localhost",
        "CN=Test Intermediate",
        "CN=Test Root"
    ]));
    trust.clone().purpose(Purpose::Client).verify(&client).unwrap();

    let trust = trust.revocation_lists(lists.concat());
    trust.verify(&server).unwrap();
    assert_eq!(trust.verify(&client).unwrap_err().kind(), ErrorKind::Revoked);
}

#[test]
fn the_models_messages() {
    let trust = trusting(model("root.crt"));
    let text = read(model("message.txt"));
    for name in ["attached.p7m", "noattrs.p7m"] {
        assert_eq!(open(&trust, &read(model(name))).unwrap().into_content().unwrap(), text);
        assert!(
            Message::load(&read(model(name))).unwrap().verify_detached(&trust, &text[..]).is_err()
        );
    }
    for name in ["detached.p7s", "noattrs.p7s"] {
        let message = Message::load(&read(model(name))).unwrap();
        let verify =
            |content: &[u8]| message.verify_detached(&trust, content).unwrap().into_result();
        assert_eq!(verify(&text).unwrap().signers()[0].subject(), "CN=Test Signer");
        assert_eq!(verify(&text[1..]).unwrap_err().kind(), ErrorKind::InvalidSignature);
        assert!(message.verify_attached(&trust).is_err());

        let judged = git::verify(&trust, &read(model(name)), &text[..]);
        assert_eq!(judged.status.contains("GOODSIG"), name == "detached.p7s");
    }
}

#[test]
fn a_certificate_with_any_bit_flipped_fails() {
    let trust = trusting(model("intermediate.crt"));
    let der = certificate(model("server.crt")).as_der().to_vec();
    let extensions = der.len() - 3309 - 200..der.len() - 3309;
    for at in (0..160).chain(extensions).chain((0..der.len()).step_by(61)) {
        let verdict =
            Certificate::load_all(&flipped(&der, at)).and_then(|all| trust.verify(&all[0]));
        assert!(verdict.is_err(), "{at}");
    }
}

/// A version or the list of digests may change, since nothing signs or reads those.
#[test]
fn a_damaged_message_never_gives_other_content() {
    let trust = trusting(model("root.crt"));
    let message = read(model("attached.p7m"));
    let signer = message.len() - 3309 - 300..message.len() - 3309;
    let mut passed = 0;
    for at in (0..160).chain(signer).chain((0..message.len()).step_by(101)) {
        assert!(open(&trust, &message[..at]).is_err());
        if let Ok(verified) = open(&trust, &flipped(&message, at)) {
            assert_eq!(verified.into_content().unwrap(), read(model("message.txt")), "{at}");
            passed += 1;
        }
    }
    // The two versions, and the digest's identifier with its header.
    assert!(passed <= 2 + 13, "{passed}");
    assert!(open(&trust, &[&message[..], &[0]].concat()).is_err());
}

#[test]
fn deep_nesting_is_refused() {
    let deep = [[0x30, 0x80].repeat(100_000), vec![0; 200_000]].concat();
    assert_eq!(Message::load(&deep).unwrap_err().kind(), ErrorKind::Malformed);
}

#[test]
fn the_rfcs_examples() {
    let Some(folder) = vectors("envelopes/cms-rfc9882") else { return };
    for level in ["44", "65", "87"] {
        let trust = trusting(folder.join(format!("../../lamps-rfc9881/ML-DSA-{level}.crt")));
        let message = read(folder.join(format!("mldsa{level}-signed-attrs.pem")));
        let content = open(&trust, &message).unwrap().into_content().unwrap();
        assert!(content.starts_with(format!("ML-DSA-{level} signed-data example").as_bytes()));
    }
}

#[test]
fn other_makers_files() {
    let Some(folder) = vectors("envelopes/hackathon") else { return };
    let mut passed = 0;
    let mut refused = 0;
    for (maker, content) in [
        ("bc", "Hello, World!"),
        ("ossl35", "Attack at dawn!\r\n"),
        ("botan", ""),
        ("leancrypto", ""),
    ] {
        for path in folder.join(maker).read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_name().unwrap().to_str().unwrap();
            let verdict = if name.ends_with(".p7m") {
                let verified =
                    open(&trusting(path.with_file_name("cms-anchor.crt.der")), &read(&path));
                verified.map(|verified| {
                    assert_eq!(verified.into_content().unwrap(), content.as_bytes())
                })
            } else if name.ends_with(".crt.der") {
                trusting(&path).verify(&certificate(&path)).map(drop)
            } else {
                continue;
            };
            if name.starts_with("hash-") {
                assert!(verdict.unwrap_err().to_string().contains("HashML-DSA"), "{path:?}");
                refused += 1;
            } else {
                assert_eq!(verdict, Ok(()), "{path:?}");
                passed += 1;
            }
        }
    }
    assert_eq!((passed, refused), (14, 2));
}

#[test]
fn no_lists_at_all_do_not_turn_revocation_off() {
    let trust = trusting(model("intermediate.crt"));
    let signer = certificate(model("signer.crt"));
    trust.verify(&signer).unwrap();
    assert_eq!(
        trust.revocation_lists([]).verify(&signer).unwrap_err().kind(),
        ErrorKind::Untrusted
    );
}
