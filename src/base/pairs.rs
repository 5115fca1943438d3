//! Things that come in twos, with a name for each of the two.

use std::fmt;
use std::ops::{Index, IndexMut};

/// Declares a struct of two named values of one type, with the methods of an array.
macro_rules! named_pair {
    ($(#[$doc:meta])* $name:ident { $first:ident, $second:ident }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub struct $name<T> {
            pub $first: T,
            pub $second: T,
        }

        impl<T> $name<T> {
            #[inline]
            pub fn both(value: T) -> Self where T: Clone {
                Self { $first: value.clone(), $second: value }
            }

            #[inline]
            pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> $name<U> {
                $name { $first: change(self.$first), $second: change(self.$second) }
            }

            #[inline]
            pub fn zip<U>(self, other: $name<U>) -> $name<(T, U)> {
                $name { $first: (self.$first, other.$first), $second: (self.$second, other.$second) }
            }

            #[inline]
            pub fn each_ref(&self) -> $name<&T> {
                $name { $first: &self.$first, $second: &self.$second }
            }

            /// In the order of the fields.
            #[inline]
            pub fn iter(&self) -> std::array::IntoIter<&T, 2> {
                self.each_ref().into_iter()
            }

            #[inline]
            pub fn into_array(self) -> [T; 2] {
                [self.$first, self.$second]
            }
        }

        impl<T> $name<Option<T>> {
            /// Both values, if both are there.
            #[inline]
            pub fn transpose(self) -> Option<$name<T>> {
                Some($name { $first: self.$first?, $second: self.$second? })
            }
        }

        impl<T, E> $name<Result<T, E>> {
            /// Both values, or the first error.
            pub fn transpose(self) -> Result<$name<T>, E> {
                Ok($name { $first: self.$first?, $second: self.$second? })
            }
        }

        impl<T> From<[T; 2]> for $name<T> {
            #[inline]
            fn from([$first, $second]: [T; 2]) -> Self {
                Self { $first, $second }
            }
        }

        impl<T> IntoIterator for $name<T> {
            type Item = T;
            type IntoIter = std::array::IntoIter<T, 2>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.into_array().into_iter()
            }
        }

        impl<'a, T> IntoIterator for &'a $name<T> {
            type Item = &'a T;
            type IntoIter = std::array::IntoIter<&'a T, 2>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.iter()
            }
        }
    };
}

named_pair! {
    /// One value for each run of a comparison.
    Sides { candidate, baseline }
}

named_pair! {
    /// One value for the cases that got better, and one for those that got worse.
    Changes { improved, regressed }
}

named_pair! {
    /// One value for the run that a judge graded, and one for the reference that it is audited against.
    Audited { judged, reference }
}

named_pair! {
    /// One value for the judge that is coming in, and one for the judge that it replaces.
    JudgeSwap { new, old }
}

named_pair! {
    /// The two ends of some values.
    Extremes { least, greatest }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Candidate,
    Baseline,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Candidate, Self::Baseline];

    #[inline]
    pub fn other(self) -> Self {
        match self {
            Self::Candidate => Self::Baseline,
            Self::Baseline => Self::Candidate,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Candidate => "candidate",
            Self::Baseline => "baseline",
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.word())
    }
}

impl<T> Sides<T> {
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(Side) -> T) -> Self {
        Self { candidate: value(Side::Candidate), baseline: value(Side::Baseline) }
    }

    /// Each value with its side, the candidate's first.
    pub fn with_sides(&self) -> impl Iterator<Item = (&T, Side)> + Clone {
        self.iter().zip(Side::BOTH)
    }
}

impl<T: Clone> From<&[T; 2]> for Sides<T> {
    fn from(values: &[T; 2]) -> Self {
        values.clone().into()
    }
}

impl<T: Clone> From<&Self> for Sides<T> {
    fn from(values: &Self) -> Self {
        values.clone()
    }
}

impl<T> Index<Side> for Sides<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, side: Side) -> &T {
        match side {
            Side::Candidate => &self.candidate,
            Side::Baseline => &self.baseline,
        }
    }
}

impl<T> IndexMut<Side> for Sides<T> {
    #[inline(always)]
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Candidate => &mut self.candidate,
            Side::Baseline => &mut self.baseline,
        }
    }
}
