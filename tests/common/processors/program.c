// What the processors run, round after round: each gives four words to OUTPUT. The first two are
// always the same, and the others follow from all the rounds so far.
#include <stdint.h>

#define OUTPUT (*(volatile uint32_t *)0x80000000u)
#define LIMIT 200
#define COUNT 16

static uint8_t is_composite[LIMIT];
static int16_t samples[COUNT];

static uint32_t count_primes(void) {
    uint32_t count = 0;
    for (int n = 0; n < LIMIT; n++) is_composite[n] = 0;
    for (int n = 2; n < LIMIT; n++) {
        if (is_composite[n]) continue;
        count++;
        for (int multiple = n * n; multiple < LIMIT; multiple += n) is_composite[multiple] = 1;
    }
    return count;
}

static uint32_t crc32(const volatile char *text) {
    uint32_t crc = ~0u;
    for (; *text; text++) {
        crc ^= (uint8_t)*text;
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (0xedb88320u & -(crc & 1));
    }
    return ~crc;
}

static uint32_t next_random(uint32_t state) { return state * 1664525u + 1013904223u; }

static uint32_t sort_samples(uint32_t state) {
    for (int filled = 0; filled < COUNT; filled++) {
        state = next_random(state);
        int16_t sample = (int16_t)(state >> 16);
        int at = filled;
        for (; at > 0 && samples[at - 1] > sample; at--) samples[at] = samples[at - 1];
        samples[at] = sample;
    }
    return state;
}

static uint32_t mix_samples(uint32_t state) {
    uint32_t mix = 0;
    for (int at = 0; at < COUNT; at++) {
        int32_t sample = samples[at];
        mix += (uint32_t)(sample / (at + 1)) + state % (uint32_t)(at + 7);
        mix ^= (uint32_t)(((uint64_t)mix * state) >> 32) + (uint32_t)(sample >> at);
    }
    return mix;
}

void run(void) {
    for (uint32_t state = 1;;) {
        OUTPUT = count_primes();
        OUTPUT = crc32("123456789");
        state = sort_samples(state);
        OUTPUT = (uint32_t)samples[COUNT / 2];
        OUTPUT = mix_samples(state);
    }
}

__asm__(".section .init, \"ax\"\n.globl _start\n_start: li sp, 0x1000\nj run\n.text");
