//! Gives the `native` engine logic in place of external Verilog.

use std::sync::Arc;

use gatesmith_dsl::VerilogError;
use gatesmith_dsl::internal::{Opaque, see_into};
use gatesmith_dsl::netlist::Netlist;

use crate::{Engine, Result, SimError};

/// The netlist that `engine` runs. The others read the Verilog themselves.
pub(crate) fn netlist_for(engine: Engine, netlist: &Arc<Netlist>) -> Result<Arc<Netlist>> {
    if engine != Engine::Native {
        return Ok(Arc::clone(netlist));
    }
    see_into(netlist).map_err(|Opaque { module, cause, is_mistake }| match cause {
        VerilogError::File(error) => error.into(),
        _ if is_mistake => SimError::External(cause.to_string()),
        _ => SimError::Misuse(format!(
            "the native engine cannot run the external module `{module}`, so use Verilator or \
             Icarus: {cause}"
        )),
    })
}
