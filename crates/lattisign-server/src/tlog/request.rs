//! The body of `add`, and its answer. They are shaped as Transit's are.

use std::borrow::Cow;
use std::ops::Range;

use lattisign_log::{Contents, Reader};
use lattisign_transit::wire::Form;
use serde::de::{Deserializer, Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use crate::http::Failure;
use crate::limits;
use crate::transit::envelope::Envelope;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Body<'a> {
    #[serde(borrow)]
    input: Option<Cow<'a, str>>,
    #[serde(default, deserialize_with = "bounded")]
    batch_input: Option<Vec<Item>>,
    #[serde(default)]
    proof: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Item {
    input: String,
}

/// Stops at the limit, before a body of tiny items can outgrow its loan of memory.
fn bounded<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<Item>>, D::Error> {
    struct Items;
    impl<'de> Visitor<'de> for Items {
        type Value = Vec<Item>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a list of objects, each with an input")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Item>, A::Error> {
            let mut items = Vec::new();
            while let Some(item) = list.next_element()? {
                if items.len() == limits::BATCH {
                    return Err(A::Error::custom(format!(
                        "a batch may have at most {} items",
                        limits::BATCH
                    )));
                }
                items.push(item);
            }
            Ok(items)
        }
    }
    deserializer.deserialize_seq(Items).map(Some)
}

/// What the answer must have.
#[derive(Clone, Copy)]
pub struct Shape {
    is_batch: bool,
    pub has_proofs: bool,
}

/// One bad item refuses them all, so that a batch is logged whole and in order, or not at all.
pub fn parse(bytes: &[u8], contents: Contents) -> Result<(Vec<Vec<u8>>, Shape), Failure> {
    let body: Body = serde_json::from_slice(bytes)
        .map_err(|why| Failure::bad(format!("failed to parse JSON input: {why}")))?;
    let decode = |text: &str| {
        let record = Form::Standard.decode(text)?;
        contents.admit(&record).map(|()| record).map_err(|why| why.to_string())
    };
    let records = match (&body.input, &body.batch_input) {
        (Some(input), None) => {
            decode(input).map(|record| vec![record]).map_err(|why| format!("input: {why}"))
        }
        (None, Some(items)) if !items.is_empty() => (items.iter().enumerate())
            .map(|(i, item)| decode(&item.input).map_err(|why| format!("batch_input[{i}]: {why}")))
            .collect(),
        _ => Err("give either input, in base64, or a batch_input of one or more".into()),
    };
    Ok((
        records.map_err(Failure::bad)?,
        Shape { is_batch: body.batch_input.is_some(), has_proofs: body.proof },
    ))
}

#[derive(Serialize)]
struct Added {
    index: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Data {
    One(Added),
    Batch { batch_results: Vec<Added> },
}

/// With proofs if there is a reader.
pub fn answer(
    indices: Range<u64>,
    shape: Shape,
    mut reader: Option<Reader>,
) -> Result<Vec<u8>, lattisign_log::Error> {
    let added = indices.map(|index| {
        let proof = reader.as_mut().map(|reader| reader.prove(index)).transpose()?;
        Ok(Added { index, proof: proof.as_ref().map(ToString::to_string) })
    });
    let mut added = added.collect::<Result<Vec<_>, lattisign_log::Error>>()?;
    let data = if shape.is_batch {
        Data::Batch { batch_results: added }
    } else {
        Data::One(added.remove(0))
    };
    Ok(Envelope::new(data, &[]).to_json(0))
}
