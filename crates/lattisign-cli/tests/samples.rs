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

#[test]
fn logs_are_read_and_written_on() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../samples/tlog");
    let dir = Scratch::new();
    for (path, _) in lattisign_files::walk(&samples).unwrap() {
        dir.write(path.strip_prefix(&samples).unwrap(), std::fs::read(&path).unwrap());
    }
    dir.write("app.log", dir.text("app.log") + "a new line\n");
    dir.run("log check --digests -k digests.pub --proof 2.tlog-proof record.txt")
        .exits(0, "the SHA-256 of");
    for name in ["records", "digests"] {
        let followed = dir.run(&format!("log follow --once -k {name}.key {name} app.log"));
        followed.exits(0, ", as record 260\n");
        let verify =
            format!("log verify -k {name}.pub --state {name}.seen --records app.log {name}");
        dir.run(&verify).exits(0, "since it had 260").exits(0, "records 0 to 260");
    }
}

#[test]
fn certificates_and_envelopes() {
    let trust = "--trust envelopes/root.crt --crl envelopes/root.crl --at 2028-01-01";
    run(&format!("cms verify {trust} -s envelopes/message.p7s message.txt")).exits(0, "CN=Signer");
    run(&format!("cert verify {trust} envelopes/signer.crt")).ok();
    run("key inspect envelopes/signer.csr").exits(0, "email:signer@example.com");
    for key in ["private", "public"] {
        let opened =
            run(&format!("cose verify -k envelopes/{key}.cbor envelopes/message.cose")).ok();
        assert_eq!(opened.stdout, MESSAGE.as_bytes());
    }
}
