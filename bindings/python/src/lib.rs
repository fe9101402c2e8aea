//! `lattisign._native`. The modules under `lattisign/` give its items their public names.

#![forbid(unsafe_code)]

mod age;
mod arguments;
mod arrow;
mod batch;
mod cms;
mod column;
mod compact;
mod cose;
mod errors;
mod hasher;
mod jws;
mod jwt;
mod key_file;
mod key_set;
mod lines;
mod log;
mod manifest;
mod mlwr;
mod multi_key;
mod pki;
mod remote;
mod signing_key;
mod streams;
mod verdicts;
mod verifying_key;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    use crate::errors::OrRaise;

    #[pymodule_export]
    use crate::{
        age::{Identity, Recipient, decrypt, decrypt_stream, encrypt, encrypt_stream},
        arrow::SignatureArray,
        cms::{cms_sign, cms_verify},
        compact::{PrivateKey, PublicKey, State, attach, detach},
        cose::{cose_sign, cose_verify, cose_verify_batch},
        errors::{DecryptionError, InvalidSignature, MissingExtraData, Unwitnessed},
        hasher::Hasher,
        jws::{jws_sign, jws_sign_batch, jws_verify, jws_verify_batch},
        jwt::{PublishedKeys, jwt_sign, jwt_verify},
        key_file::first_line,
        key_set::KeySet,
        lines::{lines_sign, lines_verify},
        log::{
            alignment::differing_runs,
            keys::{LogKey, Policy, VerifierKey},
            proof::{Checkpoint, Proof},
            reader::Reader,
            rows::digest_rows,
            sealed::{Sealed, seal},
            writer::Log,
        },
        manifest::{manifest_sign, manifest_verify},
        mlwr::{DecapsulationKey, EncapsulationKey},
        multi_key::verify_batch_multi_key,
        pki::{Trust, pki_issue, pki_request, pki_revoke, pki_root},
        signing_key::SigningKey,
        verdicts::Verdicts,
        verifying_key::VerifyingKey,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const LINES_CONTEXT: &[u8] = lattisign_formats::context::LINES.as_bytes();
    #[pymodule_export]
    const MANIFEST_CONTEXT: &[u8] = lattisign_formats::context::MANIFEST.as_bytes();

    macro_rules! fit_python_objects {
        ($($class:ty),+) => { $(const _: () = assert!(align_of::<$class>() <= 8);)+ };
    }
    // Python aligns its objects no further, and PyO3 does not check. The kernels' types need a `Box`.
    fit_python_objects!(SigningKey, VerifyingKey, KeySet, Hasher, Verdicts, SignatureArray);
    fit_python_objects!(DecapsulationKey, EncapsulationKey, Identity, Recipient);
    fit_python_objects!(PrivateKey, PublicKey, State, PublishedKeys, Trust);
    fit_python_objects!(LogKey, VerifierKey, Policy, Checkpoint, Proof, Log, Reader, Sealed);

    #[pymodule_init]
    fn init(_module: &Bound<PyModule>) -> PyResult<()> {
        // The choice is made once, under a lock, which a `fork` must never find held.
        let _ = lattisign::backend();
        Ok(())
    }

    /// The vector instructions in use: "avx512", "avx2", "neon-sha3", "neon" or "portable".
    ///
    /// LATTISIGN_BACKEND, as it was at import, overrides the choice.
    #[pyfunction]
    fn backend() -> PyResult<&'static str> {
        lattisign::backend().or_raise()
    }

    #[pyfunction]
    fn run_program(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| lattisign_cli::run(arguments))
    }

    #[pyfunction]
    fn run_age_plugin(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| lattisign_cli::run_age_plugin(arguments))
    }
}
