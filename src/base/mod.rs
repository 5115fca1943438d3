//! What every layer uses: errors, progress, limits on input, and text made safe for people.

pub mod limits;
pub mod pairs;
pub mod problem;
pub mod progress;
pub mod text;
pub mod yes_no;
