//! Conditional statements: `when`, `switch` and state machines.

use std::panic::Location;

use num_bigint::BigInt;

use crate::draft::{self, Arm, Block, Chain, Context, Draft, Ending, Statement};
use crate::netlist::{BinaryOp, NodeId, Op, Site};
use crate::operand::{Given, encode};
use crate::pattern::{Pattern, Taken};
use crate::{Enum, Module, Scalar, Sig, State, lit};

/// A chain of conditions, of which the first that holds is taken.
pub struct When {
    chain: usize,
    /// High when the enclosing arms are taken.
    outer: NodeId,
    /// High when the enclosing arms are taken, and none of this chain's so far.
    remaining: NodeId,
    /// The same, whatever the enclosing arms do.
    none_yet: NodeId,
    /// What the cover of the next arm is called, if it is to have one.
    cover: Option<String>,
}

impl When {
    fn start(exclusive: bool) -> Self {
        draft::with(|draft| {
            let chain = draft.chains.len();
            draft.chains.push(Chain { arms: Vec::new(), exclusive, ending: Ending::Open });
            draft.blocks[draft.context.block].statements.push(Statement::Chain(chain));
            let guard = draft.context.guard;
            let none_yet = draft.blocks[0].taken;
            Self { chain, outer: guard, remaining: guard, none_yet, cover: Some("arm".to_owned()) }
        })
    }

    fn arm(mut self, condition: Sig, ending: Ending, site: Site, body: impl FnOnce()) -> Self {
        let context = draft::with(|draft| self.open_arm(draft, condition, ending, site));
        Module::CURRENT.in_context(context, body);
        draft::with(|draft| draft.blocks[context.block].is_open = false);
        self
    }

    fn open_arm(
        &mut self,
        draft: &mut Draft,
        condition: Sig,
        ending: Ending,
        site: Site,
    ) -> Context {
        let condition = draft.condition(condition, site);
        let block = draft.blocks.len();
        let chain = &mut draft.chains[self.chain];
        chain.arms.push(Arm { condition, block, site });
        chain.ending = ending;
        let alone = chain.exclusive && ending != Ending::Otherwise;
        let reached = if alone { self.outer } else { self.remaining };
        let guard = draft.gate(BinaryOp::And, reached, condition, site);
        if let Some(text) = &self.cover {
            draft.cover_arm(text, condition, guard, site);
        }
        let missed = draft.push(Op::Not(condition), 1, site);
        self.remaining = draft.gate(BinaryOp::And, self.remaining, missed, site);
        let taken = match alone {
            true => condition,
            false => draft.gate(BinaryOp::And, self.none_yet, condition, site),
        };
        self.none_yet = draft.gate(BinaryOp::And, self.none_yet, missed, site);
        let parent = draft.context.block;
        draft.blocks.push(Block { statements: Vec::new(), parent, taken, is_open: true });
        Context { block, guard, ..draft.context }
    }

    /// Applies `body` when `condition` holds and no earlier one does.
    #[track_caller]
    pub fn elsewhen<R>(self, condition: Sig, body: impl FnOnce() -> R) -> Self {
        self.arm(condition, Ending::Open, Location::caller(), || drop(body()))
    }

    /// Applies `body` when no condition holds.
    #[track_caller]
    pub fn otherwise<R>(self, body: impl FnOnce() -> R) {
        self.arm(lit(1, 1), Ending::Otherwise, Location::caller(), || drop(body()));
    }
}

/// A choice among the values of a signal, in which the first arm that matches is taken.
pub struct Switch {
    when: When,
    selector: Sig,
    taken: Taken,
}

impl Switch {
    /// Applies `body` when the signal equals `value`.
    #[track_caller]
    pub fn case<R>(self, value: impl Into<BigInt>, body: impl FnOnce() -> R) -> Self {
        self.cases([value], body)
    }

    /// Applies `body` when the signal equals any of `values`.
    #[track_caller]
    pub fn cases<R>(
        mut self,
        values: impl IntoIterator<Item = impl Into<BigInt>>,
        body: impl FnOnce() -> R,
    ) -> Self {
        let site = Location::caller();
        let width = self.selector.width;
        let mut matches = lit(0, 1);
        for value in values.into_iter().map(Into::into) {
            if let Some(code) = encode(&value, width, false)
                && !self.taken.add(Pattern::exactly(code, width))
            {
                Module::CURRENT.error(format!("this switch already has a case for {value}"));
            }
            matches |= self.selector.eq(Given::Number(value).shaped_like(&self.selector, site));
        }
        self.arm(matches, site, || drop(body()))
    }

    /// Applies `body` when the signal [matches](Sig::matches) `pattern`, and no earlier arm does.
    #[track_caller]
    pub fn pattern<R>(self, pattern: &str, body: impl FnOnce() -> R) -> Self {
        self.patterns([pattern], body)
    }

    /// Applies `body` when the signal matches any of `patterns`, and no earlier arm does.
    #[track_caller]
    pub fn patterns<R>(
        mut self,
        patterns: impl IntoIterator<Item = impl AsRef<str>>,
        body: impl FnOnce() -> R,
    ) -> Self {
        let mut matches = lit(0, 1);
        for text in patterns {
            matches |= self.take_pattern(text.as_ref());
        }
        self.arm(matches, Location::caller(), || drop(body()))
    }

    /// Whether the signal matches a new pattern.
    #[track_caller]
    fn take_pattern(&mut self, text: &str) -> Sig {
        let message = match Pattern::parse(text, self.selector.width) {
            Ok(pattern) if self.taken.add(pattern.clone()) => return pattern.test(self.selector),
            Ok(_) => format!("this switch already has a case for every value of {text:?}"),
            Err(message) => message,
        };
        Module::CURRENT.error(message);
        lit(0, 1)
    }

    fn arm(mut self, matches: Sig, site: Site, body: impl FnOnce()) -> Self {
        draft::with(|draft| draft.chains[self.when.chain].exclusive = !self.taken.has_overlaps());
        let ending = if self.taken.is_everything() { Ending::Exhaustive } else { Ending::Open };
        self.when = self.when.arm(matches, ending, site, body);
        self
    }

    /// Applies `body` when no case does.
    #[track_caller]
    pub fn otherwise<R>(mut self, body: impl FnOnce() -> R) {
        self.when.cover.take_if(|_| self.taken.is_everything());
        self.when.otherwise(body);
    }
}

impl Module {
    /// Runs `body` with another context.
    pub(crate) fn in_context<R>(&self, context: Context, body: impl FnOnce() -> R) -> R {
        let outer = draft::with(|draft| std::mem::replace(&mut draft.context, context));
        let result = body();
        draft::with(|draft| draft.context = outer);
        result
    }

    /// Applies the assignments, memory accesses and checks in `body` only while `condition`
    /// holds. Of several assignments that apply, the last wins.
    #[track_caller]
    pub fn when<R>(&self, condition: Sig, body: impl FnOnce() -> R) -> When {
        When::start(false).elsewhen(condition, body)
    }

    /// A [`when`](Module::when) that nothing follows. It returns `()`, so it suits a `match` arm.
    #[track_caller]
    pub fn on<R>(&self, condition: Sig, body: impl FnOnce() -> R) {
        self.when(condition, body);
    }

    /// Starts a choice among the values of `selector`.
    pub fn switch(&self, selector: Sig) -> Switch {
        Switch { when: When::start(true), selector, taken: Taken::none_of(selector.width) }
    }

    /// Calls `body` once for each variant; what it builds applies while `state` holds that one.
    /// What a code that is no variant does is unspecified.
    #[track_caller]
    pub fn each_state<E: State>(&self, state: Enum<E>, mut body: impl FnMut(E)) {
        let site = Location::caller();
        let mut when = When::start(true);
        // The states of a register have covers of their own.
        let is_register = draft::with(|draft| {
            let node = draft.resolve(state.to_bits(), site);
            matches!(draft.nodes[node.index()].op, Op::Register(_))
        });
        for &(variant, name) in E::VARIANTS {
            when.cover = (!is_register).then(|| format!("arm for {name}"));
            when = when.arm(state.is(variant), Ending::Exhaustive, site, || body(variant));
        }
    }
}
