//! The key folder's format, its lock, and reading its files.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use lattisign::Zeroizing;
use lattisign::keyfile::MAX_FILE_LEN;

use crate::{disk, issued};

const FORMAT: &str = "lattisign key folder 1";

pub fn read_key_file(path: &Path) -> io::Result<Zeroizing<Vec<u8>>> {
    // Opening a pipe would wait for ever.
    let about = Some(path.metadata()?).filter(fs::Metadata::is_file);
    let len = about.ok_or(io::Error::other("it is not a file"))?.len().min(MAX_FILE_LEN as u64) + 1;
    let mut bytes = Zeroizing::new(Vec::with_capacity(len as usize + 64));
    File::open(path)?.take(len).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A folder that was filled by hand has no such file, and is in the first format.
pub fn check_format(folder: &Path) -> Result<()> {
    let path = folder.join("format");
    if path.exists() {
        let text = read_key_file(&path).context("cannot read its file `format`")?;
        let text = String::from_utf8_lossy(&text);
        // An editor may have added a byte-order mark.
        let text = text.trim_start_matches('\u{feff}').trim_ascii();
        let number =
            text.lines().next().and_then(|line| line.strip_prefix("lattisign key folder "));
        let cause = match number.and_then(|number| number.parse::<u32>().ok()) {
            Some(2..) => "a later version of lattisign may have written it",
            _ => "it is damaged, or another program's",
        };
        ensure!(text == FORMAT, "its file `format` does not say {FORMAT:?}: {cause}");
    }
    Ok(())
}

/// Becomes the folder's one writer, and tidies up after one that was killed.
pub fn claim(folder: &Path) -> Result<File> {
    disk::create_folder(folder).context("cannot create the folder")?;
    // Windows locks no file that is open only for appending.
    let lock = File::options().read(true).append(true).create(true).open(folder.join("lock"));
    let lock = lock.context("cannot write in the folder, which only --read-only can do without")?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => {
            bail!("another server is using the folder; add --read-only to serve beside it")
        }
        other => other.context("cannot lock the folder")?,
    }
    let tidy = || {
        disk::create_folder(&folder.join(issued::FOLDER))?;
        for entry in fs::read_dir(folder)?.chain(fs::read_dir(folder.join(issued::FOLDER))?) {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(disk::UNFINISHED) {
                fs::remove_file(entry.path())?;
            }
        }
        if !folder.join("format").exists() {
            disk::create_file(&folder.join("format"), format!("{FORMAT}\n").as_bytes())?;
        }
        disk::sync_folder(folder)
    };
    tidy().context("cannot prepare the folder")?;
    Ok(lock)
}

/// Whether the disk finds a claimed folder's lock under a spelling that nobody gave it.
pub fn ignores_case(folder: &Path) -> bool {
    folder.join("lOcK").exists()
}
