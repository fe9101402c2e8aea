//! Key generation, signing and verifying, by us and by the peers.

use std::hint::black_box;
use std::ops::Range;

use lattisign::internals::{self, Backend};
use lattisign::{Algorithm, SigningKey};

use crate::peers::{self, Ed25519, Peer};
use crate::race::{Entrant, Timing, race};

const MESSAGES: usize = 4096;
const BATCHES: [usize; 5] = [1, 4, 20, 256, MESSAGES];
/// A round covers this many messages, or one batch if that is larger. Rounds take turns at them all.
const TURN: usize = 512;

const GENERATE: &str = "generate a key";
const SIGN: &str = "sign, key prepared";
const VERIFY: &str = "verify, key prepared";
const VERIFY_ONCE: &str = "verify once, from key bytes";

/// Distinct messages, with valid signatures end to end.
struct Signed<'a> {
    messages: &'a [Vec<u8>],
    signatures: Vec<u8>,
    len: usize,
}

impl<'a> Signed<'a> {
    fn by(peer: &dyn Peer, messages: &'a [Vec<u8>], len: usize) -> Self {
        let mut signatures = vec![0; messages.len() * len];
        for (message, signature) in messages.iter().zip(signatures.chunks_mut(len)) {
            peer.sign(message, signature);
        }
        Self { messages, signatures, len }
    }

    fn signatures(&self, range: Range<usize>) -> &[u8] {
        &self.signatures[range.start * self.len..range.end * self.len]
    }
}

/// Calls `work` on each batch of this round's turn, and returns how many messages that was.
fn each_batch(round: usize, batch: usize, mut work: impl FnMut(Range<usize>)) -> usize {
    let turn = TURN.max(batch);
    let start = round * turn % MESSAGES;
    let batches = turn / batch;
    (0..batches).for_each(|i| work(start + i * batch..start + (i + 1) * batch));
    batches * batch
}

fn seed(index: usize) -> [u8; 32] {
    let mut seed = [0; 32];
    seed[..8].copy_from_slice(&(index as u64).to_le_bytes());
    seed
}

pub fn measure(
    algorithm: Algorithm,
    backends: &[Backend],
    message_len: usize,
    rounds: usize,
) -> Vec<Timing> {
    let mut messages = vec![vec![0; message_len]; MESSAGES];
    messages.iter_mut().for_each(|message| getrandom::fill(message).unwrap());

    let peers = peers::ml_dsa(algorithm, &seed(0));
    let signed = Signed::by(&*peers[0], &messages, algorithm.signature_len());
    let ed25519 = Ed25519::new(&seed(0));
    let ed25519_signed = Signed::by(&ed25519, &messages, Ed25519::SIGNATURE_LEN);
    let keys: Vec<_> = backends
        .iter()
        .map(|&backend| internals::from_seed(backend, algorithm, &seed(0)).unwrap())
        .collect();

    let mut entrants = Vec::new();
    for (&backend, key) in backends.iter().zip(&keys) {
        let ours = key.sign_batch(&messages).unwrap();
        assert!(
            messages
                .iter()
                .zip(&ours)
                .all(|(message, signature)| peers[0].verify(message, signature))
        );
        entrants.extend(our_entrants(backend, key, &signed));
    }
    for peer in &peers {
        entrants.extend(peer_entrants(&**peer, &signed));
    }
    entrants.extend(peer_entrants(&ed25519, &ed25519_signed));
    race(entrants, rounds)
}

fn our_entrants<'a>(backend: Backend, key: &'a SigningKey, signed: &'a Signed) -> Vec<Entrant<'a>> {
    let (algorithm, name) = (key.algorithm(), format!("lattisign {}", backend.name()));
    let mut entrants = Vec::new();
    for (batch, threads) in BATCHES.map(|batch| (batch, 1)).into_iter().chain([(MESSAGES, 2)]) {
        let name =
            format!("{name}, batch of {batch}{}", if threads > 1 { ", 2 threads" } else { "" });
        let (public, mut buffer) = (key.verifying_key(), vec![0; batch * signed.len]);
        entrants.push(Entrant::new(SIGN, &name, move |round| {
            each_batch(round, batch, |range| {
                let signer = key.signing().threads(threads);
                signer.sign_batch_into(&signed.messages[range], black_box(&mut buffer)).unwrap();
            })
        }));
        entrants.push(Entrant::new(VERIFY, &name, move |round| {
            each_batch(round, batch, |range| {
                let signatures = signed.signatures(range.clone()).chunks(signed.len);
                let verifier = public.verifying().threads(threads);
                verifier.verify_batch(&signed.messages[range], signatures).into_result().unwrap();
            })
        }));
    }
    // Two callers that share nothing show how much of a second core this machine really gives.
    let mut buffers = [(); 2].map(|()| vec![0; MESSAGES / 2 * signed.len]);
    entrants.push(Entrant::new(SIGN, format!("{name}, 2 separate callers"), move |_| {
        std::thread::scope(|scope| {
            for (half, buffer) in signed.messages.chunks(MESSAGES / 2).zip(&mut buffers) {
                scope.spawn(move || key.signing().sign_batch_into(half, buffer).unwrap());
            }
        });
        MESSAGES
    }));
    entrants.push(Entrant::new(GENERATE, &name, move |round| {
        each_batch(round, 1, |one| {
            drop(black_box(internals::from_seed(backend, algorithm, &seed(one.start))))
        })
    }));
    let public = key.verifying_key();
    entrants.push(Entrant::new(VERIFY_ONCE, &name, move |round| {
        each_batch(round, 1, |one| {
            let public = internals::from_public(backend, algorithm, public.as_bytes()).unwrap();
            public.verify(&signed.messages[one.start], signed.signatures(one)).unwrap();
        })
    }));
    entrants
}

fn peer_entrants<'a>(peer: &'a dyn Peer, signed: &'a Signed) -> [Entrant<'a>; 4] {
    let mut buffer = vec![0; signed.len];
    [
        Entrant::new(SIGN, peer.name(), move |round| {
            each_batch(round, 1, |one| {
                peer.sign(&signed.messages[one.start], black_box(&mut buffer))
            })
        }),
        Entrant::new(VERIFY, peer.name(), |round| {
            each_batch(round, 1, |one| {
                assert!(peer.verify(&signed.messages[one.start], signed.signatures(one)))
            })
        }),
        Entrant::new(GENERATE, peer.name(), |round| {
            each_batch(round, 1, |one| peer.generate(&seed(one.start)))
        }),
        Entrant::new(VERIFY_ONCE, peer.name(), |round| {
            each_batch(round, 1, |one| {
                assert!(
                    peer.verify_from_bytes(&signed.messages[one.start], signed.signatures(one))
                );
            })
        }),
    ]
}
