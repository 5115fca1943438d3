//! Distributions, searches and simulation, which the interval methods share.

pub mod atoms;
pub mod binomial;
pub mod normal;
pub mod search;
pub mod simulate;
pub mod sum;
