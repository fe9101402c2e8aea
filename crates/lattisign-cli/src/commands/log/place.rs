//! The log that a command reads.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lattisign_files::is_inside;
use lattisign_formats::words::shown;
use lattisign_log::Source;

use crate::io::input::is_dash;
use crate::keys::log::read_text;

#[derive(clap::Args)]
pub struct Place {
    /// The log's folder, or its URL
    #[arg(value_name = "DIR|URL")]
    log: PathBuf,
    /// Send this file's first word as a bearer token, for a URL that is not public
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,
}

impl Place {
    fn url(&self) -> Option<&str> {
        Source::as_url(&self.log)
    }

    fn folder(&self) -> Option<&Path> {
        self.url().is_none().then_some(&self.log)
    }

    pub fn source(&self) -> Result<Source> {
        let Some(url) = self.url() else {
            ensure!(self.token_file.is_none(), "--token-file is for a URL, and this is a folder");
            ensure!(!self.log.is_file(), "{} is a file, and a log is a folder", shown(&self.log));
            return Ok(Source::folder(&self.log));
        };
        let Some(path) = &self.token_file else { return Ok(Source::url(url, None)?) };
        let text = read_text(path)?;
        let token = str::from_utf8(&text).ok().and_then(|text| {
            text.lines()
                .filter(|line| !line.starts_with('#'))
                .flat_map(str::split_whitespace)
                .next()
        });
        let token = token.with_context(|| format!("{} holds no token", shown(path)))?;
        Ok(Source::url(url, Some(token))?)
    }

    /// Only a log's writer may touch its folder.
    pub fn require_outside(&self, path: &Path) -> Result<()> {
        let is_inside = self.folder().is_some_and(|folder| is_inside(path, folder));
        ensure!(
            is_dash(path) || !is_inside,
            "{} is inside the log's folder: put it elsewhere",
            shown(path)
        );
        Ok(())
    }
}
