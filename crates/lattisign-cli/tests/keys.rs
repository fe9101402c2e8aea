//! `keygen`, `key` and `demo`.

mod common;

use common::{Ran, Scratch, fixture};
use sha2::{Digest, Sha256};

#[test]
fn keygen_writes_a_pair_and_replaces_nothing() {
    let dir = Scratch::new();
    let made = dir.run("keygen -o new.key --json").ok().json();
    assert_eq!((&made["algorithm"], &made["public"]), (&"ML-DSA-65".into(), &"new.pub".into()));
    assert_eq!(dir.run("key convert new.key --to public").ok().stdout, dir.read("new.pub"));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&dir.path("new.key").metadata().unwrap()) & 0o777,
        0o600
    );

    let before = dir.read("new.key");
    dir.run("keygen -o new.key").exits(2, "--force");
    dir.run("keygen -o new.pem").exits(2, "new.pub exists");
    dir.run("keygen -o none/x.key").exits(2, "cannot write none/x.key");
    dir.run("keygen -o x.key --alg rsa").exits(2, "unknown algorithm");
    dir.run("keygen -o x.key --encrypt").exits(2, "needs a terminal");
    assert_eq!(
        (dir.read("new.key"), dir.listing()),
        (before, "k.key k.pub new.key new.pub".into())
    );
    dir.run("keygen -o new.key --force --alg MLDSA_87").ok();
    dir.run("key inspect new.key").exits(0, "ML-DSA-87 private key");
}

#[test]
fn convert_writes_what_openssl_writes() {
    let dir = Scratch::new();
    dir.write("raw", fixture("seed.raw")).write("expanded", fixture("expanded.der"));
    for (to, name) in
        [("seed", "seed"), ("expanded", "expanded"), ("both", "both"), ("public", "pub")]
    {
        assert_eq!(
            dir.run(&format!("key convert raw --alg ml-dsa-44 --to {to}")).ok().stdout,
            fixture(&format!("{name}.pem"))
        );
        dir.pipe(&fixture("both.pem"), &format!("key convert - --to {to} --der -o {to}.der")).ok();
        assert_eq!(dir.read(&format!("{to}.der")), fixture(&format!("{name}.der")));
    }
    dir.run("key convert raw --to seed").exits(2, "--alg");
    dir.run("key convert expanded --to jwk").exits(2, "seed cannot be found");
    for lossy in ["public", "expanded", "public-jwk"] {
        dir.run(&format!("key convert k.key --to {lossy} -o k.key --force")).exits(2, "would lose");
    }
    dir.run("key convert k.key --to both -o k.key --force").ok();
    dir.run("key convert k.pub --to seed").exits(2, "only a public key");
    dir.run("key convert k.key --to both -o k.pub").exits(2, "--force");
    assert!(!dir.run("key convert k.key --to public-jwk").ok().text.contains("priv"));
}

#[test]
fn inspect_names_the_form_and_shows_no_secret() {
    let dir = Scratch::new();
    let fingerprint = hex::encode(Sha256::digest(fixture("pub.der")));
    for (name, form, reader) in [
        ("seed.der", "seed", "Python"),
        ("expanded.pem", "expanded", "OpenJDK"),
        ("cert.pem", "public", "OpenSSL"),
    ] {
        let json = dir.pipe(&fixture(name), "key inspect - --json").ok().json();
        assert_eq!(
            (&json["fingerprint"], &json["form"]),
            (&fingerprint.as_str().into(), &form.into())
        );
        let ran = dir.pipe(&fixture(name), "key inspect -").exits(0, reader);
        assert!(!ran.text.contains(&hex::encode(&fixture("seed.raw")[..8])));
    }
    let escaped = dir.text("k.key").replace('\n', "\\n");
    assert_eq!(
        dir.pipe(escaped.as_bytes(), "key inspect - --json").ok().json()["read_by"],
        serde_json::json!(["lattisign"])
    );
    dir.pipe(&fixture("bundle.p12"), "key inspect -").exits(2, "openssl pkcs12");
}

#[test]
fn passphrase_files() {
    let dir = Scratch::new();
    dir.write("enc", fixture("enc-both-scrypt-aes256.pem"));
    for saved in [
        &b"test"[..],
        b"test\n",
        b"\xef\xbb\xbftest\r\nsecond line\r\n",
        b"\xff\xfet\0e\0s\0t\0\r\0\n\0",
    ] {
        let ran = dir
            .write("pw", saved)
            .run("key convert enc --passphrase-file pw --to seed")
            .exits(0, "not encrypted");
        assert_eq!(ran.stdout, fixture("seed.pem"));
    }
    dir.run("key inspect enc").exits(2, "--passphrase-file");
    dir.write("wrong", "test \n")
        .run("key inspect enc --passphrase-file wrong")
        .exits(2, "enc: the passphrase is wrong");
    dir.run("key convert k.key --to seed --passphrase-file pw").exits(2, "--new-passphrase-file");
    dir.run("key convert k.key --to seed --new-passphrase-file pw --kdf scrypt -o again").ok();
    dir.run("key inspect again --passphrase-file pw").exits(0, "encrypted (scrypt)");
    dir.run("keygen -o new.key --passphrase-file pw").ok();
    dir.run("key inspect new.key --passphrase-file pw").exits(0, "encrypted (PBKDF2)");
    dir.write("pw", "\n").run("keygen -o other.key --passphrase-file pw").exits(2, "empty");
}

#[test]
fn demo_names_the_back_end_and_catches_the_change() {
    let dir = Scratch::new();
    dir.write("log", "one\n\x1b[2Jtwo\nthree 3\n").write("empty", "");
    let on = |backend, arguments| {
        Ran::from(dir.command(arguments).env("LATTISIGN_BACKEND", backend).output().unwrap())
    };
    let ran =
        on("portable", "demo log").exits(0, "on the portable back end").exits(0, "3 lines of log");
    assert!(ran.text.matches("INVALID").count() == 1 && !ran.text.contains('\x1b'));
    on("", "demo --alg ml-dsa-44").exits(0, "10000 records");
    on("", "demo empty").exits(2, "empty");
    for command in ["demo", "keygen -o x.key", "verify -k k.pub log"] {
        on("sse9", command).exits(2, "LATTISIGN_BACKEND is \"sse9\"");
    }
}

#[test]
fn dilithium_keys_are_raw_and_never_pass_for_ml_dsa() {
    let dir = Scratch::new();
    dir.write("m", "m\n").run("keygen --alg dilithium3 -o d.key").ok();
    assert_eq!((dir.read("d.key").len(), dir.read("d.pub").len()), (4000, 1952));
    dir.run("sign -k d.key m").exits(2, "--alg");
    dir.run("sign -k d.key --alg dilithium3 m").exits(0, "Dilithium3");
    dir.run("verify -k d.pub --alg Dilithium-3 m").ok();
    dir.run("verify -k d.pub --alg ml-dsa-65 m").exits(1, "a key of Dilithium3");
    dir.run("key inspect d.key --alg dilithium3").exits(0, "Dilithium3 private key");
    dir.run("sign -k d.key --alg dilithium3 --lines --context= m").ok();
    for command in [
        "sign m --lines",
        "sign m --context x",
        "sign m --prehash sha512",
        "jws sign m",
        "jws verify m",
    ] {
        dir.run(&format!("{command} -k d.key --alg dilithium3"))
            .exits(2, "Dilithium3 is not ML-DSA");
    }
    for form in ["seed", "expanded", "public", "public-jwk"] {
        dir.run(&format!("key convert d.key --alg dilithium3 --to {form}"))
            .exits(2, "Dilithium3 is not ML-DSA");
    }
    dir.run("sign -k k.key --alg dilithium2 m").exits(2, "ML-DSA-44, not Dilithium2");
}

#[test]
fn inspect_names_no_reader_that_refuses_the_file() {
    let dir = Scratch::new();
    let readers =
        |file: &[u8]| dir.pipe(file, "key inspect --json -").ok().json()["read_by"].clone();
    let pem = dir.text("k.pub");
    for strict in [pem.clone(), format!("Mine:\r\n{}", pem.replace('\n', "\r\n"))] {
        assert_eq!(readers(strict.as_bytes())[1], "OpenSSL 3.5+");
    }
    let wrapped =
        [hex::decode("3034020100300b060960864801650304031104220420").unwrap(), vec![7; 32]]
            .concat();
    let loose = [
        format!("key: {pem}"),
        pem.replace('\n', "\n\n"),
        pem.replace('/', "_"),
        pem.replace("PUBLIC", "MY"),
    ];
    for file in loose.map(String::into_bytes).into_iter().chain([wrapped.clone()]) {
        assert_eq!(readers(&file), serde_json::json!(["lattisign"]));
    }
    dir.pipe(&wrapped, "key inspect -").exits(0, "key convert --to seed");
    dir.pipe(pem.replace('\n', "\x1b[0m\n").as_bytes(), "key inspect -").exits(2, "colour codes");
}
