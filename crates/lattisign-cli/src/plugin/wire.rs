//! The stanzas in which the age client and a plugin talk (c2sp.org/age-plugin).
//!
//! The `age-plugin` crate parses a stanza afresh after each line, and has no limit. The client passes on
//! any file's stanzas, so with it a large one would take minutes.

use std::io::{self, BufRead, Read, StdinLock, Take, Write};

use anyhow::{Context, Result, ensure};
use base64ct::{Base64Unpadded, Encoding};
use lattisign_mlwr::Zeroizing;
use lattisign_mlwr::age::MAX_HEADER_LEN;

/// A full line of a body. A shorter one ends it.
const COLUMNS: usize = 64;

/// Room for a header, and as much again for keys and framing.
const MAX_INPUT: u64 = 2 * MAX_HEADER_LEN as u64;

pub struct Message {
    /// The command, then its arguments.
    line: Zeroizing<String>,
    pub body: Zeroizing<Vec<u8>>,
}

impl Message {
    pub fn words(&self) -> Vec<&str> {
        self.line.split(' ').skip(1).collect()
    }
}

pub struct Client(Take<StdinLock<'static>>);

impl Client {
    pub fn connect() -> Self {
        Self(io::stdin().lock().take(MAX_INPUT))
    }

    fn line(&mut self) -> Result<Zeroizing<String>> {
        // Room for an identity, so that growing leaves no copy of one.
        let mut line = Zeroizing::new(String::with_capacity(128));
        self.0.read_line(&mut line).context("cannot read from the age client")?;
        ensure!(self.0.limit() > 0, "the keys and the header have over {MAX_INPUT} bytes");
        ensure!(line.pop() == Some('\n'), "the age client broke off");
        Ok(line)
    }

    fn receive(&mut self) -> Result<Message> {
        let line = self.line()?;
        let mut body = Zeroizing::new(Vec::new());
        ensure!(line.starts_with("-> "), "this is not the age plugin protocol");
        loop {
            let text = self.line()?;
            let mut bytes = Zeroizing::new([0; COLUMNS / 4 * 3]);
            let decoded = Base64Unpadded::decode(&*text, &mut *bytes).ok();
            body.extend_from_slice(decoded.context("a stanza's body is not base64")?);
            if text.len() < COLUMNS {
                return Ok(Message { line, body });
            }
        }
    }

    /// All that the client has to say first.
    pub fn receive_requests(&mut self) -> Result<Vec<Message>> {
        let is_not_done = |message: &Result<Message>| {
            !message.as_ref().is_ok_and(|message| *message.line == "-> done")
        };
        std::iter::repeat_with(|| self.receive()).take_while(is_not_done).collect()
    }

    /// Sends a command, and waits for the answer.
    pub fn send(&mut self, command: &str, body: &[u8]) -> Result<()> {
        write(command, body)?;
        self.receive().map(drop)
    }

    pub fn finish(self) -> Result<()> {
        write("done", &[])
    }
}

fn write(command: &str, body: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let text = Zeroizing::new(Base64Unpadded::encode_string(body));
    let mut lines =
        (0..=text.len()).step_by(COLUMNS).map(|at| &text[at..text.len().min(at + COLUMNS)]);
    (writeln!(stdout, "-> {command}")
        .and_then(|()| lines.try_for_each(|line| writeln!(stdout, "{line}"))))
    .and_then(|()| stdout.flush())
    .context("cannot write to the age client")
}
