/* Chooses records. One passes if it matches something in each list that is not empty. */
#pragma once

#include "model/trace.h"

struct filter {
    GPtrArray *kinds; /* these four own their strings */
    GPtrArray *names;
    GPtrArray *threads; /* ids in decimal, and names */
    GPtrArray *labels;  /* one list with `addresses` */
    GArray *addresses;  /* of uint64_t */
    uint64_t from_ns;   /* both ends are included */
    uint64_t to_ns;
};

/* Starts by passing everything. */
void filter_init(struct filter *filter);
void filter_clear(struct filter *filter);

/* The answers of these two can be kept for each type, and for each thread until it is renamed. */
bool filter_passes_type(const struct filter *filter, const struct record_type *type);
bool filter_passes_thread(const struct filter *filter, uint64_t id, const char *name);

static inline bool filter_passes_time(const struct filter *filter, uint64_t time_ns) {
    return filter->from_ns <= time_ns && time_ns <= filter->to_ns;
}

static inline bool filter_has_addresses(const struct filter *filter) {
    return filter->addresses->len || filter->labels->len;
}

/* Whether any field holds one of the addresses, or an address that bears one of the labels. */
bool filter_finds_address(const struct filter *filter, const struct record *record,
                          GHashTable *labels);
