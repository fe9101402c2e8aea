//! `key inspect` and `key convert`.

use std::path::Path;

use anyhow::{Result, ensure};
use lattisign::keyfile::{Container, Encoding, Form, Kdf, KeyFile, MAX_FILE_LEN};
use lattisign::{Error, Zeroizing};
use serde_json::json;

use crate::args::{Convert, Inspect, Target};
use crate::family::Family;
use crate::output::{Output, print};
use crate::overwrite::{is_same_file, require_vacant};
use crate::staging::Access;
use crate::terminal::{self, escaped, note, shown};
use crate::{Outcome, input, keys};

pub fn inspect(args: &Inspect) -> Result<Outcome> {
    input::at_most_one_dash([&args.file].into_iter().chain(&args.hints.passphrase_file))?;
    let bytes = input::read_secret(&args.file, MAX_FILE_LEN)?;
    match Family::of(&args.file, &bytes).filter(|_| !input::is_dash(&args.file)) {
        Some(Family::Mlwr) => return super::mlwr::describe(&bytes)?.print(args.json),
        Some(Family::Compact) => return super::compact::describe(&args.file)?.print(args.json),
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
    let (algorithm, fingerprint, readers) =
        (public.algorithm().name(), public.fingerprint(), readers(&file, &bytes));
    let kid = file.kid().map(String::from).or_else(|| public.thumbprint().ok());

    if args.json {
        let fields = json!({
            "algorithm": algorithm, "private": file.form() != Form::Public, "form": form, "container": container,
            "encoding": encoding, "kdf": kdf, "fingerprint": fingerprint, "kid": kid, "read_by": readers,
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
    print(&rows.map(|(name, value)| format!("{name:<13}{value}\n")).concat())?;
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
        Encoding::Pem => bytes.split(|&c| c == b'\n').any(|line| line.starts_with(b"-----END ")),
        Encoding::Json => {
            bytes.trim_ascii().starts_with(b"{") && bytes.trim_ascii().ends_with(b"}")
        }
        encoding => encoding == Encoding::Binary,
    };
    let others: &[_] = match (file.container(), file.form()) {
        _ if !file.verifying_key().algorithm().is_ml_dsa() => &[],
        _ if !is_tidy => &[],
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

pub fn convert(args: &Convert) -> Result<Outcome> {
    input::at_most_one_dash(
        [&args.file]
            .into_iter()
            .chain(&args.hints.passphrase_file)
            .chain(&args.new_passphrase_file),
    )?;
    let is_pkcs8 = matches!(args.to, Target::Seed | Target::Expanded | Target::Both);
    let is_private = is_pkcs8 || args.to == Target::Jwk;
    let encrypts = args.encryption.encrypt || args.new_passphrase_file.is_some();
    ensure!(is_pkcs8 || !encrypts, "only seed, expanded and both can be encrypted");
    ensure!(is_pkcs8 || args.to == Target::Public || !args.der, "a JWK has no DER form");
    let file = keys::load(&args.file, &args.hints)?;
    let target = args.output.as_deref().unwrap_or(Path::new("-"));
    let loses_secret = file
        .signing_key()
        .is_ok_and(|key| !is_private || (key.seed().is_some() && args.to == Target::Expanded));
    ensure!(
        !(loses_secret && is_same_file(&args.file, target)),
        "{} would lose its private key or its seed: write the result elsewhere",
        shown(&args.file),
    );
    require_vacant(target, args.force)?;
    let is_exposed = is_private && !encrypts;
    ensure!(
        !(is_exposed && file.kdf().is_none() && args.hints.passphrase_file.is_some()),
        "{} is not encrypted, and --passphrase-file only decrypts: to encrypt, use --new-passphrase-file",
        shown(&args.file),
    );
    let encryption = keys::new_passphrase(args.new_passphrase_file.as_deref(), &args.encryption)?;
    let encryption = encryption.as_ref().map(|(passphrase, kdf)| (&passphrase[..], *kdf));
    let bytes =
        encode(&file, args, encryption).map_err(|error| keys::explain(&args.file, error))?;

    let mut output = Output::create(
        args.output.as_deref(),
        if is_private { Access::Private } else { Access::Shared },
    )?;
    let unfit = if args.der { "DER" } else { "a private key" };
    ensure!(
        !(output.is_terminal() && (is_exposed || args.der)),
        "{unfit} is not for a terminal: add -o FILE"
    );
    output.write(&bytes)?;
    output.finish_durably(args.force)?;
    if is_exposed && file.kdf().is_some() {
        note("The result is not encrypted. To encrypt it, add --encrypt or --new-passphrase-file.");
    }
    Ok(Outcome::Success)
}

fn encode(
    file: &KeyFile,
    args: &Convert,
    encryption: Option<(&[u8], Kdf)>,
) -> Result<Zeroizing<Vec<u8>>, Error> {
    let line = |text: &str| Zeroizing::new([text.trim_end().as_bytes(), b"\n"].concat());
    let form = match args.to {
        Target::Public if args.der => return Ok(file.verifying_key().to_der()?.into()),
        Target::Public => return Ok(line(&file.verifying_key().to_pem()?)),
        Target::PublicJwk => return Ok(line(&file.verifying_key().to_jwk()?)),
        Target::Jwk => return Ok(line(&file.signing_key()?.to_jwk()?)),
        Target::Seed => Form::Seed,
        Target::Expanded => Form::Expanded,
        Target::Both => Form::Both,
    };
    let key = file.signing_key()?;
    let writer = encryption
        .into_iter()
        .fold(key.export().form(form), |writer, (passphrase, kdf)| writer.encrypt(passphrase, kdf));
    if args.der { writer.to_der() } else { Ok(line(&writer.to_pem()?)) }
}
