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
    verify(format!("{}  a\n", &ABC[..64])).exits(2, "line 1: it is not a SHA-512 digest");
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
