//! One bare array or a farm, for `align`.

use std::borrow::Cow;

use super::place::Effort;
use super::records::Targets;
use crate::Result;
use crate::designs::align::{Aligner, Alignment, Detail, Driver, Farm, FarmDriver, Window};
use crate::designs::link::Link;

pub(super) struct Machine<'a> {
    kind: Kind<'a>,
    arrays: u32,
    loading: Effort,
}

enum Kind<'a> {
    Array(Driver<&'a mut dyn Link>),
    /// With each target's window.
    Farm(FarmDriver<&'a mut dyn Link>, Vec<Window>),
}

impl<'a> Machine<'a> {
    pub(super) fn array(aligner: &Aligner, link: &'a mut dyn Link, trace_bytes: usize) -> Self {
        let driver = Driver::over(aligner, link).trace_memory(trace_bytes);
        let loading = Effort { usage: None, load_bytes: 0, cells: 0, pes: aligner.pes() };
        Self { kind: Kind::Array(driver), arrays: 1, loading }
    }

    /// Loads the targets.
    pub(super) fn farm(farm: &Farm, link: &'a mut dyn Link, targets: &Targets) -> Result<Self> {
        let mut driver = FarmDriver::over(farm, link);
        let windows = driver.load(targets.records().map(|target| target.letters.as_bytes()))?;
        let loading = Effort::of_loading(farm, driver.link());
        Ok(Self { kind: Kind::Farm(driver, windows), arrays: farm.arrays(), loading })
    }

    pub(super) fn arrays(&self) -> u32 {
        self.arrays
    }

    /// A job has the number of one of `queries`, and a target's number and letters.
    pub(super) fn align(
        &mut self,
        queries: &[Cow<[u8]>],
        jobs: &[(usize, usize, &[u8])],
        detail: Detail,
        report: &mut dyn FnMut(u64),
    ) -> Result<Vec<Alignment>> {
        Ok(match &mut self.kind {
            Kind::Array(driver) => {
                let pairs = jobs.iter().map(|&(query, _, target)| (&*queries[query], target));
                driver.align_reporting(&Vec::from_iter(pairs), detail, report)?
            }
            Kind::Farm(driver, targets) => {
                driver.forget();
                let stored = queries.iter().map(|letters| driver.store(letters));
                let stored = stored.collect::<Result<Vec<_>, _>>()?;
                let pairs = jobs.iter().map(|&(query, target, _)| (stored[query], targets[target]));
                driver.align(&Vec::from_iter(pairs), detail)?
            }
        })
    }

    pub(super) fn effort(mut self) -> Effort {
        let (usage, cells) = match &mut self.kind {
            Kind::Array(driver) => (driver.transport().usage(), driver.cells()),
            Kind::Farm(driver, _) => (driver.link().usage(), driver.cells()),
        };
        Effort { usage, cells, ..self.loading }
    }
}
