//! A value that is computed off the UI thread from a key. Asking for another key cancels the work on the old one,
//! and its result is dropped.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::base::progress::Progress;

/// Each has its own threads: a rayon pool starts nothing new until its work runs out, and a search must not hold
/// up a margin.
#[derive(Clone, Copy)]
pub enum Lane {
    Deciding,
    Reading,
    Listing,
    Lengthy,
}

impl Lane {
    fn pool(self) -> &'static ThreadPool {
        static POOLS: [LazyLock<ThreadPool>; 4] = [const {
            LazyLock::new(|| {
                ThreadPoolBuilder::new().start_handler(|_| give_way()).build().expect("threads can be started")
            })
        }; 4];
        &POOLS[self as usize]
    }
}

/// With every core busy, a key must still get one at once. Only on Linux is a priority one thread's own.
fn give_way() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}

pub struct Job(Box<dyn FnOnce() + Send>);

impl Job {
    pub fn run(self) {
        (self.0)();
    }
}

/// Compares by identity, so that a large value can be part of a key.
#[derive(Debug)]
pub struct Same<T>(pub Arc<T>);

impl<T> Same<T> {
    pub fn of(value: &Arc<T>) -> Self {
        Self(value.clone())
    }
}

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self::of(&self.0)
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> std::ops::Deref for Same<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

struct Ticket<V> {
    progress: Progress,
    result: Mutex<Option<V>>,
}

pub struct Task<K, V> {
    running: Option<(K, Arc<Ticket<V>>)>,
    done: Option<(K, Arc<V>)>,
    /// Whether `done` is for the key that is wanted now.
    is_current: bool,
    /// Held while working, so that one job runs and the cancelled ones behind it never start.
    turn: Arc<Mutex<()>>,
}

impl<K, V> Default for Task<K, V> {
    fn default() -> Self {
        Self { running: None, done: None, is_current: false, turn: Arc::default() }
    }
}

impl<K: Clone + PartialEq + Send + Sync + 'static, V: Send + Sync + 'static> Task<K, V> {
    /// Gives a job unless the value for `key` is here or on its way. With no key nothing is wanted.
    pub fn want(
        &mut self,
        key: Option<K>,
        lane: Lane,
        work: impl FnOnce(&K, &Progress) -> V + Send + 'static,
    ) -> Option<Job> {
        self.is_current = key.is_some() && self.done.as_ref().map(|(done, _)| done) == key.as_ref();
        if let Some((_, stale)) = self.running.take_if(|(running, _)| Some(&*running) != key.as_ref()) {
            stale.progress.cancel();
        }
        let key = key.filter(|_| !self.is_current && self.running.is_none())?;
        let ticket = Arc::new(Ticket { progress: Progress::default(), result: Mutex::new(None) });
        self.running = Some((key.clone(), ticket.clone()));
        let turn = self.turn.clone();
        Some(Job(Box::new(move || {
            let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
            if !ticket.progress.is_cancelled() {
                let value = lane.pool().install(|| work(&key, &ticket.progress));
                *ticket.result.lock().unwrap_or_else(PoisonError::into_inner) = Some(value);
            }
        })))
    }

    /// Takes in a result that has arrived, and gives it this once.
    pub fn collect(&mut self) -> Option<Arc<V>> {
        let value = Arc::new(self.running.as_ref()?.1.result.lock().ok()?.take()?);
        self.done = self.running.take().map(|(key, _)| (key, value.clone()));
        self.is_current = true;
        Some(value)
    }

    /// The value for the key that is wanted now.
    pub fn current(&self) -> Option<&Arc<V>> {
        self.latest().filter(|_| self.is_current).map(|(_, value)| value)
    }

    /// The last value to arrive, with the key that it is for.
    pub fn latest(&self) -> Option<(&K, &Arc<V>)> {
        self.done.as_ref().map(|(key, value)| (key, value))
    }

    /// How far the job has come, while there is one.
    pub fn progress(&self) -> Option<f64> {
        self.running.as_ref().map(|(_, ticket)| ticket.progress.share())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_for_an_old_key_is_dropped() {
        let mut task = Task::<u32, u32>::default();
        let double = |key: &u32, _: &Progress| 2 * key;
        task.want(Some(1), Lane::Deciding, double).unwrap().run();
        let second = task.want(Some(2), Lane::Deciding, double).unwrap();
        assert_eq!(task.collect(), None);
        assert!(task.want(Some(2), Lane::Deciding, double).is_none());
        second.run();
        assert_eq!(task.collect().as_deref(), Some(&4));
        assert!(task.want(Some(2), Lane::Deciding, double).is_none());
    }
}
