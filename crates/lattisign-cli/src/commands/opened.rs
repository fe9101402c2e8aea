//! The end of verifying one message that holds its content.

use std::path::{Path, PathBuf};

use anyhow::Result;
use lattisign_files::Access;
use lattisign_formats::words::escaped_lines;
use serde_json::{Value, json};

use crate::io::output::Output;
use crate::io::overwrite::{protect, require_vacant};
use crate::ui::report::{Outcome, Report};

/// Where the content goes. With `--json` that is nowhere, unless there is `-o`.
pub struct Opened {
    output: Output,
    json: bool,
}

impl Opened {
    pub fn prepare<'a>(
        target: Option<&Path>,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
        force: bool,
        json: bool,
    ) -> Result<Self> {
        let named = target.unwrap_or(Path::new("-"));
        protect(named, inputs, force)?;
        require_vacant(named, force)?;
        Ok(Self { output: Output::create(target, Access::Shared)?, json })
    }

    /// `content` is nothing if the message failed, and then nothing is written.
    pub fn finish(mut self, content: Option<&[u8]>, line: &str, entry: Value) -> Result<Outcome> {
        let failed = usize::from(content.is_none());
        if let Some(content) = content.filter(|_| !self.json || self.output.path().is_some()) {
            match self.output.is_terminal() {
                true => self.output.write(escaped_lines(content).as_bytes())?,
                false => self.output.write(content)?,
            }
            self.output.finish()?;
        }
        let mut report = Report::new(self.json).aside_if(!self.json);
        report.add(None, entry);
        report.finish(Outcome::of(failed), line, json!({ "checked": 1, "failed": failed }))
    }
}
