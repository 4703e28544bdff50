//! The dispatcher, and what the arrays share.
//!
//! ```text
//!             ┌─ worker ─────────────────────────────────────────┐
//! job ─▶ in ─▶│ tiler ─▶ readers ─▶ array ─▶ directions ─▶ walker │─▶ result, cigar
//!       turn  └───▲─────────┬────────────────────────────────┬───┘
//!                 └─────────┼────── where the walk stopped ──┘
//!                           └─▶ m_axi
//! ```

mod ports;
mod reader;
mod walker;
mod worker;

use gatesmith_dsl::prelude::*;

pub(super) use ports::Streams;
pub use ports::{FarmIo, FarmJob, Report, Run};

use super::Farm;
use crate::memory::{AxiManager, Interconnect, Port, Tailoring};
use crate::stream::StreamExt;
use worker::Worker;

const MOST_BURSTS_UNDER_WAY: u32 = 64;

impl Design for Farm {
    type Io = FarmIo;

    fn name(&self) -> String {
        "aligner_farm".to_owned()
    }

    fn about(&self) -> String {
        let Self { arrays, tile, .. } = self;
        format!(
            "{arrays} of the arrays below, with tiles of {tile} letters. In memory a letter takes \
             {} bits, the first in a byte's low ones.\n{}",
            self.slot_bits(),
            self.aligner.about()
        )
    }

    fn warnings(&self) -> Vec<String> {
        self.aligner.warnings()
    }

    fn io(&self) -> FarmIo {
        FarmIo::shape(self)
    }

    #[named]
    fn build(&self, m: &Module, io: FarmIo) {
        // Each worker in turn is offered the next job for a cycle.
        let last_array = u64::from(self.arrays) - 1;
        let turn = m.reg(upto(last_array)).reset(0);
        turn.next(turn.increment_upto(last_array));
        let mut is_taken = lit(0, 1);
        let mut readers = Vec::new();
        let mut reports = Vec::new();
        let mut runs = Vec::new();
        for index in 0..self.arrays {
            let worker = m.instance(&Worker { farm: self });
            worker.number.drive(index);
            worker.job.data.drive(io.job.data);
            worker.job.valid.drive(io.job.valid & turn.eq(index));
            is_taken |= worker.job.ready & turn.eq(index);
            readers.extend([worker.query, worker.target]);
            reports.push(worker.result);
            runs.extend(worker.cigar);
        }
        io.job.ready.drive(is_taken);

        let result = Stream::merge(m, &reports).stage();
        result.feed(io.result);
        io.result.assert_rules("result");
        if let Some(port) = io.cigar {
            let cigar = Stream::merge(m, &runs).stage();
            cigar.feed(port);
            port.assert_rules("cigar");
        }
        self.reach_memory(m, io, Interconnect::join(m, &readers));
    }
}

impl Farm {
    #[named]
    fn reach_memory(&self, m: &Module, io: FarmIo, readers: Port) {
        let tailoring = Tailoring { keeps_to_pages: true, is_unordered: true, is_pipelined: false };
        let bursts = (8 * self.arrays).next_power_of_two().min(MOST_BURSTS_UNDER_WAY);
        let manager =
            m.instance(&AxiManager::new(readers.shape()).in_flight(bursts).tailored(tailoring));
        io.memory.drive(manager.axi);
        let request = readers.request.skid();
        request.feed(manager.client.request);

        // No result may come of letters that were not read, so an error stops the farm.
        let response = manager.client.response;
        let fails = response.valid & response.data.error;
        let has_failed = m.reg(bit()).reset(0);
        has_failed.next(has_failed | fails);
        m.assume("the memory holds every window", !fails);
        response.filter(|response| !response.error & !has_failed).feed(readers.response);
    }
}
