//! What is imported does what its source does.

use gatesmith::dsl::{ImportedVerilog, Verilog};
use gatesmith::prelude::*;
use gatesmith::synth::{CoverStatus, PropertyStatus};

use crate::common::{adhoc, assert_clean, assert_has, start, verilog};
use crate::import;

const CYCLES: usize = 300;

/// The outputs in each half of each cycle, for inputs that favour the ends of their ranges.
fn trace<Io>(circuit: &Circuit<Io>, ports: &ImportedVerilog, engine: Engine) -> Vec<String> {
    let io = ports.io();
    let mut sim = start(circuit, engine);
    let mut trace = Vec::new();
    for half in 0..2 * CYCLES {
        for name in io.inputs() {
            let width = io[name].width();
            let few_bits = sim.random(width.min(2));
            let value = match sim.random_below(6) {
                0 => few_bits,
                1 => ((BigUint::from(1u8) << width) - 1u8) ^ few_bits,
                _ => sim.random(width),
            };
            sim.poke(name, value).unwrap();
        }
        for name in io.outputs() {
            trace.push(format!("{name} = {:#x} in half {half}", sim.peek_wide(name).unwrap()));
        }
        if half % 2 == 0 { sim.rise() } else { sim.fall() }.unwrap();
    }
    trace
}

/// Icarus, on the source of the module `name`, agrees with its import and with the Verilog of that.
fn agrees_with_icarus(name: &str) {
    let path = format!("tests/verilog/{name}.v");
    let imported = Verilog::new(name).source(&path).import().unwrap();
    assert_eq!(imported.warnings(), [""; 0]);
    let circuit = elaborate(&imported).unwrap();
    assert_clean(&circuit);
    let external = External::new(name).source(&path);
    let has_clock = verilog(&circuit).contains("edge clock");
    let external = if has_clock { external.clock("clock") } else { external };
    let original = adhoc(imported.io(), |m, io| io.drive(m.external(&external, imported.io())));
    let expected = trace(&elaborate(&original).unwrap(), &imported, Engine::Icarus);
    for engine in [Engine::Native, Engine::Icarus] {
        let found = trace(&circuit, &imported, engine);
        assert_eq!(found.iter().zip(&expected).find(|(a, b)| a != b), None, "on {engine}");
    }
}

#[test]
fn every_operator_means_what_it_does_in_a_simulator() {
    agrees_with_icarus("operators");
}

#[test]
fn registers_and_memories_do_what_they_do_in_a_simulator() {
    agrees_with_icarus("storage");
}

fn native(text: &str) -> Sim {
    SimOptions::new(Engine::Native)
        .inner_nets()
        .start(&elaborate(&import(text).unwrap()).unwrap())
        .unwrap()
}

#[test]
fn what_verilog_leaves_undefined_is_zero() {
    let text = "module given(input [3:0] a, output [3:0] x, past_end, by_zero, open, output is_x);
        reg [3:0] words [1:3];
        initial begin words[1] = 1; words[2] = 2; words[3] = 3; end
        wire [3:0] undriven;
        assign x = 4'bx, past_end = words[a], by_zero = 4'd9 / a, open = undriven;
        assign is_x = a === 4'bx;
        endmodule";
    assert_eq!(
        import(text).unwrap().warnings(),
        ["given.sv:4: `undriven` has no driver, and reads as zero"]
    );
    let mut sim = native(text);
    for port in ["x", "past_end", "by_zero", "open", "is_x"] {
        sim.expect(port, 0).unwrap();
    }
    sim.poke("a", 5).and(sim.expect("past_end", 0)).unwrap();
    sim.poke("a", 3).and(sim.expect("past_end", 3)).unwrap();
}

#[test]
fn ports_and_nets_keep_the_names_of_the_source() {
    let text = "module stage(input clock, input [7:0] d, output [7:0] q);
            reg [7:0] held = 7; always @(posedge clock) held <= d; assign q = ~held;
        endmodule
        module given(input clock, input signed [7:0] a, output [7:0] \\y.low );
            wire [7:0] doubled = a + a;
            stage first(clock, doubled, \\y.low );
        endmodule";
    let imported = import(text).unwrap();
    assert_eq!(imported.warnings(), ["given.sv:4: the port `y.low` becomes `y_low`"]);
    let written = verilog(&elaborate(&imported).unwrap());
    assert_has(
        &written,
        &["module given", "signed [7:0] a", "@(posedge clock) first_held <= doubled"],
    );
    let mut sim = native(text);
    sim.poke("a", 4).and(sim.expect("doubled", 8)).and(sim.expect("first_held", 7)).unwrap();
}

#[test]
fn system_verilog_is_read_whatever_its_file_is_called() {
    let text = "package shapes; typedef struct packed { logic [3:0] high, low; } pair; endpackage
        module given(input logic clk, input logic [7:0] a, output logic [3:0] y);
            typedef enum logic { LOW, HIGH } half;
            half which = LOW;
            shapes::pair both;
            assign both = a;
            always_ff @(posedge clk) which <= which == LOW ? HIGH : LOW;
            always_comb unique case (which) LOW: y = both.low; HIGH: y = both.high; endcase
        endmodule";
    let imported = Verilog::new("given").source_text("given.v", text).import().unwrap();
    let mut sim = start(&elaborate(&imported).unwrap(), Engine::Native);
    sim.poke("a", 0x5a).and(sim.expect("y", 0xa)).and(sim.step()).and(sim.expect("y", 5)).unwrap();
    let keywords_as_names = "module given(input do, output logic); assign logic = do; endmodule";
    let imported =
        Verilog::new("given").source_text("given.v", keywords_as_names).import().unwrap();
    assert!(imported.io().inputs().eq(["do_"]));
}

#[test]
fn an_inout_is_a_pad_and_so_is_an_output_that_floats() {
    let text = "module given(input [1:0] mode, inout [1:0] line, output seen, output shared);
        assign line[0] = mode[1] ? 1'b0 : mode[0] ? 1'b1 : 1'bz;
        assign seen = line[1];
        bufif1 (shared, mode[0], mode[1]);
        endmodule";
    assert_has(&import(text).unwrap().warnings()[0], &["given.sv:1", "`shared` can be `z`"]);
    let mut sim = native(text);
    sim.drive_bits("line", 2u8, 2u8).and(sim.expect("seen", 1)).unwrap();
    for (mode, line, shared) in [(0, 0, 0), (1, 1, 0), (3, 1, 1)] {
        sim.poke("mode", mode).unwrap();
        assert_eq!(
            [sim.driven_bits("line").unwrap(), sim.driven_bits("shared").unwrap()],
            [line, shared]
        );
    }
    sim.expect("line", 2).and(sim.expect("shared", 1)).unwrap();
}

#[test]
fn each_of_several_clocks_is_a_domain_and_a_crossing_gets_a_warning() {
    let with = |capture: &str| {
        import(&format!(
            "module given(input fast, slow, input [3:0] a, b, output reg [3:0] y, z, output toggled);
            reg [3:0] words [0:3];
            reg toggle = 0; reg [1:0] stages = 0;
            always @(posedge fast) begin toggle <= !toggle; words[a[0]] <= a; y <= words[!a[0]]; end
            always @(posedge slow) begin stages <= {capture}; words[!b[0]] <= b; z <= words[b[0]]; end
            assign toggled = stages[1];
            endmodule"
        ))
        .unwrap()
    };
    let crossing = "given.sv:5: `toggle` on `fast` crosses to the domain of `slow` unsynchronised";
    assert_eq!(with("{toggle, 1'b0}").warnings(), [crossing]);
    assert_eq!(with("{stages[0], toggle ^ b[0]}").warnings(), [crossing]);
    let synchronised = with("{stages[0], toggle}");
    assert_eq!(synchronised.warnings(), [""; 0]);
    let circuit = elaborate(&synchronised).unwrap();
    assert_clean(&circuit);
    let top = circuit.netlist().top();
    let domains = top.ports.iter().map(|port| &top.domains[port.domain].name[..]);
    assert!(domains.eq(["fast", "slow", "fast", "slow", "fast", "slow", "slow"]));
    for engine in [Engine::Native, Engine::Icarus] {
        let mut sim = start(&circuit, engine);
        sim.poke("a", 5).and(sim.poke("b", 9)).and(sim.run(6)).unwrap();
        sim.expect("y", 9).and(sim.expect("z", 5)).unwrap();
    }
}

const CHECKED: &str = "module given(input clk, input go, output reg [3:0] count = 0);
    always @(posedge clk) if (go) count <= count == 9 ? 0 : count + 1;
    always @(posedge clk) begin
        in_range: assert (count < 10);
        if (go) assert (count != 5);
        cover (count == 3);
    end
    endmodule";

#[test]
fn an_assertion_fails_in_its_own_cycle_and_at_its_own_line() {
    let mut sim = native(CHECKED);
    let error = sim.poke("go", 1).and(sim.run(9)).unwrap_err().to_string();
    assert_eq!(error, "assertion \"given.sv:5\" failed in given at cycle 5 (given.sv:5)");
}

#[test]
fn assertions_are_proved_under_the_assumptions() {
    let statuses = |text: &str| {
        let proof = gatesmith::prove(&elaborate(&import(text).unwrap()).unwrap()).unwrap();
        assert!(proof.covers.iter().all(|cover| cover.status == CoverStatus::Reached));
        let status = |line| proof.properties.iter().find(|it| it.location == line).unwrap().status;
        ["given.sv:4", "given.sv:5"].map(status)
    };
    assert_eq!(statuses(CHECKED), [PropertyStatus::Proved, PropertyStatus::Failed]);
    let assumed = CHECKED.replace("endmodule", "always @* if (count == 4) assume (!go); endmodule");
    assert_eq!(statuses(&assumed), [PropertyStatus::Proved; 2]);
}

#[test]
fn a_formal_reading_knows_the_past_the_first_cycle_and_free_constants() {
    let text = "module given(input clk, clear, input [3:0] a, output reg [3:0] y);
        wire [3:0] any = $anyconst;
        initial assume (clear);
        always @(posedge clk or posedge clear)
            if (clear) y <= 0;
            else begin y <= a; assert (!clear); end
        always @(posedge clk) if (!$initstate) begin
            assert (any == $past(any));
            assert (y == $past(a) || y == 0);
            assert (any != 9);
        end
        always @* if ($initstate) assert (y == 0);
        endmodule";
    let imported = Verilog::new("given").source_text("given.v", text).define("FORMAL", "").import();
    let proof = gatesmith::prove(&elaborate(&imported.unwrap()).unwrap()).unwrap();
    let unproved = proof.properties.iter().filter(|it| it.status != PropertyStatus::Proved);
    assert_eq!(Vec::from_iter(unproved.map(|it| &it.location)), ["given.v:10"]);
    assert_eq!(proof.properties.len(), 5);
}

#[test]
fn a_register_with_an_asynchronous_reset_has_no_power_up_value_but_its_own() {
    let text = "module given(input clk, clear, output reg [3:0] y);
        always @(posedge clk or posedge clear) if (clear) y <= 5; else y <= y;
        always @* assert (y == 5);
        endmodule";
    let proof = gatesmith::prove(&elaborate(&import(text).unwrap()).unwrap()).unwrap();
    assert_eq!(proof.properties[0].status, PropertyStatus::Failed);
    let mut sim = native(&text.replace("y);", "y = 3);"));
    sim.expect("y", 3).and(sim.poke("clear", 1)).and(sim.expect("y", 5)).unwrap();
}
