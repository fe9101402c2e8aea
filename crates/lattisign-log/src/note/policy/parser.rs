//! The policy file.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::vec::Vec;

use super::{Party, Policy};
use crate::error::{Error, Result};
use crate::note::key::VerifierKey;
use crate::note::spelling::{self, quoted};

/// Of logs, and of witnesses and groups together.
const MAX_ITEMS: usize = 256;

#[derive(Default)]
struct Parser<'a> {
    logs: Vec<VerifierKey>,
    parties: Vec<Party>,
    /// Names are bytes, and need not be UTF-8.
    names: BTreeMap<&'a [u8], usize>,
    members: BTreeSet<usize>,
    quorum: Option<Option<usize>>,
}

pub(super) fn parse(text: &[u8]) -> Result<Policy> {
    if text.len() > spelling::MAX_TEXT_LEN {
        return Err(Error::argument("the policy is over the limit of 1 MiB"));
    }
    let mut parser = Parser::default();
    for (number, line) in (1..).zip(text.split(|&c| c == b'\n')) {
        parser.line(line).map_err(|error| error.at(format_args!("line {number}")))?;
    }
    let missing = "the policy has no quorum line: write `quorum none` if it needs no witness";
    let quorum = parser.quorum.ok_or(Error::argument(missing))?;
    require(!parser.logs.is_empty(), "the policy has no log line, so nothing could meet it")?;
    let logs = parser.logs.into_iter().map(|key| (key.name().into(), key)).collect();
    Ok(Policy { logs, parties: parser.parties, quorum })
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::argument(otherwise)) }
}

impl<'a> Parser<'a> {
    fn line(&mut self, line: &'a [u8]) -> Result<()> {
        require(!line.contains(&b'\r'), "it has a carriage return, and must end in LF alone")?;
        let is_text = line.iter().all(|&c| c == b'\t' || !c.is_ascii_control());
        require(is_text, "it has a control character")?;
        let fields = line.split(|c| b" \t".contains(c)).filter(|field| !field.is_empty());
        match Vec::from_iter(fields)[..] {
            [] | [[b'#', ..], ..] => Ok(()),
            [b"log", key] | [b"log", key, _] => self.log(key),
            [b"witness", name, key] => self.witness(name, key, None),
            [b"witness", name, key, url] => self.witness(name, key, Some(url)),
            [b"group", name, needed, ref members @ ..] => self.group(name, needed, members),
            [b"quorum", name] => {
                let party = if name == b"none" { None } else { Some(self.find(name)?) };
                require(self.quorum.replace(party).is_none(), "there is a second quorum")
            }
            _ => Err(Error::argument(
                "it is none of `log KEY [URL]`, `witness NAME KEY [URL]`, `group NAME K MEMBER...` and `quorum NAME`",
            )),
        }
    }

    fn log(&mut self, key: &[u8]) -> Result<()> {
        let key = VerifierKey::load(key)?;
        key.require_log()?;
        let is_new = self.logs.iter().all(|other| other.bytes() != key.bytes());
        require(is_new, "an earlier log has the same public key")?;
        require(self.logs.len() < MAX_ITEMS, "the limit is 256 logs")?;
        self.logs.push(key);
        Ok(())
    }

    fn witness(&mut self, name: &'a [u8], key: &[u8], url: Option<&[u8]>) -> Result<()> {
        let key = VerifierKey::load(key)?;
        key.require_witness()?;
        let is_twin = |party: &Party| matches!(party, Party::Witness { key: other, .. } if other.bytes() == key.bytes());
        require(!self.parties.iter().any(is_twin), "an earlier witness has the same public key")?;
        let url = url.map(|url| alloc::string::String::from_utf8_lossy(url).into());
        self.define(name, Party::Witness { key, url })
    }

    fn group(&mut self, name: &'a [u8], needed: &[u8], names: &[&[u8]]) -> Result<()> {
        let members = names.iter().map(|name| self.find(name)).collect::<Result<Vec<_>>>()?;
        for &member in &members {
            require(self.members.insert(member), "a name may be a member only once in the file")?;
        }
        let needed = match needed {
            b"any" => Some(1),
            b"all" => Some(members.len() as u64),
            _ => str::from_utf8(needed).ok().and_then(spelling::number),
        };
        let needed = needed.filter(|needed| (1..=members.len() as u64).contains(needed));
        let rule = "a group has members, and needs `any`, `all` or a number from 1 to their count";
        let needed = needed.ok_or(Error::argument(rule))? as usize;
        self.define(name, Party::Group { needed, members })
    }

    fn define(&mut self, name: &'a [u8], party: Party) -> Result<()> {
        let is_new = name != b"none" && self.names.insert(name, self.parties.len()).is_none();
        require(is_new, "that name is taken")?;
        require(self.parties.len() < MAX_ITEMS, "the limit is 256 witnesses and groups")?;
        self.parties.push(party);
        Ok(())
    }

    fn find(&self, name: &[u8]) -> Result<usize> {
        self.names.get(name).copied().ok_or_else(|| {
            let name = quoted(&alloc::string::String::from_utf8_lossy(name));
            Error::argument(format!("no earlier line defines {name}"))
        })
    }
}
