//! A program as JSON.

use std::path::Path;

use gatesmith_frontend::loops;
use gatesmith_tools::{Fault, read_text_at_most};
use serde::{Deserialize, Serialize};

use super::assemble::Stop;
use super::{CYCLE_BITS, Program, Row, Variable, version1};
use crate::alu::error::Result;
use crate::alu::hardware::instruction::Instruction;
use crate::alu::{AluError, Fabric, Sizes};

pub(super) const VERSION: u32 = 2;
/// More than the longest program's.
const MOST_BYTES: usize = 1 << 29;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Image {
    pub version: u32,
    pub function: String,
    pub sizes: Sizes,
    pub fabric: Fabric,
    pub variables: Vec<Variable>,
    pub result: Option<usize>,
    pub memory_words: u64,
    pub in_dram: bool,
    pub cycles: u64,
    pub stops: Vec<Stop>,
    pub instructions: Vec<Row>,
}

/// The keys that say how to read the rest.
#[derive(Deserialize)]
struct Cover {
    version: u32,
    checksum: Option<u32>,
}

impl Program {
    /// As JSON, for a host of your own to load, or for [`read`](Self::read).
    pub fn image(&self) -> String {
        let mut json = serde_json::json!(self.image);
        json["checksum"] = self.image.checksum().into();
        format!("{json:#}\n")
    }

    /// Reads an [`image`](Self::image). One of version 1 is compiled anew, and keeps its variables
    /// where they were.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(path.as_ref(), &read_text_at_most(path.as_ref(), MOST_BYTES)?)
    }

    /// Like [`read`](Self::read), for text that errors call `path`.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self> {
        let path = path.as_ref();
        let refused = |cause| AluError::from(loops::Error::from(Fault::new(cause).in_file(path)));
        let image = parse(text).map_err(refused)?;
        Ok(Self { image, path: path.to_owned(), origin: None })
    }
}

fn parse(text: &str) -> Result<Image, String> {
    let malformed = |error: serde_json::Error| format!("this is no program image: {error}");
    let Cover { version, checksum } = serde_json::from_str(text).map_err(malformed)?;
    let image: Image = match version {
        1 => version1::migrate(serde_json::from_str(text).map_err(malformed)?)?,
        VERSION => serde_json::from_str(text).map_err(malformed)?,
        _ => {
            Err(format!("this gatesmith reads images of versions 1 and {VERSION}, not {version}"))?
        }
    };
    image.check()?;
    if version == VERSION && checksum != Some(image.checksum()) {
        return Err("its `checksum` is missing or does not match; emit it again".into());
    }
    Ok(image)
}

impl Image {
    /// On another fabric, or with a variable elsewhere, its instructions would give wrong answers.
    fn checksum(&self) -> u32 {
        let bytes = serde_json::to_vec(self).expect("it is plain data");
        crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&bytes)
    }

    /// What a host relies on.
    fn check(&self) -> Result<(), &'static str> {
        let fabric = &self.fabric;
        let capacity = if self.in_dram { Fabric::MOST_WORDS } else { fabric.memory_words };
        let is_inside = |it: &Variable| it.address.saturating_add(it.length) <= self.memory_words;
        let is_scalar =
            |index| self.variables.get(index).is_some_and(|it: &Variable| it.length == 1);
        let each = Instruction::rows(fabric);
        let count = self.instructions.len() / each;
        if self.in_dram && !fabric.has_dram {
            Err("its data is in DRAM, and its fabric has none")
        } else if self.memory_words > u64::from(capacity) || !self.variables.iter().all(is_inside) {
            Err("its variables do not fit its memory")
        } else if !self.result.is_none_or(is_scalar) {
            Err("its result is no scalar among its variables")
        } else if self.cycles >> CYCLE_BITS > 0 {
            Err("it takes more cycles than the fabric counts")
        } else if count * each != self.instructions.len()
            || !(1..=fabric.addressable_instructions() as usize).contains(&count)
        {
            Err("its instructions do not fit its fabric")
        } else {
            Ok(())
        }
    }
}
