//! Changes to what a policy means. `rewrite.rs` makes them to its text.

use super::Policy;
use super::rule::Rule;
use crate::run::Scale;

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Margin {
        rule: String,
        margin: f64,
    },
    /// With whatever must be declared of its metric, which it takes off the list of undecided columns.
    AddRule {
        rule: Rule,
        scale: Scale,
    },
    /// Says that a column is no score.
    Ignore {
        column: String,
    },
    /// Lists a column as undecided, with the part of its scale that is known.
    Ask {
        column: String,
        scale: Scale,
    },
}

impl Edit {
    pub fn rule_id(&self) -> Option<&str> {
        match self {
            Self::Margin { rule, .. } => Some(rule),
            Self::AddRule { rule, .. } => Some(&rule.id),
            Self::Ignore { .. } | Self::Ask { .. } => None,
        }
    }

    /// The column that it settles or asks about.
    pub fn column(&self) -> Option<&str> {
        match self {
            Self::Margin { .. } => None,
            Self::AddRule { rule, .. } => Some(&rule.metric),
            Self::Ignore { column } | Self::Ask { column, .. } => Some(column),
        }
    }

    /// An edit that does not fit, as when its rule is gone, does nothing.
    pub fn apply(&self, policy: &mut Policy) {
        let existing = policy.rules.iter_mut().find(|rule| Some(rule.id.as_str()) == self.rule_id());
        match (self, existing) {
            (Self::Margin { margin, .. }, Some(rule)) => rule.kind = rule.kind.with_margin(*margin),
            (Self::AddRule { rule, scale }, None) => {
                policy.rules.push(rule.clone());
                declare(policy, &rule.metric, *scale);
                if let Some(columns) = &mut policy.columns {
                    columns.undecided.remove(&rule.metric);
                    columns.ignored.remove(&rule.metric);
                }
            }
            (Self::Ignore { column }, _) => {
                let columns = policy.columns.get_or_insert_default();
                columns.undecided.remove(column);
                columns.ignored.insert(column.clone());
            }
            (Self::Ask { column, scale }, _) => {
                let columns = policy.columns.get_or_insert_default();
                columns.ignored.remove(column);
                columns.undecided.insert(column.clone());
                declare(policy, column, *scale);
            }
            (Self::Margin { .. }, None) | (Self::AddRule { .. }, Some(_)) => {}
        }
    }
}

/// What the policy declares already stands.
fn declare(policy: &mut Policy, metric: &str, scale: Scale) {
    if scale != Scale::default() {
        let declared = &mut policy.metrics.entry(metric.into()).or_default().scale;
        *declared = declared.or(scale);
    }
}
