//! A testbench cannot tell whether `native` interprets, runs machine code, or takes many steps at once.

use gatesmith::designs::stream::AsyncFifo;

use super::*;

/// Never, at the start, and from then on again and again.
const COMPILATIONS: [u64; 3] = [u64::MAX, 0, 2];

#[test]
fn two_clocks_give_the_same_waveform() {
    let design = AsyncFifo::new(70, 3);
    let circuit = elaborate(&design).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wave.vcd");
    let waves = COMPILATIONS.map(|edges| {
        let options = SimOptions::new(Engine::Native).compile_after(edges).random_start();
        let mut sim = options.vcd(&path).start(&circuit).unwrap();
        design.test(&mut sim, circuit.io()).and(sim.finish()).unwrap();
        std::fs::read_to_string(&path).unwrap()
    });
    assert!(waves.iter().all(|wave| *wave == waves[0]));
}

/// `y` counts the cycles, which must not reach `a`.
fn counter() -> Circuit<Aby> {
    let design = adhoc(aby(32, 1, 32), |m, io: Aby| {
        let count = m.reg(bits(32)).init(0);
        count.next(count + 1);
        m.cover("odd", count.bit(0));
        m.assert("it stays below", count.lt(io.a));
        io.y.drive(count);
    });
    elaborate(&design).unwrap()
}

fn runs_until_the_assertion_fails(options: SimOptions, limit: u64) {
    let circuit = counter();
    let mut sim = options.start(&circuit).unwrap();
    sim.poke(circuit.io().a, limit).unwrap();
    sim.run(10).unwrap();
    assert_eq!((sim.cycles(), sim.time_ns()), (10, 100.0));
    let error = sim.run(2 * limit).unwrap_err();
    assert!(matches!(error, SimError::Assertion { cycle, .. } if cycle == limit), "{error}");
    assert_eq!((sim.cycles(), sim.time_ns()), (limit, 10.0 * limit as f64));
    assert_eq!(sim.peek(circuit.io().y).unwrap(), limit);
    assert_eq!(sim.cover_hits("odd").unwrap(), limit / 2);
}

#[test]
fn a_run_stops_at_the_cycle_of_a_false_assertion() {
    for edges in COMPILATIONS {
        runs_until_the_assertion_fails(SimOptions::new(Engine::Native).compile_after(edges), 101);
    }
    runs_until_the_assertion_fails(SimOptions::new(Engine::Icarus), 101);
}

#[test]
fn a_run_goes_on_while_it_is_compiled() {
    runs_until_the_assertion_fails(SimOptions::new(Engine::Native), 5_000_001);
}
