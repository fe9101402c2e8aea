//! Round-3.1 Dilithium: its known answers, and that it stays apart from ML-DSA.

mod common;

use std::collections::HashMap;

use aes::Aes256;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use common::{SEED, backends, vectors};
use lattisign::{Algorithm, Error, Prehash, SigningKey, VerifyingKey, internals, jws};

/// The first 32 bytes from NIST's AES-256 CTR_DRBG, which its known-answer programs use as the key's seed.
fn first_draw(entropy: &[u8]) -> Vec<u8> {
    let keystream = |key: &[u8], counter: u128, blocks: u128| -> Vec<u8> {
        let encrypt = |i| {
            let mut block = counter.wrapping_add(i).to_be_bytes().into();
            Aes256::new_from_slice(key).unwrap().encrypt_block(&mut block);
            block
        };
        (1..=blocks).flat_map(encrypt).collect()
    };
    let state: Vec<_> = keystream(&[0; 32], 0, 3).iter().zip(entropy).map(|(a, b)| a ^ b).collect();
    keystream(&state[..32], u128::from_be_bytes(state[32..].try_into().unwrap()), 2)
}

#[test]
fn known_answers() {
    let Some(folder) = vectors("dilithium-r3.1") else { return };
    for algorithm in Algorithm::DILITHIUM {
        let text =
            std::fs::read_to_string(folder.join(format!("PQCsignKAT_{algorithm}.first20.rsp")))
                .unwrap();
        let records: Vec<_> = text.split("count = ").skip(1).collect();
        assert_eq!(records.len(), 20);
        for record in records {
            let fields: HashMap<_, _> =
                record.lines().filter_map(|line| line.split_once(" = ")).collect();
            let [entropy, message, public, private, signed] =
                ["seed", "msg", "pk", "sk", "sm"].map(|name| hex::decode(fields[name]).unwrap());
            let expected = signed.strip_suffix(&message[..]).unwrap();
            for backend in backends() {
                let key = internals::from_seed(backend, algorithm, &first_draw(&entropy)).unwrap();
                assert_eq!(
                    (key.verifying_key().as_bytes(), key.expanded()),
                    (&public[..], &private[..])
                );
                let key = internals::from_expanded(backend, algorithm, &private).unwrap();
                assert!(
                    key.signing()
                        .deterministic()
                        .sign_batch([&message; 9])
                        .unwrap()
                        .iter()
                        .eq([expected; 9])
                );
                let verdicts = internals::from_public(backend, algorithm, &public)
                    .unwrap()
                    .verify_batch([&message[..], &message[1..]], [expected; 2]);
                assert!(verdicts.failures().eq([1]));
            }
        }
    }
}

#[test]
fn sizes_and_hedging() {
    for (algorithm, sizes) in Algorithm::DILITHIUM.into_iter().zip([
        (1312, 2528, 2420),
        (1952, 4000, 3293),
        (2592, 4864, 4595),
    ]) {
        let key = SigningKey::from_seed(algorithm, &SEED).unwrap();
        let signatures = key.sign_batch(["m", "m"]).unwrap();
        assert_eq!(
            (key.verifying_key().as_bytes().len(), key.expanded().len(), signatures[0].len()),
            sizes
        );
        assert_ne!(signatures[0], signatures[1]);
        key.verifying_key().verify_batch(["m", "m"], &signatures).into_result().unwrap();
    }
}

#[test]
fn it_is_never_mistaken_for_ml_dsa() {
    let key = SigningKey::from_seed(Algorithm::Dilithium2, &SEED).unwrap();
    let public = key.verifying_key();
    let refusals = [
        key.signing().context("x").err(),
        key.signing().prehash(Prehash::Sha512).err(),
        key.signing().sign_digest_batch(Prehash::Sha512, [[0; 64]]).err(),
        public.verifying().context("x").err(),
        public.verifying().prehash(Prehash::Sha512).err(),
        public
            .verifying()
            .verify_digest_batch(Prehash::Sha512, [[0; 64]], [[0; 2420]])
            .into_result()
            .err(),
        key.to_pem().err(),
        key.to_jwk().err(),
        public.to_der().err(),
        public.to_jwk().err(),
        jws::Signer::new(&key).err(),
        jws::Verifier::new(&public).err(),
    ];
    assert!(
        refusals.iter().all(|refusal| matches!(refusal, Some(Error::NotMlDsa { .. }))),
        "{refusals:?}"
    );

    // At this level the two have keys and signatures of the same lengths.
    let as_ml_dsa = VerifyingKey::from_bytes(Algorithm::MlDsa44, public.as_bytes()).unwrap();
    assert_ne!(as_ml_dsa, public);
    assert_eq!(as_ml_dsa.verify("m", key.sign("m").unwrap()), Err(Error::InvalidSignature));
}
