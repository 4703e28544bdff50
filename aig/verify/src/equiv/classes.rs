//! Which variables have been equal, or opposite, under every input so far.

use gatesmith_aig::Lit;
use gatesmith_aig_engines::RandomRun;
use gatesmith_frontend::aiger::Aig;

use crate::values::Values;

/// How many words of random inputs come first.
const RANDOM_WORDS: usize = 96;

/// A digest of a variable's values, which depends on its function alone.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    /// Its value when all inputs are low. The digest is of its difference from that.
    pub phase: bool,
    pub digest: u64,
}

/// An input for which an output is high.
pub(super) struct High(pub Vec<bool>);

/// Random words, one after another.
pub(super) struct Dice {
    run: RandomRun,
    thrown: u64,
}

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self { run: RandomRun::new(0, 1).seed(seed), thrown: 0 }
    }

    pub(super) fn throw(&mut self) -> u64 {
        self.thrown += 1;
        let half = |lane| u64::from(self.run.word(0, self.thrown, lane));
        half(0) << 32 | half(1)
    }

    /// Each bit is high once in 2 to this power.
    fn sparse(&mut self, power: usize) -> u64 {
        (0..power).fold(u64::MAX, |word, _| word & self.throw())
    }
}

/// The marks under random inputs.
pub(super) fn first_marks(aig: &Aig, dice: &mut Dice) -> Result<Vec<Mark>, High> {
    let low = Values::of(aig, vec![0; aig.inputs()]);
    let mark = |var| Mark { phase: low.word(Lit::new(var, false)) != 0, digest: 0 };
    let mut marks = Vec::from_iter((0..aig.variables()).map(mark));
    for round in 0..RANDOM_WORDS {
        // Fair bits seldom carry far or fill a wide gate, so most rounds have few ones, few zeros,
        // or long runs of each.
        let power = 1 + round / 3 % 6;
        let mut last = dice.throw();
        let input = |_| match round % 3 {
            0 => dice.sparse(power),
            1 => !dice.sparse(power),
            _ => {
                last ^= dice.sparse(power);
                last
            }
        };
        refine(aig, &mut marks, &Vec::from_iter((0..aig.inputs()).map(input)))?;
    }
    Ok(marks)
}

/// Adds 64 patterns to the marks.
pub(super) fn refine(aig: &Aig, marks: &mut [Mark], inputs: &[u64]) -> Result<(), High> {
    let values = Values::of(aig, inputs.iter().copied());
    let high = aig.outputs().iter().fold(0, |any, &output| any | values.word(output));
    if high != 0 {
        return Err(High(
            inputs.iter().map(|word| word >> high.trailing_zeros() & 1 == 1).collect(),
        ));
    }
    for (var, mark) in marks.iter_mut().enumerate() {
        let mixed = (mark.digest ^ values.word(Lit::new(var, mark.phase)))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mark.digest = mixed ^ mixed >> 29;
    }
    Ok(())
}
