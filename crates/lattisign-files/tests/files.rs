//! Whole-or-nothing files, and locks.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use lattisign_files::{Access, Staged, commit, is_unfinished, read_wiped, walk, write_together};

fn contents(folder: &Path) -> Vec<String> {
    let files = walk(folder).unwrap().into_iter();
    files.map(|(path, _)| fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn a_file_has_its_name_only_once_it_is_committed() {
    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("file");
    fs::write(&target, "old").unwrap();
    for is_committed in [false, true] {
        let (staged, mut file) = Staged::create(&target, Access::Shared).unwrap();
        file.write_all(b"new").unwrap();
        assert_eq!(fs::read(&target).unwrap(), b"old");
        assert!(is_unfinished(&walk(folder.path()).unwrap()[0].0));
        if is_committed {
            commit(&[staged], true).unwrap();
        } else {
            drop(staged);
        }
        assert_eq!(contents(folder.path()), [if is_committed { "new" } else { "old" }]);
    }
}

#[test]
fn when_one_of_two_files_cannot_be_written_neither_changes() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["first", "second"].map(|name| folder.path().join(name));
    let files = [(&*first, &b"1"[..], Access::Private), (&*second, &b"2"[..], Access::Shared)];
    fs::write(&first, "old").unwrap();
    fs::create_dir(&second).unwrap();
    assert_eq!(write_together(&files, true).unwrap_err().path, second);
    fs::remove_dir(&second).unwrap();
    assert_eq!(write_together(&files, false).unwrap_err().cause.kind(), ErrorKind::AlreadyExists);
    assert_eq!(contents(folder.path()), ["old"]);

    write_together(&files, true).unwrap();
    assert_eq!(contents(folder.path()), ["1", "2"]);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&first.metadata().unwrap()) & 0o777, 0o600);
}

#[cfg(unix)]
#[test]
fn a_folder_is_locked_until_its_lock_is_dropped() {
    use std::fs::{File, TryLockError};

    use lattisign_files::lock_folder;

    let folder = tempfile::tempdir().unwrap();
    let rival = File::open(folder.path()).unwrap();
    let lock = lock_folder(folder.path()).unwrap();
    assert!(matches!(rival.try_lock(), Err(TryLockError::WouldBlock)));
    drop(lock);
    rival.try_lock().unwrap();
}

#[test]
fn a_secret_is_read_to_one_byte_past_its_limit_whatever_length_was_expected() {
    let bytes: Vec<u8> = (0..70_000).map(|i| (i % 251) as u8).collect();
    for expected in [None, Some(1), Some(70_000), Some(u64::MAX)] {
        for limit in [0, 4096, 69_999, 70_000, 1 << 20] {
            let read = read_wiped(&bytes[..], expected, limit).unwrap();
            assert_eq!(*read, bytes[..bytes.len().min(limit + 1)]);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_folder_that_is_not_made_yet_is_found_inside_a_linked_one() {
    let scratch = tempfile::tempdir().unwrap();
    let at = |name: &str| scratch.path().join(name);
    std::fs::create_dir(at("log")).unwrap();
    std::os::unix::fs::symlink(at("log"), at("link")).unwrap();
    for (path, folder) in
        [("link/keys/token", "link"), ("link/keys/token", "log"), ("new/a", "new")]
    {
        assert!(lattisign_files::is_inside(&at(path), &at(folder)), "{path} in {folder}");
    }
    assert!(!lattisign_files::is_inside(&at("log2/keys/token"), &at("link")));
}
