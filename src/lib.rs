pub mod limits;
pub mod policy;
pub mod problem;
pub mod progress;
pub mod read;
pub mod run;
pub mod stats;
pub mod text;
