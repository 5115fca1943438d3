//! What keys and clicks ask for.

pub mod intent;
pub mod keys;
