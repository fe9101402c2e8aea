//! The KEM and the bare encryption, against a Python model of their definition (`vectors.json`).

use lattisign_mlwr::hazmat::{DecryptionKey, EncryptionKey};
use lattisign_mlwr::internals::{self, Backend};
use lattisign_mlwr::{
    DecapsulationKey, EncapsulationKey, Error, MAX_BATCH, ParameterSet, SharedKey,
};
use lattisign_testing::backends;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use sha2::{Digest, Sha256};
use shake::{ExtendableOutput, Shake256};

const P3: ParameterSet = ParameterSet::P3;

fn settings() -> impl Iterator<Item = (Backend, ParameterSet)> {
    backends().into_iter().flat_map(|backend| ParameterSet::all().map(move |set| (backend, set)))
}

fn vectors(set: ParameterSet) -> Value {
    serde_json::from_str::<Value>(include_str!("vectors.json")).unwrap()[set.name()].take()
}

fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap()).unwrap()
}

fn array<const LEN: usize>(value: &Value) -> [u8; LEN] {
    bytes(value).try_into().unwrap()
}

fn shake256<const LEN: usize>(pieces: &[&[u8]]) -> [u8; LEN] {
    let mut output = [0; LEN];
    Shake256::digest_xof(pieces.concat(), &mut output);
    output
}

#[test]
fn known_answers() {
    for (backend, set) in settings() {
        let vectors = vectors(set);
        let mut cases = 0;
        assert!(
            vectors["ek_len"] == set.public_key_len() && vectors["ct_len"] == set.ciphertext_len()
        );
        for case in vectors["pke"].as_array().unwrap() {
            let key = internals::bare_from_seed(backend, set, &array(&case["d"]));
            let message = array(&case["m"]);
            let coins = array(&case["coins"]);
            assert_eq!(key.encryption_key().as_bytes(), bytes(&case["ek"]));
            for public in
                [key.encryption_key(), &EncryptionKey::from_bytes(set, bytes(&case["ek"])).unwrap()]
            {
                assert_eq!(public.encrypt(&message, &coins), bytes(&case["ct"]));
            }
            assert_eq!(*key.decrypt(bytes(&case["ct"])).unwrap(), message);
            cases += 1;
        }
        for case in vectors["kem"].as_array().unwrap() {
            let key = internals::from_seed(backend, set, &array(&case["dk"]));
            let public = internals::from_public(backend, set, &bytes(&case["ek"])).unwrap();
            assert_eq!(key.encapsulation_key(), public);
            let (keys, ciphertexts) = internals::encapsulate_with(&public, &[array(&case["m"])]);
            assert_eq!(
                (keys[0].as_bytes(), &ciphertexts[0]),
                (&array(&case["key"]), &bytes(&case["ct"]))
            );
            for case in case["reject"].as_array().unwrap().iter().chain([case]) {
                assert_eq!(
                    key.decapsulate(bytes(&case["ct"])).unwrap().as_bytes(),
                    &array(&case["key"])
                );
                cases += 1;
            }
        }
        let invalid = internals::from_public(backend, set, &bytes(&vectors["invalid_ek"]));
        assert_eq!((invalid, cases), (Err(Error::NonCanonicalKey), 9));
    }
}

#[test]
fn known_answers_at_the_edges_of_cells_and_bits() {
    for backend in backends() {
        let mut seed = [0; 64];
        seed[0] = 229;
        let public = internals::from_seed(backend, P3, &seed).encapsulation_key();
        assert_eq!(
            hex::encode(Sha256::digest(&internals::encapsulate_with(&public, &[[0; 32]]).1[0])),
            "0b9627c7ebcbc7db050f248c9cbcbf52a13748cc6089115bc8376cfe316b83eb"
        );
        let bare = internals::bare_from_seed(backend, P3, &[0; 32]);
        assert_eq!(
            hex::encode(&*bare.decrypt(shake256::<1664>(&[])).unwrap()),
            "32d4c4749dec5286ed5a828d7392ecad65cbe9a5035b6a06c16a94b07c46abbb"
        );
    }
}

#[test]
fn a_batch_equals_single_calls() {
    let mut rng = StdRng::seed_from_u64(4159);
    for (backend, set) in settings() {
        let key = internals::from_seed(backend, set, &rng.random());
        let public = key.encapsulation_key();
        for count in 0..=17 {
            let messages: Vec<[u8; 32]> = (0..count).map(|_| rng.random()).collect();
            let (keys, mut ciphertexts) = internals::encapsulate_with(&public, &messages);
            assert_eq!(key.decapsulate_batch(&ciphertexts).unwrap(), keys);
            for (i, message) in messages.iter().enumerate() {
                let alone = internals::encapsulate_with(&public, &[*message]);
                assert_eq!((&alone.0[0], &alone.1[0]), (&keys[i], &ciphertexts[i]));
                ciphertexts[i][i] ^= u8::from(rng.random::<bool>());
            }
            let alone: Vec<_> =
                ciphertexts.iter().map(|one| key.decapsulate(one).unwrap()).collect();
            assert_eq!(key.decapsulate_batch(&ciphertexts).unwrap(), alone);
        }
    }
}

#[test]
fn each_changed_bit_gives_the_rejection_key() {
    for (backend, set) in settings() {
        let id = set as u8;
        let seed = std::array::from_fn(|i| i as u8);
        let key = internals::from_seed(backend, set, &seed);
        let public = key.encapsulation_key();
        let digest = shake256::<32>(&[b"MLWR1", &[id, 6], public.as_bytes()]);
        let valid = internals::encapsulate_with(&public, &[[7; 32]]).1.remove(0);
        // The slower back ends get one bit of each byte.
        let step = if backend == Backend::fastest() { 1 } else { 7 };
        let changed: Vec<_> = (0..8 * valid.len())
            .step_by(step)
            .map(|bit| {
                let mut ciphertext = valid.clone();
                ciphertext[bit / 8] ^= 1 << (bit % 8);
                ciphertext
            })
            .collect();
        let expected = changed
            .iter()
            .map(|one| shake256::<32>(&[b"MLWR1", &[id, 8], &seed[32..], &digest, one]));
        assert!(
            key.decapsulate_batch(&changed).unwrap().iter().map(|key| *key.as_bytes()).eq(expected)
        );
    }
}

#[test]
fn fresh_keys_and_encapsulations_differ() {
    let [key, other] = [(); 2].map(|()| DecapsulationKey::generate(P3).unwrap());
    assert_ne!(key.encapsulation_key(), other.encapsulation_key());
    let again = DecapsulationKey::from_seed(P3, key.seed()).unwrap();
    let (keys, ciphertexts) = key.encapsulation_key().encapsulate_batch(20).unwrap();
    let distinct: std::collections::HashSet<_> = keys.iter().map(SharedKey::as_bytes).collect();
    assert_eq!((distinct.len(), &again.decapsulate_batch(&ciphertexts).unwrap()), (20, &keys));
    assert_eq!(
        format!("{key:?} {:?}", keys[0]),
        "DecapsulationKey { set: P3, .. } SharedKey { .. }"
    );
}

#[test]
fn bad_input_is_named() {
    let key = DecapsulationKey::from_seed(P3, &[1; 64]).unwrap();
    let bare = DecryptionKey::from_seed(P3, &[2; 32]).unwrap();
    let errors = [
        (DecapsulationKey::from_seed(P3, &[0; 32]).err(), "32 bytes, but must have 64"),
        (DecryptionKey::from_seed(P3, key.seed()).err(), "64 bytes, but must have 32"),
        (EncapsulationKey::from_bytes(P3, [0; 1208]).err(), "1208 bytes, but one of P3 has 1600"),
        (EncapsulationKey::from_bytes(P3, [255; 1600]).err(), "out of range"),
        (key.decapsulate_batch([&[0; 1664][..], &[0; 1665]]).err(), "ciphertext 1 has 1665 bytes"),
        (bare.decrypt([]).err(), "has 0 bytes"),
        (key.encapsulation_key().encapsulate_batch(MAX_BATCH + 1).err(), "at most 1048576"),
        ("p5\n".parse::<ParameterSet>().err(), r#""p5\n""#),
    ];
    for (error, words) in errors {
        assert!(error.as_ref().is_some_and(|error| error.to_string().contains(words)), "{error:?}");
    }
}
