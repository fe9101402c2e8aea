//! Runs that are cut short, and files that do not fit.

mod common;

use common::{MESSAGE, Scratch, fixture};
use serde_json::json;

fn numbered(lines: std::ops::RangeInclusive<usize>) -> String {
    lines.map(|number| format!("entry {number}\n")).collect()
}

#[test]
fn a_killed_runs_files_are_never_signed() {
    let dir = Scratch::new();
    dir.write("w/app", MESSAGE)
        .write("w/.lattisign-notes", "")
        .write("w/sub/.lattisign-Ab3dE9", "half");
    dir.run("sign -k k.key --manifest SUMS w")
        .exits(0, "Signed 2 files")
        .exits(0, "left out 1 unfinished file");
    let ran = dir.run("verify -k k.pub --manifest SUMS w --json").exits(1, "");
    assert_eq!(ran.failed("path"), json!(["sub/.lattisign-Ab3dE9"]));
    dir.run("sign -k k.key w").exits(0, "Signed 2 files").exits(0, "left out 1 unfinished file");
    dir.run("verify -k k.pub w").exits(1, ".lattisign-Ab3dE9.sig is missing");
    dir.run("sign -k k.key w/sub/.lattisign-Ab3dE9").ok();

    // A manifest that lists one is still good.
    let digest = "cf83e1357eefb8bdf1542850d66d8007d620e4050b5715dc83f4a921d36ce9ce47d0d13c5d85f2b0ff8318d2877eec2f63b931bd47417a81a538327af927da3e";
    dir.write("old/.lattisign-Ab3dE9", "").write("OLD", format!("{digest}  .lattisign-Ab3dE9\n"));
    dir.run("sign -k k.key --context lattisign-manifest-v1 OLD").ok();
    dir.run("verify -k k.pub --manifest OLD old").ok();
}

#[test]
fn signing_a_folder_keeps_the_other_modes_signatures() {
    let dir = Scratch::new();
    dir.write("w/app", MESSAGE).write("w/log", numbered(1..=2));
    dir.run("sign -k k.key --manifest w/SUMS w").ok();
    dir.run("sign -k k.key --lines -o w/log.sig w/log").ok();
    let before = [dir.read("w/SUMS.sig"), dir.read("w/log.sig")];
    for paths in ["w", "w/SUMS w/app w/log"] {
        dir.run(&format!("sign -k k.key {paths}"))
            .exits(0, "Signed 1 file")
            .exits(0, "holds its signature as a manifest")
            .exits(0, "holds the signatures of its lines");
        assert_eq!([dir.read("w/SUMS.sig"), dir.read("w/log.sig")], before);
    }
    dir.run("sign -k k.key w/log").exits(0, "warning: signing w/log as a file replaces");
    dir.run("sign -k k.key --force w").exits(0, "Signed 3 files");
    // Its signature is now a file's, like the others.
    assert!(!dir.run("sign -k k.key w").exits(0, "Signed 3 files").text.contains("warning"));
    dir.run("keygen -o next.key").ok();
    dir.run("sign -k next.key w").exits(0, "may be another key's signature of it as a manifest");
}

#[test]
fn signing_a_log_again_warns_if_it_did_not_only_grow() {
    let dir = Scratch::new();
    let sign = |log: String| {
        dir.write("log", log).run("sign -k k.key --threads 1 --lines -o sigs log").ok()
    };
    for lines in [200, 200, 300] {
        assert!(!sign(numbered(1..=lines)).text.contains("warning"));
    }
    sign(numbered(1..=300).replace("entry 290", "forged")).exits(0, "does not fit line 290 of log");
    dir.run("verify -k k.pub --lines -s sigs log").ok();
    sign(numbered(1..=128)).exits(0, "has 300 signatures, but log now has only 128 lines");
}

#[test]
fn a_removed_or_added_line_is_named_once() {
    let dir = Scratch::new();
    let log = numbered(1..=300);
    dir.write("log", &log).run("sign -k k.key --lines -o sigs log").ok();
    let verify = "verify -k k.pub --threads 1 --lines -s sigs log";
    for (changed, count) in [("", 299), ("new\nentry 5\n", 301)] {
        let ran = dir.write("log", log.replace("entry 5\n", changed)).run(verify);
        let ran = ran
            .exits(1, &format!("{count} lines, but sigs has 300 signatures; every line from 5 on"));
        assert_eq!(ran.text.lines().count(), 2, "{}", ran.text);
        let failed = dir.run(&format!("{verify} --json")).failed("line");
        assert_eq!(failed, json!(Vec::from_iter(5..=count)));
    }
    // Changes in place are each named, across batches and up to the end.
    let changed = [127, 128, 129, 130, 256, 299, 300];
    let log = changed.iter().fold(log, |log, line| log.replace(&format!("entry {line}\n"), "x\n"));
    let expected: String = changed
        .map(|line| format!("log, line {line}: FAILED: the signature does not match\n"))
        .concat();
    assert!(dir.write("log", log).run(verify).exits(1, "7 of 300").text.starts_with(&expected));
}

#[test]
fn line_ends_and_compression_are_read_or_named() {
    let dir = Scratch::new();
    let log = numbered(1..=3);
    dir.write("log", &log).run("sign -k k.key --lines -o sigs log").ok();
    dir.run("jws sign -k k.key -o tokens log").ok();
    for name in ["sigs", "tokens"] {
        dir.write(name, dir.text(name).replace('\n', "\r"));
    }
    dir.run("verify -k k.pub --lines -s sigs log").exits(0, "3 lines");
    assert_eq!(dir.run("jws verify -k k.pub tokens").ok().stdout, log.as_bytes());

    dir.write("mac", log.replace('\n', "\r")).write("packed", b"\x1f\x8b\x08\x00\n\xed\xc1");
    dir.run("verify -k k.pub --lines -s sigs mac").exits(1, "mac has bare CRs");
    for command in [
        "verify -k k.pub --lines -s sigs packed",
        "verify -k k.pub --lines -s packed log",
        "jws verify -k k.pub packed",
    ] {
        dir.run(command).exits(1, "packed is compressed with gzip");
    }
    dir.run("sign -k k.key --lines packed").exits(0, "packed is compressed with gzip");
}

#[test]
fn a_passphrase_files_pitfalls_are_named() {
    let dir = Scratch::new();
    dir.write("enc.key", fixture("enc-seed-pbkdf2-aes256.pem"));
    let open =
        |file: &[u8]| dir.write("pass", file).run("key inspect enc.key --passphrase-file pass");
    open(b"\xef\xbb\xbftest\r\n").ok();
    open(b"test \n").exits(2, "starts or ends with spaces");
    open(b"").exits(2, "the passphrase file is empty");
    open(b"wrong\r\n").exits(2, "whose CR (carriage return) lattisign drops");
    open(b"\xef\xbb\xbfwrong\n").exits(2, "byte-order mark");
    assert!(open(b"wrong\n").exits(2, "").text.ends_with("the file is damaged\n"));
}

#[test]
fn a_passphrase_that_decodes_with_loss_opens_old_keys_and_makes_no_new_ones() {
    let dir = Scratch::new();
    dir.write("lossy", b"\xff\xfea\0\x00\xd8b\0").write("decoded", "a\u{fffd}b");
    dir.run("keygen -o new.key --passphrase-file lossy").exits(2, "not valid UTF-16");
    dir.run("key convert k.key --to seed --new-passphrase-file lossy").exits(2, "not valid UTF-16");
    dir.run("serve --dir keys --listen 127.0.0.1:0 --passphrase-file lossy")
        .exits(2, "not valid UTF-16");
    dir.run("keygen -o old.key --passphrase-file decoded").ok();
    dir.run("key inspect old.key --passphrase-file lossy").exits(0, "not valid UTF-16");
}

#[cfg(target_os = "linux")]
mod on_linux {
    use std::io::Write;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    use super::*;
    use crate::common::Ran;

    /// The program as a shell starts it after `setup`, by way of `launcher`.
    fn through_shell(dir: &Scratch, setup: &str, launcher: &str, arguments: &str) -> Command {
        let mut command = Command::new("sh");
        let script = format!("{setup}; exec {launcher} \"$0\" {arguments}");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_lattisign")]).current_dir(dir.path(""));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Sends a signal once the third of a stream's lines is signed.
    fn interrupt(dir: &Scratch, launcher: &str, signal: &str) -> std::process::Child {
        let mut child =
            through_shell(dir, ":", launcher, "sign -k k.key --lines -o sigs -").spawn().unwrap();
        child.stdin.as_ref().unwrap().write_all(numbered(1..=3).as_bytes()).unwrap();
        let is_signed =
            |name: &str| name.starts_with(".lattisign-") && dir.text(name).lines().count() == 3;
        while !dir.listing().split(' ').any(is_signed) {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        child
    }

    #[test]
    fn a_stopped_stream_cleans_up_and_says_what_it_dropped() {
        for (signal, number) in [("HUP", libc::SIGHUP), ("TERM", libc::SIGTERM)] {
            let dir = Scratch::new();
            let mut child = interrupt(&dir, "env --default-signal=HUP", signal);
            let _still_open = child.stdin.take();
            let output = child.wait_with_output().unwrap();
            assert_eq!(output.status.signal(), Some(number));
            let text = Ran::from(output).text;
            assert!(text.contains("3 signatures were dropped; standard output"), "{text}");
            assert_eq!(dir.listing(), "k.key k.pub");
        }
    }

    #[test]
    fn under_nohup_a_hang_up_changes_nothing() {
        let dir = Scratch::new();
        let child = interrupt(&dir, "nohup", "HUP");
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:\t")).unwrap();
        assert_eq!(u64::from_str_radix(ignored, 16).unwrap() & 1, 1);
        Ran::from(child.wait_with_output().unwrap()).exits(0, "Signed 3 lines");
    }

    #[test]
    fn a_lack_of_memory_for_scrypt_is_an_error() {
        let dir = Scratch::new();
        dir.write("pass", "test");
        let mut der = dir
            .run("key convert k.key --to seed --der --new-passphrase-file pass --kdf scrypt")
            .ok()
            .stdout;
        // N = 2^14, r = 8 and p = 5 become N = 2^16, r = 127 and p = 1, with a salt that is a byte shorter.
        let at =
            der.windows(10).position(|window| window == [2, 2, 0x40, 0, 2, 1, 8, 2, 1, 5]).unwrap();
        der[at - 17] = 15;
        der[at - 1..at + 10].copy_from_slice(&[2, 3, 1, 0, 0, 2, 1, 127, 2, 1, 1]);
        dir.write("costly.key", der);
        let mut limited = through_shell(
            &dir,
            "ulimit -v 600000",
            "",
            "key inspect costly.key --passphrase-file pass",
        );
        Ran::from(limited.output().unwrap()).exits(2, "needs 1016 MiB");
    }
}
