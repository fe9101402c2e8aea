//! Names as users type them.

/// Whether two names differ only in case, spaces and punctuation.
pub fn same_name(a: &str, b: &str) -> bool {
    let letters =
        |name| str::chars(name).filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase());
    letters(a).eq(letters(b))
}

/// An unknown name, for an error. One too long to be a name may be a misplaced secret, and is left out.
pub fn unknown_name(name: &str) -> alloc::string::String {
    if name.len() <= 24 { name.into() } else { "…".into() }
}
