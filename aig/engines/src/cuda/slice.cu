// What comes before and after the kernels of many patterns.

// In both kernels on the state, a block has a tile's lanes, and a share of the latches.
extern "C" __global__ void reset_state(Run run, const u8 *initial, u32 *state) {
    state += tiled(blockIdx.x * TILE + threadIdx.x, run.latches);
    for (u64 i = blockIdx.y; i < run.latches; i += gridDim.y)
        state[i * TILE] = spread(initial[i], 0);
}

extern "C" __global__ void sum_state(Run run, Slice slice, const u32 *state, u64 *totals) {
    u32 lane = blockIdx.x * TILE + threadIdx.x;
    u64 last = cycle_key(run, run.cycles), sum = 0;
    state += tiled(lane, run.latches);
#pragma unroll 4
    for (u64 i = blockIdx.y; i < run.latches; i += gridDim.y)
        sum += term(run, key_at(last, run.inputs + run.observed + i), slice.first_lane + lane,
                    state[i * TILE]);
    add_to(totals, sum);
}

// The key of each input and observed literal in each cycle, which is the same for every lane.
extern "C" __global__ void make_keys(Run run, Slice slice, u64 *keys) {
    u32 i = blockIdx.x * blockDim.x + threadIdx.x, signals = run.inputs + run.observed;
    if (i < slice.cycles * signals)
        keys[i] = key_at(cycle_key(run, slice.first_cycle + i / signals), i % signals);
}
