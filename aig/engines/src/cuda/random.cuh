// Random stimuli and their signature, as `random.rs` defines them.

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;

#define GOLDEN 0x9e3779b97f4a7c15ull

struct Run {
    u64 seed, cycles, patterns;
    u64 inputs, observed, latches;
};

__device__ inline u64 scramble(u64 x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ull;
    x = (x ^ x >> 27) * 0x94d049bb133111ebull;
    return x ^ x >> 31;
}

__device__ inline u64 key_at(u64 key, u64 index) { return scramble(key + (index + 1) * GOLDEN); }

__device__ inline u64 cycle_key(const Run &run, u64 cycle) {
    return key_at(scramble(run.seed), cycle);
}

__device__ inline u32 random_word(u64 key, u32 lane) {
    u32 x = lane * (u32)(GOLDEN >> 32) + (u32)key;
    x = (x ^ x >> 16) * 0x21f0aaadu;
    x = (x ^ x >> 15 ^ (u32)(key >> 32)) * 0x735a2d97u;
    return x ^ x >> 15;
}

// The bits of a lane that are patterns of the run.
__device__ inline u32 mask_of(const Run &run, u32 lane) {
    u64 patterns = run.patterns - min(run.patterns, 32ull * lane);
    return patterns >= 32 ? ~0u : (1u << patterns) - 1;
}

// What a word adds to the sum.
__device__ inline u64 term(const Run &run, u64 key, u32 lane, u32 word) {
    return (u64)(word & mask_of(run, lane)) * (random_word(key, lane) | 1);
}

__device__ inline u32 choose(u32 select, u32 high, u32 low) {
    return (select & high) | (~select & low);
}

// Each of `rows` is a row of a truth table, copied across the word.
__device__ inline u32 look_up(const u32 (&rows)[8], u32 a, u32 b, u32 c) {
    return choose(c, choose(b, choose(a, rows[7], rows[6]), choose(a, rows[5], rows[4])),
                  choose(b, choose(a, rows[3], rows[2]), choose(a, rows[1], rows[0])));
}

// A bit, copied across the word.
__device__ inline u32 spread(u32 word, u32 bit) { return 0u - (word >> bit & 1); }
