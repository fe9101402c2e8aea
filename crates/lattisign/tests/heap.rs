//! What keys and calls hold on the heap, and what they leave there, seen through the allocator.

mod common;

use common::{SEED, backends};
use lattisign::keyfile::Form;
use lattisign::{Algorithm, internals};
use lattisign_testing::heap::{Watcher, freed_by, leaks, peak_and_kept};
use shake::{ExtendableOutput, Shake256};

#[global_allocator]
static WATCHER: Watcher = Watcher;

fn shake256(parts: &[&[u8]], len: usize) -> Vec<u8> {
    let mut output = vec![0; len];
    Shake256::digest_xof(parts.concat(), &mut output);
    output
}

#[test]
fn no_secret_is_freed_unwiped() {
    for (algorithm, k, l) in
        [(Algorithm::MlDsa44, 4, 4), (Algorithm::MlDsa65, 6, 5), (Algorithm::MlDsa87, 8, 7)]
    {
        let expanded = common::Other(algorithm).keys(&SEED).1;
        let seeds = shake256(&[&SEED, &[k, l]], 128);
        let mu = shake256(&[&expanded[64..128], &[0, 0], b"m"], 64);
        let mask_seed = shake256(&[&seeds[96..], &[0; 32], &mu], 64);
        let masks = (0..40u8).map(|index| shake256(&[&mask_seed, &[index, 0]], 16));
        let mut secrets: Vec<_> = masks.collect();
        for secret in
            [&SEED[..], &seeds[32..], &seeds[96..], &expanded[128..], &expanded[2000..], &mask_seed]
        {
            secrets.push(secret[..16].to_vec());
        }
        assert!(
            leaks(&freed_by(|| drop(std::hint::black_box(SEED.to_vec()))), &secrets),
            "a planted leak shows"
        );

        for backend in backends() {
            let freed = freed_by(|| {
                for key in [
                    internals::from_seed(backend, algorithm, &SEED),
                    internals::from_expanded(backend, algorithm, &expanded),
                ] {
                    let key = key.unwrap();
                    key.signing().deterministic().sign_batch(["m"; 9]).unwrap();
                    lattisign::coalesce::Signer::new(&key).deterministic().sign("m").unwrap();
                }
            });
            assert!(!leaks(&freed, &secrets));
            // Polynomials, in NTT form or not, are aligned to 64. Only the public matrix may stay.
            let polynomials = freed.iter().filter(|block| block.align == 64);
            let (wiped, kept): (Vec<_>, Vec<_>) =
                polynomials.partition(|block| block.bytes.iter().all(|&byte| byte == 0));
            let matrix_len = usize::from(k * (l + 1)) * 1024;
            assert!(
                wiped.len() >= 8 && kept.iter().map(|block| block.bytes.len()).eq([matrix_len; 2])
            );
        }
    }
}

#[test]
fn a_prepared_key_is_small() {
    for backend in backends() {
        let (_, kept) = peak_and_kept(|| internals::from_seed(backend, Algorithm::MlDsa87, &SEED));
        assert!((64_000..160_000).contains(&kept));
    }
}

#[test]
fn a_file_of_many_keys_is_read_in_little_memory() {
    let pem = |i| lattisign::SigningKey::from_seed(Algorithm::MlDsa87, &[i; 32])?.to_pem();
    let file: String = (0..200).map(|i| pem(i).unwrap().to_string()).collect();
    let (peak, _) = peak_and_kept(|| lattisign::VerifyingKey::load(&file).unwrap_err());
    assert!(peak < 500_000, "{peak}");
}

#[test]
fn reading_and_writing_key_files_frees_no_secret() {
    let key = lattisign::SigningKey::from_seed(Algorithm::MlDsa44, &SEED).unwrap();
    let pem = key.to_pem().unwrap();
    let jwk = key.to_jwk().unwrap();
    let spelt = [&pem.as_bytes()[62..], &jwk.as_bytes()[jwk.len() - 40..]];
    let secrets = [&SEED, &key.expanded()[32..], &key.expanded()[128..], spelt[0], spelt[1]];
    let work = || {
        for form in [Form::Seed, Form::Expanded, Form::Both] {
            let writer = key.export().form(form);
            lattisign::SigningKey::load(&*writer.to_pem().unwrap()).unwrap();
            lattisign::SigningKey::load(&*writer.to_der().unwrap()).unwrap();
        }
        lattisign::SigningKey::load(&*key.to_jwk().unwrap()).unwrap();
    };
    assert!(!leaks(&freed_by(work), &secrets));
}

#[test]
fn debug_output_holds_no_secret() {
    let key = lattisign::SigningKey::from_seed(Algorithm::MlDsa44, &SEED).unwrap();
    assert_eq!(
        format!("{key:?} {:?}", key.signing()),
        "SigningKey { algorithm: MlDsa44, .. } Signer { algorithm: MlDsa44, .. }"
    );
}
