//! The order of writes, on a disk that fails and loses power at each step in turn.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use std::sync::Mutex;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::Log;
use super::disk::Disk;
use crate::error::{Error, ErrorKind, Result};
use crate::files::path::{Shelf, Tile};
use crate::files::{Files, bundle};
use crate::tree::hasher::Hasher;
use crate::{Checkpoint, Contents, LogKey, Source};

type Bytes = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Default)]
struct Platter {
    /// What a program sees.
    cached: Bytes,
    durable: Bytes,
    /// Names whose new bytes came by renaming a durable file, and so are whole or not there.
    renamed: BTreeSet<String>,
    /// How many more changes succeed. Then all fail, until it is `None`.
    left: Option<usize>,
    /// Every checkpoint that a reader could have seen, drafts too.
    shown: Vec<Vec<u8>>,
}

#[derive(Clone, Default)]
struct Flaky(Arc<Mutex<Platter>>);

impl Flaky {
    fn with<T>(&self, work: impl FnOnce(&mut Platter) -> T) -> T {
        work(&mut self.0.lock().unwrap())
    }

    fn copy(&self) -> Self {
        Self(Arc::new(Mutex::new(self.with(|platter| platter.clone()))))
    }

    fn change(&self, work: impl FnOnce(&mut Platter)) -> Result<()> {
        self.with(|platter| {
            if platter.left == Some(0) {
                return Err(Error::new(ErrorKind::Environment, "injected"));
            }
            platter.left = platter.left.map(|left| left - 1);
            work(platter);
            Ok(())
        })
    }

    /// Each change since the last sync is kept, lost or torn.
    fn cut_power(&self, rng: &mut StdRng) {
        self.with(|Platter { cached, durable, renamed, .. }| {
            for name in BTreeSet::from_iter(cached.keys().chain(durable.keys()).cloned()) {
                if cached.get(&name) == durable.get(&name) || rng.random_bool(0.5) {
                    continue;
                }
                let Some(mut bytes) = cached.get(&name).cloned() else {
                    durable.remove(&name);
                    continue;
                };
                if !renamed.contains(&name) && rng.random_bool(0.5) {
                    bytes.truncate(bytes.len() / 2);
                }
                durable.insert(name, bytes);
            }
            *cached = durable.clone();
            renamed.clear();
        });
    }
}

impl Files for Flaky {
    fn read(&self, path: &str, _: usize) -> Result<Option<Vec<u8>>> {
        Ok(self.with(|platter| platter.cached.get(path).cloned()))
    }

    fn list(&self, path: &str) -> Result<Option<Vec<String>>> {
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        let child = |name: &String| Some(name.strip_prefix(&prefix)?.split('/').next()?.into());
        let names: BTreeSet<String> =
            self.with(|platter| platter.cached.keys().filter_map(child).collect());
        Ok((!names.is_empty()).then(|| names.into_iter().collect()))
    }

    fn name(&self, path: &str) -> String {
        path.into()
    }
}

impl Disk for Flaky {
    fn files(&self) -> Arc<dyn Files> {
        Arc::new(self.clone())
    }

    fn write(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        self.change(|platter| {
            drop(platter.cached.insert(path.into(), bytes[..bytes.len() / 2].into()))
        })?;
        self.change(|platter| {
            platter.cached.insert(path.into(), bytes.into());
            platter.shown.extend(path.starts_with("checkpoint").then(|| bytes.into()));
        })
    }

    fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        self.change(|platter| {
            let bytes = platter.cached.remove(from).unwrap();
            if platter.durable.get(from) == Some(&bytes) {
                platter.renamed.insert(to.into());
            }
            platter.cached.insert(to.into(), bytes);
        })
    }

    fn remove(&mut self, path: &str) -> Result<()> {
        let folder = format!("{path}/");
        self.change(|platter| {
            platter.cached.retain(|name, _| name != path && !name.starts_with(&folder))
        })
    }

    fn sync(&mut self) -> Result<()> {
        self.change(|platter| {
            platter.durable = platter.cached.clone();
            platter.renamed.clear();
        })
    }
}

fn batch(name: &str, count: usize) -> Vec<String> {
    (0..count).map(|i| format!("{name} {i}")).collect()
}

fn open(disk: &Flaky, key: &LogKey) -> Result<Log> {
    Log::open_on(Box::new(disk.clone()), Hasher::chosen()?, key)
}

fn records(log: &Log) -> Vec<String> {
    let mut records = Vec::new();
    let keep = |_, entry: &[u8]| {
        records.push(String::from_utf8(entry.into()).unwrap());
        Ok::<_, Error>(())
    };
    log.reader().unwrap().read(0..log.checkpoint().size(), keep).unwrap();
    records
}

/// Whatever happened, the log is whole, never forked, and has each batch entire or not at all.
fn assert_sound(log: &mut Log, disk: &Flaky, batches: &[(&[String], bool)]) {
    let last = batch("last", 600);
    log.append(&last).unwrap();
    let mut reader = log.reader().unwrap();
    reader.verify().unwrap();
    for text in disk.with(|platter| platter.shown.clone()) {
        reader.verify_extends(&Checkpoint::parse(&text).unwrap()).unwrap();
    }
    let records = records(log);
    let mut rest = &records[..];
    for &(batch, was_acknowledged) in batches {
        assert!(rest.starts_with(batch) || !was_acknowledged);
        rest = rest.strip_prefix(batch).unwrap_or(rest);
    }
    assert_eq!(rest, last);
    let size = log.checkpoint().size();
    let paths = disk
        .with(|platter| Vec::from_iter(platter.cached.keys().filter_map(|path| Tile::parse(path))));
    assert!(paths.iter().all(|tile| tile.is_within(size)));
}

#[test]
fn no_failure_or_power_cut_forks_the_log_or_loses_a_record() {
    let mut rng = StdRng::seed_from_u64(6962);
    let key = LogKey::generate("example.com/log").unwrap();
    let [first, second, third] = [batch("first", 250), batch("second", 300), batch("third", 3)];
    let start = Flaky::default();
    let created =
        Log::create_on(Box::new(start.clone()), Hasher::chosen().unwrap(), &key, Contents::Records);
    created.unwrap().append(&first).unwrap();

    let mut failures = 0;
    for left in 0.. {
        let disk = start.copy();
        let mut log = open(&disk, &key).unwrap();
        disk.with(|platter| platter.left = Some(left));
        let is_second_in = log.append(&second).is_ok();
        let has_failed = disk.with(|platter| platter.left.take() == Some(0));
        // A second writer takes over, with or without a power cut before, and loses power in its turn.
        for later in 0..24 {
            let disk = disk.copy();
            if later % 2 == 0 {
                disk.cut_power(&mut rng);
            }
            disk.with(|platter| platter.left = Some(rng.random_range(0..32)));
            let is_third_in = open(&disk, &key).and_then(|mut log| {
                log.commit()?;
                log.append(&third)
            });
            disk.with(|platter| platter.left = None);
            disk.cut_power(&mut rng);
            // Readers need no writer to mend anything first.
            crate::Reader::open_unverified(&Source(disk.files())).unwrap().verify().unwrap();
            let batches =
                [(&first[..], true), (&second, is_second_in), (&third, is_third_in.is_ok())];
            assert_sound(&mut open(&disk, &key).unwrap(), &disk, &batches);
        }
        // The same writer goes on.
        assert_sound(&mut log, &disk, &[(&first, true), (&second, is_second_in)]);
        if !has_failed {
            break;
        }
        failures += usize::from(!is_second_in);
    }
    // Two steps for each of seven tiles and bundles, and five for each of the state and the checkpoint.
    assert_eq!(failures, 24);
}

#[test]
fn paths_are_spelt_one_way() {
    let tile = Tile { shelf: Shelf::Level(1), index: 1_234_067, width: 8 };
    assert_eq!(tile.path(), "tile/1/x001/x234/067.p/8");
    assert_eq!(Tile::parse("tile/1/x001/x234/067.p/8"), Some(tile));
    assert_eq!(Tile::parse("tile/entries/007"), Some(Shelf::Entries.full(7)));
    for path in [
        "tile/0/7",
        "tile/0/x000/007",
        "tile/00/007",
        "tile/0/+07",
        "tile/0/007.p/256",
        "tile/0/007.p/0",
        "tile/0/../../state",
        "tile/9/000",
    ] {
        assert_eq!(Tile::parse(path), None, "{path}");
    }
    assert_eq!(bundle::split(b"\0\x01a\0\0", 2), Some([&b"a"[..], b""].into()));
}
