//! The cells' roles. The next configuration loads while this one runs.

use gatesmith_dsl::prelude::*;

use super::instruction::Role;
use crate::alu::Fabric;

#[derive(Bundle, Clone)]
pub(crate) struct RolesIo {
    /// Every cell is an adder again.
    #[input]
    pub clears: Sig,
    /// What has been loaded takes over, and `upcoming` starts to load.
    #[input]
    pub switches: Sig,
    #[input]
    pub upcoming: Vec<Enum<Role>>,
    pub is_loaded: Sig,
    pub active: Vec<Enum<Role>>,
}

pub(crate) struct Roles<'a> {
    pub fabric: &'a Fabric,
}

impl Design for Roles<'_> {
    type Io = RolesIo;

    fn about(&self) -> String {
        "Loads the roles that change, a cell at a time, beside those in use.".to_owned()
    }

    fn io(&self) -> RolesIo {
        let roles = vec![Role::shape(); self.fabric.cells()];
        RolesIo {
            clears: bit(),
            switches: bit(),
            upcoming: roles.clone(),
            is_loaded: bit(),
            active: roles,
        }
    }

    #[named]
    fn build(&self, m: &Module, io: RolesIo) {
        let roles = || Vec::from_iter(io.active.iter().map(|_| m.state(Role::Adder)));
        let wanted = roles();
        let loaded = roles();
        let active = roles();
        let differs = |(wanted, loaded): (&Enum<Role>, &Enum<Role>)| !wanted.equals(*loaded);
        let stale = Vec::from_iter(wanted.iter().zip(&loaded).map(differs)).pack();
        let last_cycle = u64::from(self.fabric.unit_cycles) - 1;
        let timer = m.reg(upto(last_cycle)).reset(0);
        timer.next(stale.any().mux(timer.increment_upto(last_cycle), 0));

        let due = stale.lowest_one();
        for cell in 0..self.fabric.cells() {
            m.when(due.bit(cell as u32) & timer.eq(last_cycle), || loaded[cell].next(wanted[cell]));
            m.when(io.switches, || {
                active[cell].next(loaded[cell]);
                wanted[cell].next(io.upcoming[cell]);
            });
            m.when(io.clears, || {
                wanted[cell].next(Role::Adder);
                loaded[cell].next(Role::Adder);
            });
        }
        io.is_loaded.drive(!stale.any());
        io.active.drive(active);
    }
}
