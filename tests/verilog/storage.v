// Every kind of register and memory. No output is ever x.
module storage (
    input wire clock,
    input wire [2:0] clear,
    input wire write,
    input wire [1:0] lanes,
    input wire [3:0] address, other_address,
    input wire [15:0] data,
    output reg [7:0] count = 8'd200,
    output reg [7:0] falling = 8'd1,
    output reg [7:0] on_inverse = 8'd2,
    output reg [7:0] cleared = 8'd3,
    output reg [7:0] cleared_low = 8'd4,
    output reg [7:0] half_cleared = 8'd5,
    output reg [7:0] never_written = 8'd6,
    output reg [15:0] old_word = 0,
    output wire [15:0] word,
    output wire [7:0] offset_word, grid_word, square, delayed, tied_off
);
    wire inverse = ~clock;
    reg resets = 0;
    reg runs = 1;
    always @(posedge clock) begin
        resets <= &clear;
        runs <= |clear;
        if (write) count <= count + data[7:0];
    end
    // Icarus takes a clock's first value for an edge.
    always @(negedge clock) if (count != 200) falling <= count;
    always @(posedge inverse) if (count != 200) on_inverse <= falling ^ count;
    always @(posedge clock or posedge resets)
        if (resets) cleared <= 8'h5a;
        else cleared <= cleared + 1;
    always @(posedge clock or negedge runs)
        if (!runs) cleared_low <= 8'hff;
        else if (write) cleared_low <= data[15:8];
    always @(posedge clock or posedge resets)
        if (resets) half_cleared[3:0] <= 4'h9;
        else half_cleared <= data[7:0];

    integer i;
    reg [15:0] words[0:15];
    reg [7:0] offset_words[3:12];
    reg [7:0] grid[0:2][0:3];
    reg [7:0] squares[0:15];
    initial begin
        for (i = 0; i < 16; i = i + 1) words[i] = 3 * i;
        for (i = 3; i < 13; i = i + 1) offset_words[i] = i;
        for (i = 0; i < 12; i = i + 1) grid[i/4][i%4] = 100 + i;
        for (i = 0; i < 16; i = i + 1) squares[i] = i * i;
        words[2] = 16'hbeef;
    end
    always @(posedge clock) begin
        if (lanes[0]) words[address][7:0] <= data[7:0];
        if (lanes[1]) words[address][15:8] <= data[15:8];
        if (write) words[other_address] <= ~data;
        old_word <= words[address];
        if (write) offset_words[address] <= data[7:0];
        if (lanes != 3) grid[lanes][address[1:0]] <= data[7:0];
    end
    assign word = words[other_address], square = squares[address];
    assign offset_word = offset_words[other_address[2:0]+3];
    assign grid_word = grid[write+lanes[0]][other_address[1:0]];

    wire [7:0] taps[0:3];
    assign taps[0] = data[7:0], delayed = taps[3];
    genvar g;
    for (g = 0; g < 3; g = g + 1) begin : chain
        storage_stage #(.START(g + 1)) stage (clock, taps[g], taps[g+1]);
    end
    storage_stage #(42) stopped (1'b0, data[7:0], tied_off);
endmodule

module storage_stage #(parameter START = 0) (input clock, input [7:0] d, output reg [7:0] q = START);
    always @(posedge clock) q <= d;
endmodule
