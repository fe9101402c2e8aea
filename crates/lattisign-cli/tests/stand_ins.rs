//! Binary contexts, μ, digests, raw keys and detached tokens, against OpenSSL's files.

mod common;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use common::{MESSAGE, Scratch, fixture, is_valid};
use sha2::{Digest, Sha256, Sha512};

#[test]
fn a_context_of_any_bytes() {
    let dir = Scratch::new();
    dir.write("m", MESSAGE);
    let hex = hex::encode("release-v1");
    dir.run(&format!("sign -k k.key --deterministic --context-hex {hex} m")).ok();
    assert_eq!(dir.read("m.sig"), fixture("sig-det-ctx.bin"));

    let signed = dir.run("sign -k k.key --context-hex 00FF80 --json m").ok().json();
    assert!(signed["context"].is_null() && signed["context_hex"] == "00ff80");
    assert!(is_valid(MESSAGE.as_bytes(), &dir.read("m.sig"), b"\0\xff\x80"));
    dir.run("verify -k k.pub --context-hex 00ff80 m").exits(0, "context 00ff80 in hex");
    dir.run("verify -k k.pub --context-hex 00ff81 m").exits(1, "does not match");
    let line = dir.run("sign -k k.key --lines --context-hex 00ff m").ok().stdout;
    assert!(is_valid(
        MESSAGE.trim().as_bytes(),
        &STANDARD.decode(line.trim_ascii()).unwrap(),
        b"\0\xff"
    ));

    dir.run("sign -k k.key --context-hex 0g m").exits(2, "--context-hex");
    dir.run("sign -k k.key --context-hex 00 --context a m").exits(2, "cannot be used with");
    dir.run(&format!("sign -k k.key --context-hex {} m", "00".repeat(256))).exits(2, "at most 255");
}

#[test]
fn external_mu() {
    let dir = Scratch::new();
    let mu = fixture("mu-ctx.bin");
    dir.write("m", MESSAGE).write("sig", fixture("sig-det-ctx.bin"));
    assert_eq!(dir.run("mu -k k.pub --context release-v1 m").ok().stdout, mu);
    dir.run("mu -k k.pub -o m.mu m").ok();
    dir.run("mu -k k.pub --context release-v1 -o m.mu m").ok();
    assert_eq!(dir.read("m.mu"), mu);
    dir.run("mu -k k.pub -o sig m").exits(2, "add --force");

    for form in [mu.clone(), (hex::encode(&mu) + "\n").into(), STANDARD.encode(&mu).into()] {
        assert_eq!(
            dir.pipe(&form, "sign -k k.key --mu --deterministic -").ok().stdout,
            dir.read("sig")
        );
        dir.pipe(&form, "verify -k k.pub --mu -s sig -").exits(0, "external μ");
    }
    dir.pipe(&[0; 64], "verify -k k.pub --mu -s sig -").exits(1, "does not match");
    for len in [0, 63, 65, 3 << 20] {
        dir.pipe(&vec![0x80; len], "sign -k k.key --mu -")
            .exits(2, "it is not μ, which has 64 bytes");
    }
    for ignored in
        ["--context a", "--context-hex 00", "--prehash sha512", "--lines", "--manifest M"]
    {
        dir.run(&format!("sign -k k.key --mu {ignored} m.mu")).exits(2, "cannot be used with");
    }
    let hashed = dir.run("mu -k k.pub --prehash sha512 m").ok().stdout;
    let signature = dir.pipe(&hashed, "sign -k k.key --mu --deterministic -").ok().stdout;
    assert_eq!(signature, fixture("sig-det-hashmldsa-sha512.bin"));
}

#[test]
fn a_ready_digest() {
    let dir = Scratch::new();
    let expected = fixture("sig-det-hashmldsa-sha512.bin");
    let digest = Sha512::digest(MESSAGE);
    let digits = hex::encode(digest);
    let utf16 = format!("\u{feff}{}\r\n", digits.to_uppercase())
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for tag in ["SHA512 (my file) =", "SHA2-512(my file)="] {
        dir.write("d", format!("{tag} {digits}\n")).write("d.sig", &expected);
        dir.run("verify -k k.pub --prehash sha512 --digest d").ok();
        dir.run("sign -k k.key --prehash sha3-512 --digest d")
            .exits(2, "holds a digest of SHA-512, not");
    }
    for form in [digest.to_vec(), format!("{digits}  my (2) file\n").into(), utf16] {
        dir.write("d", form).run("sign -k k.key --prehash sha512 --digest --deterministic d").ok();
        assert_eq!(dir.read("d.sig"), expected);
        dir.run("verify -k k.pub --prehash sha512 --digest d").ok();
        dir.run("verify -k k.pub --prehash sha3-512 --digest d").exits(1, "does not match");
    }
    // These 64 characters must not pass for 64 bytes.
    dir.write("d", hex::encode(Sha256::digest(MESSAGE)));
    dir.run("sign -k k.key --prehash sha512 --digest d").exits(2, "it spells 32 bytes in hex");
    dir.write("d", STANDARD.encode(sha2::Sha384::digest(MESSAGE)));
    dir.run("sign -k k.key --prehash sha512 --digest d").exits(2, "it spells 48 bytes in base64");
    dir.write("d", format!("{digits}  a\n{digits}  b\n"));
    dir.run("sign -k k.key --prehash sha512 --digest d").exits(2, "one line");
    dir.run("sign -k k.key --digest d").exits(2, "--prehash");
}

#[test]
fn raw_keys() {
    let dir = Scratch::new();
    for (form, file) in [("seed", "seed.raw"), ("expanded", "expanded.raw"), ("public", "pub.raw")]
    {
        assert_eq!(
            dir.run(&format!("key convert k.key --to {form} --raw")).ok().stdout,
            fixture(file)
        );
    }
    dir.run("key convert k.key --to jwk --raw").exits(2, "have a raw form");
    dir.run("key convert k.key --to seed --raw --encrypt").exits(2, "cannot be used with");
    dir.pipe(&fixture("expanded.pem"), "key convert - --to seed --raw")
        .exits(2, "seed cannot be found");
}

#[test]
fn the_research_schemes_public_keys() {
    let dir = Scratch::new();
    let sample = std::fs::read_to_string("../../samples/mlwr/p3.key").unwrap();
    dir.write("bare.key", sample.lines().last().unwrap());
    let public = dir.run("key convert bare.key --to public").ok().stdout;
    assert_eq!(public, std::fs::read("../../samples/mlwr/p3.pub").unwrap());
    dir.run("key convert bare.key --to public --force -o bare.key").exits(2, "is an input");

    dir.write("lwe.key", std::fs::read("../../samples/compact/lwe-1.key").unwrap());
    dir.write("m", MESSAGE).write("sig", std::fs::read("../../samples/compact/lwe-1.sig").unwrap());
    dir.run("key convert lwe.key --to public -o lwe.pub").ok();
    dir.run("compact verify -k lwe.pub -s sig m").ok();
}

#[test]
fn a_detached_token() {
    let dir = Scratch::new();
    dir.write("m", "two\nlines\n").write("other", "two\nlines");
    dir.run("jws sign -k k.key --detached -o token m").exits(0, "1 token");
    let token = dir.text("token");
    let (header, signature) = token.trim().split_once("..").unwrap();
    let signed = format!("{header}.{}", URL_SAFE_NO_PAD.encode(dir.read("m")));
    assert!(is_valid(signed.as_bytes(), &URL_SAFE_NO_PAD.decode(signature).unwrap(), ""));

    assert_eq!(dir.run("jws verify -k k.pub --payload m token").ok().stdout, b"");
    dir.run("jws verify -k k.pub --payload other token").exits(1, "is not valid");
    dir.run("jws verify -k k.pub token").exits(1, "if it is detached give --payload");
    let elided = dir.write("elided", "eyJhbGci...").run("jws verify -k k.pub --json elided");
    assert!(!elided.failed("reason").to_string().contains("--payload"));
    dir.run("verify -k k.pub -s token m").exits(1, "holds a token");
    dir.write("whole", format!("{signed}.{signature}"));
    dir.run("jws verify -k k.pub --payload other whole").exits(1, "a payload of its own");
}

#[test]
fn a_jwt_should_hold_a_json_object() {
    let dir = Scratch::new();
    let pretty = b"{\"sub\":\"a\"}\n\n{\n  \"sub\": \"b\"\n}\n[1]\n";
    dir.pipe(pretty, "jws sign -k k.key --typ at+JWT -")
        .exits(0, "line 2: it is no JSON object")
        .exits(0, "5 of the 6 payloads");
    assert!(!dir.pipe(pretty, "jws sign -k k.key -").ok().text.contains("warning"));
    assert!(
        !dir.pipe(b" {\"a\": 1}\n", "jws sign -k k.key --typ JWT -").ok().text.contains("warning")
    );
}
