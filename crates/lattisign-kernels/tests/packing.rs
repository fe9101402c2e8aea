//! Packing against the standard's bit-by-bit definition.

mod common;

use common::{backends, poly, random_bytes, rng};
use lattisign_kernels::{Packing, Poly};

#[test]
fn every_width_matches_the_bit_string() {
    let mut rng = rng();
    for bits in 2..=24 {
        let len = 32 * bits;
        for bytes in [random_bytes(&mut rng, len), vec![0; len], vec![0xff; len]] {
            let bit = |at: usize| i32::from(bytes[at / 8] >> (at % 8) & 1);
            let fields = poly(|i| (0..bits).map(|j| bit(i * bits + j) << j).sum());
            let top = 1 << (bits - 1);
            let forms = [
                (Packing::unsigned(bits as u32), fields),
                (Packing::below(top, bits as u32), poly(|i| top - fields.0[i])),
            ];
            for (packing, expected) in forms {
                for backend in backends() {
                    let mut unpacked = Poly::default();
                    let mut packed = vec![0xa5; len];
                    backend.unpack(packing, &bytes, &mut unpacked);
                    backend.pack(packing, &expected, &mut packed);
                    assert_eq!(unpacked.0, expected.0, "{backend:?}, {bits} bits");
                    assert_eq!(packed, bytes, "{backend:?}, {bits} bits");
                }
            }
        }
    }
}
