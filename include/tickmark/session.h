/* Starting, steering and stopping a recording. */
#ifndef TICKMARK_SESSION_H
#define TICKMARK_SESSION_H

#include <tickmark/detail/compiler.h>

TMK_BEGIN_C_

/* Takes the next `size` bytes of the trace, and returns 0 or an errno value. Calls never overlap.
   They come from the writer thread and from callers of tmk_flush and tmk_stop; with no writer
   thread, from whichever thread fills a buffer. */
typedef int tmk_output_function(void *context, const void *bytes, size_t size);

/* Bits of `tmk_config.options`, with the environment settings that do the same. */
enum tmk_option {
    TMK_FLIGHT = 1,           /* TICKMARK_MODE=flight: keep only the newest events */
    TMK_START_PAUSED = 2,     /* TICKMARK_PAUSED=1: record nothing until tmk_resume */
    TMK_PRIVATE_BUFFERS = 4,  /* TICKMARK_BUFFERS=private: immune to writeback, not to kill -9 */
    TMK_NO_WRITER_THREAD = 8, /* TICKMARK_WRITER=0: each thread writes the buffers that it fills */
    TMK_NO_STOP_AT_EXIT = 16  /* only tmk_stop closes the trace, so later destructors count */
};

/* Whatever is left zero is taken from the environment. */
struct tmk_config {
    const char *path;            /* TICKMARK_OUTPUT: the trace file, where %p is the process id */
    const char *kinds;           /* TICKMARK_KINDS: "a,b" or "all,-c"; all by default */
    tmk_output_function *output; /* takes the trace in place of a file */
    void *context;               /* the first argument of `output` */
    size_t flight_bytes;         /* TICKMARK_FLIGHT_SIZE: each thread's ring; 512 KiB by default */
    unsigned options;            /* any of `enum tmk_option` */
    uint32_t node_limit;         /* TICKMARK_NODE_LIMIT: of the call tree; a million by default */
    const char *snapshots;       /* TICKMARK_SNAPSHOTS: see tmk_snapshot_is_due */
    uintptr_t reserved[8];       /* must be zero */
};

/* Starts recording, and returns 0 or an errno value. `config` may be NULL. With no path, output
   function or flight mode there is nowhere to record, and sites stay off. Calls nest, and the first
   settings win. Not for signal handlers. */
TMK_API_ int tmk_start(const struct tmk_config *config);

/* Undoes one successful tmk_start; the last one closes the trace, as exit does. Not for signal
   handlers. */
TMK_API_ void tmk_stop(void);

/* Writes out what all threads have recorded so far, and returns 0 or an errno value. A file needs
   no flush to survive a crash. Not for signal handlers. */
TMK_API_ int tmk_flush(void);

/* Switch all recording off and on again, leaving the choice of kinds as it is. They do not nest. */
TMK_API_ void tmk_pause(void);
TMK_API_ void tmk_resume(void);

/* Switch one kind, or "all", and ask about one. tmk_start sets every kind afresh. */
TMK_API_ void tmk_kind_set(const char *kind);
TMK_API_ void tmk_kind_clear(const char *kind);
TMK_API_ bool tmk_kind_is_set(const char *kind);

/* Bracket work that the calling thread does only for the sake of recording, such as a census of the
   heap. Reports show it as tickmark's time. They do not nest; keep them outside pauses. */
TMK_API_ void tmk_overhead_begin(void);
TMK_API_ void tmk_overhead_end(void);

/* Prints the newest `count` records of all threads to `descriptor`, oldest first. Takes no lock and
   does not call malloc, so it suits an assertion handler, a crash handler and gdb's `call`. */
TMK_API_ void tmk_flight_print(int descriptor, size_t count);

TMK_END_C_

#if TMK_LEVEL == 0
#define tmk_start(...) TMK_NEVER_VALUE_(int, tmk_start(__VA_ARGS__))
#define tmk_stop() ((void)0)
#define tmk_flush() TMK_NEVER_VALUE_(int, tmk_flush())
#define tmk_pause() ((void)0)
#define tmk_resume() ((void)0)
#define tmk_kind_set(kind) TMK_NEVER_(tmk_kind_set(kind))
#define tmk_kind_clear(kind) TMK_NEVER_(tmk_kind_clear(kind))
#define tmk_kind_is_set(kind) TMK_NEVER_VALUE_(bool, tmk_kind_is_set(kind))
#define tmk_overhead_begin() ((void)0)
#define tmk_overhead_end() ((void)0)
#define tmk_flight_print(descriptor, count) TMK_NEVER_(tmk_flight_print(descriptor, count))
#endif

#endif
