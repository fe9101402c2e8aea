//! `key inspect`.

use anyhow::Result;
use lattisign::keyfile::{Container, Encoding, Form, Kdf, KeyFile, Quirk};
use serde_json::json;

use crate::args::key::Inspect;
use crate::commands::{compact, mlwr};
use crate::family::Family;
use crate::output::print;
use crate::terminal::{self, escaped};
use crate::{Outcome, input, keys};

pub fn inspect(args: &Inspect) -> Result<Outcome> {
    input::at_most_one_dash([&args.file].into_iter().chain(&args.hints.passphrase_file))?;
    let bytes = keys::read(&args.file)?;
    match Family::of(&args.file, &bytes).filter(|_| !input::is_dash(&args.file)) {
        Some(Family::Mlwr) => return mlwr::describe(&bytes)?.print(args.json),
        Some(Family::Compact) => return compact::describe(&args.file)?.print(args.json),
        _ => {}
    }
    let file = keys::parse(&args.file, &bytes, &args.hints)?;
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
        _ => "raw",
    };
    let encoding = match file.encoding() {
        Encoding::Pem => "PEM",
        Encoding::Hex => "hex",
        Encoding::Base64 => "base64",
        Encoding::Json => "JSON",
        _ if file.container() == Container::Raw => "binary",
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
            "note": advice,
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
    Ok(Outcome::Success)
}

/// What `key inspect` says of a research scheme's file.
pub struct Description {
    pub algorithm: String,
    pub holds: &'static str,
    pub is_secret: bool,
    pub fingerprints: Vec<String>,
    pub command: &'static str,
}

impl Description {
    fn print(self, json: bool) -> Result<Outcome> {
        let Self { algorithm, holds, is_secret, fingerprints, command } = self;
        let fields = json!({ "algorithm": algorithm, "private": is_secret, "fingerprints": fingerprints, "read_by": [command] });
        let keys: String = fingerprints.iter().map(|one| format!("Fingerprint  {one}\n")).collect();
        let text = format!(
            "Holds        {algorithm} {holds} (experimental)\n{keys}Read by      {command}\n"
        );
        print(&if json { terminal::json(&fields) + "\n" } else { text }).map(|()| Outcome::Success)
    }
}

/// The tools that read a file of this form as it is.
fn readers(file: &KeyFile, bytes: &[u8]) -> Vec<&'static str> {
    const OPENSSL: &str = "OpenSSL 3.5+";
    const PYTHON: &str = "Python cryptography";
    const JAVA: &str = "OpenJDK 25";
    let is_tidy = match file.encoding() {
        Encoding::Pem => is_strict_pem(bytes),
        Encoding::Json => {
            bytes.trim_ascii().starts_with(b"{") && bytes.trim_ascii().ends_with(b"}")
        }
        encoding => encoding == Encoding::Binary,
    };
    let others: &[_] = match (file.container(), file.form()) {
        _ if !file.verifying_key().algorithm().is_ml_dsa() => &[],
        _ if !is_tidy || file.quirk().is_some() => &[],
        (Container::Pkcs8, Form::Seed) => &[OPENSSL, PYTHON],
        (Container::Pkcs8, Form::Expanded) if file.kdf() != Some(Kdf::Scrypt) => &[OPENSSL, JAVA],
        (Container::Pkcs8 | Container::LegacyPkcs8, _) => &[OPENSSL],
        (Container::Spki | Container::Certificate, _) => &[OPENSSL, PYTHON, JAVA],
        (Container::Jwk, _) => &["jwcrypto"],
        (Container::Raw, Form::Seed | Form::Public) => &[PYTHON],
        _ => &[],
    };
    [&["lattisign"], others].concat()
}

/// Whether there is a block as stricter readers want it: a standard label on a line of its own, and
/// then padded standard base64 with no blank line.
fn is_strict_pem(file: &[u8]) -> bool {
    const LABELS: [&str; 4] = ["PRIVATE KEY", "ENCRYPTED PRIVATE KEY", "PUBLIC KEY", "CERTIFICATE"];
    let text = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    let openings = LABELS.map(|label| format!("-----BEGIN {label}-----").into_bytes());
    let lines = text.split(|&c| c == b'\n').map(<[u8]>::trim_ascii_end);
    let mut digits = 0;
    for line in lines.skip_while(|line| !openings.iter().any(|opening| opening == line)).skip(1) {
        if line.starts_with(b"-----END ") {
            return digits % 4 == 0;
        }
        if line.is_empty() || memchr::memchr3(b'-', b'_', b' ', line).is_some() {
            break;
        }
        digits += line.len();
    }
    false
}
