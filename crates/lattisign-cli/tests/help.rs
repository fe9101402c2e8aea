//! `api/help.txt` is the help of every command. `LATTISIGN_REWRITE=1` rewrites it.

mod common;

use common::Scratch;

fn help(dir: &Scratch, command: &str) -> String {
    let output = dir.command(&format!("{command}--help")).env("COLUMNS", "100").output().unwrap();
    let text = common::Ran::from(output).ok().text.replace(".exe", "");
    let listed = text.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names =
        names.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help");
    let below: String = names.map(|name| help(dir, &format!("{command}{name} "))).collect();
    format!("$ lattisign {command}--help\n{text}\n{below}")
}

#[test]
fn the_listing_is_current() {
    let (path, current) = ("../../api/help.txt", help(&Scratch::new(), ""));
    if std::env::var_os("LATTISIGN_REWRITE").is_some() {
        std::fs::write(path, &current).unwrap();
    }
    let listed = std::fs::read_to_string(path).unwrap().replace('\r', "");
    assert!(listed == current, "run this with LATTISIGN_REWRITE=1, and read the diff");
}
