//! The folder of key files. It is the only truth: the keys in memory are what was last read from it.

pub mod disk;
mod folder;
mod issued;
mod key;
mod loader;
mod retired;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail, ensure};
use lattisign::keyfile::Kdf;
use lattisign::{Algorithm, SigningKey, VerifyingKey, Zeroizing};
pub use lattisign_transit::wire::Name;

use self::folder::{check_format, claim, ignores_case};
use self::issued::{Issued, record_of};
pub use self::key::{Key, Private, Usable, Version};
use self::key::{file_of, version_of};
use self::loader::Loader;
use crate::limits;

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

/// An error that is the request's doing, and not the folder's.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

const CANNOT_RECORD: &str = "cannot record versions in the folder `issued`";

type Keys = BTreeMap<Name, Arc<Key>>;

/// The keys in one folder.
pub struct Store {
    folder: PathBuf,
    options: StoreOptions,
    keys: RwLock<Arc<Keys>>,
    turn: Mutex<Turn>,
    /// The system releases it however the process ends.
    _lock: Option<File>,
}

/// Held by whoever reads or writes the folder.
struct Turn {
    loader: Loader,
    /// Nothing on a read-only server.
    issued: Option<Issued>,
    /// The folder's modification time when the keys in memory last matched it.
    matched_at: Option<SystemTime>,
}

impl Turn {
    fn require_no_twin(&self, name: &Name) -> Result<()> {
        match self.issued.as_ref().and_then(|issued| issued.twin_of(name)) {
            None => Ok(()),
            Some(twin) => bail!(Refusal(format!(
                "the key folder's disk ignores case, so {name} would share its files with {twin}: \
                 choose another name"
            ))),
        }
    }
}

impl Store {
    /// Whether a folder holds any version of a key.
    pub fn has_keys(folder: &Path) -> bool {
        let mut entries = folder.read_dir().into_iter().flatten().flatten();
        entries.any(|entry| entry.file_name().to_str().and_then(key::version_of).is_some())
    }

    /// Loads every key. A damaged file is logged, and fails only the requests that need it.
    pub fn open(folder: &Path, options: StoreOptions) -> Result<Self> {
        check_format(folder)?;
        let lock = (!options.read_only).then(|| claim(folder)).transpose()?;
        let issued = lock.as_ref().map(|_| Issued::open(folder, ignores_case(folder)));
        let issued = issued.transpose().context("cannot list its folder `issued`")?;
        let turn = Mutex::new(Turn { loader: Loader::default(), issued, matched_at: None });
        let store =
            Self { folder: folder.into(), options, keys: RwLock::default(), turn, _lock: lock };
        store.refresh()?;
        // Going on would leave the folder with keys under two passphrases.
        if let Some(why) = store.turn().loader.doubt() {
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
        self.keys.read().unwrap_or_else(PoisonError::into_inner).get(name).cloned()
    }

    /// Whether someone else has written this key's next version since we last looked.
    pub(crate) fn is_behind_on(&self, name: &Name) -> bool {
        // The writer passes over retired numbers. A long run of them is left to the next refresh.
        for number in self.numbers_after_latest(name).take(16) {
            if self.has_file(name, number) {
                return true;
            }
            if !record_of(&self.folder, name, number).exists() {
                break;
            }
        }
        false
    }

    pub(crate) fn refresh(&self) -> Result<()> {
        self.read_folder(&mut self.turn())
    }

    /// The key, and whether this call made it.
    pub(crate) fn create(&self, name: &Name, algorithm: Algorithm) -> Result<(Arc<Key>, bool)> {
        let mut turn = self.turn();
        if let Some(key) = self.current(&mut turn, name)? {
            return Ok((key, false));
        }
        turn.require_no_twin(name)?;
        Ok((self.add_version(&mut turn, name, &self.generate(algorithm)?)?, true))
    }

    /// A new key that only verifies.
    pub(crate) fn import(&self, name: &Name, public: &VerifyingKey) -> Result<Arc<Key>> {
        let mut turn = self.turn();
        if self.current(&mut turn, name)?.is_some() {
            bail!(Refusal(format!("key {name} already exists, and an import cannot replace it")));
        }
        turn.require_no_twin(name)?;
        self.add_version(&mut turn, name, &public.to_pem()?)
    }

    /// Makes `oldest` the first live version. Nothing if there is no such key.
    pub(crate) fn retire(&self, name: &Name, oldest: u32) -> Result<Option<Arc<Key>>> {
        let mut turn = self.turn();
        let Some(key) = self.current(&mut turn, name)? else { return Ok(None) };
        if oldest > key.latest() {
            bail!(Refusal(format!(
                "cannot set min decryption version of {oldest}, latest key version is {}",
                key.latest()
            )));
        }
        retired::store(&self.folder, name, oldest).context("cannot record the retired versions")?;
        self.read_folder(&mut turn)?;
        Ok(self.get(name))
    }

    /// Nothing if there is no such key.
    pub(crate) fn rotate(&self, name: &Name) -> Result<Option<Arc<Key>>> {
        let mut turn = self.turn();
        let Some(key) = self.current(&mut turn, name)? else { return Ok(None) };
        if key.versions.len() >= limits::VERSIONS {
            bail!(Refusal(format!(
                "key {name} has {} versions, and may have at most {}: \
                 move old ones out of the key folder",
                key.versions.len(),
                limits::VERSIONS
            )));
        }
        let algorithm = key.algorithm().map_err(|damage| anyhow!("{damage}"))?;
        // Or the service could sign in the name of the key's owner.
        if key.only_verifies() {
            bail!(Refusal(format!("key {name} has only a public key, and cannot be rotated")));
        }
        self.add_version(&mut turn, name, &self.generate(algorithm)?).map(Some)
    }

    /// The text of a new key's file.
    fn generate(&self, algorithm: Algorithm) -> Result<Zeroizing<String>> {
        let key = SigningKey::generate(algorithm)?;
        Ok(match &self.options.passphrase {
            Some(passphrase) => key.export().encrypt(passphrase, Kdf::Pbkdf2).to_pem()?,
            None => key.to_pem()?,
        })
    }

    fn turn(&self) -> MutexGuard<'_, Turn> {
        self.turn.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn has_file(&self, name: &Name, number: u32) -> bool {
        self.folder.join(file_of(name, number)).exists()
    }

    fn modified(&self) -> Option<SystemTime> {
        self.folder.metadata().and_then(|about| about.modified()).ok()
    }

    fn numbers_after_latest(&self, name: &Name) -> impl Iterator<Item = u32> {
        (self.get(name).map_or(0, |key| key.latest())..=u32::MAX).skip(1)
    }

    /// The key as it is on disk. The whole folder is read only if someone else has changed it.
    fn current(&self, turn: &mut Turn, name: &Name) -> Result<Option<Arc<Key>>> {
        // A coarse clock can hide a change, so look at the files that matter most too.
        if self.modified().is_none_or(|time| turn.matched_at != Some(time))
            || self.is_behind_on(name)
            || self.get(name).is_some_and(|key| !self.has_file(name, key.latest()))
        {
            self.read_folder(turn)?;
        }
        Ok(self.get(name))
    }

    fn unused_number(&self, name: &Name) -> Result<u32> {
        for number in self.numbers_after_latest(name) {
            if !record_of(&self.folder, name, number).try_exists().context(CANNOT_RECORD)? {
                return Ok(number);
            }
        }
        bail!("the key has no version numbers left")
    }

    fn add_version(&self, turn: &mut Turn, name: &Name, pem: &str) -> Result<Arc<Key>> {
        let issued = turn.issued.as_mut().context("this server is read-only")?;
        issued.save().context(CANNOT_RECORD)?;
        let number = self.unused_number(name)?;
        let file = file_of(name, number);
        let cannot_write = || format!("cannot write {file}");
        // In this order a full disk wastes no number, and a crash leaves no version unrecorded.
        let unfinished = disk::stage(&self.folder.join(&file), pem.as_bytes());
        let unfinished = unfinished.with_context(cannot_write)?;
        issued.add(name, number);
        issued.save().context(CANNOT_RECORD)?;
        disk::finish(unfinished).with_context(cannot_write)?;
        let modified = self.modified();

        // So nothing signs with a key that a restart could not load.
        let version = turn.loader.load(&self.folder, &file, None, &self.options);
        ensure!(version.contents.is_ok(), "cannot read back {file}");
        turn.matched_at = modified;
        Ok(self.publish_version(name, number, version))
    }

    fn publish_version(&self, name: &Name, number: u32, version: Arc<Version>) -> Arc<Key> {
        let mut versions = self.get(name).map(|key| key.versions.clone()).unwrap_or_default();
        versions.insert(number, version);
        let oldest = self.get(name).map_or(0, |key| key.oldest);
        let key = Arc::new(Key::new(name.clone(), versions, oldest));
        let mut keys = self.keys.write().unwrap_or_else(PoisonError::into_inner);
        Arc::make_mut(&mut keys).insert(name.clone(), key.clone());
        tracing::info!(added = file_of(name, number), "found a key file");
        key
    }

    fn read_folder(&self, turn: &mut Turn) -> Result<()> {
        let modified = self.modified();
        let old = self.keys();
        let mut found = BTreeMap::<Name, BTreeMap<u32, Arc<Version>>>::new();
        let mut oldest = BTreeMap::<Name, u32>::new();
        let cannot_list = "cannot list the key folder";
        for entry in fs::read_dir(&self.folder).context(cannot_list)? {
            let file = entry.context(cannot_list)?.file_name();
            if let Some((name, number)) = file.to_str().and_then(retired::parse) {
                let highest = oldest.entry(name).or_default();
                *highest = number.max(*highest);
            }
            let Some((name, number)) = file.to_str().and_then(version_of) else { continue };
            let known = old.get(&name).and_then(|key| key.versions.get(&number));
            let version =
                turn.loader.load(&self.folder, &file_of(&name, number), known, &self.options);
            found.entry(name).or_default().insert(number, version);
        }
        let keys = found.into_iter().map(|(name, versions)| {
            let oldest = oldest.get(&name).copied().unwrap_or_default();
            let same = |key: &&Arc<Key>| {
                key.oldest == oldest
                    && key.versions.values().map(Arc::as_ptr).eq(versions.values().map(Arc::as_ptr))
            };
            let key = old.get(&name).filter(same).cloned();
            (name.clone(), key.unwrap_or_else(|| Arc::new(Key::new(name, versions, oldest))))
        });
        self.publish(turn, &old, keys.collect())?;
        turn.matched_at = modified;
        Ok(())
    }

    fn publish(&self, turn: &mut Turn, old: &Keys, keys: Keys) -> Result<()> {
        let keys = Arc::new(keys);
        let added = versions_only_in(&keys, old);
        if !added.is_empty() {
            // No key signs while a power cut could lose it. A read-only mount may refuse to sync.
            lattisign_files::sync_folder(&self.folder)
                .or_else(|error| if self.options.read_only { Ok(()) } else { Err(error) })
                .context("cannot sync the key folder")?;
        }
        if let Some(issued) = &mut turn.issued {
            added.iter().for_each(|&(name, number)| issued.add(name, number));
            // A full disk must not keep keys from serving. None is made until this succeeds.
            if let Err(error) = issued.save() {
                tracing::error!("{CANNOT_RECORD}: {error}");
            }
        }
        *self.keys.write().unwrap_or_else(PoisonError::into_inner) = keys.clone();
        for (name, number) in added {
            tracing::info!(added = file_of(name, number), "found a key file");
        }
        for (name, number) in versions_only_in(old, &keys) {
            tracing::info!(removed = file_of(name, number), "a key file is gone");
        }
        Ok(())
    }
}

fn versions_only_in<'a>(keys: &'a Keys, others: &Keys) -> Vec<(&'a Name, u32)> {
    let versions = keys.values().flat_map(|key| key.versions.keys().map(move |&n| (&key.name, n)));
    versions
        .filter(|&(name, n)| others.get(name).is_none_or(|key| !key.versions.contains_key(&n)))
        .collect()
}
