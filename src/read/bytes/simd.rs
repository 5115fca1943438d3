//! Text looked at 64 bytes at a time, with one bit for each byte.
//!
//! A search that stops at each quote or escape spends its time on wrong guesses of where the next one is, and
//! evaluation texts are full of them. The vector instructions are chosen at run time.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

pub const WIDTH: usize = 64;

/// Bit 0 of a mask is the window's first byte.
#[derive(Clone, Copy)]
pub struct Window<S: Simd>(u8x64<S>);

impl<S: Simd> Window<S> {
    /// Zeros stand in for whatever is past the end.
    #[inline(always)]
    pub fn at(simd: S, bytes: &[u8], start: usize) -> Self {
        let rest = bytes.get(start..).unwrap_or_default();
        match (rest.first_chunk::<WIDTH>(), bytes.last_chunk::<WIDTH>()) {
            (Some(whole), _) => Self(u8x64::load_array_ref(simd, whole)),
            (None, Some(last)) => Self(u8x64::load_array_ref(simd, last)).keeping(!below(WIDTH - rest.len())),
            (None, None) => {
                let mut padded = [0; WIDTH];
                padded[..rest.len()].copy_from_slice(rest);
                Self(u8x64::load_array(simd, padded))
            }
        }
    }

    #[inline(always)]
    pub fn any_of<const N: usize>(self, bytes: [u8; N]) -> u64 {
        let mut found = mask8x64::splat(self.0.simd, false);
        for byte in bytes {
            found |= self.0.simd_eq(byte);
        }
        found.to_bitmask()
    }

    #[inline(always)]
    pub fn between(self, least: u8, greatest: u8) -> u64 {
        (self.0 - least).simd_le(greatest - least).to_bitmask()
    }

    /// With `to` in place of each `from` that is `among` these.
    #[inline(always)]
    pub fn replacing(self, from: u8, to: u8, among: u64) -> Self {
        let chosen = self.0.simd_eq(from) & mask8x64::from_bitmask(self.0.simd, among);
        Self(chosen.select(u8x64::splat(self.0.simd, to), self.0))
    }

    /// These bytes, closed up, and zeros after them.
    #[inline(always)]
    fn keeping(self, kept: u64) -> Self {
        Self(self.0.compress(mask8x64::from_bitmask(self.0.simd, kept)))
    }
}

/// The mask of the first `count` bytes.
#[inline(always)]
pub fn below(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count.min(WIDTH) as u32)
}

/// Follows an escape mark from window to window. A mark hides the byte after it, which may be another mark.
#[derive(Default)]
pub struct Escaping {
    hides_first: u64,
}

impl Escaping {
    /// The marks that escape, and the bytes that they hide. The subtraction, which tells the odd places of a row of
    /// marks from the even, is simdjson's (Langdale and Lemire, 2019).
    #[inline(always)]
    pub fn next(&mut self, marks: u64) -> (u64, u64) {
        const ODD: u64 = 0xAAAA_AAAA_AAAA_AAAA;
        let free = marks & !self.hides_first;
        let escapes = ((free << 1 | ODD).wrapping_sub(free) ^ ODD) & free;
        (escapes, escapes << 1 | std::mem::replace(&mut self.hides_first, escapes >> 63))
    }
}

/// Room to decode a text in, kept from one text to the next.
#[derive(Default)]
pub struct Scratch(Vec<u8>);

impl Scratch {
    /// `text` with each window changed by `decode`, which also gives the bytes to drop.
    #[inline(always)]
    pub fn decoded<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        mut decode: impl FnMut(Window<S>) -> (Window<S>, u64),
    ) -> &[u8] {
        if self.0.len() < text.len() + WIDTH {
            self.0.resize(text.len() + WIDTH, 0);
        }
        let mut length = 0;
        for start in (0..text.len()).step_by(WIDTH) {
            let (window, dropped) = decode(Window::at(simd, text, start));
            let kept = !dropped & below(text.len() - start);
            window.keeping(kept).0.store_slice(&mut self.0[length..length + WIDTH]);
            length += kept.count_ones() as usize;
        }
        &self.0[..length]
    }
}

/// Each set of vector instructions that this machine has, so that tests cover what other machines would choose.
#[cfg(test)]
pub fn levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let older = [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)];
    #[cfg(not(target_arch = "x86_64"))]
    let older = [None];
    older.into_iter().flatten().chain([best, Level::baseline()]).collect()
}
