//! JUnit XML, as pytest and other test runners write it.

use std::collections::{BTreeSet, HashSet};
use std::io::BufReader;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::FileFormat;
use crate::base::problem::Problem;
use crate::base::yes_no;
use crate::read::attempts::attempt::{Attempt, Grade, GradeValue};
use crate::read::attempts::collector::Collector;
use crate::read::attempts::summary::figure;
use crate::read::input::outline::AS_WRITTEN;
use crate::read::input::{Input, Shape};
use crate::run::{IdSource, Run, ToolFigure};

pub const FORMAT: FileFormat = FileFormat::new("JUnit XML", recognises, read);

fn recognises(input: &Input) -> bool {
    let start = || input.source().and_then(|source| source.start(4096)).unwrap_or_default();
    matches!(input.shape, Shape::Xml) && memchr::memmem::find(&start(), b"<testsuite").is_some()
}

/// A `testcase` element. Each outcome holds its message.
#[derive(Default)]
struct TestElement {
    id: String,
    seconds: Option<f64>,
    failure: Option<String>,
    error: Option<String>,
    skipped: Option<String>,
    properties: Vec<(String, String)>,
}

/// The failures and errors that the suites count, beside the elements that show them.
#[derive(Default)]
struct FailureCounts {
    stated: Option<u64>,
    elements: u64,
    /// The depth of the open suite whose counts were taken. They include those of the suites within it.
    counted_at: Option<usize>,
    /// Some test is outside every suite that states its counts, so `stated` is not the whole.
    is_partial: bool,
}

impl FailureCounts {
    fn enter(&mut self, element: &BytesStart, depth: usize) {
        let count = |name: &str| element.try_get_attribute(name).ok()??.value.parse::<u64>().ok();
        match element.name().as_ref() {
            "testsuite" if self.counted_at.is_none() => {
                let Some(failures) = count("failures") else { return };
                let own = failures.saturating_add(count("errors").unwrap_or(0));
                (self.stated, self.counted_at) = (Some(own.saturating_add(self.stated.unwrap_or(0))), Some(depth));
            }
            "testcase" => self.is_partial |= self.counted_at.is_none(),
            "failure" | "error" => self.elements += 1,
            _ => {}
        }
    }

    /// Runners count a test with several faults once or once for each, and some leave errors out, so any count from
    /// the failed tests to all the faults comes out.
    fn figure(&self, tests: &[TestElement]) -> Option<ToolFigure> {
        let count = |is: fn(&TestElement) -> bool| tests.iter().filter(|test| is(test)).count() as u64;
        if self.is_partial {
            return None;
        }
        let (stated, run) = (self.stated?, count(|test| test.skipped.is_none()).max(1));
        let nearest = stated.min(self.elements).max(count(|test| test.failure.is_some()));
        let at_fault = count(|test| test.failure.is_some() || test.error.is_some());
        let passing = |faults: u64| 1.0 - faults as f64 / run as f64;
        Some(match nearest == stated {
            true => figure("share passed", passing(at_fault.min(stated)), None),
            false => figure("share passed", passing(stated), Some(passing(nearest))),
        })
    }
}

fn read(input: &Input) -> Result<Run, Problem> {
    let mut xml = Reader::from_reader(BufReader::with_capacity(64 << 10, input.source()?.cursor(0)));
    xml.config_mut().expand_empty_elements = true;
    let (mut tests, mut failed) = (Vec::<TestElement>::new(), HashSet::new());
    let (mut buffer, mut open, mut depth) = (Vec::new(), None, 0);
    let mut counts = FailureCounts::default();
    loop {
        buffer.clear();
        let at = xml.buffer_position();
        let invalid =
            |error: quick_xml::Error| Problem::new(format!("not valid XML near byte {at}: {error}"), AS_WRITTEN);
        match xml.read_event_into(&mut buffer).map_err(invalid)? {
            Event::Start(element) => {
                depth += 1;
                counts.enter(&element, depth);
                enter(&element, &mut open).map_err(invalid)?;
            }
            Event::End(element) => {
                counts.counted_at.take_if(|at| *at == depth);
                depth -= 1;
                let Some(test) = open.take_if(|_| element.name().as_ref() == "testcase") else { continue };
                // pytest writes a test that fails, and then errors in its teardown, twice. It did fail.
                if test.error.is_some() && test.failure.is_none() && failed.contains(&test.id) {
                    continue;
                }
                failed.extend(test.failure.is_some().then(|| test.id.clone()));
                tests.push(test);
            }
            Event::Eof if depth > 0 => return Err(Problem::new("the XML ends before it is complete", AS_WRITTEN)),
            Event::Eof => break,
            _ => {}
        }
        // A crash leaves zeros in place of whole blocks, and a test whose `failure` was among them would pass.
        if buffer.contains(&0) {
            return Err(Problem::new(format!("not valid XML near byte {at}: it holds a NUL"), AS_WRITTEN));
        }
    }
    let mut run = Collector::new(input, IdSource::ClassAndName, Some("testcase"));
    let properties = tests.iter().flat_map(|test| &test.properties);
    let scores = properties.filter(|(_, text)| score_in(text).is_some()).map(|(name, _)| name).collect();
    run.add(&tests, |test, place| Ok(case(test, place, &scores)))?;
    run.header.facts.tool_figures.extend(counts.figure(&tests).map(|figure| ("outcome".into(), figure)));
    // A test's output is only its failure's message.
    run.header.facts.scored_beyond_output.extend(run.rows.scores().keys().cloned());
    run.finish()
}

fn enter(element: &BytesStart, open: &mut Option<TestElement>) -> Result<(), quick_xml::Error> {
    let attribute = |name: &str| match element.try_get_attribute(name)? {
        Some(found) => found.normalized_value(XmlVersion::Implicit1_0).map(String::from),
        None => Ok(String::new()),
    };
    match (element.name().as_ref(), open.as_mut()) {
        ("testcase", _) => {
            let (class, name) = (attribute("classname")?, attribute("name")?);
            let id = if class.is_empty() { name } else { format!("{class}::{name}") };
            *open = Some(TestElement { id, seconds: attribute("time")?.parse().ok(), ..TestElement::default() });
            // GoogleTest marks a disabled test only here.
            if attribute("status")? == "notrun" {
                open.iter_mut().for_each(|test| test.skipped = Some("not run".into()));
            }
        }
        ("failure", Some(test)) => test.failure = Some(attribute("message")?),
        ("error", Some(test)) => test.error = Some(attribute("message")?),
        ("skipped", Some(test)) => test.skipped = Some(attribute("message")?),
        ("property", Some(test)) => test.properties.push((attribute("name")?, attribute("value")?)),
        _ => {}
    }
    Ok(())
}

fn score_in(property: &str) -> Option<GradeValue> {
    yes_no::JUNIT_PROPERTY
        .parse(property)
        .map(GradeValue::Verdict)
        .or_else(|| property.parse().ok().map(GradeValue::Number))
}

/// `scores` names the properties that are a number or a verdict in any test.
fn case(test: &TestElement, place: u32, scores: &BTreeSet<&String>) -> Attempt {
    let mut case = Attempt { id: Some(test.id.clone()).filter(|id| !id.is_empty()), place, ..Attempt::default() };
    let outcome = match (&test.failure, &test.error, &test.skipped) {
        (Some(_), ..) => GradeValue::Verdict(false),
        (None, Some(error), _) => {
            case.texts.error = if error.is_empty() { "error" } else { error }.into();
            GradeValue::Unscored
        }
        (None, None, Some(why)) => {
            case.excluded = Some(if why.is_empty() { "skipped" } else { why }.into());
            GradeValue::Unscored
        }
        (None, None, None) => GradeValue::Verdict(true),
    };
    // A skipped test takes no time, which says nothing of the system.
    case.usage.latency_ms =
        test.seconds.map(|seconds| if test.skipped.is_some() { f64::NAN } else { seconds * 1000.0 });
    case.texts.output = test.failure.as_deref().or(test.skipped.as_deref()).into();
    case.grades.push(Grade::check("outcome", outcome));
    for (name, text) in test.properties.iter().filter(|(name, _)| !scores.contains(name)) {
        case.texts.metadata.insert(name.clone(), text.as_str().into());
    }
    // A test that stopped early may not have reached the line that records its score.
    let stopped = test.failure.is_some() || test.skipped.is_some();
    for &name in scores {
        let outcome = match test.properties.iter().rfind(|(own, _)| own == name) {
            Some((_, text)) => score_in(text).unwrap_or_else(|| GradeValue::unaveraged(&text.as_str().into())),
            None if stopped => GradeValue::Unscored,
            None => continue,
        };
        case.grades.push(Grade::new(name, outcome));
    }
    case
}
