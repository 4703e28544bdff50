//! What is wrong with a design.

use std::collections::BTreeSet;
use std::fmt;
use std::panic::Location;
use std::sync::{Mutex, PoisonError};

use crate::netlist::Site;

/// One mistake, at a line of the designer's source.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Problem {
    pub(crate) site: Site,
    pub(crate) message: String,
}

impl Problem {
    /// The file, line and column.
    pub fn location(&self) -> &'static Location<'static> {
        self.site
    }

    /// What is wrong there.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// Prints a warning, unless this process has: a program may build one design many times.
pub(crate) fn warn_once(warning: impl fmt::Display) {
    static PRINTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if PRINTED.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.to_string()) {
        gatesmith_tools::note(format_args!("warning: {warning}"));
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.site, self.message)
    }
}

/// Every mistake found in a design, in source order.
#[derive(Clone)]
pub struct DesignError {
    problems: Vec<Problem>,
}

impl DesignError {
    /// How many problems are printed.
    const SHOWN: usize = 50;

    pub(crate) fn new(problems: impl IntoIterator<Item = Problem>) -> Self {
        let mut problems: Vec<_> = problems.into_iter().collect();
        problems.sort_by_key(|problem| problem.site);
        Self { problems }
    }

    /// The mistakes; there is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

impl fmt::Display for DesignError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let [only] = &self.problems[..] {
            return write!(f, "{only}");
        }
        write!(f, "{} problems in the design:", self.problems.len())?;
        for problem in self.problems.iter().take(Self::SHOWN) {
            write!(f, "\n  {problem}")?;
        }
        match self.problems.len().saturating_sub(Self::SHOWN) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}

// `unwrap` and a `main` that returns the error both print this.
impl fmt::Debug for DesignError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for DesignError {}
