//! Files, folders and pipes, each with its own signature.

mod common;

use common::{MESSAGE, Scratch, fixture, is_valid};
use serde_json::json;

#[test]
fn signatures_are_openssls() {
    let dir = Scratch::new();
    dir.write("m", MESSAGE);
    for (options, name) in [
        ("", "sig-det.bin"),
        (" --context release-v1", "sig-det-ctx.bin"),
        (" --prehash SHA512", "sig-det-hashmldsa-sha512.bin"),
    ] {
        dir.run(&format!("sign -k k.key --deterministic m{options}")).exits(0, "context");
        assert_eq!(dir.read("m.sig"), fixture(name));
        assert_eq!(
            dir.pipe(MESSAGE.as_bytes(), &format!("sign -k k.key --deterministic -{options}"))
                .ok()
                .stdout,
            fixture(name)
        );
        dir.run(&format!("verify -k k.pub m{options}")).exits(0, "m: OK");
    }
    dir.run("verify -k k.pub m").exits(1, "does not match");
    dir.write("hex", hex::encode(fixture("sig-hedged.bin")))
        .pipe(MESSAGE.as_bytes(), "verify -k k.key -s hex -")
        .ok();
    dir.pipe(&fixture("sig-hedged.bin"), "verify -k k.pub -s - m").ok();
    assert_ne!(
        dir.run("sign -k k.key -o - m").ok().stdout,
        dir.run("sign -k k.key -o - m").ok().stdout
    );
}

#[test]
fn the_last_byte_of_a_large_file_counts() {
    let dir = Scratch::new();
    for len in [2 << 20, (2 << 20) + 1, (17 << 20) + 5] {
        let mut bytes: Vec<_> = (0..len).map(|i| (i % 251) as u8).collect();
        dir.pipe(&bytes, "sign -k k.key -o big.sig -").ok();
        assert!(is_valid(&bytes, &dir.read("big.sig"), ""));
        dir.write("big", &bytes).run("verify -k k.pub big").ok();
        dir.run("verify -k k.pub big --context other").exits(1, "--context ''");
        bytes[len - 1] ^= 1;
        dir.write("big", &bytes).run("verify -k k.pub big").exits(1, "big: FAILED");
    }
}

#[test]
fn each_file_of_a_folder_gets_its_own_verdict() {
    let dir = Scratch::new();
    let content = |i: usize| vec![i as u8; if i == 500 { 3 << 20 } else { i }];
    (0..1100).for_each(|i| _ = dir.write(format!("d/{}/{i:04}", i % 2), content(i)));
    for _ in 0..2 {
        assert_eq!(dir.run("sign -k k.key d d/0/0002 --json").ok().json()["signed"], 1100);
    }
    for i in [0, 499, 500, 502, 1099] {
        assert!(is_valid(&content(i), &dir.read(&format!("d/{}/{i:04}.sig", i % 2)), ""));
    }
    dir.run("verify -k k.pub d").exits(0, "Verified 1100 files");

    dir.write("d/0/0502", "changed")
        .write("d/1/0007.sig", &dir.read("d/1/0007.sig")[..99])
        .write("d/1/1099.sig", [0xff; 3309])
        .write("d/new", "");
    let ran = dir
        .run("verify -k k.pub d --json")
        .exits(1, "cut short")
        .exits(1, "a key of ML-DSA-65")
        .exits(1, "new.sig is missing");
    assert_eq!(
        ran.failed("path"),
        json!(
            ["d/0/0502", "d/1/0007", "d/1/1099", "d/new"]
                .map(|path| path.replace('/', std::path::MAIN_SEPARATOR_STR))
        )
    );
}

#[test]
fn a_failed_run_changes_nothing() {
    let dir = Scratch::new();
    dir.write("a", "a")
        .write("a.sig", "old")
        .write("b", "b")
        .write("b.sig/in-the-way", "")
        .write("empty/x.sig", "");
    let before = dir.listing();
    dir.run("sign -k k.key a b").exits(2, "cannot write b.sig");
    dir.run("sign -k k.key a gone").exits(2, "cannot read gone");
    dir.run("sign -k k.key --lines a.sig -o a").exits(2, "holds no signatures");
    dir.run("sign -k k.pub a").exits(2, "k.pub: it holds only a public key");
    dir.run(&format!("sign -k k.key a --context {}", "x".repeat(256))).exits(2, "at most 255");
    dir.run("sign -k k.key a b -o out").exits(2, "one file");
    dir.run("sign -k k.key a -o a --force").exits(2, "is an input");
    dir.run("sign -k k.key a -o ./k.key --force").exits(2, "is an input");
    dir.run("sign -k k.key a -o k.pub").exits(2, "looks like a key file");
    dir.run("sign -k - -").exits(2, "only one input");
    dir.run("sign -k k.key empty").exits(2, "no files");
    dir.run("verify -k k.pub empty").exits(2, "no files");
    dir.run("verify -k k.pub gone").exits(2, "cannot read gone");
    assert_eq!(
        (dir.listing(), dir.text("a.sig"), dir.read("k.key")),
        (before, "old".into(), fixture("seed.pem"))
    );
}

#[cfg(unix)]
#[test]
fn walks_end_and_names_stay_text() {
    use std::os::unix::fs::symlink;

    let dir = Scratch::new();
    dir.write("d/\x1b[2J\nfake: OK\u{9b}\u{202e}", "x").write("d/file", "y");
    symlink(".", dir.path("d/loop")).unwrap();
    symlink("self", dir.path("d/self")).unwrap();
    symlink("file", dir.path("d/link")).unwrap();
    let fifo = |name| {
        assert!(
            std::process::Command::new("mkfifo").arg(dir.path(name)).status().unwrap().success()
        )
    };
    fifo("d/fifo");
    fifo("d/file.sig");
    dir.run("verify -k k.pub d").exits(1, "d/file.sig is not a regular file");
    dir.run("sign -k k.key d").exits(0, "Signed 3 files").exits(0, "skipped d/fifo");
    for command in ["verify -k k.pub d", "verify -k k.pub d --json", "sign -k k.key d --json"] {
        let ran = dir.run(command).ok();
        assert!(!ran.text.contains(['\x1b', '\u{9b}', '\u{202e}']) && !ran.text.contains("\nfake"));
    }
    std::fs::remove_file(dir.path("d/link")).unwrap();
    fifo("d/link");
    dir.run("verify -k k.pub d").exits(1, "d/link: FAILED");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_or_a_closed_pipe_is_an_error() {
    let dir = Scratch::new();
    dir.write("m", "m\n").run("sign -k k.key m").ok();
    for command in ["sign -k k.key m", "sign -k k.key m --lines", "jws sign -k k.key m"] {
        dir.run(&format!("{command} -o /dev/full")).exits(2, "No space left");
    }
    for command in [
        "verify -k k.pub m",
        "sign -k k.key --lines m",
        "key inspect k.pub",
        "demo m",
        "completions zsh",
    ] {
        let closed = std::io::pipe().unwrap().1;
        common::Ran::from(dir.command(command).stdout(closed).output().unwrap())
            .exits(2, "standard output");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_nothing_behind() {
    use std::io::Write;

    let dir = Scratch::new();
    dir.write("out", "old");
    for signal in ["-INT", "-TERM"] {
        let mut child = dir.command("sign -k k.key --lines --force -o out -").spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // More than a pipe holds, so the program is under way once this returns.
        stdin.write_all(&[[b'x'; 999].as_slice(), b"\n"].concat().repeat(300)).unwrap();
        assert!(dir.listing().contains(".lattisign-"));
        std::process::Command::new("sh")
            .arg("-c")
            .arg(format!("kill {signal} {}", child.id()))
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().code(), None);
        assert_eq!((dir.listing(), dir.text("out")), ("k.key k.pub out".into(), "old".into()));
    }
}

#[test]
fn a_shells_glob_may_name_the_signatures_too() {
    let dir = Scratch::new();
    dir.write("a", "a").run("sign -k k.key a").ok();
    dir.run("sign -k k.key a.sig a").exits(0, "Signed 1 file");
    dir.run("verify -k k.pub a a.sig").exits(0, "Verified 1 file");
}

#[test]
fn each_kind_of_output_replaces_its_own_kind() {
    let dir = Scratch::new();
    dir.write("m", "one\ntwo\n");
    for command in
        ["sign -k k.key m", "jws sign -k k.key m", "sign -k k.key m", "sign -k k.key m --lines"]
    {
        dir.run(&format!("{command} -o out")).ok();
    }
    dir.run("verify -k k.pub -s out m").exits(1, "add --lines");
    dir.run("jws verify -k k.pub out -o m").exits(2, "m exists");
}

#[cfg(target_os = "linux")]
#[test]
fn redirections_lose_nothing() {
    use std::os::unix::fs::PermissionsExt;

    let dir = Scratch::new();
    dir.write("m", "one\n").write("log", "old\n");
    let appending = |name| std::fs::File::options().append(true).open(dir.path(name)).unwrap();
    let run = |command: &mut std::process::Command| common::Ran::from(command.output().unwrap());
    run(dir.command("sign -k k.key --lines m").stdout(appending("m"))).exits(2, "m is an input");
    run(dir.command("sign -k k.key --lines m -o /dev/stderr").stderr(appending("log"))).ok();
    assert!(dir.text("log").starts_with("old\n") && dir.text("log").lines().count() == 2);

    std::fs::set_permissions(dir.path("log"), PermissionsExt::from_mode(0o600)).unwrap();
    dir.run("sign -k k.key m -o log --force").ok();
    assert_eq!(dir.path("log").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let limited = format!("ulimit -f 1; exec {} sign -k k.key m", env!("CARGO_BIN_EXE_lattisign"));
    run(std::process::Command::new("sh").args(["-c", &limited]).current_dir(dir.path(".")))
        .exits(2, "cannot write m.sig");
    assert_eq!(dir.listing(), "k.key k.pub log m");
}

#[cfg(target_os = "linux")]
#[test]
fn an_unreadable_file_hides_no_other() {
    let dir = Scratch::new();
    dir.write("d/a", "a").write("d/b", "b").run("sign -k k.key d").ok();
    // Not even root can read this one from its start.
    std::fs::remove_file(dir.path("d/a")).unwrap();
    std::os::unix::fs::symlink("/proc/self/mem", dir.path("d/a")).unwrap();
    dir.write("d/b", "changed")
        .run("verify -k k.pub d")
        .exits(2, "cannot read d/a")
        .exits(2, "d/b: FAILED");
}
