//! What a netlist cannot hold is refused, with its file and line.

use gatesmith::dsl::Verilog;
use gatesmith::prelude::*;

use crate::common::assert_has;
use crate::import;

/// A module with `body` on its third line.
fn module(body: &str) -> String {
    format!(
        "module given(input clk, rst, input [3:0] a, output reg [3:0] y, output w);\n\
         /* a comment, #1 */\n{body}\nendmodule\n\
         module other #(parameter P = 1) (input d, output q); assign q = d; endmodule\n\
         (* blackbox *) module box(output q); endmodule\n"
    )
}

#[track_caller]
fn are_refused(cause: &str, bodies: &[&str]) {
    for body in bodies {
        let error = import(&module(body)).expect_err(body).to_string();
        assert!(error.starts_with("given.sv:3: ") && error.contains(cause), "{body}: {error}");
    }
}

#[test]
fn a_delay_is_refused() {
    let delays = [
        "always @(posedge clk) y <= #1 a;",
        "always @(posedge clk) #(2) y <= a;",
        "always @(posedge clk) begin : named #1 y <= a; end",
        "assign #1.5 w = rst;",
        "wire #3 late = rst; assign w = late;",
        "not #1 gate (w, rst);",
    ];
    are_refused("a delay cannot be imported", &delays);
    are_refused("`specify`", &["specify (rst => w) = 1; endspecify"]);
    let text = module("always @(posedge clk) y <= `LATE a;");
    let with =
        |late| Verilog::new("given").source_text("given.v", &text).define("LATE", late).import();
    assert_eq!(with("#1").unwrap_err().to_string(), "given.v:3: a delay cannot be imported");
    with("").unwrap();
}

#[test]
fn what_only_looks_like_a_delay_or_is_not_in_use_is_taken() {
    let bodies = [
        "other #(2) u (rst, w);",
        "if (1) begin : named other #(.P(2)) u (rst, w); end",
        "localparam TEXT = \"\\\" #1\"; wire \\odd#name = rst; assign w = \\odd#name ;",
        "`ifdef SLOW\nassign #1 w = rst;\n`endif",
        "endmodule module bench; wire late; assign #1 late = 1;",
    ];
    for body in bodies {
        import(&module(body)).expect(body);
    }
}

#[test]
fn state_that_is_no_flip_flop_on_an_input_is_refused() {
    are_refused(
        "`y` is a latch",
        &["always @* if (rst) y = a;", "always @(clk or a) if (clk) y = a;"],
    );
    let made_clocks = [
        "wire gated = clk & rst; always @(posedge gated) y <= a;",
        "reg half; always @(posedge clk) half <= !half; always @(posedge half) y <= a;",
        "always @(posedge a[0]) y <= y + 1;",
    ];
    are_refused("cannot be imported as a clock", &made_clocks);
    are_refused("the clock `clk` is read as data", &["always @(posedge clk) y <= a ^ clk;"]);
    let loaded = "always @(posedge clk, posedge rst) if (rst) y <= a; else y <= y + 1;";
    are_refused("reset of `y` must give a constant", &[loaded]);
    let set_and_reset = "always @(posedge clk, posedge rst, posedge a[0]) \
        if (rst) y <= 0; else if (a[0]) y <= 15; else y <= y + 1;";
    are_refused("`y` has several asynchronous values", &[set_and_reset]);
}

#[test]
fn loops_and_rival_drivers_are_refused() {
    are_refused("combinational loop through", &["wire v = w ^ rst; assign w = v & a[0];"]);
    let rivals = [
        "assign w = ^a; assign w = &a;",
        "always @(posedge clk) y <= a; always @(posedge clk) if (rst) y <= 0;",
        "assign w = rst ? 1'b1 : 1'bz; assign w = clk ? 1'b0 : 1'bz;",
    ];
    are_refused("more than one driver", &rivals);
    are_refused("by logic and by a constant", &["assign w = 0; assign w = ^a;"]);
    are_refused("only a port may float", &["wire v = rst ? a[0] : 1'bz; assign w = !v;"]);
    let error = import(&module("assign w = 0; assign w = rst;")).unwrap_err().to_string();
    assert_eq!(error, "given.sv:1: the input `rst` is joined to another driver");
}

#[test]
fn what_yosys_would_pass_over_is_refused() {
    are_refused("`$random`", &["always @(posedge clk) y <= $random;"]);
    are_refused("`$time`", &["always @(posedge clk) y <= $time;"]);
    are_refused("hierarchical name `u.q`", &["other u (.d(rst)); assign w = u.q;"]);
    let in_reset = "always @(posedge clk, posedge rst) \
        if (rst) begin y <= 0; assert (a != 1); end else y <= a;";
    are_refused("asynchronous reset", &[in_reset]);
    are_refused("`bind`", &["bind given other u (rst, w);"]);
    are_refused("`tran`", &["tran joint (w, rst);"]);
    are_refused("black box", &["box u (w);"]);
    let reread =
        "reg m [0:1]; always @(posedge clk) $readmemh(\"/dev/null\", m); assign w = m[rst];";
    are_refused("`$readmemh` outside `initial`", &[reread]);
}

#[test]
fn yosys_own_errors_get_a_line() {
    are_refused("NUL", &["// \0"]);
    are_refused("syntax error", &["assign w = ;"]);
    are_refused("`missing'", &["missing u (w);"]);
    are_refused("absent.hex", &["reg m [0:1]; initial $readmemh(\"absent.hex\", m);"]);
    are_refused("$finish", &["always @(posedge clk) if (rst) $finish;"]);
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let wide = "wire [65536:0] v = {65537{rst}}; assign w = ^v;";
    are_refused("65537 bits is over the limit of 65536", &[wide]);
    let deep = "reg m [0:1<<27]; always @(posedge clk) m[a] <= rst; assign w = m[a];";
    are_refused("`m` is over the limit", &[deep]);
    are_refused("limited to 512 bits", &["assign w = ^({600{rst}} / a);"]);
}

#[test]
fn what_changes_no_signal_or_is_hidden_from_synthesis_gets_a_warning() {
    let body = "always @(posedge clk) begin y <= a; $display(\"%d\", a); end assign w = rst;\n\
        // synthesis translate_off\ninitial #5 $finish;\n// synthesis translate_on";
    let warnings = [
        "given.sv:4: what `translate_off` hides is left out",
        "given.sv:3: `$display` prints nothing",
    ];
    assert_eq!(import(&module(body)).unwrap().warnings(), warnings);
}

#[test]
fn what_a_simulator_takes_otherwise_gets_a_warning() {
    let warnings =
        |body: &str| import(&module(&format!("{body} assign w = 0;"))).unwrap().warnings();
    for (body, cause) in [
        ("always @(a) if (rst) y = a; else y = 0;", "`rst` is not in this block's list"),
        ("always @(rst) begin y = 0; y[a[1:0]] = rst; end", "`a` is not in"),
        ("initial y = a;", "`a` gives an initial value"),
        ("logic [3:0] v = ~a; always @* y = v;", "`a` gives an initial value"),
        ("always @(posedge clk) unique case (a) 1: y <= 1; endcase", "give it a `default`"),
        ("always @* (* full_case *) case (a) 1: y = 1; endcase", "give it a `default`"),
        ("always @* case (a) /* synopsys full_case */ 1: y = 1; endcase", "give it a `default`"),
    ] {
        let found = warnings(body).concat();
        assert!(found.starts_with("given.sv:3: ") && found.contains(cause), "{body}: {found}");
    }
    for body in [
        "reg t, u; always @(a or rst) begin {t, u} = a; y = t == rst ? u : 0; end",
        "localparam logic [3:0] K = 3; reg [3:0] v = K; initial y = K;",
        "always @* unique case (a) 1: y = 1; default: y = 2; endcase",
    ] {
        assert_eq!(warnings(body), [""; 0], "{body}");
    }
}

#[test]
fn a_module_a_parameter_or_a_reset_that_is_not_there_is_named() {
    let of = |name: &str| Verilog::new(name).source_text("given.v", &module("localparam L = 1;"));
    for (verilog, cause) in [
        (of("givne"), "there is no module `givne`; the sources have `given`, `other`, `box`"),
        (of("other").parameter("Q", 1), "`other` has no parameter `Q`"),
        (of("given").parameter("L", 2), "a `localparam` of `given` cannot be set"),
        (of("given").reset("reset"), "there is no port `reset`"),
        (of("given").reset_low("a"), "`a` cannot be a reset"),
        (of("given").source("absent.v"), "absent.v"),
        (of("given").include("absent"), "absent"),
        (of("given; shell"), "cannot be written as a Verilog name"),
        (of("given").define("A", "1\nmodule"), "must be one line"),
        (Verilog::new("given"), "`given` has no source"),
        (of("m").source_text("m.v", "module m; m u (); endmodule"), "recursive"),
    ] {
        assert_has(&verilog.import().unwrap_err().to_string(), &[cause]);
    }
}
