//! The sequencer's counters: those of the running kernel, and of the loops around it.

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::loops::MOST_DEPTH;

use super::instruction::{Header, Turn, WORD_BITS};
use super::network::Beat;

/// Drives what `beat` says of the kernel, whose iterations end with `last`. Returns whether this
/// is its last pass.
#[named]
pub(crate) fn count_passes(
    m: &Module,
    beat: Beat,
    header: Header,
    last: Sig,
    starts: Sig,
    repeats: Sig,
) -> Sig {
    let stage = Turn::shape().stage;
    let pass = m.reg(bits(WORD_BITS));
    let last_iteration = m.delay(last).enable(starts);
    let final_stage = m.delay(header.stepper.factor.truncate(stage.width())).enable(starts);
    let rotates = m.delay(header.rotates).enable(starts);
    let first_stage = m.reg(stage);
    let last_stage = m.reg(stage);
    let was_closing = m.reg(bit());
    let is_closing = was_closing | pass.eq(last_iteration);
    m.when(starts, || (pass, first_stage, last_stage, was_closing).next(0)).elsewhen(
        repeats,
        || {
            pass.next(pass + 1);
            was_closing.next(is_closing);
            m.when(is_closing, || first_stage.next(first_stage + 1));
            m.when(!last_stage.all(), || last_stage.next(last_stage + 1));
        },
    );
    beat.pass.drive(pass);
    beat.first_stage.drive(first_stage);
    beat.last_stage.drive(last_stage);
    beat.is_closing.drive(is_closing);
    beat.rotation.drive(rotates.mux(pass.truncate(beat.rotation.width()), 0));
    is_closing & first_stage.eq(final_stage)
}

/// Returns each loop's counter, and whether the loop at `depth` has more iterations.
#[named]
pub(crate) fn count_loops(
    m: &Module,
    depth: Sig,
    last: Sig,
    starts: Sig,
    repeats: Sig,
) -> ([Sig; MOST_DEPTH], Sig) {
    let counters = m.reg([last; MOST_DEPTH]);
    let mut have_more = Vec::new();
    for (index, counter) in counters.into_iter().enumerate() {
        let is_selected = depth.eq(index);
        let last = m.delay(last).enable(starts & is_selected);
        m.when(starts & is_selected, || counter.next(0))
            .elsewhen(repeats & is_selected, || counter.next(counter + 1));
        // A kernel lies between any two of a loop's orders, so this has time to follow.
        have_more.push(m.delay(counter.ne(last)));
    }
    (counters, depth.select(&have_more))
}
