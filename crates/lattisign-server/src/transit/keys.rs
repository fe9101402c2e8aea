//! Requests to make, change and list keys, and a key's description.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use lattisign::keyfile::Reader;
use lattisign::{Algorithm, VerifyingKey};
use serde::Serialize;
use serde_json::{Value, json};

use super::envelope::{Envelope, Verbatim};
use super::parameters::{Parameters, clipped};
use super::{Failure, unsupported, usable};
use crate::store::{Key, Version};

const TYPES: &str =
    "use mldsa-44, mldsa-65 or mldsa-87; or ml-dsa, with parameter_set 44, 65 or 87";

fn parameter_set(algorithm: Algorithm) -> &'static str {
    algorithm.name().trim_start_matches("ML-DSA-")
}

/// The algorithm, and warnings.
pub fn parse_creation(body: &[u8]) -> Result<(Algorithm, Vec<String>), Failure> {
    let mut parameters = Parameters::parse(body)?;
    Ok((take_algorithm(&mut parameters)?, finish(parameters)?))
}

/// The public key, and warnings.
pub fn parse_import(body: &[u8]) -> Result<(VerifyingKey, Vec<String>), Failure> {
    const NO_PRIVATE_KEY: &str =
        "only a public key can be imported here: copy a private one into the key folder";
    let mut parameters = Parameters::parse(body)?;
    parameters.refuse(&["ciphertext"], NO_PRIVATE_KEY)?;
    parameters.refuse(&["allow_rotation"], "a public key cannot be rotated")?;
    parameters.ignore(&["hash_function"]);
    let text = parameters.filled("public_key")?.ok_or(Failure::bad("missing public_key"))?;
    let file = Reader::new().algorithm(take_algorithm(&mut parameters)?).read(text.as_bytes());
    let file = file.map_err(|why| Failure::bad(format!("public_key: {why}")))?;
    if file.signing_key().is_ok() {
        return Err(Failure::bad(NO_PRIVATE_KEY));
    }
    Ok((file.verifying_key(), finish(parameters)?))
}

/// The oldest version that is to stay live, if that is asked for, and warnings.
pub fn parse_config(body: &[u8]) -> Result<(Option<u32>, Vec<String>), Failure> {
    let mut parameters = Parameters::parse(body)?;
    parameters.refuse(&["deletion_allowed"], "no route deletes a key")?;
    parameters.refuse(&["min_encryption_version"], "any live version may sign")?;
    let oldest = parameters.filled("min_decryption_version")?.map(|text| text.parse()).transpose();
    let oldest =
        oldest.map_err(|_| Failure::bad("min_decryption_version must be a version's number"))?;
    unsupported::refuse(&parameters, unsupported::IN_A_CONFIG)?;
    Ok((oldest, finish(parameters)?))
}

fn take_algorithm(parameters: &mut Parameters) -> Result<Algorithm, Failure> {
    let kind =
        parameters.filled("type")?.ok_or_else(|| Failure::bad(format!("missing type: {TYPES}")))?;
    let kind = kind.to_ascii_lowercase();
    let given = parameters.filled("parameter_set")?;
    let set = match kind.strip_prefix("mldsa-").or(kind.strip_prefix("ml-dsa-")) {
        Some(set) => Some(set).filter(|&set| given.as_deref().is_none_or(|given| given == set)),
        None if kind == "ml-dsa" => given.as_deref(),
        None => return Err(Failure::bad(format!("unknown key type {}: {TYPES}", clipped(&kind)))),
    };
    let algorithm = Algorithm::ML_DSA.into_iter().find(|&level| set == Some(parameter_set(level)));
    let algorithm =
        algorithm.ok_or_else(|| Failure::bad(format!("invalid parameter set: {TYPES}")))?;
    unsupported::refuse_other_type(parameters, parameter_set(algorithm))?;
    Ok(algorithm)
}

/// Warnings. `algorithm` is the key's, if that is known.
pub fn check_rotation(body: &[u8], algorithm: Option<Algorithm>) -> Result<Vec<String>, Failure> {
    let mut parameters = Parameters::parse(body)?;
    parameters.refuse(&["type", "parameter_set"], "a new version has the type of the last")?;
    unsupported::refuse_other_type(&parameters, algorithm.map_or("", parameter_set))?;
    finish(parameters)
}

fn finish(mut parameters: Parameters) -> Result<Vec<String>, Failure> {
    unsupported::refuse(&parameters, unsupported::IN_A_NEW_KEY)?;
    // These are Vault's own, and ask for nothing here, so they earn no warning.
    parameters.ignore(&[
        "allow_plaintext_backup",
        "auto_rotate_period",
        "context",
        "convergent_encryption",
        "derived",
        "exportable",
        "hybrid_key_type_ec",
        "hybrid_key_type_pqc",
        "key_size",
        "managed_key_id",
        "managed_key_name",
        "name",
    ]);
    Ok(parameters.into_warnings())
}

/// Which names to list, as OpenBao pages them.
pub struct Page {
    /// It need not be a key's name.
    pub after: String,
    pub limit: usize,
    pub warnings: Vec<String>,
}

impl Page {
    /// The query overrides the body.
    pub fn parse<'a>(
        body: &'a [u8],
        query: impl Fn(&str) -> Option<Cow<'a, str>>,
    ) -> Result<Self, Failure> {
        // Some clients send a body of their own with any request, and it asks for no page.
        let is_object = body.trim_ascii_start().starts_with(b"{");
        let mut parameters = Parameters::parse(if is_object { body } else { b"" })?;
        let after = query("after").or(parameters.filled("after")?).unwrap_or_default().into();
        let limit = query("limit").or(parameters.filled("limit")?);
        let limit: i64 = limit
            .map_or(Ok(0), |text| text.parse())
            .map_err(|_| Failure::bad("limit must be a whole number"))?;
        let limit = usize::try_from(limit).ok().filter(|&limit| limit > 0).unwrap_or(usize::MAX);
        parameters.ignore(&["list"]);
        Ok(Self { after, limit, warnings: parameters.into_warnings() })
    }
}

#[derive(Serialize)]
struct Description<'a> {
    #[serde(flatten)]
    settings: Value,
    keys: BTreeMap<u32, PublicVersion<'a>>,
}

#[derive(Serialize)]
struct PublicVersion<'a> {
    certificate_chain: &'a str,
    creation_time: String,
    hybrid_public_key: &'a str,
    name: String,
    public_key: Verbatim<&'a str>,
}

impl<'a> PublicVersion<'a> {
    fn of(version: &'a Version) -> Option<Self> {
        let usable = version.contents.as_ref().ok()?;
        Some(Self {
            certificate_chain: "",
            creation_time: timestamp(version.stamp.map(|stamp| stamp.modified)),
            hybrid_public_key: "",
            name: usable.public().algorithm().name().to_ascii_lowercase(),
            public_key: Verbatim(&usable.public_base64),
        })
    }
}

/// Room for what [`describe`] or [`public_keys`] gives.
pub fn described_len(key: &Key) -> usize {
    let public_key_len = key.algorithm().map_or(0, Algorithm::public_key_len);
    key.versions.len() * (public_key_len / 3 * 4 + 192) + 512
}

/// Everything public about a key. Damaged versions appear as warnings.
pub fn describe(key: &Key, mut warnings: Vec<String>) -> Result<Vec<u8>, Failure> {
    let algorithm = key.algorithm().map_err(Failure::internal)?;
    warnings.extend(key.damage().cloned());
    let settings = json!({
        "allow_plaintext_backup": false,
        "auto_rotate_period": 0,
        "deletion_allowed": false,
        "derived": false,
        "exportable": false,
        "imported_key": key.only_verifies(),
        "latest_version": key.latest(),
        "min_available_version": 0,
        "min_decryption_version": key.live().next().map_or(key.oldest, |(&number, _)| number),
        "min_encryption_version": 0,
        "name": key.name.as_str(),
        "parameter_set": parameter_set(algorithm),
        "supports_decryption": false,
        "supports_derivation": false,
        "supports_encryption": false,
        "supports_signing": true,
        "type": "ml-dsa",
    });
    let len = described_len(key);
    let versions = key.live();
    let keys =
        versions.filter_map(|(&number, version)| Some((number, PublicVersion::of(version)?)));
    Ok(Envelope::new(Description { settings, keys: keys.collect() }, &warnings).to_json(len))
}

/// The public key of one version, of the `latest`, or else of each that is live.
pub fn public_keys(key: &Key, version: Option<&str>) -> Result<Vec<u8>, Failure> {
    let numbers = match version.map(|text| (text, text.trim_start_matches('v').parse())) {
        None => key.live().map(|(&number, _)| number).collect(),
        Some(("latest", _)) => vec![key.latest()],
        Some((_, Ok(number))) => vec![number],
        Some(_) => return Err(Failure::bad("invalid key version")),
    };
    let public_key = |number| Ok((number, &usable(key, number)?.public_base64));
    let keys = numbers.into_iter().map(public_key).collect::<Result<BTreeMap<_, _>, Failure>>()?;
    let data = json!({ "name": key.name.as_str(), "type": "ml-dsa", "keys": keys });
    Ok(Envelope::new(data, &[]).to_json(0))
}

/// A file can have any time, but the formatter takes only the years 1970 to 9999.
fn timestamp(time: Option<SystemTime>) -> String {
    let age = time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    let age = age.unwrap_or_default().min(Duration::from_secs(253_402_300_799));
    humantime::format_rfc3339_nanos(SystemTime::UNIX_EPOCH + age).to_string()
}
