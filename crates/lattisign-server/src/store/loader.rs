//! Turning a key file into a version.

use std::path::Path;
use std::sync::Arc;

use lattisign::Error;
use lattisign::keyfile::{KeyFileError, Reader};
use lattisign_files::Stamp;

use super::folder::read_key_file;
use super::{StoreOptions, Usable, Version};

/// Remembers what the files have shown of the passphrase, or of its absence.
#[derive(Default)]
pub struct Loader {
    opened_one: bool,
    failed_on: Option<String>,
}

impl Loader {
    /// Why the passphrase looks wrong: there are encrypted files, and it has opened none.
    pub fn doubt(&self) -> Option<&str> {
        self.failed_on.as_deref().filter(|_| !self.opened_one)
    }

    /// Gives `known` back if its file has not changed.
    pub fn load(
        &mut self,
        folder: &Path,
        file: &str,
        known: Option<&Arc<Version>>,
        options: &StoreOptions,
    ) -> Arc<Version> {
        let path = folder.join(file);
        let stamp = Stamp::of(&path);
        if let Some(known) = known.filter(|known| stamp.is_some() && known.stamp == stamp) {
            return known.clone();
        }
        let version = match read_key_file(&path) {
            Ok(bytes) => Version { stamp, contents: self.parse(file, &bytes, options) },
            // This may pass, as when the process is short of file handles, so try again next time.
            Err(error) => Version {
                stamp: None,
                contents: Err(format!("cannot read key file {file}: {error}")),
            },
        };
        if let Err(damage) = &version.contents
            && known.is_none_or(|known| known.contents.as_ref().err() != Some(damage))
        {
            tracing::error!(file, "{damage}");
        }
        Arc::new(version)
    }

    fn parse(
        &mut self,
        file: &str,
        bytes: &[u8],
        options: &StoreOptions,
    ) -> Result<Usable, String> {
        let passphrase = options.passphrase.as_ref();
        let reader = passphrase.map_or(Reader::new(), |words| Reader::new().passphrase(words));
        let key = reader.read(bytes).map(|read| {
            self.opened_one |= read.kdf().is_some();
            let private = read.signing_key().ok();
            if passphrase.is_some() && private.is_some() && read.kdf().is_none() {
                tracing::warn!(file, "this key file is not encrypted");
            }
            Usable::new(read.verifying_key(), private, options.verify_after_signing)
        });
        key.map_err(|error| {
            use KeyFileError::{PassphraseNeeded, WrongPassphrase};
            let damage = format!("key file {file}: {error}");
            if matches!(error, Error::KeyFile(PassphraseNeeded | WrongPassphrase)) {
                self.failed_on = Some(damage.clone());
            }
            damage
        })
    }
}
