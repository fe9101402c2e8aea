//! HuFu's signature: its length, an rANS stream of each |x| / 128, a byte of the rest of each, the salt.

use std::array::from_fn;

use super::{COLUMNS, EXTRA_LEN, ROWS, SALT_LEN};

const SYMBOLS: usize = 82;
pub(super) const LARGEST: i16 = 128 * SYMBOLS as i16 - 1;

/// The frequencies of the first symbols, out of 4096. Each of the others has 1.
const COMMON: [u16; 27] = [
    391, 386, 375, 358, 338, 314, 288, 259, 230, 202, 174, 148, 124, 102, 83, 67, 53, 41, 31, 23,
    17, 13, 9, 6, 4, 3, 2,
];

/// The coder's state stays in [2^23, 2^31), and starts at the bottom.
const LOWEST: u32 = 1 << 23;

/// What the low 12 bits of the state stand for.
struct Slots {
    symbol: [u8; 4096],
    frequency: [u16; 4096],
    /// The slot's place among its symbol's.
    rank: [u16; 4096],
    /// Each symbol's first slot.
    first: [u16; SYMBOLS],
}

static SLOTS: Slots = {
    let mut slots =
        Slots { symbol: [0; 4096], frequency: [0; 4096], rank: [0; 4096], first: [0; SYMBOLS] };
    let mut slot = 0;
    let mut symbol = 0;
    while slot < 4096 {
        let frequency = if symbol < COMMON.len() { COMMON[symbol] } else { 1 };
        let rank = slot as u16 - slots.first[symbol];
        slots.symbol[slot] = symbol as u8;
        slots.frequency[slot] = frequency;
        slots.rank[slot] = rank;
        slot += 1;
        if rank + 1 == frequency && slot < 4096 {
            symbol += 1;
            slots.first[symbol] = slot as u16;
        }
    }
    assert!(symbol == SYMBOLS - 1);
    slots
};

/// For entries at most [`LARGEST`] in size.
pub(super) fn encode(x: &[i16; COLUMNS], salt: &[u8; SALT_LEN]) -> Vec<u8> {
    let mut state = LOWEST;
    let mut stream = Vec::new();
    for entry in x.iter().rev() {
        let first = SLOTS.first[usize::from(entry.unsigned_abs() >> 7)];
        let frequency = u32::from(SLOTS.frequency[usize::from(first)]);
        while state >= frequency << 19 {
            stream.push(state as u8);
            state >>= 8;
        }
        state = ((state / frequency) << 12) + state % frequency + u32::from(first);
    }
    stream.extend(state.to_be_bytes());
    stream.reverse();
    let low_bytes = x.map(|entry| u8::from(entry < 0) << 7 | entry.unsigned_abs() as u8 & 127);
    [&((stream.len() + COLUMNS) as u16).to_be_bytes()[..], &stream, &low_bytes, salt].concat()
}

/// Takes only what [`encode`] writes. The submission's decoder also takes other final states.
pub(crate) fn decode(signature: &[u8]) -> Option<[i16; COLUMNS]> {
    let (&len, rest) = signature.split_first_chunk()?;
    let body = rest.split_last_chunk::<SALT_LEN>()?.0;
    let (stream, low_bytes) = body.split_last_chunk::<COLUMNS>()?;
    let mut state = u32::from_le_bytes(*stream.first_chunk()?);
    if body.len() != u16::from_be_bytes(len).into() || !(LOWEST..1 << 31).contains(&state) {
        return None;
    }

    // An overrun reads on into the low bytes, and is caught at the end.
    let mut symbols = [0; COLUMNS];
    let mut at = 4;
    for symbol in &mut symbols {
        let slot = state as usize % 4096;
        *symbol = SLOTS.symbol[slot];
        state = u32::from(SLOTS.frequency[slot]) * (state >> 12) + u32::from(SLOTS.rank[slot]);
        // Whether one byte is needed is a toss-up, but a second is rare.
        let is_low = state < LOWEST;
        let refilled = state << 8 | u32::from(*body.get(at)?);
        state = std::hint::select_unpredictable(is_low, refilled, state);
        at += usize::from(is_low);
        if state < LOWEST {
            state = state << 8 | u32::from(*body.get(at)?);
            at += 1;
        }
    }
    let has_minus_zero = symbols
        .iter()
        .zip(low_bytes)
        .fold(false, |any, (&symbol, &low)| any | (symbol | low ^ 128 == 0));
    (state == LOWEST && at == stream.len() && !has_minus_zero).then(|| {
        from_fn(|i| {
            let sign = i16::from(low_bytes[i] as i8 >> 7);
            ((i16::from(symbols[i]) << 7 | i16::from(low_bytes[i] & 127)) ^ sign) - sign
        })
    })
}

/// Each entry of y is in two's complement, at this many bits: 10.8 standard deviations.
pub(super) const PRODUCT_BITS: usize = 34;

/// Four entries fill this many whole bytes.
const RUN: usize = 17;

/// Nothing if an entry does not fit.
pub(super) fn pack_product(y: &[i64; ROWS]) -> Option<Vec<u8>> {
    let mut bytes = vec![0; EXTRA_LEN];
    for at in 0..8 * EXTRA_LEN {
        bytes[at / 8] |= (y[at / PRODUCT_BITS] >> (at % PRODUCT_BITS) & 1) as u8 * (1 << (at % 8));
    }
    (unpack_product(&bytes) == *y).then_some(bytes)
}

pub(super) fn unpack_product(bytes: &[u8]) -> [i64; ROWS] {
    let mut y = [0; ROWS];
    for (entries, run) in y.as_chunks_mut::<4>().0.iter_mut().zip(bytes.as_chunks::<RUN>().0) {
        *entries = from_fn(|i| {
            let at = (4 * i).min(RUN - 8);
            let word = i64::from_le_bytes(run[at..].as_chunks().0[0]);
            word << (64 + 8 * at - PRODUCT_BITS * (i + 1)) >> (64 - PRODUCT_BITS)
        });
    }
    y
}

#[test]
fn products_are_34_bit_fields_lowest_bit_first() {
    let mut y = [0; ROWS];
    y[..4].copy_from_slice(&[-1, 1, -(1 << 33), (1 << 33) - 1]);
    let expected = [255, 255, 255, 255, 7, 0, 0, 0, 0, 0, 0, 0, 224, 255, 255, 255, 127, 0];
    assert_eq!(pack_product(&y).unwrap()[..18], expected);
    y[ROWS - 1] = 1 << 33;
    assert_eq!(pack_product(&y), None);
}
