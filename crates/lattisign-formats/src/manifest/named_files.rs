//! Comparing single files, such as one download, with a manifest.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::folder::{locate, name_of};
use super::{Comparison, Manifest, OnRead};
use crate::words::{cannot_read, escaped};

/// Each file must be listed, by its path from `home`, which is the manifest's folder, or as it was
/// typed. The other entries do not matter, and nor do `own_files`: the manifest and its signature.
pub fn compare_files(
    paths: &[PathBuf],
    Manifest(listed): &Manifest,
    home: Option<&Path>,
    own_files: &[&Path],
    on_read: OnRead,
) -> Result<Comparison> {
    let home = home.and_then(|home| home.canonicalize().ok());
    let own_files: Vec<_> = own_files.iter().filter_map(|path| locate(path)).collect();
    let mut namesakes = BTreeMap::<_, Vec<_>>::new();
    for name in listed.keys() {
        namesakes.entry(name.rsplit(|&byte| byte == b'/').next()).or_default().push(&name[..]);
    }
    let mut comparison = Comparison::default();
    for path in paths {
        path.metadata().with_context(|| cannot_read(path))?;
        let located = locate(path).with_context(|| cannot_read(path))?;
        // A shell's `*` names the manifest and its signature too.
        if own_files.contains(&located) {
            continue;
        }
        comparison.checked += 1;
        let typed = path.as_os_str().as_encoded_bytes();
        let names = match home.as_ref().and_then(|home| path_from(home, path)) {
            Some(from_list) => [name_of(&from_list), name_of(path)],
            None => [name_of(path), name_of(Path::new(located.file_name().unwrap_or_default()))],
        };
        let Some(expected) = names.iter().find_map(|name| listed.get(name)) else {
            let bare = located.file_name().unwrap_or_default().as_encoded_bytes();
            let hint = namesakes.get(&Some(bare)).map(|names| advice(names)).unwrap_or_default();
            let why = format!("the manifest does not list {}{hint}", escaped(&names[0]));
            comparison.differences.insert(typed.into(), why);
            continue;
        };
        let digest = File::open(path).and_then(|file| expected.hash.digest(file, on_read));
        comparison.add(typed, expected, digest.with_context(|| cannot_read(path)));
    }
    ensure!(comparison.checked > 0, "name a folder or files to verify, besides the manifest");
    Ok(comparison)
}

/// For a file whose bare name ends these entries.
fn advice(names: &[&[u8]]) -> String {
    const MOST: usize = 8;
    let shown = Vec::from_iter(names.iter().take(MOST).map(|name| escaped(name))).join(" and ");
    let more = if names.len() > MOST { " and others" } else { "" };
    format!(
        ", but it does list {shown}{more}: put the file where it belongs, counting from the manifest's folder"
    )
}

/// A file's path from `folder`, which is canonical. Links below the folder are not resolved, or one
/// could pass a file off under another's name.
fn path_from(folder: &Path, file: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    let is_folder = |ancestor: &&Path| ancestor.canonicalize().is_ok_and(|found| found == folder);
    let paths =
        file.ancestors().filter(is_folder).filter_map(|ancestor| file.strip_prefix(ancestor).ok());
    paths.filter(|path| !path.iter().any(|part| part == "..")).last().map(Into::into)
}
