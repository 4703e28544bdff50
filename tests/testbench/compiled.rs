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

/// `y` counts, and in each round an asynchronous reset that it makes itself clears a second count.
fn rounds(reset: ResetKind) -> Circuit<Aby> {
    let design = adhoc(aby(8, 1, 16), |m, io: Aby| {
        m.current_domain().reset(reset);
        let count = m.reg(bits(8)).reset(0);
        count.next(count + 1);
        let wraps = m.reg(bit()).reset(0);
        wraps.next(count.eq(io.a));
        let second = m.instance(&adhoc(aby(1, 1, 8), |m, io: Aby| {
            m.current_domain().reset(reset).reset_by(io.a);
            let since = m.reg(bits(8)).reset(0);
            since.next(since + io.b.extend(8));
            io.y.drive(since);
        }));
        second.a.drive(wraps);
        second.b.drive(1);
        let since = second.y;
        m.cover("cleared", wraps & since.eq(0));
        io.y.drive(cat([since, count]));
    });
    elaborate(&design).unwrap()
}

/// All that a testbench can see, after each of some pauses that `pause` takes.
fn seen_after(reset: ResetKind, pause: impl Fn(&mut Sim, u64) -> Outcome) -> Vec<(u64, u64, u64)> {
    let circuit = rounds(reset);
    let mut sim = SimOptions::new(Engine::Native).compile_after(40).start(&circuit).unwrap();
    let mut seen = Vec::new();
    for cycles in [0, 1, 2, 3, 700, 50] {
        sim.poke(circuit.io().a, cycles % 256).unwrap();
        sim.poke("rst", cycles == 3).unwrap();
        pause(&mut sim, cycles).unwrap();
        assert_eq!(sim.time_ns(), 10.0 * sim.cycles() as f64);
        let hits = sim.cover_hits("cleared").unwrap();
        seen.push((sim.cycles(), sim.peek(circuit.io().y).unwrap(), hits));
    }
    seen
}

#[test]
fn many_steps_at_once_are_those_steps() {
    let mut kinds = Vec::new();
    for reset in [ResetKind::SyncHigh, ResetKind::AsyncHigh] {
        let one_by_one = seen_after(reset, |sim, cycles| (0..cycles).try_for_each(|_| sim.step()));
        assert_eq!(seen_after(reset, Sim::run), one_by_one);
        let asleep =
            |sim: &mut Sim, cycles| sim.run_processes(async |p| p.cycles("", cycles).await);
        assert_eq!(seen_after(reset, asleep), one_by_one);
        kinds.push(one_by_one);
    }
    assert_ne!(kinds[0], kinds[1]);
}

#[test]
fn sleepers_wake_on_time() {
    for reset in [ResetKind::SyncHigh, ResetKind::AsyncHigh] {
        let circuit = rounds(reset);
        let count = |y: u64| y & 0xFF;
        let outcome = native(&circuit).run_processes(async |p| {
            let timer = p.spawn("timer", async |p| {
                p.delay_ns(1234).await?;
                assert_eq!((p.time_ns(), count(p.peek("y")?)), (1234.0, 123));
                p.falling_edge("").await?;
                assert_eq!(p.time_ns(), 1235.0);
                Ok(())
            });
            p.cycles("", 50).await?;
            assert_eq!((p.time_ns(), count(p.peek("y")?)), (500.0, 49));
            p.cycles("", 150).await?;
            assert_eq!((p.time_ns(), count(p.peek("y")?)), (2000.0, 199));
            p.join(timer).await
        });
        outcome.unwrap();
    }
}

#[test]
fn an_assertion_fails_while_every_process_sleeps() {
    let circuit = counter();
    let mut sim = native(&circuit);
    sim.poke(circuit.io().a, 77).unwrap();
    let error = sim.run_processes(async |p| p.cycles("", 1000).await).unwrap_err();
    assert!(matches!(error.root(), SimError::Assertion { cycle: 77, .. }), "{error}");
    assert!(error.to_string().contains("923 more rising edges"), "{error}");
}

#[test]
fn random_inputs_at_once_are_those_pokes() {
    for reset in [ResetKind::SyncHigh, ResetKind::AsyncHigh] {
        let design = adhoc(aby(70, 1, 70), |m, io: Aby| {
            m.current_domain().reset(reset).reset_by(io.b);
            let sum = m.reg(bits(70)).reset(0);
            sum.next(sum + io.a);
            m.assert("it is seldom round", sum.eq(0) | sum.bits(..8).any());
            io.y.drive(sum);
        });
        let circuit = elaborate(&design).unwrap();
        let Aby { a, b, y } = circuit.io();
        let outcome = |run: &dyn Fn(&mut Sim) -> Outcome| {
            let mut sim = native(&circuit);
            (run(&mut sim).unwrap_err().to_string(), sim.cycles(), sim.peek_wide(y).unwrap())
        };
        let one_by_one = outcome(&|sim| loop {
            for input in [a, b] {
                let value = sim.random(input.width());
                sim.poke(input, value)?;
            }
            sim.step()?;
        });
        assert!(one_by_one.1 > 20, "{one_by_one:?}");
        assert_eq!(outcome(&|sim| sim.run_with_random_inputs(&[a, b], u64::MAX)), one_by_one);
    }
}
