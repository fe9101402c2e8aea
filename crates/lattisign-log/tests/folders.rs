//! Logs on a real disk, through the public API.

use std::fs;
use std::path::Path;

use lattisign_log::{
    Contents, Error, ErrorKind, Log, LogKey, Policy, Reader, Source, Witness, seal,
};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use sha2::{Digest, Sha256};

fn key() -> LogKey {
    LogKey::generate("example.com/log").unwrap()
}

fn records(count: usize) -> Vec<String> {
    (0..count).map(|i| format!("record {i}")).collect()
}

/// RFC 6962's definition.
fn root(entries: &[impl AsRef<[u8]>]) -> [u8; 32] {
    let bytes = match entries {
        [] => vec![],
        [only] => [&[0], only.as_ref()].concat(),
        _ => {
            let (left, right) = entries.split_at(entries.len().next_power_of_two() / 2);
            [&[1][..], &root(left), &root(right)].concat()
        }
    };
    Sha256::digest(bytes).into()
}

fn verify(folder: &Path, key: &LogKey) -> Result<(), Error> {
    Reader::open(&Source::folder(folder), &Policy::from_key(key.verifier_key())?)?.verify()
}

#[test]
fn any_batches_and_restarts_give_the_defined_tree() {
    let mut rng = StdRng::seed_from_u64(1);
    let key = key();
    let policy = Policy::from_key(key.verifier_key()).unwrap();
    let records = records(66_000);
    for contents in [Contents::Records, Contents::Digests] {
        let entry = |record: &String| match contents {
            Contents::Digests => Sha256::digest(record).to_vec(),
            _ => record.clone().into_bytes(),
        };
        let entries = Vec::from_iter(records.iter().map(entry));
        let folder = tempfile::tempdir().unwrap();
        let mut earlier = Log::create(folder.path(), &key, contents).unwrap().checkpoint().clone();
        for size in [1, 2, 255, 256, 257, 700, 65_535, 65_536, 66_000] {
            let mut log = Log::open(folder.path(), &key).unwrap();
            let start = earlier.size() as usize;
            let middle = rng.random_range(start..=size);
            log.stage(&records[start..middle]).unwrap();
            assert_eq!(log.append(&records[middle..size]), Ok(middle as u64..size as u64));
            assert_eq!(log.checkpoint().root(), &root(&entries[..size]));

            let sealed = seal(&key, &entries[..size]).unwrap();
            assert_eq!(sealed.checkpoint().root(), log.checkpoint().root());
            let mut reader = Reader::open(&log.source(), &policy).unwrap();
            reader.verify_extends(&earlier).unwrap();
            for index in [0, rng.random_range(0..size), size - 1] {
                let proof = reader.prove(index as u64).unwrap();
                assert_eq!(proof.is_of_digest(), contents == Contents::Digests);
                proof.verify(&policy, &entries[index]).unwrap();
                sealed.prove(index as u64).unwrap().verify(&policy, &entries[index]).unwrap();
            }
            assert_eq!(reader.prove(size as u64).unwrap_err().kind(), ErrorKind::Argument);
            earlier = log.checkpoint().clone();
        }
        verify(folder.path(), &key).unwrap();
    }
}

#[test]
fn any_damage_to_any_file_is_found_and_named() {
    let mut rng = StdRng::seed_from_u64(18);
    let key = key();
    let folder = tempfile::tempdir().unwrap();
    let mut log = Log::create(folder.path(), &key, Contents::Digests).unwrap();
    for count in [5, 300, 300, 2] {
        log.append(&records(count)).unwrap();
    }
    drop(log);
    let files = lattisign_files::walk(folder.path()).unwrap();
    let files = Vec::from_iter(
        files.into_iter().map(|(path, _)| path).filter(|path| !path.ends_with("lock")),
    );
    // Three at the top; two full and two partial each of leaves and entries; and two partial above them.
    assert_eq!(files.len(), 13);
    for path in files {
        let whole = fs::read(&path).unwrap();
        let bits = (0..8 * 120)
            .filter(|bit| bit / 8 < whole.len() && path.parent() == Some(folder.path()));
        let bits =
            Vec::from_iter(bits.chain((0..24).map(|_| rng.random_range(0..8 * whole.len()))));
        let flipped = bits.into_iter().map(|bit| {
            let mut bytes = whole.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            bytes
        });
        for bytes in flipped.chain([whole[1..].into(), [&whole[..], &[0; 32]].concat(), vec![]]) {
            fs::write(&path, bytes).unwrap();
            let error = verify(folder.path(), &key).expect_err(path.to_str().unwrap());
            let is_named = error.to_string().contains(path.to_str().unwrap());
            assert!(is_named && error.kind() == ErrorKind::InvalidSignature, "{path:?}: {error}");
        }
        let is_newest =
            ["state", "checkpoint", "digests", "95", "2"].iter().any(|name| path.ends_with(name));
        assert!(!is_newest || Log::open(folder.path(), &key).is_err(), "{path:?}");
        fs::write(&path, whole).unwrap();
    }
    verify(folder.path(), &key).unwrap();
}

#[test]
fn a_writer_refuses_what_could_fork_the_log() {
    let key = key();
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let refusal = |key| Log::open(folder, key).unwrap_err().to_string();
    assert!(refusal(&key).contains("there is no log"));
    let mut log = Log::create(folder, &key, Contents::Records).unwrap();
    log.append(&["a"]).unwrap();
    let old_state = fs::read(folder.join("state")).unwrap();
    assert_eq!(log.stage(&[vec![], vec![0; 65_536]]).unwrap_err().kind(), ErrorKind::Argument);
    assert_eq!(log.append(&[vec![0; 65_535]]), Ok(1..2));
    assert_eq!(Log::open(folder, &key).unwrap_err().kind(), ErrorKind::Busy);
    drop(log);

    assert!(
        Log::create(folder, &key, Contents::Records).unwrap_err().to_string().contains("not empty")
    );
    let others = [self::key(), LogKey::generate("example.com/other").unwrap()];
    assert!(refusal(&others[0]).contains("another key"));
    assert!(refusal(&others[1]).contains("another log"));
    fs::write(folder.join("state"), old_state).unwrap();
    assert!(refusal(&key).contains("older than the checkpoint"));
    assert!(verify(folder, &key).is_err());
    fs::remove_file(folder.join("state")).unwrap();
    assert!(refusal(&key).contains("may be a copy"));
    verify(folder, &key).unwrap();
}

#[test]
fn a_reader_outlives_the_partial_files_that_it_began_with() {
    let key = key();
    let folder = tempfile::tempdir().unwrap();
    let mut log = Log::create(folder.path(), &key, Contents::Records).unwrap();
    log.append(&records(10)).unwrap();
    let stale = log.checkpoint().to_string();
    log.append(&records(300)).unwrap();
    assert!(!folder.path().join("tile/entries/000.p").exists());
    fs::write(folder.path().join("checkpoint"), stale).unwrap();
    verify(folder.path(), &key).unwrap();
    let error = Reader::open_unverified(&log.source())
        .unwrap()
        .verify_extends(log.checkpoint())
        .unwrap_err();
    assert!(error.to_string().contains("rolled back"));
}

#[test]
#[cfg(unix)]
fn a_writer_stops_when_its_folder_or_its_state_is_replaced() {
    let key = key();
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("log");
    let mut first = Log::create(&folder, &key, Contents::Records).unwrap();
    let empty = fs::read(folder.join("state")).unwrap();
    fs::rename(&folder, scratch.path().join("old")).unwrap();
    let mut second = Log::create(&folder, &key, Contents::Records).unwrap();
    assert!(first.append(&["a"]).unwrap_err().to_string().contains("replaced while in use"));

    second.append(&["b"]).unwrap();
    fs::write(folder.join("state"), empty).unwrap();
    assert!(second.append(&["c"]).unwrap_err().to_string().contains("changed while in use"));
    assert_eq!(second.checkpoint().root(), &root(&["b"]));
}

#[test]
fn a_witness_cannot_sign_under_the_name_of_its_log() {
    let scratch = tempfile::tempdir().unwrap();
    let namesake = Policy::from_key(key().verifier_key()).unwrap();
    let error = Witness::open(scratch.path(), &[key()], &[namesake]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Argument);
}
