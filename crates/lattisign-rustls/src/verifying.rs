//! Verifying certificates and handshakes. Both use pure ML-DSA with the empty context.

use lattisign::{Algorithm, VerifyingKey};
use rustls::SignatureScheme;
use rustls::pki_types::{
    AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm, alg_id,
};

/// ML-DSA-44, for a verifier that is built by hand.
pub static ML_DSA_44: &dyn SignatureVerificationAlgorithm =
    &Level(Algorithm::MlDsa44, alg_id::ML_DSA_44);
/// ML-DSA-65, likewise.
pub static ML_DSA_65: &dyn SignatureVerificationAlgorithm =
    &Level(Algorithm::MlDsa65, alg_id::ML_DSA_65);
/// ML-DSA-87, likewise.
pub static ML_DSA_87: &dyn SignatureVerificationAlgorithm =
    &Level(Algorithm::MlDsa87, alg_id::ML_DSA_87);

/// In the order of [`Algorithm::ML_DSA`].
pub(crate) static SCHEMES: [(SignatureScheme, &[&dyn SignatureVerificationAlgorithm]); 3] = [
    (SignatureScheme::ML_DSA_44, &[ML_DSA_44]),
    (SignatureScheme::ML_DSA_65, &[ML_DSA_65]),
    (SignatureScheme::ML_DSA_87, &[ML_DSA_87]),
];

#[derive(Debug)]
struct Level(Algorithm, AlgorithmIdentifier);

impl SignatureVerificationAlgorithm for Level {
    fn verify_signature(
        &self,
        public_key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        VerifyingKey::from_bytes(self.0, public_key)
            .and_then(|key| key.verify(message, signature))
            .map_err(|_| InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.1
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.1
    }
}
