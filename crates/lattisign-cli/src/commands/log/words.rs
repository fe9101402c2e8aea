//! What several of the log's commands say.

use std::ops::Range;

use anyhow::Result;
use lattisign_formats::words::counted;
use lattisign_log::Checkpoint;
use serde_json::json;

use crate::ui::report::{Outcome, Report};

/// "record 3", "records 0 to 9".
pub fn records(indices: &Range<u64>) -> String {
    match indices.end - indices.start {
        0 => "no records".into(),
        1 => format!("record {}", indices.start),
        _ => format!("records {} to {}", indices.start, indices.end - 1),
    }
}

/// Ends a run that has added these records.
pub fn conclude(
    logged: &Range<u64>,
    checkpoint: &Checkpoint,
    outcome: Outcome,
    json: bool,
) -> Result<Outcome> {
    let count = logged.end - logged.start;
    let origin = checkpoint.origin();
    let line = match count {
        0 => format!("Logged nothing in {origin}: there are no new lines"),
        _ => format!(
            "Logged {} in {origin}, as {}",
            counted(count as usize, "line"),
            records(logged)
        ),
    };
    let summary = json!({ "origin": origin, "size": checkpoint.size(), "first": logged.start, "logged": count });
    Report::new(json).finish(outcome, &line, summary)
}
