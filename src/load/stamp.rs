//! Telling whether files have changed, without reading them.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

/// The real path, the size and the time of modification of each of some files.
#[derive(Clone, PartialEq)]
pub struct FileStamp(Vec<(PathBuf, u64, Option<SystemTime>)>);

impl FileStamp {
    /// A folder stands for the files directly in it. A pipe or a missing file adds nothing.
    pub fn of<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let of_file = |path: PathBuf| {
            let found = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
            Some((path.canonicalize().ok()?, found.len(), found.modified().ok()))
        };
        let of_path = |path: &PathBuf| {
            let inside = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
            let mut files: Vec<_> = inside.chain([path.clone()]).filter_map(of_file).collect();
            files.sort();
            files
        };
        Self(paths.into_iter().flat_map(of_path).collect())
    }
}
