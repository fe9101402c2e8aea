//! A request to sign or to verify.

use std::borrow::Cow;

use lattisign::{Error, Mu, VerifyingKey};
use lattisign_transit::wire::{Form, MU};

use super::parameters::{Parameters, clipped};
use super::{Failure, unsupported};
use crate::auth::Operation;

const DEFAULT_HASHES: [&str; 2] = ["none", "sha2-256"];
const OTHER_HASHES: [&str; 8] =
    ["sha1", "sha2-224", "sha2-384", "sha2-512", "sha3-224", "sha3-256", "sha3-384", "sha3-512"];

pub struct Request<'a> {
    /// The request's own message. A batch's items take its context, unless they have theirs.
    pub(super) single: Message<'a>,
    pub(super) batch: Option<Vec<Item<'a>>>,
    /// Zero means the latest.
    pub(super) key_version: u32,
    pub(super) form: Form,
    pub(super) warnings: Vec<String>,
    /// Whether each input is μ, and not a message.
    is_mu: bool,
}

pub(super) struct Item<'a> {
    pub(super) reference: Cow<'a, str>,
    pub(super) message: Result<Message<'a>, Failure>,
}

/// Still in base64.
pub(super) struct Message<'a> {
    input: Option<Cow<'a, str>>,
    context: Option<Vec<u8>>,
    pub(super) signature: Option<Cow<'a, [u8]>>,
}

/// What a signature is of: a message and its context, or μ. It is decoded, and fit to be hashed.
pub(super) struct Subject<'a> {
    input: Vec<u8>,
    context: &'a [u8],
}

impl<'a> Request<'a> {
    /// `hash` is the end of the path, which overrides `hash_algorithm`.
    pub fn parse(
        body: &'a [u8],
        hash: Option<&str>,
        operation: Operation,
    ) -> Result<Self, Failure> {
        let mut parameters = Parameters::parse(body)?;
        let key_version = parameters.filled("key_version")?.map_or(Ok(0), |text| text.parse());
        let key_version =
            key_version.map_err(|_| Failure::bad("key_version must be a version's number"))?;
        let form = match parameters.filled("marshaling_algorithm")?.as_deref() {
            None | Some("asn1") => Form::Standard,
            Some("jws") => Form::Jws,
            Some(_) => return Err(Failure::bad("marshaling_algorithm must be asn1 or jws")),
        };
        let named = [parameters.filled("hash_algorithm")?, parameters.filled("algorithm")?];
        let hashes = [hash, named[0].as_deref(), named[1].as_deref()];
        let mut warnings = Vec::new();
        let is_mu = is_mu(hashes, parameters.flag("prehashed")?, &mut warnings)?;

        let single = Message::take(&mut parameters)?;
        let mut first_warning = None;
        let item = |parameters| Item::new(parameters, operation, is_mu, &mut first_warning);
        let batch = parameters.batch()?.map(|items| items.into_iter().map(item).collect());
        refuse_unsupported(&parameters, operation, is_mu)?;
        if batch.is_none() && single.input.is_none() {
            unsupported::refuse(&parameters, unsupported::WITHOUT_INPUT)?;
        }
        warnings.extend(first_warning.map(|warning| format!("in batch_input: {warning}")));
        // The last two are RSA's, and Vault ignores them for any other key.
        parameters.ignore(&["name", "reference", "signature_algorithm", "salt_length"]);
        warnings.extend(parameters.into_warnings());
        Ok(Self { single, batch, key_version, form, warnings, is_mu })
    }

    pub fn is_batch(&self) -> bool {
        self.batch.is_some()
    }

    pub fn len(&self) -> usize {
        self.batch.as_ref().map_or(1, Vec::len)
    }

    /// Room for the references in the response.
    pub(super) fn references_len(&self) -> usize {
        self.batch.iter().flatten().map(|item| item.reference.len()).sum()
    }

    pub(super) fn subject<'m>(
        &'m self,
        message: &'m Message,
        key: &VerifyingKey,
    ) -> Result<Subject<'m>, Failure> {
        // Vault signs the empty message for a lone request without input, but not for an item.
        let input = message.input.as_deref().or((!self.is_batch()).then_some(""));
        let input = Form::Standard.decode(input.ok_or(Failure::bad("missing input"))?);
        let input = input.map_err(|why| Failure::bad(format!("unable to decode input: {why}")))?;
        let context =
            message.context.as_deref().or(self.single.context.as_deref()).unwrap_or_default();
        if !self.is_mu {
            drop(key.verifying().context(context)?);
        } else if context.is_empty() {
            Mu::try_from(&input[..])?;
        } else {
            return Err(Failure::bad(
                "signature_context cannot go with μ, which already holds its context",
            ));
        }
        Ok(Subject { input, context })
    }

    /// Neighbours with one context are hashed side by side.
    pub(super) fn mus(&self, subjects: &[&Subject], key: &VerifyingKey) -> Result<Vec<Mu>, Error> {
        if self.is_mu {
            return subjects.iter().map(|subject| Mu::try_from(&subject.input[..])).collect();
        }
        let mut mus = Vec::with_capacity(subjects.len());
        // Not `==`: with AVX-512, glibc's memcmp takes 100 ns over an empty slice, whose address is unmapped.
        for run in subjects.chunk_by(|a, b| a.context.iter().eq(b.context)) {
            let inputs = run.iter().map(|subject| &subject.input);
            mus.extend(key.verifying().context(run[0].context)?.mu_batch(inputs));
        }
        Ok(mus)
    }

    /// μ of the request's own message.
    pub(super) fn mu(&self, key: &VerifyingKey) -> Result<Mu, Failure> {
        Ok(self.mus(&[&self.subject(&self.single, key)?], key)?[0])
    }
}

fn refuse_unsupported(
    parameters: &Parameters,
    operation: Operation,
    is_mu: bool,
) -> Result<(), Failure> {
    if !is_mu {
        unsupported::refuse(parameters, unsupported::WITHOUT_MU)?;
    }
    if operation == Operation::Sign {
        unsupported::refuse(parameters, unsupported::IN_SIGNING)?;
    }
    unsupported::refuse(parameters, unsupported::IN_ANY_MESSAGE)
}

/// The first of `hashes` overrides the rest.
fn is_mu(
    hashes: [Option<&str>; 3],
    prehashed: bool,
    warnings: &mut Vec<String>,
) -> Result<bool, Failure> {
    let hash = hashes.into_iter().flatten().next().unwrap_or("none");
    if hash != MU && hashes.contains(&Some(MU)) {
        return Err(Failure::bad(format!("the request names both {MU} and {:?}", clipped(hash))));
    }
    match (hash, prehashed) {
        (MU, true) => Ok(true),
        (MU, false) => Err(Failure::bad("hash_algorithm mldsa-mu needs prehashed: true")),
        (_, true) => Err(Failure::bad("prehashed is supported only with hash_algorithm mldsa-mu")),
        (hash, false) if DEFAULT_HASHES.contains(&hash) => Ok(false),
        // Vault, too, hashes the input only for RSA and ECDSA keys.
        (hash, false) if OTHER_HASHES.contains(&hash) => {
            warnings.push(format!(
                "hash_algorithm {hash} has no effect: ML-DSA signs the input itself"
            ));
            Ok(false)
        }
        (hash, false) => Err(Failure::bad(format!("invalid hash algorithm {:?}", clipped(hash)))),
    }
}

impl<'a> Item<'a> {
    fn new(
        parameters: Result<Parameters<'a>, Failure>,
        operation: Operation,
        is_mu: bool,
        first_warning: &mut Option<String>,
    ) -> Self {
        let mut reference = Cow::default();
        let message = parameters.and_then(|mut parameters| {
            reference = parameters.text("reference")?.unwrap_or_default();
            let shared = ["key_version", "prehashed", "hash_algorithm", "marshaling_algorithm"];
            parameters.refuse(&shared, "it belongs beside batch_input, not in an item")?;
            let message = Message::take(&mut parameters)?;
            refuse_unsupported(&parameters, operation, is_mu)?;
            *first_warning = first_warning.take().or_else(|| parameters.into_warnings().pop());
            Ok(message)
        });
        Self { reference, message }
    }
}

impl<'a> Message<'a> {
    fn take(parameters: &mut Parameters<'a>) -> Result<Self, Failure> {
        let derivation = "it is for derived keys; FIPS 204's context goes in signature_context";
        parameters.refuse(&["context"], derivation)?;
        parameters.refuse(&["hmac", "cmac"], "these keys make only signatures")?;
        let context =
            parameters.text("signature_context")?.map(|text| Form::Standard.decode(&text));
        let context = (context.transpose())
            .map_err(|why| Failure::bad(format!("unable to decode signature_context: {why}")))?;
        Ok(Self { input: parameters.text("input")?, context, signature: parameters.signature()? })
    }
}
