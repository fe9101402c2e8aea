//! Results on standard output: lines for people, or one JSON object, written as they come.

use anyhow::Result;
use lattisign_formats::words::{counted, escaped};
use serde_json::{Value, json};

use crate::ui::terminal::{self, note, print};

/// How a command turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Success = 0,
    /// A signature is invalid or missing, a folder differs from its manifest, or a file does not decrypt.
    Invalid = 1,
    /// Something could not be done, such as reading one of the files.
    Error = 2,
}

impl Outcome {
    pub fn of(failures: usize) -> Self {
        if failures == 0 { Self::Success } else { Self::Invalid }
    }
}

/// The last line of a verification.
pub fn verdict(failed: usize, total: usize, noun: &str, description: &str) -> String {
    let total = counted(total, noun);
    match failed {
        0 => format!("Verified {total} ({description})"),
        _ => format!("FAILED: {failed} of {total} ({description})"),
    }
}

/// `serde_json` writes each value. The object around them is ours, since it is printed before it is complete.
pub struct Report {
    json: bool,
    /// Text not yet printed.
    pending: String,
    results: usize,
    finished: bool,
    is_aside: bool,
}

impl Report {
    pub fn new(json: bool) -> Self {
        Self { json, pending: String::new(), results: 0, finished: false, is_aside: false }
    }

    /// Puts its lines on standard error, for when standard output holds data.
    pub fn aside_if(mut self, is_aside: bool) -> Self {
        self.is_aside = is_aside;
        self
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
            self.pending += &(escaped(line.as_bytes()) + "\n");
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        let text = std::mem::take(&mut self.pending);
        if self.is_aside {
            text.lines().for_each(note);
            return Ok(());
        }
        print(&text)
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
