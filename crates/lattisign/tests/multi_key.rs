//! Batches in which each message has its own key. Keys and signatures are another implementation's.

mod common;

use common::{Other, backends, random_bytes, rng};
use lattisign::{Algorithm, Error, MultiKeyVerifier, SigningKey, internals};
use rand::RngExt;

#[test]
fn each_verdict_is_the_other_implementations() {
    let mut rng = rng();
    for algorithm in Algorithm::ML_DSA {
        let other = Other(algorithm);
        let pairs: Vec<_> = (0..5).map(|i| other.keys(&[i; 32])).collect();
        let mut keys = vec![];
        let mut messages = vec![];
        let mut signatures = vec![];
        for i in 0..140 {
            let (public, private) = &pairs[rng.random_range(0..5)];
            let mut key = public.clone();
            let message = random_bytes(&mut rng, 3 * i);
            let mut signature = other.sign(private, &message, b"", &[0; 32], None);
            match rng.random_range(0..8) {
                0 => key = pairs[0].0.clone(),
                1 => key[0] ^= 1,
                2 => *key.last_mut().unwrap() ^= 0x80,
                3 => signature[rng.random_range(0..2420)] ^= 1,
                _ => {}
            }
            keys.push(key);
            messages.push(message);
            signatures.push(signature);
        }
        let mut expected: Vec<_> =
            (0..140).map(|i| other.verify(&keys[i], &messages[i], &signatures[i])).collect();
        assert!((60..100).contains(&expected.iter().filter(|&&valid| valid).count()));
        keys[1].clear();
        keys[2].push(0);
        signatures[3].pop();
        expected[1..=3].fill(false);

        for backend in backends() {
            for (count, threads) in [(0, 1), (1, 1), (9, 1), (140, 1), (140, 2)] {
                let verifier = internals::multi_key_verifier(backend, algorithm).threads(threads);
                let verdicts =
                    verifier.verify_batch(&keys[..count], &messages[..count], &signatures[..count]);
                assert_eq!(verdicts.iter().collect::<Vec<_>>(), expected[..count]);
            }
        }
    }
}

/// With t1 left from the key before, a key that shares its ρ would accept that one's signatures.
#[test]
fn keys_that_share_a_matrix_do_not_share_signatures() {
    let other = Other(Algorithm::MlDsa44);
    let (public, private) = other.keys(&[1; 32]);
    let twins: Vec<_> =
        (2..10).map(|i| [&public[..32], &other.keys(&[i; 32]).0[32..]].concat()).collect();
    let keys: Vec<_> = twins.iter().chain([&public]).collect();
    let verifier = MultiKeyVerifier::new(Algorithm::MlDsa44).unwrap();
    // Each is signed with the true secret, but under the twin's own tr.
    let signatures = keys.iter().map(|key| {
        let mut tr = [0; 64];
        <shake::Shake256 as shake::ExtendableOutput>::digest_xof(key, &mut tr);
        other.sign(&[&private[..64], &tr, &private[128..]].concat(), b"m", b"", &[0; 32], None)
    });
    assert!(verifier.verify_batch(&keys, ["m"; 9], signatures).failures().eq(0..8));
}

#[test]
fn the_context_binds() {
    let other = Other(Algorithm::MlDsa65);
    let (public, private) = other.keys(&[1; 32]);
    let signatures =
        [&b"log"[..], b""].map(|context| other.sign(&private, b"m", context, &[0; 32], None));
    let verifier = MultiKeyVerifier::new(Algorithm::MlDsa65).unwrap().context("log").unwrap();
    assert!(verifier.verify_batch([&public; 2], ["m"; 2], signatures).failures().eq([1]));
}

#[test]
fn dilithium_has_its_shorter_tr() {
    let keys = [1, 2].map(|i| SigningKey::from_seed(Algorithm::Dilithium3, &[i; 32]).unwrap());
    let publics = [0, 1, 0].map(|i| keys[i].verifying_key().as_bytes().to_vec());
    let signatures = [0, 1, 1].map(|i| keys[i].sign("m").unwrap());
    let verifier = MultiKeyVerifier::new(Algorithm::Dilithium3).unwrap();
    assert!(verifier.verify_batch(publics, ["m"; 3], signatures).failures().eq([2]));
}

#[test]
fn unequal_counts_fail_all() {
    let verifier = MultiKeyVerifier::new(Algorithm::MlDsa44).unwrap();
    let verdicts = verifier.verify_batch([""; 1], [""; 2], [""; 2]);
    assert!(verdicts.failures().eq([0, 1]));
    assert_eq!(verdicts.into_result(), Err(Error::KeyCountMismatch { messages: 2, keys: 1 }));
    assert_eq!(
        verifier.verify_batch([""; 0], [""; 0], [""; 1]).into_result(),
        Err(Error::CountMismatch { messages: 0, signatures: 1 })
    );
}
