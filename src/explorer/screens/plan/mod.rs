//! The Plan screen: every rule's advice side by side, and for the selected one its chances, margins and what-ifs.

mod margins;
mod table;
mod view;
mod what_if;

use ratatui::layout::Rect;

use super::{Screen, ScreenSpec};
use crate::compare::Difference;
use crate::explorer::input::intent::ListId;
use crate::explorer::input::keys::{KeyGroup, Keymap};
use crate::explorer::session::{Focus, Session};
use crate::explorer::task::{Activity, KeyedTask, Lane, Same, Scheduler};
use crate::explorer::widgets::canvas::Canvas;
use crate::pairing::Unknowns;
use crate::plan::Plan;
use crate::stats::{Interval, Method};

const SPEC: ScreenSpec = ScreenSpec {
    title: "Plan",
    lists: &[ListId::RULES],
    focus: Focus::SelectedRule,
    keymap: Keymap {
        groups: &[KeyGroup::Opening],
        hints: &[("up", "move"), ("+", "margin"), ("m", "type"), ("b", "break-even"), ("w", "save"), ("u", "undo")],
    },
    shows_advice: true,
};

#[derive(Default)]
pub struct PlanScreen {
    /// The plan again, with the sizes for an 80% and a 90% chance filled in for every open rule.
    powers: KeyedTask<Same<Plan>, Plan>,
    /// The selected difference's interval by each other method.
    what_if: KeyedTask<Same<Difference>, Vec<(Method, Interval)>>,
}

impl Screen for PlanScreen {
    fn spec(&self) -> &'static ScreenSpec {
        &SPEC
    }

    fn draw(&self, canvas: &mut Canvas, session: &Session, area: Rect) {
        view::draw(canvas, self, session, area);
    }

    fn request(&mut self, session: &mut Session, scheduler: &mut Scheduler, is_shown: bool) {
        // The selected rule's curve goes first. Once started, this work is slow enough to be worth finishing.
        let is_due = is_shown && !session.planning.curve.is_running() || self.powers.is_running();
        let plan = if is_due { session.planning.plan.current().map(Same::of) } else { None };
        let comparison = session.comparison.clone();
        self.powers.want(scheduler, (Activity::WorkingOutChances, Lane::Listing), plan, move |plan, progress| {
            let comparison = comparison.expect("a plan is made from a comparison");
            Plan::clone(plan).with_power(&comparison.policy, 0, progress)
        });

        let difference = if is_shown { session.focus().map(Same::of) } else { None };
        self.what_if.want(scheduler, (Activity::Planning, Lane::Listing), difference, |difference, _| {
            let others = difference.other_methods().into_iter();
            others.map(|(method, methods)| (method, difference.interval_if(methods, Unknowns::Bounded))).collect()
        });
    }
}
