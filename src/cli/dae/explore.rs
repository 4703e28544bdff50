//! The search of `gatesmith dae tune` over lanes, units and clocks.

use gatesmith_tools::Scratch;
use serde::Serialize;

use super::report::Build;
use crate::cli::output::rounded;
use crate::cli::sweep::Axis;
use crate::designs::dae::{Dae, Launch, Testbed};
use crate::dsl::elaborate;
use crate::kernel::Kernel;
use crate::synth::{Flow, Report};
use crate::{Error, Project, Result};

const MOST_POINTS: usize = 256;

#[derive(clap::Args)]
pub(super) struct Exploration {
    /// Try these lanes, units or clock-mhz first, and tune the combination that takes least time
    #[arg(long, value_name = "NAME=A,B,...")]
    set: Vec<Axis>,
    /// Place and route each on --board, and time it at the clock that it reaches; this takes minutes
    #[arg(long, requires = "board", requires = "set")]
    route: bool,
}

#[derive(Default, Serialize)]
pub(super) struct Point {
    lanes: u32,
    units: u32,
    clock_mhz: f64,
    cycles: Option<u64>,
    /// These two are known only if it was routed.
    fmax_mhz: Option<f64>,
    logic: Option<u64>,
    microseconds: Option<f64>,
    error: Option<String>,
    #[serde(skip)]
    design: Option<Dae>,
}

impl Exploration {
    /// Every combination, the fastest first, and that one's hardware.
    pub(super) fn run(
        &self,
        build: &Build,
        kernel: &Kernel,
        launch: &Launch,
        testbed: &Testbed,
    ) -> Result<(Vec<Point>, Dae)> {
        if self.set.is_empty() {
            return Ok((Vec::new(), build.design(kernel)?));
        }
        let mut points = Vec::new();
        for build in self.builds(build)? {
            let (lanes, units) = build.shape.counts();
            let clock_mhz = build.clock()?.mhz().ok_or_else(|| {
                Error::input("--set ranks by time, and so needs a --board or a --clock-mhz")
            })?;
            let mut point = Point { lanes, units, clock_mhz, ..Point::default() };
            let measured = self.measure(&mut point, &build, kernel, launch, testbed);
            point.error = measured.err().map(|error| error.to_string());
            points.push(point);
        }
        let time = |point: &Point| point.microseconds.unwrap_or(f64::INFINITY);
        points.sort_by(|a, b| time(a).total_cmp(&time(b)));
        let fastest = points[0].design.take();
        let cause = || points[0].error.clone().unwrap_or_default();
        let fastest = fastest.ok_or_else(|| Error::input(cause()))?;
        Ok((points, fastest))
    }

    fn builds(&self, given: &Build) -> Result<Vec<Build>> {
        let mut builds = vec![given.clone()];
        for (index, Axis { name, values }) in self.set.iter().enumerate() {
            if self.set[..index].iter().any(|earlier| earlier.name == *name) {
                return Err(Error::input(format!("--set names {name} twice")));
            }
            if builds.len() * values.len() > MOST_POINTS {
                return Err(Error::input(format!("--set gives over {MOST_POINTS} combinations")));
            }
            let wider =
                builds.iter().flat_map(|build| values.iter().map(|it| build.with(name, it)));
            builds = wider.collect::<Result<_>>()?;
        }
        Ok(builds)
    }

    fn measure(
        &self,
        point: &mut Point,
        build: &Build,
        kernel: &Kernel,
        launch: &Launch,
        testbed: &Testbed,
    ) -> Result<()> {
        let design = build.design(kernel)?;
        let cycles = testbed.run(&design, launch)?.cycles;
        point.cycles = Some(cycles);
        if let Some(board) = build.board()?.filter(|_| self.route) {
            let project =
                Project::new(&elaborate(&design)?).board(board).clock_mhz(point.clock_mhz);
            let Report { fmax_mhz, logic, .. } =
                project.synthesize(Scratch::new()?.path(), Flow::Open)?;
            let unrouted = || Error::input("no open tool routes this board");
            (point.fmax_mhz, point.logic) = (Some(fmax_mhz.ok_or_else(unrouted)?), logic);
        }
        let mhz = point.fmax_mhz.unwrap_or(point.clock_mhz);
        point.microseconds = Some(rounded(3, cycles as f64 / mhz));
        point.design = Some(design);
        Ok(())
    }
}
