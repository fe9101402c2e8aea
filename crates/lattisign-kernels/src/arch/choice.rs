//! The back end that the user asked for.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use std::sync::LazyLock;

use crate::{Backend, same_name};

/// `LATTISIGN_BACKEND` names no back end that this CPU can run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadChoice(String);

impl fmt::Display for BadChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(name) = self;
        let problem = match Backend::NAMES.iter().any(|known| same_name(known, name)) {
            true => "this CPU cannot run; it",
            false => "is no back end; this CPU",
        };
        let available = Backend::available().map(Backend::name).collect::<Vec<_>>().join(", ");
        write!(f, "LATTISIGN_BACKEND is {name:?}, which {problem} can run: {available}")
    }
}

impl Backend {
    /// The fastest back end, unless `LATTISIGN_BACKEND` names another. The variable is read once.
    pub fn chosen() -> Result<Self, BadChoice> {
        static CHOSEN: LazyLock<Result<Backend, BadChoice>> = LazyLock::new(|| {
            let name = std::env::var_os("LATTISIGN_BACKEND").unwrap_or_default();
            match name.to_string_lossy().trim() {
                "" => Ok(Backend::fastest()),
                name => Backend::available()
                    .find(|backend| same_name(backend.name(), name))
                    .ok_or_else(|| BadChoice(name.into())),
            }
        });
        CHOSEN.clone()
    }
}
