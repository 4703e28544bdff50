//! Waveforms as text, in the value change dump of IEEE 1364.

use std::io::{self, Write};

use gatesmith_tools::WholeFile;
use vcd::{IdCode, TimescaleUnit, Value, VarType};

use super::Canvas;
use super::variables::{Declaration, Variable};

struct Vcd {
    file: WholeFile,
    /// What is not yet in `file`.
    writer: vcd::Writer<Vec<u8>>,
    variables: Vec<(Variable, IdCode)>,
}

/// `tick` is in picoseconds.
pub(super) fn create(
    file: WholeFile,
    declarations: Vec<Declaration>,
    tick: u64,
) -> io::Result<Box<dyn Canvas>> {
    let mut writer = vcd::Writer::new(Vec::new());
    let mut variables = Vec::new();
    writer.timescale(tick as u32, TimescaleUnit::PS)?;
    for declaration in declarations {
        match declaration {
            Declaration::Enter(name) => writer.add_module(&name)?,
            Declaration::Leave => writer.upscope()?,
            Declaration::Variable(variable) => {
                let code = match variable.variants {
                    Some(_) => writer.add_var(VarType::String, 1, &variable.name, None)?,
                    None => writer.add_wire(variable.width, &variable.name)?,
                };
                variables.push((variable, code));
            }
        }
    }
    writer.enddefinitions()?;
    Ok(Box::new(Vcd { file, writer, variables }))
}

impl Canvas for Vcd {
    fn move_to(&mut self, ticks: u64) -> io::Result<()> {
        self.file.write_all(self.writer.writer())?;
        self.writer.writer().clear();
        self.writer.timestamp(ticks)
    }

    fn change(&mut self, variable: usize, value: &[u64]) -> io::Result<()> {
        let (variable, code) = &self.variables[variable];
        let mut bits = variable.bits(value).map(|bit| bit.map_or(Value::X, Value::from));
        match variable.text(value) {
            Some(text) => self.writer.change_string(*code, &text),
            None if variable.width == 1 => {
                bits.try_for_each(|bit| self.writer.change_scalar(*code, bit))
            }
            None => self.writer.change_vector(*code, bits),
        }
    }

    fn finish(mut self: Box<Self>) -> io::Result<WholeFile> {
        self.file.write_all(self.writer.writer())?;
        Ok(self.file)
    }
}
