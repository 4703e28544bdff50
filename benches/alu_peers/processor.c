// What an example's caller needs on the processor. The ports are those of processor.rs.
#define PORTS ((volatile int *)0x80000000u)

enum { MARK, GIVE, END };

void run(void);

static inline void mark(void) { PORTS[MARK] = 0; }

static inline void give(int value) { PORTS[GIVE] = value; }

void start(void) {
    run();
    for (;;) PORTS[END] = 0;
}

__asm__(".section .init, \"ax\"\n.globl _start\n_start: la sp, stack_top\nj start\n.text");
