//! Intervals for a quantile of the differences, and for a difference of quantiles.

pub mod differences;
pub mod observations;
pub mod order;
pub mod shift;
pub mod shift_chance;
pub mod weighted;
pub mod weighted_order;
