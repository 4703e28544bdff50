//! Writes a piece as CUDA: its lines as one block of PTX, which spares NVRTC its slow front end.

use std::collections::{HashMap, VecDeque};
use std::fmt::Write;

use super::{Line, Pieces, Place, Register};
use crate::cuda::wave::TILE;

const FRAME: &str =
    concat!(include_str!("../random.cuh"), include_str!("../slice.cuh"), include_str!("piece.cu"));
/// How many loads from global memory a thread has under way.
const AHEAD: usize = 48;

impl Pieces {
    /// The most nodes in a network. PTX has 32 signed bits for the offset of a word.
    pub(crate) const LARGEST: usize = i32::MAX as usize / (4 * TILE);

    /// The kernel `piece`.
    pub fn source(&self, piece: usize) -> String {
        let mut source = format!(
            "#define THREADS {}\n#define NEAR_LATCHES {}\n#define FAR {}\n#define LINES",
            self.shape.threads, self.shape.near_latches, self.far
        );
        for line in self.ptx(piece).lines() {
            let _ = write!(source, " \\\n\"{line}\\n\"");
        }
        source + "\n" + FRAME
    }

    /// An instruction a line. `%0` to `%6` are the operands of the `asm` in `piece.cu`.
    fn ptx(&self, piece: usize) -> String {
        let lines = &self.pieces[piece];
        let mut ptx = Ptx { text: String::new(), threads: self.shape.threads };
        let registers = lines.iter().filter_map(result).max().unwrap_or(0) + 1;
        ptx.add(format_args!(".reg .b32 v<{registers}>, low, high, x, y"));
        ptx.add(format_args!("mov.b32 v0, 0"));
        hoisted(lines).for_each(|line| ptx.line(line));
        ptx.text
    }
}

fn result(line: &Line) -> Option<Register> {
    match *line {
        Line::Gate { result, .. } | Line::Load { result, .. } | Line::Draw { result, .. } => {
            Some(result)
        }
        Line::Store { .. } | Line::Add { .. } => None,
    }
}

/// Starts each load from global memory [`AHEAD`] such loads early, but after the store it reads.
fn hoisted(lines: &[Line]) -> impl Iterator<Item = Line> {
    let mut stored = HashMap::new();
    let mut loads = VecDeque::from([0; AHEAD]);
    let mut timed = Vec::new();
    for (time, &line) in (1..).zip(lines) {
        let mut start = time;
        match line {
            Line::Store { to, .. } => _ = stored.insert(to, time),
            Line::Load { from: from @ (Place::Far(_) | Place::State(_)), .. } => {
                loads.push_back(time);
                start = loads.pop_front().unwrap_or(time).max(*stored.get(&from).unwrap_or(&0));
            }
            _ => {}
        }
        timed.push((start, line));
    }
    timed.sort_by_key(|&(start, _)| start);
    timed.into_iter().map(|(_, line)| line)
}

struct Ptx {
    text: String,
    threads: usize,
}

impl Ptx {
    fn add(&mut self, instruction: std::fmt::Arguments) {
        let _ = writeln!(self.text, "{instruction};");
    }

    fn line(&mut self, line: Line) {
        match line {
            // The first operand of `lop3` is the highest bit of the row's number.
            Line::Gate { result, operands: [a, b, c], table } => {
                self.add(format_args!("lop3.b32 v{result}, v{c}, v{b}, v{a}, {}", table.0));
            }
            Line::Load { result, from } => {
                let (space, address) = self.address(from);
                self.add(format_args!("ld.{space}.b32 v{result}, {address}"));
            }
            Line::Store { value, to } => {
                let (space, address) = self.address(to);
                self.add(format_args!("st.{space}.b32 {address}, v{value}"));
            }
            Line::Draw { result, signal } => {
                self.mix(signal);
                self.add(format_args!("xor.b32 v{result}, x, y"));
            }
            Line::Add { value, signal } => {
                self.mix(signal);
                self.add(format_args!("lop3.b32 x, x, y, 1, {}", (0xf0 ^ 0xcc) | 0xaa));
                self.add(format_args!("and.b32 y, v{value}, %6"));
                self.add(format_args!("mad.wide.u32 %0, x, y, %0"));
            }
        }
    }

    fn address(&self, place: Place) -> (&'static str, String) {
        match place {
            // Volatile, or the assembler would keep what was spilled in a register after all.
            Place::Near(slot) => {
                ("volatile.shared", format!("[%2+{}]", 4 * self.threads * slot as usize))
            }
            Place::Far(slot) => ("global", format!("[%3+{}]", 4 * TILE * slot as usize)),
            Place::State(slot) => ("global", format!("[%4+{}]", 4 * TILE * slot as usize)),
        }
    }

    /// `random_word` of `random.cuh`, which is then the exclusive or of `x` and `y`.
    fn mix(&mut self, signal: u32) {
        self.add(format_args!("ld.global.nc.v2.b32 {{low, high}}, [%1+{}]", 8 * signal));
        self.add(format_args!("add.u32 x, %5, low"));
        self.add(format_args!("shr.u32 y, x, 16"));
        self.add(format_args!("xor.b32 x, x, y"));
        self.add(format_args!("mul.lo.u32 x, x, {}", 0x21f0_aaad));
        self.add(format_args!("shr.u32 y, x, 15"));
        self.add(format_args!("lop3.b32 x, x, y, high, {}", 0xf0 ^ 0xcc ^ 0xaa));
        self.add(format_args!("mul.lo.u32 x, x, {}", 0x735a_2d97));
        self.add(format_args!("shr.u32 y, x, 15"));
    }
}
