/* The first work-item of each group adds to one counter, again and again, under a lock. -D chooses
 * the lock: SPIN, BACKOFF, TICKET_BACKOFF or TICKET_SLEEP in memory, or else the queue on chip.
 * `words` starts as 32 zeros. */
#define SHORTEST_SLEEP 2
#define LONGEST_SLEEP 16
/* The turn has a beat to itself. */
#define TURN 16

/* Returns the length of the next sleep. */
uint sleep(uint length)
{
    for (uint i = 0; i < length; i++)
        mem_fence(CLK_GLOBAL_MEM_FENCE);
    return length < LONGEST_SLEEP ? length + 1 : SHORTEST_SLEEP;
}

uint first_sleep(void)
{
    return SHORTEST_SLEEP + get_group_id(0) % 8;
}

#if defined SPIN
static void lock(volatile __global uint *words)
{
    while (atomic_xchg(words, 1))
        ;
}

static void unlock(volatile __global uint *words) { atomic_xchg(words, 0); }

#elif defined BACKOFF
static void lock(volatile __global uint *words)
{
    for (uint length = first_sleep(); atomic_xchg(words, 1);)
        length = sleep(length);
}

static void unlock(volatile __global uint *words) { words[0] = 0; }

#elif defined TICKET_BACKOFF
static void lock(volatile __global uint *words)
{
    uint ticket = atomic_inc(words);
    for (uint length = first_sleep(); words[TURN] != ticket;)
        length = sleep(length);
}

static void unlock(volatile __global uint *words) { words[TURN]++; }

#elif defined TICKET_SLEEP
static void lock(volatile __global uint *words)
{
    uint ticket = atomic_inc(words);
    while (words[TURN] != ticket)
        ;
}

static void unlock(volatile __global uint *words) { words[TURN]++; }

#else
void gatesmith_lock(int number);
void gatesmith_unlock(int number);
#define lock(words) ((void)words, gatesmith_lock(0))
#define unlock(words) gatesmith_unlock(0)
#endif

__kernel void count(volatile __global uint *words, __global uint *counter, int rounds)
{
    if (get_local_id(0) != 0)
        return;
    for (int round = 0; round < rounds; round++) {
        lock(words);
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        *counter += 1;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        unlock(words);
    }
}
