//! An instruction: what every unit does in one cycle, or an order to the sequencer.
//!
//! The compiler fills in these same bundles, so the format is stated once. All zeros is `Halt`.

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::loops::MOST_DEPTH;

use crate::alu::Fabric;

pub(crate) const WORD_BITS: u32 = 32;
/// The host writes an instruction as rows of this many words.
pub(crate) const ROW_WORDS: usize = 5;
/// Each row has this many of a command's addresses.
pub(crate) const ROW_STRIDE: usize = 8;
/// The iterations of a loop that can be under way together.
pub(crate) const STAGES: usize = 64;
/// An inlet's first registers, whose numbers go up by one with each pass of a loop.
pub(crate) const ROTATING_REGISTERS: usize = 32;
/// Those, and the ones that stay.
pub(crate) const REGISTERS: usize = 64;
/// The stepper's number for the passes of the running kernel. Lower ones are loops' depths.
pub(crate) const PASSES: usize = MOST_DEPTH;

/// What the sequencer does. Its operands are in the stepper's fields, which it leaves idle.
#[derive(Debug, State, Clone, Copy, Default, PartialEq)]
pub(crate) enum Control {
    #[default]
    Halt,
    /// The units act.
    Issue,
    /// The same, in the last cycle of a kernel's pass.
    Repeat,
    /// Starts the kernel that follows, whose last iteration is `offset` and last stage `factor`.
    Start,
    /// Starts the loop at depth `counter`, whose last iteration is `offset`.
    Loop,
    /// Jumps to `factor` if the loop at depth `counter` has more iterations.
    Next,
    /// Jumps to `factor` if the computed last iteration is negative.
    Skip,
    /// Gives the cells the roles that have been loading, and starts on those in `offset` and
    /// `factor`.
    Configure,
}

/// The operator that a cell is, for as long as a configuration lasts.
#[derive(Debug, State, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Adder,
    Multiplier,
    Divider,
}

/// Where an operand comes from. A result that is not valid gives way to the register, which is how
/// a recurrence gets its first values.
#[derive(Debug, State, Clone, Copy, PartialEq)]
pub(crate) enum Feed {
    Zero,
    Register,
    /// The result that the inlet is capturing.
    Passing,
    /// The result that its own cell is computing.
    Own,
}

/// What an adder does.
#[derive(Debug, State, Clone, Copy)]
pub(crate) enum Kind {
    Sum,
    And,
    Or,
    Xor,
    Shift,
    Equal,
    Less,
    Min,
    Select,
    Subscript,
}

#[derive(Bundle, Clone, Copy)]
pub(crate) struct Function {
    pub kind: Enum<Kind>,
    pub is_unsigned: Sig,
    /// A difference, a shift to the left, a comparison's negation, a maximum or a remainder.
    pub is_opposite: Sig,
}

/// Whether a unit acts, and for the iteration that began how many passes ago.
#[derive(Bundle, Clone, Copy)]
pub(crate) struct Turn {
    pub is_used: Sig,
    pub stage: Sig,
}

#[derive(Bundle, Clone, Copy)]
pub(crate) struct InletOrder {
    /// The result to capture, counted from 1. It is 0 for none.
    pub source: Sig,
    pub written: Sig,
    pub feed: Enum<Feed>,
    pub read: Sig,
}

#[derive(Bundle, Clone, Copy)]
pub(crate) struct CellOrder {
    pub turn: Turn,
    pub function: Function,
    /// Left, right and condition.
    pub inlets: [InletOrder; 3],
}

/// An access to the word at `offset + stride * pass`, plus the inlet's operand.
#[derive(Bundle, Clone, Copy)]
pub(crate) struct AccessOrder {
    pub turn: Turn,
    pub offset: Sig,
    pub stride: Sig,
    pub inlet: InletOrder,
}

#[derive(Bundle, Clone, Copy)]
pub(crate) struct StoreOrder {
    pub access: AccessOrder,
    pub word: InletOrder,
    pub condition: InletOrder,
    pub is_conditional: Sig,
    /// Only the kernel's last iteration stores.
    pub is_final: Sig,
}

/// The value `offset + factor * counter`.
#[derive(Bundle, Clone, Copy)]
pub(crate) struct StepperOrder {
    pub turn: Turn,
    pub counter: Sig,
    pub offset: Sig,
    pub factor: Sig,
}

/// The part of an instruction that the sequencer reads.
#[derive(Bundle, Clone, Copy)]
pub(crate) struct Header {
    pub control: Enum<Control>,
    /// `Start` or `Loop` takes the computed last iteration, in place of `offset`.
    pub is_computed: Sig,
    /// `Start` lets the registers rotate.
    pub rotates: Sig,
    pub stepper: StepperOrder,
}

#[derive(Bundle, Clone)]
pub(crate) struct Instruction {
    pub header: Header,
    /// When the sequencer takes a computed last iteration, and from where.
    pub limit_turn: Turn,
    pub limit: InletOrder,
    pub store: StoreOrder,
    pub loads: Vec<AccessOrder>,
    pub cells: Vec<CellOrder>,
}

impl Turn {
    pub(crate) fn shape() -> Self {
        Self { is_used: bit(), stage: bits(STAGES.ilog2()) }
    }
}

impl Function {
    pub(crate) fn shape() -> Self {
        Self { kind: Kind::shape(), is_unsigned: bit(), is_opposite: bit() }
    }
}

impl InletOrder {
    pub(crate) fn shape(fabric: &Fabric) -> Self {
        let register = upto(REGISTERS as u64 - 1);
        let source = upto(fabric.sources() as u64);
        Self { source, written: register, feed: Feed::shape(), read: register }
    }
}

impl CellOrder {
    pub(crate) fn shape(fabric: &Fabric) -> Self {
        let inlets = [InletOrder::shape(fabric); 3];
        Self { turn: Turn::shape(), function: Function::shape(), inlets }
    }
}

impl AccessOrder {
    pub(crate) fn shape(fabric: &Fabric) -> Self {
        let address = bits(fabric.address_bits());
        let inlet = InletOrder::shape(fabric);
        Self { turn: Turn::shape(), offset: address, stride: address, inlet }
    }
}

impl StepperOrder {
    pub(crate) fn shape() -> Self {
        let word = bits(WORD_BITS);
        Self { turn: Turn::shape(), counter: upto(PASSES as u64), offset: word, factor: word }
    }
}

impl Instruction {
    pub(crate) fn shape(fabric: &Fabric) -> Self {
        let inlet = InletOrder::shape(fabric);
        let access = AccessOrder::shape(fabric);
        Self {
            header: Header {
                control: Control::shape(),
                is_computed: bit(),
                rotates: bit(),
                stepper: StepperOrder::shape(),
            },
            limit_turn: Turn::shape(),
            limit: inlet,
            store: StoreOrder {
                access,
                word: inlet,
                condition: inlet,
                is_conditional: bit(),
                is_final: bit(),
            },
            loads: vec![access; fabric.read_ports()],
            cells: vec![CellOrder::shape(fabric); fabric.cells()],
        }
    }

    /// The words that hold one.
    pub(crate) fn words(fabric: &Fabric) -> usize {
        Self::shape(fabric).total_width().div_ceil(WORD_BITS) as usize
    }

    /// The rows that one takes: a power of two, so that an address splits into its parts.
    pub(crate) fn rows(fabric: &Fabric) -> usize {
        Self::words(fabric).div_ceil(ROW_WORDS).next_power_of_two()
    }

    /// The address of a word of the program, counting the padding.
    pub(crate) fn address_of(word: usize) -> usize {
        word / ROW_WORDS * ROW_STRIDE + word % ROW_WORDS
    }
}
