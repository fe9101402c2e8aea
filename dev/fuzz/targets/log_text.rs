//! A log's texts have one spelling, and only what the sample's key signed is accepted.

#![no_main]

use std::sync::LazyLock;

use lattisign_log::{LogKey, Policy, Proof, VerifierKey, Witness};

static POLICY: LazyLock<Policy> = LazyLock::new(|| {
    let key = VerifierKey::load(include_str!("../../../samples/tlog/digests.pub")).unwrap();
    Policy::from_key(&key).unwrap()
});

static WITNESS: LazyLock<(Witness, tempfile::TempDir)> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let keys = [LogKey::generate("witness").unwrap()];
    (Witness::open(folder.path(), &keys, std::slice::from_ref(&POLICY)).unwrap(), folder)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(key) = VerifierKey::load(data) {
        assert_eq!(key.to_string().as_bytes(), data.trim_ascii());
    }
    if let Ok(key) = LogKey::load(data) {
        assert_eq!(key.to_text().trim_end().as_bytes(), data.trim_ascii());
    }
    if let Ok(proof) = Proof::load(data) {
        assert_eq!(proof.to_string().as_bytes(), data);
        assert!(proof.verify(&POLICY, "never logged").is_err());
    }
    let signed = include_str!("../../../samples/tlog/digests/checkpoint");
    if let Ok(checkpoint) = POLICY.verify(data) {
        assert_eq!(checkpoint.to_string().as_bytes(), data);
        assert_eq!(checkpoint.root(), POLICY.verify(signed).unwrap().root());
    }
    if let Ok(policy) = Policy::load(data) {
        let _ = policy.verify(signed);
    }
    WITNESS.0.add_checkpoint(data).unwrap();
});
