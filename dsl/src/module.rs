//! The handle through which a design declares its parts.

use std::marker::PhantomData;
use std::panic::Location;

use crate::bundle::map;
use crate::draft::{self, Draft};
use crate::netlist::{BinaryOp, Check, CheckKind, NodeId, Op, Probe, Site};
use crate::pad::PadKind;
use crate::{Bundle, Enum, Sig, State};

/// The module being built.
pub struct Module {
    /// The draft it stands for is thread-local.
    not_send: PhantomData<*const ()>,
}

impl Module {
    pub(crate) const CURRENT: Self = Self { not_send: PhantomData };

    /// A wire shaped like `shape`, to be given its value by [`drive`](Bundle::drive).
    #[track_caller]
    pub fn wire<T: Bundle>(&self, shape: T) -> T {
        let site = Location::caller();
        map(&shape, |field, leaf| {
            draft::with(|draft| {
                let node = match field.is_pad() {
                    true => {
                        let description = format!("the pad of line {}", site.line());
                        draft.add_pad(leaf.width, PadKind::Wire, description, site)
                    }
                    false => draft.wire(leaf.width, None, site),
                };
                draft.handle(node)
            })
        })
    }

    /// A register shaped like `shape`, to be given its value by [`next`](Bundle::next).
    ///
    /// Without a [`reset`](Bundle::reset) or an [`init`](Bundle::init) its power-up value is not
    /// defined: simulators start it at zero, and proofs try every value.
    #[track_caller]
    pub fn reg<T: Bundle>(&self, shape: T) -> T {
        let site = Location::caller();
        map(&shape, |field, leaf| {
            draft::with(|draft| {
                let node = draft.register(leaf.width, field.name_under(""), site);
                draft.note_sign(node, field.is_signed());
                draft.handle(node)
            })
        })
    }

    /// A register that holds what `value` was one cycle ago.
    #[track_caller]
    pub fn delay<T: Bundle>(&self, value: T) -> T {
        let register = self.reg(value.clone());
        register.next(value);
        register
    }

    /// The register of a state machine, which resets to `initial`.
    #[track_caller]
    pub fn state<E: State>(&self, initial: E) -> Enum<E> {
        self.reg(E::shape()).reset(initial)
    }

    /// States that `condition` holds at every edge outside reset, under the enclosing `when`s.
    #[track_caller]
    pub fn assert(&self, name: &str, condition: Sig) {
        self.check(CheckKind::Assert, name, condition);
    }

    /// States what this module's surroundings must keep to.
    ///
    /// A proof takes the top module's assumptions as given, and proves those of its instances.
    /// A simulation checks them all.
    #[track_caller]
    pub fn assume(&self, name: &str, condition: Sig) {
        self.check(CheckKind::Assume, name, condition);
    }

    /// States that `condition` can happen. A simulation counts it, and a proof looks for it.
    #[track_caller]
    pub fn cover(&self, name: &str, condition: Sig) {
        self.check(CheckKind::Cover, name, condition);
    }

    #[track_caller]
    fn check(&self, kind: CheckKind, name: &str, condition: Sig) {
        let site = Location::caller();
        draft::with(|draft| {
            let claim = draft.condition(condition, site);
            draft.check(kind, name, claim, site);
        });
    }

    /// A value that never changes, of which a proof tries every one and a simulation takes zero.
    ///
    /// An assertion about "the word in slot `m.any_constant(..)`" is thus one about every slot.
    #[track_caller]
    pub fn any_constant<T: Bundle>(&self, shape: T) -> T {
        let constant = self.reg(shape);
        constant.next(&constant);
        constant
    }

    /// Lets testbenches read `value` by `name`, at no cost in hardware.
    #[track_caller]
    pub fn probe(&self, name: &str, value: Sig) {
        let site = Location::caller();
        draft::with(|draft| {
            let node = draft.resolve(value, site);
            if draft.probes.iter().any(|probe| probe.name == name) {
                draft.report(site, format!("there is already a probe named `{name}`"));
            } else if value.width == 0 {
                draft.report(site, "a probe needs at least one bit");
            } else {
                draft.probes.push(Probe { name: name.to_owned(), wire: String::new(), node });
            }
        });
    }

    /// Refuses the design, with `message` at the caller's line, beside any other problems.
    /// `build` may then return at once: what it leaves undriven is not reported.
    #[track_caller]
    pub fn error(&self, message: impl Into<String>) {
        self.error_at(Location::caller(), message);
    }

    /// Like [`error`](Module::error), for a line that was noted earlier.
    #[doc(hidden)]
    pub fn error_at(&self, site: Site, message: impl Into<String>) {
        draft::with(|draft| {
            draft.is_refused = true;
            draft.report(site, message);
        });
    }
}

impl Draft {
    /// Like `reset`, for a check, which alone gives the module no reset port.
    pub(crate) fn reset_so_far(&self) -> NodeId {
        self.context.reset.unwrap_or(self.domains[self.context.domain].reset)
    }

    pub(crate) fn check(&mut self, kind: CheckKind, name: &str, claim: NodeId, site: Site) {
        let context = self.context;
        let reset = self.reset_so_far();
        let condition = if kind == CheckKind::Cover {
            let running = self.push(Op::Not(reset), 1, site);
            let applies = self.gate(BinaryOp::And, running, context.guard, site);
            self.gate(BinaryOp::And, applies, claim, site)
        } else {
            let skipped = self.push(Op::Not(context.guard), 1, site);
            let excused = self.gate(BinaryOp::Or, reset, skipped, site);
            self.gate(BinaryOp::Or, excused, claim, site)
        };
        self.sink(condition, site);
        let text = name.to_owned();
        let clock = Some(self.clocked(site));
        self.checks.push(Check {
            kind,
            text,
            wire: String::new(),
            condition,
            clock,
            site,
            place: None,
        });
    }
}
