//! Results on standard output: lines for people, or one JSON object, written as they come.

use anyhow::Result;
use serde_json::{Value, json};

use crate::output::print;
use crate::{Outcome, terminal};

pub struct Report {
    json: bool,
    /// Text not yet printed.
    pending: String,
    results: usize,
    finished: bool,
}

impl Report {
    pub fn new(json: bool) -> Self {
        Self { json, pending: String::new(), results: 0, finished: false }
    }

    /// One result: an entry in the JSON's `results`, or a line if there is one.
    pub fn add(&mut self, line: Option<String>, entry: Value) {
        if self.json {
            self.pending += if self.results == 0 { "{\"results\":[\n" } else { ",\n" };
            self.pending += &terminal::json(&entry);
        } else if let Some(line) = line {
            self.add_line(&line);
        }
        self.results += 1;
    }

    /// A line for people, of which the JSON has no need.
    pub fn add_line(&mut self, line: &str) {
        if !self.json {
            self.pending += &(terminal::escaped(line.as_bytes()) + "\n");
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        print(&std::mem::take(&mut self.pending))
    }

    /// Ends with a line of summary, or with `ok` and the fields of the object `summary`.
    pub fn finish(mut self, outcome: Outcome, line: &str, mut summary: Value) -> Result<Outcome> {
        if self.json {
            summary["ok"] = (outcome == Outcome::Success).into();
            self.close(&summary);
        }
        self.add_line(line);
        self.finished = true;
        self.flush().map(|()| outcome)
    }

    fn close(&mut self, summary: &Value) {
        self.pending += if self.results == 0 { "{\"results\":[]," } else { "\n]," };
        self.pending += &terminal::json(summary)[1..];
        self.pending += "\n";
    }
}

/// After an error, what was found so far is still printed, and the JSON is still whole.
impl Drop for Report {
    fn drop(&mut self) {
        if !self.finished && self.results > 0 {
            if self.json {
                self.close(&json!({ "ok": false }));
            }
            let _ = self.flush();
        }
    }
}
