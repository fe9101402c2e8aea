//! `log`, as its user sees it.

mod common;

use std::io::Write;
use std::ops::Range;

use common::Scratch;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

fn lines(numbers: Range<usize>) -> String {
    numbers.map(|i| format!("line {i}\n")).collect()
}

/// A log called `a`, of these lines.
fn log_of(text: &str, options: &str) -> Scratch {
    let dir = Scratch::new();
    dir.run(&format!("log init --origin example.com/a -k a.key {options}a")).ok();
    dir.pipe(text.as_bytes(), "log append -k a.key a").ok();
    dir
}

#[test]
fn a_log_has_a_key_of_its_own() {
    let dir = log_of("", "");
    dir.run("log init --origin b -k a.key b").exits(2, "a.key exists");
    dir.run("log init --origin b -k b.key a").exits(2, "not empty");
    dir.run("log init --origin b -k b/b.key b").exits(2, "inside the log's folder");
    dir.run("log init --origin a+b -k b.key b").exits(2, "--origin");
    assert_eq!(dir.listing(), "a a.key a.pub k.key k.pub");
    for command in [
        "sign -k a.key k.pub",
        "sign --alg ml-dsa-44 --mu -k a.key k.pub",
        "jws sign -k a.key k.pub",
        "key convert a.key --to seed",
    ] {
        dir.run(command).exits(2, "a log's own key");
    }
    dir.run("sign -k k.key -o a.key k.pub").exits(2, "looks like a key file");
    dir.run("log append -k k.key a k.pub").exits(2, "`lattisign log init` makes");
    dir.run("log append -k a.pub a k.pub").exits(2, "needs the private key");
    dir.run("log append -k a.key a a.key").exits(2, "must not be logged");
    assert!(
        !dir.run("key inspect a.key")
            .exits(0, "example.com/a")
            .text
            .contains(&dir.text("a.key")[40..60])
    );
}

#[test]
fn an_empty_log_a_wrong_key_and_another_logs_proof_each_say_so() {
    let dir = log_of("one\r\n\nthree", "");
    dir.run("log init --origin example.com/b -k b.key b").ok();
    dir.run("log init --origin example.com/a -k twin.key twin").ok();
    for command in ["log verify -k b.pub b", "log prove b 0"] {
        dir.run(command).exits(2, "is empty");
    }
    assert_eq!(dir.run("log cat -k b.pub b").ok().text, "");
    dir.run("log cat -k b.pub --from 1 b").exits(2, "there is no record 1");
    dir.run("log verify -k a.pub nowhere").exits(2, "there is no log at nowhere");
    dir.run("log verify -k twin.pub a").exits(1, "another key signed");
    dir.run("log prove a 3").exits(2, "they run from 0 to 2");
    dir.run("log prove -o k.pub a 0").exits(2, "--force");
    dir.run("log prove -o a/checkpoint --force a 0").exits(2, "inside the log's folder");
    dir.run("log prove -o proof a 2").ok();
    let check = |record: &str, key: &str| {
        dir.pipe(record.as_bytes(), &format!("log check -k {key} --proof proof -"))
    };
    check("three", "b.pub").exits(1, "from another log");
    check("three", "twin.pub").exits(1, "another key signed");
    for record in ["one", "three\r", "three\n\n", ""] {
        check(record, "a.pub").exits(1, "this is not record 2");
    }
    dir.write("proof", format!("\u{feff}{}\r\n", dir.text("proof").replace('\n', "\r\n")));
    for record in ["three", "three\n", "three\r\n"] {
        check(record, "a.pub").exits(0, "record 2 of example.com/a");
    }
    assert_eq!(dir.run("log cat -k a.pub a").ok().stdout, b"one\n\nthree\n");
    assert_eq!(dir.run("log cat -k a.pub --from 1 --count 1 a").ok().stdout, b"\n");
}

#[test]
fn an_overlong_line_ends_the_append_unless_the_log_keeps_digests() {
    for len in [65_536, 17 << 20] {
        let long = "x".repeat(len);
        let text = format!("{}{long}\r\nlast\n", lines(0..2));
        let dir = log_of("", "");
        let refused = dir.write("in", &text).run("log append -k a.key a in");
        refused
            .exits(2, "in, line 3: it is over the limit")
            .exits(2, "--digests")
            .exits(2, "lines 1 to 2 are in the log");
        assert_eq!(dir.run("log cat -k a.pub a").stdout, lines(0..2).as_bytes());
        dir.run("log verify -k a.pub --records in a").exits(0, "not yet logged: 2 more lines");

        let dir = log_of(&text, "--digests ");
        let digests: String =
            text.lines().map(|line| hex::encode(Sha256::digest(line)) + "\n").collect();
        assert_eq!(dir.run("log cat -k a.pub a").stdout, digests.as_bytes());
        dir.write("in", &text)
            .run("log verify -k a.pub --records in a")
            .exits(0, "by their SHA-256");
        dir.run("log prove -o proof a 2").ok();
        dir.write("record", long + "\n")
            .run("log check --digests -k a.pub --proof proof record")
            .exits(0, "the SHA-256 of");
    }
}

#[test]
fn the_first_difference_is_named() {
    // A line that repeats must not pass for a moved one.
    let original = Vec::from_iter(
        (0..9000).map(|i| if i % 3 == 0 { "ok".into() } else { format!("line {i}") }),
    );
    let dir = log_of(&original.join("\n"), "");
    type Edit = fn(&mut Vec<String>);
    let edits: [(Edit, &str, u64); 10] = [
        (|lines| lines[7].push('!'), "changed", 8),
        (|lines| lines[7] = "ok".into(), "changed", 8),
        (|lines| lines[8999].push('!'), "changed", 9000),
        (|lines| drop(lines.remove(6)), "removed", 7),
        (|lines| drop(lines.drain(5000..8000)), "removed", 5001),
        (|lines| lines.truncate(8998), "removed", 8999),
        (|lines| lines.insert(1, "ok".into()), "added", 2),
        (|lines| lines.insert(0, "new".into()), "added", 1),
        (|lines| lines.swap(0, 1), "moved", 1),
        (|lines| lines[4..].rotate_left(1), "moved", 5),
    ];
    for (edit, change, line) in edits {
        let mut lines = original.clone();
        edit(&mut lines);
        let ran = dir
            .write("in", lines.join("\n"))
            .run("log verify -k a.pub --json --records in a")
            .exits(1, "");
        assert_eq!(
            (&ran.failed("change")[0], &ran.failed("line")[0]),
            (&change.into(), &line.into())
        );
    }
}

#[test]
fn rotated_files_say_which_records_they_cover() {
    let dir = log_of(&lines(0..900), "");
    let mut packed = GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(lines(300..600).trim_end().as_bytes()).unwrap();
    let packed = packed.finish().unwrap();
    dir.write("2", lines(0..300))
        .write("1.gz", &packed)
        .write("0", lines(600..905))
        .write("none", "");
    let verify = |options: &str| {
        dir.run(&format!("log verify -k a.pub {} a", options.replace('@', "--records ")))
    };
    verify("@2 @1.gz @none @0").exits(0, "records 0 to 899; not yet logged: 5 more lines");
    verify("@1.gz @0").exits(1, "records 0 to 299; if rotation deleted them, add --from 300");
    for from in ["300", "auto"] {
        verify(&format!("@1.gz @0 --from {from}"))
            .exits(0, "records 300 to 899; nothing was compared with records 0 to 299");
    }
    verify("@2 @1.gz @0 --from 300").exits(1, "start at record 0");
    verify("@0 @1.gz @2").exits(1, "oldest first");
    verify("@2 @0 --from auto")
        .exits(1, "0, line 1: one or more lines were removed here, from record 300");
    verify("@none --from auto").exits(1, "the end was removed");
    verify("@k.pub --from auto").exits(1, "no record of the log");
    verify("@0 --from 900").exits(2, "there is no record 900");
    dir.write("cut.gz", &packed[..packed.len() / 2]);
    verify("@2 @cut.gz @0").exits(2, "cannot read cut.gz");
    dir.pipe(&packed, "log append -k a.key a").exits(2, "unpack it first");
    assert_eq!(verify("--json").ok().json()["size"], 900);
}

#[test]
fn the_state_catches_a_rollback_and_a_rewritten_history() {
    let dir = log_of(&lines(0..3), "");
    let backup =
        ["checkpoint", "state"].map(|name| (format!("a/{name}"), dir.read(&format!("a/{name}"))));
    let verify = || dir.run("log verify -k a.pub --state seen a");
    verify().exits(0, "first time");
    dir.pipe(b"true\n", "log append -k a.key a").ok();
    verify().exits(0, "only grown since it had 3");
    let seen = dir.read("seen");

    for (name, bytes) in &backup {
        dir.write(name, bytes);
    }
    verify().exits(1, "rolled back");
    dir.pipe(b"false\nmore\n", "log append -k a.key a").ok();
    dir.run("log verify -k a.pub a").ok();
    verify().exits(1, "rewritten").exits(1, "seen.conflict-5-");
    assert_eq!(dir.read("seen"), seen);
    let listing = dir.listing();
    let conflicts = listing.split(' ').filter(|name| name.starts_with("seen.conflict"));
    let evidence = Vec::from_iter(conflicts.map(|name| dir.read(name)));
    assert_eq!(evidence, [backup[0].1.clone(), dir.read("a/checkpoint")]);
    dir.run("log verify -k a.pub --state k.pub a").exits(2, "k.pub is not this log's state");
}

#[test]
fn no_record_of_a_damaged_bundle_is_printed() {
    let dir = log_of(&lines(0..300), "");
    let bundle = "a/tile/entries/001.p/44";
    dir.write(bundle, dir.text(bundle).replace("line 299", "evil 299"));
    assert_eq!(dir.run("log cat -k a.pub a").exits(1, bundle).stdout, lines(0..256).as_bytes());
    dir.run("log verify -k a.pub a").exits(1, "record 299");
    dir.pipe(b"more\n", "log append -k a.key a").exits(2, "refusing to sign");
}

#[test]
fn a_proof_cannot_pass_a_record_off_as_a_digest() {
    let dir = log_of("", "");
    let digest = Sha256::digest("never logged");
    assert!(!digest.contains(&b'\n') && !digest.ends_with(b"\r"));
    dir.pipe(&digest, "log append -k a.key a").ok();
    dir.run("log prove -o proof a 0").ok();
    let remark = "\nextra bGF0dGlzaWduLWxvZy12MSBzaGEyNTY=\nindex";
    dir.write("proof", dir.text("proof").replace("\nindex", remark));
    dir.pipe(b"never logged", "log check -k a.pub --proof proof -").exits(1, "--digests");
}

#[test]
fn files_given_newest_first_never_pass() {
    let dir = log_of(&lines(0..90), "");
    dir.write("older", lines(30..60)).write("newer", lines(60..95)).write("newest", lines(95..99));
    let verify = |files: &str| dir.run(&format!("log verify -k a.pub --from auto {files} a"));
    verify("--records newer --records older").exits(1, "older, line 1: it is record 30");
    verify("--records older --records newer --records newest").exits(0, "9 more lines");
}

#[test]
fn the_service_keeps_its_token_out_of_the_log() {
    let dir = log_of("", "");
    for folder in ["a", "a/keys"] {
        dir.run(&format!("serve --dir {folder} --tlog a --tlog-key a.key"))
            .exits(2, "inside the log's");
    }
}
