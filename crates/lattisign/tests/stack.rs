//! Calls need little stack, and leave nothing on it.

#![allow(unsafe_code)]

mod common;

use lattisign::{Algorithm, Prehash, internals};

/// `.ci/run` repeats this unoptimised, with a larger allowance.
#[test]
fn ml_dsa_87_fits() {
    let kilobytes =
        std::env::var("LATTISIGN_TEST_STACK_KB").map_or(128, |text| text.parse().unwrap());
    for backend in common::backends() {
        let work = move || {
            let key = internals::from_seed(backend, Algorithm::MlDsa87, &common::SEED)?;
            let key = internals::from_expanded(backend, key.algorithm(), key.expanded())?;
            let public =
                internals::from_public(backend, key.algorithm(), key.verifying_key().as_bytes())?;
            public.verify_batch(["m"; 9], &key.sign_batch(["m"; 9])?).into_result()?;

            let mut hasher = key.signing().prehash(Prehash::Sha512)?.hasher();
            hasher.update([0; 300]);
            public
                .verifying()
                .prehash(Prehash::Sha512)?
                .verify([0; 300], key.signing().sign_mu(&hasher.finish())?)
        };
        let thread = std::thread::Builder::new().stack_size(kilobytes * 1024).spawn(work).unwrap();
        assert_eq!(thread.join().unwrap(), Ok(()));
    }
}

const PAINT: u64 = 0xa5a5_a5a5_a5a5_a5a5;
const PAINTED_WORDS: usize = 16 * 1024;

/// Paints the stack below the caller, and returns the lowest address painted.
#[inline(never)]
fn paint() -> usize {
    std::hint::black_box(&mut [PAINT; PAINTED_WORDS]).as_ptr().expose_provenance()
}

#[inline(never)]
fn in_own_frame(work: &dyn Fn()) {
    work();
}

/// How many words `work` leaves written and not wiped, beyond the 4 KB that its outer frames use.
#[inline(never)]
fn residue(work: &dyn Fn()) -> usize {
    work(); // The first call also runs the dynamic linker.
    let lowest = std::ptr::with_exposed_provenance::<u64>(paint());
    in_own_frame(work);
    // SAFETY: none that Rust promises, since those frames are gone. But they are still this thread's
    // stack, and a volatile read shows what an attacker would find there.
    let words = (0..PAINTED_WORDS - 512).map(|i| unsafe { lowest.add(i).read_volatile() });
    words.filter(|&word| word != PAINT && word != 0).count()
}

#[test]
fn the_wipe_reaches_as_deep_as_the_secrets() {
    // The wipe's own call leaves a return address or two.
    const ALLOWED: usize = 4;
    assert!(
        residue(&|| _ = std::hint::black_box(&mut [7u64; 1000])) > ALLOWED,
        "a planted leak shows"
    );
    for backend in common::backends() {
        for algorithm in Algorithm::ML_DSA {
            let key = internals::from_seed(backend, algorithm, &common::SEED).unwrap();
            let mu = key.signing().hasher().finish();
            assert!(
                residue(&|| drop(internals::from_seed(backend, algorithm, &common::SEED)))
                    <= ALLOWED
            );
            assert!(
                residue(&|| drop(internals::from_expanded(backend, algorithm, key.expanded())))
                    <= ALLOWED
            );
            assert!(residue(&|| drop(key.signing().sign_mu_batch(&[mu; 9]))) <= ALLOWED);
        }
    }
}
