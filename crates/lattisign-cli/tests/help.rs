//! Help, man pages, completions, and arguments that are refused.

mod common;

use common::Scratch;

#[test]
fn help_and_completions() {
    let dir = Scratch::new();
    dir.run("jws verify --help").exits(0, "NOT checked");
    dir.run("completions bash").exits(0, "--passphrase-file");
    assert!(!dir.run("sign --\x1b[2J").exits(2, "unexpected argument").text.contains('\x1b'));
}

#[test]
fn each_command_stands_under_one_job_and_has_a_man_page() {
    let dir = Scratch::new();
    let help = dir.run("--help").exits(0, "Tokens:\n  jwt ").text;
    let rows = help.split("Options:").next().unwrap().lines().filter(|line| line.starts_with("  "));
    let rows = rows.inspect(|row| assert!(row.chars().count() <= 80, "{row}"));
    let mut listed: Vec<_> = rows.map(|row| row.split_whitespace().next().unwrap()).collect();
    listed.sort();

    dir.run("man new/man1").exits(0, "man pages to new/man1");
    dir.run("man new/man1").ok();
    let pages = dir.path("new/man1").read_dir().unwrap();
    let pages = pages.map(|page| page.unwrap().file_name().into_string().unwrap());
    let names = pages.filter_map(|page| Some(page.strip_prefix("lattisign-")?.replace(".1", "")));
    let mut with_page: Vec<_> = names.filter(|name| !name.contains('-')).collect();
    with_page.sort();
    assert_eq!(listed, with_page);

    let page = dir.text("new/man1/lattisign-log-verify.1");
    assert!(page.contains(".TH lattisign-log-verify 1") && page.contains(r"\-\-state"), "{page}");
    dir.run("man k.key").exits(2, "cannot write k.key");
}

#[test]
fn a_token_that_is_given_for_a_file_is_not_shown() {
    let dir = Scratch::new();
    let token = String::from_utf8(dir.pipe(b"{}", "jws sign -k k.key -").ok().stdout).unwrap();
    let refused = dir.run(&format!("jwt verify -k k.pub {}", token.trim()));
    assert!(!refused.exits(2, "a token is never an argument").text.contains("eyJ"));
}
