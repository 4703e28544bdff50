// Many patterns. Each block takes its own through the whole circuit, as `steps.rs` lays it out.

// How many steps ahead an instruction is fetched.
#define AHEAD 4
#define SLOT_MASK 0x3fffffffu

struct Tile {
    // The threads that share an instruction, each with 128 patterns.
    u64 parts;
    // The slots in shared memory, and those after them in global memory.
    u64 near, far;
    u64 steps;
};

enum Kind { NEAR, NEAR_AND_FAR, PLAIN };

extern __shared__ uint4 near_slots[];

template <Kind KIND> struct Slots {
    uint4 *near, *far;
    u32 near_count, parts;

    __device__ uint4 &operator[](u32 slot) const {
        bool is_near = KIND == NEAR || (KIND == NEAR_AND_FAR && slot < near_count);
        return is_near ? near[slot * parts] : far[(slot - near_count) * parts];
    }
};

// An instruction is three operands and a result, each under two rows of the truth table.
template <Kind KIND> __device__ inline void execute(const Slots<KIND> &slots, uint4 code) {
    uint4 a = slots[code.x & SLOT_MASK], b = slots[code.y & SLOT_MASK];
    uint4 c = slots[code.z & SLOT_MASK];
    const u32 rows[8] = {spread(code.x, 30), spread(code.x, 31), spread(code.y, 30),
                         spread(code.y, 31), spread(code.z, 30), spread(code.z, 31),
                         spread(code.w, 30), spread(code.w, 31)};
    slots[code.w & SLOT_MASK] =
        make_uint4(look_up(rows, a.x, b.x, c.x), look_up(rows, a.y, b.y, c.y),
                   look_up(rows, a.z, b.z, c.z), look_up(rows, a.w, b.w, c.w));
}

// The yardstick's instruction is an AND gate: two literals and a result.
__device__ inline void execute(const Slots<PLAIN> &slots, uint4 code) {
    uint4 a = slots[code.x >> 1], b = slots[code.y >> 1];
    u32 x = spread(code.x, 0), y = spread(code.y, 0);
    slots[code.w] = make_uint4((a.x ^ x) & (b.x ^ y), (a.y ^ x) & (b.y ^ y), (a.z ^ x) & (b.z ^ y),
                               (a.w ^ x) & (b.w ^ y));
}

template <Kind KIND>
__device__ inline void run_steps(const Slots<KIND> &slots, const uint4 *code, u32 steps, u32 ways) {
    uint4 fetched[AHEAD];
#pragma unroll
    for (int i = 0; i < AHEAD; i++, code += ways) fetched[i] = __ldg(code);
    for (u32 step = 0; step < steps; step += AHEAD) {
#pragma unroll
        for (int i = 0; i < AHEAD; i++, code += ways) {
            uint4 instruction = fetched[i];
            fetched[i] = __ldg(code);
            __syncthreads();
            if (instruction.w != 0) execute(slots, instruction);
        }
    }
    __syncthreads();
}

__device__ inline u64 terms(const Run &run, u64 key, u32 lane, uint4 words) {
    return term(run, key, lane, words.x) + term(run, key, lane + 1, words.y) +
           term(run, key, lane + 2, words.z) + term(run, key, lane + 3, words.w);
}

// `signals` has the slots of the inputs, the observed literals and the latches.
template <Kind KIND>
__device__ inline void simulate(Run run, Slice slice, Tile tile, const uint4 *code,
                                const u32 *signals, u32 *state, uint4 *far, u64 *totals) {
    u32 parts = tile.parts, ways = blockDim.x / parts;
    u32 part = threadIdx.x % parts, way = threadIdx.x / parts;
    u32 first_latch = run.inputs + run.observed;
    Slots<KIND> slots = {near_slots + part, far + blockIdx.x * tile.far * parts + part,
                         (u32)tile.near, parts};
    // With no latches, cycles are as independent as patterns.
    u64 batches = (slice.lanes + 4 * parts - 1) / (4 * parts), sum = 0;
    u64 jobs = run.latches ? batches : batches * slice.cycles;
    u64 span = run.latches ? slice.cycles : 1;
    if (way == 0) slots[0] = make_uint4(0, 0, 0, 0);

    for (u64 job = blockIdx.x; job < jobs; job += gridDim.x) {
        u32 lane = 4 * (job % batches * parts + part);
        uint4 *latches = (uint4 *)(state + tiled(lane, run.latches));
        lane += slice.first_lane;
        for (u64 i = way; i < run.latches; i += ways)
            slots[signals[first_latch + i]] = latches[i * (TILE / 4)];
        u64 first_cycle = slice.first_cycle + job / batches;
        for (u64 cycle = first_cycle; cycle < first_cycle + span; cycle++) {
            u64 now = cycle_key(run, cycle);
            for (u32 i = way; i < run.inputs; i += ways) {
                u64 key = key_at(now, i);
                slots[signals[i]] =
                    make_uint4(random_word(key, lane), random_word(key, lane + 1),
                               random_word(key, lane + 2), random_word(key, lane + 3));
            }
            run_steps(slots, code + way, tile.steps, ways);
            for (u32 i = run.inputs + way; i < first_latch; i += ways)
                sum += terms(run, key_at(now, i), lane, slots[signals[i]]);
            __syncthreads();
        }
        for (u64 i = way; i < run.latches; i += ways)
            latches[i * (TILE / 4)] = slots[signals[first_latch + i]];
    }
    add_to(totals, sum);
}

#define KERNEL(name, kind)                                                                        \
    extern "C" __global__ void __launch_bounds__(1024)                                            \
        name(Run run, Slice slice, Tile tile, const uint4 *code, const u32 *signals, u32 *state,  \
             uint4 *far, u64 *totals) {                                                           \
        simulate<kind>(run, slice, tile, code, signals, state, far, totals);                      \
    }

KERNEL(near_steps, NEAR)
KERNEL(far_steps, NEAR_AND_FAR)
KERNEL(plain_steps, PLAIN)
