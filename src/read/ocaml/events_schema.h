/* The record types of a file of runtime events, each declared when it is first met. */
#pragma once

#include "read/ocaml/nesting.h"
#include "read/ocaml/ring.h"

/* All that one id stands for. Any member may still be NULL. */
struct events_id {
    struct phase_types phase;
    const struct record_type *counter;
    const struct record_type *lifecycle;
    const struct record_type *user[RING_USER_CUSTOM - RING_USER_UNIT + 1];
    uint64_t unit_count;
    uint64_t custom_count;
};

struct events_schema {
    struct trace *trace;
    const struct ring_file *file;
    bool old_numbers;
    bool numbers_guessed;
    bool guess_mattered;

    struct record_type *kinds[RING_TYPE_COUNT]; /* for counting; NULL for unknown ones */
    struct events_id ids[RING_NAME_COUNT];
};

/* `schema` must be zeroed. Reads as far into the rings as it takes to learn their numbering. */
void events_schema_init(struct events_schema *schema, struct trace *trace,
                        const struct ring_file *file);

/* Gives the trace the totals of the program's own events. */
void events_schema_finish(struct events_schema *schema);

/* For the phase of waiting both types are the same concurrent one. */
const struct phase_types *events_schema_phase(struct events_schema *schema, unsigned id);
const struct record_type *events_schema_counter(struct events_schema *schema, unsigned id);
const struct record_type *events_schema_lifecycle(struct events_schema *schema, unsigned id);
const struct record_type *events_schema_user(struct events_schema *schema, enum ring_type type,
                                             unsigned id);
