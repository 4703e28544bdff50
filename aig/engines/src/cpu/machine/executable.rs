//! Machine code in memory from which it can run.
#![allow(unsafe_code)]

use memmap2::{Mmap, MmapMut};

use super::assembler::{Function, Unit};
use crate::Vectors;

pub(crate) struct Executable {
    memory: Mmap,
    lanes: usize,
    slots: usize,
}

impl Executable {
    /// There is none if this processor lacks the instructions, or the system refuses the memory.
    pub(super) fn new(function: Function) -> Option<Self> {
        let Function { bytes, unit, lanes, slots } = function;
        let needed = if unit == Unit::Avx2 { Vectors::Avx2 } else { Vectors::Avx512 };
        if !Vectors::available().contains(&needed) {
            return None;
        }
        let mut memory = MmapMut::map_anon(bytes.len()).ok()?;
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        memory.copy_from_slice(&bytes);
        Some(Self { memory: memory.make_exec().ok()?, lanes, slots })
    }

    pub(crate) fn run<const LANES: usize>(&self, values: &mut [[u32; LANES]]) {
        #[cfg(target_arch = "x86_64")]
        type Entry = unsafe extern "sysv64" fn(*mut u32);
        // Elsewhere `new` gives nothing to run.
        #[cfg(not(target_arch = "x86_64"))]
        type Entry = unsafe extern "C" fn(*mut u32);

        assert!(self.lanes == LANES && values.len() >= self.slots);
        // SAFETY: the memory holds a whole function of this convention, which changes only registers
        // that a caller saves. The processor has its instructions, and the assembler has counted
        // every slot that it names.
        unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(self.memory.as_ptr());
            entry(values.as_mut_ptr().cast());
        }
    }
}
