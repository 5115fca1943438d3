//! Getting at a file's bytes quickly, with no knowledge of any format.

pub mod blocks;
pub mod file;
pub mod simd;
