//! What Go's tessera, torchwood and x/mod wrote, in each way of hashing that this CPU has.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use std::fs;
use std::path::{Path, PathBuf};

use lattisign_testing::{sha256_ways, vectors};
use serde_json::Value;

use crate::note::signature::Type;
use crate::seal::Tree;
use crate::tree::hasher::Hasher;
use crate::tree::tiles::Tiles;
use crate::tree::verify::Head;
use crate::tree::{Hash, digest, leaf};
use crate::writer::disk::LocalDisk;
use crate::{
    Checkpoint, Contents, ErrorKind, Log, LogKey, Policy, Proof, Reader, Source, VerifierKey,
    Witness,
};

struct Vectors(PathBuf);

impl Vectors {
    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    fn key(&self, name: &str) -> LogKey {
        LogKey::load(self.json("keys.json")[name]["skey"].as_str().unwrap()).unwrap()
    }

    fn policy(&self) -> Policy {
        Policy::from_key(&VerifierKey::load(self.text("log.vkey")).unwrap()).unwrap()
    }

    fn checkpoint(&self, name: &str) -> Checkpoint {
        self.policy().verify(self.text(name)).unwrap()
    }
}

macro_rules! vectors {
    () => {{
        let Some(folder) = vectors("tlog") else { return };
        Vectors(folder)
    }};
}

fn hashers() -> impl Iterator<Item = Hasher> {
    sha256_ways().into_iter().map(Hasher)
}

fn entries(count: usize) -> Vec<Vec<u8>> {
    let entry = |i| match i {
        3 => Vec::new(),
        4 => (0..=255).collect(),
        599 => [b'x'].repeat(65_535),
        _ => format!("record {i}").into(),
    };
    (0..count).map(entry).collect()
}

fn hash(value: &Value) -> Hash {
    hex::decode(value.as_str().unwrap()).unwrap().try_into().unwrap()
}

fn cases(value: &Value, count: usize) -> &[Value] {
    assert_eq!(value.as_array().unwrap().len(), count);
    value.as_array().unwrap()
}

/// Each proof with one hash changed, one left out, or one more.
fn spoilt(proof: &[Hash]) -> Vec<Vec<Hash>> {
    let changed =
        (0..proof.len()).map(|i| [&proof[..i], &[leaf(&proof[i])], &proof[i + 1..]].concat());
    let shorter = (0..proof.len()).map(|i| [&proof[..i], &proof[i + 1..]].concat());
    changed.chain(shorter).chain([[proof, &[[0; 32]]].concat()]).collect()
}

#[test]
fn roots_and_proofs() {
    let answers = vectors!().json("tree.json");
    let entries = entries(300_000);
    let number = |case: &Value, name: &str| case[name].as_u64().unwrap();
    let proof = |case: &Value| Vec::from_iter(case["proof"].as_array().unwrap().iter().map(hash));
    for hasher in hashers() {
        let tree = Tree::of(hasher, &entries);
        let head = |size| Head { size, root: (&tree).subtree(0..size).unwrap() };
        for case in cases(&answers["roots"], 23) {
            assert_eq!(head(number(case, "size")).root, hash(&case["root"]), "{case}");
        }
        for case in cases(&answers["inclusion"], 46) {
            let index = number(case, "index");
            let head = head(number(case, "size"));
            let leaf = leaf(&entries[index as usize]);
            assert_eq!((&tree).inclusion(index, head.size).unwrap(), proof(case), "{case}");
            assert!(head.includes(index, leaf, &proof(case)));
            assert!(!head.includes(index + 1, leaf, &proof(case)));
            assert!(!spoilt(&proof(case)).iter().any(|proof| head.includes(index, leaf, proof)));
        }
        for case in cases(&answers["consistency"], 48) {
            let old = head(number(case, "old"));
            let new = head(number(case, "size"));
            assert_eq!((&tree).consistency(old.size, new.size).unwrap(), proof(case), "{case}");
            assert!(new.extends(&old, &proof(case)));
            assert!(!new.extends(&Head { root: [0; 32], ..old }, &proof(case)));
            assert!(!Head { root: [0; 32], ..new }.extends(&old, &proof(case)));
            assert!(!spoilt(&proof(case)).iter().any(|proof| new.extends(&old, proof)));
        }
    }
}

/// By path, in byte order.
fn tiles(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let found = lattisign_files::walk(&folder.join("tile")).unwrap().into_iter();
    let name =
        |path: &Path| path.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
    let mut tiles = Vec::from_iter(found.map(|(path, _)| (name(&path), fs::read(path).unwrap())));
    tiles.sort();
    tiles
}

fn new_log(folder: &Path, hasher: Hasher, key: &LogKey) -> Log {
    Log::create_on(Box::new(LocalDisk::claim(folder).unwrap()), hasher, key, Contents::Records)
        .unwrap()
}

#[test]
fn a_growing_log_writes_tesseras_files_and_torchwoods_proofs() {
    let vectors = vectors!();
    let theirs = tiles(&vectors.0.join("log"));
    for hasher in hashers() {
        let folder = tempfile::tempdir().unwrap();
        let mut log = new_log(folder.path(), hasher, &vectors.key("log"));
        let mut written = Vec::new();
        for size in [0, 1, 7, 256, 300, 600] {
            log.append(&entries(size)[log.checkpoint().size() as usize..]).unwrap();
            let expected = vectors.checkpoint(&format!("checkpoints/{size}"));
            assert_eq!(
                vectors.policy().verify(log.checkpoint().to_string()).unwrap().statement,
                expected.statement
            );
            if size > 0 {
                written.extend(tiles(folder.path()));
            }
        }
        written.sort();
        written.dedup();
        assert!(written == theirs);

        let source = Source::folder(vectors.0.join("log"));
        let mut reader = Reader::at(&source, hasher, vectors.checkpoint("log/checkpoint")).unwrap();
        reader.verify().unwrap();
        let mut read = Vec::new();
        reader
            .read(0..600, |_, entry| {
                read.push(entry.to_vec());
                Ok::<_, crate::Error>(())
            })
            .unwrap();
        assert!(read == entries(600));
        for index in [0, 3, 255, 256] {
            let expected = vectors.text(&format!("proofs/{index}.tlog-proof"));
            assert_eq!(reader.prove(index).unwrap().to_string(), expected);
        }
    }
}

#[test]
fn a_large_batch_writes_tesseras_files() {
    let vectors = vectors!();
    let expected = &vectors.json("tree.json")["tiles300000"];
    let entries = entries(300_000);
    for hasher in hashers() {
        let folder = tempfile::tempdir().unwrap();
        new_log(folder.path(), hasher, &vectors.key("log")).append(&entries).unwrap();
        let tiles = tiles(folder.path());
        assert_eq!(tiles.len() as u64, expected["files"].as_u64().unwrap());
        assert_eq!(
            digest(&Vec::from_iter(tiles.iter().map(|(_, bytes)| &bytes[..]))),
            hash(&expected["all"])
        );
        for (path, sum) in expected["some"].as_object().unwrap() {
            assert_eq!(
                digest(&[&fs::read(folder.path().join(path)).unwrap()]),
                hash(sum),
                "{path}"
            );
        }
    }
}

#[test]
fn keys_and_signatures() {
    let vectors = vectors!();
    let cosigned = vectors.checkpoint("checkpoints/600.cosigned");
    let keys = vectors.json("keys.json");
    assert_eq!(keys.as_object().unwrap().len(), 4);
    for (name, expected) in keys.as_object().unwrap() {
        let key = vectors.key(name);
        let public = key.verifier_key();
        assert_eq!(key.to_text().trim_end(), expected["skey"]);
        assert_eq!(public.to_string(), expected["vkey"]);
        assert_eq!(&VerifierKey::load(public.to_string()).unwrap(), public);
        let time = public.signed(&cosigned.statement, &cosigned.lines).unwrap().unwrap();
        let line = key.sign(&cosigned.statement, time).unwrap().unwrap();
        // Ours is hedged, so only Ed25519 gives the same bytes.
        assert_eq!(cosigned.lines.contains(&line), public.kind != Type::MlDsa44);
        assert_eq!(public.signed(&cosigned.statement, &[line]), Ok(Some(time)));
    }
    let Checkpoint { statement, lines } = vectors.checkpoint("checkpoints/600");
    let time = u64::from_be_bytes(*lines[0].signature.first_chunk().unwrap());
    let message = Type::MlDsa44.message(&lines[0].name, time, &statement).unwrap();
    assert_eq!(hex::encode(message), vectors.text("checkpoints/600.signed.hex").trim());
}

#[test]
fn proof_files_and_the_policy() {
    let vectors = vectors!();
    let witnessed = Policy::load(vectors.text("policy")).unwrap();
    witnessed.verify(vectors.text("checkpoints/600.cosigned")).unwrap();
    assert!(
        witnessed
            .verify(vectors.text("checkpoints/600"))
            .unwrap_err()
            .to_string()
            .contains("too few")
    );
    for (name, record) in
        [("0", 0), ("3", 3), ("255", 255), ("256", 256), ("598", 598), ("0-of-1", 0)]
    {
        let text = vectors.text(&format!("proofs/{name}.tlog-proof"));
        let record = vectors.text(&format!("proofs/{record}.record"));
        let proof = Proof::load(&text).unwrap();
        assert_eq!(proof.to_string(), text);
        proof.verify(&vectors.policy(), &record).unwrap();
        assert_eq!(proof.verify(&witnessed, &record).is_ok(), name == "598");
        assert!(proof.verify(&vectors.policy(), record + "\n").is_err());
    }
}

#[test]
fn all_that_is_bad_is_refused() {
    let vectors = vectors!();
    let refused = [
        ("other-origin", "another log"),
        ("extension", "does not match"),
        ("leading-zero", "not a size"),
        ("loose-base64", "malformed"),
    ];
    assert_eq!(fs::read_dir(vectors.0.join("bad")).unwrap().count(), refused.len() + 1);
    for (name, why) in refused {
        let error = vectors.policy().verify(vectors.text(&format!("bad/{name}"))).unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidSignature && error.to_string().contains(why),
            "{name}: {error}"
        );
    }
    let mut reader =
        Reader::open(&Source::folder(vectors.0.join("log")), &vectors.policy()).unwrap();
    for size in [0, 1, 7, 256, 300, 600] {
        reader.verify_extends(&vectors.checkpoint(&format!("checkpoints/{size}"))).unwrap();
    }
    assert!(
        reader
            .verify_extends(&vectors.checkpoint("bad/fork"))
            .unwrap_err()
            .to_string()
            .contains("rewritten")
    );
}

#[test]
fn public_logs_checkpoints() {
    let vectors = vectors!();
    let keys = Vec::from_iter(
        vectors.text("public/vkeys").lines().map(|line| VerifierKey::load(line).unwrap()),
    );
    for (name, types) in [("arche2025h1", &[1, 4, 4, 4][..]), ("coachandhorses2026h1", &[4, 6])] {
        let text = vectors.text(&format!("public/{name}.checkpoint"));
        let checkpoint = Checkpoint::parse(text.as_bytes()).unwrap();
        assert_eq!(checkpoint.to_string(), text);
        let signed = |key: &&VerifierKey| {
            key.signed(&checkpoint.statement, &checkpoint.lines).unwrap().is_some()
        };
        let mut found = Vec::from_iter(keys.iter().filter(signed).map(|key| key.kind as u8));
        found.sort();
        assert_eq!(found, types);
    }
}

#[test]
fn a_witness_answers_as_the_reference_does_across_restarts() {
    let vectors = vectors!();
    let folder = tempfile::tempdir().unwrap();
    let keys = [vectors.key("witness-ed25519"), vectors.key("witness-mldsa")];
    let open = || Witness::open(folder.path(), &keys, &[vectors.policy()]).unwrap();
    let witnessed = Policy::load(vectors.text("policy")).unwrap();
    for case in cases(&vectors.json("witness.json"), 12) {
        let request = case["request"].as_str().unwrap();
        let answer = open().add_checkpoint(request.as_bytes()).unwrap();
        assert_eq!(answer.status, case["status"], "{}", case["case"]);
        match answer.status {
            200 => drop(
                witnessed
                    .verify(request.split_once("\n\n").unwrap().1.to_string() + &answer.body)
                    .unwrap(),
            ),
            409 => assert_eq!(answer.body, case["response"]),
            _ => {}
        }
    }
    let latest = open().checkpoint(&hex::encode(digest(&[b"example.com/log"]))).unwrap().unwrap();
    assert_eq!(witnessed.verify(latest.to_string()).unwrap().size(), 600);
    let _first = open();
    assert_eq!(Witness::open(folder.path(), &keys, &[]).unwrap_err().kind(), ErrorKind::Busy);
}

#[test]
fn an_empty_tree_has_one_root() {
    let key = LogKey::generate("example.com/log").unwrap();
    let policy = Policy::from_key(key.verifier_key()).unwrap();
    let wrong = key.checkpoint(Head { size: 0, root: [1; 32] }, 1).unwrap().to_string();
    assert!(policy.verify(&wrong).unwrap_err().to_string().contains("empty log"));
    let folder = tempfile::tempdir().unwrap();
    let witness =
        Witness::open(folder.path(), &[LogKey::generate("w").unwrap()], &[policy]).unwrap();
    assert_eq!(witness.add_checkpoint(format!("old 0\n\n{wrong}").as_bytes()).unwrap().status, 422);
}
