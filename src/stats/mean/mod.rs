//! Intervals for a difference of means.

pub mod betting;
pub mod floor;
pub mod gaffke;
pub mod rate;
pub mod relative;
pub mod score;
pub mod student;
pub mod weights;
