//! How often chance gives a local alignment's score: Karlin and Altschul's statistics.

mod published;

use std::f64::consts::{LN_2, SQRT_2, TAU};

use super::Matrix;
use super::matrix::AMINO_ACIDS;
use published::{BASES, BASES_WITH_DEAR_GAPS, Bases, PROTEINS};

/// The published parameters of one scoring.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Statistics {
    lambda: f64,
    k: f64,
    edges: Edges,
}

/// An alignment cannot start near the end of a sequence, and this says by how much.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Edges {
    /// By its mean length, from the entropy of a column (Altschul and Gish, 1996).
    Mean { entropy: f64 },
    /// By the distribution of its lengths (Park, Sheetlin, Ma, Madden and Spouge, 2012).
    Spread { mean: Line, variance: Line, covariance: Line },
}

/// A function of the score.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Line {
    slope: f64,
    intercept: f64,
}

/// The size of what is searched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Database {
    /// Its sequences.
    pub sequences: u64,
    /// Their letters.
    pub letters: u64,
}

impl Statistics {
    /// Those of these scores for bases, if they are known. A gap of k letters costs
    /// open + (k − 1) × extend.
    pub fn of_bases(matched: i32, mismatched: i32, open: u32, extend: u32) -> Option<Self> {
        // Scores that are all so many times another scoring's have its statistics.
        let scale = num_integer::gcd(matched.unsigned_abs(), mismatched.unsigned_abs()).max(1);
        let scores =
            [matched, mismatched].map(|score| (i64::from(score) / i64::from(scale)) as i32);
        let gaps = [open.checked_sub(extend)?, extend];
        let is_same =
            |row: &&Bases| row.0 == scores && row.1.map(|it| it.saturating_mul(scale)) == gaps;
        let is_cheaper =
            |row: &&Bases| row.0 == scores && (0..2).all(|it| row.1[it] <= gaps[it] / scale);
        let row =
            BASES.iter().find(is_same).or_else(|| BASES_WITH_DEAR_GAPS.iter().find(is_cheaper));
        let &(.., [lambda, k, entropy]) = row?;
        Some(Self { lambda: lambda / f64::from(scale), k, edges: Edges::Mean { entropy } })
    }

    /// The same for BLOSUM45, 50, 62, 80 and 90, and PAM30, 70 and 250, which are known by their scores.
    pub fn of_matrix(matrix: &Matrix, open: u32, extend: u32) -> Option<Self> {
        let digest = digest(matrix)?;
        let protein = PROTEINS.iter().find(|protein| protein.digest == digest)?;
        let gaps = [open.checked_sub(extend)?, extend];
        let &(_, [lambda, k, a, alpha, sigma]) = protein.gapped.iter().find(|row| row.0 == gaps)?;
        let [ungapped_a, ungapped_alpha] = protein.ungapped;
        let line = |slope: f64, ungapped: f64| Line {
            slope,
            intercept: 2.0 * f64::from(open) * (ungapped - slope),
        };
        let edges = Edges::Spread {
            mean: line(a, ungapped_a),
            variance: line(alpha, ungapped_alpha),
            covariance: line(sigma, ungapped_alpha),
        };
        Some(Self { lambda, k, edges })
    }

    /// A score in bits, which is alike for every scoring.
    pub fn bits(self, score: i64) -> f64 {
        (self.lambda * score as f64 - self.k.ln()) / LN_2
    }

    /// How many alignments with this score or more chance would give in the `database`, where this
    /// one is between sequences of these lengths.
    pub fn e_value(self, score: i64, query: usize, subject: usize, database: Database) -> f64 {
        let score = score as f64;
        let [query, subject] = [query, subject].map(|length| length.max(1) as f64);
        let letters = database.letters as f64;
        let area = match self.edges {
            Edges::Mean { entropy } => {
                let lost = ((self.k * query * letters).ln() / entropy).max(0.0);
                let least = 1.0 / self.k;
                (query - lost).max(least) * (letters - database.sequences as f64 * lost).max(least)
            }
            Edges::Spread { mean, variance, covariance } => {
                let at_least = |line: Line| line.at(score).max(2.0 * line.slope / self.lambda);
                let deviation = at_least(variance).sqrt();
                let [(rows, row_chance), (columns, column_chance)] =
                    [query, subject].map(|length| room(length - mean.at(score), deviation));
                let area = rows * columns + at_least(covariance) * row_chance * column_chance;
                area * letters / subject
            }
        };
        self.k * area * (-self.lambda * score).exp()
    }
}

impl Line {
    fn at(self, score: f64) -> f64 {
        self.slope * score + self.intercept
    }
}

/// Of a normal variable: the mean of its positive part, and the chance that it is positive.
fn room(mean: f64, deviation: f64) -> (f64, f64) {
    let z = mean / deviation;
    let chance = libm::erfc(-z / SQRT_2) / 2.0;
    (mean * chance + deviation * (-z * z / 2.0).exp() / TAU.sqrt(), chance)
}

fn digest(matrix: &Matrix) -> Option<u32> {
    let place = |acid: &u8| matrix.letters().iter().position(|letter| letter == acid);
    let places: Vec<_> = AMINO_ACIDS.iter().map(place).collect::<Option<_>>()?;
    let rows = places.iter().map(|&row| &matrix.rows()[row]);
    let scores = rows.flat_map(|row| places.iter().map(|&column| row[column]));
    Some(scores.fold(0u32, |sum, score| sum.wrapping_mul(31).wrapping_add_signed(score)))
}
