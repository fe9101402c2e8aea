//! Which other tools read a key file.

use lattisign::keyfile::{Container, Encoding, Form, Kdf, KeyFile};

/// The tools that read a file of this form as it is.
pub fn readers(file: &KeyFile, bytes: &[u8]) -> Vec<&'static str> {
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
