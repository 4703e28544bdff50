// A piece of a circuit's own code. `source.rs` defines THREADS, NEAR_LATCHES, FAR and LINES.

extern __shared__ u32 near_words[];

// A thread takes a lane for `span` cycles. With no latches, others take its later cycles.
extern "C" __global__ void __launch_bounds__(THREADS, 1)
    piece(Run run, Slice slice, u32 span, const u64 *keys, u32 *state, u32 *far, u64 *totals) {
    u32 thread = blockIdx.x * THREADS + threadIdx.x;
    u32 lane = slice.first_lane + thread % (u32)slice.lanes;
    u32 first = thread / (u32)slice.lanes * span, end = min(first + span, (u32)slice.cycles);
    if (first >= end) return;
    u32 *near = near_words + threadIdx.x;
    state += tiled(thread, run.latches);
    far += tiled(thread, FAR);
    u64 sum = 0;

    for (int i = 0; i < NEAR_LATCHES; i++) near[i * THREADS] = state[i * TILE];
#pragma unroll 1
    for (u32 cycle = first; cycle < end; cycle++)
        asm volatile("{\n" LINES "}"
                     : "+l"(sum)
                     : "l"(__cvta_generic_to_global(keys + cycle * (run.inputs + run.observed))),
                       "r"((u32)__cvta_generic_to_shared(near)), "l"(__cvta_generic_to_global(far)),
                       "l"(__cvta_generic_to_global(state)), "r"(lane * (u32)(GOLDEN >> 32)),
                       "r"(mask_of(run, lane))
                     : "memory");
    for (int i = 0; i < NEAR_LATCHES; i++) state[i * TILE] = near[i * THREADS];
    add_to(totals, sum);
}
