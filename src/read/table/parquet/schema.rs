//! What each field's values mean, where the parquet crate's rows do not say.
//!
//! Parquet has no type for a duration. Writers store a bare integer, and its unit in Arrow's schema in the metadata.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::{Type, TypePtr};
use polars_arrow_format::ipc as arrow;
use polars_arrow_format::ipc::FieldRef;
use polars_arrow_format::ipc::planus::{self, ReadAsRoot};
use regex::Regex;

use crate::read::table::headings::{Role, field_of};
use crate::run::Usage;

const MICROSECOND: i64 = 1000;
const MILLISECOND: i64 = 1000 * MICROSECOND;
pub const SECOND: i64 = 1000 * MILLISECOND;

#[derive(Clone, Debug)]
pub struct SchemaField {
    pub name: String,
    pub meaning: Meaning,
}

/// A list has the meaning of its elements. Each `tick` is what a stored 1 stands for, in nanoseconds.
#[derive(Clone, Debug)]
pub enum Meaning {
    Plain,
    Uuid,
    /// Names a case or a group, so it is never read as a number.
    Id,
    /// To be given as a number of `unit`s, which is in nanoseconds too.
    Duration {
        tick: i64,
        unit: f64,
    },
    Timestamp {
        tick: i64,
        is_utc: bool,
    },
    TimeOfDay {
        tick: i64,
    },
    Group(Vec<SchemaField>),
    Map {
        key: Box<Self>,
        value: Box<Self>,
    },
}

/// One for each of the file's top-level fields, in their order.
pub fn members(file: &FileMetaData) -> Result<Vec<SchemaField>> {
    let stored = file.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "ARROW:schema");
    let Some(encoded) = stored.and_then(|entry| entry.value.as_ref()) else {
        return members_of(file.schema(), &[], "").map_err(bad_arrow_schema);
    };
    let framed = BASE64_STANDARD.decode(encoded).map_err(bad_arrow_schema)?;
    // The message follows its length, which newer writers put after a marker.
    let message = framed.strip_prefix(&[0xFF; 4]).unwrap_or(&framed).get(4..).unwrap_or_default();
    let read = || {
        let fields = match arrow::MessageRef::read_as_root(message)?.header()? {
            Some(arrow::MessageHeaderRef::Schema(schema)) => schema.fields()?,
            _ => None,
        };
        members_of(file.schema(), &fields.into_iter().flatten().collect::<planus::Result<Vec<_>>>()?, "")
    };
    read().map_err(bad_arrow_schema)
}

fn bad_arrow_schema(_: impl std::error::Error) -> ParquetError {
    ParquetError::General("the Arrow schema in its metadata is damaged".into())
}

fn members_of(group: &Type, twins: &[FieldRef], prefix: &str) -> planus::Result<Vec<SchemaField>> {
    let mut taken: HashSet<_> = group.get_fields().iter().map(|field| field.name().to_string()).collect();
    let twins: foldhash::HashMap<_, _> = twins.iter().filter_map(|twin| Some((twin.name().ok()??, *twin))).collect();
    let member = |field: &TypePtr| {
        let (mut name, heading) = (field.name().to_string(), format!("{prefix}{}", field.name()));
        let mut meaning = meaning_of(field, twins.get(field.name()).copied(), &heading)?;
        match (&mut meaning, field_of(&heading)) {
            // The table multiplies by this factor to get milliseconds.
            (Meaning::Duration { unit, .. }, Some((Role::Usage(Usage::Latency, factor), _))) => *unit *= factor,
            (Meaning::Duration { .. }, _) => {
                name = in_milliseconds(&name);
                while name != field.name() && !taken.insert(name.clone()) {
                    name += "_ms";
                }
            }
            (Meaning::Plain, Some((Role::Id | Role::Group, _))) => meaning = Meaning::Id,
            _ => {}
        }
        Ok(SchemaField { name, meaning })
    };
    group.get_fields().iter().map(member).collect()
}

/// A name that states the unit, so that a duration is never compared with another file's bare number of seconds.
pub fn in_milliseconds(name: &str) -> String {
    static UNIT: LazyLock<Regex> = LazyLock::new(|| {
        let units = "[mnuµ]?s|(?:milli|micro|nano)?sec(?:ond)?s?|millis|micros|nanos|min(?:ute)?s?";
        Regex::new(&format!(r"(?i)[ _(\[-]+(?:{units})[)\]]?$")).expect("it is valid")
    });
    format!("{}_ms", UNIT.replace(name, ""))
}

/// `twin` is the same field in Arrow's schema.
fn meaning_of(field: &Type, twin: Option<FieldRef>, heading: &str) -> planus::Result<Meaning> {
    if field.is_primitive() {
        return meaning_of_leaf(field, twin);
    }
    let twins = children(twin)?;
    Ok(match (field.get_basic_info().converted_type(), field.get_fields()) {
        (ConvertedType::LIST, [repeated]) => meaning_of(element_of(repeated), twins.first().copied(), heading)?,
        (ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE, [entry]) if entry.is_group() => {
            let twins = children(twins.first().copied())?;
            let part = |field, index| meaning_of(field, twins.get(index).copied(), heading);
            match entry.get_fields() {
                [key, value] => Meaning::Map { key: part(key, 0)?.into(), value: part(value, 1)?.into() },
                _ => Meaning::Plain,
            }
        }
        _ => Meaning::Group(members_of(field, &twins, &format!("{heading}."))?),
    })
}

fn children(twin: Option<FieldRef>) -> planus::Result<Vec<FieldRef>> {
    twin.map(|twin| twin.children()).transpose()?.flatten().into_iter().flatten().collect()
}

/// Older writers repeat the element itself, where newer ones repeat a group around it.
fn element_of(repeated: &Type) -> &Type {
    let is_element = repeated.is_primitive() || repeated.name() == "array" || repeated.name().ends_with("_tuple");
    if !is_element && let [element] = repeated.get_fields() { element } else { repeated }
}

fn meaning_of_leaf(field: &Type, twin: Option<FieldRef>) -> planus::Result<Meaning> {
    let tick = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => MILLISECOND,
        TimeUnit::MICROS => MICROSECOND,
        TimeUnit::NANOS => 1,
    };
    let duration = |tick| Meaning::Duration { tick, unit: MILLISECOND as f64 };
    let info = field.get_basic_info();
    Ok(match (info.logical_type_ref(), info.converted_type()) {
        (Some(LogicalType::Uuid), _) => Meaning::Uuid,
        (Some(LogicalType::Time(time)), _) => Meaning::TimeOfDay { tick: tick(&time.unit) },
        (Some(LogicalType::Timestamp(time)), _) => {
            Meaning::Timestamp { tick: tick(&time.unit), is_utc: time.is_adjusted_to_u_t_c }
        }
        (_, ConvertedType::TIME_MILLIS) => Meaning::TimeOfDay { tick: MILLISECOND },
        (_, ConvertedType::TIME_MICROS) => Meaning::TimeOfDay { tick: MICROSECOND },
        (_, ConvertedType::TIMESTAMP_MILLIS) => Meaning::Timestamp { tick: MILLISECOND, is_utc: true },
        (_, ConvertedType::TIMESTAMP_MICROS) => Meaning::Timestamp { tick: MICROSECOND, is_utc: true },
        (_, ConvertedType::INTERVAL) => duration(MILLISECOND),
        // The parquet crate rounds these to milliseconds.
        _ if field.get_physical_type() == Physical::INT96 => Meaning::Timestamp { tick: MILLISECOND, is_utc: false },
        _ => match twin.map(|twin| twin.type_()).transpose()?.flatten() {
            Some(arrow::TypeRef::Duration(stored)) => duration(match stored.unit()? {
                arrow::TimeUnit::Second => SECOND,
                arrow::TimeUnit::Millisecond => MILLISECOND,
                arrow::TimeUnit::Microsecond => MICROSECOND,
                arrow::TimeUnit::Nanosecond => 1,
            }),
            _ => Meaning::Plain,
        },
    })
}

/// The schema with each interval as plain bytes, since the parquet crate panics on one. DuckDB writes durations so.
pub fn decodable(field: &TypePtr) -> Result<TypePtr> {
    let info = field.get_basic_info();
    Ok(match &**field {
        Type::GroupType { fields, .. } => {
            let fields = fields.iter().map(decodable).collect::<Result<_>>()?;
            Arc::new(Type::GroupType { basic_info: info.clone(), fields })
        }
        Type::PrimitiveType { physical_type, type_length, .. } if info.converted_type() == ConvertedType::INTERVAL => {
            let bytes = Type::primitive_type_builder(field.name(), *physical_type).with_length(*type_length);
            Arc::new(bytes.with_repetition(info.repetition()).build()?)
        }
        Type::PrimitiveType { .. } => field.clone(),
    })
}
