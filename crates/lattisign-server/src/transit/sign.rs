//! Answering `sign`.

use std::io::Write;

use super::envelope::{self, put, put_batch};
use super::{Answer, Failure, Request, Tally, usable};
use crate::key::{Key, Usable};

/// Signs a single request in its key's queue.
pub async fn coalesced(key: &Key, request: &Request<'_>) -> Result<Answer, Failure> {
    let (number, version) = choose_version(key, request)?;
    let mu = request.mu(&request.single, &version.public())?;
    Ok(single(request, number, &version.signer.sign_mu_async(&mu).await?))
}

/// Signs any request on this thread.
pub fn direct(key: &Key, request: &Request) -> Result<Answer, Failure> {
    let (number, version) = choose_version(key, request)?;
    let public = version.public();
    let Some(items) = &request.batch else {
        let mu = request.mu(&request.single, &public)?;
        return Ok(single(request, number, &version.signing().sign_mu(&mu)?));
    };

    let mus: Vec<_> = items
        .iter()
        .map(|item| request.mu(item.message.as_ref().map_err(Clone::clone)?, &public))
        .collect();
    let signatures =
        version.signing().sign_mu_batch(&Vec::from_iter(mus.iter().flatten().copied()))?;
    let mut unclaimed = signatures.iter();
    let len = signatures.as_bytes().len() / 3 * 4 + 128 * items.len() + request.references_len();
    let body = envelope::with(len, &request.warnings, |out| {
        put_batch(out, items.iter().map(|item| &*item.reference).zip(&mus), |out, mu| match mu {
            Ok(_) => put_signature(out, request, number, unclaimed.next().expect("one for each μ")),
            Err(failure) => {
                out.extend_from_slice(br#""key_version":0,"error":"#);
                put(out, &failure.message);
            }
        });
    });
    let signed = signatures.len() as u64;
    let all = items.len() as u64;
    Ok(Answer { body, tally: Tally { signed, failed: all - signed, ..Tally::default() } })
}

fn choose_version<'a>(key: &'a Key, request: &Request) -> Result<(u32, &'a Usable), Failure> {
    let number = if request.key_version == 0 { key.latest() } else { request.key_version };
    if number > key.latest() {
        return Err(Failure::bad(
            "requested version for signing is higher than the latest key version",
        ));
    }
    Ok((number, usable(key, number)?))
}

fn single(request: &Request, number: u32, signature: &[u8]) -> Answer {
    let body = envelope::with(signature.len() / 3 * 4 + 64, &request.warnings, |out| {
        out.push(b'{');
        put_signature(out, request, number, signature);
        out.push(b'}');
    });
    Answer { body, tally: Tally { signed: 1, ..Tally::default() } }
}

fn put_signature(out: &mut Vec<u8>, request: &Request, number: u32, signature: &[u8]) {
    let _ = write!(out, r#""signature":"vault:v{number}:"#);
    request.form.encode(signature, out);
    let _ = write!(out, r#"","key_version":{number}"#);
}
