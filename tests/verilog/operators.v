// Every operator, on operands of other widths and signs than its result. No output is ever x.
module operators (
    input wire [7:0] a,
    input wire [4:0] b,
    input wire signed [7:0] s,
    input wire signed [4:0] t,
    input wire [69:0] wide,
    input wire signed [69:0] signed_wide,
    output wire [11:0] sum, mixed_sum, signed_sum, difference, negated, inverted, plus,
    output wire [11:0] product, signed_product, quotient, signed_quotient, rest, signed_rest,
    output wire [3:0] narrow_quotient, narrow_rest, narrow_shift, narrow_signed_shift,
    output wire [11:0] ands, ors, xors, xnors,
    output wire [11:0] left, signed_left, right, signed_right, arithmetic, by_wide,
    output wire [11:0] power, signed_power, power_of_two, cube,
    output wire [6:0] reductions,
    output wire [15:0] comparisons,
    output wire [79:0] wide_results, wide_quotient,
    output wire [2:0] selected, selected_down, selected_ascending,
    output reg [15:0] replaced,
    output reg [3:0] first_arm, any_arm, looked_up,
    output wire [7:0] carries
);
    wire [4:0] divisor = b == 0 ? 5'd1 : b;
    wire signed [4:0] signed_divisor = t == 0 ? -5'sd1 : t;
    assign sum = a + b, mixed_sum = s + b, signed_sum = s + t, difference = t - s;
    assign negated = -t, inverted = ~t, plus = +t;
    assign product = a * b, signed_product = s * t;
    assign quotient = a / divisor, signed_quotient = s / signed_divisor;
    assign rest = a % divisor, signed_rest = s % signed_divisor;
    assign narrow_quotient = s / signed_divisor, narrow_rest = a % divisor;
    assign narrow_shift = a >> b[2:0], narrow_signed_shift = s >>> b;
    assign ands = s & t, ors = s | b, xors = s ^ t, xnors = a ~^ b;
    assign left = a << b, signed_left = s <<< t, right = a >>> b, signed_right = s >> b;
    assign arithmetic = s >>> t, by_wide = s >>> wide[39:0];
    assign power = a ** b[2:0], signed_power = signed_divisor ** s, power_of_two = 2 ** b;
    assign cube = t ** 3;
    assign reductions = {&a, |a, ^a, ~^a, ~&a, ~|a, !a};
    assign comparisons = {
        a < b, a <= b, a > b, a >= b, s < t, s <= t, s > t, s >= t,
        s < b, s == t, s != b, s === t, a !== b, a && b, a || b, wide < signed_wide
    };
    assign wide_results = signed_wide * s + (signed_wide >>> b);
    assign wide_quotient = signed_wide / signed_divisor;

    wire [40:4] offset = wide[36:0];
    wire [0:39] ascending = wide[39:0];
    assign selected = wide[t+20+:3], selected_down = offset[b+6-:3];
    assign selected_ascending = ascending[b+:3];

    always @* begin
        replaced = {a, s};
        replaced[b[1:0]*4+:4] = t[3:0];
        replaced[b[4:1]] = t[4];
    end

    always @* begin
        (* parallel_case *)
        case (1'b1)
            a[0]: first_arm = 0;
            a[1]: first_arm = t[3:0];
            a[2]: first_arm = 3;
            default: first_arm = 0;
        endcase
        casez (b)
            5'b1???0: any_arm = 1;
            5'b?1?1?: any_arm = 2;
            5'b00001, 5'b00100: any_arm = a[3:0];
            default: any_arm = 4;
        endcase
    end

    // Yosys makes a table of this.
    always @*
        case (b[3:0])
            0: looked_up = 7;
            1: looked_up = 3;
            2: looked_up = 12;
            3: looked_up = 9;
            4: looked_up = 1;
            5: looked_up = 14;
            6: looked_up = 2;
            7: looked_up = 8;
            9: looked_up = 11;
            default: looked_up = 5;
        endcase

    // A loop of words, though not of bits.
    assign carries = a & s | (a ^ s) & {carries[6:0], b[0]};
endmodule
