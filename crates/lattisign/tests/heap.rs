//! What keys and calls hold on the heap, and what they leave there, seen through the allocator.

#![allow(unsafe_code)]

mod common;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};

use common::{SEED, backends};
use lattisign::{Algorithm, internals};
use shake::{ExtendableOutput, Shake256};

struct Freed {
    align: usize,
    bytes: Vec<u8>,
}

thread_local! {
    static LIVE: Cell<isize> = const { Cell::new(0) };
    static FREED: RefCell<Option<Vec<Freed>>> = const { RefCell::new(None) };
}

struct Watcher;

// SAFETY: every request goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Watcher {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE.set(LIVE.get() + layout.size() as isize);
        // SAFETY: the caller's promises carry over. Zeroing lets `dealloc` read every byte.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE.set(LIVE.get() - layout.size() as isize);
        // While the log is borrowed, what is freed is the log's own.
        let _ = FREED.try_with(|log| {
            if let Ok(Some(log)) = log.try_borrow_mut().as_deref_mut() {
                // SAFETY: the block is still allocated, with this size.
                let bytes = unsafe { std::slice::from_raw_parts(block, layout.size()) }.to_vec();
                log.push(Freed { align: layout.align(), bytes });
            }
        });
        // SAFETY: the caller's promises carry over.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static WATCHER: Watcher = Watcher;

fn freed_by(work: impl FnOnce()) -> Vec<Freed> {
    FREED.set(Some(Vec::new()));
    work();
    FREED.take().unwrap()
}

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
        let leaks = |freed: &[Freed]| {
            let mut windows = freed.iter().flat_map(|block| block.bytes.windows(16));
            windows.any(|window| secrets.iter().any(|secret| secret == window))
        };
        assert!(
            leaks(&freed_by(|| drop(std::hint::black_box(SEED.to_vec())))),
            "a planted leak shows"
        );

        for backend in backends() {
            let freed = freed_by(|| {
                for key in [
                    internals::from_seed(backend, algorithm, &SEED),
                    internals::from_expanded(backend, algorithm, &expanded),
                ] {
                    key.unwrap().signing().deterministic().sign_batch(["m"; 9]).unwrap();
                }
            });
            assert!(!leaks(&freed));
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
        let before = LIVE.get();
        let _key = internals::from_seed(backend, Algorithm::MlDsa87, &SEED).unwrap();
        assert!((64_000..160_000).contains(&(LIVE.get() - before)));
    }
}

#[test]
fn debug_output_holds_no_secret() {
    let key = lattisign::SigningKey::from_seed(Algorithm::MlDsa44, &SEED).unwrap();
    assert_eq!(
        format!("{key:?} {:?}", key.signing()),
        "SigningKey { algorithm: MlDsa44, .. } Signer { algorithm: MlDsa44, .. }"
    );
}
