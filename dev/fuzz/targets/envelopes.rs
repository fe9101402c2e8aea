//! No reader of certificates, CMS or COSE panics, and nothing passes but what the samples' keys signed.

#![no_main]

use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use lattisign::{SigningKey, VerifyingKey, cose};
use lattisign_pki::cms::Message;
use lattisign_pki::{Authority, Certificate, Document, Profile, Request, RevocationList, Trust};

macro_rules! model {
    ($name:literal) => {
        include_bytes!(concat!("../../../crates/lattisign-pki/tests/model/", $name))
    };
}

static TRUST: LazyLock<Trust> = LazyLock::new(|| {
    Trust::new(Certificate::load_all(model!("intermediate.crt")).unwrap())
        .at(UNIX_EPOCH + Duration::from_secs(1_785_542_400))
});
static ISSUED: LazyLock<Vec<Certificate>> = LazyLock::new(|| {
    let all = [
        &model!("intermediate.crt")[..],
        model!("server.crt"),
        model!("client.crt"),
        model!("signer.crt"),
    ];
    Certificate::load_all(&all.concat()).unwrap()
});
static KEY: LazyLock<SigningKey> =
    LazyLock::new(|| SigningKey::load(model!("signer.key")).unwrap());
static ROOT: LazyLock<Authority> = LazyLock::new(|| Authority::root(&*KEY, "Root", 1).unwrap());
static DEVICE: LazyLock<cose::Verifier> = LazyLock::new(|| {
    cose::Verifier::new(
        &VerifyingKey::load(include_bytes!("../../../samples/envelopes/public.cbor")).unwrap(),
    )
    .unwrap()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for document in Document::load_each(data).into_iter().flatten().flatten() {
        assert!(document.facts.iter().all(|(_, fact)| !fact.contains(char::is_control)));
    }
    for certificate in Certificate::load_all(data).into_iter().flatten() {
        assert_eq!(TRUST.verify(&certificate).is_ok(), ISSUED.contains(&certificate));
    }
    if let Ok(lists) = RevocationList::load_all(data) {
        assert!(TRUST.clone().revocation_lists(lists).verify(&ISSUED[2]).is_err());
    }
    let requests = Vec::from_iter(Request::load_each(data).into_iter().flatten().flatten());
    for issued in ROOT.issue_batch(&requests, Profile::Client, 1).unwrap().into_iter().flatten() {
        assert!(!issued.is_ca());
    }
    if let Ok(verified) =
        Message::load(data).and_then(|message| message.verify_attached(&TRUST)?.into_result())
    {
        assert_eq!(verified.into_content().unwrap(), model!("message.txt"));
    }
    if let Ok(payload) = DEVICE.verify(data) {
        assert_eq!(payload, include_bytes!("../../../samples/message.txt"));
    }
    drop(VerifyingKey::from_cose_key(data));
});
