//! Machine code and the memory that it works on. All of the compiler's `unsafe` is here.
#![allow(unsafe_code)]

use cranelift_codegen::ir::{AbiParam, types};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use gatesmith_dsl::BigUint;
use gatesmith_dsl::netlist::BinaryOp;

use super::Refusal;
use super::emit::{Surroundings, emit};
use super::lower::RamShape;
use super::program::{AtHand, Routine};
use super::schedule::Step;
use crate::words;

type Function = unsafe extern "C" fn(state: *mut u8);

/// The addresses of the RAMs lie just below the state, the first highest.
pub(super) fn ram_table_offset(ram: u32) -> i32 {
    -8 * (ram as i32 + 1)
}

pub(super) struct Code {
    /// It owns the functions' memory, until this is dropped.
    module: Option<JITModule>,
    functions: Vec<Function>,
    /// The RAM table, then from `start` on the state.
    bytes: Vec<u8>,
    start: usize,
    shapes: Vec<RamShape>,
    rams: Vec<Vec<u64>>,
}

impl Code {
    /// It gives up between two functions unless it `is_wanted`.
    pub(super) fn new(
        functions: &[Vec<Step>],
        around: Surroundings,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Self, Refusal> {
        let bytes = vec![0; 8 * around.rams.len() + 64 + around.size as usize];
        let table_end = bytes.as_ptr().addr() + 8 * around.rams.len();
        let mut code = Self {
            module: None,
            functions: Vec::new(),
            start: table_end.next_multiple_of(64) - bytes.as_ptr().addr(),
            bytes,
            shapes: around.rams.to_vec(),
            rams: Vec::new(),
        };
        let module = code.module.insert(module_for_this_processor()?);
        let mut context = module.make_context();
        let mut at_hand = AtHand::new(around.graph);
        let mut ids = Vec::new();
        for steps in functions {
            if !is_wanted() {
                return Err("the simulation has ended".into());
            }
            context.func.signature.params.push(AbiParam::new(types::I64));
            emit(&mut context.func, steps, around, &mut at_hand);
            let id = module.declare_anonymous_function(&context.func.signature)?;
            module.define_function(id, &mut context)?;
            module.clear_context(&mut context);
            ids.push(id);
        }
        module.finalize_definitions()?;
        for id in ids {
            let address = module.get_finalized_function(id);
            // SAFETY: it was compiled just above, with one pointer as its parameter and this
            // platform's C convention.
            code.functions.push(unsafe { std::mem::transmute::<*const u8, Function>(address) });
        }
        Ok(code)
    }

    /// Nothing can run before it has these.
    pub(super) fn give_rams(&mut self, mut rams: Vec<Vec<u64>>) {
        let sizes = self.shapes.iter().map(|shape| shape.depth as usize * shape.columns as usize);
        assert!(sizes.eq(rams.iter().map(Vec::len)), "the RAMs are those that it was compiled for");
        for (index, ram) in (0..).zip(&mut rams) {
            let entry = self.start - ram_table_offset(index).unsigned_abs() as usize;
            let address = ram.as_mut_ptr().expose_provenance() as u64;
            self.bytes[entry..entry + 8].copy_from_slice(&address.to_ne_bytes());
        }
        self.rams = rams;
    }

    pub(super) fn take_rams(&mut self) -> Vec<Vec<u64>> {
        std::mem::take(&mut self.rams)
    }

    #[inline]
    pub(super) fn state(&mut self) -> &mut [u8] {
        &mut self.bytes[self.start..]
    }

    #[inline]
    pub(super) fn run(&mut self, routine: &Routine) {
        assert_eq!(self.rams.len(), self.shapes.len(), "it has its RAMs");
        let state = self.bytes.as_mut_ptr().wrapping_add(self.start);
        for function in &self.functions[routine.clone()] {
            // SAFETY: the module lives as long as `self`. `emit` checks that each cell is within the
            // state, and holds each address within its RAM, whose size `give_rams` has checked.
            unsafe { function(state) }
        }
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: only `run` calls the functions, and it cannot be running now.
            unsafe { module.free_memory() }
        }
    }
}

fn module_for_this_processor() -> Result<JITModule, Refusal> {
    let mut flags = settings::builder();
    // The graph is already simple, and in the order that we want.
    flags.set("opt_level", "none")?;
    flags.set("enable_verifier", "false")?;
    flags.set("unwind_info", "false")?;
    let isa = cranelift_native::builder()?.finish(settings::Flags::new(flags))?;
    if isa.pointer_type() != types::I64 {
        return Err("it needs a 64-bit processor".into());
    }
    Ok(JITModule::new(JITBuilder::with_isa(isa, default_libcall_names())))
}

/// The address of a function that does a [`Call`](super::graph::Call), given its scratch and width.
pub(super) fn wide_operator(op: BinaryOp) -> usize {
    const OPS: [BinaryOp; 3] = [BinaryOp::Mul, BinaryOp::Div, BinaryOp::Rem];

    unsafe extern "C" fn apply<const OP: usize>(scratch: *mut u8, width: u64) {
        let bytes = 8 * words::count(width as u32);
        // SAFETY: `emit` checks that the state has room here for three such values, and nothing else
        // uses the state while compiled code runs.
        let scratch = unsafe { std::slice::from_raw_parts_mut(scratch, 3 * bytes) };
        let (operands, result) = scratch.split_at_mut(2 * bytes);
        let a = BigUint::from_bytes_le(&operands[..bytes]);
        let b = BigUint::from_bytes_le(&operands[bytes..]);
        let digits = OPS[OP].apply(&a, &b, width as u32).to_bytes_le();
        result.fill(0);
        result[..digits.len()].copy_from_slice(&digits);
    }

    let function: unsafe extern "C" fn(*mut u8, u64) = match op {
        BinaryOp::Mul | BinaryOp::SignedMul => apply::<0>,
        BinaryOp::Div => apply::<1>,
        BinaryOp::Rem => apply::<2>,
        _ => unreachable!("the others are written out"),
    };
    function as usize
}
