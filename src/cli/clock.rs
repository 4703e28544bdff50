//! What `--board` and `--clock-mhz` ask a design to be pipelined for.

use crate::Generator;
use crate::designs::dae::{Dae, DaeError};
use crate::synth::{Board, Family};

/// That of the first part that the scripts are written for when no board is named.
const USUAL_FAMILY: Family = Family::Series7;
/// An SoC makes its clock with a PLL where the board's oscillator is slower than this.
const SLOWEST_SOC_MHZ: f64 = 50.0;

/// It is `None` if neither flag is given.
#[derive(Clone, Copy)]
pub(super) struct Clock(Option<(Family, f64)>);

impl Clock {
    pub(super) fn of(board: Option<&Board>, mhz: Option<f64>) -> Self {
        let family = board.map_or(USUAL_FAMILY, Board::family);
        Self(mhz.or(board.map(Board::clock_mhz)).map(|mhz| (family, mhz)))
    }

    pub(super) fn in_soc(board: Option<&Board>, mhz: Option<f64>) -> Self {
        Self::of(board, mhz.or(board.map(|board| board.clock_mhz().max(SLOWEST_SOC_MHZ))))
    }

    pub(super) fn mhz(self) -> Option<f64> {
        self.0.map(|(_, mhz)| mhz)
    }

    pub(super) fn give_to(self, generator: &mut impl Generator) {
        if let Self(Some((family, mhz))) = self {
            generator.set_clock(family, mhz);
        }
    }

    pub(super) fn pipeline(self, design: Dae) -> Result<Dae, DaeError> {
        match self {
            Self(Some((family, mhz))) => design.for_clock(family, mhz),
            Self(None) => Ok(design),
        }
    }
}
