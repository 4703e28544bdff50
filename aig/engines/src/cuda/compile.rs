//! Has NVRTC compile the kernels to one GPU's machine code, a CUBIN.
//!
//! PTX would leave the last step to the driver, which refuses that of a newer toolkit.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};

use cudarc::nvrtc::result::{self, NvrtcError};
use cudarc::nvrtc::sys;
use gatesmith_sim::{Result, SimError};

use super::cache::cached_cubin;

/// The kernels that serve any circuit.
pub(crate) const SOURCE: &str = concat!(
    include_str!("random.cuh"),
    include_str!("slice.cuh"),
    include_str!("slice.cu"),
    include_str!("steps.cu"),
    include_str!("spans.cu"),
    include_str!("clusters.cu")
);
/// The first version that gives a CUBIN.
const OLDEST: Version = Version { major: 11, minor: 1 };

#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) struct Version {
    pub major: i32,
    pub minor: i32,
}

/// NVRTC, once its library is known to be there.
#[derive(Debug)]
pub(crate) struct Compiler {
    pub version: Version,
}

fn failed(error: NvrtcError) -> SimError {
    SimError::Device(format!("NVRTC failed: {:?}", error.0))
}

impl Compiler {
    pub(crate) fn find() -> Result<Self> {
        let missing = |what: &str| {
            Err(SimError::Device(format!(
                "{what}: install the package cuda-nvrtc, or add its folder to LD_LIBRARY_PATH; \
                 the cpu engine needs no GPU"
            )))
        };
        // SAFETY: this only tries to load NVIDIA's library. Without it, any other call panics.
        if !unsafe { sys::is_culib_present() } {
            return missing("libnvrtc was not found");
        }
        let mut version = Version::default();
        // SAFETY: it writes one integer through each pointer.
        unsafe { sys::nvrtcVersion(&mut version.major, &mut version.minor) }
            .result()
            .map_err(failed)?;
        if version < OLDEST {
            return missing(&format!("libnvrtc is older than {}.{}", OLDEST.major, OLDEST.minor));
        }
        Ok(Self { version })
    }

    /// The kernels of `source`, for a GPU of this compute capability.
    pub(crate) fn cubin(
        &self,
        source: &str,
        options: &[&str],
        capability: (i32, i32),
    ) -> Result<Vec<u8>> {
        let recipe = format!("{:?} with {options:?} for {capability:?}", self.version);
        cached_cubin(None, &recipe, source, || self.compile(source, options, capability))
    }

    fn compile(
        &self,
        source: &str,
        options: &[&str],
        (major, minor): (i32, i32),
    ) -> Result<Vec<u8>> {
        let source = CString::new(source).expect("the source is text");
        let program = Program { handle: result::create_program(&source, None).map_err(failed)? };
        let architecture = format!("--gpu-architecture=sm_{major}{minor}");
        let options = [options, &[&architecture]].concat();
        // SAFETY: the program is alive, and `source` outlives it.
        if unsafe { result::compile_program(program.handle, &options) }.is_err() {
            return Err(SimError::Device(format!(
                "NVRTC {}.{} failed for this GPU, an sm_{major}{minor}: {}",
                self.version.major,
                self.version.minor,
                program.log()?.trim()
            )));
        }
        program.cubin()
    }
}

struct Program {
    handle: sys::nvrtcProgram,
}

impl Program {
    fn log(&self) -> Result<String> {
        // SAFETY: the program is alive.
        let log = unsafe { result::get_program_log(self.handle) }.map_err(failed)?;
        let log = CStr::from_bytes_until_nul(bytemuck::cast_slice(&log)).unwrap_or_default();
        Ok(log.to_string_lossy().into_owned())
    }

    fn cubin(&self) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the program is alive.
        unsafe { sys::nvrtcGetCUBINSize(self.handle, &mut size) }.result().map_err(failed)?;
        let mut cubin = vec![0u8; size];
        // SAFETY: the buffer has the size that NVRTC asked for.
        unsafe { sys::nvrtcGetCUBIN(self.handle, cubin.as_mut_ptr().cast()) }
            .result()
            .map_err(failed)?;
        Ok(cubin)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: this is its only owner.
        let _ = unsafe { result::destroy_program(self.handle) };
    }
}
