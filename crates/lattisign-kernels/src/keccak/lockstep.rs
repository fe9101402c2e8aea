//! SHAKE for many inputs of one length, a group of lanes at a time.

use core::ops::Range;

use crate::MAX_LANES;
use crate::arch::backend::Backend;
use crate::keccak::group::Group;
use crate::keccak::shake::{Job, Lane, PAD_FIRST, PAD_LAST, RATE_256};
use crate::keccak::states::{LANES, States};
use crate::wiped::Wiped;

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
        self.in_groups::<RATE_256>(count, None, &mut |shake, range| {
            shake.absorb(&inputs[range.start * input_len..], input_len);
            shake.squeeze(&mut outputs[range.start * output_len..], output_len);
        });
    }

    /// Hands the stream of each of `count` seeds to `consume` with its index, a chunk of whole blocks
    /// at a time, until it returns true. One chunk should nearly always do, since more are slow.
    /// A chunk is followed by bytes that are no part of it, so that vector loads stay whole.
    ///
    /// A spare lane meanwhile does the SHAKE256 `passenger`, which is public and has at most a block of output.
    pub fn sample_each<const RATE: usize, const CHUNK: usize>(
        self,
        seeds: &[u8],
        seed_len: usize,
        count: usize,
        passenger: Option<Job>,
        consume: &mut dyn FnMut(&[u8], usize) -> bool,
    ) {
        const { assert!(CHUNK.is_multiple_of(RATE)) };
        let mut chunks = Wiped::<u8>::new((count.min(self.keccak_group().max(LANES)) + 1) * CHUNK);
        self.in_groups::<RATE>(count, passenger, &mut |shake, range| {
            shake.absorb(&seeds[range.start * seed_len..], seed_len);
            shake.squeeze(&mut chunks, CHUNK);
            for (lane, index) in range.enumerate() {
                let chunk = &mut chunks[lane * CHUNK..];
                if !consume(chunk, index) {
                    let seed = &seeds[index * seed_len..][..seed_len];
                    self.go_on_alone::<RATE, CHUNK>(seed, chunk, &mut |more| consume(more, index));
                }
            }
        });
    }

    /// Starts one stream again, and hands over its chunks from the second on.
    #[cold]
    fn go_on_alone<const RATE: usize, const CHUNK: usize>(
        self,
        seed: &[u8],
        chunk: &mut [u8],
        consume: &mut dyn FnMut(&[u8]) -> bool,
    ) {
        let group = &mut States::new(self);
        let mut shake = Lockstep::<RATE> { group, count: 1, passenger: &mut None };
        shake.absorb(seed, seed.len());
        shake.squeeze(chunk, CHUNK);
        loop {
            shake.squeeze(chunk, CHUNK);
            if consume(chunk) {
                return;
            }
        }
    }

    /// Deals `count` instances to groups, the widest that pay first, and sees the passenger to its end.
    fn in_groups<const RATE: usize>(self, count: usize, passenger: Option<Job>, work: Work<RATE>) {
        assert!(passenger.as_ref().is_none_or(|(_, output)| output.len() <= RATE_256));
        let passenger = passenger.map(|job| Passenger { lane: job.into(), state: [0; 200] });
        let mut deal = Deal { left: 0..count, passenger };
        #[cfg(target_arch = "x86_64")]
        if let crate::arch::backend::Token::Avx2(simd) = self.token() {
            use crate::keccak::sliced::Sliced;
            if deal.lanes_wanted() >= Sliced::WORTHWHILE {
                deal.run(&mut Sliced::new(simd), Sliced::WORTHWHILE, work);
            }
        }
        if deal.lanes_wanted() > 0 {
            deal.run(&mut States::new(self), 1, work);
        }
    }
}

/// Absorbs and squeezes the instances with these indices.
type Work<'a, const RATE: usize> = &'a mut dyn FnMut(&mut Lockstep<RATE>, Range<usize>);

/// What is still to be hashed.
struct Deal<'a> {
    left: Range<usize>,
    passenger: Option<Passenger<'a>>,
}

/// A long job that rides in the lane after the others. Alone, each of its blocks would cost nearly
/// as much as a whole group's.
struct Passenger<'a> {
    lane: Lane<'a>,
    /// Kept here between groups.
    state: [u8; 200],
}

impl Deal<'_> {
    fn lanes_wanted(&self) -> usize {
        self.left.len() + usize::from(self.passenger.is_some())
    }

    /// Fills `group`, which starts clear, again and again while at least `least` lanes are wanted.
    fn run<const RATE: usize>(&mut self, group: &mut dyn Group, least: usize, work: Work<RATE>) {
        loop {
            let count = self.left.len().min(group.lanes() - usize::from(self.passenger.is_some()));
            if let Some(passenger) = &self.passenger {
                group.xor_rows(count, &[&passenger.state], 200);
            }
            let mut shake = Lockstep { group, count, passenger: &mut self.passenger };
            if count > 0 {
                work(&mut shake, self.left.start..self.left.start + count);
            }
            while count == 0 && shake.passenger.is_some() {
                shake.permute();
            }
            if let Some(passenger) = &mut self.passenger {
                group.read_rows(count, &mut [&mut passenger.state], 200);
            }
            self.left.start += count;
            if self.lanes_wanted() < least {
                return;
            }
            group.clear();
        }
    }
}

/// SHAKE instances in the first `count` lanes of a group.
struct Lockstep<'a, 'p, const RATE: usize> {
    group: &'a mut dyn Group,
    count: usize,
    passenger: &'a mut Option<Passenger<'p>>,
}

impl<const RATE: usize> Lockstep<'_, '_, RATE> {
    fn permute(&mut self) {
        let Some(Passenger { lane, .. }) = self.passenger else {
            return self.group.permute(self.count);
        };
        if let Some(block) = lane.next_block(&mut [0; RATE_256]) {
            self.group.xor_rows(self.count, &[block], RATE_256);
        }
        self.group.permute(self.count + 1);
        if lane.input.is_none() {
            let len = lane.output.len();
            self.group.read_rows(self.count, &mut [lane.output], len);
            *self.passenger = None;
        }
    }

    /// Takes inputs of `len` bytes, laid end to end.
    fn absorb(&mut self, inputs: &[u8], len: usize) {
        let mut rows: [&[u8]; MAX_LANES] = [&[]; MAX_LANES];
        let rows = &mut rows[..self.count];
        for block in 0..=len / RATE {
            let at = block * RATE;
            if block > 0 {
                self.permute();
            }
            for (lane, row) in rows.iter_mut().enumerate() {
                *row = &inputs[lane * len + at..];
            }
            self.group.xor_rows(0, rows, RATE.min(len - at));
        }
        self.group.xor_byte(self.count, len % RATE, PAD_FIRST);
        self.group.xor_byte(self.count, RATE - 1, PAD_LAST);
    }

    /// Writes the next `len` bytes of each instance, end to end. The rest of a block is skipped.
    fn squeeze(&mut self, outputs: &mut [u8], len: usize) {
        for block in 0..len.div_ceil(RATE) {
            let at = block * RATE;
            let mut rows: [&mut [u8]; MAX_LANES] = Default::default();
            let mut rest = &mut *outputs;
            for row in &mut rows[..self.count] {
                let (output, after) = rest.split_at_mut(len);
                *row = &mut output[at..];
                rest = after;
            }
            self.permute();
            self.group.read_rows(0, &mut rows[..self.count], RATE.min(len - at));
        }
    }
}
