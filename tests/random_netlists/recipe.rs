//! Random netlists as plain data, from which both the hardware and its model are made.

use gatesmith::prelude::{BigUint, Collision, ResetKind};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::operators::{OPERATORS, Operands};
use crate::pads::PadRecipe;

const WIDEST: u32 = 300;
const EDGE_WIDTHS: [u32; 14] = [0, 1, 1, 2, 8, 31, 32, 33, 63, 64, 65, 128, 129, WIDEST];

/// What a netlist may have. Each allows what those before it do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Features {
    /// All that an AIGER circuit can hold.
    #[allow(dead_code)] // The tests of exports use it.
    Logic,
    /// Pads as ports.
    Pins,
    /// Falling edges and asynchronous resets.
    Timed,
}

/// Signals refer to each other by their place in `signals`.
pub(crate) struct Recipe {
    pub signals: Vec<Signal>,
    pub memories: Vec<Ram>,
    pub outputs: Vec<usize>,
    pub reset: Reset,
}

#[derive(Clone, Copy)]
pub(crate) struct Reset {
    pub kind: ResetKind,
    /// It has its kind from its parent, and does not say it.
    pub is_inherited: bool,
    /// It comes from the input `clear`, in place of the parent's.
    pub is_by_input: bool,
}

/// The OR of the lowest bits of some signals that cannot glitch, each of which may be inverted.
pub(crate) type ResetTerms = Vec<(usize, bool)>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edge {
    Rising,
    Falling,
}

pub(crate) struct Signal {
    pub width: u32,
    pub name: Option<&'static str>,
    /// That of a register, a clocked read or an instance, unless it is the module's.
    pub edge: Option<Edge>,
    pub kind: Kind,
}

pub(crate) enum Kind {
    Input,
    Constant(BigUint),
    /// A row of [`OPERATORS`], its operands, and a number that it may use.
    Operator(usize, Vec<usize>, u32),
    Wire(usize, Vec<Statement>),
    Register {
        reset: Option<BigUint>,
        init: Option<BigUint>,
        enable: Option<usize>,
        body: Vec<Statement>,
    },
    ReadAsync {
        ram: usize,
        address: usize,
    },
    ReadSync {
        ram: usize,
        address: usize,
        enable: usize,
        collision: Collision,
    },
    /// The first output of another netlist, with these as its inputs and its `clear`.
    Instance(Box<Recipe>, Vec<usize>, ResetTerms),
    InReset,
    SynchronizedReset(ResetTerms),
    /// Its level.
    Pad(PadRecipe),
}

/// Sources are resized to what they are assigned to.
pub(crate) enum Statement {
    Assign {
        low: u32,
        width: u32,
        source: usize,
    },
    When(Vec<(usize, Vec<Statement>)>, Vec<Statement>),
    /// On the low two bits of a signal.
    Switch(usize, Vec<(Vec<u8>, Vec<Statement>)>, Option<Vec<Statement>>),
}

pub(crate) struct Ram {
    pub width: u32,
    pub depth: u64,
    pub lanes: u32,
    pub init: Option<Vec<BigUint>>,
    /// The enable, address, data and mask of each.
    pub writes: Vec<[usize; 4]>,
    pub edge: Option<Edge>,
}

pub(crate) fn ones(width: u32) -> BigUint {
    (BigUint::from(1u32) << width) - 1u32
}

/// A value that is often one of those at which operators go wrong.
pub(crate) fn value(rng: &mut ChaCha8Rng, width: u32) -> BigUint {
    let noise = BigUint::new((0..width.div_ceil(32)).map(|_| rng.random()).collect());
    ones(width)
        & match rng.random_range(0..12) {
            0 => BigUint::ZERO,
            1 => ones(width),
            2 => ones(width) ^ ones(width.saturating_sub(1)),
            3 => BigUint::from(1u32) << rng.random_range(0..=width),
            4 | 5 => rng.random_range(0..=width + 2).into(),
            6 => noise >> rng.random_range(0..=width),
            _ => noise,
        }
}

impl Recipe {
    pub(crate) fn random(seed: u64, features: Features) -> Self {
        Maker::make(ChaCha8Rng::seed_from_u64(seed), features, None)
    }

    /// The pads that are ports, with their places in `signals`.
    pub(crate) fn pad_ports(&self) -> impl Iterator<Item = (usize, &PadRecipe)> {
        self.signals.iter().enumerate().filter_map(|(index, signal)| match &signal.kind {
            Kind::Pad(pad) if pad.is_port => Some((index, pad)),
            _ => None,
        })
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = usize> {
        (0..self.signals.len()).filter(|&index| matches!(self.signals[index].kind, Kind::Input))
    }
}

struct Maker {
    rng: ChaCha8Rng,
    recipe: Recipe,
    /// A few widths that signals share, so that operands often match as they are.
    widths: Vec<u32>,
    read: Vec<bool>,
    features: Features,
    is_inner: bool,
}

/// In a netlist, with its four inputs. Long runs take fewer, since Verilator's time grows with them.
fn signals() -> usize {
    std::env::var("GATESMITH_NETLIST_SIGNALS").map_or(28, |count| count.parse().expect("a number"))
}

fn random_reset(rng: &mut ChaCha8Rng, is_timed: bool, parent: Option<ResetKind>) -> Reset {
    use ResetKind::*;
    let kinds = [SyncHigh, SyncHigh, SyncLow, Absent, AsyncHigh, AsyncHigh, AsyncLow, AsyncLow];
    let own = *kinds[..if is_timed { 8 } else { 4 }].choose(rng).unwrap();
    let inherited = parent.filter(|_| rng.random());
    let kind = inherited.unwrap_or(own);
    let is_by_input = kind != Absent && rng.random();
    Reset { kind, is_inherited: inherited.is_some(), is_by_input }
}

impl Maker {
    /// One that is inside another is given that `parent`'s kind of reset.
    fn make(mut rng: ChaCha8Rng, features: Features, parent: Option<ResetKind>) -> Recipe {
        let reset = random_reset(&mut rng, features == Features::Timed, parent);
        let recipe =
            Recipe { signals: Vec::new(), memories: Vec::new(), outputs: Vec::new(), reset };
        let is_inner = parent.is_some();
        let size = if is_inner { 8 } else { signals() };
        let mut maker =
            Self { rng, recipe, widths: Vec::new(), read: Vec::new(), features, is_inner };
        for _ in 0..3 {
            let width = match maker.rng.random_range(0..10) {
                0..4 => *EDGE_WIDTHS.choose(&mut maker.rng).unwrap(),
                4..8 => maker.rng.random_range(1..=24),
                _ => maker.rng.random_range(0..=WIDEST),
            };
            maker.widths.push(width);
            maker.push(width, Kind::Input);
        }
        maker.push(1, Kind::Input);
        while maker.recipe.signals.len() < size {
            maker.grow();
        }
        maker.close_loops();
        let Self { mut recipe, read, mut rng, .. } = maker;
        recipe.outputs =
            (0..read.len()).rev().filter(|&i| !read[i] || rng.random_ratio(1, 8)).collect();
        recipe.outputs.push(read.len() - 1);
        recipe
    }

    fn push(&mut self, width: u32, kind: Kind) {
        let names = ["sum", "sum", "dist", "a b", "unused", "9", "clk", "t1", "inputs_0", "queue"];
        let name = self.rng.random_ratio(1, 5).then(|| *names.choose(&mut self.rng).unwrap());
        let edge = self.edge();
        self.recipe.signals.push(Signal { width, name, edge, kind });
        self.read.push(false);
    }

    fn edge(&mut self) -> Option<Edge> {
        let edges =
            [None, None, None, Some(Edge::Rising), Some(Edge::Falling), Some(Edge::Falling)];
        edges.choose(&mut self.rng).unwrap().filter(|_| self.features == Features::Timed)
    }

    fn reset_terms(&mut self) -> ResetTerms {
        let is_steady = |signal: &Signal| match signal.kind {
            Kind::Register { .. } => signal.width > 0,
            Kind::InReset | Kind::SynchronizedReset(_) => true,
            _ => false,
        };
        let signals = &self.recipe.signals;
        let steady: Vec<_> = (0..signals.len()).filter(|&at| is_steady(&signals[at])).collect();
        let count = self.rng.random_range(1..=2);
        let chosen: Vec<_> = steady.choose_multiple(&mut self.rng, count).collect();
        chosen.into_iter().map(|&index| (index, self.rng.random_ratio(1, 4))).collect()
    }

    fn pick(&mut self) -> usize {
        let count = self.read.len();
        let index = self.rng.random_range(0..count).max(self.rng.random_range(0..count));
        self.read[index] = true;
        index
    }

    fn grow(&mut self) {
        let width = *self.widths.choose(&mut self.rng).unwrap();
        let constant = |rng: &mut ChaCha8Rng| rng.random_bool(0.5).then(|| value(rng, width));
        let (width, kind) = match self.rng.random_range(0..30) {
            0 | 1 => (width, Kind::Constant(value(&mut self.rng, width))),
            2 => (width, Kind::Wire(self.pick(), self.branches(width, 2))),
            3..6 => {
                let reset = constant(&mut self.rng);
                let is_given = reset.is_some() && self.recipe.reset.kind.is_async();
                let init = constant(&mut self.rng).filter(|_| !is_given);
                (width, Kind::Register { reset, init, enable: None, body: Vec::new() })
            }
            6 => self.memory_read(width),
            7 if !self.is_inner && self.rng.random_ratio(2, 3) => self.instance(),
            8 if self.rng.random() => (1, Kind::InReset),
            9 if self.features == Features::Timed && self.rng.random() => {
                (1, Kind::SynchronizedReset(self.reset_terms()))
            }
            10 | 11 => {
                let has_pins = !self.is_inner && self.features >= Features::Pins;
                let is_port = has_pins && self.rng.random_ratio(2, 3);
                let sources = [(); 3].map(|()| self.pick());
                let pad = PadRecipe::random(&mut self.rng, is_port, sources);
                (pad.width, Kind::Pad(pad))
            }
            _ => {
                let row = self.rng.random_range(0..OPERATORS.len());
                let number = self.rng.random_range(0..=WIDEST);
                let operands = vec![self.pick(), self.pick(), self.pick()];
                let widths = [0, 1, 2].map(|at| self.recipe.signals[operands[at]].width);
                let probe = Operands::new(widths.map(|width| (BigUint::ZERO, width)), number);
                let (_, width) = (OPERATORS[row].model)(&probe);
                if width > WIDEST {
                    return;
                }
                (width, Kind::Operator(row, operands, number))
            }
        };
        self.push(width, kind);
    }

    fn instance(&mut self) -> (u32, Kind) {
        let rng = ChaCha8Rng::seed_from_u64(self.rng.random());
        let inner = Self::make(rng, self.features, Some(self.recipe.reset.kind));
        let inputs = inner.inputs().map(|_| self.pick()).collect();
        let width = inner.signals[inner.outputs[0]].width;
        (width, Kind::Instance(inner.into(), inputs, self.reset_terms()))
    }

    fn memory_read(&mut self, width: u32) -> (u32, Kind) {
        if self.recipe.memories.is_empty() || self.rng.random_bool(0.5) {
            let depth = self.rng.random_range(1..=9);
            let lanes = self.rng.random_range(1..=4);
            let words = self.rng.random_bool(0.5).then(|| self.rng.random_range(0..=depth));
            let width = width / lanes * lanes;
            let init = words.map(|words| (0..words).map(|_| value(&mut self.rng, width)).collect());
            let edge = self.edge();
            self.recipe.memories.push(Ram { width, depth, lanes, init, writes: Vec::new(), edge });
        }
        let ram = self.recipe.memories.len() - 1;
        let address = self.pick();
        let collisions =
            [None, Some(Collision::OldData), Some(Collision::NewData), Some(Collision::Never)];
        let kind = match *collisions.choose(&mut self.rng).unwrap() {
            None => Kind::ReadAsync { ram, address },
            Some(collision) => Kind::ReadSync { ram, address, enable: self.pick(), collision },
        };
        (self.recipe.memories[ram].width, kind)
    }

    /// Gives registers and memories their inputs, which may come from anywhere.
    fn close_loops(&mut self) {
        for index in 0..self.read.len() {
            let Signal { width, kind: Kind::Register { .. }, .. } = self.recipe.signals[index]
            else {
                continue;
            };
            let source = if self.rng.random_ratio(1, 3) { self.pick() } else { index };
            let mut statements = vec![Statement::Assign { low: 0, width, source }];
            statements.extend(self.branches(width, 2));
            let condition = self.rng.random_ratio(1, 3).then(|| self.pick());
            if let Kind::Register { enable, body, .. } = &mut self.recipe.signals[index].kind {
                (*enable, *body) = (condition, statements);
            }
        }
        for index in 0..self.recipe.memories.len() {
            let writes = (0..*[0, 1, 1, 1, 2].choose(&mut self.rng).unwrap())
                .map(|_| [(); 4].map(|()| self.pick()));
            self.recipe.memories[index].writes = writes.collect();
        }
    }

    fn branches(&mut self, width: u32, depth: u32) -> Vec<Statement> {
        let count = if depth == 0 { 0 } else { self.rng.random_range(depth - 1..=depth) };
        (0..count).map(|_| self.branch(width, depth - 1)).collect()
    }

    fn branch(&mut self, width: u32, depth: u32) -> Statement {
        if self.rng.random_bool(0.6) {
            let arms =
                (0..self.rng.random_range(1..=2)).map(|_| (self.pick(), self.arm(width, depth)));
            let arms = arms.collect();
            return Statement::When(
                arms,
                if self.rng.random() { self.arm(width, depth) } else { Vec::new() },
            );
        }
        let labels: [&[&[u8]]; 3] = [&[&[0], &[1], &[2], &[3]], &[&[1, 2], &[3]], &[&[2], &[0]]];
        let labels = labels.choose(&mut self.rng).unwrap();
        let arms = labels.iter().map(|labels| (labels.to_vec(), self.arm(width, 0))).collect();
        Statement::Switch(self.pick(), arms, self.rng.random_bool(0.5).then(|| self.arm(width, 0)))
    }

    fn arm(&mut self, whole: u32, depth: u32) -> Vec<Statement> {
        let low = if self.rng.random_ratio(1, 6) { self.rng.random_range(0..=whole) } else { 0 };
        let width = if self.rng.random_ratio(1, 6) {
            self.rng.random_range(0..=whole - low)
        } else {
            whole - low
        };
        let assignment = self.rng.random_ratio(4, 5).then(|| Statement::Assign {
            low,
            width,
            source: self.pick(),
        });
        assignment.into_iter().chain(self.branches(whole, depth)).collect()
    }
}
