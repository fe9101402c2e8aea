//! Hedged signatures never repeat. This is a program of its own because it forks.

#![cfg(unix)]
#![allow(unsafe_code)]

mod common;

use std::collections::HashSet;
use std::io::{Read, Write};

#[test]
fn signatures_of_one_message_differ_within_a_batch_and_across_a_fork() {
    for key in common::keys() {
        let signer = key.signing().threads(2);
        let sign = || signer.sign_batch(["again"; 20]).unwrap().into_bytes();
        let mut signatures = sign();

        let (mut from_child, mut to_parent) = std::io::pipe().unwrap();
        // SAFETY: the only other thread is the test runner's, which is waiting and holds no lock.
        let child = unsafe { libc::fork() };
        if child == 0 {
            let status = to_parent.write_all(&sign()).is_err();
            // SAFETY: this ends the child without running the parent's exit handlers.
            unsafe { libc::_exit(status.into()) }
        }
        drop(to_parent);
        signatures.extend(sign());
        from_child.read_to_end(&mut signatures).unwrap();

        let distinct: HashSet<_> = signatures.chunks(key.algorithm().signature_len()).collect();
        assert_eq!(distinct.len(), 60);
        key.verifying_key().verify_batch(["again"; 60], distinct).into_result().unwrap();
    }
}
