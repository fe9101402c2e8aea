//! A log of a text file that is rotated, and what an auditor is shown of it.

mod common;

use std::io::Write;

use common::Scratch;
use flate2::write::GzEncoder;
use serde_json::json;
use sha2::{Digest, Sha256};

const FOLLOW: &str = "log follow -k a.key --once a app.log";
const VERIFY: &str = "log verify -k a.pub --records app.log";

fn new_log(options: &str) -> Scratch {
    let dir = Scratch::new();
    dir.run(&format!("log init --origin example.com/a -k a.key {options}a")).ok();
    dir
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn rotated_files_are_found_oldest_first() {
    let dir = new_log("");
    dir.write("app.log.2.gz", gzipped("a\nb\n")).write("app.log.1", "c\n").write("app.log", "d\n");
    dir.write("app.log.bak", "other\n").write("app.2.log", "other\n");
    dir.run("log append -k a.key a app.log.2.gz").exits(0, "records 0 to 1");
    dir.run("log append -k a.key a app.log.1").ok();
    let summary = dir.run(&format!("{FOLLOW} --json")).ok().json();
    assert_eq!([&summary["first"], &summary["logged"], &summary["size"]], [3, 1, 4]);
    dir.run(&format!("{VERIFY} a")).exits(1, "add --rotated");
    dir.run(&format!("{VERIFY} --rotated a")).exits(0, "match records 0 to 3");

    std::fs::rename(dir.path("app.log"), dir.path("app.log.0")).unwrap();
    dir.run(&format!("{VERIFY} --rotated a")).exits(0, "match records 0 to 3");
    dir.run("log verify -k a.pub --records other.log --rotated a").exits(2, "other.log");

    dir.write("app.log.1", "C\n");
    let report = dir.run(&format!("{VERIFY} --rotated --json a")).exits(1, "");
    assert_eq!(report.failed("path"), json!(["app.log.1"]));
    assert_eq!([&report.json()["checked"], &report.json()["failed"]], [4, 1]);
}

#[test]
fn append_refuses_the_followed_file_under_any_rotated_name() {
    let dir = new_log("");
    dir.write("app.log", "a\n").run(FOLLOW).ok();
    let append = |name| dir.write(name, "a\n").run(&format!("log append -k a.key a {name}"));
    for name in
        ["app.log", "app.log.1", "app.log.12.gz", "app.log-20270101", "app.log.2027-01-01.gz"]
    {
        append(name).exits(2, "would be logged twice");
    }
    for name in ["app.log.bak", "app.log1", "app.1", "web.log.1", "é.1"] {
        append(name).ok();
    }
}

#[test]
fn a_timers_job_fails_if_its_file_is_mistyped_or_edited() {
    let dir = new_log("");
    dir.run(FOLLOW).exits(2, "there is no file app.log");
    dir.write("app.log.1", "old\n").write("app.log", "a\nb\nc\n");
    dir.run(FOLLOW).exits(0, "app.log.1 and any older file are left out");
    std::fs::rename(dir.path("app.log"), dir.path("app.log.1")).unwrap();
    dir.run(FOLLOW).exits(0, "does not exist yet");
    dir.write("app.log", "d\ne\nf\n").run(FOLLOW).exits(0, "records 3 to 5");
    dir.write("app.log", "d\nf\n").run(FOLLOW).exits(1, "no file holds app.log as it was");
    dir.run(FOLLOW).exits(0, "Logged nothing");
}

#[test]
fn files_from_before_the_log_are_passed_over_but_no_later_one() {
    let dir = new_log("");
    dir.write("app.log.1", "old\n").write("app.log", "a\nb\n").run(FOLLOW).ok();
    dir.run(&format!("{VERIFY} --rotated a")).exits(1, "before the log began, add --from 0");
    let report = dir.run(&format!("{VERIFY} --rotated --from 0 --json a")).ok().json();
    assert_eq!(report["unchecked"], json!(["app.log.1"]));
    dir.write("app.log.2", "a\nold\n").write("app.log.1", "a\nb\n").write("app.log", "c\n");
    dir.run(FOLLOW).ok();
    for options in ["--from 0 ", "--from auto "] {
        let run = dir.run(&format!("{VERIFY} --rotated {options}a"));
        run.exits(0, "older than the log: app.log.2").exits(0, "match records 0 to 2");
    }
    let named = "log verify -k a.pub --rotated --from 0 --records app.log.1 --records app.log a";
    dir.run(named).exits(0, "match records 0 to 2");
    dir.write("app.log.1", "A\nb\n").run(named).exits(1, "FAILED");
    std::fs::remove_file(dir.path("app.log.2")).unwrap();
    dir.write("app.log", "a\nb\nc\n").run(named).exits(1, "FAILED: app.log.1");
}

#[test]
fn an_older_file_may_open_with_a_line_that_the_log_has_too() {
    let dir = new_log("");
    dir.write("app.log.1", "tick\nold\n").write("app.log", "a\nb\ntick\n").run(FOLLOW).ok();
    for (older, from) in [("tick\nold\n", "0"), ("tick\nold\n", "auto"), ("tick\n", "0")] {
        let run = dir.write("app.log.1", older).run(&format!("{VERIFY} --rotated --from {from} a"));
        run.exits(0, "older than the log: app.log.1");
    }
}

#[test]
fn an_empty_file_is_not_older_than_the_log() {
    let dir = new_log("");
    dir.pipe(b"starting\na\nb\n", "log append -k a.key a").ok();
    dir.write("app.log.2.gz", gzipped(""))
        .write("app.log.1", "starting\n")
        .write("app.log", "a\nB\n");
    let run = dir.run(&format!("{VERIFY} --rotated a")).exits(1, "FAILED: app.log, line 2");
    assert!(!run.text.contains("--from 0"), "{}", run.text);
    dir.pipe(b"starting\nd\n", "log append -k a.key a").ok();
    dir.write("app.log", "d\n");
    dir.run(&format!("{VERIFY} --rotated --from auto a")).exits(0, "match records 3 to 4");
}

#[test]
fn a_repeated_first_line_is_not_the_logs_start() {
    let dir = new_log("");
    dir.pipe(b"starting\na\nb\nc\nstarting\nd\n", "log append -k a.key a").ok();
    dir.write("app.log.1", "b\nc\n").write("app.log", "starting\nd\n");
    dir.run(&format!("{VERIFY} --rotated --from auto a")).exits(0, "match records 2 to 5");
    dir.write("app.log", "starting\n");
    dir.run(&format!("{VERIFY} --rotated --from 0 a")).exits(1, "add --from 2");
}

#[test]
fn a_timers_job_passes_over_an_empty_start_and_anothers_files() {
    let dir = new_log("");
    dir.write("app.log", "").run(FOLLOW).exits(0, "Logged nothing");
    std::fs::rename(dir.write("app.log", "a\n").path("app.log"), dir.path("app.log.1")).unwrap();
    dir.run(FOLLOW).exits(0, "record 0");
    dir.write("app_ssl.log.1.xz", "another's").write("app.log", "b\n");
    dir.run(FOLLOW).exits(0, "record 1");
}

#[test]
fn a_damaged_gzip_file_adds_nothing() {
    let dir = new_log("");
    let mut packed = gzipped(&"a line\n".repeat(1 << 20));
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    dir.write("old.gz", packed).run("log append -k a.key a old.gz").exits(2, "cannot read old.gz");
    dir.pipe(b"first\n", "log append -k a.key a").exits(0, "record 0");
}

#[test]
#[cfg(unix)]
fn a_folder_that_cannot_take_the_unpacked_file_is_named() {
    let dir = new_log("");
    dir.write("old.gz", gzipped("a\n"));
    let output = dir.command("log append -k a.key a old.gz").env("TMPDIR", "missing").output();
    common::Ran::from(output.unwrap()).exits(2, "cannot be unpacked in missing");
}

#[test]
fn a_record_is_proved_by_its_text() {
    for options in ["", "--digests "] {
        let dir = new_log(options);
        dir.pipe(b"one\ntwo\nthree\ntwo\n", "log append -k a.key a").ok();
        let prove =
            |record: &str| dir.write("record", record).run("log prove --record record -o proof a");
        prove("three\r\n").exits(0, "the proof of record 2 ");
        dir.run(&format!("log check {options}-k a.pub --proof proof record")).ok();
        prove("two").exits(0, "2 times, first as record 1");
        prove("tw").exits(1, "no such record; give the whole line");
        prove("one\ntwo\n").exits(1, "several lines");
        let report = dir.run(&format!("log check {options}-k a.pub --proof proof --json record"));
        assert_eq!(report.failed("valid"), json!([false]));
        dir.run("log prove --record proof -o proof a").exits(2, "an input of this command");
    }
}

#[test]
fn a_logs_fingerprint_is_the_hash_of_its_public_file() {
    let dir = Scratch::new();
    let made = dir.run("log init --json --origin example.com/a -k a.key a").ok().json();
    let expected = hex::encode(Sha256::digest(dir.read("a.pub")));
    assert_eq!(made["fingerprint"], expected);
    for file in ["a.key", "a.pub"] {
        dir.run(&format!("key inspect {file}")).exits(0, &expected);
    }
}
