//! Warns that one strand alone is aligned, unless every query plainly lies on that one.

use super::output;
use super::workload::Workload;
use crate::Result;

/// Long enough to be rare in a megabase of targets, and short enough to survive a noisy read.
const WORD_BASES: usize = 12;
const WORDS: usize = 1 << (2 * WORD_BASES);
/// Amino acids that are no IUPAC code of a base.
const ONLY_IN_PROTEINS: [char; 7] = ['E', 'F', 'I', 'L', 'P', 'Q', '*'];

pub(crate) fn warn(Workload { queries, targets, .. }: &Workload) -> Result<()> {
    let mut known = vec![false; WORDS];
    for target in targets.records() {
        for word in words(target.letters) {
            known[word.forward] = true;
        }
    }
    let mut doubtful = 0;
    let mut first = None;
    queries.try_for_each(|query| {
        let has_strands = !query.letters.is_empty() && !query.letters.contains(ONLY_IN_PROTEINS);
        if has_strands && !is_plainly_forward(query.letters, &known) {
            doubtful += 1;
            first.get_or_insert_with(|| query.id.to_owned());
        }
        Ok(())
    })?;
    if let Some(first) = first {
        output::warn(format!(
            "only the forward strand is aligned, and {doubtful} of {} queries may lie on the other \
             or on neither, starting with {first:?}; add --strand both, or use `gatesmith map`",
            queries.summary.records()
        ));
    }
    Ok(())
}

/// Whether a tenth of its words are in the targets, and twice as many as of its reverse
/// complement's. A read with one base in ten wrong keeps over a quarter of them.
fn is_plainly_forward(letters: &str, known: &[bool]) -> bool {
    let forward = words(letters).filter(|word| known[word.forward]).count();
    let reversed = words(letters).filter(|word| known[word.reversed]).count();
    forward > 2 * reversed && 10 * forward >= words(letters).count()
}

/// A run of bases and its reverse complement, in two bits a base.
#[derive(Clone, Copy, Default)]
struct Word {
    forward: usize,
    reversed: usize,
}

fn words(letters: &str) -> impl Iterator<Item = Word> {
    let mut word = Word::default();
    let mut run = 0;
    letters.bytes().filter_map(move |letter| {
        let code = match letter {
            b'A' => 0,
            b'C' => 1,
            b'G' => 2,
            b'T' | b'U' => 3,
            _ => {
                run = 0;
                return None;
            }
        };
        word.forward = (word.forward << 2 | code) % WORDS;
        word.reversed = word.reversed >> 2 | (3 - code) << (2 * (WORD_BASES - 1));
        run += 1;
        (run >= WORD_BASES).then_some(word)
    })
}
