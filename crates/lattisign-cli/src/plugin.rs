//! `age-plugin-lattisign`: the age client's plugin protocol, around the library's stanzas.

use std::collections::{HashMap, HashSet};
use std::io;

use age_core::format::{FileKey, Stanza};
use age_core::secrecy::ExposeSecret;
use age_plugin::identity::{self, IdentityPluginV1};
use age_plugin::recipient::{self, RecipientPluginV1};
use age_plugin::{Callbacks, PluginHandler};
use anyhow::{Context, Result};
use clap::Parser;
use lattisign_mlwr::age::{self, Identity, LABEL, Recipient};

use crate::Outcome;
use crate::args::mlwr::WARNING;

/// Lets the age client use the keys that `lattisign mlwr keygen` makes
///
/// Keep this program on PATH, and age 1.2 or later starts it by itself, as in `age -R my.pub` and
/// `age -d -i my.key`. age 1.1 can only decrypt.
#[derive(Parser)]
#[command(name = "age-plugin-lattisign", version, max_term_width = 100)]
#[command(arg_required_else_help = true, after_help = WARNING)]
pub struct Cli {
    /// The protocol that the client speaks
    #[arg(long, value_name = "NAME", value_parser = ["recipient-v1", "identity-v1"])]
    age_plugin: String,
}

pub fn run(cli: Cli) -> Result<Outcome> {
    age_plugin::run_state_machine(&cli.age_plugin, Plugin).context("the age client broke off")?;
    Ok(Outcome::Success)
}

struct Plugin;

impl PluginHandler for Plugin {
    type RecipientV1 = Wrapper;
    type IdentityV1 = Unwrapper;

    fn recipient_v1(self) -> io::Result<Wrapper> {
        Ok(Wrapper(Vec::new()))
    }

    fn identity_v1(self) -> io::Result<Unwrapper> {
        Ok(Unwrapper(Vec::new()))
    }
}

/// Adds a key that the client addressed to `plugin`, or says why not.
fn add<K>(keys: &mut Vec<K>, plugin: &str, key: Result<K, age::Error>) -> Result<(), String> {
    if !plugin.eq_ignore_ascii_case("lattisign") {
        return Err(age::Error::WrongKey("another plugin's key").to_string());
    }
    if keys.len() == age::MAX_KEYS {
        return Err(age::Error::KeyCount.to_string());
    }
    key.map(|key| keys.push(key)).map_err(|error| error.to_string())
}

struct Wrapper(Vec<Recipient>);

impl RecipientPluginV1 for Wrapper {
    fn add_recipient(
        &mut self,
        index: usize,
        plugin: &str,
        bytes: &[u8],
    ) -> Result<(), recipient::Error> {
        add(&mut self.0, plugin, Recipient::from_bytes(bytes))
            .map_err(|message| recipient::Error::Recipient { index, message })
    }

    fn add_identity(
        &mut self,
        index: usize,
        plugin: &str,
        bytes: &[u8],
    ) -> Result<(), recipient::Error> {
        add(&mut self.0, plugin, Identity::from_bytes(bytes).map(|identity| identity.recipient()))
            .map_err(|message| recipient::Error::Identity { index, message })
    }

    fn labels(&mut self) -> HashSet<String> {
        [LABEL.into()].into()
    }

    fn wrap_file_keys(
        &mut self,
        file_keys: Vec<FileKey>,
        _: impl Callbacks<recipient::Error>,
    ) -> io::Result<Result<Vec<Vec<Stanza>>, Vec<recipient::Error>>> {
        let wrap = |recipient: &Recipient, file_key: &FileKey| match recipient
            .wrap(file_key.expose_secret())
        {
            Ok(age::Stanza { tag, args, body }) => Ok(Stanza { tag, args, body }),
            Err(error) => Err(vec![recipient::Error::Internal { message: error.to_string() }]),
        };
        let header = |file_key| self.0.iter().map(|recipient| wrap(recipient, file_key)).collect();
        Ok(file_keys.iter().map(header).collect())
    }
}

struct Unwrapper(Vec<Identity>);

impl Unwrapper {
    /// Nothing if no stanza is for us.
    fn open(
        &self,
        file_index: usize,
        header: Vec<Stanza>,
    ) -> Option<Result<FileKey, Vec<identity::Error>>> {
        header.into_iter().enumerate().find_map(|(stanza_index, Stanza { tag, args, body })| {
            let stanza = age::Stanza { tag, args, body };
            match self.0.iter().find_map(|identity| identity.unwrap(&stanza).transpose())? {
                Ok(opened) => Some(Ok(FileKey::init_with_mut(|key| *key = *opened))),
                Err(error) => {
                    let message = error.to_string();
                    Some(Err(vec![identity::Error::Stanza { file_index, stanza_index, message }]))
                }
            }
        })
    }
}

impl IdentityPluginV1 for Unwrapper {
    fn add_identity(
        &mut self,
        index: usize,
        plugin: &str,
        bytes: &[u8],
    ) -> Result<(), identity::Error> {
        add(&mut self.0, plugin, Identity::from_bytes(bytes))
            .map_err(|message| identity::Error::Identity { index, message })
    }

    fn unwrap_file_keys(
        &mut self,
        files: Vec<Vec<Stanza>>,
        _: impl Callbacks<identity::Error>,
    ) -> io::Result<HashMap<usize, Result<FileKey, Vec<identity::Error>>>> {
        let open = |(index, header)| Some((index, self.open(index, header)?));
        Ok(files.into_iter().enumerate().filter_map(open).collect())
    }
}
