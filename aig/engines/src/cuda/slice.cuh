// A part of a run of many patterns, and the state that one part leaves for the next.

// As in `wave.rs`.
#define TILE 256
#define TOTALS 1024

struct Slice {
    u64 first_lane, lanes, first_cycle, cycles;
};

// Where a lane's first word is, if each has `words`. Its others follow TILE apart.
__device__ inline u64 tiled(u32 lane, u64 words) { return lane / TILE * words * TILE + lane % TILE; }

// The sum is kept in parts, so that threads do not queue for one word.
__device__ inline void add_to(u64 *totals, u64 sum) {
    if (sum != 0) atomicAdd(totals + (blockIdx.x * blockDim.x + threadIdx.x) % TOTALS, sum);
}
