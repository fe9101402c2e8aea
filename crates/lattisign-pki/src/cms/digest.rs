//! The digests of content.

use std::io::Read;

use lattisign::{Algorithm, Prehash};

use super::ber::{self, Element, OID, SEQUENCE};
use crate::error::{ErrorKind, Result, require};

/// The one that we write.
pub const OURS: Prehash = Prehash::Sha512;

/// RFC 9882, section 3.3.
const KNOWN: [Prehash; 8] = [
    Prehash::Sha256,
    Prehash::Sha384,
    Prehash::Sha512,
    Prehash::Sha3_256,
    Prehash::Sha3_384,
    Prehash::Sha3_512,
    Prehash::Shake128,
    Prehash::Shake256,
];

const NULL: &[u8] = &[5, 0];

pub fn identifier(hash: Prehash) -> Vec<u8> {
    ber::wrap(SEQUENCE, &[&hash.oid()])
}

pub fn of_identifier(identifier: Element) -> Result<Prehash> {
    let mut fields = identifier.inside();
    let oid = fields.expect(OID)?;
    let known = KNOWN.into_iter().find(|hash| hash.oid() == oid.whole);
    let known = known.filter(|_| matches!(fields.0, [] | NULL));
    known.ok_or(ErrorKind::Untrusted.because("its digest is too weak, or is not known"))
}

/// A collision must be as hard to find as a forgery.
pub fn require_strength(hash: Prehash, level: Algorithm) -> Result<()> {
    let least = match level {
        Algorithm::MlDsa44 => 32,
        Algorithm::MlDsa65 => 48,
        _ => 64,
    };
    require!(hash.digest_len() >= least, Untrusted, "its digest, {hash}, is too weak for {level}");
    Ok(())
}

pub fn drain(content: impl Read, mut consume: impl FnMut(&[u8])) -> Result<()> {
    let read = lattisign_files::read_pieces(content, |piece| {
        consume(piece);
        Ok(())
    });
    read.map_err(|why| {
        ErrorKind::Environment.because(format_args!("cannot read the content: {why}"))
    })
}

pub struct Digester(Prehash, Box<dyn lattisign::Running>);

impl Digester {
    pub fn new(hash: Prehash) -> Self {
        Self(hash, hash.start())
    }

    pub fn update(&mut self, piece: &[u8]) {
        self.1.update(piece);
    }

    pub fn finish(self) -> Vec<u8> {
        let mut digest = vec![0; self.0.digest_len()];
        self.1.finish(&mut digest);
        digest
    }
}
