//! A measured change of judge: the note that records it, and the shift that it takes off a difference.

pub mod note;
pub mod shift;
