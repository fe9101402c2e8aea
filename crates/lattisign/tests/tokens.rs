//! JWS tokens against RFC 9964's examples and jwcrypto's, and tokens that must be refused.

mod common;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64URL;
use common::{Other, SEED, vectors};
use lattisign::{Algorithm, SigningKey, jws};
use serde_json::{Value, json};

#[test]
fn rfc_9964_examples() {
    let Some(folder) = vectors("jose-rfc9964") else { return };
    assert_eq!(folder.read_dir().unwrap().count(), 3);
    for level in [44, 65, 87] {
        let example: Value = serde_json::from_slice(
            &std::fs::read(folder.join(format!("ML_DSA_{level}.jose.json"))).unwrap(),
        )
        .unwrap();
        let key = SigningKey::load(&example["jwk"].to_string()).unwrap();
        let token = example["jws"].as_str().unwrap();
        assert_eq!(hex::encode(key.verifying_key().as_bytes()), example["raw_public_key"]);
        assert_eq!(serde_json::from_str::<Value>(&key.to_jwk().unwrap()).unwrap(), example["jwk"]);
        let payload = jws::Verifier::new(&key.verifying_key()).unwrap().verify(token).unwrap();
        assert_eq!(jws::Signer::new(&key).unwrap().deterministic().sign(payload).unwrap(), token);
    }
}

#[test]
fn a_token_from_jwcrypto() {
    let key = SigningKey::load(include_bytes!("keyforms/other-tools/jwcrypto-65.jwk"))
        .unwrap()
        .verifying_key();
    let payload = jws::Verifier::new(&key)
        .unwrap()
        .verify(include_str!("keyforms/other-tools/jwcrypto-65.jwt").trim());
    assert_eq!(payload.unwrap(), br#"{"exp":2000000000,"sub":"alice"}"#);
}

#[test]
fn header_text_stays_text() {
    let key = SigningKey::from_seed(Algorithm::MlDsa44, &SEED).unwrap();
    let kid = r#"","alg":"none"#;
    let token = jws::Signer::new(&key).unwrap().kid(kid).typ("JWT").sign("").unwrap();
    let (signed, signature) = token.rsplit_once('.').unwrap();
    assert!(Other(key.algorithm()).verify(
        key.verifying_key().as_bytes(),
        signed.as_bytes(),
        &BASE64URL.decode(signature).unwrap()
    ));
    let header: Value =
        serde_json::from_slice(&BASE64URL.decode(signed.strip_suffix('.').unwrap()).unwrap())
            .unwrap();
    assert_eq!(header, json!({ "alg": "ML-DSA-44", "kid": kid, "typ": "JWT" }));
}

#[test]
fn each_bad_token_fails_alone_though_its_signature_is_valid() {
    let key = SigningKey::from_seed(Algorithm::MlDsa44, &SEED).unwrap();
    let seal =
        |signed: String| format!("{signed}.{}", BASE64URL.encode(key.sign(&signed).unwrap()));
    let with_header = |header: &str| seal(format!("{}.cGF5bG9hZA", BASE64URL.encode(header)));
    let good = with_header(r#" {"x5u": [1], "alg": "ML-DSA-44"}"#);
    let cases = [
        (with_header(r#"{"alg":"none"}"#), "but the key is ML-DSA-44"),
        (with_header(r#"{"alg":"ML-DSA-65"}"#), "but the key is ML-DSA-44"),
        (with_header(r#"{"alg":"ml-dsa-44"}"#), "but the key is ML-DSA-44"),
        (with_header(r#"{"alg":"none","alg":"ML-DSA-44"}"#), "one \"alg\""),
        (with_header(r#"["ML-DSA-44"]"#), "JSON object"),
        (with_header("{}"), "one \"alg\""),
        (with_header(r#"{"alg":"ML-DSA-44","crit":["b64"],"b64":false}"#), "crit"),
        (with_header(r#"{"alg":"ML-DSA-44","crit":[]}"#), "crit"),
        (with_header(r#"{"alg":"ML-DSA-44","crit":null}"#), "crit"),
        (
            seal(format!("{}.cGF5bG9hZA==", BASE64URL.encode(r#"{"alg":"ML-DSA-44"}"#))),
            "payload is not base64url",
        ),
        (good.replace("cGF5bG9hZA", "UEFZTE9BRA"), "not valid"),
        (format!("{good}="), "signature is not base64url"),
        (format!("{good}."), "three parts"),
        (good[..good.len() - 3].into(), "cut short"),
        (String::new(), "three parts"),
    ];
    let batch = cases.iter().flat_map(|(token, _)| [token, &good]);
    let results = jws::Verifier::new(&key.verifying_key()).unwrap().verify_batch(batch);
    assert_eq!(results.len(), 2 * cases.len());
    for ((_, reason), [bad, good]) in cases.iter().zip(results.as_chunks().0) {
        assert!(bad.as_ref().unwrap_err().to_string().contains(reason), "{bad:?} lacks {reason}");
        assert_eq!(good.as_ref().unwrap(), b"payload");
    }
}
