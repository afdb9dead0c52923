/* A trace's counters by group, its allocation classes, and its code objects. */
#pragma once

#include "analyse/place_names.h"
#include "model/trace.h"

struct counter_group {
    const char *name;     /* NULL for the counters that have no group */
    uint64_t occurrences; /* of all its members */
    GPtrArray *members;   /* of struct counter, most frequent first */
};

struct code_row {
    const struct place_name *function;
    const struct place_name *location;
    uint64_t entries;
    uint64_t allocated_bytes;
    uint64_t instance_bytes;
};

/* Counters that were switched off throughout are in none of these. */
struct counter_tables {
    GArray *groups;             /* of struct counter_group, by name; the one without a name first */
    GPtrArray *classes;         /* of struct counter, most words first */
    struct counter all_classes; /* without type or bins */
    GArray *code;               /* of struct code_row, most entries first */
    struct code_row all_code;   /* without names */
    struct place_names names;
};

/* Takes the counters that `wanted` chooses, and code objects only if that is empty. */
void counter_tables_init(struct counter_tables *tables, const struct trace *trace,
                         GPtrArray *wanted);
void counter_tables_clear(struct counter_tables *tables);

/* `wanted` holds names of counters and groups. If it is empty, it chooses all. */
bool counter_is_wanted(const struct record_type *type, GPtrArray *wanted);

/* What a share of a group is a share of: a plain counter's total, and the count of any other. */
static inline uint64_t counter_occurrences(const struct counter *counter) {
    return counter->form == COUNTER_PLAIN ? counter->total : counter->count;
}

/* Of the values that it counted. NAN if there is none. */
double counter_average(const struct counter *counter);
