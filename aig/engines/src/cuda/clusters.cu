// One stimulus, or up to 32. Each block runs a cluster a stage, as `clusters.rs` lays them out.

// How many imports a thread has under way at once.
#define FETCHED 8
// How many of a block's threads evaluate gates.
#define WORKERS 256

struct Launch {
    u64 stages;
    // Global values come in two banks this far apart, which swap in each cycle.
    u64 bank;
    u64 first_cycle, end_cycle, lane;
    // Inputs are `given`, and results are `recorded`. Otherwise they are random, and summed.
    u64 is_trace;
};

// A cluster's words in `code`: its instructions, where each level ends, its imports, its exports.
struct Cluster {
    u32 start, instructions, levels, imports, exports;
    // The levels after these have no more instructions than a warp has threads.
    u32 wide_levels;

    __device__ u32 gate_words() const { return 2 * instructions + levels; }
    __device__ u32 words() const { return gate_words() + imports + 2 * exports; }
    // Even, so that the next cluster's instructions are aligned.
    __device__ u32 room() const { return (words() + 1) & ~1u; }
};

extern __shared__ uint2 cluster_memory[];

// All blocks are resident, since the launch is cooperative.
__device__ inline void wait_for_all_blocks(u64 *arrivals, u64 &awaited) {
    __syncthreads();
    awaited += gridDim.x;
    if (threadIdx.x == 0 && gridDim.x > 1) {
        __threadfence();
        atomicAdd(arrivals, 1ull);
        while (*(volatile u64 *)arrivals < awaited) {
        }
        __threadfence();
    }
    __syncthreads();
}

__device__ inline void copy_words(u32 *to, const u32 *from, u32 count) {
#pragma unroll 4
    for (u32 i = threadIdx.x; i < count; i += blockDim.x) to[i] = __ldg(from + i);
}

// With ONE_BIT, each value is 0 or 1.
template <bool ONE_BIT> __device__ inline u32 evaluate(uint2 word, const u32 *values) {
    u32 a = values[word.x & 0xffff], b = values[word.x >> 16], c = values[word.y & 0xffff];
    if (ONE_BIT) return word.y >> 16 >> (a + 2 * b + 4 * c) & 1;
    u32 rows[8];
#pragma unroll
    for (int row = 0; row < 8; row++) rows[row] = spread(word.y, 16 + row);
    return look_up(rows, a, b, c);
}

// A cluster in shared memory.
struct Loaded {
    const uint2 *instructions;
    const u32 *level_ends;
    u32 *values, *results;
};

// For the first WORKERS threads, since each that takes part makes a barrier slower. What a level
// needs of the code is read before the barrier, so that only the operands are waited for.
template <bool ONE_BIT> __device__ inline void run_wide_levels(Cluster cluster, Loaded at) {
    u32 i = threadIdx.x, last = cluster.instructions - 1, end = at.level_ends[0];
    uint2 word = at.instructions[min(i, last)];
#pragma unroll 1
    for (u32 level = 1; level <= cluster.wide_levels; level++) {
        u32 next_end = at.level_ends[min(level, cluster.levels - 1)];
#pragma unroll 1
        for (; i < end; i += WORKERS) {
            uint2 next = at.instructions[min(i + WORKERS, last)];
            at.results[i] = evaluate<ONE_BIT>(word, at.values);
            word = next;
        }
        end = next_end;
        asm volatile("bar.sync 1, %0;" : : "n"(WORKERS) : "memory");
    }
}

// For the first warp, which needs no barrier. Threads beyond a level's width repeat its last
// instruction, since a branch would hold back the reads of the next level's code.
template <bool ONE_BIT> __device__ inline void run_narrow_levels(Cluster cluster, Loaded at) {
    auto end_of = [&](u32 level) { return at.level_ends[min(level, cluster.levels - 1)]; };
    u32 level = cluster.wide_levels, start = level == 0 ? 0 : end_of(level - 1);
    u32 end = end_of(level), next_end = end_of(level + 1), i = min(start + threadIdx.x, end - 1);
    uint2 word = at.instructions[i];
#pragma unroll 4
    for (; level < cluster.levels; level++) {
        u32 next_i = min(end + threadIdx.x, next_end - 1);
        uint2 next = at.instructions[next_i];
        end = next_end;
        next_end = end_of(level + 2);
        at.results[i] = evaluate<ONE_BIT>(word, at.values);
        __syncwarp();
        i = next_i;
        word = next;
    }
}

// `gates` are the instructions and the levels' ends, and `lists` the imports and exports.
template <bool ONE_BIT>
__device__ inline void run_cluster(Cluster cluster, const u32 *gates, const u32 *lists, u32 *values,
                                   u32 *global, u32 bank) {
    if (cluster.instructions == 0) return;
    const u32 *exports = lists + cluster.imports;
    Loaded at = {(const uint2 *)gates, gates + 2 * cluster.instructions, values,
                 values + 1 + cluster.imports};

    if (threadIdx.x == 0) values[0] = 0;
    for (u32 first = threadIdx.x; first < cluster.imports; first += FETCHED * blockDim.x) {
        u32 words[FETCHED];
#pragma unroll
        for (u32 k = 0, i = first; k < FETCHED; k++, i += blockDim.x)
            if (i < cluster.imports) words[k] = __ldcg(global + (lists[i] ^ bank));
#pragma unroll
        for (u32 k = 0, i = first; k < FETCHED; k++, i += blockDim.x)
            if (i < cluster.imports) values[1 + i] = ONE_BIT ? words[k] & 1 : words[k];
    }
    __syncthreads();
    if (threadIdx.x < WORKERS) run_wide_levels<ONE_BIT>(cluster, at);
    if (threadIdx.x < 32) run_narrow_levels<ONE_BIT>(cluster, at);
    __syncthreads();
#pragma unroll 4
    for (u32 i = threadIdx.x; i < cluster.exports; i += blockDim.x)
        __stcg(global + (exports[2 * i + 1] ^ bank), at.results[exports[2 * i]]);
}

// A bank starts with the inputs, the observed literals and the latches. A RESIDENT block has the
// code of all its stages in shared memory, and then the values. Any other has one stage's gates.
template <bool ONE_BIT, bool RESIDENT>
__device__ inline void run_clusters(Run run, Launch launch, const Cluster *table, const u32 *code,
                                    u32 *global, const u8 *given, u8 *recorded, u64 *arrivals,
                                    u64 *total) {
    // From the far end, where blocks and threads have least else to do.
    u32 threads = gridDim.x * blockDim.x;
    u32 thread = threads - 1 - (blockIdx.x * blockDim.x + threadIdx.x);
    u32 first_latch = run.inputs + run.observed, end = first_latch + run.latches;
    u64 awaited = 0, sum = 0;
    auto bank_of = [&](u64 cycle) { return (u32)(cycle % 2 * launch.bank); };
    auto key = [&](u64 cycle, u32 signal) { return key_at(cycle_key(run, cycle), signal); };
    auto apply_inputs = [&](u64 cycle) {
        for (u32 i = thread; i < run.inputs && cycle < launch.end_cycle; i += threads)
            __stcg(global + bank_of(cycle) + i,
                   launch.is_trace ? (u32)given[(cycle - launch.first_cycle) * run.inputs + i]
                                   : random_word(key(cycle, i), launch.lane));
    };

    u32 *shared = (u32 *)cluster_memory, *values = shared;
    table += blockIdx.x;
    for (u32 stage = 0; RESIDENT && stage < launch.stages; stage++) {
        Cluster cluster = table[stage * gridDim.x];
        copy_words(values, code + cluster.start, cluster.words());
        values += cluster.room();
    }
    Cluster next = *table;
    apply_inputs(launch.first_cycle);
    wait_for_all_blocks(arrivals, awaited);
    for (u64 cycle = launch.first_cycle; cycle < launch.end_cycle; cycle++) {
        apply_inputs(cycle + 1);
        u32 *gates = shared;
        for (u32 stage = 1; stage <= launch.stages; stage++) {
            Cluster cluster = next;
            next = table[stage < launch.stages ? stage * gridDim.x : 0];
            if (!RESIDENT) {
                copy_words(gates, code + cluster.start, cluster.gate_words());
                values = gates + cluster.gate_words();
            }
            const u32 *lists = (RESIDENT ? gates : code + cluster.start) + cluster.gate_words();
            run_cluster<ONE_BIT>(cluster, gates, lists, values, global, bank_of(cycle));
            if (RESIDENT) gates += cluster.room();
            wait_for_all_blocks(arrivals, awaited);
        }
        // The next cycle writes none of these, so no block need wait for them to be read.
        for (u32 i = run.inputs + thread; i < (launch.is_trace ? end : first_latch); i += threads) {
            u32 word = __ldcg(global + bank_of(cycle + (i >= first_latch)) + i);
            u64 row = (cycle - launch.first_cycle) * (end - run.inputs);
            if (launch.is_trace)
                recorded[row + i - run.inputs] = word & 1;
            else
                sum += term(run, key(cycle, i), launch.lane, word);
        }
    }
    for (u32 i = first_latch + thread; i < end && launch.end_cycle == run.cycles; i += threads)
        sum += term(run, key(run.cycles, i), launch.lane, __ldcg(global + bank_of(run.cycles) + i));
    if (sum != 0) atomicAdd(total, sum);
}

#define CLUSTERS(name, one_bit, resident)                                                         \
    extern "C" __global__ void __launch_bounds__(512, 1)                                          \
        name(Run run, Launch launch, const Cluster *table, const u32 *code, u32 *global,          \
             const u8 *given, u8 *recorded, u64 *arrivals, u64 *total) {                          \
        run_clusters<one_bit, resident>(run, launch, table, code, global, given, recorded,        \
                                        arrivals, total);                                         \
    }

CLUSTERS(resident_bits, true, true)
CLUSTERS(resident_words, false, true)
CLUSTERS(fetched_bits, true, false)
CLUSTERS(fetched_words, false, false)
