//! Reads with their mates, from two files or by turns from one.

use std::path::PathBuf;

use super::input::{self, Records};
use crate::Result;
use crate::sequence::Sequence;

fn fragment_name(read: &Sequence) -> &str {
    let stem = ["/1", "/2"].iter().find_map(|end| read.id.strip_suffix(end));
    stem.filter(|stem| !stem.is_empty()).unwrap_or(&read.id)
}

/// What the names of two mates have in common. They may end in `/1` and `/2`, or in `.1` and `.2`
/// after a number, as SRA's tools write them.
pub(super) fn pair_name([first, second]: &[Sequence; 2]) -> Option<&str> {
    let numbered = first.id.strip_suffix(".1").zip(second.id.strip_suffix(".2"));
    let numbered = numbered.filter(|(stem, _)| stem.contains('.'));
    let (own, other) = numbered.unwrap_or((fragment_name(first), fragment_name(second)));
    (own == other).then_some(own)
}

pub(super) fn in_step(
    files: &[PathBuf],
    mut reads: Vec<Records>,
) -> impl Iterator<Item = Result<[Sequence; 2]>> {
    let last = files.len() - 1;
    let mut next_pair = move || {
        let first = reads[0].next().transpose()?;
        let second = reads[last].next().transpose()?;
        let alone = |side: usize, read| {
            let other = input::name(&files[last - side]).display();
            input::refuse(&files[side], &read, format!("it has no mate, since {other} ends first"))
        };
        let pair = match (first, second) {
            (None, None) => return Ok(None),
            (Some(read), None) => return Err(alone(0, read)),
            (None, Some(read)) => return Err(alone(last, read)),
            (Some(first), Some(second)) => [first, second],
        };
        if pair_name(&pair).is_none() {
            let [first, second] = &pair;
            let place = format!("{}:{}", input::name(&files[0]).display(), first.line);
            let cause =
                format!("the mates are out of step: this is no mate of {:?} at {place}", first.id);
            return Err(input::refuse(&files[last], second, cause));
        }
        Ok(Some(pair))
    };
    std::iter::from_fn(move || next_pair().transpose())
}
