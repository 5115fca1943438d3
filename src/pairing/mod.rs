//! Which rows of two runs are the same case, and each case's two values. No interval is computed here.

mod blanks;
mod coverage;
mod doubts;
mod groups;
mod matching;
mod outputs;
mod paired;
mod slicing;
mod values;

pub use doubts::copy::shared_timing;
pub use doubts::drift::Drift;
pub use doubts::subset::ChosenSubset;
pub use groups::{GroupSizes, Groups, each_weighed};
pub use matching::{BASELINE, CANDIDATE, Case, ROLES};
pub use paired::Pairing;
pub use slicing::Slice;
pub use values::pairs::{Outcome, Pair, Pairs, Side, Void};
pub use values::unit::{Unit, Unknowns, weighted_mean};
