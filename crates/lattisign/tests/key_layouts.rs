//! Which key a file gives when it holds more than one thing, and what it says when it holds none.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lattisign::keyfile::{Encoding, KeyFileError, MAX_FILE_LEN, MAX_SET_LEN, Quirk, Reader};
use lattisign::{Algorithm, Error, KeySet, Signature, SigningKey, VerifyingKey};
use serde_json::{Value, json};

fn fixture(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/keyforms/ml-dsa-44");
    std::fs::read(folder.join(name)).unwrap()
}

fn key(number: u8) -> VerifyingKey {
    SigningKey::from_seed(Algorithm::MlDsa44, &[number; 32]).unwrap().verifying_key()
}

/// Key `number` as a JWK, with these members added.
fn jwk(number: u8, members: Value) -> Value {
    let mut jwk: Value = serde_json::from_str(&key(number).to_jwk().unwrap()).unwrap();
    jwk.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    jwk
}

fn load(file: impl AsRef<[u8]>) -> Result<VerifyingKey, Error> {
    VerifyingKey::load(file.as_ref())
}

fn load_all(file: impl AsRef<[u8]>) -> Vec<VerifyingKey> {
    KeySet::load(file.as_ref()).unwrap().iter().map(|(key, _)| key.clone()).collect()
}

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, reason: &str) {
    let reader = Reader::new().algorithm(Algorithm::MlDsa44).passphrase(b"test");
    let refusal = reader.read(file.as_ref()).unwrap_err().to_string();
    assert!(refusal.contains(reason), "{refusal}");
}

fn der(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    let [high, low] = u16::try_from(content.len()).unwrap().to_be_bytes();
    let len = match content.len() {
        ..128 => vec![low],
        128..256 => vec![0x81, low],
        _ => vec![0x82, high, low],
    };
    [&[tag], &len[..], &content].concat()
}

fn sequence(parts: &[&[u8]]) -> Vec<u8> {
    der(0x30, parts)
}

fn identifier(oid: &str, parameters: &[u8]) -> Vec<u8> {
    sequence(&[&der(6, &[pkcs8::ObjectIdentifier::new_unwrap(oid).as_bytes()]), parameters])
}

fn spki(oid: &str, key: &[u8]) -> Vec<u8> {
    sequence(&[&identifier(oid, &[]), &der(3, &[&[0], key])])
}

fn pkcs8(oid: &str, key: &[u8]) -> Vec<u8> {
    sequence(&[&[2, 1, 0], &identifier(oid, &[]), &der(4, &[key])])
}

fn pem(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", STANDARD.encode(der))
}

#[test]
fn pem_that_a_jwk_quotes_is_never_the_key() {
    let other = key(2).to_pem().unwrap();
    let quoting = jwk(1, json!({ "a note": other }));
    let rsa = json!({ "kty": "RSA", "kid": other });
    let plain = jwk(1, json!({}));
    let documents = [
        quoting.clone(),
        json!({ "keys": [rsa, plain] }),
        json!({ "a note": other, "keys": [plain] }),
        json!([{ "a note": other }, quoting]),
        jwk(
            1,
            json!({ "history": [{ "pem": other }], "old": [jwk(2, json!({}))], "keys": [jwk(2, json!({}))] }),
        ),
    ];
    for document in documents {
        for text in [format!("{document}"), format!("{document:#}")] {
            let files = [
                text.clone(),
                format!("No -----BEGIN PUBLIC KEY----- here, only {{\"kty\": ...}}:\n{text}"),
                format!("Keys [1]\r{text}\r# was {}", jwk(2, json!({}))),
                format!("{}{text}", key(1).to_pem().unwrap()),
                format!("{text}\n{}", key(1).to_pem().unwrap()),
            ];
            for file in files {
                assert_eq!(load(&file), Ok(key(1)), "{file}");
                assert_eq!(load_all(&file), [key(1)]);
            }
        }
    }

    let whole = quoting.to_string();
    let refused = [
        json!({ "keys": [], "a note": other }).to_string(),
        json!({ "keys": [rsa] }).to_string(),
        json!({ "reply": quoting }).to_string(),
        json!({ "reply": [quoting] }).to_string(),
        whole.replace("\"kty\"", "\"\\u006bty\"").replace("AKP", "RSA"),
        format!("key = {whole}"),
        format!("{}{whole}", pem("EC PARAMETERS", &[0x30, 0])),
        whole[..whole.len() - 1].into(),
        format!("key = {}", &whole[..whole.len() - 1]),
    ];
    for file in refused {
        assert!(load(&file).is_err() && KeySet::load(&file).is_err(), "{file}");
    }
}

#[test]
fn pem_beside_a_jwk_must_be_the_same_key() {
    let private = SigningKey::from_seed(Algorithm::MlDsa44, &[1; 32]).unwrap().to_pem().unwrap();
    let indented = private.replace('\n', "\n  ");
    let own = jwk(1, json!({}));
    let files = [
        format!("{own}\n{}", *private),
        format!("jwk: |\n  {own}\npem: |\n  {indented}"),
        format!("JWK={own}\nPEM=\"{}\"", *private),
        format!("{}\n{}", json!({ "kty": "RSA" }), *private),
        format!("{}\n{}", json!({ "kty": "AKP", "alg": "ML-DSA-44" }), *private),
    ];
    for file in files {
        assert_eq!(SigningKey::load(&file).unwrap().verifying_key(), key(1), "{file}");
        assert_eq!(load_all(&file), [key(1)]);
    }
    let other = key(2).to_pem().unwrap();
    for file in [format!("{own}\n{other}"), format!("KEY=\"{other}\"\n{own}")] {
        assert_eq!(load(&file), Err(KeyFileError::Ambiguous(2).into()));
        assert_eq!(KeySet::load(&file).unwrap_err(), KeyFileError::Ambiguous(2).into());
    }
    let hex =
        format!("# From a JWK (\"kty\": \"AKP\")\n{}\n", hex::encode(key(1).to_der().unwrap()));
    assert_eq!(load(hex), Ok(key(1)));
    assert_refused(format!("JWK={own}"), "must open a line");
}

#[test]
fn in_a_set_without_kids_a_thumbprint_chooses() {
    let nameless = |number| jwk(number, json!({ "kid": null }));
    let read = |kid: &str, keys: Value| {
        let files = Reader::new().kid(kid).read_all(&json!({ "keys": keys }).to_string())?;
        Ok::<_, Error>(Vec::from_iter(files.iter().map(|file| file.verifying_key())))
    };
    let both = json!([nameless(1), nameless(2)]);
    assert_eq!(read(&key(2).thumbprint().unwrap(), both.clone()), Ok(vec![key(2)]));
    assert_eq!(read("other", both), Err(KeyFileError::NoSuchKid("other".into()).into()));
    assert_eq!(read("any", json!([nameless(1)])), Ok(vec![key(1)]));
}

#[test]
fn pem_in_json_that_is_no_jwk_is_the_key() {
    let pem = key(1).to_pem().unwrap();
    let beside = jwk(2, json!({ "a note": key(2).to_pem().unwrap() }));
    let files = [
        json!({ "pem": pem }).to_string(),
        json!({ "data": { "keys": { "1": { "public_key": pem } } } }).to_string(),
        json!({ "keys": [{ "pem": pem }] }).to_string(),
        json!({ "data": { "pem": pem, "previous": beside } }).to_string(),
        json!({ "kid": 7, "items": [{ "pem": pem, "previous": beside }] }).to_string(),
        format!("{{\"keys\": \"{pem}\"}}"),
        format!("{{'key': '{pem}'}}"),
        format!("{{{{ managed }}}}\n{pem}"),
        format!("{{\"made\": 2026}}\n{pem}"),
    ];
    for file in files {
        let read = Reader::new().read(&file).unwrap();
        assert_eq!((read.verifying_key(), read.encoding()), (key(1), Encoding::Pem), "{file}");
    }
}

#[test]
fn a_raw_key_is_not_searched_for_pem() {
    let mut raw = vec![0; Algorithm::MlDsa87.public_key_len()];
    let inner = format!("\n{}", key(1).to_pem().unwrap());
    raw[100..][..inner.len()].copy_from_slice(inner.as_bytes());
    let read = Reader::new().algorithm(Algorithm::MlDsa87).read(&raw).unwrap();
    assert_eq!(read.verifying_key().as_bytes(), raw);

    let mut c_string = inner.into_bytes();
    c_string.resize(raw.len(), 0);
    assert_eq!(load(c_string), Ok(key(1)));
}

#[test]
fn a_key_for_encryption_yields_to_one_for_signatures() {
    for purpose in [json!({ "use": "enc" }), json!({ "key_ops": ["wrapKey"] })] {
        let misused = jwk(2, purpose);
        let alone = Reader::new().read(&misused.to_string()).unwrap();
        assert_eq!((alone.verifying_key(), alone.quirk()), (key(2), Some(Quirk::NotForSignatures)));
        for proper in [json!({}), json!({ "use": "sig" }), json!({ "key_ops": ["verify"] })] {
            let set = json!({ "keys": [misused, jwk(1, proper)] }).to_string();
            assert_eq!(Reader::new().read(&set).unwrap().quirk(), None);
            assert_eq!(load(&set), Ok(key(1)));
            assert_eq!(load_all(&set), [key(1)]);
        }
    }
}

#[test]
fn a_set_passes_over_other_algorithms_but_not_damage() {
    let others = [json!({ "kty": "RSA" }), json!({ "kty": "AKP", "alg": "ML-KEM-768", "pub": "" })];
    let set = |last| json!({ "keys": [others[0], jwk(1, json!({})), others[1], last] }).to_string();
    assert_eq!(load_all(set(jwk(2, json!({})))), [key(1), key(2)]);
    assert!(KeySet::load(&set(jwk(2, json!({ "pub": "AAAA" })))).is_err());
    let two_blocks = key(1).to_pem().unwrap() + &key(2).to_pem().unwrap();
    assert_eq!(KeySet::load(&two_blocks).unwrap_err(), KeyFileError::Ambiguous(2).into());
}

#[test]
fn a_set_has_a_limit_of_its_own() {
    let set = |count: usize| {
        let entry = jwk(1, json!({})).to_string();
        format!("{{\"keys\": [{}]}}", vec![entry; count].join(","))
    };
    assert!(set(600).len() > MAX_FILE_LEN);
    assert_eq!(load_all(set(600)).len(), 600);
    assert_eq!(load(set(600)), Ok(key(1)));

    let too_large = Err(KeyFileError::SetTooLarge.into());
    assert_eq!(load(set(10_001)), too_large);
    assert_eq!(load(set(1) + &" ".repeat(MAX_SET_LEN)), too_large);
    assert_eq!(load(set(1) + &"[],".repeat(MAX_FILE_LEN)), too_large);
    let padded = key(1).to_pem().unwrap() + &" ".repeat(MAX_FILE_LEN);
    assert_eq!(load(padded), Err(KeyFileError::TooLarge.into()));
}

#[test]
fn irregular_keys_load_and_say_so() {
    for (algorithm, last) in Algorithm::ML_DSA.into_iter().zip(17..) {
        let public = SigningKey::from_seed(algorithm, &[7; 32]).unwrap().verifying_key();
        let pure = format!("2.16.840.1.101.3.4.3.{last}");
        let hashed = format!("2.16.840.1.101.3.4.3.{}", last + 15);
        let files = [
            (spki(&hashed, public.as_bytes()), Some(Quirk::HashIdentifier)),
            (pkcs8(&hashed, &der(0x80, &[&[7; 32]])), Some(Quirk::HashIdentifier)),
            (pkcs8(&pure, &der(4, &[&[7; 32]])), Some(Quirk::Wrapping)),
            (pkcs8(&pure, &[7; 32]), None),
        ];
        for (file, quirk) in files {
            let read = Reader::new().read(&file).unwrap();
            assert_eq!((read.verifying_key(), read.quirk()), (public.clone(), quirk));
        }
    }
}

#[test]
fn a_file_without_a_key_of_ours_says_what_it_is() {
    let seed = fixture("seed.der");
    let indefinite = [&[0x30, 0x80], &seed[2..], &[0, 0]].concat();
    let padded = [&[0x30, 0x82, 0], &seed[1..]].concat();
    for ber in [indefinite, padded] {
        assert_refused(&ber, "in BER rather than DER");
        assert_refused(pem("PRIVATE KEY", &ber), "openssl pkey");
    }

    let round_3 = spki("1.3.6.1.4.1.2.267.7.6.5", &[1; 1952]);
    assert_refused(
        &round_3,
        "tail -c 1952 > key.raw`, and name the algorithm, as in --alg dilithium3",
    );
    assert_refused(pkcs8("1.3.6.1.4.1.2.267.7.4.4", &der(4, &[&[1; 2528 + 1312]])), "tail -c 3840");
    assert_refused(spki("1.3.6.1.4.1.2.267.12.4.4", &[1; 1312]), "the draft of FIPS 204");

    let algorithm = identifier("2.16.840.1.101.3.4.3.17", &[]);
    let time = der(0x17, &[b"260101000000Z"]);
    let version_1 = [&algorithm[..], &sequence(&[]), &time].concat();
    let version_2 = [&[2, 1, 1], &version_1[..], &time, &sequence(&[]), &der(0xa0, &[])].concat();
    for signed in [version_1, version_2] {
        let list = sequence(&[&sequence(&[&signed]), &algorithm, &der(3, &[&[0; 2421]])]);
        assert_refused(&list, "a revocation list, and holds no key");
        assert_eq!(load(pem("X509 CRL", &list) + &key(1).to_pem().unwrap()), Ok(key(1)));
    }

    let reply = json!({ "KeyId": "one", "PublicKey": STANDARD.encode(fixture("pub.der")) });
    assert_refused(reply.to_string(), "its key seems to be in \"PublicKey\"");
    assert_refused(json!({ "key": jwk(1, json!({})) }).to_string(), "seems to be in \"key\"");
    assert_refused("correct horse battery staple 123", "give a seed as 64 hex digits");
    assert_refused("correcthorsebatterystaple1234567", "give a seed as 64 hex digits");
}

#[test]
fn an_encryption_that_we_lack_is_named_by_its_part() {
    let pbkdf2 = |salt_len: usize, hmac: &str| {
        let salt = der(4, &[&vec![1; salt_len]]);
        let hmac = identifier(hmac, &[5, 0]);
        identifier("1.2.840.113549.1.5.12", &sequence(&[&salt, &[2, 1, 1], &hmac]))
    };
    let encrypted = |kdf: &[u8], cipher: &str| {
        let cipher = identifier(cipher, &der(4, &[&[0; 16]]));
        let scheme = identifier("1.2.840.113549.1.5.13", &sequence(&[kdf, &cipher]));
        sequence(&[&scheme, &der(4, &[&[0; 64]])])
    };
    const SHA_256: &str = "1.2.840.113549.2.9";
    const AES: &str = "2.16.840.1.101.3.4.1.42";
    assert_refused(encrypted(&pbkdf2(32, SHA_256), AES), "the passphrase is wrong");
    assert_refused(encrypted(&pbkdf2(33, SHA_256), AES), "a salt of over 32 bytes");
    assert_refused(encrypted(&pbkdf2(16, "1.2.840.113549.2.13"), AES), "a PBKDF2 hash other than");
    assert_refused(encrypted(&pbkdf2(16, SHA_256), "1.2.392.200011.61.1.1.1.4"), "another cipher");
    assert_refused(encrypted(&identifier("1.2.3.4", &[5, 0]), AES), "another passphrase hash");
    assert_refused(fixture("enc-both-pbkdf2-des3.pem"), "encrypted with triple DES,");
}

#[test]
fn a_signature_may_be_as_transit_gives_it() {
    let raw = fixture("sig-det.bin");
    let digits = STANDARD.encode(&raw);
    let load = |text: String| Signature::load(Algorithm::MlDsa44, text).map(Vec::from);
    for text in
        ["vault:v1:{}", "\u{feff}vault:v207:{}\r\n", "\"vault:v2:{}\"\n", "Signed:\nvault:v1:{}\n"]
    {
        assert_eq!(load(text.replace("{}", &digits)).as_ref(), Ok(&raw), "{text}");
    }
    assert!(load(format!("vault:v:{digits}")).is_err());
}
