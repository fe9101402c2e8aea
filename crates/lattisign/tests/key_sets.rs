//! Verifying signatures and tokens under any of several keys.

mod common;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use lattisign::{Algorithm, Error, KeySet, Prehash, SigningKey, jws};
use rand::RngExt;

/// Five keys, of every size.
fn signers() -> Vec<SigningKey> {
    let algorithms = Algorithm::ML_DSA.into_iter().cycle();
    algorithms
        .zip(0..5)
        .map(|(algorithm, i)| SigningKey::from_seed(algorithm, &[i; 32]).unwrap())
        .collect()
}

#[test]
fn a_signature_passes_exactly_if_a_member_made_it() {
    let mut rng = common::rng();
    let signers = signers();
    for (members, threads, run) in
        [(0, 1, 5), (1, 2, 40), (2, 1, 1), (3, 3, 7), (4, 1, 50), (4, 2, 3)]
    {
        let set: KeySet = signers[..members].iter().map(SigningKey::verifying_key).collect();
        let mut messages = Vec::new();
        let mut signatures = Vec::new();
        let mut expected = Vec::new();
        while messages.len() < 200 {
            let signer = rng.random_range(0..signers.len());
            for _ in 0..run {
                let message = format!("record {}", messages.len());
                let signing = signers[signer].signing().context("log").unwrap();
                signatures.push(signing.sign(&message).unwrap());
                let is_altered = rng.random_range(0..10) == 0;
                messages.push(if is_altered { message + "!" } else { message });
                expected.push(signer < members && !is_altered);
            }
        }
        let verifier = set.verifying().context("log").unwrap().threads(threads);
        assert!(verifier.verify_batch(&messages, &signatures).iter().eq(expected.iter().copied()));
        for row in (0..200).step_by(17) {
            assert_eq!(verifier.verify(&messages[row], &signatures[row]).is_ok(), expected[row]);
        }
        assert!(!set.verifying().verify_batch(&messages, &signatures).iter().any(|valid| valid));
    }
}

#[test]
fn options_and_counts_hold_for_every_member() {
    let signers = signers();
    let mut set: KeySet = signers.iter().map(SigningKey::verifying_key).collect();
    let hashed = signers[3].signing().prehash(Prehash::Sha512).unwrap().sign("m").unwrap();
    assert_eq!(set.verifying().prehash(Prehash::Sha512).unwrap().verify("m", &hashed), Ok(()));
    assert_eq!(set.verifying().verify("m", &hashed), Err(Error::InvalidSignature));

    let refusal = set.verifying().verify_batch(["m", "n"], [&hashed]).into_result().unwrap_err();
    assert_eq!(refusal.to_string(), "the batch has 2 messages but 1 signature");
    assert_eq!(set.verifying().context([0; 256]).unwrap_err(), Error::ContextLength(256));

    set.push(SigningKey::generate(Algorithm::Dilithium2).unwrap().verifying_key(), None);
    assert!(matches!(set.verifying().context("log"), Err(Error::NotMlDsa { .. })));
    assert!(matches!(jws::Verifier::with_keys(&set), Err(Error::NotMlDsa { .. })));
    assert!(jws::Verifier::with_keys(&KeySet::new()).is_err());
}

/// A token of the payload `hi`, with these members after its `alg`.
fn token(key: &SigningKey, members: &str) -> String {
    let header = URL_SAFE_NO_PAD.encode(format!("{{\"alg\":\"{}\"{members}}}", key.algorithm()));
    let signed = format!("{header}.aGk");
    format!("{signed}.{}", URL_SAFE_NO_PAD.encode(key.sign(&signed).unwrap()))
}

#[test]
fn a_kid_picks_its_key_and_no_other() {
    let [spring, summer, _, winter, stranger] = &signers()[..] else { unreachable!() };
    let mut set = KeySet::new();
    for (key, kid) in [(spring, "spring"), (summer, "summer"), (winter, "winter")] {
        set.push(key.verifying_key(), Some(kid));
    }
    let cases = [
        (token(spring, r#","kid":"spring""#), ""),
        (token(winter, r#","kid":"spring""#), "the signature is not valid"),
        (token(winter, r#","kid":"winter""#), ""),
        (token(summer, r#","kid":"winter""#), "\"ML-DSA-65\", but the key is ML-DSA-44"),
        (token(winter, r#","kid":"fall\n""#), r#""fall\n", which is not in the set"#),
        (token(winter, r#","kid":"spring","kid":"winter""#), "not one string"),
        (token(winter, r#","kid":3"#), "not one string"),
        (token(winter, ""), ""),
        (token(summer, ""), ""),
        (token(stranger, ""), "the signature is not valid"),
    ];
    let results =
        jws::Verifier::with_keys(&set).unwrap().verify_batch(cases.iter().map(|case| &case.0));
    for (result, (_, reason)) in results.into_iter().zip(&cases) {
        match result {
            Ok(payload) => assert_eq!((&payload[..], *reason), (&b"hi"[..], "")),
            Err(why) => assert!(!reason.is_empty() && why.to_string().contains(reason), "{why}"),
        }
    }
    // A lone key has nothing to choose.
    let lone = winter.verifying_key();
    for index in [1, 4, 5, 6] {
        assert_eq!(jws::Verifier::new(&lone).unwrap().verify(&cases[index].0).unwrap(), b"hi");
    }
    let mut twice = KeySet::new();
    twice.push(lone.clone(), Some("winter"));
    twice.push(lone, Some("again"));
    let verifier = jws::Verifier::with_keys(&twice).unwrap();
    for index in [1, 4, 5, 6] {
        assert_eq!(verifier.verify(&cases[index].0).unwrap(), b"hi");
    }
    assert!(verifier.verify(&cases[0].0).unwrap_err().to_string().contains("not in the set"));
    assert_eq!(verifier.verify(token(spring, "")), Err(Error::InvalidSignature));
    let with_end = verifier.verify(cases[2].0.clone() + "\n");
    assert!(with_end.unwrap_err().to_string().contains("a line's end"));
}

#[test]
fn keys_without_a_kid_answer_to_their_thumbprints_and_to_unknown_kids() {
    let [first, named, _, second, _] = &signers()[..] else { unreachable!() };
    let mut set: KeySet = [first, second].map(SigningKey::verifying_key).into_iter().collect();
    set.push(named.verifying_key(), Some("named"));
    let verifier = jws::Verifier::with_keys(&set).unwrap();
    let passes =
        |key, kid: &str| verifier.verify(token(key, &format!(",\"kid\":\"{kid}\""))).is_ok();
    let thumbprint = first.verifying_key().thumbprint().unwrap();
    assert!(passes(first, &thumbprint) && !passes(second, &thumbprint));
    assert!(passes(first, "any") && passes(second, "any") && !passes(named, "any"));
    assert!(passes(named, "named") && !passes(first, "named"));

    let nameless = first.verifying_key().to_jwk().unwrap().replace("\"kid\"", "\"x\"");
    let loaded = KeySet::load(&nameless).unwrap();
    assert!(loaded.iter().map(|(_, kid)| kid).eq([Some(&thumbprint[..])]));
}

#[test]
fn a_detached_token_is_the_whole_one_without_its_payload() {
    let key = &signers()[0];
    let signer = || jws::Signer::new(key).unwrap().deterministic();
    let whole = signer().sign("hi").unwrap();
    let detached = signer().detached().sign("hi").unwrap();
    assert_eq!(detached, whole.replace(".aGk.", ".."));

    let public = key.verifying_key();
    let verifier = jws::Verifier::new(&public).unwrap();
    assert_eq!(verifier.verify_detached(&detached, "hi"), Ok(()));
    assert_eq!(verifier.verify_detached(&detached, "ho"), Err(Error::InvalidSignature));
    assert_eq!(verifier.verify(&detached), Err(Error::InvalidSignature));
    assert!(matches!(verifier.verify_detached(&whole, "hi"), Err(Error::Token(_))));
}
