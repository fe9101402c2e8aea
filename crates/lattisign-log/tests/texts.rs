//! The rules of keys, checkpoints and policies, as C2SP states them.

use lattisign_log::{LogKey, Policy, Proof, VerifierKey, Witness, seal};

fn key(name: &str) -> LogKey {
    LogKey::generate(name).unwrap()
}

/// A new witness's signature line.
fn cosign(witness: &LogKey, log: &LogKey, checkpoint: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let trusted = [Policy::from_key(log.verifier_key()).unwrap()];
    let witness = Witness::open(folder.path(), std::slice::from_ref(witness), &trusted).unwrap();
    witness.add_checkpoint(format!("old 0\n\n{checkpoint}").as_bytes()).unwrap().body
}

#[test]
fn a_quorum_counts_each_witness_once_through_nested_groups() {
    let log = key("log");
    let checkpoint = seal(&log, &["a"]).unwrap().checkpoint().to_string();
    let witnesses = ["a", "b", "c", "d"].map(key);
    let lines = witnesses.each_ref().map(|witness| cosign(witness, &log, &checkpoint));
    let named = witnesses
        .iter()
        .map(LogKey::verifier_key)
        .map(|key| format!("\twitness {}  {key} \n", key.name()));
    let text = format!(
        "# two logs\nlog {}\nlog {} https://example.com\n\n{}group most 2 a b c\ngroup top all most d\nquorum top",
        key("log").verifier_key(),
        log.verifier_key(),
        String::from_iter(named)
    );
    let policy = Policy::load(text).unwrap();
    for signers in 0..16u32 {
        let given = (0..4).filter(|i| signers >> i & 1 == 1).map(|i| lines[i].repeat(2));
        let verdict = policy.verify(checkpoint.clone() + &String::from_iter(given));
        assert_eq!(
            verdict.is_ok(),
            (signers & 7).count_ones() >= 2 && signers >= 8,
            "{signers:04b}"
        );
    }
    let of_another_tree =
        cosign(&witnesses[0], &log, &seal(&log, &["b"]).unwrap().checkpoint().to_string());
    let error = policy.verify(checkpoint + &lines.concat() + &of_another_tree).unwrap_err();
    assert!(error.to_string().contains("\"a\" does not match"));
}

#[test]
fn a_bad_policy_is_refused_with_its_line() {
    let [log, witness] = ["log", "w"].map(|name| key(name).verifier_key().to_string());
    for (rest, why) in [
        ("", "no quorum"),
        ("quorum none\nquorum w", "line 4: there is a second quorum"),
        ("quorum x\nwitness x W", "line 3: no earlier line defines \"x\""),
        ("log L", "same public key"),
        ("witness v W", "same public key"),
        ("group w any w", "name is taken"),
        ("group none any w", "name is taken"),
        ("group g any none", "no earlier line"),
        ("group g any", "a group has members"),
        ("group g 0 w", "a group has members"),
        ("group g 01 w", "a group has members"),
        ("group g 2 w", "a group has members"),
        ("group g 1 w w", "only once"),
        ("group g 1 w\ngroup h 1 w", "only once"),
        ("quorum none # why", "it is none of"),
        ("quorum none\r", "carriage return"),
        ("# \x7f", "control character"),
    ] {
        let rest = rest.replace('L', "\0").replace('W', &witness).replace('\0', &log);
        let error = Policy::load(format!("log {log}\nwitness w {witness}\n{rest}\n")).unwrap_err();
        assert!(error.to_string().contains(why), "{why}: {error}");
    }
}

#[test]
fn a_checkpoint_has_one_spelling() {
    let log = key("log");
    let policy = Policy::from_key(log.verifier_key()).unwrap();
    let text = seal(&log, &["a"]).unwrap().checkpoint().to_string();
    let unknown = "\u{2014} other AAAAAAA=\n";
    policy.verify(text.clone() + &unknown.repeat(99)).unwrap();
    for changed in [
        text.clone() + &unknown.repeat(100),
        text.clone() + "\u{2014} other AAAAAAB=\n",
        text.clone() + "\u{2014} other AAAAAA==\n",
        text.clone() + "\u{2014} a+b AAAAAAA=\n",
        text.clone() + "\n",
        text.trim_end().into(),
        text.replace("\n1\n", "\n+1\n"),
        text.replace("\n\n", "\n\n\n"),
        text.replace('\n', "\r\n"),
    ] {
        assert!(
            policy.verify(&changed).unwrap_err().to_string().contains("malformed"),
            "{changed}"
        );
    }
    let proof = seal(&log, &["a", "b"]).unwrap().prove(1).unwrap().to_string();
    assert!((0..proof.len()).all(|len| Proof::load(&proof.as_bytes()[..len]).is_err()));
}

#[test]
fn a_changed_key_is_refused_and_never_quoted() {
    let key = key("example.com/log");
    let private = key.to_text().trim_end().to_owned();
    let secret = &private[private.len() - 40..];
    assert!(!format!("{key:?}").contains(&secret[..8]));
    let changed = |text: &str, at: usize| {
        let other = if text[at..].starts_with('0') { "1" } else { "0" };
        [&text[..at], other, &text[at + 1..]].concat()
    };
    for at in 0..private.len() {
        for text in [changed(&private, at), private[..at].into()] {
            assert!(!LogKey::load(text).unwrap_err().to_string().contains(&secret[..8]));
        }
    }
    let public = key.verifier_key().to_string();
    assert!(
        (0..public.len()).step_by(7).all(|at| VerifierKey::load(changed(&public, at)).is_err())
    );
    assert!(VerifierKey::load(&private).unwrap_err().to_string().contains("private key"));
    assert!(LogKey::load(&public).unwrap_err().to_string().contains("verifier key"));
    for name in ["", "a b", "a+b", "a\u{a0}b", "a\x1b", &"x".repeat(256)] {
        assert!(LogKey::generate(name).is_err(), "{name:?}");
    }
}
