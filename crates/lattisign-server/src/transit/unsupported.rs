//! Parameters that we do not know, but whose names say that they would change the result.
//!
//! Any other unknown parameter only earns a warning, as in Vault, since clients attach notes of their own.
//! Names and values are compared as [`plain`] leaves them.

use super::Failure;
use super::parameters::{Parameters, clipped};

/// Names that ask for one thing.
pub struct Unsupported {
    names: &'static [&'static str],
    /// Whether a value asks for anything but what we do anyway.
    matters: fn(&str) -> bool,
    advice: &'static str,
}

const USE_MU: &str = "for an external μ, send prehashed: true and hash_algorithm: mldsa-mu";

pub const IN_ANY_MESSAGE: &[Unsupported] = &[
    Unsupported {
        names: &[
            "signaturecontext",
            "signingcontext",
            "contextstring",
            "contexthex",
            "context",
            "ctx",
        ],
        matters: is_on,
        advice: "FIPS 204's context goes in signature_context, in base64",
    },
    Unsupported {
        names: &["keyversion"],
        matters: is_on,
        advice: "the version goes in key_version",
    },
    Unsupported {
        names: &["marshalingalgorithm", "marshaling"],
        matters: |value| is_on(value) && value != "asn1",
        advice: "the signature's form goes in marshaling_algorithm",
    },
    Unsupported {
        names: &["batchinput"],
        matters: is_on,
        advice: "a batch goes in batch_input, at the top of the request",
    },
    Unsupported {
        names: &["inputformat", "inputencoding"],
        matters: |value| is_on(value) && value != "base64",
        advice: "input is always in base64",
    },
];

/// Where the request has not asked for an external μ in our words.
pub const WITHOUT_MU: &[Unsupported] = &[
    Unsupported {
        names: &["externalmu", "extmu", "mu", "ismu", "usemu", "prehashed", "prehash", "isdigest"],
        matters: is_on,
        advice: USE_MU,
    },
    Unsupported {
        names: &["digest", "hashed", "hash"],
        matters: |value| value == "true" || value == "1",
        advice: USE_MU,
    },
    Unsupported {
        names: &[
            "hashalgorithm",
            "signaturealgorithm",
            "signingalgorithm",
            "urlalgorithm",
            "algorithm",
            "messagetype",
            "inputtype",
            "hash",
            "mode",
        ],
        matters: |value| value.ends_with("mu") || value.contains("hash") || value == "digest",
        advice: USE_MU,
    },
];

/// Where the empty message would stand in for the one that was meant.
pub const WITHOUT_INPUT: &[Unsupported] = &[Unsupported {
    names: &[
        "input",
        "inputs",
        "hashinput",
        "message",
        "messages",
        "msg",
        "data",
        "payload",
        "plaintext",
        "digest",
        "hash",
        "mu",
        "externalmu",
        "batch",
    ],
    matters: is_on,
    advice: "the message goes in input, in base64",
}];

const HEDGED: &str = "every signature takes fresh randomness";

pub const IN_SIGNING: &[Unsupported] = &[
    Unsupported { names: &["deterministic", "rnd"], matters: is_on, advice: HEDGED },
    Unsupported { names: &["hedged", "randomized"], matters: is_off, advice: HEDGED },
];

pub const IN_A_NEW_KEY: &[Unsupported] = &[
    Unsupported {
        names: &["seed", "privatekey", "publickey", "ciphertext", "backup"],
        matters: is_on,
        advice: "to import a key, copy its file into the key folder",
    },
    Unsupported {
        names: &["exportable", "allowplaintextbackup"],
        matters: is_on,
        advice: "no route returns a private key",
    },
    Unsupported {
        names: &["autorotateperiod", "autorotateinterval", "rotationperiod", "rotationschedule"],
        matters: is_on,
        advice: "call rotate on a schedule instead",
    },
    Unsupported {
        names: &[
            "derived",
            "convergentencryption",
            "context",
            "keysize",
            "hybridkeytypeec",
            "hybridkeytypepqc",
        ],
        matters: is_on,
        advice: "these are plain ML-DSA keys",
    },
    Unsupported {
        names: &["managedkeyname", "managedkeyid", "externalkeyref", "externalkeyname"],
        matters: is_on,
        advice: "keys are files",
    },
];

pub const IN_A_CONFIG: &[Unsupported] = &[Unsupported {
    names: &["mindecryptionversion", "mindecryptversion", "minavailableversion", "minversion"],
    matters: is_on,
    advice: "versions are retired with min_decryption_version",
}];

/// Refuses the first of the parameters that nobody has taken and that `list` names.
pub fn refuse(parameters: &Parameters, list: &[Unsupported]) -> Result<(), Failure> {
    list.iter()
        .try_for_each(|entry| refuse_if(parameters, entry.names, entry.matters, entry.advice))
}

/// Refuses what names any type of key but ML-DSA with this parameter set.
pub fn refuse_other_type(parameters: &Parameters, set: &str) -> Result<(), Failure> {
    let names = ["type", "keytype", "keyspec", "parameterset", "algorithm", "alg"];
    let differs =
        |value: &str| is_on(value) && !["", set].contains(&value.trim_start_matches("mldsa"));
    refuse_if(
        parameters,
        &names,
        differs,
        "type and parameter_set choose a key's type, when it is created",
    )
}

fn refuse_if(
    parameters: &Parameters,
    names: &[&str],
    matters: impl Fn(&str) -> bool,
    advice: &str,
) -> Result<(), Failure> {
    for (name, value) in parameters.untaken() {
        let given = plain(name);
        let given = given.strip_prefix("mldsa").unwrap_or(&given);
        // A list or an object is never the default.
        if names.iter().any(|known| resembles(given, known))
            && value.is_none_or(|value| matters(&plain(value)))
        {
            return Err(Failure::bad(format!("{} is not supported: {advice}", clipped(name))));
        }
    }
    Ok(())
}

/// Without case or separators, so that `keyVersion` and `key-version` are one name.
fn plain(text: &str) -> String {
    clipped(text).replace(['_', '-', '.', ' '], "").to_ascii_lowercase()
}

/// One slip is forgiven in a long name. In a short one it makes another word, as `content`.
fn resembles(given: &str, known: &str) -> bool {
    given == known
        || known.len() > 8
            && given.len().abs_diff(known.len()) <= 1
            && strsim::osa_distance(given, known) <= 1
}

fn is_off(value: &str) -> bool {
    matches!(value, "0" | "0s" | "f" | "false" | "no" | "off" | "none")
}

fn is_on(value: &str) -> bool {
    !value.is_empty() && !is_off(value)
}
