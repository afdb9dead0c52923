/* A second source file, a shared object or a plug-in, as the test builds it. */
#define IN_PART
#include "twins.h"

TMK_COUNTER(part_runs, "Known only once this part is loaded")

void part_run(uint32_t source) {
    start();
    emit_twins();
    emit_steps(source, 0, 10);
    TMK_TICK(part_runs);
#ifndef NEVER_STOPS
    tmk_stop();
#endif
}
