//! An aligner's checked parameters, and the widths that follow from them.

use gatesmith_dsl::{BigUint, MAX_MEMORY_WORDS};

use super::error::{AlignError, Result, require, within};
use super::widths::Widths;
use super::words::side_by_side;
use super::{AlignerOptions, LongGap, Mode, Scoring, Substitution};

const MOST_PES: u32 = 4096;
const MOST_LETTERS: u32 = 1 << 30;
/// With [`MOST_LETTERS`], this keeps every score well within an `i64`.
const LARGEST_SCORE: i64 = 1 << 20;
const SMALLEST_DEFAULT_LIMIT: u64 = 15;

/// A systolic array that aligns pairs of sequences, one anti-diagonal a cycle.
#[derive(Debug, Clone)]
pub struct Aligner {
    pub(super) scoring: Scoring,
    pub(super) pes: u32,
    pub(super) max_query: u32,
    pub(super) max_target: u32,
    /// The largest magnitude of a score, if scores are loaded at run time.
    pub(super) runtime_limit: Option<i64>,
    pub(super) runtime_mode: bool,
    pub(super) has_long_gaps: bool,
    pub(super) band: Option<u32>,
    pub(super) x_drop: Option<u32>,
    pub(super) two_bit: bool,
    pub(super) directions: bool,
    pub(super) widths: Widths,
}

impl Aligner {
    /// An aligner for queries and targets of up to these many letters.
    pub fn new(options: &AlignerOptions, max_query: u32, max_target: u32) -> Result<Self> {
        Self::with_scoring(options, options.scoring()?, max_query, max_target)
    }

    /// Like [`new`](Aligner::new), with `scoring` in place of what `options` say of it.
    pub fn with_scoring(
        options: &AlignerOptions,
        scoring: Scoring,
        max_query: u32,
        max_target: u32,
    ) -> Result<Self> {
        let default_limit =
            ((scoring.magnitude() as u64 + 1).next_power_of_two() - 1).max(SMALLEST_DEFAULT_LIMIT);
        let limit = options.score_limit.map_or(default_limit as i64, i64::from);
        let mut aligner = Self {
            has_long_gaps: scoring.long_gap.is_some(),
            scoring,
            pes: options.pes,
            max_query,
            max_target,
            runtime_limit: options.runtime_scores.then_some(limit),
            runtime_mode: options.runtime_mode,
            band: options.band,
            x_drop: options.x_drop,
            two_bit: options.two_bit,
            directions: !options.no_directions,
            widths: Widths::default(),
        };
        aligner.check_sizes()?;
        aligner.check_scoring()?;
        aligner.widths = Widths::fit(&aligner, options)?;
        Ok(aligner)
    }

    /// How it scores. With run-time scores, this is what a [`Driver`](super::Driver) loads.
    pub fn scoring(&self) -> &Scoring {
        &self.scoring
    }

    /// Its processing elements.
    pub fn pes(&self) -> u32 {
        self.pes
    }

    /// The codes of a query's letters, or why it cannot take them.
    pub fn encode_query(&self, letters: &[u8]) -> Result<Vec<u8>> {
        self.encode_upto(letters, self.max_query, "`.max_query`")
    }

    /// The codes of a target's letters, or why it cannot take them.
    pub fn encode_target(&self, letters: &[u8]) -> Result<Vec<u8>> {
        self.encode_upto(letters, self.max_target, "`.max_target`")
    }

    fn encode_upto(&self, letters: &[u8], most: u32, field: &str) -> Result<Vec<u8>> {
        let length = letters.len();
        require(length <= most as usize, || format!("{length} letters exceed {field} {most}"))?;
        self.encode(letters)
    }

    /// The codes of any number of letters, or why it cannot take them.
    pub fn encode(&self, letters: &[u8]) -> Result<Vec<u8>> {
        let mut known = [None; 256];
        let code = |(index, &letter): (usize, &u8)| {
            let look_up = || self.scoring.code(letter).filter(|&code| code < self.alphabet_size());
            known[usize::from(letter)].get_or_insert_with(look_up).ok_or_else(|| {
                let lacking = if self.two_bit { "`.two_bit`" } else { "the matrix" };
                let position = index + 1;
                let letter = char::from(letter);
                AlignError::Refused(format!(
                    "letter {position} is {letter:?}, which {lacking} lacks"
                ))
            })
        };
        letters.iter().enumerate().map(code).collect()
    }

    pub(super) fn alphabet_size(&self) -> u8 {
        if self.two_bit { 4 } else { self.scoring.alphabet().len() as u8 }
    }

    /// Whether every job is a local alignment.
    pub(super) fn is_local(&self) -> bool {
        self.scoring.mode == Mode::Local && !self.runtime_mode
    }

    /// Whether it takes the larger PE, which has any border and finds an end anywhere.
    pub(super) fn is_general(&self) -> bool {
        self.runtime_mode
            || self.band.is_some()
            || matches!(self.scoring.mode, Mode::Overlap | Mode::Extension)
            || self.has_long_gaps && !self.is_local()
    }

    /// Whether an X-drop may cut a job of its present mode short.
    pub(super) fn drops(&self) -> bool {
        self.x_drop.is_some() && self.scoring.mode == Mode::Extension
    }

    /// Whether each PE knows its cell's own score.
    pub(super) fn has_heights(&self) -> bool {
        self.is_local() || self.is_general()
    }

    pub(super) fn has_matrix(&self) -> bool {
        matches!(self.scoring.substitution, Substitution::Matrix(_))
    }

    /// The bits in one of the [`packed_rows`](Self::packed_rows).
    pub(super) fn row_bits(&self) -> u32 {
        self.widths.entry * if self.has_matrix() { self.alphabet_size().into() } else { 2 }
    }

    /// What a row's entries leave out of their raised scores. Every PE holds a row of a matrix,
    /// so a fixed one keeps only the distance above its lowest score.
    pub(super) fn entry_offset(&self) -> u64 {
        let is_fixed_matrix = self.has_matrix() && self.runtime_limit.is_none();
        if is_fixed_matrix { self.scoring.raise(self.scoring.extremes().0) } else { 0 }
    }

    /// The raised scores, a row to a word.
    pub(super) fn packed_rows(&self) -> Vec<BigUint> {
        let offset = self.entry_offset();
        let width = self.widths.entry;
        let rows = self.scoring.raised_rows();
        let entries = Vec::from_iter(rows.iter().flatten().map(|score| score - offset));
        side_by_side(&entries, rows[0].len(), width).expect("an entry holds any checked score")
    }

    /// Whether a score can be so low that [raising](Scoring::raise) it gives zero in its place.
    pub(super) fn clamps_scores(&self) -> bool {
        let lowest = self.scoring.extremes().0;
        self.runtime_limit.is_some() || lowest + 2 * i64::from(self.scoring.gap_open) < 0
    }

    /// Whether a query can be longer than the array.
    pub(super) fn has_passes(&self) -> bool {
        self.max_query > self.pes
    }

    fn check_sizes(&self) -> Result<()> {
        within("`.pes`", self.pes, 1, MOST_PES)?;
        within("`.max_query`", self.max_query, 1, MOST_LETTERS)?;
        within("`.max_target`", self.max_target, 1, MOST_LETTERS)?;
        self.band.map_or(Ok(()), |band| within("`.band`", band, 1, MOST_LETTERS))?;
        self.x_drop.map_or(Ok(()), |drop| within("`.x_drop`", drop, 0, MOST_LETTERS))?;
        let extends = self.runtime_mode || self.scoring.mode == Mode::Extension;
        require(extends || self.x_drop.is_none(), || {
            "`.x_drop` needs `.mode` extension".to_owned()
        })?;
        require(!self.has_passes() || u64::from(self.max_target) <= MAX_MEMORY_WORDS, || {
            format!(
                "a query longer than `.pes` needs a row of the target in memory, \
                 which holds at most {MAX_MEMORY_WORDS} letters"
            )
        })
    }

    pub(super) fn check_scoring(&self) -> Result<()> {
        let Scoring { gap_open, gap_extend, .. } = self.scoring;
        check_gap("", gap_open, gap_extend)?;
        let LongGap { open, extend } = self.scoring.long_gap_or_usual();
        require(open >= gap_open && extend <= gap_extend, || {
            "a long gap must cost no less to open, and no more to extend".to_owned()
        })?;
        let magnitude = self.scoring.magnitude();
        let limit = self.runtime_limit;
        require(limit.is_none_or(|limit| magnitude <= limit), || {
            format!(
                "a score or penalty of {magnitude} exceeds `.score_limit` {}",
                limit.unwrap_or(0)
            )
        })?;
        require(limit.unwrap_or(magnitude) < LARGEST_SCORE, || {
            format!("scores and penalties must be below {LARGEST_SCORE} in magnitude")
        })?;
        require(!(self.two_bit && self.has_matrix()), || "`.two_bit` takes no matrix".to_owned())
    }
}

/// The fields' names end in `suffix`.
pub(super) fn check_gap(suffix: &str, open: u32, extend: u32) -> Result<()> {
    require(extend <= open, || {
        format!(
            "`.gap_extend{suffix}` {extend} is above `.gap_open{suffix}` {open}, so one long gap \
             would cost more than the same letters as short gaps side by side; a gap of k letters \
             costs open + (k - 1) * extend"
        )
    })
}
