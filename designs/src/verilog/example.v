// What the design `verilog` is when it is given no file. So that this needs no tool, example.json
// is kept beside it:
//   yosys -p 'read_verilog example.v; proc; opt_clean; write_json example.json'
module running_sum (
    input  wire        clk,
    input  wire        rst,
    input  wire [ 7:0] sample,
    output reg  [15:0] sum
);
    initial sum = 16'd0;
    always @(posedge clk) sum <= rst ? 16'd0 : sum + {8'd0, sample};
endmodule
