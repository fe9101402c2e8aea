//! Bech32 (BIP 173) with no limit on length.
//!
//! The `bech32` crate looks digits up in tables and branches in its checksum. An identity is a
//! secret, so here no digit's value decides a branch or an address.

use lattisign_kernels::declassify;
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroizing;

const ALPHABET: &[u8; 32] = b"qpzry9x8gf2tvdw0s3jn54khce6mua7l";
const CHECKSUM_LEN: usize = 6;

/// The alphabet in the case of `prefix`.
fn alphabet(prefix: &str) -> [u8; 32] {
    let is_upper = prefix.bytes().any(|c| c.is_ascii_uppercase());
    ALPHABET.map(|c| if is_upper { c.to_ascii_uppercase() } else { c })
}

fn checksum(prefix: &str, digits: &[u8]) -> u32 {
    const GENERATOR: [u32; 5] = [0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3];
    let letters = || prefix.bytes().map(|c| c.to_ascii_lowercase());
    let expanded = letters().map(|c| c >> 5).chain([0]).chain(letters().map(|c| c & 31));
    expanded.chain(digits.iter().copied()).fold(1, |sum, digit| {
        let mut next = (sum & 0x1ff_ffff) << 5 ^ u32::from(digit);
        for (i, term) in GENERATOR.iter().enumerate() {
            next ^= u32::conditional_select(&0, term, Choice::from((sum >> (25 + i) & 1) as u8));
        }
        next
    })
}

/// Values of `FROM` bits as values of `TO` bits, highest bit first, with zeros to fill the last.
fn regroup<const FROM: usize, const TO: usize>(values: &[u8]) -> Zeroizing<Vec<u8>> {
    let bits = values.len() * FROM;
    let mut regrouped = Zeroizing::new(Vec::with_capacity(bits.div_ceil(TO) + CHECKSUM_LEN));
    regrouped.resize(bits.div_ceil(TO), 0);
    for at in 0..bits {
        let bit = values[at / FROM] >> (FROM - 1 - at % FROM) & 1;
        regrouped[at / TO] |= bit << (TO - 1 - at % TO);
    }
    regrouped
}

/// The text, in the case of `prefix`.
pub(super) fn encode(prefix: &str, bytes: &[u8]) -> Zeroizing<String> {
    let mut digits = regroup::<8, 5>(bytes);
    digits.extend([0; CHECKSUM_LEN]);
    let sum = checksum(prefix, &digits) ^ 1;
    for (i, digit) in digits.iter_mut().rev().take(CHECKSUM_LEN).enumerate() {
        *digit = (sum >> (5 * i) & 31) as u8;
    }
    let mut text = Zeroizing::new(String::with_capacity(prefix.len() + 1 + digits.len()));
    text.extend([prefix, "1"]);
    let alphabet = alphabet(prefix);
    for digit in digits.iter() {
        let mut letter = 0;
        for (value, candidate) in (0u8..).zip(&alphabet) {
            letter.conditional_assign(candidate, value.ct_eq(digit));
        }
        text.push(char::from(letter & 0x7f));
    }
    text
}

/// The bytes of `letters`, which follow `prefix` and the separator, and are in its case.
pub(super) fn decode(prefix: &str, letters: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
    let alphabet = alphabet(prefix);
    let mut valid = Choice::from(1);
    let mut digits = Zeroizing::new(vec![0; letters.len()]);
    for (digit, letter) in digits.iter_mut().zip(letters) {
        *digit = 32;
        for (value, candidate) in (0u8..).zip(&alphabet) {
            digit.conditional_assign(&value, letter.ct_eq(candidate));
        }
        valid &= (*digit).ct_ne(&32);
    }
    let data = &digits[..letters.len().checked_sub(CHECKSUM_LEN)?];
    let mut bytes = regroup::<5, 8>(data);
    let whole = data.len() * 5 / 8;
    valid &= checksum(prefix, &digits).ct_eq(&1) & bytes.get(whole).unwrap_or(&0).ct_eq(&0);
    bytes.truncate(whole);
    let valid = declassify(bool::from(valid), "the caller is told whether a key is well formed");
    (valid && data.len() * 5 % 8 < 5).then_some(bytes)
}

#[test]
fn it_agrees_with_the_bech32_crate_and_refuses_each_change() {
    use ::bech32::{Bech32, Hrp, encode_lower, encode_upper};

    for len in 0..70 {
        let bytes: Vec<u8> = (0..len).map(|i| (i * 37 + len * 11) as u8).collect();
        let lower = encode_lower::<Bech32>(Hrp::parse("age1x").unwrap(), &bytes).unwrap();
        let upper = encode_upper::<Bech32>(Hrp::parse("AGE-X-").unwrap(), &bytes).unwrap();
        for (prefix, text) in [("age1x", lower), ("AGE-X-", upper)] {
            assert_eq!(*encode(prefix, &bytes), text);
            let letters = &text.as_bytes()[prefix.len() + 1..];
            assert_eq!(*decode(prefix, letters).unwrap(), bytes);
            for (at, change) in (0..letters.len()).flat_map(|at| [(at, 1), (at, 32), (at, 128)]) {
                let mut changed = letters.to_vec();
                changed[at] ^= change;
                assert!(decode(prefix, &changed).or(decode(prefix, &letters[..at])).is_none());
            }
        }
    }
}
