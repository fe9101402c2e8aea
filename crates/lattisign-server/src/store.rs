//! The folder of key files. It is the only truth: the keys in memory are what was last read from it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use lattisign::keyfile::{Kdf, KeyFileError, Reader};
use lattisign::{Algorithm, Error, SigningKey, Zeroizing};

use crate::disk;
use crate::folder::{ISSUED, check_format, claim, read_key_file};
use crate::key::{Key, Name, Usable, Version};

/// How to open a [`Store`].
#[derive(Default)]
pub struct StoreOptions {
    /// Write nothing, and take no lock.
    pub read_only: bool,
    /// Opens encrypted files, and encrypts new ones.
    pub passphrase: Option<Zeroizing<Vec<u8>>>,
    /// Verify each signature before it leaves.
    pub verify_after_signing: bool,
}

type Keys = BTreeMap<Name, Arc<Key>>;

/// The keys in one folder.
pub struct Store {
    folder: PathBuf,
    options: StoreOptions,
    keys: RwLock<Arc<Keys>>,
    /// Held by whoever reads or writes the folder.
    disk: Mutex<Passphrase>,
    /// The system releases it however the process ends.
    _lock: Option<File>,
}

/// What the files have shown of the passphrase, or of its absence.
#[derive(Default)]
struct Passphrase {
    opened_one: bool,
    failed_on: Option<String>,
}

impl Store {
    /// Loads every key. A damaged file is logged, and fails only the requests that need it.
    pub fn open(folder: &Path, options: StoreOptions) -> Result<Self> {
        check_format(folder)?;
        let lock = (!options.read_only).then(|| claim(folder)).transpose()?;
        let (keys, disk) = Default::default();
        let store = Self { folder: folder.into(), options, keys, disk, _lock: lock };
        store.refresh()?;
        // Going on would leave the folder with keys under two passphrases.
        if let Passphrase { opened_one: false, failed_on: Some(why) } = &*store.disk() {
            bail!("{why}; check --passphrase-file");
        }
        Ok(store)
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.options.read_only
    }

    pub(crate) fn keys(&self) -> Arc<Keys> {
        self.keys.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn get(&self, name: &Name) -> Option<Arc<Key>> {
        self.keys().get(name).cloned()
    }

    /// Whether another server has written this key's next version since we last looked.
    pub(crate) fn is_behind_on(&self, name: &Name) -> bool {
        let next = self.get(name).map_or(Some(1), |key| key.latest().checked_add(1));
        next.is_some_and(|next| self.folder.join(name.file(next)).exists())
    }

    pub(crate) fn refresh(&self) -> Result<()> {
        self.read_folder(&mut self.disk())
    }

    /// The key, and whether this call made it.
    pub(crate) fn create(&self, name: &Name, algorithm: Algorithm) -> Result<(Arc<Key>, bool)> {
        let mut disk = self.disk();
        self.read_folder(&mut disk)?;
        match self.get(name) {
            Some(key) => Ok((key, false)),
            None => Ok((self.add_version(&mut disk, name, 0, algorithm)?, true)),
        }
    }

    /// Nothing if there is no such key.
    pub(crate) fn rotate(&self, name: &Name) -> Result<Option<Arc<Key>>> {
        let mut disk = self.disk();
        self.read_folder(&mut disk)?;
        let Some(key) = self.get(name) else { return Ok(None) };
        let algorithm = key.algorithm().map_err(|damage| anyhow!("{damage}"))?;
        self.add_version(&mut disk, name, key.latest(), algorithm).map(Some)
    }

    fn disk(&self) -> MutexGuard<'_, Passphrase> {
        self.disk.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add_version(
        &self,
        disk: &mut Passphrase,
        name: &Name,
        latest: u32,
        algorithm: Algorithm,
    ) -> Result<Arc<Key>> {
        ensure!(!self.options.read_only, "this server is read-only");
        let record = |number| self.folder.join(ISSUED).join(format!("{name}.v{number}"));
        let number = (latest..=u32::MAX).skip(1).find(|&number| !record(number).exists());
        let number = number.context("the key has no version numbers left")?;
        let (key, file) = (SigningKey::generate(algorithm)?, name.file(number));
        let pem = match &self.options.passphrase {
            Some(passphrase) => key.export().encrypt(passphrase, Kdf::Pbkdf2).to_pem()?,
            None => key.to_pem()?,
        };
        disk::create_file(&self.folder.join(&file), pem.as_bytes())
            .and_then(|()| disk::create_file(&record(number), b""))
            .with_context(|| format!("cannot write {file}"))?;
        // So nothing signs with a key that a restart could not load.
        self.read_folder(disk)?;
        let loads = |key: &Arc<Key>| key.versions.get(&number).is_some_and(|v| v.contents.is_ok());
        self.get(name).filter(loads).with_context(|| format!("cannot read back {file}"))
    }

    fn read_folder(&self, passphrase: &mut Passphrase) -> Result<()> {
        let old = self.keys();
        let mut found = BTreeMap::<Name, BTreeMap<u32, Arc<Version>>>::new();
        let cannot_list = "cannot list the key folder";
        for entry in fs::read_dir(&self.folder).context(cannot_list)? {
            let file = entry.context(cannot_list)?.file_name();
            let Some((name, number)) = file.to_str().and_then(Name::of_file) else { continue };
            let known = old.get(&name).and_then(|key| key.versions.get(&number));
            let version = self.read_version(&name.file(number), known, passphrase);
            found.entry(name).or_default().insert(number, version);
        }
        let keys = found.into_iter().map(|(name, versions)| {
            let same = |key: &&Arc<Key>| {
                key.versions.values().map(Arc::as_ptr).eq(versions.values().map(Arc::as_ptr))
            };
            let key = old.get(&name).filter(same).cloned();
            (name.clone(), key.unwrap_or_else(|| Arc::new(Key::new(name, versions))))
        });
        self.publish(&old, keys.collect())
    }

    fn publish(&self, old: &Keys, keys: Keys) -> Result<()> {
        let (added, removed) = (files_only_in(&keys, old), files_only_in(old, &keys));
        if !added.is_empty() {
            // No key signs while a power cut could lose it. A read-only mount may refuse to sync.
            disk::sync_folder(&self.folder)
                .or_else(|error| if self.options.read_only { Ok(()) } else { Err(error) })
                .context("cannot sync the key folder")?;
        }
        added.iter().for_each(|added| tracing::info!(added, "found a key file"));
        removed.iter().for_each(|removed| tracing::info!(removed, "a key file is gone"));
        let keys = Arc::new(keys);
        *self.keys.write().unwrap_or_else(PoisonError::into_inner) = keys;
        Ok(())
    }

    fn read_version(
        &self,
        file: &str,
        known: Option<&Arc<Version>>,
        passphrase: &mut Passphrase,
    ) -> Arc<Version> {
        let path = self.folder.join(file);
        let stamp = path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok();
        if let Some(known) = known.filter(|known| stamp.is_some() && known.stamp == stamp) {
            return known.clone();
        }
        let (stamp, contents) = match read_key_file(&path) {
            Ok(bytes) => (stamp, self.parse(file, &bytes, passphrase)),
            // This may pass, as when the process is short of file handles, so try again next time.
            Err(error) => (None, Err(format!("cannot read key file {file}: {error}"))),
        };
        if let Err(damage) = &contents
            && known.is_none_or(|known| known.contents.as_ref().err() != Some(damage))
        {
            tracing::error!(file, "{damage}");
        }
        Arc::new(Version { stamp, contents })
    }

    fn parse(&self, file: &str, bytes: &[u8], seen: &mut Passphrase) -> Result<Usable, String> {
        let passphrase = self.options.passphrase.as_ref();
        let reader = passphrase.map_or(Reader::new(), |words| Reader::new().passphrase(words));
        let key = reader.read(bytes).and_then(|read| {
            seen.opened_one |= read.kdf().is_some();
            if passphrase.is_some() && read.kdf().is_none() {
                tracing::warn!(file, "this key file is not encrypted");
            }
            read.signing_key()
        });
        key.map(|key| Usable::new(key, self.options.verify_after_signing)).map_err(|error| {
            use KeyFileError::{PassphraseNeeded, WrongPassphrase};
            let damage = format!("key file {file}: {error}");
            if matches!(error, Error::KeyFile(PassphraseNeeded | WrongPassphrase)) {
                seen.failed_on = Some(damage.clone());
            }
            damage
        })
    }
}

fn files_only_in(keys: &Keys, others: &Keys) -> Vec<String> {
    let versions = keys.values().flat_map(|key| key.versions.keys().map(move |n| (&key.name, n)));
    versions
        .filter(|(name, n)| others.get(name).is_none_or(|key| !key.versions.contains_key(n)))
        .map(|(name, &number)| name.file(number))
        .collect()
}
