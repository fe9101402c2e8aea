//! Each way to rotate a file, while following it and between runs.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use flate2::write::GzEncoder;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::Follower;
use crate::{Contents, Error, Log, LogKey};

struct Rig {
    folder: tempfile::TempDir,
    log: Log,
    follower: Option<Follower>,
    notices: Vec<String>,
    /// Each change is a second after the last, and long ago, so that no test waits.
    clock: SystemTime,
}

impl Rig {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let key = LogKey::generate("example.com/log").unwrap();
        let log = Log::create(folder.path().join("log"), &key, Contents::Records).unwrap();
        let clock = SystemTime::now() - Duration::from_secs(100_000);
        Self { folder, log, follower: None, notices: Vec::new(), clock }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&mut self, name: &str, text: impl AsRef<[u8]>) -> &mut Self {
        let mut file = File::options().append(true).create(true).open(self.path(name)).unwrap();
        file.write_all(text.as_ref()).unwrap();
        self.clock += Duration::from_secs(1);
        file.set_modified(self.clock).unwrap();
        self
    }

    fn rename(&mut self, from: &str, to: &str) -> &mut Self {
        fs::rename(self.path(from), self.path(to)).unwrap();
        self
    }

    fn truncate(&mut self) -> &mut Self {
        File::create(self.path("app.log")).unwrap();
        self.write("app.log", "")
    }

    fn copy_and_truncate(&mut self, to: &str) -> &mut Self {
        self.write(to, fs::read(self.path("app.log")).unwrap()).truncate()
    }

    fn gzip(&mut self, name: &str) -> &mut Self {
        let mut packed = GzEncoder::new(
            File::create(self.path(&format!("{name}.gz"))).unwrap(),
            Default::default(),
        );
        packed.write_all(&fs::read(self.path(name)).unwrap()).unwrap();
        packed
            .finish()
            .unwrap()
            .set_modified(self.path(name).metadata().unwrap().modified().unwrap())
            .unwrap();
        fs::remove_file(self.path(name)).unwrap();
        self
    }

    fn stop(&mut self) -> &mut Self {
        self.follower = None;
        self
    }

    fn try_poll(&mut self) -> anyhow::Result<()> {
        let live = self.path("app.log");
        let follower = match &mut self.follower {
            Some(follower) => follower,
            none => none.insert(Follower::new(&mut self.log, &live, false)?),
        };
        loop {
            let staged = follower.stage(&mut self.log);
            self.notices.append(&mut follower.notices);
            self.log.commit().unwrap();
            if !staged? {
                return Ok(());
            }
        }
    }

    fn poll(&mut self) -> &mut Self {
        self.try_poll().unwrap();
        self
    }

    /// The records, joined by spaces.
    fn logged(&self) -> String {
        let mut records = Vec::new();
        let keep = |_, entry: &[u8]| {
            records.push(String::from_utf8_lossy(entry).into_owned());
            Ok::<_, Error>(())
        };
        self.log.reader().unwrap().read(0..self.log.checkpoint().size(), keep).unwrap();
        records.join(" ")
    }

    #[track_caller]
    fn has(&mut self, records: &str, notice: Option<&str>) -> &mut Self {
        assert_eq!(self.poll().logged(), records);
        let notices = core::mem::take(&mut self.notices);
        let is_as_expected = match notice {
            Some(notice) => notices.iter().any(|given| given.contains(notice)),
            None => notices.is_empty(),
        };
        assert!(is_as_expected, "{notices:?}");
        self
    }
}

#[test]
fn a_half_written_line_waits_for_its_end_or_for_the_next_file() {
    let mut rig = Rig::new();
    rig.has("", None).write("app.log", "a\r\nb").has("a", None).stop().has("a", None);
    rig.write("app.log", "b\r").has("a", None).write("app.log", "\nc").has("a bb", None);
    rig.rename("app.log", "app.log.1")
        .write("app.log", "")
        .write("app.log.1", "c")
        .has("a bb", None);
    rig.write("app.log", "d\n").has("a bb cc d", None).stop().has("a bb cc d", None);
}

#[test]
fn a_new_file_with_the_same_lines_is_logged_too() {
    let mut rig = Rig::new();
    rig.write("app.log", "a\n")
        .poll()
        .rename("app.log", "app.log.1")
        .write("app.log", "a\n")
        .has("a a", None);
    rig.stop()
        .rename("app.log.1", "app.log.2")
        .rename("app.log", "app.log.1")
        .write("app.log", "a\n");
    rig.has("a a a", None).rename("app.log.2", "app.log.3").rename("app.log.1", "app.log.2");
    rig.copy_and_truncate("app.log.1")
        .poll()
        .write("app.log", "a\n")
        .has("a a a a", Some("was emptied"));
    // Only here can nobody tell.
    rig.stop()
        .rename("app.log.1", "app.log.4")
        .copy_and_truncate("app.log.1")
        .write("app.log", "a\n");
    rig.has("a a a a", Some("starts with the same lines"));
}

#[test]
fn late_lines_in_the_old_file_are_kept() {
    let mut rig = Rig::new();
    rig.write("app.log", "a\n")
        .poll()
        .rename("app.log", "app.log.1")
        .write("app.log", "b\n")
        .poll();
    rig.write("app.log.1", "c\n").has("a b c", Some("out of the files' order"));
    rig.stop().write("app.log.1", "d\n").has("a b c d", Some("out of the files' order"));
}

#[test]
fn what_cannot_be_known_is_said() {
    let mut rig = Rig::new();
    rig.write("app.log", "a\n").poll().write("app.log", "lost\n").truncate();
    rig.write("app.log", "b\nc\n").has("a b c", Some("may be lost"));
    rig.stop()
        .rename("app.log", "elsewhere")
        .write("app.log", "d\n")
        .has("a b c d", Some("may be lost"));
    // An open file is read to its end, wherever it has gone.
    rig.write("app.log", "e\n")
        .rename("app.log", "gone")
        .write("app.log", "f\n")
        .has("a b c d e f", None);
}

#[test]
fn only_rotations_of_this_file_are_read() {
    let mut rig = Rig::new();
    rig.write("app.log.1", "old\n").write("app.log", "").poll().stop().write("app.log", "a\n");
    rig.rename("app.log.1", "app.log.2").rename("app.log", "app.log.1").write("app.log", "b\n");
    for name in ["app.log.sigs", "app.2.log", "app-2.log", "apple.log.1", "app.log.1.gz"] {
        rig.write(name, "foreign\n");
    }
    rig.has("a b", Some("app.log.1 and any older file are left out"));
}

#[test]
fn it_goes_on_from_what_was_appended() {
    let mut rig = Rig::new();
    rig.log.append(&["a", "b"]).unwrap();
    rig.write("app.log", "a\r\nb\nc\n").has("a b c", Some("up to line 2"));
    let mut rig = Rig::new();
    rig.log.append(&["older", "a"]).unwrap();
    rig.write("app.log.1", "a\nb\n").write("app.log", "c\n");
    rig.has("older a b c", Some("app.log.1 up to line 1"));
}

#[test]
fn it_needs_telling_before_it_may_double_lines() {
    let mut rig = Rig::new();
    rig.log.append(&["a", "hal"]).unwrap();
    let refusal = rig.write("app.log", "a\nhalf\n").try_poll().unwrap_err().to_string();
    assert!(refusal.contains("not the first lines"), "{refusal}");
    let live = rig.path("app.log");
    rig.follower = Follower::new(&mut rig.log, &live, true).ok();
    rig.has("a hal a half", None);
    rig.follower = Follower::new(&mut rig.log, &live, true).ok();
    rig.has("a hal a half", None);
    let other = rig.write("other.log", "x\n").path("other.log");
    let refusal = Follower::new(&mut rig.log, &other, false).err().unwrap().to_string();
    assert!(refusal.contains("another name"), "{refusal}");
}

#[test]
fn a_file_that_is_passed_over_is_named() {
    for (middle, notice) in [("gone", "number 1, between"), ("app.log.1.xz", "only gzip")] {
        let mut rig = Rig::new();
        rig.write("app.log", "a\n").poll().stop().rename("app.log", "app.log.2");
        rig.write(middle, "b\n").write("app.log", "c\n").has("a c", Some(notice));
    }
}

#[test]
fn an_overlong_line_stops_it_each_time() {
    let mut rig = Rig::new();
    rig.write("app.log", "a\n").poll().write("app.log", format!("b\n{}\nc\n", "x".repeat(65_536)));
    for _ in 0..2 {
        assert!(
            rig.try_poll()
                .unwrap_err()
                .to_string()
                .contains("app.log, line 3: it is over the limit")
        );
        assert_eq!(rig.stop().logged(), "a b");
    }
}

#[test]
fn random_rotations_and_restarts_lose_and_double_nothing() {
    for seed in 0..24 {
        let mut rng = StdRng::seed_from_u64(seed);
        let is_dated = seed % 2 == 0;
        let copies = seed / 2 % 2 == 0;
        let gzips_at = seed / 4 % 3;
        let mut rig = Rig::new();
        rig.write("app.log", "").poll();
        let mut written = Vec::new();
        let mut rotations = 0;
        for _ in 0..40 {
            match rng.random_range(0..6) {
                0 => drop(rig.poll()),
                1 => drop(rig.stop()),
                2 => {
                    rotations += 1;
                    let name = |age: u64| match is_dated {
                        true => format!("app.log-2027{:04}", rotations - age),
                        false => format!("app.log.{}", age + 1),
                    };
                    for age in (1..rotations).rev().filter(|_| !is_dated) {
                        let end = if age > gzips_at && gzips_at < 2 { ".gz" } else { "" };
                        rig.rename(&(name(age - 1) + end), &(name(age) + end));
                    }
                    match copies {
                        true => rig.copy_and_truncate(&name(0)),
                        false => rig.rename("app.log", &name(0)).write("app.log", ""),
                    };
                    if gzips_at < rotations.min(2) {
                        rig.gzip(&name(gzips_at));
                    }
                }
                _ => {
                    written.push(format!(
                        "{}{}",
                        written.len(),
                        "x".repeat(rng.random_range(0..700))
                    ));
                    rig.write("app.log", format!("{}\n", written[written.len() - 1]));
                }
            }
        }
        assert!(rig.poll().logged() == written.join(" "), "seed {seed}: {:?}", rig.notices);
        assert!(
            rig.notices.iter().all(|notice| notice.contains("was emptied")),
            "seed {seed}: {:?}",
            rig.notices
        );
    }
}
