//! COSE against RFC 9964's examples and another maker's files, and messages that must be refused.

use lattisign::cose::{Signer, Verifier};
use lattisign::{Algorithm, Error, SigningKey, VerifyingKey};
use lattisign_testing::vectors;

fn key() -> SigningKey {
    SigningKey::from_seed(Algorithm::MlDsa44, &[0; 32]).unwrap()
}

fn bytes(text: &str) -> Vec<u8> {
    hex::decode(text.replace(' ', "")).unwrap()
}

/// A well-signed message with the payload "m", and headers of under 24 bytes.
fn message(protected: &str, unprotected: &str) -> Vec<u8> {
    let protected = [vec![0x40 + bytes(protected).len() as u8], bytes(protected)].concat();
    let covered = [&b"\x84\x6aSignature1"[..], &protected, b"\x40\x41m"].concat();
    let signature = key().sign(covered).unwrap();
    [&b"\xd2\x84"[..], &protected, &bytes(unprotected), b"\x41m\x59\x09\x74", signature.as_ref()]
        .concat()
}

#[test]
fn the_rfcs_examples() {
    let Some(folder) = vectors("envelopes/cose-rfc9964") else { return };
    for level in ["44", "65", "87"] {
        let text = std::fs::read(folder.join(format!("ML_DSA_{level}.cose.json"))).unwrap();
        let example: serde_json::Value = serde_json::from_slice(&text).unwrap();
        let field = |name: &str| bytes(example[name].as_str().unwrap());
        let key = SigningKey::load(&field("key")).unwrap();
        assert_eq!(key.verifying_key().as_bytes(), field("raw_public_key"));
        let payload = Verifier::new(&key.verifying_key()).unwrap().verify(field("sign1")).unwrap();
        assert!(field("raw_to_be_signed").ends_with(&payload) && !payload.is_empty());
        let signer = Signer::new(key.signing().deterministic()).unwrap();
        assert_eq!(signer.sign(payload).unwrap(), field("sign1"));
    }
}

#[test]
fn another_makers_files() {
    let Some(folder) = vectors("envelopes/hackathon/pqc-jose-cose-noble-ref") else { return };
    let file = |kind: &str| std::fs::read(folder.join(format!("ml-dsa-65.{kind}.cbor"))).unwrap();
    let public = VerifyingKey::from_cose_key(&file("pub")).unwrap();
    assert_eq!(SigningKey::load(&file("priv")).unwrap().verifying_key(), public);
    assert_eq!(
        Verifier::new(&public).unwrap().verify(file("sign1")).unwrap(),
        b"This is a test of signature data"
    );
}

#[test]
fn headers_are_read_in_any_form_but_must_be_sound() {
    let verifier = Verifier::new(&key().verifying_key()).unwrap();
    let deep = format!("a1 05 {} 00", "81".repeat(100_000));
    for (protected, unprotected) in [
        ("a1 01 382f", "a0"),
        ("a3 04 41 61 02 81 01 01 39002f", "bf 61 78 9f ff ff"),
        ("a1 01 382f", &deep),
    ] {
        let tagged = message(protected, unprotected);
        assert_eq!(verifier.verify_batch([&tagged[..], &tagged[1..]]), vec![Ok(b"m".into()); 2]);
    }
    for (protected, unprotected, words) in [
        ("", "a1 01 382f", "no protected alg"),
        ("a1 01 3830", "a0", "not the key's"),
        ("a1 01 26", "a0", "not ML-DSA"),
        ("a2 01 382f 1801 382f", "a0", "repeated"),
        ("a1 01 382f", "a1 01 382f", "in both"),
        ("a2 01 382f 02 81 03", "a0", "not understood"),
        ("a2 01 382f 02 80", "a0", "not understood"),
        ("a1 01 382f", "a1 02 81 01", "not protected"),
        ("a1 01 382f 00", "a0", "after its end"),
    ] {
        let refusal = verifier.verify(message(protected, unprotected)).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn no_damage_passes_or_spoils_a_neighbour() {
    let verifier = Verifier::new(&key().verifying_key()).unwrap();
    let good = message("a1 01 382f", "a0");
    let mut batch = vec![good.clone(), [&good[..], &[0]].concat()];
    for at in (0..16).chain((16..good.len()).step_by(97)) {
        batch.push(good[..at].into());
        batch.extend((0..8).map(|bit| {
            let mut flipped = good.clone();
            flipped[at] ^= 1 << bit;
            flipped
        }));
    }
    batch.push(good);
    let passed =
        verifier.verify_batch(&batch).into_iter().enumerate().filter(|(_, one)| one.is_ok());
    assert_eq!(Vec::from_iter(passed.map(|(index, _)| index)), [0, batch.len() - 1]);
}

#[test]
fn a_payload_and_external_data_must_be_as_they_were_signed() {
    let key = key();
    let signer = || Signer::new(key.signing()).unwrap().external_data("x");
    let attached = signer().sign("m").unwrap();
    let detached = signer().detached().sign("m").unwrap();
    let plain = Verifier::new(&key.verifying_key()).unwrap();
    assert_eq!(plain.verify(&attached), Err(Error::InvalidSignature));
    let verifier = plain.external_data("x");
    assert_eq!(verifier.verify_detached(&detached, "m"), Ok(()));
    assert_eq!(verifier.verify_detached(&detached, "n"), Err(Error::InvalidSignature));
    assert_eq!(verifier.verify(&detached), Err(Error::PayloadNeeded));
    assert!(matches!(verifier.verify_detached(&attached, "m"), Err(Error::Cose(_))));
    assert!(Signer::new(key.signing().context("c").unwrap()).is_err());
}

#[test]
fn a_key_must_agree_with_its_seed_and_its_operations() {
    let public = hex::encode(key().verifying_key().as_bytes());
    let file = |seed: &str, operations: &str| {
        bytes(&format!(
            "a5 21 5820 {} 20 590520 {public} 03 382f 01 07 04 {operations}",
            seed.repeat(32)
        ))
    };
    assert!(SigningKey::load(&file("00", "81 01")).is_ok());
    assert!(matches!(VerifyingKey::from_cose_key(&file("01", "81 01")), Err(Error::DamagedKey(_))));
    assert!(VerifyingKey::from_cose_key(&file("00", "81 02")).is_ok());
    assert!(SigningKey::load(&file("00", "81 02")).is_err());
    assert!(VerifyingKey::from_cose_key(&file("00", "81 03")).is_err());
}
