//! SHAKE (FIPS 202) over the parallel Keccak: in lockstep, with mixed lengths, and as one stream.

use crate::arch::backend::Backend;
use crate::keccak::states::{LaneSet, MAX_LANES, States, first_lanes};

/// Bytes in a block of SHAKE128.
pub(crate) const RATE_128: usize = 168;
/// Bytes in a block of SHAKE256.
pub const RATE_256: usize = 136;

/// SHAKE's domain bits with the first bit of padding, and the last bit of padding.
const PAD_FIRST: u8 = 0x1f;
const PAD_LAST: u8 = 0x80;

/// Up to eight SHAKE instances whose inputs have one length, and whose outputs have another.
pub struct Lockstep<'a, const RATE: usize> {
    backend: Backend,
    states: States,
    count: usize,
    passenger: Option<Passenger<'a>>,
}

/// A long SHAKE256 job on public data, which rides in the last lane. Alone, each of its blocks would
/// cost as much as a whole group's.
struct Passenger<'a> {
    lane: Lane<'a>,
    /// Kept here between permutations, since the others start afresh.
    state: [u8; 200],
}

impl<'a, const RATE: usize> Lockstep<'a, RATE> {
    /// The passenger's output is at most a block, and is written by the time of [`Self::finish`].
    pub fn new(backend: Backend, passenger: Option<Job<'a>>) -> Self {
        let passenger = passenger.map(|job| Passenger { lane: job.into(), state: [0; 200] });
        Self { backend, states: States::default(), count: 0, passenger }
    }

    /// The most inputs that it can take now.
    pub(crate) fn room(&self) -> usize {
        MAX_LANES - usize::from(self.passenger.is_some())
    }

    /// Takes the passenger the rest of its way, and drops the others.
    pub(crate) fn finish(&mut self) {
        self.count = 0;
        while self.passenger.is_some() {
            self.permute();
        }
        // Every lane counts as used, so the states are wiped once: by `absorb` or when dropped.
        self.count = MAX_LANES;
    }

    fn permute(&mut self) {
        const LAST: usize = MAX_LANES - 1;
        let Some(Passenger { lane, state }) = &mut self.passenger else {
            return self.states.permute(self.backend, first_lanes(self.count));
        };
        self.states.clear_lane(LAST);
        self.states.xor_lane(LAST, 0, state);
        self.states.xor_lane(LAST, 0, lane.next_block(&mut [0; RATE_256]).unwrap_or_default());
        self.states.permute(self.backend, first_lanes(self.count) | 1 << LAST);
        self.states.read_lane(LAST, 0, state);
        if lane.input.is_none() {
            lane.output.copy_from_slice(&state[..RATE_256][..lane.output.len()]);
            self.passenger = None;
        }
    }

    /// Starts afresh on `count` inputs of `len` bytes, laid end to end.
    pub(crate) fn absorb(&mut self, count: usize, inputs: &[u8], len: usize) {
        if self.count > 0 {
            self.states.clear();
        }
        self.count = count;
        let mut rows: [&[u8]; MAX_LANES] = [&[]; MAX_LANES];
        for block in 0..=len / RATE {
            let at = block * RATE;
            if block > 0 {
                self.permute();
            }
            for (lane, row) in rows[..count].iter_mut().enumerate() {
                *row = &inputs[lane * len + at..];
            }
            self.states.xor_rows(self.backend, &rows[..count], RATE.min(len - at));
        }
        self.states.xor_byte(len % RATE, PAD_FIRST);
        self.states.xor_byte(RATE - 1, PAD_LAST);
    }

    /// Writes the next `len` bytes of each instance, end to end. The rest of a block is skipped.
    pub(crate) fn squeeze(&mut self, outputs: &mut [u8], len: usize) {
        for block in 0..len.div_ceil(RATE) {
            let at = block * RATE;
            self.permute();
            self.states.read_rows(
                self.backend,
                self.count,
                RATE.min(len - at),
                &mut outputs[at..],
                len,
            );
        }
    }
}

impl Backend {
    /// SHAKE256 of `count` inputs of `input_len` bytes each, to `output_len` bytes each.
    /// Both are laid end to end, at the front of their slices.
    pub fn shake256_each(
        self,
        count: usize,
        inputs: &[u8],
        input_len: usize,
        outputs: &mut [u8],
        output_len: usize,
    ) {
        let mut shake = Lockstep::<RATE_256>::new(self, None);
        for first in (0..count).step_by(MAX_LANES) {
            shake.absorb(MAX_LANES.min(count - first), &inputs[first * input_len..], input_len);
            shake.squeeze(&mut outputs[first * output_len..], output_len);
        }
    }

    /// SHAKE256 for each job. A lane takes the next job as soon as it has finished one, so short
    /// inputs never wait for a long one. For public data only.
    pub fn shake256_mixed(self, jobs: &mut dyn Iterator<Item = Job<'_>>) {
        self.shake_mixed::<RATE_256>(jobs);
    }

    /// As [`Self::shake256_mixed`], with SHAKE128.
    pub fn shake128_mixed(self, jobs: &mut dyn Iterator<Item = Job<'_>>) {
        self.shake_mixed::<RATE_128>(jobs);
    }

    fn shake_mixed<const RATE: usize>(self, jobs: &mut dyn Iterator<Item = Job<'_>>) {
        let mut states = States::default();
        let mut lanes: [Option<Lane>; MAX_LANES] = Default::default();
        let mut staging = [[0; RATE]; MAX_LANES];
        let mut jobs = jobs.fuse();
        loop {
            let mut active: LaneSet = 0;
            let mut absorbing = 0;
            let mut rows: [&[u8]; MAX_LANES] = [&[0; RATE_128]; MAX_LANES];
            for (i, (lane, staging)) in lanes.iter_mut().zip(&mut staging).enumerate() {
                if lane.is_none() {
                    let Some(job) = jobs.next() else { continue };
                    *lane = Some(job.into());
                    states.clear_lane(i);
                }
                active |= 1 << i;
                if let Some(block) = lane.as_mut().and_then(|lane| lane.next_block(staging)) {
                    (rows[i], absorbing) = (block, i + 1);
                }
            }
            if active == 0 {
                return;
            }
            states.xor_rows(self, &rows[..absorbing], RATE);
            states.permute(self, active);
            for (i, lane) in lanes.iter_mut().enumerate() {
                if let Some(Lane { input: None, output }) = lane {
                    let block = output.split_off_mut(..output.len().min(RATE));
                    states.read_lane(i, 0, block.unwrap_or_default());
                    lane.take_if(|lane| lane.output.is_empty());
                }
            }
        }
    }
}

/// An input in two parts, and the buffer that its hash fills.
pub type Job<'a> = ([&'a [u8]; 2], &'a mut [u8]);

/// What is left of one job.
struct Lane<'a> {
    /// Nothing once the padding is in.
    input: Option<[&'a [u8]; 2]>,
    output: &'a mut [u8],
}

impl<'a> From<Job<'a>> for Lane<'a> {
    fn from((input, output): Job<'a>) -> Self {
        Self { input: Some(input), output }
    }
}

impl<'a> Lane<'a> {
    /// The next block to absorb. Only a joined or padded block is copied.
    fn next_block<'b, const RATE: usize>(&mut self, staging: &'b mut [u8; RATE]) -> Option<&'b [u8]>
    where
        'a: 'b,
    {
        let parts = self.input.as_mut()?;
        let current = usize::from(parts[0].is_empty());
        if let Some(block) = parts[current].split_off(..RATE) {
            return Some(block);
        }
        *staging = [0; RATE];
        let mut filled = 0;
        for part in parts {
            let (taken, rest) = part.split_at(part.len().min(RATE - filled));
            staging[filled..][..taken.len()].copy_from_slice(taken);
            filled += taken.len();
            *part = rest;
        }
        if filled < RATE {
            staging[filled] = PAD_FIRST;
            staging[RATE - 1] |= PAD_LAST;
            self.input = None;
        }
        Some(staging)
    }
}

/// SHAKE256 of one input that arrives in pieces. Wiped when dropped.
#[derive(Clone)]
pub struct Shake256 {
    backend: Backend,
    states: States,
    /// Bytes absorbed into the current block.
    filled: usize,
}

impl Shake256 {
    /// The hash of nothing, so far.
    pub fn new(backend: Backend) -> Self {
        Self { backend, states: States::default(), filled: 0 }
    }

    /// Absorbs more input.
    pub fn update(&mut self, mut bytes: &[u8]) {
        while let Some(&first) = bytes.first() {
            let taken = if self.filled.is_multiple_of(8) {
                let taken = bytes.len().min(RATE_256 - self.filled);
                self.states.xor_lane(0, self.filled / 8, &bytes[..taken]);
                taken
            } else {
                self.states.xor_byte(self.filled, first);
                1
            };
            bytes = &bytes[taken..];
            self.filled += taken;
            if self.filled == RATE_256 {
                self.states.permute(self.backend, 1);
                self.filled = 0;
            }
        }
    }

    /// Fills `output` with the hash.
    pub fn finish(mut self, output: &mut [u8]) {
        self.states.xor_byte(self.filled, PAD_FIRST);
        self.states.xor_byte(RATE_256 - 1, PAD_LAST);
        for block in output.chunks_mut(RATE_256) {
            self.states.permute(self.backend, 1);
            self.states.read_lane(0, 0, block);
        }
    }
}
