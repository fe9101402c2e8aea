//! Byte for byte against another implementation, however the work is arranged.

mod common;

use std::convert::Infallible;

use common::{Other, SEED, backends, fixture, keys_of, ours, random_bytes, rng};
use fips204::pre_hash as oid;
use lattisign::{Algorithm, Error, Prehash, VerifyingKey, internals};
use rand::RngExt;
use sha2::Digest;
use shake::ExtendableOutput;

#[test]
fn keys_match() {
    let mut rng = rng();
    for algorithm in Algorithm::ML_DSA {
        for _ in 0..20 {
            let seed = rng.random();
            let (public, expanded) = Other(algorithm).keys(&seed);
            for backend in backends() {
                let key = internals::from_seed(backend, algorithm, &seed).unwrap();
                assert_eq!(
                    (key.verifying_key().as_bytes(), key.expanded()),
                    (&public[..], &expanded[..])
                );
                let imported = internals::from_expanded(backend, algorithm, &expanded).unwrap();
                assert_eq!((key.seed(), imported.seed()), (Some(&seed), None));
                assert_eq!(imported.verifying_key().as_bytes(), public);
            }
        }
    }
}

#[test]
fn every_batch_size_and_thread_count_matches() {
    let mut rng = rng();
    for algorithm in Algorithm::ML_DSA {
        let keys = keys_of(algorithm);
        let expanded = Other(algorithm).keys(&SEED).1;
        for size in 0..=40 {
            let messages: Vec<_> =
                (0..size).map(|i| random_bytes(&mut rng, i * size * 37 % 500)).collect();
            let context = random_bytes(&mut rng, size * 255 / 40);
            let sign = |message: &Vec<u8>| {
                Other(algorithm).sign(&expanded, message, &context, &[0; 32], None)
            };
            let expected: Vec<_> = messages.iter().map(sign).collect();
            for key in &keys {
                for threads in [1, 2, 5] {
                    let signer =
                        key.signing().deterministic().context(&context).unwrap().threads(threads);
                    assert!(
                        signer.sign_batch(&messages).unwrap().iter().eq(&expected),
                        "{algorithm} × {size}"
                    );
                }
                let verdicts = key
                    .verifying_key()
                    .verifying()
                    .context(&context)
                    .unwrap()
                    .verify_batch(&messages, &expected);
                assert!(verdicts.len() == size && verdicts.into_result().is_ok());
            }
        }
    }
}

#[test]
fn each_hedged_message_gets_its_own_rnd_and_verdict_across_threads() {
    let mut rng = rng();
    let algorithm = Algorithm::MlDsa44;
    // Enough bytes, too, for the hashing to be shared.
    let messages: Vec<_> =
        (0..300).map(|i| random_bytes(&mut rng, if i % 50 == 7 { 200_000 } else { i })).collect();
    let rnds = random_bytes(&mut rng, 32 * messages.len());
    let expanded = Other(algorithm).keys(&SEED).1;
    let sign =
        |(message, rnd): (&Vec<u8>, _)| Other(algorithm).sign(&expanded, message, b"", rnd, None);
    let expected: Vec<_> = messages.iter().zip(rnds.as_chunks().0).map(sign).collect();

    let mut damaged = expected.clone();
    let failures = [0, 63, 64, 200, 299];
    failures.iter().for_each(|&i| damaged[i][i] ^= 1);
    for key in keys_of(algorithm) {
        for threads in [0, 1, 3, usize::MAX] {
            let signer = key.signing().threads(threads).rng(|bytes| {
                bytes.copy_from_slice(&rnds);
                Ok::<_, Infallible>(())
            });
            assert!(signer.sign_batch(&messages).unwrap().iter().eq(&expected));
            let verdicts =
                key.verifying_key().verifying().threads(threads).verify_batch(&messages, &damaged);
            assert!(verdicts.failures().eq(failures));
        }
    }
}

#[test]
fn every_prehash_matches_as_message_digest_and_stream() {
    let message = random_bytes(&mut rng(), 1000);
    let mut shake128 = vec![0; 32];
    let mut shake256 = vec![0; 64];
    shake::Shake128::digest_xof(&message, &mut shake128);
    shake::Shake256::digest_xof(&message, &mut shake256);
    let hashes = [
        ("sha224", oid::SHA2_224, sha2::Sha224::digest(&message).to_vec()),
        ("SHA2-256", oid::SHA2_256, sha2::Sha256::digest(&message).to_vec()),
        ("SHA-384", oid::SHA2_384, sha2::Sha384::digest(&message).to_vec()),
        ("sha_512", oid::SHA2_512, sha2::Sha512::digest(&message).to_vec()),
        ("sha512-224", oid::SHA2_512_224, sha2::Sha512_224::digest(&message).to_vec()),
        ("SHA2-512/256", oid::SHA2_512_256, sha2::Sha512_256::digest(&message).to_vec()),
        ("SHA3-224", oid::SHA3_224, sha3::Sha3_224::digest(&message).to_vec()),
        ("sha3_256", oid::SHA3_256, sha3::Sha3_256::digest(&message).to_vec()),
        ("SHA3-384", oid::SHA3_384, sha3::Sha3_384::digest(&message).to_vec()),
        ("SHA3-512", oid::SHA3_512, sha3::Sha3_512::digest(&message).to_vec()),
        ("shake128", oid::SHAKE_128, shake128),
        ("SHAKE-256", oid::SHAKE_256, shake256),
    ];
    for (name, oid, digest) in hashes {
        let hash: Prehash = name.parse().unwrap();
        for key in keys_of(Algorithm::MlDsa65) {
            let expected =
                Other(key.algorithm()).sign(key.expanded(), &digest, b"ctx", &[0; 32], Some(&oid));
            let pure = || key.signing().deterministic().context("ctx").unwrap();
            assert_eq!(pure().sign_digest_batch(hash, [&digest]).unwrap()[0], expected);
            let signer = pure().prehash(hash).unwrap();
            assert_eq!(*signer.sign(&message).unwrap(), expected);
            let mut hasher = signer.hasher();
            message.chunks(77).for_each(|piece| hasher.update(piece));
            assert_eq!(*signer.sign_mu(&hasher.finish()).unwrap(), expected);

            let public = key.verifying_key();
            let verifier = public.verifying().context("ctx").unwrap();
            verifier.verify_digest_batch(hash, [&digest], [&expected]).into_result().unwrap();
            assert!(
                verifier.verify(&message, &expected).is_err()
                    && verifier.verify(&digest, &expected).is_err()
            );
            verifier.prehash(hash).unwrap().verify(&message, &expected).unwrap();
        }
    }
}

#[test]
fn a_stream_gives_the_pure_signature() {
    let message = random_bytes(&mut rng(), 10_000);
    for key in keys_of(Algorithm::MlDsa87) {
        let expected =
            Other(key.algorithm()).sign(key.expanded(), &message, &[7; 255], &[0; 32], None);
        let mut hasher = key.verifying_key().verifying().context([7; 255]).unwrap().hasher();
        std::io::copy(&mut &message[..], &mut hasher).unwrap();
        assert_eq!(*key.signing().deterministic().sign_mu(&hasher.finish()).unwrap(), expected);
    }
}

#[test]
fn a_batch_and_a_cloned_hasher_give_openssls_mu() {
    let public = VerifyingKey::load(&fixture("pub.pem")).unwrap();
    let message = std::fs::read(ours().join("message.txt")).unwrap();
    let verifier = public.verifying().context("release-v1").unwrap();
    let mus = verifier.mu_batch((0..20).map(|i| if i == 13 { &message[..] } else { b"other" }));
    assert!(
        mus.iter()
            .map(|mu| mu.as_bytes()[..] == fixture("mu-ctx.bin"))
            .eq((0..20).map(|i| i == 13))
    );

    let hashed = public.verifying().prehash(Prehash::Sha512).unwrap();
    for (verifier, signature) in
        [(verifier, "sig-det-ctx.bin"), (hashed, "sig-det-hashmldsa-sha512.bin")]
    {
        let mut first = verifier.hasher();
        first.update(&message[..5]);
        let mut second = first.clone();
        first.update("something else");
        second.update(&message[5..]);
        assert_eq!(verifier.verify_mu(&second.finish(), fixture(signature)), Ok(()));
        assert_eq!(
            verifier.verify_mu(&first.finish(), fixture(signature)),
            Err(Error::InvalidSignature)
        );
    }
}
