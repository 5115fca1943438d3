//! A fingerprint of a case's content, to tell whether two runs asked the same thing without keeping what they asked.

use std::num::NonZeroU64;
use std::sync::LazyLock;

use twox_hash::XxHash3_64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(NonZeroU64);

impl Digest {
    /// The texts from which the digests of an object and of a list start.
    pub const OBJECT: &str = "\0{}";
    pub const LIST: &str = "\0[]";

    /// Numbers and booleans are digested as their text, so that a table and a JSON file agree.
    #[inline]
    pub fn of_text(text: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        Self::of_bits(XxHash3_64::oneshot(text.as_ref()))
    }

    /// Two digests in order, as one.
    pub fn then(self, next: Self) -> Self {
        Self::of_bits(XxHash3_64::oneshot(
            (u128::from(self.bits()) << 64 | u128::from(next.bits())).to_le_bytes().as_ref(),
        ))
    }

    /// Two digests in either order, as one.
    pub fn and(self, other: Self) -> Self {
        Self::of_bits(self.bits().wrapping_add(other.bits()))
    }

    /// Whether it is of an empty text, list or object, which says nothing of a case.
    #[inline]
    pub fn is_of_nothing(self) -> bool {
        static NOTHING: LazyLock<[Digest; 3]> =
            LazyLock::new(|| ["", Digest::OBJECT, Digest::LIST].map(Digest::of_text));
        NOTHING.contains(&self)
    }

    pub fn bits(self) -> u64 {
        self.0.get()
    }

    pub fn of_bits(bits: u64) -> Self {
        Self(NonZeroU64::new(bits).unwrap_or(NonZeroU64::MAX))
    }
}
