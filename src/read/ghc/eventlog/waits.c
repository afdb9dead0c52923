#include "read/ghc/eventlog/waits.h"

#include "model/figure.h"

#include <inttypes.h>

enum {
    MILLISECOND = 1000000,
    /* Ordinary waits take microseconds, which in a long run add up to any amount. */
    SLOW_NS = MILLISECOND,
    /* A busy machine alone makes threads wait for a few of its time slices. */
    MATERIAL_NS = 50 * MILLISECOND,
};

void waits_add(struct waits *waits, uint64_t length_ns) {
    waits->seen = true;
    waits->longest_ns = MAX(waits->longest_ns, length_ns);
    if (length_ns >= SLOW_NS) {
        waits->slow_ns = saturating_add(waits->slow_ns, length_ns);
    }
}

void waits_judge(struct waits *waits, struct trace *trace) {
    if (waits->longest_ns >= MATERIAL_NS ||
        (waits->slow_ns >= MATERIAL_NS && waits->slow_ns > waits->paused_ns)) {
        trace_warn_about(trace, SCOPE_PAUSES,
                         "The program was held up for longer than its pauses show. They leave out "
                         "the wait for threads to stop, the phase stop_threads, which took up to "
                         "%" PRIu64 " ms.",
                         (waits->longest_ns + MILLISECOND / 2) / MILLISECOND);
    } else if (waits->seen) {
        trace_note(trace, "Pauses leave out the wait for threads to stop, as in +RTS -s.");
    }
    *waits = (struct waits){0};
}
