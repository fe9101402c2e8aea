//! What earlier versions stored still opens. See `samples/README.md`.

mod common;

use std::path::Path;

use common::{MESSAGE, Ran, Scratch};

fn run(arguments: &str) -> Ran {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../samples");
    Scratch::new().command(arguments).current_dir(samples).output().unwrap().into()
}

#[test]
fn signature_lists_and_manifests() {
    run("verify -k signer.pub --lines -s log/audit.sigs log/audit.log").exits(0, "3 lines");
    run("verify -k signer.key --manifest release/SHA512SUMS release").exits(0, "2 files");
}

#[test]
fn identities_recipients_and_encrypted_files() {
    for set in ["p2", "p3", "p4"] {
        let decrypted = run(&format!("mlwr decrypt -k mlwr/{set}.key mlwr/{set}.age")).ok();
        assert_eq!(decrypted.stdout, MESSAGE.as_bytes());

        let dir = Scratch::new();
        let sample = |kind| format!("../../samples/mlwr/{set}.{kind}");
        for kind in ["key", "pub"] {
            dir.write(kind, std::fs::read(sample(kind)).unwrap());
        }
        dir.write("m", MESSAGE).run("mlwr encrypt -r pub -o m.age m").ok();
        assert_eq!(dir.run("mlwr decrypt -k key m.age").ok().stdout, MESSAGE.as_bytes());
    }
}

#[test]
fn compact_states_and_signatures() {
    for scheme in ["squirrels-1", "hufu-1", "lwe-1"] {
        let verify = format!("compact verify -k compact/{scheme}.state -s compact/{scheme}.sig");
        run(&format!("{verify} message.txt")).ok();
        run(&format!("{verify} signer.pub")).exits(1, "");
    }
}
