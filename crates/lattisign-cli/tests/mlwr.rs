//! `mlwr`, as its users meet it.

mod common;

use common::Scratch;

/// With `a.key`, `b.key`, their public keys, and `plain` of two and a half chunks.
fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .run("mlwr keygen -o a.key")
        .exits(0, "MLWR P3 with X25519")
        .exits(0, "no outside review");
    scratch.run("mlwr keygen --set p2 -o b.key").exits(0, "P2");
    scratch.run("key inspect b.key").exits(0, "MLWR P2 with X25519 private key");
    scratch.write("plain", b"\xff\xfe\0\x1b[2J\n".repeat(20_000));
    scratch
}

#[test]
fn files_and_pipes_reach_each_recipient() {
    let scratch = scratch();
    scratch
        .run(&format!("mlwr encrypt -r a.pub -r {} -o sealed plain", scratch.text("b.pub").trim()))
        .ok();
    scratch.run("mlwr decrypt -k b.key -o opened sealed").ok();
    assert_eq!(scratch.read("opened"), scratch.read("plain"));
    #[cfg(unix)]
    for name in ["a.key", "opened"] {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(scratch.path(name).metadata().unwrap().mode() & 0o777, 0o600);
    }

    let armour = scratch.pipe(&scratch.read("plain"), "mlwr encrypt -a -r a.key").ok().stdout;
    assert!(armour.starts_with(b"-----BEGIN AGE ENCRYPTED FILE-----\n"));
    let utf16 = |text: &[u8]| {
        [0xff, 0xfe].into_iter().chain(text.iter().flat_map(|&c| [c, 0])).collect::<Vec<_>>()
    };
    scratch.write("wide.key", utf16(&scratch.read("a.key")));
    for input in [utf16(&armour), armour, scratch.read("sealed")] {
        assert_eq!(
            scratch.pipe(&input, "mlwr decrypt -k wide.key -").ok().stdout,
            scratch.read("plain")
        );
    }
}

#[test]
fn what_does_not_decrypt_exits_1_and_leaves_nothing() {
    let scratch = scratch();
    let sealed = scratch.run("mlwr encrypt -r a.pub plain").ok().stdout;
    let mut changed = sealed.clone();
    changed[150_000] ^= 1;
    scratch.write("old", "precious");
    let before = scratch.listing();
    let cases = [
        (&sealed[..], "b.key", "other keys"),
        (&changed, "a.key", "changed or cut short"),
        (&sealed[..sealed.len() - 1], "a.key", "changed or cut short"),
        (b"", "a.key", "no age file"),
    ];
    for (input, key, words) in cases {
        for output in ["new", "old --force"] {
            scratch.pipe(input, &format!("mlwr decrypt -k {key} -o {output}")).exits(1, words);
        }
    }
    assert_eq!((scratch.listing(), scratch.text("old")), (before, "precious".into()));
}

#[test]
fn mistakes_are_named_and_cost_nothing() {
    let scratch = scratch();
    scratch.write("many.pub", scratch.text("b.pub").repeat(256));
    let before = scratch.listing();
    let private = scratch.text("a.key");
    let secret = private.lines().last().unwrap();
    let cases = [
        ("mlwr keygen --set p1 -o c.key", "too weak"),
        ("mlwr keygen -o a.key", "exists"),
        ("mlwr encrypt -r k.pub plain", "a signing key"),
        ("mlwr decrypt -k k.key plain", "a signing key"),
        ("sign -k a.key plain", "an MLWR encryption key"),
        ("verify -k a.pub plain", "an MLWR encryption key"),
        ("mlwr keygen -o c.pub", "names the private key"),
        ("mlwr encrypt -r /dev/stdin -o out", "only one input"),
        (&format!("sign -k k.key #\n{secret}\n"), "never an argument"),
        ("mlwr decrypt -k a.pub plain", "needs the private key"),
        ("mlwr encrypt -r many.pub -r a.pub plain", "over 256"),
        ("mlwr encrypt -r age1qqqq plain", "another kind"),
        ("mlwr encrypt -r a.pub -o plain --force plain", "an input"),
        ("mlwr encrypt -r a.pub -o plain b.pub", "--force"),
        ("sign -k k.key -o a.key plain", "a key file"),
        ("mlwr encrypt -r a.pub -o out missing", "cannot read missing"),
        ("mlwr decrypt -k a.key -o out .", "cannot read ."),
        (&format!("mlwr decrypt -k {secret} plain"), "never an argument"),
    ];
    for (arguments, words) in cases {
        assert!(!scratch.run(arguments).exits(2, words).text.contains(&secret[25..]));
    }
    assert_eq!((scratch.listing(), scratch.text("a.key")), (before, private));
}
