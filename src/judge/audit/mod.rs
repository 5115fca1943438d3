//! Whether a judge agrees with its reference: measured case by case, then decided family by family.

pub mod agreement;
pub mod counts;
pub mod decide;
pub mod measure;
