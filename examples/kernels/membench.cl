/* The first work-item of each group makes many accesses to one word. -D gives the eight kinds: they
 * are plain or ATOMIC, read or WRITE, and go to a word for each group or one that is CONTENDED. */
#ifdef CONTENDED
#define APART 0
#else
#define APART 16
#endif

__kernel void membench(volatile __global uint *words, __global uint *sums, int accesses)
{
    if (get_local_id(0) != 0)
        return;
    volatile __global uint *word = words + APART * get_group_id(0);
    uint sum = 0;
    for (int i = 0; i < accesses; i++) {
#if defined ATOMIC && defined WRITE
        atomic_xchg(word, i);
#elif defined ATOMIC
        sum += atomic_add(word, 0);
#elif defined WRITE
        *word = i;
#else
        sum += *word;
#endif
    }
    sums[get_group_id(0)] = sum;
}
