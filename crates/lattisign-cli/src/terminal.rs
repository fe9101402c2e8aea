//! Showing other people's text without letting it steer the terminal or forge a line.

use std::fmt::{Display, Write as _};
use std::io::Write as _;
use std::path::Path;

use clap::error::{ContextKind, ContextValue};

/// Control characters, and those that break a line or reorder the text around them.
fn is_dangerous(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The bytes as text on one line, with escapes for whatever is dangerous or is not UTF-8.
pub fn escaped(bytes: &[u8]) -> String {
    escape(bytes, is_dangerous)
}

/// As [`escaped`], but keeping line feeds and tabs.
pub fn escaped_lines(bytes: &[u8]) -> String {
    escape(bytes, |c| is_dangerous(c) && c != '\n' && c != '\t')
}

fn escape(bytes: &[u8], is_dangerous: fn(char) -> bool) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if is_dangerous(c) { text.extend(c.escape_default()) } else { text.push(c) }
        }
        let _ = write!(text, "{}", chunk.invalid().escape_ascii());
    }
    text
}

/// JSON on one line, with escapes also for the dangerous characters that JSON allows.
pub fn json(value: &serde_json::Value) -> String {
    value.to_string().chars().fold(String::new(), |mut text, c| {
        let _ = if is_dangerous(c) {
            write!(text, "\\u{:04x}", u32::from(c))
        } else {
            text.write_char(c)
        };
        text
    })
}

/// A path for people to read.
pub fn shown(path: &Path) -> String {
    match crate::input::is_dash(path) {
        true => "standard input".into(),
        false => escaped(path.as_os_str().as_encoded_bytes()),
    }
}

/// "1 file", "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Writes one line to standard error. If that fails, there is nowhere left to say so.
pub fn note(line: impl Display) {
    let line = escaped(line.to_string().as_bytes()) + "\n";
    let _ = crate::progress::aside(|| std::io::stderr().write_all(line.as_bytes()));
}

/// Prints help or a usage error, which may quote an argument. True if it was help, and was printed.
pub fn print_usage(mut usage: clap::Error) -> bool {
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand]
    {
        if let Some(ContextValue::String(text)) = usage.get(kind)
            && text.contains(is_dangerous)
        {
            usage.insert(kind, ContextValue::String(escaped(text.as_bytes())));
            usage.remove(ContextKind::Suggested);
        }
    }
    usage.print().is_ok() && !usage.use_stderr()
}
