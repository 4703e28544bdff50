//! A run that reaches bad states, and its answer in a witness file.

use std::fmt;

use crate::aiger::{Aig, Cycle, Evaluator, Stimulus, Trit};

/// A run that reaches bad states. It displays as an answer of an AIGER 1.9 witness.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Counterexample {
    /// The numbers of the bad states. One of them is reached in the last cycle.
    pub properties: Vec<usize>,
    /// The latches in the first cycle.
    pub state: Vec<Trit>,
    /// The inputs.
    pub stimulus: Stimulus,
}

impl Counterexample {
    /// `start` gives the first value of an uninitialised latch, by its number.
    #[doc(hidden)]
    pub fn new(
        aig: &Aig,
        properties: Vec<usize>,
        start: impl Fn(usize) -> bool,
        stimulus: Stimulus,
    ) -> Self {
        let latches = aig.latches().iter().enumerate();
        let state = latches.map(|(index, latch)| latch.init.unwrap_or_else(|| start(index)));
        let mut state = Vec::from_iter(state.map(Trit::from));
        if let Some(inputs) = stimulus.cycles().next() {
            aig.apply_reset_functions(inputs, &mut state);
        }
        Self { properties, state, stimulus }
    }

    /// Its cycles, in the software model of the circuit that it is for.
    pub fn trace<'a>(&'a self, aig: &'a Aig) -> impl Iterator<Item = Cycle> + 'a {
        let mut model = Evaluator::from_state(aig, self.state.clone());
        self.stimulus.cycles().map(move |inputs| model.step(inputs))
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // With no spaces between them, which `aigsim` refuses.
        let properties = String::from_iter(self.properties.iter().map(|index| format!("b{index}")));
        writeln!(f, "1\n{properties}\n{}\n{}.", Trit::text(&self.state), self.stimulus)
    }
}
