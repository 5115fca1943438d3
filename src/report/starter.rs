//! A first policy for two runs: what `marginal init` writes.

use crate::compare::{BASELINE, Comparison, Difference, Hint, Measure, Statistic};
use crate::run::{Better, Usage};
use crate::stats::{Interval, MeanMethod};
use crate::text::yaml_scalar;

/// The scales that people grade on, narrowest first.
const USUAL_RANGES: [(f64, f64); 6] = [(-1.0, 1.0), (1.0, 5.0), (0.0, 5.0), (1.0, 10.0), (0.0, 10.0), (0.0, 100.0)];

/// A twentieth of the scale, or else of the baseline's own level. The observed difference never enters.
pub fn starting_margin(difference: &Difference) -> f64 {
    let baseline = difference.levels.map(|levels| levels[BASELINE].abs()).filter(|&level| level > 0.0);
    let twentieth = difference.metric.widest_difference().or(baseline).unwrap_or(1.0) / 20.0;
    format!("{twentieth:.1e}").parse().unwrap_or(twentieth)
}

pub fn starter_policy(comparison: &Comparison) -> String {
    let pairing = &comparison.pairing;
    let mut lines = vec![
        "# What must be shown before the candidate may ship. `marginal schema` lists every key.".to_owned(),
        "version: 1".into(),
        String::new(),
        "# This method needs the fewest cases, and holds only if the suite's size is fixed before it is run.".into(),
        "# If you add cases after looking at a result, remove both lines.".into(),
        format!("difference_method: {}", MeanMethod::Gaffke.id()),
        format!("suite_size: {}", pairing.len() as u64 + pairing.never_run),
    ];
    lines.extend(pairing.rules.on_input.then(|| "pair_on: input  # the runs have no id in common".into()));
    if comparison.overall().any(|overall| overall.groups.is_some_and(|groups| groups.are_unequal())) {
        lines.push(
            "# group_weight: equal  # groups differ in size; this lets rules decide, each group counting once".into(),
        );
    }
    let (metrics, rules): (Vec<_>, Vec<_>) = comparison.overall().map(|overall| lines_for(overall)).unzip();
    let metrics: Vec<_> = metrics.into_iter().flatten().collect();
    lines.extend(
        (!metrics.is_empty())
            .then(|| {
                "\n# Check each `better`: where the runs do not say, it is a guess from the name.\nmetrics:".into()
            })
            .into_iter()
            .chain(metrics),
    );
    lines.extend([
        "\n# These margins are conventional starting points, not fitted to any result. Set each to the largest loss"
            .into(),
        "# that you would accept. On a rate a margin is a share: 0.05 is 5 points.".into(),
        "rules:".into(),
    ]);
    lines.extend(rules);
    lines.join("\n") + "\n"
}

/// A metric's declaration, if it is a score, and its rule.
fn lines_for(difference: &Difference) -> (Option<String>, String) {
    let metric = &difference.metric;
    let better = match metric.hint() {
        Hint::None => Some(metric.better),
        Hint::Lower => Some(Better::Lower),
        Hint::Unclear => None,
    };
    let extremes = difference.pairing.runs.iter().filter_map(|run| metric.measure.column(run)?.extremes).flatten();
    let mut usual = USUAL_RANGES.into_iter().map(|(low, high)| Interval::new(low, high));
    let usual = usual.find(|range| extremes.clone().all(|value| range.contains(value)));
    let (range, doubt) = match metric.statistic {
        Statistic::Score { assumed } => (metric.range, assumed.then_some("the range is a guess")),
        Statistic::UnboundedMean if usual.is_some() => (usual, Some("the range is a guess")),
        Statistic::UnboundedMean => {
            (None, Some("its rule blocks until it has a `range`, or approximate methods are allowed"))
        }
        _ => (None, None),
    };
    let on_direction = match metric.hint() {
        Hint::None => None,
        Hint::Lower => Some("the direction is guessed from its name"),
        Hint::Unclear => Some("its name could mean either direction, so its rule limits both"),
    };
    let doubts: Vec<_> = doubt.into_iter().chain(on_direction).collect();
    let is_score = matches!(metric.measure, Measure::Score(_));
    let declared = is_score.then(|| {
        let range = range.map(|range| format!("range: [{}, {}]", range.lower, range.upper));
        let settings = Vec::from_iter(range.into_iter().chain(better.map(|way| format!("better: {}", way.word()))));
        let comment = if doubts.is_empty() { String::new() } else { format!("  # check: {}", doubts.join("; ")) };
        format!("  {}: {{{}}}{comment}", yaml_scalar(&metric.name), settings.join(", "))
    });

    let margin = range.map_or(starting_margin(difference), |range| crate::text::decimal(range.width() / 20.0));
    let (aim, kind, direction) = match better {
        Some(Better::Higher) => ("not-worse", "non_inferiority", ""),
        Some(Better::Lower) => ("not-worse", "non_inferiority", "direction: max, "),
        None => ("unchanged", "equivalence", ""),
    };
    let (id, name) = (yaml_scalar(&format!("{}-{aim}", metric.name)), yaml_scalar(&metric.name));
    let rule = format!("- {{id: {id}, kind: {kind}, metric: {name}, {direction}margin: {margin}}}");
    // Tokens are a means to cost and latency, and a level of nothing gives no margin: these gate only if nothing else can.
    let has_others = difference.pairing.runs.iter().any(|run| !run.rows.scores().is_empty());
    let has_no_level = !is_score && difference.levels.is_none_or(|levels| levels[BASELINE] == 0.0);
    let is_optional = has_others
        && (has_no_level || matches!(metric.measure, Measure::Usage(Usage::InputTokens | Usage::OutputTokens)));
    (declared, format!("  {}{rule}", if is_optional { "# " } else { "" }))
}
