//! Takes a short read's alignment on to its ends, where that costs little.
//!
//! A local alignment clips a mismatch near an end, and so would hide variants there.

use super::{Mapper, Mapping, Read};
use crate::align::error::Result;
use crate::align::farm::{Task, Trace};
use crate::align::scoring::{Ends, Slack};
use crate::align::{Alignment, Operation, Window};
use crate::link::Link;

const LONGEST_TAIL: usize = 24;
/// A tail is kept if it costs less than so many matches gain.
const CLIP_IN_MATCHES: i64 = 5;

/// A clipped end, with where its windows start.
struct Tail {
    read: usize,
    is_left: bool,
    row: usize,
    column: usize,
}

impl<L: Link> Mapper<L> {
    pub(super) fn align_tails(&mut self, reads: &[Read], all: &mut [Vec<Mapping>]) -> Result<()> {
        let mut tails = Vec::new();
        let mut tasks = Vec::new();
        for (number, (read, mappings)) in reads.iter().zip(&*all).enumerate() {
            let Some(mapping) = mappings.first().filter(|_| read.is_short() && mappings.len() == 1)
            else {
                continue;
            };
            let (query, target) = self.windows(read, mapping);
            let (rows, columns) = mapping.alignment.ranges();
            let after = query.len() - rows.end;
            let left = (0..rows.start, columns.start.saturating_sub(2 * rows.start)..columns.start);
            let right =
                (rows.end..query.len(), columns.end..target.len().min(columns.end + 2 * after));
            for (is_left, (rows, columns)) in [(true, left), (false, right)] {
                if (1..=LONGEST_TAIL).contains(&rows.len()) {
                    let ends = match is_left {
                        true => Ends { start: Slack::Target, end: Slack::None },
                        false => Ends { start: Slack::None, end: Slack::Target },
                    };
                    tails.push(Tail {
                        read: number,
                        is_left,
                        row: rows.start,
                        column: columns.start,
                    });
                    tasks.push(Task::new(
                        query.part(rows),
                        target.part(columns),
                        ends,
                        Trace::Exact,
                    ));
                }
            }
        }
        for (tail, found) in tails.iter().zip(self.driver.run(&tasks)?) {
            let outermost =
                if tail.is_left { found.columns().next() } else { found.columns().last() };
            let is_paired = matches!(outermost, Some(Operation::Match | Operation::Mismatch));
            if is_paired && found.score > -CLIP_IN_MATCHES * self.matched() {
                let mapping = &mut all[tail.read][0];
                let (found, middle) =
                    (found.shifted(tail.row, tail.column), mapping.alignment.clone());
                let pieces = if tail.is_left { [found, middle] } else { [middle, found] };
                let (query, target) = self.windows(&reads[tail.read], mapping);
                mapping.alignment = Alignment::joined(&pieces).expect("there are two");
                mapping.alignment.score = self.driver.rescore(query, target, &mapping.alignment);
            }
        }
        Ok(())
    }

    fn windows(&self, read: &Read, mapping: &Mapping) -> (Window, Window) {
        let query = read.strands[mapping.strand as usize].expect("it has been aligned");
        (query, self.reference[mapping.sequence])
    }
}
