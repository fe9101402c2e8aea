//! `--lines`, and tokens.

mod common;

use std::io::{BufRead, BufReader, Write};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use common::{Scratch, is_valid};
use serde_json::json;

const VERIFY: &str = "verify -k k.pub --lines -s sigs log --json";

/// A folder with a signed log of `count` lines, and the lines of its signature list.
fn signed_log(count: usize) -> (Scratch, Vec<String>) {
    let dir = Scratch::new();
    dir.write("log", (1..=count).map(|i| format!("record {i}\n")).collect::<String>());
    dir.run("sign -k k.key --lines -o sigs log").exits(0, "lattisign-lines-v1");
    let lines = dir.text("sigs").lines().map(String::from).collect();
    (dir, lines)
}

#[test]
fn a_record_is_its_bytes_without_the_line_ending() {
    let dir = Scratch::new();
    let records: [&[u8]; 6] =
        [b"\xef\xbb\xbffirst", b"", b" spaced ", b"cr\rinside\r", b"\xff\0", b"last\r"];
    let log = [
        records[0], b"\r\n", records[1], b"\n", records[2], b"\n", records[3], b"\r\n", records[4],
        b"\n", records[5],
    ]
    .concat();
    for (option, context) in [("", "lattisign-lines-v1"), (" --context=", "")] {
        let list = dir.pipe(&log, &format!("sign -k k.key --lines -{option}")).ok().stdout;
        let signatures: Vec<_> =
            list.lines().map(|line| STANDARD.decode(line.unwrap()).unwrap()).collect();
        assert_eq!(signatures.len(), records.len());
        assert!(
            records
                .iter()
                .zip(&signatures)
                .all(|(record, signature)| is_valid(record, signature, context))
        );
        dir.write("sigs", list)
            .pipe(&log, &format!("verify -k k.pub --lines -s sigs -{option}"))
            .exits(0, "Verified 6 lines");
    }
    dir.pipe(&log, "verify -k k.pub --lines -s sigs -").exits(1, "--context ''");
}

#[test]
fn a_line_cannot_pass_as_a_file() {
    let (dir, lines) = signed_log(1);
    dir.write("m", "record 1")
        .write("m.sig", &lines[0])
        .run("verify -k k.pub m")
        .exits(1, "--context 'lattisign-lines-v1'");
}

#[test]
fn each_failing_line_is_named_across_batches() {
    let (dir, mut lines) = signed_log(4200);
    lines[0] = "not a signature".into();
    lines[2047].truncate(1001);
    lines[2048].clear();
    lines.swap(3000, 3001);
    lines[4199] = "AAAA".into();
    dir.write("sigs", lines.join("\n"))
        .write("log", dir.text("log").replace("record 77\n", "record 78\n"));
    let ran = dir.run(VERIFY).exits(1, "sigs, line 2048");
    assert_eq!(ran.failed("line"), json!([1, 77, 2048, 2049, 3001, 3002, 4200]));
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let (dir, lines) = signed_log(5);
    let log = dir.text("log");
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let respelt = |encode: fn(Vec<u8>) -> String| {
        lines.iter().map(|line| encode(STANDARD.decode(line).unwrap()) + "\n").collect::<String>()
    };
    let lists: [Vec<u8>; 9] = [
        format!("\u{feff}{}", lines.join("\r\n")).into(),
        utf16(format!("\u{feff}{}\r\n", lines.join("\r\n"))),
        utf16(lines.join("\n")),
        format!("\t{}  \n\n\n", lines.join(" \n    ")).into(),
        format!("Signatures for the log:\n\n{}\n-- \nThe end.\n", lines.join("\n")).into(),
        lines.join("\n\n# a comment\n").into(),
        format!("{}\n{}", "Some long prose. ".repeat(20), lines.join("\n")).into(),
        respelt(hex::encode).into(),
        respelt(|bytes| URL_SAFE_NO_PAD.encode(bytes)).into(),
    ];
    for list in lists {
        dir.write("sigs", list).write("log", &log).run(VERIFY).ok();
        for line in 1..=5 {
            let changed = log.replace(&line.to_string(), "9");
            assert_eq!(
                dir.write("log", changed).run(VERIFY).exits(1, "").failed("line"),
                json!([line])
            );
        }
    }
}

#[test]
fn unequal_counts_and_nothing_at_all_fail() {
    let (dir, lines) = signed_log(3);
    let verify = || dir.run("verify -k k.pub --lines -s sigs log");
    dir.write("sigs", lines[..2].join("\n"));
    verify().exits(1, "log, line 3: FAILED").exits(1, "log has 3 lines, but sigs has 2 signatures");
    dir.write("sigs", [&lines[..], &lines[..1]].concat().join("\n"));
    verify().exits(1, "sigs has 4 signatures");
    dir.write("log", "").write("sigs", "");
    verify().exits(2, "nothing to verify");
    dir.run("verify -k k.pub --lines -s gone log").exits(1, "missing");
}

#[test]
fn an_endless_line_is_refused_and_spoils_no_output() {
    let (dir, _) = signed_log(1);
    let before = dir.read("sigs");
    dir.pipe(&[b"fine\n", &vec![0; 17 << 20][..]].concat(), "sign -k k.key --lines -o sigs -")
        .exits(2, "line 2: it is over the limit");
    assert_eq!((dir.read("sigs"), dir.listing()), (before, "k.key k.pub log sigs".into()));
}

#[test]
fn a_slow_pipe_gets_each_signature_at_once() {
    let dir = Scratch::new();
    let mut child = dir.command("sign -k k.key --lines -").spawn().unwrap();
    let mut signatures = BufReader::new(child.stdout.take().unwrap()).lines();
    for record in ["one", "two"] {
        writeln!(child.stdin.as_ref().unwrap(), "{record}").unwrap();
        let signature = STANDARD.decode(signatures.next().unwrap().unwrap()).unwrap();
        assert!(is_valid(record.as_bytes(), &signature, "lattisign-lines-v1"));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn tokens_go_one_to_a_line() {
    let dir = Scratch::new();
    let payloads = "{\"exp\":1}\n\n# not a comment\n";
    dir.write("payloads", payloads)
        .run("jws sign -k k.key -o tokens payloads")
        .exits(0, "3 tokens");
    let tokens = dir.text("tokens");
    for (token, payload) in tokens.lines().zip(payloads.lines()) {
        let (signed, signature) = token.rsplit_once('.').unwrap();
        assert!(signed.ends_with(&format!(".{}", URL_SAFE_NO_PAD.encode(payload))));
        assert!(is_valid(signed.as_bytes(), &URL_SAFE_NO_PAD.decode(signature).unwrap(), ""));
    }
    let saved = format!("\u{feff}{}", tokens.replace('\n', " \r\n\r\n"));
    assert_eq!(
        dir.pipe(saved.as_bytes(), "jws verify -k k.pub -").ok().stdout,
        payloads.as_bytes()
    );

    dir.write("tokens", tokens.replace("..", ".AA."));
    assert_eq!(
        dir.run("jws verify -k k.pub tokens --json").exits(1, "").failed("line"),
        json!([2])
    );
    dir.run("jws verify -k k.pub tokens -o out").exits(1, "tokens, line 2: FAILED");
    assert!(!dir.path("out").exists());
    dir.run("jws verify -k k.pub -").exits(2, "nothing to verify");
}

#[test]
fn a_payload_cannot_pass_for_two() {
    let dir = Scratch::new();
    let key = lattisign::SigningKey::load(&dir.read("k.key")).unwrap();
    let token = lattisign::jws::Signer::new(&key).unwrap().sign("user\nadmin").unwrap();
    assert_eq!(
        dir.pipe(token.as_bytes(), "jws verify -k k.pub -").exits(0, "line breaks").stdout,
        b"user\\nadmin\n"
    );
}
