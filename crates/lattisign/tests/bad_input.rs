//! Each kind of bad input gets its own error, and spoils nothing else.

mod common;

use common::{SEED, backends, fixture, keys, rng};
use lattisign::{Algorithm, Error, Mu, Prehash, SigningKey, VerifyingKey, internals};
use rand::RngExt;

const ALGORITHM: Algorithm = Algorithm::MlDsa65;

fn key() -> SigningKey {
    SigningKey::from_seed(ALGORITHM, &SEED).unwrap()
}

#[test]
fn wrong_lengths_are_named() {
    let key = key();
    let algorithm = ALGORITHM;
    let public = key.verifying_key();
    for actual in [0, 31, 33, 63, 65, 5000] {
        let bytes = vec![0; actual];
        assert_eq!(
            SigningKey::from_seed(algorithm, &bytes).unwrap_err(),
            Error::SeedLength(actual)
        );
        assert_eq!(
            SigningKey::from_expanded(algorithm, &bytes).unwrap_err(),
            Error::ExpandedKeyLength { algorithm, actual }
        );
        assert_eq!(
            VerifyingKey::from_bytes(algorithm, &bytes),
            Err(Error::PublicKeyLength { algorithm, actual })
        );
        assert_eq!(Mu::try_from(&bytes[..]), Err(Error::MuLength(actual)));
        assert_eq!(public.verify("m", &bytes), Err(Error::SignatureLength { algorithm, actual }));

        let hash = Prehash::Sha512;
        let digests = [&[0; 64][..], &bytes];
        let expected = Error::DigestLength { hash, index: 1, actual };
        assert_eq!(key.signing().sign_digest_batch(hash, digests).unwrap_err(), expected);
        assert_eq!(
            public.verifying().verify_digest_batch(hash, digests, digests).into_result(),
            Err(expected)
        );
    }
}

#[test]
fn a_context_has_at_most_255_bytes() {
    let key = key();
    assert_eq!(key.signing().context([0; 256]).unwrap_err(), Error::ContextLength(256));
    assert_eq!(
        key.verifying_key().verifying().context([0; 256]).unwrap_err(),
        Error::ContextLength(256)
    );
    let signature = key.signing().context([0; 255]).unwrap().sign("m").unwrap();
    for len in [0, 254, 255] {
        let verdict =
            key.verifying_key().verifying().context(vec![0; len]).unwrap().verify("m", &signature);
        assert_eq!(verdict.is_ok(), len == 255);
    }
}

#[test]
fn unequal_counts_fail_every_message() {
    let key = key();
    let valid = key.sign("m").unwrap();
    for (messages, signatures) in [(2, 1), (1, 2), (0, 1), (1, 0)] {
        let verdicts =
            key.verifying_key().verify_batch(vec!["m"; messages], vec![&valid; signatures]);
        assert!(verdicts.failures().eq(0..messages));
        assert_eq!(verdicts.into_result(), Err(Error::CountMismatch { messages, signatures }));
    }
}

#[test]
fn a_damaged_signature_fails_alone() {
    let mut rng = rng();
    let messages: Vec<_> = (0..30u8).map(|i| [i]).collect();
    for key in keys() {
        let valid = key.signing().deterministic().sign_batch(&messages).unwrap();
        for _ in 0..20 {
            let mut signatures: Vec<_> = valid.iter().map(<[u8]>::to_vec).collect();
            let damaged: Vec<_> = (0..30).filter(|&i| i == 17 || rng.random_bool(0.3)).collect();
            for &i in &damaged {
                let at = rng.random_range(0..signatures[i].len());
                match rng.random_range(0..5) {
                    0 => signatures[i].truncate(at),
                    1 => signatures[i].push(0),
                    2 => signatures[i] = valid[(i + 1) % 30].to_vec(),
                    3 => signatures[i][at..].fill(0xff),
                    _ => signatures[i][at] ^= 1 << rng.random_range(0..8),
                }
            }
            let verdicts = key.verifying_key().verify_batch(&messages, &signatures);
            assert_eq!(verdicts.failures().collect::<Vec<_>>(), damaged);
            let expected =
                Error::InvalidBatch { failed: damaged.len(), total: 30, first: damaged[0] };
            assert_eq!(verdicts.into_result(), Err(expected));
        }
    }
}

#[test]
fn an_expanded_key_must_hold_together() {
    for (algorithm, s1_len, s2_len) in [
        (Algorithm::MlDsa44, 384, 384),
        (Algorithm::MlDsa65, 640, 768),
        (Algorithm::MlDsa87, 672, 768),
    ] {
        let good = SigningKey::from_seed(algorithm, &SEED).unwrap().expanded().to_vec();
        let s2 = 128 + s1_len;
        let t0 = 128 + s1_len + s2_len;
        let just_past_eta = if algorithm == Algorithm::MlDsa65 { 9 } else { 5 };
        let faults = [
            (0, good[0] ^ 1, "t0 does not follow"),
            (64, good[64] ^ 1, "tr is not"),
            (127, good[127] ^ 0x80, "tr is not"),
            (128, just_past_eta, "s1 is out of range"),
            (s2 - 1, 0xff, "s1 is out of range"),
            (s2, just_past_eta, "s2 is out of range"),
            (t0 - 1, 0xff, "s2 is out of range"),
            (t0, good[t0] ^ 1, "t0 does not follow"),
            (good.len() - 1, good[good.len() - 1] ^ 0x80, "t0 does not follow"),
        ];
        for (at, byte, fault) in faults {
            let mut bad = good.clone();
            bad[at] = byte;
            for backend in backends() {
                let error = internals::from_expanded(backend, algorithm, &bad).unwrap_err();
                assert!(error.to_string().contains(fault), "byte {at}: {error}");
            }
        }
    }
}

#[test]
fn a_failed_call_leaves_its_buffer_alone() {
    let key = key();
    let expected = 2 * ALGORITHM.signature_len();
    let mut buffer = vec![7; expected + 1];
    for actual in [expected - 1, expected + 1] {
        let result = key.signing().sign_batch_into(["a", "b"], &mut buffer[..actual]);
        assert_eq!(result, Err(Error::BufferLength { expected, actual }));
    }
    let result =
        key.signing().rng(|_| Err("drained")).sign_batch_into(["a", "b"], &mut buffer[..expected]);
    assert_eq!(result, Err(Error::Randomness("drained".into())));
    assert!(buffer.iter().all(|&byte| byte == 7));
}

#[test]
fn a_reused_buffer_is_overwritten_whole() {
    for key in keys() {
        let signer = key.signing().deterministic();
        let expected =
            common::Other(key.algorithm()).sign(key.expanded(), b"m", b"", &[0; 32], None);
        let mut buffer = vec![0xff; expected.len()];
        signer.sign_batch_into(["m"], &mut buffer).unwrap();
        assert_eq!(buffer, expected);
    }
}

#[test]
fn names_parse_in_any_spelling_and_unknown_ones_are_escaped() {
    for name in ["ML-DSA-65", "ml-dsa-65", "MLDSA65", "ml_dsa_65", " ML–DSA 65\r\n"] {
        assert_eq!(name.parse(), Ok(Algorithm::MlDsa65));
    }
    for name in ["", "ML-DSA", "ML-DSA-650", "\x1b[2J"] {
        assert!(!name.parse::<Algorithm>().unwrap_err().to_string().contains('\x1b'));
        assert!(!name.parse::<Prehash>().unwrap_err().to_string().contains('\x1b'));
    }
}

#[test]
fn errors_have_kinds() {
    use lattisign::ErrorKind;

    let kind = |name| SigningKey::load(&fixture(name)).unwrap_err().kind();
    assert_eq!(kind("enc-both-pbkdf2-aes256.der"), ErrorKind::Passphrase);
    assert_eq!(kind("pub.pem"), ErrorKind::Key);
    let public = VerifyingKey::load(&fixture("pub.pem")).unwrap();
    assert_eq!(public.verify("m", "short").unwrap_err().kind(), ErrorKind::InvalidSignature);
    assert_eq!(public.verifying().context([0; 256]).unwrap_err().kind(), ErrorKind::Argument);
}
