//! Where the Transit routes are, under `/v1/`.

use std::fmt;
use std::str::FromStr;

/// Vault keeps these for itself, and clients expect its own routes there.
const RESERVED: [&str; 5] = ["audit", "auth", "cubbyhole", "identity", "sys"];

/// A path such as `transit` or `team/release`, with no slash at either end.
#[derive(Clone)]
pub struct Mount(String);

impl Default for Mount {
    fn default() -> Self {
        Self("transit".into())
    }
}

impl FromStr for Mount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let path = text.trim_matches('/');
        // Clients drop the parts `.` and `..`, and differ in how they escape other characters.
        let is_plain = |part: &str| {
            !matches!(part, "" | "." | "..")
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
        };
        if !path.split('/').all(is_plain) {
            return Err("a mount is one or more names with a slash between each two, \
                made of ASCII letters, digits, underscores, hyphens and dots"
                .into());
        }
        match RESERVED.into_iter().find(|&reserved| path.split('/').next() == Some(reserved)) {
            Some(reserved) => Err(format!("{reserved}/ is reserved for Vault's own routes")),
            None => Ok(Self(path.into())),
        }
    }
}

impl fmt::Display for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
