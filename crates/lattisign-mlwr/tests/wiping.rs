//! What keys and calls leave on the heap and the stack.

use lattisign_mlwr::age::Identity;
use lattisign_mlwr::{ParameterSet, internals};
use lattisign_testing::heap::{Watcher, freed_by, leaks};
use lattisign_testing::{backends, stack};
use shake::{ExtendableOutput, Shake256};

#[global_allocator]
static WATCHER: Watcher = Watcher;

const SEED: &[u8; 64] = b"the seed of a key for tests only, and then its half that rejects";
const MESSAGE: [u8; 32] = *b"a message that must not be found";

fn hash(purpose: u8, pieces: &[&[u8]]) -> [u8; 64] {
    let mut output = [0; 64];
    Shake256::digest_xof([b"MLWR1\x04", &[purpose][..], &pieces.concat()].concat(), &mut output);
    output
}

#[test]
fn no_secret_is_left() {
    for backend in backends() {
        let generate = || internals::from_seed(backend, ParameterSet::P4, SEED);
        let key = generate();
        let public = generate().encapsulation_key();
        let encapsulate = || internals::encapsulate_with(&public, &[MESSAGE; 9]).1;
        let ciphertexts = encapsulate();
        let seeds = hash(0, &[&SEED[..32]]);
        let derived = hash(7, &[&MESSAGE, &hash(6, &[public.as_bytes()])[..32]]);
        let sigma = &seeds[32..];
        let (shared, coins) = derived.split_at(32);
        let streams = [hash(2, &[sigma, &[0]]), hash(4, &[coins, &[0]]), hash(5, &[coins])];
        let secrets = [
            SEED,
            &SEED[32..],
            &MESSAGE,
            sigma,
            shared,
            coins,
            &streams[0],
            &streams[1],
            &streams[2],
        ];
        assert_eq!(key.decapsulate(&ciphertexts[0]).unwrap().as_bytes(), shared);

        let freed = freed_by(|| drop(generate().decapsulate_batch(encapsulate())));
        assert!(
            leaks(&freed_by(|| drop(std::hint::black_box(coins.to_vec()))), &secrets),
            "a planted leak shows"
        );
        assert!(!leaks(&freed, &secrets));
        // Polynomials are aligned to 64. The public ones are A, b, u and the matrix of the first two.
        let kept = freed
            .iter()
            .filter(|block| block.align == 64 && block.bytes.iter().any(|&byte| byte != 0));
        assert_eq!(
            kept.map(|block| block.bytes.len() / 1024).collect::<Vec<_>>(),
            [5, 5, 25, 5, 30]
        );

        assert!(stack::is_wiped(&|| drop(generate())) && stack::is_wiped(&|| drop(encapsulate())));
        assert!(stack::is_wiped(&|| drop(key.decapsulate_batch(&ciphertexts))));
    }
}

#[test]
fn an_identity_leaves_nothing_on_the_heap() {
    let bytes = [&[4], &SEED[..32]].concat();
    let file = Identity::from_bytes(&bytes).unwrap().to_key_file();
    let expanded = hash(9, &[&SEED[..32]]);
    let freed = freed_by(|| {
        let identity = &lattisign_mlwr::age::read_identities(file.as_bytes()).unwrap()[0];
        let stanza = identity.recipient().wrap(MESSAGE.first_chunk().unwrap()).unwrap();
        assert!(identity.unwrap(&stanza).unwrap().is_some() && identity.to_key_file() == file);
    });
    assert!(!leaks(&freed, &[&SEED[..], &expanded, &MESSAGE, &file.as_bytes()[file.len() - 40..]]));
}
