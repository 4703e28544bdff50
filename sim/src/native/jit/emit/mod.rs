//! From steps to Cranelift's instructions.
//!
//! A function takes the address of the state. Just below that lie the addresses of the RAMs.

mod lanes;
mod memory;
mod operators;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, Function, InstBuilder, Value};

use super::activity::{Activity, Flags};
use super::graph::{Binary, Graph, Op, Word};
use super::layout::Cell;
use super::lower::RamShape;
use super::profile::Profile;
use super::program::{AtHand, Usage};
use super::regions::Condition;
use super::schedule::Step;
use super::work::{Action, Target};
use memory::Row;

/// The share of cycles below which a side of an `if` is put aside.
const SELDOM: f32 = 0.15;

/// What all the functions of a design work on.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub graph: &'a Graph,
    pub activity: &'a Activity,
    pub profile: &'a Profile,
    pub usage: &'a Usage,
    pub rams: &'a [RamShape],
    /// The bytes of the state.
    pub size: u32,
}

/// One side of an `if`.
struct Side {
    /// The block after it.
    exit: Block,
    /// How often it was taken.
    share: f32,
}

struct Emitter<'a> {
    around: Surroundings<'a>,
    cursor: FuncCursor<'a>,
    state: Value,
    at_hand: &'a mut AtHand<Value>,
    /// For each `if` that is open.
    sides: Vec<Side>,
    /// The row that this block used last, since a wide one is used many times in turn.
    last_row: Option<Row>,
}

pub(super) fn emit(
    function: &mut Function,
    steps: &[Step],
    around: Surroundings,
    at_hand: &mut AtHand<Value>,
) {
    let entry = function.dfg.make_block();
    let state = function.dfg.append_block_param(entry, I64);
    let mut cursor = FuncCursor::new(function);
    cursor.insert_block(entry);
    let mut emitter = Emitter { around, cursor, state, at_hand, sides: Vec::new(), last_row: None };
    for &step in steps {
        emitter.step(step);
        emitter.at_hand.follow(step);
    }
    emitter.cursor.ins().return_(&[]);
    emitter.at_hand.clear();
}

impl Emitter<'_> {
    fn step(&mut self, step: Step) {
        if let Step::Else | Step::End = step {
            self.last_row = None;
        }
        match step {
            Step::If(condition) => {
                let value = self.condition(condition.word);
                self.open(value, condition.holds, self.share(condition));
            }
            Step::Else => {
                let Side { exit: other_side, share, .. } =
                    self.sides.pop().expect("it has its `if`");
                let exit = self.cursor.func.dfg.make_block();
                self.cursor.ins().jump(exit, &[]);
                self.sides.push(Side { exit, share: 1.0 - share });
                self.enter(other_side);
            }
            Step::End => self.close(),
            Step::Do(Action::Compute(word)) => {
                let value = self.compute(word);
                self.at_hand.set(word, value);
                if let Some(flags) = self.around.activity.of_words.get(&word) {
                    self.watch(word, value, flags);
                } else if let Some(home) = self.around.usage.homes[word.index()] {
                    self.store(home, value);
                }
            }
            Step::Do(Action::Store(target, word)) => {
                let cell = match target {
                    Target::Cell(cell) => cell,
                    Target::Home(mux) => self.home(mux),
                };
                self.assign(cell, word);
            }
            Step::Write { column, address, data, mask } => self.write(column, address, data, mask),
            Step::Copy { from, to } => {
                let value = self.load(from);
                self.store(to, value);
            }
            Step::Written { ram } => {
                if let Some(flags) = self.around.activity.of_rams.get(&ram) {
                    self.set_flags(flags, true);
                }
            }
            Step::Done { work } => self.set_flags(&self.around.activity.of_works[work], false),
        }
    }

    /// Begins what is done if `value` is not zero, or else (`false`) if it is.
    fn open(&mut self, value: Value, holds: bool, share: f32) {
        let [inside, exit] = [(); 2].map(|()| self.cursor.func.dfg.make_block());
        let (if_set, if_zero) = if holds { (inside, exit) } else { (exit, inside) };
        self.cursor.ins().brif(value, if_set, &[], if_zero, &[]);
        self.sides.push(Side { exit, share });
        self.enter(inside);
    }

    fn close(&mut self) {
        let exit = self.sides.pop().expect("it has its `if`").exit;
        self.cursor.ins().jump(exit, &[]);
        self.enter(exit);
    }

    fn share(&self, condition: Condition) -> f32 {
        self.around.profile.when(condition).map_or(0.5, |cycles| cycles.share())
    }

    /// What seldom runs is put aside, so that the rest has fewer jumps and fewer lines of the cache.
    fn enter(&mut self, block: Block) {
        self.cursor.insert_block(block);
        if self.sides.iter().any(|side| side.share < SELDOM) {
            self.cursor.func.layout.set_cold(block);
        }
    }

    /// Stores a value, and raises `flags` if that changes it.
    fn watch(&mut self, word: Word, value: Value, flags: &Flags) {
        let share = self.around.profile.of(word).map_or(0.5, |history| history.changed.share());
        let home = self.home(word);
        let old = self.load(home);
        let differs = self.cursor.ins().icmp(IntCC::NotEqual, value, old);
        self.open(differs, true, share);
        self.store(home, value);
        self.set_flags(flags, true);
        self.close();
    }

    fn home(&self, word: Word) -> Cell {
        self.around.usage.homes[word.index()].expect("what is read from afar has a home")
    }

    fn get(&mut self, word: Word) -> Value {
        if self.around.graph.is_leaf(word) {
            return self.compute(word);
        }
        self.at_hand.get(word).unwrap_or_else(|| self.load(self.home(word)))
    }

    /// Cranelift does a comparison or an AND again at each use as a condition, and keeps its operands
    /// until then. That pays only for one use. A conversion, which costs nothing, hides the others.
    fn condition(&mut self, word: Word) -> Value {
        let Surroundings { graph, usage, .. } = self.around;
        let value = self.get(word);
        let is_and_not = matches!(graph.op(word), Op::Binary(Binary::AndNot, ..));
        let may_fuse = graph.is_leaf(word) || usage.reads[word.index()] == 1 && !is_and_not;
        match may_fuse || graph.mask(word) > u32::MAX.into() {
            true => value,
            false => self.cursor.ins().ireduce(I32, value),
        }
    }

    fn constant(&mut self, value: u64) -> Value {
        self.cursor.ins().iconst(I64, value as i64)
    }
}
