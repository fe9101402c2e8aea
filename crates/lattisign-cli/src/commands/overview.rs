//! The list of commands in `lattisign --help`. clap has headings only for options.

use std::fmt::Write;

use clap::Command;

const JOBS: [(&str, &[&str]); 8] = [
    ("To begin", &["demo", "keygen", "key"]),
    ("Files and releases", &["sign", "verify", "mu"]),
    ("Logs", &["log"]),
    ("Tokens", &["jwt", "jws"]),
    ("Certificates and envelopes", &["cert", "cms", "cose"]),
    ("Keys for a team", &["serve"]),
    ("Research", &["mlwr", "compact"]),
    ("Setting up", &["man", "completions"]),
];

/// A method, so that clap's `#[command]` can call it.
pub trait Overview {
    fn group_by_job(self) -> Self;
}

impl Overview for Command {
    fn group_by_job(self) -> Self {
        let heading = *self.get_styles().get_header();
        let literal = *self.get_styles().get_literal();
        let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
        for (job, names) in JOBS {
            let _ = writeln!(template, "\n{heading}{job}:{heading:#}");
            for name in names {
                let command = self.find_subcommand(name).expect("each name is a command");
                let about = command.get_about().unwrap_or_default();
                let _ = writeln!(template, "  {literal}{name:<11}{literal:#}  {about}");
            }
        }
        let _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
        self.help_template(template)
    }
}
