//! A point that no client passes until all have come to it.

mod client;

use gatesmith_dsl::prelude::*;
use gatesmith_sim::{Result, Sim, Tested};
use serde::Serialize;

use super::drive::bits_of;
use super::{Location, MAX_CLIENTS, Placement, SharedMemory, check_clients, mask};
use client::BarrierClient;

const TESTED_ROUNDS: u64 = 6;

/// A barrier that can be used again at once: a client may arrive in the cycle in which it passes.
///
/// On chip, all pass in the cycle after the last arrives. In memory it is a counter and a sense
/// that reverses each round, and clients pass as their polls find it reversed.
#[derive(Debug, Clone, Serialize, clap::Args)]
#[non_exhaustive]
pub struct Barrier {
    /// Where it counts the arrivals
    #[arg(long, value_enum, default_value_t = Location::OnChip)]
    pub kind: Location,
    /// How many clients meet at it
    #[arg(long, default_value_t = 4, value_parser = super::clients())]
    pub clients: u32,
    /// Where its words are, if they are in memory.
    #[command(flatten)]
    #[serde(flatten)]
    pub placement: Placement,
}

/// The ports of a [`Barrier`], with a bit for each client.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct BarrierIo {
    /// The client comes to the barrier. It is ignored while the client waits.
    #[input]
    pub arrive: Sig,
    /// The client came in an earlier cycle, and has not passed.
    pub waiting: Sig,
    /// High for one cycle as the client passes.
    pub pass: Sig,
    /// The memory, for the kind that uses it.
    #[port(prefix = "")]
    pub memory: Option<SharedMemory>,
}

impl Barrier {
    /// A barrier with any words at address 0 of a 32-bit memory.
    pub fn new(kind: Location, clients: u32) -> Self {
        Self { kind, clients, placement: Placement::default() }
    }

    /// The same with its words there.
    pub fn placement(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    /// Returns the clients that were let through and do not know it yet: none.
    #[named]
    fn build_on_chip(&self, m: &Module, io: BarrierIo) -> Sig {
        let arrived = m.reg(io.arrive).reset(0);
        let present = arrived | io.arrive;
        let opened = m.delay(present.all()).reset(0);
        arrived.next(present.all().mux(0, present));
        io.waiting.drive(arrived);
        io.pass.drive(opened.repeat(self.clients));
        lit(0, self.clients)
    }

    /// Returns the clients that were let through and do not know it yet.
    #[named]
    fn build_over_memory(&self, m: &Module, io: BarrierIo, memory: SharedMemory) -> Sig {
        let design = BarrierClient { clients: self.clients };
        let client: Vec<_> = (0..self.clients).map(|_| m.instance(&design)).collect();
        for (client, arrives) in client.iter().zip(io.arrive.chunks(1)) {
            client.arrive.drive(arrives);
        }
        let ports: Vec<_> = client.iter().map(|client| client.memory).collect();
        let knowledge = self.placement.share(m, &ports, memory, design.count_bits());
        io.waiting.drive(mask(&client, |client| client.is_waiting()));
        io.pass.drive(mask(&client, |client| client.pass));
        design.check(m, &client, &knowledge)
    }

    /// Counts how far the arrivals of any client are ahead of the passes of any other.
    #[named]
    fn check(&self, m: &Module, io: BarrierIo, behind: Sig) {
        let number = upto(u64::from(self.clients) - 1);
        let (a, b) = m.any_constant((number, number));
        let of = |client: Sig, clients: Sig| client.select(&clients.chunks(1)).extend(3);
        let lead = m.reg(bits(3)).reset(0);
        lead.next(lead + of(b, io.arrive & !io.waiting) - of(a, io.pass));
        m.assert("no client passes before all have arrived", of(a, io.pass).le(lead));
        let expected = of(b, io.waiting & !behind) + of(a, behind) + of(a, io.pass);
        m.assert("clients are at most a round apart", lead.eq(expected));
        m.cover("a client passes", io.pass.any());
    }
}

impl Design for Barrier {
    type Io = BarrierIo;

    fn io(&self) -> BarrierIo {
        let each = bits(self.clients.min(MAX_CLIENTS));
        let memory = (self.kind == Location::Memory).then(|| self.placement.ports(self.clients));
        BarrierIo { arrive: each, waiting: each, pass: each, memory }
    }

    fn about(&self) -> String {
        format!("A reusable barrier for {} clients.", self.clients)
    }

    fn warnings(&self) -> Vec<String> {
        Vec::from_iter(self.placement.warning(self.kind == Location::Memory))
    }

    fn build(&self, m: &Module, io: BarrierIo) {
        if check_clients(m, self.clients, MAX_CLIENTS) && self.placement.check(m) {
            let behind = match io.memory {
                Some(memory) => self.build_over_memory(m, io, memory),
                None => self.build_on_chip(m, io),
            };
            self.check(m, io, behind);
        }
    }
}

/// How often a client has arrived, and how often it has passed.
#[derive(Clone, Copy, Default)]
struct Progress {
    arrivals: u64,
    passes: u64,
}

/// Checks this cycle's outputs, and has some clients arrive at random.
fn play_cycle(sim: &mut Sim, io: BarrierIo, clients: &mut [Progress]) -> Result<()> {
    let count = clients.len() as u64;
    let pass = sim.peek_wide(io.pass)?;
    let fewest = clients.iter().map(|client| client.arrivals).min();
    let mut waiting = Vec::new();
    let mut arriving = Vec::new();
    for (client, Progress { arrivals, passes }) in (0..).zip(clients) {
        *passes += u64::from(pass.bit(client));
        sim.ensure(Some(*passes) <= fewest, format_args!("client {client} passed early"))?;
        let is_prompt = io.memory.is_some() || Some(*passes) == fewest;
        sim.ensure(is_prompt, format_args!("client {client} did not pass at once"))?;
        if arrivals > passes {
            waiting.push(client);
        }
        // Each round has its own straggler.
        let is_straggler = (client + *passes) % count == 0;
        if sim.random_below(if is_straggler { 24 } else { 2 }) == 0 {
            arriving.push(client);
            *arrivals = *passes + 1;
        }
    }
    sim.expect(io.waiting, bits_of(waiting))?;
    sim.poke(io.arrive, bits_of(arriving))
}

impl Tested for Barrier {
    fn test(&self, sim: &mut Sim, io: BarrierIo) -> Result<()> {
        sim.reset()?;
        let mut memory = io.memory.map(|memory| memory.play(sim, self.placement)).transpose()?;
        let mut clients = vec![Progress::default(); self.clients as usize];
        for round in 1..=TESTED_ROUNDS {
            sim.run_until(format_args!("all to pass in round {round}"), |sim| {
                if let Some(memory) = &mut memory {
                    memory.serve(sim)?;
                }
                play_cycle(sim, io, &mut clients)?;
                Ok(clients.iter().all(|client| client.passes >= round))
            })?;
            sim.step()?;
        }
        Ok(())
    }

    fn testbench_steps(&self) -> Option<u64> {
        Some(crate::TESTBENCH_STEPS)
    }
}
