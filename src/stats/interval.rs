//! The closed intervals that every method gives, and that every rule is decided on.

/// A closed interval. A side with no bound is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub lower: f64,
    pub upper: f64,
}

impl Interval {
    pub const UNBOUNDED: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    pub const fn new(lower: f64, upper: f64) -> Self {
        // Adding zero turns -0.0, which mirroring leaves behind, into 0.0.
        Self { lower: lower + 0.0, upper: upper + 0.0 }
    }

    pub const fn point(value: f64) -> Self {
        Self::new(value, value)
    }

    pub const fn at_least(lower: f64) -> Self {
        Self::new(lower, f64::INFINITY)
    }

    pub const fn at_most(upper: f64) -> Self {
        Self::new(f64::NEG_INFINITY, upper)
    }

    pub fn mirrored(self) -> Self {
        Self::new(-self.upper, -self.lower)
    }

    /// Every value that `a - b` can take, for `a` in `self` and `b` in `other`.
    pub fn minus(self, other: Self) -> Self {
        Self::new(self.lower - other.upper, self.upper - other.lower)
    }

    pub fn width(self) -> f64 {
        self.upper - self.lower
    }

    pub fn contains(self, value: f64) -> bool {
        self.lower <= value && value <= self.upper
    }

    /// Whether it holds `value`, or would but for the rounding that computing a score leaves.
    pub fn nearly_contains(self, value: f64) -> bool {
        const ROUNDING: f64 = 1.000_001e-9;
        Self::new(self.lower - ROUNDING, self.upper + ROUNDING).contains(value)
    }

    /// Each finite end, with all that lies on the inner side of it.
    pub fn sides(self) -> impl Iterator<Item = (f64, Self)> {
        let both = [(self.lower, Self::at_least(self.lower)), (self.upper, Self::at_most(self.upper))];
        both.into_iter().filter(|(line, _)| line.is_finite())
    }

    pub fn lies_within(self, region: Self) -> bool {
        region.lower <= self.lower && self.upper <= region.upper
    }
}
