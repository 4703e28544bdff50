//! Whether a kernel can run on several compute units, and whether a run's result is then still fixed.

use gatesmith_tools::{Fault, Location};

use super::graph::{Graph, Sharing};
use super::interpret::Schedule;
use super::passes::lock_numbers;
use super::{Kernel, Machine};
use crate::error::{Error, Result};

impl Kernel {
    /// Refuses a kernel whose work cannot be shared out.
    #[doc(hidden)]
    pub fn check_units(&self) -> Result<()> {
        let refuse = |place: &Location, cause: &str| {
            let cause = format!("`.units` must be 1 for `{}`, {cause}", self.name);
            Err(Error::at(place.clone(), cause))
        };
        for (is_so, cause) in [
            (self.dimensions() == 0, "which is a single task"),
            (self.returns.is_some(), "which returns a result"),
            (self.keeps_state(), "which changes a global or `static` variable"),
            (
                self.range.cooperate && self.range.group.is_none(),
                "whose work-items are all one group unless `.local` is given",
            ),
        ] {
            if is_so {
                return refuse(&self.place, cause);
            }
        }
        for site in self.lowered.accesses().into_iter().map(|access| self.lowered.site(access)) {
            if site.sharing == Some(Sharing::Fetch(None)) {
                let cause = "since this atomic operation is not one of OpenCL's on 32 bits";
                return refuse(&site.place, cause);
            }
            if site.sharing.is_some() && site.memories().next().is_some() {
                let cause = "since this access may go to a shared buffer or to an array";
                return refuse(&site.place, cause);
            }
        }
        match lock_numbers(&self.lowered).into_iter().find(|(_, numbers)| numbers.is_none()) {
            Some((lock, _)) => refuse(
                &self.lowered.site(lock).place,
                "since this lock's number is not plainly one of at most 64, as `n & 63` would be",
            ),
            None => Ok(()),
        }
    }

    /// The first plain access of a run that meets another unit's, where one changes the element.
    #[doc(hidden)]
    pub fn race(&self, graph: &Graph, machine: &Machine, iterations: u64) -> Option<Fault> {
        if graph.units < 2 {
            return None;
        }
        let ending = self.run(graph, &mut machine.clone(), iterations, Schedule::Watched);
        let site = graph.site(ending.race?);
        let names: Vec<_> = site.buffers().map(|it| &self.parameters[it].name[..]).collect();
        Some(site.place.clone().fault(format!(
            "two units touch one element of `{}` and one changes it, so the result would be left \
             to chance; that takes an atomic operation, a lock, a `mem_fence` or a single unit",
            names.join("|")
        )))
    }

    /// Whether a run may end otherwise if its units go at other speeds. It tries two orders.
    #[doc(hidden)]
    pub fn depends_on_units(&self, graph: &Graph, machine: &Machine, iterations: u64) -> bool {
        let memory_after = |schedule| {
            let mut machine = machine.clone();
            self.run(graph, &mut machine, iterations, schedule).result.map(|_| machine.memory)
        };
        let shares = !graph.shared().is_empty();
        self.race(graph, machine, iterations).is_some()
            || shares && memory_after(Schedule::InOrder) != memory_after(Schedule::Reversed)
    }
}
