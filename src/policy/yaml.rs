//! YAML text as a value, unless a small file would take long or fill the memory.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_yaml::{Error, Value};

use crate::base::limits;

pub fn parse(text: &str) -> Result<Value, Error> {
    // The scanner's time grows with the square of the depth, and it ends before any limit of its own is looked at.
    let mut depth = 0usize;
    for byte in text.bytes() {
        depth = (depth + usize::from(b"[{".contains(&byte))).saturating_sub(usize::from(b"]}".contains(&byte)));
        if depth > limits::JSON_DEPTH {
            return Err(de::Error::custom(format_args!(
                "it is nested deeper than the limit of {}",
                limits::JSON_DEPTH
            )));
        }
    }
    if text.contains('*') {
        // Any other fault is better told by the real reading.
        let mut room = Some(limits::POLICY_EXPANDED_BYTES);
        let weighed = Scales(&mut room).deserialize(serde_yaml::Deserializer::from_str(text));
        room.map_or(weighed, |_| Ok(()))?;
    }
    let mut value: Value = serde_yaml::from_str(text)?;
    value.apply_merge().map(|()| value)
}

/// Follows every alias, keeping nothing, until the room that is left runs out.
struct Scales<'a>(&'a mut Option<usize>);

impl Scales<'_> {
    fn take<E: de::Error>(&mut self, bytes: usize) -> Result<(), E> {
        *self.0 = self.0.and_then(|room| room.checked_sub(size_of::<Value>() + bytes));
        self.0.map(drop).ok_or_else(|| E::custom("its aliases expand past the limit of 64 MiB"))
    }
}

impl<'de> DeserializeSeed<'de> for Scales<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(mut self, deserializer: D) -> Result<(), D::Error> {
        self.take(0).and_then(|()| deserializer.deserialize_any(self))
    }
}

macro_rules! weightless {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for Scales<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any YAML")
    }

    weightless!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_str<E: de::Error>(mut self, text: &str) -> Result<(), E> {
        self.take(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Scales(self.0))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_key_seed(Scales(self.0))?.is_some() {
            entries.next_value_seed(Scales(self.0))?;
        }
        Ok(())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        tagged.variant_seed(Scales(self.0))?.1.newtype_variant_seed(self)
    }
}
