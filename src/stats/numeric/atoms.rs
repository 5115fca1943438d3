//! A sample as a few weighted values, so that an interval costs the same at any size.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Atom {
    pub value: f64,
    pub weight: f64,
}

impl Atom {
    /// Its weight, if that is so few whole cases that multiplying for each is quicker than one logarithm.
    pub fn few_cases(self) -> Option<u8> {
        Some(self.weight as u8).filter(|&count| count <= 8 && f64::from(count) == self.weight)
    }
}

pub fn total_weight(atoms: &[Atom]) -> f64 {
    atoms.iter().map(|atom| atom.weight).sum()
}

/// The mean, and the sum of squared distances from it.
pub fn mean_and_squares(atoms: &[Atom]) -> (f64, f64) {
    let mean = atoms.iter().map(|atom| atom.value * atom.weight).sum::<f64>() / total_weight(atoms);
    (mean, atoms.iter().map(|atom| (atom.value - mean).powi(2) * atom.weight).sum())
}

pub fn scaled_to(atoms: &[Atom], size: f64) -> Vec<Atom> {
    let factor = size / total_weight(atoms);
    atoms.iter().map(|atom| Atom { weight: atom.weight * factor, ..*atom }).collect()
}

pub fn mirrored(atoms: &[Atom]) -> Vec<Atom> {
    atoms.iter().rev().map(|atom| Atom { value: -atom.value, ..*atom }).collect()
}

/// Power sums about the first value seen, which keeps a run of equal values exact.
#[derive(Clone, Copy, Debug)]
struct Moments {
    pivot: f64,
    sums: [f64; 4],
}

impl Moments {
    fn about(pivot: f64) -> Self {
        Self { pivot, sums: [0.0; 4] }
    }

    fn add(&mut self, value: f64, weight: f64) {
        let offset = value - self.pivot;
        let mut term = weight;
        for sum in &mut self.sums {
            *sum += term;
            term *= offset;
        }
    }

    /// The two-point Gauss rule: the only two atoms that have this weight, mean, variance and skew.
    fn write_atoms(&self, atoms: &mut Vec<Atom>) {
        let weight = self.sums[0];
        let [_, first, second, third] = self.sums.map(|sum| sum / weight);
        let variance = second - first * first;
        let mean = self.pivot + first;
        if variance <= 1e-24 {
            atoms.push(Atom { value: mean, weight });
            return;
        }
        let lean = (third - 3.0 * first * variance - first.powi(3)) / variance / 2.0;
        let reach = (lean * lean + variance).sqrt();
        for offset in [lean - reach, lean + reach] {
            let share = variance / (variance + offset * offset);
            atoms.push(Atom { value: (mean + offset).clamp(-1.0, 1.0), weight: weight * share });
        }
    }
}

const MANTISSA_BITS: u32 = 6;
const OCTAVES: usize = 20;
const BINS_PER_SIDE: usize = OCTAVES << MANTISSA_BITS;

/// Values in [-1, 1], gathered into narrow bins that each keep four moments.
///
/// Both interval methods sum a logarithm that is steep only near the ends of the range, so bins shrink
/// geometrically toward the ends. A bound moves by less than 1e-9 of the range.
#[derive(Clone, Debug)]
pub struct Bins {
    /// For each bin, one more than its index in `filled`; zero while it is empty.
    slots: Vec<u16>,
    filled: Vec<Moments>,
}

impl Default for Bins {
    fn default() -> Self {
        Self { slots: vec![0; 2 * BINS_PER_SIDE + 1], filled: Vec::new() }
    }
}

impl Bins {
    #[inline]
    pub fn add(&mut self, value: f64, weight: f64) {
        let coarse_bits = |x: f64| (x.to_bits() >> (52 - MANTISSA_BITS)) as usize;
        let to_end = (1.0 - value.abs()).max(0.0);
        let from_centre = (coarse_bits(1.0) - coarse_bits(to_end)).min(BINS_PER_SIDE);
        let bin = if value < 0.0 { BINS_PER_SIDE - from_centre } else { BINS_PER_SIDE + from_centre };
        if self.slots[bin] == 0 {
            self.filled.push(Moments::about(value));
            self.slots[bin] = self.filled.len() as u16;
        }
        self.filled[usize::from(self.slots[bin]) - 1].add(value, weight);
    }

    /// In rising order of value.
    pub fn atoms(&self) -> Vec<Atom> {
        let mut atoms = Vec::with_capacity(2 * self.filled.len());
        for &slot in self.slots.iter().filter(|&&slot| slot > 0) {
            self.filled[usize::from(slot) - 1].write_atoms(&mut atoms);
        }
        atoms
    }
}

impl FromIterator<f64> for Bins {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut bins = Self::default();
        values.into_iter().for_each(|value| bins.add(value, 1.0));
        bins
    }
}

/// About twenty atoms with the shape and moments of `atoms`, which must be in rising order: enough to draw
/// imagined suites from, and several times quicker.
pub fn coarsened(atoms: &[Atom]) -> Vec<Atom> {
    const PARTS: f64 = 6.0;
    if atoms.len() <= 20 {
        return atoms.to_vec();
    }
    let most_width = (atoms[atoms.len() - 1].value - atoms[0].value) / PARTS;
    let most_weight = total_weight(atoms) / PARTS;
    let mut coarse = Vec::new();
    let mut part = Moments::about(atoms[0].value);
    for atom in atoms {
        if part.sums[0] >= most_weight || atom.value - part.pivot > most_width {
            part.write_atoms(&mut coarse);
            part = Moments::about(atom.value);
        }
        part.add(atom.value, atom.weight);
    }
    part.write_atoms(&mut coarse);
    coarse
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coarsening_keeps_the_moments_and_a_rare_far_value() {
        let mut atoms: Vec<_> =
            (0..201).map(|index| Atom { value: (f64::from(index) / 400.0).powi(2) - 0.5, weight: 3.0 }).collect();
        atoms.push(Atom { value: 0.9, weight: 1.0 });
        let coarse = coarsened(&atoms);
        for power in 0..4 {
            let moment = |atoms: &[Atom]| atoms.iter().map(|atom| atom.weight * atom.value.powi(power)).sum::<f64>();
            assert!((moment(&coarse) - moment(&atoms)).abs() < 1e-10, "{power}");
        }
        assert!((12..=20).contains(&coarse.len()) && coarse.last() == atoms.last(), "{coarse:?}");
    }
}
