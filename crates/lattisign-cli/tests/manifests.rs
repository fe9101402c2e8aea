//! One signature for a whole folder.

mod common;

use common::{Scratch, is_valid};
use serde_json::json;

/// The SHA-512 of "abc", from FIPS 180's examples.
const ABC: &str = "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f";

const SIGN: &str = "sign -k k.key --manifest d/SUMS d";
const VERIFY: &str = "verify -k k.pub --manifest d/SUMS d";

fn release() -> Scratch {
    let dir = Scratch::new();
    dir.write("d/a", "abc")
        .write("d/a.sig", "abc")
        .write("d/sub/SUMS", "abc")
        .write("d/.hidden", "abc");
    dir.run(SIGN).exits(0, "lattisign-manifest-v1");
    dir
}

#[test]
fn only_the_list_and_its_signature_are_left_out() {
    let dir = release();
    dir.run("sign -k k.key --manifest ./d/sub/../SUMS d/").ok();
    assert_eq!(
        dir.text("d/SUMS"),
        format!("{ABC}  .hidden\n{ABC}  a\n{ABC}  a.sig\n{ABC}  sub/SUMS\n")
    );
    assert!(is_valid(&dir.read("d/SUMS"), &dir.read("d/SUMS.sig"), "lattisign-manifest-v1"));
    dir.run(VERIFY).exits(0, "Verified 4 files");
    dir.run("verify -k k.pub d/SUMS").exits(1, "--context 'lattisign-manifest-v1'");
    for content in ["abc", "#!/bin/sh\nmake\n", "# Only a title\n", "\n"] {
        dir.write("d/a", content).run("sign -k k.key --manifest d/a d").exits(2, "is no manifest");
    }
}

#[test]
fn each_difference_is_named() {
    let dir = release();
    std::fs::remove_file(dir.path("d/a.sig")).unwrap();
    let ran = dir
        .write("d/a", "abd")
        .write("d/sub/SUMS.sig", "")
        .run(&format!("{VERIFY} --json"))
        .exits(1, "");
    assert_eq!(ran.failed("path"), json!(["a", "a.sig", "sub/SUMS.sig"]));
    assert_eq!(ran.failed("reason"), json!(["changed", "missing", "extra"]));
}

#[test]
fn the_signature_is_checked_first() {
    let dir = release();
    let ran = dir
        .write("d/SUMS", format!("{ABC}  ../k.key\n"))
        .run(VERIFY)
        .exits(1, "not validly signed");
    assert!(!ran.text.contains("k.key"));
    std::fs::remove_file(dir.path("d/SUMS.sig")).unwrap();
    dir.run(VERIFY).exits(1, "d/SUMS.sig is missing");
}

#[test]
fn a_signed_list_is_still_held_to_the_rules() {
    let dir = Scratch::new();
    dir.write("d/a", "abc").write("outside", "abc");
    let verify = |list: String| {
        dir.write("d/SUMS", list).run("sign -k k.key --context lattisign-manifest-v1 d/SUMS").ok();
        dir.run(VERIFY)
    };
    verify(format!("{} *./a\r\n", ABC.to_uppercase())).ok();
    verify(String::new()).exits(2, "nothing to verify");
    verify(format!("\\{ABC}  a\\t\n")).exits(2, "unknown escape");
    verify(format!("{}  a\n", &ABC[..40]))
        .exits(2, "line 1: it is not a SHA-256, -384 or -512 digest");
    let outside =
        if cfg!(unix) { dir.path("outside").display().to_string() } else { "/outside".into() };
    for (name, fault) in [
        (&outside[..], "absolute"),
        (".//a", "absolute"),
        ("../outside", ".."),
        ("x/../a", ".."),
        ("./a", "repeated"),
        ("x//a", "plain"),
        ("", "plain"),
    ] {
        verify(format!("{ABC}  a\n{ABC}  {name}\n")).exits(2, "d/SUMS: line 2").exits(2, fault);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_are_written_as_sha512sum_writes_them() {
    use std::os::unix::ffi::OsStrExt;

    let dir = Scratch::new();
    for name in [&b" lead"[..], b"*star", b"-", b"back\\slash", b"cr\r", b"new\nline", b"\xff\x1b"]
    {
        dir.write(std::ffi::OsStr::from_bytes(&[b"d/", name].concat()), "abc");
    }
    dir.run(SIGN).ok();
    let text = format!(
        "{ABC}   lead\n{ABC}  *star\n{ABC}  ./-\n\\{ABC}  back\\\\slash\n\\{ABC}  cr\\r\n\\{ABC}  new\\nline\n{ABC}  "
    );
    assert_eq!(dir.read("d/SUMS"), [text.as_bytes(), b"\xff\x1b\n"].concat());
    dir.run(VERIFY).exits(0, "7 files");
}

#[cfg(unix)]
#[test]
fn links_and_special_files_are_refused_and_reported() {
    use std::os::unix::fs::symlink;

    let dir = release();
    let before = dir.read("d/SUMS.sig");
    for name in ["a", "sub"] {
        std::fs::rename(dir.path("d").join(name), dir.path(name)).unwrap();
        symlink(dir.path(name), dir.path("d").join(name)).unwrap();
    }
    std::process::Command::new("mkfifo").arg(dir.path("d/fifo")).status().unwrap();
    dir.run(SIGN).exits(2, "d/a is a symbolic link");
    assert_eq!(dir.read("d/SUMS.sig"), before);
    let reasons = dir.run(&format!("{VERIFY} --json")).exits(1, "").failed("reason");
    assert_eq!(
        reasons,
        json!([
            "changed into a symbolic link",
            "extra, and a special file",
            "extra, and a symbolic link",
            "missing"
        ])
    );
}

#[test]
fn single_files_against_a_manifest() {
    let dir = Scratch::new();
    dir.write("d/arm", "one").write("d/x86", "two").write("d/sub/docs", "three");
    dir.run("sign -k k.key --manifest d/SUMS d").ok();
    std::fs::rename(dir.path("d/x86"), dir.path("x86")).unwrap();
    let verify = |paths: &str| dir.run(&format!("verify -k k.pub --manifest d/SUMS {paths}"));
    verify("d/arm").exits(0, "Verified 1 file against");
    verify("./d/sub/docs x86 d/SUMS d/SUMS.sig").exits(0, "Verified 2 files");
    verify("d").exits(1, "x86: FAILED: missing");

    dir.write("d/sub/arm", "one").write("d/x86", "one");
    verify("d/arm d/sub/arm")
        .exits(1, "d/sub/arm: FAILED: the manifest does not list sub/arm, but it does list arm");
    verify("d/x86").exits(1, "d/x86: FAILED: changed");
    verify("d/sub/../arm").ok();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(".", dir.path("d/link")).unwrap();
        std::os::unix::fs::symlink("d", dir.path("alias")).unwrap();
        verify("alias/sub/docs").ok();
        verify("d/link/arm").exits(1, "does not list link/arm");
    }
    verify("d/absent").exits(2, "cannot read d/absent");
    verify("d/arm d/sub").exits(2, "one folder, or only files");
    verify("d/SUMS").exits(2, "besides the manifest");
    dir.write("d/SUMS", dir.text("d/SUMS") + "\n");
    verify("d/arm").exits(1, "not validly signed");
}

#[test]
fn other_tools_lists() {
    // The digests of "abc", from FIPS 180's examples.
    const SHA_256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    const SHA_384: &str = "cb00753f45a35e8bb5a03d699ac65007272c32ab0eded1631a8b605a43ff5bed8086072ba1e7cc2358baeca134c825a7";
    let dir = Scratch::new();
    let verify = |line: &str, content: &str| {
        dir.write("d/a (1) = b", content).write("SUMS", format!("{line}\r\n"));
        dir.run("sign -k k.key --context lattisign-manifest-v1 SUMS").ok();
        dir.run("verify -k k.pub --manifest SUMS d")
    };
    for line in [
        format!("SHA384 (./a (1) = b) = {SHA_384}"),
        format!("SHA2-256(a (1) = b)= {SHA_256}"),
        format!("SHA256 (a (1) = b) = {SHA_256}"),
        format!("{SHA_256} *a (1) = b"),
    ] {
        verify(&line, "abc").ok();
        verify(&line, "abd").exits(1, "changed");
    }
    dir.run("sign -k k.key --manifest SUMS d").exits(2, "add --force");
    let powershell = format!("\u{feff}{SHA_256}  a (1) = b\r\n  \r\n");
    dir.write("SUMS", Vec::from_iter(powershell.encode_utf16().flat_map(u16::to_le_bytes)));
    dir.write("d/a (1) = b", "abc").run("sign -k k.key --context lattisign-manifest-v1 SUMS").ok();
    dir.run("verify -k k.pub --manifest SUMS d").ok();
    for tag in ["SHA512", "SHA3-256", "MD5"] {
        verify(&format!("{tag} (a (1) = b) = {SHA_256}"), "abc")
            .exits(2, "line 1: it is not a SHA-256");
    }
    verify(&format!("{SHA_256}  a (1) = b "), "abc").exits(1, "trailing spaces are part of a name");
    verify(&format!("{SHA_256}  a (1) = b\r{SHA_256}  c"), "abc").exits(1, "a bare CR");
    verify(&format!("SHA256 (../a) = {SHA_256}"), "abc").exits(2, "has .. in it");
}

#[test]
fn a_download_is_told_of_every_entry_with_its_name() {
    let dir = Scratch::new();
    dir.write("d/linux/app", "1").write("d/mac/app", "2").write("app", "1");
    dir.run("sign -k k.key --manifest SUMS d").ok();
    dir.run("verify -k k.pub --manifest SUMS app").exits(1, "it does list linux/app and mac/app");
    dir.run("verify -k k.pub SUMS").exits(1, "checks no file that it lists");
}
