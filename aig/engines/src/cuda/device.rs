//! The driver, which is loaded at run time.
#![allow(unsafe_code)]

use std::sync::Arc;

use cudarc::driver::sys::{CUdevice_attribute as Attribute, CUfunction_attribute};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaModule, CudaSlice, CudaStream, DeviceRepr, DriverError,
    LaunchArgs, LaunchConfig, ValidAsZeroBits,
};
use cudarc::nvrtc::Ptx;
use gatesmith_sim::{Result, SimError};

use super::compile::{Compiler, SOURCE, Version};
use super::tile::Gpu;

/// A struct of a kernel's that has only 64-bit fields.
#[repr(C)]
pub(crate) struct Fields<const N: usize>(pub [u64; N]);

// SAFETY: it is plain integers with no padding.
unsafe impl<const N: usize> DeviceRepr for Fields<N> {}

pub(crate) fn failed(error: DriverError) -> SimError {
    let cause =
        error.error_string().map_or("an unknown error".into(), |text| text.to_string_lossy());
    SimError::Device(format!("CUDA failed: {cause}"))
}

#[derive(Debug)]
pub(crate) struct Device {
    pub name: String,
    pub gpu: Gpu,
    pub cache_bytes: usize,
    pub stream: Arc<CudaStream>,
    pub compiler: Compiler,
    module: Arc<CudaModule>,
}

fn load(
    context: &Arc<CudaContext>,
    compiler: &Compiler,
    source: &str,
    options: &[&str],
) -> Result<Arc<CudaModule>> {
    let cubin = compiler.cubin(source, options, context.compute_capability().map_err(failed)?)?;
    context.load_module(Ptx::from_binary(cubin)).map_err(|error| {
        let Version { major, minor } = compiler.version;
        SimError::Device(format!(
            "{}; NVRTC {major}.{minor} needs a driver for CUDA {major} or later",
            failed(error)
        ))
    })
}

pub(crate) fn grid(blocks: usize, threads: usize, shared_bytes: usize) -> LaunchConfig {
    LaunchConfig {
        grid_dim: (blocks as u32, 1, 1),
        block_dim: (threads as u32, 1, 1),
        shared_mem_bytes: shared_bytes as u32,
    }
}

impl Device {
    pub(crate) fn open() -> Result<Self> {
        let missing =
            |what: &str| Err(SimError::Device(format!("{what}; the cpu engine needs no GPU")));
        // SAFETY: this only tries to load NVIDIA's library. Without it, any other call panics.
        if !unsafe { cudarc::driver::sys::is_culib_present() } {
            return missing("no GPU: NVIDIA's driver, libcuda, was not found");
        }
        let context = match CudaContext::new(0) {
            Ok(context) => context,
            Err(error) => return missing(&format!("no GPU: {}", failed(error))),
        };
        let compiler = Compiler::find()?;
        let module = load(&context, &compiler, SOURCE, &[])?;
        let count = |attribute| context.attribute(attribute).map(|n| n as usize).map_err(failed);
        let gpu = Gpu {
            multiprocessors: count(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            shared_bytes: count(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
        };
        let cache_bytes = count(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?;
        let name = context.name().map_err(failed)?;
        Ok(Self { name, gpu, cache_bytes, stream: context.default_stream(), compiler, module })
    }

    pub(crate) fn kernel(&self, name: &str) -> Result<CudaFunction> {
        self.kernel_of(&self.module, name)
    }

    /// The kernel `name` of a source of its own.
    pub(crate) fn compile(
        &self,
        source: &str,
        options: &[&str],
        name: &str,
    ) -> Result<CudaFunction> {
        self.kernel_of(&load(self.stream.context(), &self.compiler, source, options)?, name)
    }

    fn kernel_of(&self, module: &Arc<CudaModule>, name: &str) -> Result<CudaFunction> {
        let kernel = module.load_function(name).map_err(failed)?;
        let limit = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        kernel.set_attribute(limit, self.gpu.shared_bytes as i32).map_err(failed)?;
        Ok(kernel)
    }

    pub(crate) fn free_bytes(&self) -> Result<usize> {
        Ok(self.stream.context().mem_get_info().map_err(failed)?.0)
    }

    /// Waits for all that has been started.
    pub(crate) fn wait(&self) -> Result<()> {
        self.stream.synchronize().map_err(failed)
    }

    /// The driver allocates nothing empty.
    pub(crate) fn zeros<T: DeviceRepr + ValidAsZeroBits>(
        &self,
        count: usize,
    ) -> Result<CudaSlice<T>> {
        self.stream.alloc_zeros(count.max(1)).map_err(failed)
    }

    pub(crate) fn upload<T: DeviceRepr + ValidAsZeroBits>(
        &self,
        items: &[T],
    ) -> Result<CudaSlice<T>> {
        if items.is_empty() { self.zeros(1) } else { self.stream.clone_htod(items).map_err(failed) }
    }

    pub(crate) fn download<T: DeviceRepr>(&self, items: &CudaSlice<T>) -> Result<Vec<T>> {
        self.stream.clone_dtoh(items).map_err(failed)
    }

    /// Runs a kernel to its end, and returns the seconds that it took. All of its blocks are
    /// resident at once.
    ///
    /// # Safety
    /// The arguments must be those that the kernel declares, and large enough for its plan.
    pub(crate) unsafe fn run(
        &self,
        arguments: &mut LaunchArgs,
        [blocks, threads, shared_bytes]: [usize; 3],
    ) -> Result<f64> {
        self.wait()?;
        let start = std::time::Instant::now();
        // SAFETY: the caller's promise.
        unsafe { arguments.launch_cooperative(grid(blocks, threads, shared_bytes)) }
            .map_err(failed)?;
        self.wait()?;
        Ok(start.elapsed().as_secs_f64())
    }
}
