//! Preparing holds little, and a state leaves nothing behind.

use lattisign_compact::{Algorithm, PrivateKey, Random, State, internals};
use lattisign_testing::heap::{Watcher, freed_by, leaks, peak_and_kept};
use lattisign_testing::{backends, stack};

#[global_allocator]
static WATCHER: Watcher = Watcher;

#[test]
fn preparing_streams_the_key() {
    for algorithm in Algorithm::all() {
        let key = vec![1; algorithm.public_key_len()];
        let (peak, kept) = peak_and_kept(|| State::prepare(algorithm, 128, &key[..]).unwrap());
        assert!(peak < 300_000 && kept < 60_000, "{algorithm}: {peak}, {kept}");
    }
}

#[test]
fn a_state_is_wiped() {
    for (backend, algorithm) in backends()
        .into_iter()
        .flat_map(|backend| Algorithm::all().map(move |algorithm| (backend, algorithm)))
    {
        // Each signature passes the public tests, and so reaches the secret check.
        let signer =
            (algorithm != Algorithm::Squirrels1).then(|| PrivateKey::generate(algorithm).unwrap());
        let (key, signature) = match signer {
            Some(signer) => (signer.public_key().as_bytes().to_vec(), signer.sign(b"m").unwrap()),
            None => (
                (0..algorithm.public_key_len()).map(|i| (i % 251 % 16) as u8).collect(),
                internals::encode(algorithm, &[0; 1034], &[0; 40]),
            ),
        };
        let prepare = || {
            internals::prepare(backend, algorithm, 128, &key, &mut Random::from_seed(&[1; 32]))
                .unwrap()
        };
        let work = || {
            _ = State::from_bytes(&prepare().to_bytes())
                .unwrap()
                .key(0)
                .unwrap()
                .verify(b"m", &signature)
        };
        let state = prepare();
        let file = prepare().to_bytes();
        let mut secrets: Vec<_> =
            file[63..file.len() - 96].chunks_exact(8).map(Vec::from).collect();
        if algorithm != Algorithm::Lwe1 {
            // The three primes, and the first row's entries as whole words.
            let (primes, rows) = file[15..].split_at(24);
            let high_limbs = &rows[4 * if algorithm == Algorithm::Hufu1 { 736 } else { 1034 }..];
            secrets.extend(primes.chunks(8).map(Vec::from));
            secrets.extend(
                (0..100).map(|i| [&rows[4 * i..][..4], &high_limbs[4 * i..][..4]].concat()),
            );
        }
        assert!(
            leaks(&freed_by(|| drop(std::hint::black_box(file.to_vec()))), &secrets),
            "a planted leak shows"
        );
        assert!(!leaks(&freed_by(work), &secrets));
        assert!(stack::is_wiped(&|| drop(prepare())), "{algorithm}");
        assert!(
            stack::is_wiped(&|| _ = state.key(0).unwrap().verify(b"m", &signature)),
            "{algorithm}"
        );
    }
}

#[test]
fn the_constant_time_signer_wipes_its_stack() {
    let key = PrivateKey::generate(Algorithm::Lwe1).unwrap();
    let file = key.to_bytes();
    assert!(stack::is_wiped(&|| drop(PrivateKey::from_bytes(&file))));
    assert!(stack::is_wiped(&|| drop(key.sign(b"m"))));
    assert!(!leaks(
        &freed_by(|| drop(PrivateKey::from_bytes(&file).unwrap().sign(b"m"))),
        &[&file[12..]]
    ));
}
