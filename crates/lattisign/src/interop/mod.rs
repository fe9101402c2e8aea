//! RustCrypto's traits, so that generic code takes our keys. They mean pure ML-DSA with an empty context.

#[cfg(feature = "signature-3")]
mod signature_3 {
    use alloc::vec::Vec;

    use signature::rand_core::TryCryptoRng;
    use signature::{Error, Keypair, RandomizedSigner, SignatureEncoding, Signer, Verifier};
    use zeroize::Zeroizing;

    use crate::{Signature, SigningKey, VerifyingKey};

    impl SignatureEncoding for Signature {
        type Repr = Vec<u8>;
    }

    impl Keypair for SigningKey {
        type VerifyingKey = VerifyingKey;

        fn verifying_key(&self) -> VerifyingKey {
            SigningKey::verifying_key(self)
        }
    }

    /// Hedged, as [`SigningKey::sign`] is.
    impl Signer<Signature> for SigningKey {
        fn try_sign(&self, message: &[u8]) -> Result<Signature, Error> {
            SigningKey::sign(self, message).map_err(Error::from_source)
        }
    }

    impl RandomizedSigner<Signature> for SigningKey {
        fn try_sign_with_rng<R: TryCryptoRng + ?Sized>(
            &self,
            rng: &mut R,
            message: &[u8],
        ) -> Result<Signature, Error> {
            let mut rnd = Zeroizing::new([0; 32]);
            rng.try_fill_bytes(&mut *rnd).map_err(|_| Error::new())?;
            let signer = self.signing().rng(|bytes| {
                bytes.copy_from_slice(&*rnd);
                Ok::<_, Error>(())
            });
            signer.sign(message).map_err(Error::from_source)
        }
    }

    impl Verifier<Signature> for VerifyingKey {
        fn verify(&self, message: &[u8], signature: &Signature) -> Result<(), Error> {
            VerifyingKey::verify(self, message, signature).map_err(Error::from_source)
        }
    }
}

#[cfg(feature = "pkcs8-0-11")]
mod pkcs8_0_11 {
    use pkcs8::der::asn1::BitString;
    use pkcs8::spki::{
        self, AlgorithmIdentifierOwned, DynSignatureAlgorithmIdentifier, SignatureBitStringEncoding,
    };
    use pkcs8::{
        Document, EncodePrivateKey, EncodePublicKey, KeyError, PrivateKeyInfoRef, SecretDocument,
        SubjectPublicKeyInfoRef,
    };

    use crate::keyfile::{Container, identifier, private_key, public_key};
    use crate::{Signature, SigningKey, VerifyingKey};

    /// This gives `DecodePrivateKey`. [`SigningKey::load`] has the clearer errors.
    impl TryFrom<PrivateKeyInfoRef<'_>> for SigningKey {
        type Error = pkcs8::Error;

        fn try_from(info: PrivateKeyInfoRef<'_>) -> pkcs8::Result<Self> {
            Ok(private_key(&info)
                .and_then(|file| file.signing_key())
                .map_err(|_| KeyError::Invalid)?)
        }
    }

    /// This gives `DecodePublicKey`. [`VerifyingKey::load`] has the clearer errors.
    impl TryFrom<SubjectPublicKeyInfoRef<'_>> for VerifyingKey {
        type Error = spki::Error;

        fn try_from(info: SubjectPublicKeyInfoRef<'_>) -> spki::Result<Self> {
            Ok(public_key(&info, Container::Spki)
                .map_err(|_| spki::Error::KeyMalformed)?
                .verifying_key())
        }
    }

    impl EncodePrivateKey for SigningKey {
        fn to_pkcs8_der(&self) -> pkcs8::Result<SecretDocument> {
            Ok(self.export().to_der().map_err(|_| KeyError::Invalid)?.as_slice().try_into()?)
        }
    }

    impl EncodePublicKey for VerifyingKey {
        fn to_public_key_der(&self) -> spki::Result<Document> {
            Ok(self.to_der().map_err(|_| spki::Error::KeyMalformed)?.try_into()?)
        }
    }

    impl DynSignatureAlgorithmIdentifier for VerifyingKey {
        fn signature_algorithm_identifier(&self) -> spki::Result<AlgorithmIdentifierOwned> {
            let oid = identifier(self.algorithm()).map_err(|_| spki::Error::KeyMalformed)?.oid;
            Ok(AlgorithmIdentifierOwned { oid, parameters: None })
        }
    }

    impl DynSignatureAlgorithmIdentifier for SigningKey {
        fn signature_algorithm_identifier(&self) -> spki::Result<AlgorithmIdentifierOwned> {
            self.verifying_key().signature_algorithm_identifier()
        }
    }

    impl SignatureBitStringEncoding for Signature {
        fn to_bitstring(&self) -> pkcs8::der::Result<BitString> {
            BitString::from_bytes(self)
        }
    }
}
