/* Runs a kernel on the arguments in `input`, a work-item at a time, and writes `output`. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { PAGE = 4096, MOST_VALUES = 256, STACK = 1 << 20 };

void gatesmith_call(const unsigned long *values, unsigned long memory, void *result);

static struct {
    unsigned long global[3], local[3], offset[3], dimensions, cooperate, values, bytes;
} sizes;
static unsigned long id[3], values[MOST_VALUES], result;
static char *memory;

/* Under C's name and under OpenCL's, unless the user has defined it. */
#define QUERY(name, length, answer, beyond)                                          \
    __attribute__((weak)) size_t name(unsigned d) { return d < 3 ? answer : beyond; } \
    __attribute__((weak)) size_t _Z##length##name##j(unsigned d) { return d < 3 ? answer : beyond; }

QUERY(get_global_id, 13, id[d] + sizes.offset[d], 0)
QUERY(get_global_size, 15, sizes.global[d], 1)
QUERY(get_global_offset, 17, sizes.offset[d], 0)
QUERY(get_local_id, 12, id[d] % sizes.local[d], 0)
QUERY(get_local_size, 14, sizes.local[d], 1)
QUERY(get_group_id, 12, id[d] / sizes.local[d], 0)
QUERY(get_num_groups, 14, sizes.global[d] / sizes.local[d], 1)

__attribute__((weak)) unsigned get_work_dim(void) { return sizes.dimensions; }
__attribute__((weak)) unsigned _Z12get_work_dimv(void) { return sizes.dimensions; }

/* One work-item runs at a time. */
__attribute__((weak)) void gatesmith_lock(int number) { (void)number; }
__attribute__((weak)) void gatesmith_unlock(int number) { (void)number; }

static void need(int holds)
{
    if (!holds)
        exit(1);
}

/* Work-items that cooperate each have a stack, and take turns from barrier to barrier. */
static ucontext_t scheduler, *running;
static unsigned long ended;

__attribute__((weak)) void _Z7barrierj(unsigned flags)
{
    (void)flags;
    if (running)
        swapcontext(running, &scheduler);
}

static void run_item(void)
{
    gatesmith_call(values, (unsigned long)memory, &result);
    ended++;
}

static unsigned long product(const unsigned long *size) { return size[0] * size[1] * size[2]; }

/* The point with this number, where dimension 0 is innermost. */
static void locate(unsigned long number, const unsigned long *size, unsigned long *point)
{
    for (int d = 0; d < 3; number /= size[d], d++)
        point[d] = number % size[d];
}

static void run_group(const unsigned long *group, ucontext_t *items, char *stacks)
{
    unsigned long count = product(sizes.local);
    for (unsigned long item = 0; item < count; item++) {
        getcontext(&items[item]);
        items[item].uc_stack = (stack_t){.ss_sp = stacks + item * STACK, .ss_size = STACK};
        items[item].uc_link = &scheduler;
        makecontext(&items[item], run_item, 0);
    }
    for (ended = 0; ended == 0;)
        for (unsigned long item = 0; item < count; item++) {
            locate(item, sizes.local, id);
            for (int d = 0; d < 3; d++)
                id[d] += group[d] * sizes.local[d];
            running = &items[item];
            swapcontext(&scheduler, running);
        }
    need(ended == count);
}

static void run_groups(void)
{
    ucontext_t *items = calloc(product(sizes.local), sizeof *items);
    char *stacks = calloc(product(sizes.local), STACK);
    need(items && stacks);
    unsigned long groups[3], group[3];
    for (int d = 0; d < 3; d++)
        groups[d] = sizes.global[d] / sizes.local[d];
    for (unsigned long number = 0; number < product(groups); number++) {
        locate(number, groups, group);
        run_group(group, items, stacks);
    }
    free(stacks);
    free(items);
}

int main(void)
{
    /* A trap is an answer, and is to leave no core file. */
    signal(SIGFPE, _Exit), signal(SIGILL, _Exit), signal(SIGTRAP, _Exit), signal(SIGSEGV, _Exit);

    FILE *input = fopen("input", "rb");
    need(input && fread(&sizes, sizeof sizes, 1, input) == 1 && sizes.values <= MOST_VALUES);
    memory = aligned_alloc(PAGE, sizes.bytes);
    need(memory && fread(values, sizeof *values, sizes.values, input) == sizes.values);
    need(fread(memory, 1, sizes.bytes, input) == sizes.bytes);
    fclose(input);

    if (sizes.cooperate && product(sizes.global))
        run_groups();
    else
        for (unsigned long number = 0; number < product(sizes.global); number++) {
            locate(number, sizes.global, id);
            run_item();
        }

    FILE *output = fopen("output", "wb");
    need(output && fwrite(memory, 1, sizes.bytes, output) == sizes.bytes);
    need(fwrite(&result, sizeof result, 1, output) == 1);
    free(memory);
    return fclose(output) != 0;
}
