//! Reads with their mates, from two files or by turns from one.

use std::path::PathBuf;

use super::input::{self, Records};
use crate::Result;
use crate::sequence::Sequence;

/// What the names of two mates have in common. They may end in `/1` and `/2`, or `.1` and `.2`.
pub(super) fn pair_name([first, second]: &[Sequence; 2]) -> Option<&str> {
    let stem = |[own, other]: [&str; 2]| {
        let stem = first.id.strip_suffix(own).filter(|stem| !stem.is_empty());
        stem.filter(|&stem| second.id.strip_suffix(other) == Some(stem))
    };
    let is_one_mate = first.id.ends_with("/1") || first.id.ends_with("/2");
    let same = (first.id == second.id && !is_one_mate).then_some(&first.id[..]);
    same.or_else(|| [["/1", "/2"], ["/2", "/1"], [".1", ".2"]].into_iter().find_map(stem))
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
