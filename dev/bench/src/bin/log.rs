//! `log COUNT ROUNDS` times sealing records of 100 bytes, against signing each and against the hashing alone.
//!
//! For `log.py`, it prints a line for each way: the median microseconds for one record, and the name.

use std::error::Error;
use std::hint::black_box;

use aws_lc_rs::signature::Ed25519KeyPair;
use lattisign_bench::race::{Entrant, Timing, race};
use lattisign_kernels::{Backend, Sha256};
use lattisign_log::{LogKey, Policy, seal};

/// Every signature costs the same, so a sample will do.
const SIGNED: usize = 10_000;
/// As in the log.
const AT_ONCE: usize = 4096;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, count, rounds] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a count of records, and one of rounds".into());
    };
    let mut records = vec![[0; 100]; count.parse()?];
    getrandom::fill(records.as_flattened_mut())?;
    let records = &Vec::from_iter(records.iter().map(|record| &record[..]));
    let key = LogKey::generate("example.com/bench")?;
    let ed25519 = Ed25519KeyPair::generate()?;
    seal(&key, records)?.prove(0)?.verify(&Policy::from_key(key.verifier_key())?, records[0])?;

    let mut entrants = vec![
        Entrant::new("log", "seal", |_| {
            black_box(seal(&key, records).unwrap());
            records.len()
        }),
        Entrant::new("log", "aws-lc-rs Ed25519, each record", |_| {
            let sample = &records[..records.len().min(SIGNED)];
            for record in sample {
                black_box(ed25519.sign(record));
            }
            sample.len()
        }),
    ];
    let lanes = Backend::available().map(|backend| (backend.name(), Sha256::in_lanes(backend)));
    let instructions = Sha256::with_instructions().map(|sha| ("SHA instructions", sha));
    for (name, sha) in lanes.chain(instructions) {
        entrants.push(Entrant::new("log", format!("hashing alone, {name}"), move |_| {
            records.chunks(AT_ONCE).for_each(|records| hash_tiles(sha, records));
            records.len()
        }));
    }
    for Timing { median, name, .. } in race(entrants, rounds.parse()?) {
        println!("{median} {name}");
    }
    Ok(())
}

/// The leaves and the eight rows of nodes above them, which are all but 0.2% of a tree's hashes.
fn hash_tiles(sha: Sha256, records: &[&[u8]]) {
    let mut row = vec![[0; 32]; records.len()];
    sha.each(Some(0), records, &mut row);
    for _ in 0..8 {
        let mut parents = vec![[0; 32]; row.len() / 2];
        sha.pairs(1, row.as_chunks().0, &mut parents);
        row = parents;
    }
    black_box(row);
}
