//! Telling what became of each request.

use std::path::Path;
use std::slice::from_ref;

use anyhow::Result;
use lattisign_formats::words::{counted, shown};
use lattisign_pki::{Certificate, Profile, Request};
use serde_json::json;

use crate::keys::certificates::shown_time;
use crate::ui::report::{Outcome, Report};

pub struct Place<'a> {
    pub path: &'a Path,
    pub number: usize,
    pub is_alone: bool,
}

impl Place<'_> {
    fn shown(&self) -> String {
        let path = shown(self.path);
        if self.is_alone { path } else { format!("{path}, request {}", self.number) }
    }
}

/// It is told only once the files are written.
pub struct Tally {
    json: bool,
    /// On standard error, since standard output has the certificates.
    is_aside: bool,
    results: Vec<(String, serde_json::Value)>,
    pub issued: usize,
    latest: Option<Certificate>,
}

impl Tally {
    pub fn new(json: bool, is_aside: bool) -> Self {
        Self { json, is_aside, results: Vec::new(), issued: 0, latest: None }
    }

    pub fn refused(&mut self, place: &Place, why: &str) {
        let entry = json!({ "path": place.path.to_string_lossy(), "request": place.number, "issued": false, "reason": why });
        self.results.push((format!("{}: REFUSED: {why}", place.shown()), entry));
    }

    pub fn issued(
        &mut self,
        place: &Place,
        request: &Request,
        certificate: Certificate,
        target: Option<&Path>,
    ) {
        let names = Vec::from_iter(certificate.alt_names().iter().map(ToString::to_string));
        let all_names = [from_ref(&certificate.subject()), &names].concat().join(" ");
        let serial = certificate.serial().to_string();
        let mut line = format!("{}: {}, serial {serial}", place.shown(), all_names.trim_start());
        if request.asks_for_more() {
            line += "; what else it asked for was left out";
        }
        line.extend(target.map(|target| format!(": wrote {}", shown(target))));
        let entry = self.json.then(|| json!({
            "path": place.path.to_string_lossy(), "request": place.number, "issued": true, "reason": null, "subject": certificate.subject(),
            "names": names, "serial": serial, "output": target.map(Path::to_string_lossy),
        }));
        self.results.push((line, entry.unwrap_or_default()));
        self.issued += 1;
        self.latest = Some(certificate);
    }

    pub fn finish(self, profile: Profile, issuer: &Certificate) -> Result<Outcome> {
        let refused = self.results.len() - self.issued;
        let mut line =
            format!("Issued {}", counted(self.issued, &format!("{profile} certificate")));
        let end = self.latest.map(|latest| latest.not_after());
        line.extend(end.map(|end| format!(", until {}", shown_time(end))));
        if end == Some(issuer.not_after()) {
            line += ", when the CA's own ends";
        }
        if refused > 0 {
            line += &format!("; REFUSED {}", counted(refused, "request"));
        }
        let mut report = Report::new(self.json).aside_if(self.is_aside);
        self.results.into_iter().for_each(|(line, entry)| report.add(Some(line), entry));
        let summary =
            json!({ "issued": self.issued, "refused": refused, "not_after": end.map(shown_time) });
        report.finish(Outcome::of(refused), &line, summary)
    }
}
