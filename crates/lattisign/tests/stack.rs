//! Every call runs on a small stack. `.ci/run` repeats this unoptimised, with a larger allowance.

mod common;

use lattisign::{Algorithm, Prehash, internals};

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

            let mut hasher = key.signing().prehash(Prehash::Sha512).hasher();
            hasher.update([0; 300]);
            public
                .verifying()
                .prehash(Prehash::Sha512)
                .verify([0; 300], key.signing().sign_mu(&hasher.finish())?)
        };
        let thread = std::thread::Builder::new().stack_size(kilobytes * 1024).spawn(work).unwrap();
        assert_eq!(thread.join().unwrap(), Ok(()));
    }
}
