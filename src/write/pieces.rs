//! Long outputs, made on every core and written in order.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use crate::base::problem::Problem;

/// Writes what `piece` makes of each stretch of `0..count`, while later ones are being made. A problem comes back
/// inside the error.
pub fn write(
    count: usize,
    out: &mut dyn Write,
    piece: impl Fn(Range<usize>) -> Result<Vec<u8>, Problem> + Sync,
) -> io::Result<()> {
    const PIECE: usize = 64;
    const BATCH: usize = 32 * PIECE;
    let mut made = Vec::new();
    for first in (0..count + BATCH).step_by(BATCH) {
        let (starts, mut next) = ((first..count.min(first + BATCH)).into_par_iter().step_by(PIECE), Ok(Vec::new()));
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = starts.map(|start| piece(start..count.min(start + PIECE))).collect());
            made.iter().try_for_each(|piece: &Vec<u8>| out.write_all(piece))
        })?;
        made = next.map_err(io::Error::other)?;
    }
    out.flush()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_item_is_written_once_and_in_order() {
        for count in [0, 1, 64, 2048, 2049, 5000] {
            let (mut out, bytes) =
                (Vec::new(), |items: std::ops::Range<usize>| items.flat_map(usize::to_le_bytes).collect());
            super::write(count, &mut out, |items| Ok(bytes(items))).unwrap();
            assert!(out == bytes(0..count), "{count}");
        }
    }
}
