//! What every unit sees, and the inlets through which it takes operands.
//!
//! A result is on the network for one cycle. Each inlet that will need it captures it then, into
//! registers of its own, so there is no shared register file and nothing to arbitrate.

use gatesmith_dsl::prelude::*;

use super::instruction::{Feed, InletOrder, REGISTERS, ROTATING_REGISTERS, Turn, WORD_BITS};
use crate::alu::Fabric;

/// Where the running kernel stands, for the instruction that is being issued.
#[derive(Bundle, Clone, Copy)]
pub(crate) struct Beat {
    /// Low while DRAM holds everything up.
    pub advances: Sig,
    pub is_running: Sig,
    pub pass: Sig,
    /// The stages from `first_stage` to `last_stage` have an iteration in them.
    pub first_stage: Sig,
    pub last_stage: Sig,
    /// The iteration in `first_stage` is the kernel's last.
    pub is_closing: Sig,
    pub rotation: Sig,
}

impl Beat {
    pub(crate) fn shape() -> Self {
        let stage = Turn::shape().stage;
        Self {
            advances: bit(),
            is_running: bit(),
            pass: bits(WORD_BITS),
            first_stage: stage,
            last_stage: stage,
            is_closing: bit(),
            rotation: bits(ROTATING_REGISTERS.ilog2()),
        }
    }

    /// A register of the pipeline.
    pub(crate) fn next<T: Bundle>(self, m: &Module, value: T) -> T {
        m.delay(value).enable(self.advances)
    }

    /// The same, for a bit that says that there is work.
    pub(crate) fn next_flag(self, m: &Module, flag: Sig) -> Sig {
        self.next(m, flag).reset(0)
    }

    /// The same a cycle later, for an instruction that comes a cycle later.
    pub(crate) fn delayed(self, m: &Module) -> Self {
        let is_running = self.next_flag(m, self.is_running);
        Self { advances: self.advances, is_running, ..self.next(m, self) }
    }

    /// Whether a unit acts on the instruction.
    pub(crate) fn grants(self, turn: Turn) -> Sig {
        let has_iteration = turn.stage.ge(self.first_stage) & turn.stage.le(self.last_stage);
        self.is_running & turn.is_used & has_iteration
    }
}

/// A unit's result.
#[derive(Bundle, Clone, Copy)]
pub(crate) struct Source {
    pub is_valid: Sig,
    pub word: Sig,
}

impl Source {
    pub(crate) fn shape() -> Self {
        Self { is_valid: bit(), word: bits(WORD_BITS) }
    }
}

#[derive(Bundle, Clone)]
pub(crate) struct Network {
    pub beat: Beat,
    /// Those of the cells, of the read ports and of the stepper.
    pub sources: Vec<Source>,
}

impl Network {
    pub(crate) fn shape(fabric: &Fabric) -> Self {
        Self { beat: Beat::shape(), sources: vec![Source::shape(); fabric.sources()] }
    }

    /// The low bits of the operand that `order` asks for, two cycles after its issue.
    #[named]
    pub(crate) fn inlet(
        &self,
        m: &Module,
        order: InletOrder,
        width: u32,
        own: Option<Source>,
    ) -> Sig {
        let beat = self.beat;
        let rotated = |register: Sig| {
            let low = register.truncate(beat.rotation.width());
            let stays = register.msb();
            cat([stays, stays.mux::<Sig>(low, low - beat.rotation)])
        };
        let written = rotated(order.written);
        let order = beat.next(m, InletOrder { written, read: rotated(order.read), ..order });
        let is_running = beat.next_flag(m, beat.is_running);

        let narrowed = |source: &Source| Source { word: source.word.truncate(width), ..*source };
        let nothing = Source { is_valid: lit(0, 1), ..self.sources[0] };
        let sources = Vec::from_iter([nothing].iter().chain(&self.sources).map(narrowed));
        let passing: Source = order.source.select(&sources);
        let registers = m.memory(passing.word, REGISTERS as u64);
        let captures = is_running & passing.is_valid & beat.advances;
        m.when(captures, || registers.write(order.written, passing.word));

        let mut operand = registers.read_async(order.read);
        operand = (order.feed.is(Feed::Passing) & passing.is_valid).mux(passing.word, operand);
        if let Some(own) = own.as_ref().map(narrowed) {
            operand = (order.feed.is(Feed::Own) & own.is_valid).mux(own.word, operand);
        }
        beat.next(m, order.feed.is(Feed::Zero).mux(0, operand))
    }
}
