/* What every reader yields: facts about a run, and its records in time order. Records stream past
   in batches. Types and threads may be added as they do, and the other facts are final only after
   the last batch, except where noted. */
#pragma once

#include "model/profile.h"
#include "model/record.h"
#include "model/scope.h"

struct thread {
    uint64_t id; /* as the system knew it, so two threads may share one */
    char *name;  /* its latest name so far, or NULL */
};

/* How many values were from `smallest` to `largest`, both included. */
struct bin {
    uint64_t smallest;
    uint64_t largest;
    uint64_t count;
};

enum counter_form {
    COUNTER_PLAIN,     /* only a total */
    COUNTER_TOTAL,     /* and a count of the values in it */
    COUNTER_HISTOGRAM, /* and their bins */
    COUNTER_CLASS,     /* the same for objects' sizes in words, and what the words were used for */
};

enum word_use { WORDS_ADMIN, WORDS_GOODS, WORDS_SLOP, WORD_USE_COUNT };

/* Exact figures that have no record per tick. */
struct counter {
    const struct record_type *type;
    enum counter_form form;
    uint64_t total; /* may be FIGURE_UNKNOWN in a histogram */
    uint64_t count;
    GArray *bins; /* of struct bin: all of them, smallest first; or NULL */
    uint64_t words[WORD_USE_COUNT];
};

/* How often the program used its recorder in one wrong way. The strings are static. */
struct misuse_count {
    const char *name;
    const char *description;
    uint64_t count;
};

/* One of several traces that were combined. A figure that it cannot give is FIGURE_UNKNOWN. */
struct trace_part {
    char *path;
    char *program; /* or NULL */
    uint64_t pid;  /* or 0 */
    uint64_t run;  /* or 0 */
    uint64_t duration_ns;
    bool complete;
    bool times_pauses;     /* it would show a pause if there were one */
    bool knows_end;        /* what was live then */
    uint32_t first_thread; /* in the combined trace, where its threads follow one another */
    uint64_t pause_count;
    uint64_t max_pause_ns;
    double collector_share; /* or NAN */
    uint64_t peak_bytes;
    uint64_t max_live_bytes; /* after a collection */
    uint64_t allocated_bytes;
    GPtrArray *warnings; /* of char * */
};

struct trace;

struct trace_source {
    size_t (*read)(struct trace *trace, const struct record **batch);
    void (*free)(void *state);
    void *state;
};

struct trace {
    /* Known from the start. */
    const char *format; /* for people, such as "tickmark 1" */
    char *program;      /* or NULL */
    uint64_t pid;       /* or 0 */
    uint64_t parent_pid;
    uint64_t run;           /* the same for all processes of one `tickmark run`; or 0 */
    bool forked;            /* the process began as a copy of another, heap and all */
    bool takes_tick_rate;   /* the file does not say how fast its clock ran */
    bool guesses_tick_rate; /* and nobody else did, so times rest on an estimate */
    bool input_flawed;      /* the bytes were cut or damaged on the way, so it cannot be complete */
    bool flight;            /* only the newest records were kept */
    bool overwritten;       /* the oldest are gone, which in flight mode is no loss */
    uint64_t pauses_from_ns; /* pauses and collections before this were overwritten */
    uint64_t phases_from_ns; /* the same for other phases; never before `pauses_from_ns` */

    GPtrArray *types;     /* of struct record_type */
    GArray *threads;      /* of struct thread */
    GArray *counters;     /* of struct counter */
    GArray *size_buckets; /* of struct bin: allocations by bytes, those in use only */
    GArray *misuses;      /* of struct misuse_count */
    struct profile profile;

    /* Set if the size buckets hold only some allocations, and says which. They then count in
       words, and each has its runtime's name for it. The strings are static. */
    const char *sized_part;
    GPtrArray *size_bucket_names;

    /* What the file states outright, which overrides what its records add up to. */
    uint64_t allocated_bytes; /* or FIGURE_UNKNOWN */
    uint64_t max_live_bytes;  /* or FIGURE_UNKNOWN */
    GPtrArray *labels;        /* of char *: those that are tied to no address */

    uint64_t duration_ns;
    bool complete;        /* closed by its recorder, and undamaged */
    uint64_t lost_events; /* dropped by the recorder; FIGURE_UNKNOWN if it cannot say how many */
    uint64_t writer_ns;   /* processor time of the recorder's own thread */
    GPtrArray *warnings;  /* of char *: sentences that every output must show */
    unsigned doubted;     /* the union of their scopes */
    GPtrArray *notes;     /* of char *: sentences on what the figures of a sound file mean */

    /* Of struct trace_part, if this stands for several traces; else NULL. It then has no records,
       and its warnings are all that there are. */
    GArray *parts;
    bool uneven;                 /* some figure covers only some of the parts */
    GHashTable *uneven_counters; /* the names of the counters that do, or NULL */

    uint64_t bytes_total; /* for showing progress */
    uint64_t bytes_read;

    struct trace_source source;
};

struct trace *trace_new(void);
void trace_free(struct trace *trace);

/* Points `batch` at the next records and returns their number, or 0 at the end. They last, with
   their values, until the next call. Damage is stepped over, and becomes a warning. */
size_t trace_read(struct trace *trace, const struct record **batch);

/* For readers. */
struct record_type *trace_add_type(struct trace *trace, const char *name, const char *kind,
                                   const char *description);
uint32_t trace_add_thread(struct trace *trace, uint64_t id);
void trace_note(struct trace *trace, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* No budget passes on a figure in the scope. */
void trace_warn_about(struct trace *trace, unsigned scope, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
#define trace_warn(trace, ...) trace_warn_about(trace, SCOPE_ALL, __VA_ARGS__)

/* Takes over what the part points to. */
void trace_add_part(struct trace *trace, struct trace_part part);

/* The part that a thread of a combined trace came from. NULL if the trace has no parts. */
const struct trace_part *trace_part_of_thread(const struct trace *trace, uint32_t thread);

static inline struct trace_part *trace_part(const struct trace *trace, uint32_t index) {
    return &g_array_index(trace->parts, struct trace_part, index);
}

static inline struct thread *trace_thread(const struct trace *trace, uint32_t index) {
    return &g_array_index(trace->threads, struct thread, index);
}
