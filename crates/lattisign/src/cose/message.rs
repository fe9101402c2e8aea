//! COSE_Sign1, and the bytes that its signature covers.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use minicbor::Decoder;
use minicbor::data::{Tag, Type};

use super::cbor::{self, Fault, Label, Map, require};
use crate::Algorithm;

const SIGN1: Tag = Tag::new(18);
/// That tag, and the header of an array of four.
pub const MESSAGE_START: [u8; 2] = [0xd2, 0x84];
const NOT_SIGN1: &str = "it is not a COSE_Sign1";

const ALG: i64 = 1;
const CRIT: i64 = 2;
const KID: i64 = 4;

/// For the headers of a message's few fields.
const FRAMING: usize = 64;

pub struct Message<'a> {
    pub protected: Cow<'a, [u8]>,
    pub algorithm: Algorithm,
    /// Nothing if it is detached.
    pub payload: Option<Cow<'a, [u8]>>,
    pub signature: Cow<'a, [u8]>,
}

impl<'a> Message<'a> {
    /// With its tag or without.
    pub fn read(bytes: &'a [u8]) -> Result<Self, Fault> {
        let mut decoder = Decoder::new(bytes);
        if decoder.datatype()? == Type::Tag {
            require(decoder.tag()? == SIGN1, NOT_SIGN1)?;
        }
        let len = decoder.array().or(Err(Fault(NOT_SIGN1)))?;
        require(len.is_none_or(|len| len == 4), NOT_SIGN1)?;
        let protected = cbor::bytes(&mut decoder)?;
        let unprotected = Map::read(&mut decoder)?;
        let payload = match decoder.datatype()? {
            Type::Null => decoder.null().map(|()| None)?,
            _ => Some(cbor::bytes(&mut decoder)?),
        };
        let signature = cbor::bytes(&mut decoder)?;
        require(!cbor::has_more(&mut decoder, len, 4)?, NOT_SIGN1)?;
        cbor::finish(&decoder)?;
        let algorithm = check_headers(&protected, &unprotected)?;
        Ok(Self { protected, algorithm, payload, signature })
    }

    pub fn write(protected: &[u8], payload: Option<&[u8]>, signature: &[u8]) -> Vec<u8> {
        let room = protected.len() + payload.map_or(0, <[u8]>::len) + signature.len() + FRAMING;
        cbor::write(room, |out| {
            out.tag(SIGN1)?.array(4)?.bytes(protected)?.map(0)?;
            match payload {
                Some(payload) => out.bytes(payload)?,
                None => out.null()?,
            };
            out.bytes(signature)?.ok()
        })
    }
}

fn check_headers(protected: &[u8], unprotected: &Map) -> Result<Algorithm, Fault> {
    let protected = if protected.is_empty() { Map::default() } else { Map::read_whole(protected)? };
    require(!protected.overlaps(unprotected), "a label is in both of its headers")?;
    require(unprotected.get(CRIT).is_none(), "its crit is not protected")?;
    if let Some(critical) = protected.get(CRIT).map(Label::read_list).transpose()? {
        let is_known = |label: &Label| matches!(label, Label::Number(ALG | KID));
        let is_understood = !critical.is_empty() && critical.iter().all(is_known);
        require(is_understood, "its crit names a parameter that is not understood")?;
    }
    cbor::algorithm(protected.get(ALG).ok_or(Fault("it has no protected alg"))?)
}

pub fn protected_header(alg: i64, kid: &[u8]) -> Vec<u8> {
    cbor::write(FRAMING, |out| out.map(2)?.i64(ALG)?.i64(alg)?.i64(KID)?.bytes(kid)?.ok())
}

/// The Sig_structure (RFC 9052, section 4.4).
pub fn to_be_signed(protected: &[u8], external: &[u8], payload: &[u8]) -> Vec<u8> {
    cbor::write(protected.len() + external.len() + payload.len() + FRAMING, |out| {
        out.array(4)?.str("Signature1")?.bytes(protected)?.bytes(external)?.bytes(payload)?.ok()
    })
}
