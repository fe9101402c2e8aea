//! Preparing holds little, and a state leaves nothing behind.

use lattisign_compact::{PrivateKey, Random, Scheme, State, internals};
use lattisign_testing::heap::{Watcher, freed_by, leaks, peak_and_kept};
use lattisign_testing::{backends, stack};

#[global_allocator]
static WATCHER: Watcher = Watcher;

#[test]
fn preparing_streams_the_key() {
    for scheme in Scheme::ALL {
        let key = vec![1; scheme.public_key_len()];
        let (peak, kept) = peak_and_kept(|| State::prepare(scheme, 128, &key[..]).unwrap());
        assert!(peak < 300_000 && kept < 60_000, "{scheme}: {peak}, {kept}");
    }
}

#[test]
fn a_state_is_wiped() {
    for (backend, scheme) in
        backends().into_iter().flat_map(|backend| Scheme::ALL.map(|scheme| (backend, scheme)))
    {
        let key: Vec<_> = (0..scheme.public_key_len()).map(|i| (i % 251 % 16) as u8).collect();
        let signature = match scheme {
            Scheme::Squirrels1 => internals::encode(scheme, &[0; 1034], &[0; 40]),
            _ => [&b"LSX1"[..], &[1; 2944 + 2336]].concat(),
        };
        let prepare = || {
            internals::prepare(backend, scheme, 128, &key, &mut Random::from_seed(&[1; 32]))
                .unwrap()
        };
        let work = || {
            _ = State::from_bytes(&prepare().to_bytes())
                .unwrap()
                .key(0)
                .unwrap()
                .verify(b"m", &signature)
        };
        let (state, file) = (prepare(), prepare().to_bytes());
        let secrets: Vec<_> = file[63..file.len() - 96].chunks_exact(16).collect();
        assert!(
            leaks(&freed_by(|| drop(std::hint::black_box(file.to_vec()))), &secrets),
            "a planted leak shows"
        );
        assert!(!leaks(&freed_by(work), &secrets));
        assert!(stack::is_wiped(&|| drop(prepare())), "{scheme}");
        assert!(
            stack::is_wiped(&|| _ = state.key(0).unwrap().verify(b"m", &signature)),
            "{scheme}"
        );
    }
}

#[test]
fn the_constant_time_signer_wipes_its_stack() {
    let key = PrivateKey::generate(Scheme::Lwe1).unwrap();
    let file = key.to_bytes();
    assert!(stack::is_wiped(&|| drop(PrivateKey::from_bytes(&file))));
    assert!(stack::is_wiped(&|| drop(key.sign(b"m"))));
    assert!(!leaks(
        &freed_by(|| drop(PrivateKey::from_bytes(&file).unwrap().sign(b"m"))),
        &[&file[12..]]
    ));
}
