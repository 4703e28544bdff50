//! The comment above the top module.
//!
//! A host tells bitstreams apart by this text and the ports' widths, so it holds everything else
//! that a result depends on.

use crate::align::{Aligner, LongGap, Substitution};

impl Aligner {
    pub(super) fn describe(&self) -> String {
        let Self { pes, max_query, max_target, scoring, .. } = self;
        let mode = match self.runtime_mode {
            true => "any kind of".to_owned(),
            false => format!("{:?}", scoring.mode).to_lowercase(),
        };
        let size = self.alphabet_size();
        let letter_bits = self.widths.letter;
        let alphabet = String::from_utf8_lossy(&scoring.alphabet()[..size.into()]);
        let letters = match self.runtime_limit {
            Some(_) if self.has_matrix() => format!("the {size} columns of the matrix"),
            _ => alphabet.into_owned(),
        };
        let scores = match (self.runtime_limit, &scoring.substitution) {
            (Some(limit), _) => format!("are loaded at run time, up to {limit} in magnitude."),
            (None, substitution) => {
                let open = scoring.gap_open;
                let extend = scoring.gap_extend;
                let pairs = of_pairs(substitution);
                format!("are -{open} to open a gap, -{extend} to extend it, {pairs}")
            }
        };
        format!(
            "A systolic array of {pes} PEs for {mode} alignment of up to {max_query} letters \
             against {max_target}.\nA letter is {letter_bits} bits, which count from 0 through \
             {letters}.\nScores {scores}{}",
            self.options_in_words()
        )
    }

    fn options_in_words(&self) -> String {
        let long_gap = self.scoring.long_gap.filter(|_| self.runtime_limit.is_none());
        let long_gap = long_gap.map(|LongGap { open, extend }| {
            format!("\nA gap may instead be -{open} to open, and -{extend} to extend.")
        });
        let band = self.band.map(|_| "\nEach job has a band.".to_owned());
        let x_drop = self.x_drop.map(|most| format!("\nThe X-drop is {most}."));
        [long_gap, band, x_drop].into_iter().flatten().collect()
    }
}

fn of_pairs(substitution: &Substitution) -> String {
    match substitution {
        Substitution::Dna { matched, mismatched } => {
            format!("{matched} for a match and {mismatched} for a mismatch.")
        }
        Substitution::Matrix(matrix) => {
            let mut rows = String::new();
            for (&letter, scores) in matrix.letters().iter().zip(matrix.rows()) {
                let scores: String = scores.iter().map(|score| format!(" {score:2}")).collect();
                rows += &format!("\n  {}{scores}", char::from(letter));
            }
            format!("and for a query's letter (a row):{rows}")
        }
    }
}
