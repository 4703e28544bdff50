// What an example's caller needs on the host.
#include <stdio.h>

void run(void);

static inline void mark(void) {}

static inline void give(int value) { printf("%d\n", value); }

int main(void) {
    run();
    return 0;
}
