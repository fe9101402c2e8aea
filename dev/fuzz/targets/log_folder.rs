//! A log with one file replaced does not verify, and a writer that opens it signs no other history.

#![no_main]

use std::fs;
use std::path::Path;

use lattisign_log::{Log, LogKey, Policy, Reader, Source};

const FILES: [&str; 6] = [
    "state",
    "tile/0/000",
    "tile/0/001.p/4",
    "tile/1/000.p/1",
    "tile/entries/000",
    "tile/entries/001.p/4",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&which, bytes)) = data.split_first() else { return };
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../samples/tlog/records");
    let folder = tempfile::tempdir().unwrap();
    for name in FILES.iter().chain(&["checkpoint"]) {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::copy(sample.join(name), folder.path().join(name)).unwrap();
    }
    let name = FILES[usize::from(which) % FILES.len()];
    fs::write(folder.path().join(name), bytes).unwrap();

    let key = LogKey::load(include_str!("../../../samples/tlog/records.key")).unwrap();
    let policy = Policy::from_key(key.verifier_key()).unwrap();
    let verdict = Reader::open(&Source::folder(folder.path()), &policy)
        .and_then(|mut reader| reader.verify());
    assert_eq!(verdict.is_ok(), bytes == fs::read(sample.join(name)).unwrap());
    if let Ok(mut log) = Log::open(folder.path(), &key) {
        let original = policy.verify(fs::read(sample.join("checkpoint")).unwrap()).unwrap();
        assert_eq!(log.commit().unwrap(), &original);
    }
});
