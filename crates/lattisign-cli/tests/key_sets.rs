//! Verifying under several keys, in every mode.

mod common;

use common::{MESSAGE, Scratch, fixture};
use serde_json::{Value, json};

/// `k` is ML-DSA-44, `new` is its successor at ML-DSA-65, and `peer` and `stranger` are of `k`'s size.
fn rotated() -> Scratch {
    let dir = Scratch::new();
    dir.run("keygen -o new.key").ok();
    dir.run("keygen --alg ml-dsa-44 -o peer.key").ok();
    dir.run("keygen --alg ml-dsa-44 -o stranger.key").ok();
    let entry = |name: &str| {
        let mut jwk = dir.run(&format!("key convert {name}.pub --to public-jwk")).ok().json();
        jwk["kid"] = name.into();
        jwk
    };
    let keys: Vec<Value> = vec![entry("peer"), json!({ "kty": "RSA" }), entry("k"), entry("new")];
    dir.write("all.jwks", json!({ "keys": keys }).to_string());
    dir.write("one.jwks", json!({ "keys": [entry("k")] }).to_string());
    dir
}

const EVERY_WAY: [&str; 3] =
    ["-k peer.pub -k new.pub -k k.pub", "-k all.jwks", "-k one.jwks -k new.key -k peer.pub"];

#[test]
fn a_log_across_rotations() {
    let dir = rotated();
    let mut log = String::new();
    let mut list = Vec::new();
    for key in ["k", "new", "stranger", "peer"] {
        let lines: String = (0..50).map(|number| format!("{key} {number}\n")).collect();
        list.extend(
            dir.pipe(lines.as_bytes(), &format!("sign -k {key}.key --lines -")).ok().stdout,
        );
        log += &lines;
    }
    dir.write("log", log).write("sigs", list);
    for keys in EVERY_WAY {
        let ran = dir.run(&format!("verify {keys} --lines -s sigs log --json")).exits(1, "");
        assert_eq!(ran.failed("line"), json!(Vec::from_iter(101..=150)));
        dir.run(&format!("verify {keys} -k stranger.pub --lines -s sigs log"))
            .exits(0, "200 lines (ML-DSA-44 or ML-DSA-65");
    }
    dir.run("sign -k k.key -k new.key log").exits(2, "signing takes one -k, not 2");
}

#[test]
fn files_pipes_and_manifests() {
    let dir = rotated();
    let long = vec![7; 3 << 20];
    dir.write("w/openssl", MESSAGE).write("w/openssl.sig", fixture("sig-hedged.bin"));
    for key in ["k", "new", "peer", "stranger"] {
        dir.write(format!("w/{key}-long"), &long).write(format!("w/{key}-short"), key);
        dir.run(&format!("sign -k {key}.key w/{key}-long w/{key}-short")).ok();
    }
    dir.run("sign -k new.key --manifest SUMS w").ok();
    for keys in EVERY_WAY {
        let ran = dir.run(&format!("verify {keys} w --json")).exits(1, "");
        let sep = std::path::MAIN_SEPARATOR;
        assert_eq!(
            ran.failed("path"),
            json!([format!("w{sep}stranger-long"), format!("w{sep}stranger-short")])
        );
        dir.pipe(&long, &format!("verify {keys} -s w/k-long.sig -")).ok();
        dir.pipe(&long, &format!("verify {keys} -s w/stranger-long.sig -"))
            .exits(1, "does not match");
        dir.run(&format!("verify {keys} --manifest SUMS w")).ok();
    }
    dir.run("verify -k k.pub -k peer.pub --manifest SUMS w").exits(1, "not validly signed");
}

#[test]
fn a_tokens_kid_picks_the_key() {
    let dir = rotated();
    let token = |key: &str, kid: &str| {
        dir.pipe(key.as_bytes(), &format!("jws sign -k {key}.key --kid {kid} -")).ok().stdout
    };
    let good = [token("k", "k"), token("new", "new"), token("peer", "peer")].concat();
    for keys in EVERY_WAY {
        assert_eq!(dir.pipe(&good, &format!("jws verify {keys} -")).ok().stdout, b"k\nnew\npeer\n");
    }
    dir.pipe(&token("k", "peer"), "jws verify -k all.jwks -").exits(1, "is not valid");
    dir.pipe(&token("k", "lost"), "jws verify -k all.jwks -")
        .exits(1, "\"lost\", which is not in the set");
    dir.pipe(&token("peer", "peer"), "jws verify -k one.jwks -").exits(1, "not in the set");
    // With one key there is nothing to choose.
    dir.pipe(&token("k", "lost"), "jws verify -k one.jwks -").ok();
    dir.pipe(&token("k", "lost"), "jws verify -k all.jwks --kid k -").ok();
}

#[test]
fn a_key_for_encryption_warns() {
    let dir = Scratch::new();
    let mut jwk = dir.run("key convert k.pub --to public-jwk").ok().json();
    jwk["use"] = "enc".into();
    dir.write("enc.jwk", jwk.to_string())
        .write("m", MESSAGE)
        .write("m.sig", fixture("sig-det.bin"));
    dir.run("verify -k enc.jwk m").exits(0, "warning: enc.jwk: its \"use\"");
}

#[test]
fn a_set_may_outgrow_a_key_file() {
    let dir = rotated();
    let large = dir.text("all.jwks") + &" ".repeat(2 << 20);
    dir.write("large.jwks", &large).write("m", MESSAGE).write("m.sig", fixture("sig-det.bin"));
    dir.run("verify -k large.jwks m").ok();
    dir.pipe(large.as_bytes(), "verify -k - --kid k m").ok();
}

#[test]
fn a_set_that_holds_a_private_key_is_not_called_public() {
    let dir = rotated();
    let private = dir.run("key convert new.key --to jwk").ok().json();
    let public = dir.run("key convert k.pub --to public-jwk").ok().json();
    dir.write("mixed.jwks", json!({ "keys": [public, private] }).to_string());
    dir.run("key inspect mixed.jwks").exits(0, "ML-DSA-65 private key");
    let keys = &dir.run("key inspect --json mixed.jwks").ok().json()["keys"];
    assert_eq!([&keys[0]["private"], &keys[1]["private"]], [false, true]);
}
