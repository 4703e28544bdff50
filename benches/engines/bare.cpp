// A Verilator model in the barest loop. ports.h lists its INPUTS and OUTPUTS.
//
// It replays the file `opening`, a cycle a row, and from then on holds the inputs. For each count
// that it reads, it runs so many cycles, and writes their CPU seconds and then the outputs.
#include <cstdint>
#include <cstdio>
#include <ctime>

#include "Vmodel.h"
#include "ports.h"

static inline void cycle(Vmodel& model) {
    model.clk = 0;
    model.eval();
    model.clk = 1;
    model.eval();
}

int main() {
    Vmodel model;
    std::FILE* opening = std::fopen("opening", "rb");
#define READ(port) std::fread(&model.port, sizeof model.port, 1, opening) == 1 &&
    while (INPUTS(READ) true) cycle(model);

    for (std::uint64_t cycles; std::fread(&cycles, sizeof cycles, 1, stdin) == 1;) {
        const std::clock_t start = std::clock();
        for (std::uint64_t done = 0; done < cycles; ++done) cycle(model);
        const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
        std::fwrite(&seconds, sizeof seconds, 1, stdout);
#define WRITE(port) std::fwrite(&model.port, sizeof model.port, 1, stdout);
        OUTPUTS(WRITE)
        std::fflush(stdout);
    }
}
