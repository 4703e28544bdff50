// Many patterns from any state, as `runner.rs` describes it. The steps are those of `steps.cu`.

struct Span {
    u64 first_lane, first_cycle;
    // The words in a row of the state, and in one of the given inputs.
    u64 lanes, given_lanes;
    // How many inputs are random. The others are given.
    u64 drawn;
    u64 records;
};

// Four words of a row, from `lane` on. A row of one word stands for all lanes.
__device__ inline uint4 read_lanes(const u32 *row, u32 lanes, u32 lane) {
    u32 last = lanes - 1;
    return make_uint4(row[min(lane, last)], row[min(lane + 1, last)], row[min(lane + 2, last)],
                      row[min(lane + 3, last)]);
}

__device__ inline void write_lanes(u32 *row, u32 lanes, u32 lane, uint4 words) {
    if (lane < lanes) row[lane] = words.x;
    if (lane + 1 < lanes) row[lane + 1] = words.y;
    if (lane + 2 < lanes) row[lane + 2] = words.z;
    if (lane + 3 < lanes) row[lane + 3] = words.w;
}

// Lowers `first` to the cycle and the first pattern that is high, if there is one.
__device__ inline void watch(const Run &run, u64 *first, u64 cycle, u32 lane, uint4 words) {
    u32 word = words.x ? words.x : words.y ? words.y : words.z ? words.z : words.w;
    if (word == 0) return;
    lane += words.x ? 0 : words.y ? 1 : words.z ? 2 : 3;
    u64 pattern = 32ull * lane + __ffs(word) - 1, at = cycle << 32 | pattern;
    if (pattern < run.patterns && at < *first) atomicMin(first, at);
}

// `signals` has the slots of the inputs, the observed literals and the latches.
template <Kind KIND>
__device__ inline void run_span(Run run, Tile tile, Span span, const uint4 *code,
                                const u32 *signals, const u32 *given, uint4 *far, u32 *state,
                                u64 *first, u32 *recorded) {
    u32 parts = tile.parts, ways = blockDim.x / parts;
    u32 part = threadIdx.x % parts, way = threadIdx.x / parts;
    const u32 *observed = signals + run.inputs, *latches = observed + run.observed;
    u64 results = run.observed + run.latches, given_inputs = run.inputs - span.drawn;
    Slots<KIND> slots = {near_slots + part, far + blockIdx.x * tile.far * parts + part,
                         (u32)tile.near, parts};
    u64 batches = (span.lanes + 4 * parts - 1) / (4 * parts);
    if (way == 0) slots[0] = make_uint4(0, 0, 0, 0);

    for (u64 batch = blockIdx.x; batch < batches; batch += gridDim.x) {
        u32 lane = 4 * (batch * parts + part), drawn_lane = span.first_lane + lane;
        for (u64 i = way; i < run.latches; i += ways)
            slots[latches[i]] = read_lanes(state + i * span.lanes, span.lanes, lane);
        for (u64 cycle = 0; cycle < run.cycles; cycle++) {
            u64 now = cycle_key(run, span.first_cycle + cycle);
            for (u64 i = way; i < span.drawn; i += ways) {
                u64 key = key_at(now, i);
                slots[signals[i]] =
                    make_uint4(random_word(key, drawn_lane), random_word(key, drawn_lane + 1),
                               random_word(key, drawn_lane + 2), random_word(key, drawn_lane + 3));
            }
            for (u64 i = way; i < given_inputs; i += ways) {
                const u32 *row = given + (cycle * given_inputs + i) * span.given_lanes;
                slots[signals[span.drawn + i]] = read_lanes(row, span.given_lanes, lane);
            }
            run_steps(slots, code + way, tile.steps, ways);
            for (u64 i = way; i < run.observed; i += ways)
                watch(run, first + i, cycle, lane, slots[observed[i]]);
            for (u64 i = way; span.records && i < results; i += ways) {
                u32 *row = recorded + (cycle * results + i) * span.lanes;
                write_lanes(row, span.lanes, lane, slots[observed[i]]);
            }
            __syncthreads();
        }
        for (u64 i = way; i < run.latches; i += ways)
            write_lanes(state + i * span.lanes, span.lanes, lane, slots[latches[i]]);
    }
}

#define SPAN_KERNEL(name, kind)                                                                   \
    extern "C" __global__ void __launch_bounds__(1024)                                            \
        name(Run run, Tile tile, Span span, const uint4 *code, const u32 *signals,                \
             const u32 *given, uint4 *far, u32 *state, u64 *first, u32 *recorded) {               \
        run_span<kind>(run, tile, span, code, signals, given, far, state, first, recorded);       \
    }

SPAN_KERNEL(near_span, NEAR)
SPAN_KERNEL(far_span, NEAR_AND_FAR)
