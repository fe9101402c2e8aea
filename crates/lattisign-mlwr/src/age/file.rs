//! Encrypting and decrypting streams, through the `age` crate.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read, Write};

use age::armor::{self, ArmoredReadError, ArmoredReader, ArmoredWriter};
use age::{DecryptError, Decryptor, EncryptError, Encryptor};
use age_core::format::{self, FileKey};
use age_core::secrecy::ExposeSecret;
use lattisign_kernels::Wiped;

use super::header::{MAX_BLANK, TidyLines, WholeHeader};
use super::{Error, Identity, LABEL, MAX_KEYS, Recipient, Refusal, Stanza};

/// How an encrypted file is written. Decrypting tells them apart by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Raw bytes.
    Binary,
    /// ASCII armour, a third longer.
    Armor,
}

/// Encrypts `input` so that any one of the recipients can read it. Memory does not grow with the input.
pub fn encrypt(
    recipients: &[Recipient],
    format: Format,
    input: impl Read,
    output: impl Write,
) -> Result<(), Error> {
    check_count(recipients.len())?;
    let encryptor = Encryptor::with_recipients([&Recipients(recipients) as _].into_iter());
    let encryptor = encryptor.map_err(|error| match error {
        EncryptError::Io(error) => error.downcast().unwrap_or_else(Error::Write),
        other => Error::Write(io::Error::other(other)),
    })?;
    let format = match format {
        Format::Binary => armor::Format::Binary,
        Format::Armor => armor::Format::AsciiArmor,
    };
    let armored = ArmoredWriter::wrap_output(output, format);
    let mut sealed =
        armored.and_then(|output| encryptor.wrap_output(output)).map_err(Error::Write)?;
    copy(Source(input), &mut sealed)?;
    sealed
        .finish()
        .and_then(ArmoredWriter::finish)
        .and_then(|mut output| output.flush())
        .map_err(Error::Write)
}

/// Decrypts `input` with whichever identity fits. Memory does not grow with the input.
///
/// Each 64 KiB is authenticated before it is written. After an error, `output` may hold the start of
/// the plaintext: discard it. Anyone can encrypt to a public key, so this says nothing of the sender.
pub fn decrypt(
    identities: &[impl Borrow<Identity>],
    input: impl Read,
    mut output: impl Write,
) -> Result<(), Error> {
    check_count(identities.len())?;
    let identities = Identities(identities.iter().map(Borrow::borrow).collect());
    let mut input = BufReader::with_capacity(64 * 1024, Source(input));
    let file: Box<dyn BufRead> = match find_armor(&mut input).map_err(read_failure)? {
        true => Box::new(ArmoredReader::new(TidyLines::new(input))),
        false => Box::new(input),
    };
    let decryptor = Decryptor::new_buffered(WholeHeader::new(file)?).map_err(refusal)?;
    if decryptor.is_scrypt() {
        return Err(Refusal::Passphrase.into());
    }
    let opened = decryptor.decrypt([&identities as _].into_iter()).map_err(refusal)?;
    copy(opened, &mut output)?;
    output.flush().map_err(Error::Write)
}

fn check_count(keys: usize) -> Result<(), Error> {
    (1..=MAX_KEYS).contains(&keys).then_some(()).ok_or(Error::KeyCount)
}

/// Whether armour comes next, after the blank space that pasting may have put before it.
fn find_armor(input: &mut impl BufRead) -> io::Result<bool> {
    for skipped in 0..MAX_BLANK {
        match input.fill_buf()?.first() {
            Some(b'-') => return Ok(true),
            Some(c) if c.is_ascii_whitespace() => input.consume(1),
            _ if skipped == 0 => return Ok(false),
            _ => break,
        }
    }
    Err(io::Error::other(Error::from(Refusal::NotAge)))
}

fn copy(mut from: impl Read, to: &mut impl Write) -> Result<(), Error> {
    let mut buffer = Wiped::new(64 * 1024);
    loop {
        match from.read(&mut buffer).map_err(read_failure)? {
            0 => return Ok(()),
            len => to.write_all(&buffer[..len]).map_err(Error::Write)?,
        }
    }
}

/// Marks the input's own errors, so that a failing disk is not taken for a damaged file.
struct Source<R>(R);

impl<R: Read> Read for Source<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result.map_err(|error| io::Error::other(Error::Read(error))),
            }
        }
    }
}

pub(super) fn read_failure(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|error| match error.downcast::<ArmoredReadError>() {
        Ok(_) => Refusal::DamagedArmor.into(),
        Err(_) => Refusal::Altered.into(),
    })
}

fn refusal(error: DecryptError) -> Error {
    match error {
        DecryptError::Io(error) => read_failure(error),
        DecryptError::NoMatchingKeys => Refusal::OtherKey.into(),
        _ => Refusal::DamagedHeader.into(),
    }
}

/// Keeps the traits of `age`, which is below 1.0, out of our API.
struct Recipients<'a>(&'a [Recipient]);

impl age::Recipient for Recipients<'_> {
    fn wrap_file_key(
        &self,
        file_key: &FileKey,
    ) -> Result<(Vec<format::Stanza>, HashSet<String>), EncryptError> {
        let wrap = |recipient: &Recipient| {
            let Stanza { tag, args, body } =
                recipient.wrap(file_key.expose_secret()).map_err(io::Error::other)?;
            Ok(format::Stanza { tag, args, body })
        };
        Ok((self.0.iter().map(wrap).collect::<io::Result<_>>()?, [LABEL.into()].into()))
    }
}

/// As [`Recipients`].
struct Identities<'a>(Vec<&'a Identity>);

impl age::Identity for Identities<'_> {
    fn unwrap_stanza(&self, stanza: &format::Stanza) -> Option<Result<FileKey, DecryptError>> {
        let tag = stanza.tag.clone();
        let args = stanza.args.clone();
        let body = stanza.body.clone();
        let stanza = Stanza { tag, args, body };
        let opened = self.0.iter().find_map(|identity| identity.unwrap(&stanza).transpose())?;
        let file_key =
            opened.map(|opened| FileKey::init_with_mut(|key| key.copy_from_slice(&opened)));
        Some(file_key.map_err(|_| DecryptError::InvalidHeader))
    }
}
