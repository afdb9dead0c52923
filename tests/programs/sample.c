/* A small trace of several chunks, to damage. */
#include "scenario.h"

#include <signal.h>

TMK_EVENT(note, notes, "Text", (str, copied), (interned, kept), (f64, share))

static void emit_in_chunks(uint32_t source) {
    for (uint64_t first = 0; first < 40; first += 10) {
        emit_steps(source, first, first + 10);
        TMK_EMIT(note, "copied", tmk_intern("kept"), 0.5);
        CHECK(tmk_flush() == 0);
    }
}

SCENARIO(closed) {
    start();
    emit_in_chunks(0);
    run_workers(1, 1, emit_in_chunks);
}

SCENARIO(killed) {
    closed(arguments);
    emit_steps(0, 40, 50);
    raise(SIGKILL);
}

MAIN(NAMED(closed), NAMED(killed))
