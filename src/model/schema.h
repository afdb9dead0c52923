/* The types of record that a trace declares. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum field_type {
    FIELD_UNSIGNED,
    FIELD_SIGNED,
    FIELD_REAL,
    FIELD_BOOLEAN,
    FIELD_BYTES,
    FIELD_NANOSECONDS,
    FIELD_ADDRESS,
    FIELD_TEXT,
    FIELD_CHOICE, /* an index into `choices`, which may be out of range */
    FIELD_ROWS,
};

struct field {
    char *name;
    enum field_type type;
    GPtrArray *choices; /* of char *; NULL for other types */
};

enum phase_style {
    PHASE_NONE, /* the type is no phase */
    PHASE_PLAIN,
    PHASE_PAUSE,
    PHASE_CONCURRENT, /* nests in nothing, and may end on another thread */
    PHASE_STOPPING,   /* a plain phase that is the time taken to stop the threads */
};

/* Unsigned samples, added up. All zero is none. */
struct sample_totals {
    uint64_t count;
    uint64_t sum;
    uint64_t carries; /* out of the sum */
    uint64_t min;
    uint64_t max;
    uint64_t last;
};

static inline void sample_totals_add(struct sample_totals *totals, uint64_t value) {
    if (G_UNLIKELY(value < totals->min || value > totals->max)) {
        totals->min = totals->count ? MIN(totals->min, value) : value;
        totals->max = MAX(totals->max, value);
    }
    if (G_UNLIKELY(__builtin_add_overflow(totals->sum, value, &totals->sum))) {
        totals->carries++;
    }
    totals->count++;
    totals->last = value;
}

/* Names and descriptions are bytes from the file: they need not be UTF-8, printable or unique. */
struct record_type {
    uint32_t index; /* in `trace.types` */
    char *name;
    char *kind;
    char *description;
    char *group;          /* of a counter, or NULL */
    uint32_t summed_bins; /* a counter's total is the sum of this many bins of its samples */
    enum phase_style phase;
    bool is_event;     /* set where an event can be declared and then never occur */
    bool keeps_thread; /* a concurrent phase that always ends on the thread where it began */
    struct field *fields;
    uint32_t field_count;
    bool switched_off;             /* its kind was off for some or all of the run */
    uint64_t event_count;          /* its ROLE_EVENT records so far, including those only counted */
    struct sample_totals totalled; /* of a gauge whose samples were not given as records */
};

void record_type_add_field(struct record_type *type, const char *name, enum field_type field_type);
void record_type_free(struct record_type *type);
