//! `aig hunt` beside ABC's `sim3`, `aig equiv` beside its `cec`, and `aig faults`, on the corpus.
//!
//! Each time is the processor time of a whole process on one thread, with ABC's start taken off.
//! Arguments choose: `hunt`, `proofs`, `mutants` or `faults`, and then circuits. Witnesses are
//! replayed by `aig check`'s checker, and by `aigsim` if `AIGSIM` gives its path.

#[path = "../tests/aig/mutants.rs"]
mod mutants;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use gatesmith::aiger::{Aig, Witness};
use gatesmith::sim::aig::{Cpu, RandomRun};
use gatesmith::verify::{Equivalence, Hunt, faults};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How long `sim3` hunts.
const HUNT_SECONDS: u64 = 5;
/// The frames in one of its rounds.
const ROUND: u64 = 20;
const MUTANTS: u64 = 20;
/// For any process, and for `cec` on a mutant.
const LIMIT_SECONDS: u64 = 120;
const MUTANT_SECONDS: u64 = 10;

/// What a process printed, and its processor time.
struct Timed {
    said: String,
    seconds: f64,
}

struct Bench {
    folder: tempfile::TempDir,
    /// ABC's time to do nothing.
    start: f64,
    /// All, if it is empty.
    chosen: Vec<String>,
}

impl Bench {
    fn timed(&self, limit: u64, words: &[&str]) -> Result<Timed> {
        let script = format!(r#"ulimit -t {limit}; TIMEFORMAT="%3U %3S"; time "$@""#);
        let mut bash = Command::new("bash");
        let output =
            bash.args(["-c", &script, "bash"]).args(words).current_dir(&self.folder).output()?;
        let times = String::from_utf8(output.stderr)?;
        let times = times.lines().last().unwrap_or_default().split(' ').map(str::parse::<f64>);
        let seconds = times.sum::<std::result::Result<_, _>>()?;
        Ok(Timed { said: String::from_utf8(output.stdout)?, seconds })
    }

    fn abc(&self, script: &str) -> Result<Timed> {
        self.abc_within(LIMIT_SECONDS, script)
    }

    fn abc_within(&self, limit: u64, script: &str) -> Result<Timed> {
        let Timed { said, seconds } = self.timed(limit, &["yosys-abc", "-c", script])?;
        Ok(Timed { said, seconds: (seconds - self.start).max(0.001) })
    }

    /// Has [`child`] do a job.
    fn ours(&self, job: &str) -> Result<Timed> {
        let timed = self
            .timed(LIMIT_SECONDS, &[&std::env::current_exe()?.to_string_lossy(), "--child", job])?;
        Ok(Timed { seconds: timed.seconds.max(0.001), ..timed })
    }

    /// Calls `job` with each circuit that is `wanted`, which is then `a.aig`.
    fn each(
        &self,
        wanted: impl Fn(&Aig) -> bool,
        mut job: impl FnMut(&str, &Aig) -> Result<()>,
    ) -> Result<()> {
        let entries = std::fs::read_dir(corpus())?.flatten();
        let mut paths = Vec::from_iter(entries.map(|entry| entry.path()));
        paths.retain(|path| path.extension().is_some_and(|end| end == "aig" || end == "aag"));
        paths.sort();
        for path in paths {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let aig = Aig::read(&path)?;
            if wanted(&aig) && (self.chosen.is_empty() || self.chosen.contains(&name)) {
                std::fs::write(self.file("a.aig"), aig.to_binary())?;
                job(&name, &aig)?;
            }
        }
        Ok(())
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The frame in which each bad state is found, with the time.
    fn sim3(&self, flags: &str) -> Result<(BTreeMap<usize, u64>, f64)> {
        let run =
            self.abc(&format!("read a.aig; logic; undc; strash; zero; fold; sim3 -a {flags}"))?;
        let find = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
            ["Output", bad, "was", "asserted", "in", "frame", frame, ..] => {
                Some((bad.parse().ok()?, frame.parse().ok()?))
            }
            _ => None,
        };
        Ok((run.said.lines().filter_map(find).collect(), run.seconds))
    }

    /// What so many cycles reach, with the time.
    fn hunt_for(&self, cycles: u64) -> Result<(Vec<usize>, f64)> {
        let Timed { said, seconds } = self.ours(&format!("hunt {cycles}"))?;
        Ok((said.lines().map(str::parse).collect::<std::result::Result<_, _>>()?, seconds))
    }

    fn confirm(&self, aig: &Aig, count: usize) -> Result<&str> {
        if count == 0 {
            return Ok("-");
        }
        let claims = Witness::read(&self.file("a.wit"), aig)?.check();
        assert!(claims.len() == count && claims.iter().all(|claim| claim.confirmed == Some(true)));
        let Some(aigsim) = std::env::var_os("AIGSIM") else { return Ok("`aig check`") };
        let mut replay = Command::new(aigsim);
        gatesmith_tools::run(
            replay.args(["-w", "-c", "a.aig", "a.wit"]).current_dir(&self.folder),
        )?;
        Ok("both")
    }

    fn hunts(&self) -> Result<()> {
        println!(
            "| circuit | bad states | `sim3` finds | its seconds | `hunt`'s for those | `hunt` finds | in seconds | confirmed by |"
        );
        println!("|---|---|---|---|---|---|---|---|");
        let wanted = |aig: &Aig| !aig.latches().is_empty() && !aig.bad_or_outputs().is_empty();
        self.each(wanted, |name, aig| {
            let (theirs, budget) = self.sim3(&format!("-T {HUNT_SECONDS}"))?;
            let mut times = "- | -".to_owned();
            // The cycles double for as long as they fit the time that `sim3` had.
            let mut last = (Vec::new(), 0.0);
            for cycles in (4..).map(|power| 1 << power) {
                last = self.hunt_for(cycles)?;
                let (ours, seconds) = &last;
                if let Some(frame) = theirs.values().max().filter(|_| times.starts_with('-'))
                    && theirs.keys().all(|bad| ours.contains(bad))
                {
                    let (_, needed) = self.sim3(&format!("-R {}", frame / ROUND + 1))?;
                    times = format!("{needed:.3} | {seconds:.3}");
                }
                if ours.len() == aig.bad_or_outputs().len() || 2.0 * seconds > budget.max(1.0) {
                    break;
                }
            }
            let (ours, seconds) = last;
            let missed = theirs.keys().filter(|bad| !ours.contains(bad)).count();
            let missed = if missed > 0 { format!(", MISSING {missed}") } else { String::new() };
            let confirmed = self.confirm(aig, ours.len())?;
            let [all, theirs, ours] = [aig.bad_or_outputs().len(), theirs.len(), ours.len()];
            println!("| {name} | {all} | {theirs} | {times} | {ours}{missed} | {seconds:.2} | {confirmed} |");
            Ok(())
        })
    }

    fn abc_verdict(&self, limit: u64, command: &str) -> Result<Timed> {
        let Timed { said, seconds } = self.abc_within(limit, &format!("{command} a.aig b.aig"))?;
        let verdicts = [("NOT EQUIVALENT", "different"), ("are equivalent", "equivalent")];
        let verdict = verdicts.iter().find(|(words, _)| said.contains(words));
        Ok(Timed { said: verdict.map_or("undecided", |it| it.1).to_owned(), seconds })
    }

    /// Of `a.aig` and `b.aig`: the verdict and the time of `cec`, and ours. Where `cec` runs out of
    /// time, ABC's newer `&cec` is asked, unless ours is a difference, which has been replayed.
    fn compare(&self, limit: u64) -> Result<[Timed; 2]> {
        let theirs = self.abc_verdict(limit, &format!("cec -n -T {LIMIT_SECONDS}"))?;
        let ours = self.ours("equiv")?;
        let right = match &*theirs.said {
            "undecided" if ours.said == "different" => ours.said.clone(),
            "undecided" => self.abc_verdict(LIMIT_SECONDS, "&cec")?.said,
            said => said.to_owned(),
        };
        if right != ours.said {
            assert!(
                right == "undecided" || ours.said == "undecided",
                "{right} and {:?}",
                ours.said
            );
            eprintln!("`cec` says {}, ABC at last {right}, and `equiv` {}", theirs.said, ours.said);
        }
        Ok([theirs, ours])
    }

    fn proofs(&self) -> Result<()> {
        println!(
            "| circuit | gates | `cec` | seconds | `equiv` | seconds |\n|---|---|---|---|---|---|"
        );
        self.each(is_combinational, |name, aig| {
            self.abc("read a.aig; dc2; write_aiger b.aig")?;
            let [theirs, ours] =
                self.compare(LIMIT_SECONDS)?.map(|it| format!("{} | {:.3}", it.said, it.seconds));
            println!("| {name} | {} | {theirs} | {ours} |", aig.gates().len());
            Ok(())
        })
    }

    fn mutants(&self) -> Result<()> {
        println!(
            "| circuit | different | equivalent | `cec` undecided | `equiv` undecided | `cec` seconds | `equiv` seconds | ratio |"
        );
        println!("|---|---|---|---|---|---|---|---|");
        let mut ratios = Vec::new();
        let has_gates = |aig: &Aig| is_combinational(aig) && !aig.gates().is_empty();
        self.each(has_gates, |name, aig| {
            let mut runs = Vec::new();
            for seed in 0..MUTANTS {
                let mutant = mutants::mutant(&mut ChaCha8Rng::seed_from_u64(seed), aig);
                std::fs::write(self.file("b.aig"), mutant.to_binary())?;
                runs.push(self.compare(MUTANT_SECONDS)?);
            }
            let count = |side: usize, said| runs.iter().filter(|it| it[side].said == said).count();
            let counts = [(1, "different"), (1, "equivalent"), (0, "undecided"), (1, "undecided")];
            let counts = counts.map(|(side, said)| count(side, said).to_string()).join(" | ");
            runs.retain(|both| both.iter().all(|it| it.said == "different"));
            let [theirs, ours] = [0, 1].map(|side| mean(runs.iter().map(|it| it[side].seconds)));
            println!("| {name} | {counts} | {theirs:.3} | {ours:.3} | {:.1} |", theirs / ours);
            ratios.extend(runs.iter().map(|[theirs, ours]| theirs.seconds / ours.seconds));
            Ok(())
        })?;
        println!("\nThe geometric mean of the ratios is {:.1}.", mean(ratios.into_iter()));
        Ok(())
    }

    fn faults(&self) -> Result<()> {
        std::fs::copy(corpus().join("s38417.aig"), self.file("a.aig"))?;
        let Timed { said, seconds } = self.ours("faults 10000")?;
        println!("s38417, 10,000 cycles: {said} faults detected in {seconds:.1} s.");
        Ok(())
    }
}

fn corpus() -> PathBuf {
    PathBuf::from(std::env::var_os("GATESMITH_CORPUS").unwrap_or("../shared/corpus".into()))
        .join("aig")
}

fn is_combinational(aig: &Aig) -> bool {
    aig.latches().is_empty() && !aig.outputs().is_empty()
}

/// The geometric one.
fn mean(figures: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = figures.len() as f64;
    (figures.map(f64::ln).sum::<f64>() / count).exp()
}

/// What the commands do, with their defaults.
fn child(job: &str) -> Result<()> {
    let aig = Aig::read(Path::new("a.aig"))?;
    let cpu = Cpu::new().threads(1);
    match job.split_once(' ') {
        Some(("hunt", cycles)) => {
            let findings = Hunt::new(&aig, RandomRun::new(cycles.parse()?, 4096)).run(cpu)?;
            let answers = findings.counterexamples()?;
            std::fs::write("a.wit", String::from_iter(answers.iter().map(ToString::to_string)))?;
            findings.reached.iter().for_each(|reached| println!("{}", reached.index));
        }
        Some((_, cycles)) => {
            let graded = faults(&aig, RandomRun::new(cycles.parse()?, 1), cpu)?;
            print!("{} of {}", graded.detected, graded.faults);
        }
        None => {
            let other = Aig::read(Path::new("b.aig"))?;
            let limit = Duration::from_secs(LIMIT_SECONDS - 5);
            let status = Equivalence::new(&aig, &other).time_limit(limit).run(cpu)?.status;
            print!("{}", format!("{status:?}").to_lowercase());
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let mut words = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    if let [first, job] = &words[..]
        && first == "--child"
    {
        return child(job);
    }
    let part = (!words.is_empty()).then(|| words.remove(0));
    let mut bench = Bench { folder: tempfile::tempdir()?, start: 0.0, chosen: words };
    let starts = (0..5).map(|_| Ok(bench.abc("quit")?.seconds)).collect::<Result<Vec<_>>>()?;
    bench.start = starts.into_iter().fold(f64::MAX, f64::min);
    type Part = fn(&Bench) -> Result<()>;
    let parts: [(&str, Part); 4] = [
        ("hunt", Bench::hunts),
        ("proofs", Bench::proofs),
        ("mutants", Bench::mutants),
        ("faults", Bench::faults),
    ];
    for (_, run) in parts.iter().filter(|(name, _)| part.as_deref().is_none_or(|it| it == *name)) {
        run(&bench)?;
        println!();
    }
    Ok(())
}
