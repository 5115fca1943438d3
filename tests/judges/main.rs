//! Judges: identity, audits, rescoring and migration, through the real binary. All data and labels are synthetic.

mod audit;
mod manual;
mod migrate;
mod mock;
mod network;
mod policy;
mod promise;
mod replies;
mod rescore;
mod route;
mod runs;
mod server;
#[allow(dead_code, reason = "the other test binary uses the rest")]
#[path = "../suite/support.rs"]
mod support;
mod swap;
#[path = "../suite/trials.rs"]
mod trials;
