//! `compact`, as its users meet it.

mod common;

use common::Scratch;

/// With the key `a` of this scheme, its `state`, and `m` signed.
fn scratch(scheme: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&format!("compact keygen --alg {scheme} -o a.key")).exits(0, "not constant time");
    scratch.write("m", "a message").write("other", "another");
    scratch.run("compact sign -k a.key m").exits(0, "wrote m.sig");
    scratch
        .run("compact prepare -k a.pub -o state")
        .exits(0, "times smaller")
        .exits(0, "bits, proved");
    scratch
}

#[test]
fn both_verifiers_agree_and_a_bare_signature_is_extended() {
    for scheme in ["lwe-1", "hufu-1"] {
        let scratch = scratch(scheme);
        #[cfg(unix)]
        for name in ["a.key", "state"] {
            use std::os::unix::fs::MetadataExt;
            assert_eq!(scratch.path(name).metadata().unwrap().mode() & 0o777, 0o600);
        }
        scratch.write("cut", &scratch.read("m.sig")[..3000]);
        for key in ["a.pub", "state"] {
            assert_eq!(
                scratch.run(&format!("compact verify -k {key} --json m")).ok().json()["algorithm"],
                scheme
            );
            for (arguments, words) in [
                ("-s m.sig other", "not valid"),
                ("-s cut m", "not valid"),
                ("other", "no signature"),
            ] {
                scratch.run(&format!("compact verify -k {key} {arguments}")).exits(1, words);
            }
        }
        scratch.write(
            "bare",
            scratch.pipe(b"a message", "compact sign -k a.key --bare -").ok().stdout,
        );
        scratch.run("compact verify -k a.pub -s bare m").ok();
        scratch.run("compact verify -k state -s bare m").exits(2, "compact extend");
        scratch.run("compact extend -k a.pub -s bare other -o extended").exits(1, "not valid");
        scratch.run("compact extend -k a.pub -s bare m -o extended").ok();
        scratch.run("compact verify -k state -s extended m").ok();
        scratch.run("compact extend -k a.pub -s bare m -o m --force").exits(2, "an input");
        scratch.run("compact extend -k a.pub -s bare m -o bare").ok();
        assert_eq!(scratch.read("bare"), scratch.read("extended"));
    }
}

#[test]
fn third_party_signed_messages_verify() {
    let Some(folder) = lattisign_testing::vectors("unstructured") else { return };
    let scratch = Scratch::new();
    for name in [
        "squirrels1.pk",
        "squirrels1.0.sm",
        "hufu1.pk",
        "hufu1.0.sm",
        "invalid-smooth.squirrels1.sm",
    ] {
        scratch.write(name, std::fs::read(folder.join(name)).unwrap());
    }
    scratch.run("compact prepare -k squirrels1.pk -o s").exits(0, "128.6 bits");
    scratch
        .pipe(&scratch.read("hufu1.pk"), "compact prepare -k - --alg hufu-1 --bits 256 -o h")
        .exits(0, "310.0 bits");
    scratch.run("compact verify -k h --attached hufu1.0.sm").exits(2, "extend");
    scratch.run("compact extend -k hufu1.pk --attached hufu1.0.sm -o extended").ok();
    for (key, file) in [
        ("s", "squirrels1.0.sm"),
        ("squirrels1.pk", "squirrels1.0.sm"),
        ("h", "extended"),
        ("hufu1.pk", "extended"),
    ] {
        scratch.run(&format!("compact verify -k {key} --attached {file}")).ok();
    }
    scratch
        .run("compact verify -k s --attached invalid-smooth.squirrels1.sm")
        .exits(1, "not valid");
    scratch.run("compact verify -k s --attached extended").exits(1, "another scheme, hufu-1");
    scratch.run("verify -k hufu1.pk extended").exits(2, "`lattisign compact`");
}

#[test]
fn a_state_of_several_keys_needs_the_signer_named() {
    let scratch = scratch("lwe-1");
    scratch.run("compact keygen --alg lwe-1 -o b.key").ok();
    let keys =
        scratch.run("compact prepare -k b.pub -o state --add --json").ok().json()["fingerprints"]
            .take();
    assert_eq!(scratch.run("key inspect state --json").ok().json()["fingerprints"], keys);
    scratch.run("compact verify -k state m").exits(2, "--signer");
    for (index, code) in [(0, 0), (1, 1)] {
        scratch
            .run(&format!(
                "compact verify -k state --signer {} m",
                &keys[index].as_str().unwrap()[..8]
            ))
            .exits(code, "");
    }
}

#[test]
fn mistakes_are_named_and_cost_nothing() {
    let scratch = scratch("lwe-1");
    let state = scratch.read("state");
    let public = scratch.read("a.pub");
    scratch
        .write("damaged", &state[..9000])
        .write("short", &public[12..9000])
        .write("long", [&public[..], b"\n"].concat());
    scratch.write("range", [&public[..9000], &[255; 9], &public[9009..]].concat());
    let before = scratch.listing();
    let cases = [
        ("compact prepare -k short -o new", "wrong length"),
        ("compact prepare -k short --alg lwe-1 -o new", "has 8988 bytes"),
        ("compact prepare -k long -o new", "longer than"),
        ("compact prepare -k range -o new", "out of range"),
        ("compact verify -k range m", "out of range"),
        ("compact prepare -k a.pub -o state", "--force"),
        ("compact prepare -k a.pub -o state --add", "already"),
        ("compact prepare -k range -o state --add", "out of range"),
        ("compact prepare -k a.pub -o -", "secret"),
        ("compact prepare -k a.pub --bits 64 -o new", "128"),
        ("compact prepare -k a.key -o new", "a private key"),
        ("compact prepare -k k.pub -o new", "a signing key"),
        ("compact verify -k state --signer= m", "8 digits"),
        ("compact verify -k damaged m", "changed or cut short"),
        ("compact verify -k state --alg hufu-1 m", "for lwe-1, not hufu-1"),
        ("compact extend -k state m -o new", "state"),
        ("compact sign -k a.pub m", "a public key"),
        ("compact sign -k a.key --attached m", "only detached"),
        ("compact sign -k a.key -o state m", "key file"),
        ("sign -k a.key m", "`lattisign compact`"),
        ("mlwr encrypt -r a.pub m", "`lattisign compact`"),
    ];
    for (arguments, words) in cases {
        scratch.run(arguments).exits(2, words);
    }
    assert_eq!((scratch.listing(), scratch.read("state")), (before, state));
}
