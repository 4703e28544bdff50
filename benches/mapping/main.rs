//! `align`, `map` and `search` beside parasail, BWA, minimap2 and BLAST, on the corpus.
//!
//! It needs Debian's `parasail`, `bwa`, `minimap2`, `ncbi-blast+`, `samtools` and `bcftools`.
//! Arguments choose among `modes`, `losses`, `reads`, `variants`, `search`, `arrays` and `rates`.

#[path = "../../tests/common/mod.rs"]
mod common;
mod modes;
mod places;
#[allow(dead_code)] // The tests use the rest.
#[path = "../../tests/align/reads.rs"]
mod reads;
mod searches;

use std::process::Command;

use gatesmith::sequence::Sequence;
use serde_json::Value;

/// A folder to work in, where `$G` is gatesmith and `$C` the corpus's sequences.
struct Desk(tempfile::TempDir);

impl Desk {
    /// What a script prints, and what it says on standard error.
    fn run(&self, script: &str) -> [String; 2] {
        let mut bash = Command::new("bash");
        bash.args(["-eo", "pipefail", "-c", script]).current_dir(&self.0);
        bash.env("G", env!("CARGO_BIN_EXE_gatesmith")).env("C", common::corpus("align"));
        let output = bash.output().expect("bash runs");
        let texts =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        assert!(output.status.success(), "{script}: {}", texts[1]);
        texts
    }

    fn text(&self, script: &str) -> String {
        let [printed, _] = self.run(script);
        printed
    }

    fn rows(&self, script: &str) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).expect("it is JSON");
        self.text(script).lines().map(parse).collect()
    }

    /// A number in the file `stats`.
    fn figure(&self, key: &str) -> f64 {
        let stats: Value = serde_json::from_str(&self.text("cat stats")).expect("it is JSON");
        stats[key].as_f64().expect("it is a number")
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), contents).expect("the folder is there");
    }
}

fn corpus(name: &str) -> Vec<Sequence> {
    Sequence::read_all(common::corpus("align").join(name)).expect("the corpus has it")
}

fn main() {
    let chosen = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let desk = Desk(tempfile::tempdir().expect("a folder to work in"));
    type Part = fn(&Desk);
    let parts: [(&str, Part); 7] = [
        ("modes", modes::beside_parasail),
        ("losses", modes::losses),
        ("reads", places::compare),
        ("variants", places::call_variants),
        ("search", searches::beside_blast),
        ("arrays", searches::six_arrays),
        ("rates", searches::rates),
    ];
    for (name, run) in parts {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            run(&desk);
            println!();
        }
    }
}
