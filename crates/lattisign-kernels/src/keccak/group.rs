//! What SHAKE needs of Keccak states that run side by side, however they are laid out.

/// States, one to a lane. Rows are the bytes of consecutive lanes: one row for lane `first`, or
/// several from lane 0 on.
pub(crate) trait Group {
    /// How many states it has.
    fn lanes(&self) -> usize;
    /// Sets every state to zero.
    fn clear(&mut self);
    /// XORs one public byte into the same place in the first `count` lanes.
    fn xor_byte(&mut self, count: usize, at: usize, byte: u8);
    /// XORs the first `len` bytes of each row into its lane.
    fn xor_rows(&mut self, first: usize, rows: &[&[u8]], len: usize);
    /// Copies the first `len` bytes of each lane to its row.
    fn read_rows(&self, first: usize, rows: &mut [&mut [u8]], len: usize);
    /// Permutes the first `count` lanes. The others may be spoilt.
    fn permute(&mut self, count: usize);
}
