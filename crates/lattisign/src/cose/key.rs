//! COSE_Key.

use alloc::vec::Vec;

use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::cbor::{self, Fault, Label, Map, require};
use crate::{Algorithm, Error, SigningKey, VerifyingKey};

const KTY: i64 = 1;
const KID: i64 = 2;
const ALG: i64 = 3;
const KEY_OPS: i64 = 4;
const PUBLIC: i64 = -1;
const SEED: i64 = -2;

/// The key type: "algorithm key pair".
const AKP: i64 = 7;
const SIGN: Label = Label::Number(1);
const VERIFY: Label = Label::Number(2);

/// For the labels, the `kid` and the seed.
const ROOM_BESIDE_PUBLIC: usize = 128;

impl VerifyingKey {
    /// As a COSE_Key, whose `kid` is its thumbprint (RFC 9679).
    pub fn to_cose_key(&self) -> Result<Vec<u8>, Error> {
        write(self, Some(&thumbprint(self)?), None)
    }

    /// From a public or a private COSE_Key.
    pub fn from_cose_key(bytes: &[u8]) -> Result<Self, Error> {
        Ok(Key::read(bytes)?.public)
    }
}

impl SigningKey {
    /// As a COSE_Key, which holds the seed.
    pub fn to_cose_key(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let public = self.verifying_key();
        let seed =
            self.seed().ok_or(Error::CoseKey("it needs a seed, and this key came expanded"))?;
        write(&public, Some(&thumbprint(&public)?), Some(seed)).map(Zeroizing::new)
    }
}

pub(super) fn thumbprint(key: &VerifyingKey) -> Result<[u8; 32], Error> {
    Ok(Sha256::digest(write(key, None, None)?).into())
}

/// The labels are in the order of their encodings.
fn write(key: &VerifyingKey, kid: Option<&[u8]>, seed: Option<&[u8]>) -> Result<Vec<u8>, Error> {
    let alg = cbor::alg(key.algorithm())?;
    Ok(cbor::write(key.as_bytes().len() + ROOM_BESIDE_PUBLIC, |out| {
        out.map(3 + u64::from(kid.is_some()) + u64::from(seed.is_some()))?;
        out.i64(KTY)?.i64(AKP)?;
        if let Some(kid) = kid {
            out.i64(KID)?.bytes(kid)?;
        }
        out.i64(ALG)?.i64(alg)?;
        out.i64(PUBLIC)?.bytes(key.as_bytes())?;
        if let Some(seed) = seed {
            out.i64(SEED)?.bytes(seed)?;
        }
        Ok(())
    }))
}

#[cfg_attr(
    not(feature = "keyfile"),
    expect(dead_code, reason = "only key files give a private key")
)]
pub(crate) struct Key {
    pub public: VerifyingKey,
    pub private: Option<SigningKey>,
    pub may_sign: bool,
}

impl Key {
    /// A map of three or more entries, whose first label is a small number.
    #[cfg(feature = "keyfile")]
    pub fn is_start(bytes: &[u8]) -> bool {
        matches!(bytes, [0xa3..=0xb7 | 0xbf, 1..=5 | 0x20..=0x23, ..])
    }

    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let fields = Fields::read(bytes).map_err(|Fault(why)| Error::CoseKey(why))?;
        let public = VerifyingKey::from_bytes(fields.algorithm, fields.public)?;
        let expand = |seed| SigningKey::from_seed(fields.algorithm, seed);
        let private = fields.seed.map(expand).transpose()?;
        if private.as_ref().is_some_and(|private| private.verifying_key() != public) {
            return Err(Error::DamagedKey("its seed does not give its public key"));
        }
        Ok(Self { public, private, may_sign: fields.may_sign })
    }
}

struct Fields<'a> {
    algorithm: Algorithm,
    public: &'a [u8],
    seed: Option<&'a [u8]>,
    may_sign: bool,
}

impl<'a> Fields<'a> {
    fn read(bytes: &'a [u8]) -> Result<Self, Fault> {
        let map = Map::read_whole(bytes)?;
        let kind = map.get(KTY).and_then(|mut kind| kind.i64().ok());
        require(kind == Some(AKP), "its kty is not that of ML-DSA's keys")?;
        let operations = map.get(KEY_OPS).map(Label::read_list).transpose()?;
        let allows = |wanted| operations.as_ref().is_none_or(|listed| listed.contains(&wanted));
        let seed = map.get(SEED).map(|mut seed| seed.bytes()).transpose()?;
        let may_sign = seed.is_some() && allows(SIGN);
        require(may_sign || allows(VERIFY), "its key_ops do not allow its use for signatures")?;
        Ok(Self {
            algorithm: cbor::algorithm(map.get(ALG).ok_or(Fault("it has no alg"))?)?,
            public: map.get(PUBLIC).ok_or(Fault("it has no public key"))?.bytes()?,
            seed,
            may_sign,
        })
    }
}
