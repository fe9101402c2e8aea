//! Key files that other tools wrote, as they are and as people mangle them.

mod common;

use std::path::Path;

use common::{fixture, ours, rng, vectors};
use lattisign::keyfile::{Container, Form, Kdf, KeyFile, KeyFileError, MAX_FILE_LEN, Reader};
use lattisign::{Algorithm, Error, Mu, Prehash, Signature, SigningKey, VerifyingKey};
use rand::RngExt;

fn text(name: &str) -> String {
    String::from_utf8(fixture(name)).unwrap()
}

fn read(file: impl AsRef<[u8]>) -> Result<KeyFile, Error> {
    Reader::new().algorithm(Algorithm::MlDsa44).passphrase(b"test").read(file.as_ref())
}

fn refusal(file: impl AsRef<[u8]>) -> String {
    read(file).unwrap_err().to_string()
}

/// Every file of one key: each key form loads, writes back the same bytes, and signs as OpenSSL did.
fn check_folder(root: &Path, algorithm: Algorithm) {
    let folder = root.join(algorithm.name().to_lowercase());
    let file = |name: &str| std::fs::read(folder.join(name)).unwrap();
    let reader = Reader::new().algorithm(algorithm).passphrase(b"test");
    let message = std::fs::read(root.join("message.txt")).unwrap();
    let mut counts = [0; 3];
    for entry in folder.read_dir().unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        if has(&["sig-", "mu-"]) {
            continue;
        }
        if has(&["des3", ".p12", ".p7s"]) {
            assert!(
                reader
                    .read(&file(&name))
                    .unwrap_err()
                    .to_string()
                    .contains("convert it with `openssl "),
                "{name}"
            );
            counts[0] += 1;
            continue;
        }
        let key = reader.read(&file(&name)).unwrap_or_else(|why| panic!("{name}: {why}"));
        assert_eq!(key.verifying_key().as_bytes(), file("pub.raw"), "{name}");
        assert_eq!(key.kdf().is_some(), name.starts_with("enc-"));
        if has(&["pub", "cert"]) && !has(&["then-key"]) {
            assert_eq!(key.signing_key().unwrap_err(), KeyFileError::NotPrivate.into());
            counts[1] += 1;
            continue;
        }
        let private = key.signing_key().unwrap();
        assert_eq!(
            *private.signing().deterministic().sign(&message).unwrap(),
            file("sig-det.bin"),
            "{name}"
        );
        assert_eq!(private.seed().is_none(), has(&["expanded", "oqs"]), "{name}");
        counts[2] += 1;
    }
    assert_eq!(counts, [3, 7, 24]);

    let key = SigningKey::from_seed(algorithm, &file("seed.raw")).unwrap();
    for (form, name) in [(Form::Seed, "seed"), (Form::Expanded, "expanded"), (Form::Both, "both")] {
        assert_eq!(
            key.export().form(form).to_pem().unwrap().as_bytes(),
            file(&format!("{name}.pem"))
        );
        assert_eq!(*key.export().form(form).to_der().unwrap(), file(&format!("{name}.der")));
        assert_eq!(reader.read(&file(&format!("{name}.der"))).unwrap().form(), form);
    }
    let public = key.verifying_key();
    assert_eq!(
        (public.to_pem().unwrap().into_bytes(), public.to_der().unwrap()),
        (file("pub.pem"), file("pub.der"))
    );

    let signer = || key.signing().deterministic();
    let verifier = public.verifying().context("release-v1").unwrap();
    assert_eq!(
        *signer().context("release-v1").unwrap().sign(&message).unwrap(),
        file("sig-det-ctx.bin")
    );
    assert_eq!(
        *signer().sign_mu(&Mu::try_from(&file("mu-ctx.bin")[..]).unwrap()).unwrap(),
        file("sig-det-ctx.bin")
    );
    assert_eq!(
        *signer().prehash(Prehash::Sha512).unwrap().sign(&message).unwrap(),
        file("sig-det-hashmldsa-sha512.bin")
    );
    public.verify(&message, file("sig-hedged.bin")).unwrap();
    verifier.verify(&message, file("sig-hedged-ctx.bin")).unwrap();
}

#[test]
fn openssl_files() {
    check_folder(&ours(), Algorithm::MlDsa44);
    if let Some(root) = vectors("keyforms") {
        check_folder(&root, Algorithm::MlDsa44);
        check_folder(&root, Algorithm::MlDsa65);
    }
}

#[test]
fn java_and_jwcrypto_files() {
    let file = |name| std::fs::read(ours().join("other-tools").join(name)).unwrap();
    let java = SigningKey::load(&file("jdk25-65.der")).unwrap();
    assert_eq!(java.verifying_key().to_der().unwrap(), file("jdk25-65.pub.der"));
    assert_eq!(*java.export().to_der().unwrap(), file("jdk25-65.der"));
    assert_eq!(java.to_jwk().unwrap_err(), KeyFileError::NoSeed.into());

    let json = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).unwrap();
    let key = SigningKey::load(&file("jwcrypto-65.jwk")).unwrap();
    let mut expected = json(&file("jwcrypto-65.jwk"));
    assert_eq!(json(key.to_jwk().unwrap().as_bytes()), expected);
    expected.as_object_mut().unwrap().remove("priv");
    assert_eq!(json(key.verifying_key().to_jwk().unwrap().as_bytes()), expected);
}

#[test]
fn rfc_9881_examples() {
    let Some(folder) = vectors("lamps-rfc9881") else { return };
    let file = |name: String| std::fs::read(folder.join(name)).unwrap();
    assert_eq!(folder.read_dir().unwrap().count(), 3 * 5 + 3);
    for algorithm in Algorithm::ML_DSA {
        let key = SigningKey::from_seed(algorithm, &std::array::from_fn::<_, 32, _>(|i| i as u8))
            .unwrap();
        for (form, name) in
            [(Form::Seed, "seed"), (Form::Expanded, "expanded"), (Form::Both, "both")]
        {
            let pem = file(format!("{algorithm}-{name}.priv"));
            assert_eq!(SigningKey::load(&pem).unwrap().expanded(), key.expanded());
            assert_eq!(
                key.export().form(form).to_pem().unwrap().as_bytes().trim_ascii(),
                pem.trim_ascii()
            );
        }
        for extension in ["pub", "crt"] {
            assert_eq!(
                VerifyingKey::load(&file(format!("{algorithm}.{extension}"))).unwrap(),
                key.verifying_key()
            );
        }
    }
    for (number, fault) in
        [(1, "seed and its expanded key disagree"), (2, "tr is not"), (3, "t0 does not")]
    {
        assert!(refusal(file(format!("bad-ML-DSA-44-{number}.priv"))).contains(fault));
    }
}

/// The same text, as editors, shells and configuration files leave it.
fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |mark: &str, to_bytes: fn(u16) -> [u8; 2]| {
        mark.encode_utf16()
            .chain(text.replace('\n', "\r\n").encode_utf16())
            .flat_map(to_bytes)
            .collect()
    };
    let plain = [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.trim_end().into(),
        format!("\n\n  {}", text.replace('\n', " \n\t  ")),
        format!("My key, for the café:\n\n{text}\nKeep it safe!\n"),
    ];
    let wide = ["\u{feff}", ""]
        .into_iter()
        .flat_map(|mark| [utf16(mark, u16::to_le_bytes), utf16(mark, u16::to_be_bytes)]);
    plain.into_iter().map(String::into_bytes).chain(wide).collect()
}

#[test]
fn saved_text_gives_the_clean_result() {
    let key = SigningKey::load(&fixture("seed.pem")).unwrap();
    let der_base64: String = text("both.pem")
        .lines()
        .filter(|line| !line.contains('-'))
        .map(|line| format!("{line}\n"))
        .collect();
    let pretty_jwk =
        key.to_jwk().unwrap().replace(',', ",\n  ").replace("ML-DSA-44", "mldsa44") + "\n";
    let mut files: Vec<_> = [
        text("seed.pem"),
        text("enc-seed-pbkdf2-aes256.pem"),
        text("seed.hex").to_uppercase(),
        der_base64,
        pretty_jwk,
    ]
    .iter()
    .flat_map(|text| as_people_save(text))
    .collect();
    let pem = text("both.pem");
    let one_line = [
        pem.replace('\n', "\\n"),
        pem.replace('\n', " "),
        format!("{{\"key\": \"{}\"}}", pem.replace('\n', "\\r\\n").replace('/', "\\/")),
    ];
    let joined =
        [text("seed.pem") + &text("cert.pem"), text("pub.pem") + &pem, text("seed.pem") + &pem];
    files.extend(one_line.into_iter().chain(joined).map(String::into_bytes));
    files.push([b"Cl\xe9 en Latin-1\n", pem.as_bytes()].concat());
    for file in files {
        let loaded = read(&file).and_then(|file| file.signing_key());
        assert_eq!(
            loaded.as_ref().map(SigningKey::seed),
            Ok(key.seed()),
            "{}",
            String::from_utf8_lossy(&file)
        );
    }
}

#[test]
fn a_signature_may_be_raw_hex_or_base64() {
    use base64::Engine;
    use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

    let raw = fixture("sig-det.bin");
    let wrapped: String = raw.chunks(57).map(|chunk| STANDARD.encode(chunk) + "\n").collect();
    let texts = [hex::encode(&raw), STANDARD.encode(&raw), URL_SAFE_NO_PAD.encode(&raw), wrapped];
    for file in texts.iter().flat_map(|text| as_people_save(text)).chain([raw.clone()]) {
        assert_eq!(*Signature::load(Algorithm::MlDsa44, file).unwrap(), raw);
    }
    let fault = |algorithm, file: &[u8]| Signature::load(algorithm, file).unwrap_err().to_string();
    for file in [&raw[..], texts[0].as_bytes(), texts[1].as_bytes()] {
        assert!(fault(Algorithm::MlDsa65, file).contains("made by a key of ML-DSA-44"));
        (0..4).for_each(|more| {
            assert!(fault(Algorithm::MlDsa44, &file[..1000 + more]).contains("cut short"))
        });
    }
}

#[test]
fn any_32_bytes_that_nobody_typed_are_a_seed() {
    let mut rng = rng();
    for start in [
        &b""[..],
        b"\xff\xfe",
        b"\xfe\xff",
        b"\xef\xbb\xbf",
        b"a\0b\0",
        b"\0a\0b",
        b"\x30\x1e\x02\x1c",
        b"{",
        b" \n",
    ] {
        for _ in 0..20 {
            let mut seed: [u8; 32] = rng.random();
            seed[..start.len()].copy_from_slice(start);
            assert_eq!(read(seed).unwrap().signing_key().unwrap().seed(), Some(&seed));
        }
    }
    // Half a seed in hex has 32 characters too.
    assert!(refusal(&fixture("seed.hex")[..32]).contains("16 raw bytes"));
}

#[test]
fn ambiguity_is_reported() {
    let first = SigningKey::load(&fixture("seed.pem")).unwrap();
    let second = SigningKey::from_seed(Algorithm::MlDsa44, &[2; 32]).unwrap();
    let two = Error::from(KeyFileError::Ambiguous(2));
    for other in ["seed.pem", "cert.pem", "pub.pem"] {
        assert_eq!(read(text(other) + &second.to_pem().unwrap()).unwrap_err(), two);
    }
    assert_eq!(
        SigningKey::load(&fixture("seed.raw")).unwrap_err(),
        KeyFileError::AlgorithmNeeded(32).into()
    );
    assert_eq!(
        SigningKey::load(&fixture("seed.hex")).unwrap_err(),
        KeyFileError::AlgorithmNeeded(32).into()
    );

    let [a, b] = [&first, &second].map(|key| key.verifying_key().to_jwk().unwrap());
    let set = |keys: &str| {
        format!(r#"{{"keys": [{{"kty":"OKP","crv":"Ed25519","kid":"old","x":""}}, {keys}]}}"#)
    };
    assert_eq!(read(set(&a)).unwrap().container(), Container::Jwk);
    for both in [set(&format!("{a},{b}")), format!("{a}\n{b}\n")] {
        let kids = [&first, &second].map(|key| key.verifying_key().thumbprint().unwrap());
        assert_eq!(read(&both).unwrap_err(), KeyFileError::KidNeeded(kids.into()).into());
        let kid = second.verifying_key().thumbprint().unwrap();
        assert_eq!(
            Reader::new().kid(&kid).read(&both).unwrap().verifying_key(),
            second.verifying_key()
        );
        assert_eq!(
            Reader::new().kid("none").read(&both).unwrap_err(),
            KeyFileError::NoSuchKid("none".into()).into()
        );
    }
}

#[test]
fn each_fault_has_its_reason() {
    let pem = text("both.pem");
    let without_line: String = pem
        .split_inclusive('\n')
        .enumerate()
        .filter(|(i, _)| *i != 5)
        .map(|(_, line)| line)
        .collect();
    let ed25519 = [hex::decode("302e020100300506032b657004220420").unwrap(), vec![1; 32]].concat();
    let jwk = SigningKey::load(&pem).unwrap().to_jwk().unwrap();
    let seed = &jwk[jwk.len() - 45..jwk.len() - 2];
    let mut mispaired = fixture("legacy-oqskeypair.der");
    *mispaired.last_mut().unwrap() ^= 1;
    let cases: [(Vec<u8>, &str); 13] = [
        (b" \n".into(), "empty"),
        (b"hello, world\n".into(), "holds no key"),
        (vec![b'A'; MAX_FILE_LEN + 1], "over 1048576 bytes"),
        (format!("\n\n{}", &pem[..500]).into(), "line 3 has no END line"),
        (pem.replacen("MII", "M*I", 1).into(), "not valid base64"),
        (without_line.into(), "a line may be missing"),
        (fixture("both.der")[..2000].into(), "cut short"),
        (pem.replace("PRIVATE", "RSA PRIVATE").into(), "an RSA key"),
        (ed25519, "an Ed25519 key"),
        (mispaired, "another key's"),
        (jwk.replace(seed, &"A".repeat(43)).into(), "another key's"),
        (jwk.replace("\"priv\"", "\"kty\"").into(), "no valid JWK at line 1"),
        (
            SigningKey::from_seed(Algorithm::MlDsa87, &[0; 32])
                .unwrap()
                .to_pem()
                .unwrap()
                .as_bytes()
                .into(),
            "ML-DSA-87, not ML-DSA-44",
        ),
    ];
    for (file, reason) in cases {
        let refusal = refusal(file);
        assert!(refusal.contains(reason) && !refusal.contains(seed), "{refusal}");
    }
}

#[test]
fn passphrases() {
    let encrypted = fixture("enc-both-pbkdf2-aes256.der");
    assert_eq!(SigningKey::load(&encrypted).unwrap_err(), KeyFileError::PassphraseNeeded.into());
    // Enough of them that some leave valid padding.
    for wrong in 0..600u16 {
        assert_eq!(
            Reader::new().passphrase(&wrong.to_le_bytes()).read(&encrypted).unwrap_err(),
            KeyFileError::WrongPassphrase.into()
        );
    }
    let key = SigningKey::load(&fixture("seed.pem")).unwrap();
    for kdf in [Kdf::Pbkdf2, Kdf::Scrypt] {
        let pem = key.export().encrypt(b"test", kdf).to_pem().unwrap();
        let decrypted = pkcs8::SecretDocument::from_pem(&pem).unwrap().1;
        let info: pkcs8::EncryptedPrivateKeyInfoRef = decrypted.decode_msg().unwrap();
        assert_eq!(info.decrypt("test").unwrap().as_bytes(), fixture("seed.der"));
        assert_eq!(read(&*pem).unwrap().kdf(), Some(kdf));
    }
}

#[test]
fn costly_passphrase_hashing_is_refused_before_it_starts() {
    use pkcs5::pbes2::{EncryptionScheme, Parameters, Pbkdf2Params, Salt, ScryptParams};
    use pkcs8::der::Encode;

    let scrypt = |cost_parameter, block_size, parallelization| {
        let salt = Salt::new([0; 8]).unwrap();
        ScryptParams { salt, cost_parameter, block_size, parallelization, key_length: None }.into()
    };
    let cases = [
        (Pbkdf2Params::hmac_sha256(10_000_000, &[0; 8]).unwrap().into(), "needs a passphrase"),
        (Pbkdf2Params::hmac_sha256(10_000_001, &[0; 8]).unwrap().into(), "costs too much"),
        (scrypt(1 << 20, 8, 2), "needs a passphrase"),
        (scrypt(1 << 21, 8, 1), "costs too much"),
        (scrypt(1 << 20, 8, 3), "costs too much"),
        (scrypt(1 << 62, 65535, 65535), "costs too much"),
        (scrypt(2, 2000, 2000), "costs too much"),
        (scrypt(1000, 8, 1), "not valid"),
    ];
    for (kdf, reason) in cases {
        let info = pkcs8::EncryptedPrivateKeyInfoRef {
            encryption_algorithm: Parameters {
                kdf,
                encryption: EncryptionScheme::Aes256Cbc { iv: [0; 16] },
            }
            .into(),
            encrypted_data: pkcs8::der::asn1::OctetStringRef::new(&[0; 64]).unwrap(),
        };
        assert!(
            SigningKey::load(&info.to_der().unwrap()).unwrap_err().to_string().contains(reason)
        );
    }
}

#[test]
fn damaged_files_never_panic_and_redundant_ones_never_change_key() {
    let mut rng = rng();
    let public = fixture("pub.raw");
    for name in [
        "seed.der",
        "both.der",
        "legacy-oqskeypair.der",
        "cert.der",
        "cert-then-key.pem",
        "enc-seed-pbkdf2-aes256.pem",
    ] {
        for _ in 0..500 {
            let mut file = fixture(name);
            let at = if rng.random() {
                rng.random_range(0..file.len().min(150))
            } else {
                rng.random_range(0..file.len())
            };
            match rng.random_range(0..3) {
                0 => file.truncate(at),
                1 => drop(file.remove(at)),
                _ => file[at] = rng.random(),
            }
            if let Ok(key) = Reader::new().passphrase(b"test").read(&file)
                && ["both.der", "legacy-oqskeypair.der"].contains(&name)
            {
                assert_eq!(key.verifying_key().as_bytes(), public, "{name}, at {at}");
            }
        }
    }
}

#[test]
fn another_key_never_stands_in_for_a_certificates_own() {
    // A DER certificate with a stray last byte, where a field might have quoted this.
    let quoting = [fixture("cert.der"), b"\n".into(), fixture("pub.pem")].concat();
    assert!(refusal(quoting).contains("bytes after its end"));

    // The leaf's key is SLH-DSA, and nothing links it to the next certificate.
    let mut leaf = fixture("cert.der");
    let key = leaf.windows(32).position(|window| *window == fixture("pub.der")[..32]).unwrap();
    assert_eq!(std::mem::replace(&mut leaf[key + 16], 20), 17);
    let leaf = pkcs8::Document::try_from(leaf).unwrap().to_pem("CERTIFICATE", Default::default());
    assert!(refusal(leaf.unwrap() + &text("cert.pem")).contains("an SLH-DSA key"));
}
