//! `key inspect`.

use std::path::PathBuf;

use anyhow::Result;
use lattisign::Error;
use lattisign::keyfile::{Container, Encoding, Form, Kdf, KeyFileError, Quirk, Reader};
use lattisign_formats::words::escaped;
use serde_json::json;

use super::documents::Documents;
use super::other_families::{describe_compact, describe_log, describe_mlwr};
use super::readers::readers;
use crate::io::family::Family;
use crate::io::input::{self, is_dash};
use crate::keys::listing;
use crate::keys::load::{self, KeyHints};
use crate::keys::origin::{self, Origin};
use crate::ui::report::Outcome;
use crate::ui::terminal::{self, print};

#[derive(clap::Args)]
pub struct Args {
    /// A key, a JWK set or vault://NAME; certificates, requests or revocation lists; - for standard input
    file: PathBuf,
    /// Report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hints: KeyHints,
}

pub fn run(args: &Args) -> Result<Outcome> {
    input::at_most_one_dash([&args.file].into_iter().chain(&args.hints.passphrase_file))?;
    let is_whole = args.hints.kid.is_none();
    if is_whole && matches!(Origin::of(&args.file), Origin::Service(_)) {
        return listing::of_versions(&origin::remote(&args.file, None)?, args.json);
    }
    let bytes = load::bytes(&args.file, &args.hints)?;
    if is_whole && let Err(Error::KeyFile(KeyFileError::KidNeeded(_))) = Reader::new().read(&*bytes)
    {
        let files =
            Reader::new().read_all(&*bytes).map_err(|why| load::explain(&args.file, why))?;
        return listing::of_set(&files, args.json);
    }
    match Family::of(&args.file, &bytes).filter(|_| !is_dash(&args.file)) {
        Some(Family::Mlwr) => return describe_mlwr(&bytes)?.print(args.json),
        Some(Family::Compact) => return describe_compact(&args.file)?.print(args.json),
        Some(Family::Log) => return describe_log(&args.file, args.json),
        _ => {}
    }
    let documents = Documents::in_file(&bytes);
    if documents.stand_alone(&bytes) {
        return documents.print(args.json);
    }
    let file = load::parse(&args.file, &bytes, &args.hints)?;
    let public = file.verifying_key();
    let (form, holds) = match file.form() {
        Form::Seed => ("seed", "private key, as its seed"),
        Form::Expanded => ("expanded", "private key, expanded"),
        Form::Both => ("both", "private key, as both seed and expanded key"),
        Form::ExpandedAndPublic => {
            ("expanded-and-public", "private key, expanded, followed by its public key")
        }
        Form::Public => ("public", "public key"),
        _ => ("other", "key"),
    };
    let container = match file.container() {
        Container::Pkcs8 => "PKCS#8",
        Container::LegacyPkcs8 => "PKCS#8 from before RFC 9881",
        Container::Spki => "SubjectPublicKeyInfo",
        Container::Certificate => "X.509 certificate",
        Container::Jwk => "JWK",
        Container::CoseKey => "COSE_Key",
        _ => "raw",
    };
    let encoding = match file.encoding() {
        Encoding::Pem => "PEM",
        Encoding::Hex => "hex",
        Encoding::Base64 => "base64",
        Encoding::Json => "JSON",
        _ if file.container() == Container::Raw => "binary",
        _ if file.container() == Container::CoseKey => "CBOR",
        _ => "DER",
    };
    let kdf = file.kdf().map(|kdf| if kdf == Kdf::Scrypt { "scrypt" } else { "PBKDF2" });
    let algorithm = public.algorithm().name();
    let fingerprint = public.fingerprint();
    let readers = readers(&file, &bytes);
    let kid = file.kid().map(String::from).or_else(|| public.thumbprint().ok());

    let advice = file.quirk().filter(|quirk| *quirk != Quirk::NotForSignatures).map(|quirk| {
        let form = if form == "expanded-and-public" { "expanded" } else { form };
        format!(
            "Others refuse the file, since {quirk}: `lattisign key convert --to {form}` mends it"
        )
    });

    if args.json {
        let fields = json!({
            "algorithm": algorithm, "private": file.form() != Form::Public, "form": form, "container": container,
            "encoding": encoding, "kdf": kdf, "fingerprint": fingerprint, "kid": kid, "read_by": readers,
            "note": advice, "documents": documents.json(),
        });
        return print(&(terminal::json(&fields) + "\n")).map(|()| Outcome::Success);
    }
    let encrypted = kdf.map(|kdf| format!(", encrypted ({kdf})")).unwrap_or_default();
    let rows = [
        ("Holds", format!("{algorithm} {holds}")),
        ("Format", format!("{container}, {encoding}{encrypted}")),
        ("Fingerprint", fingerprint),
        ("JWK kid", kid.map_or("none".into(), |kid| escaped(kid.as_bytes()))),
        ("Read by", readers.join(", ")),
    ];
    let rows = rows.into_iter().chain(advice.map(|advice| ("Note", advice)));
    print(&rows.map(|(name, value)| format!("{name:<13}{value}\n")).collect::<String>())?;
    if !documents.is_empty() {
        print(&format!("\n{}", documents.text()))?;
    }
    Ok(Outcome::Success)
}
