/* Pauses, each with the phases inside it and what was recorded about it. Of too many, the longest
   remain, and the longest in each stretch of time. */
#pragma once

#include "analyse/matcher.h"
#include "analyse/timeline/sieve.h"

enum { ALWAYS_KEPT_PAUSES = 50, INNER_SPAN_LIMIT = 1024, READING_LIMIT = 64 };

/* A node is an index into `phases.nodes`. */
struct inner_span {
    uint64_t begin_ns;
    uint64_t duration_ns;
    uint32_t node;
    bool is_pause;
};

/* The spans of one node that a pause had no room for. */
struct inner_rest {
    uint32_t node;
    uint64_t count;
    uint64_t total_ns;
};

/* A gauge's samples in a pause, or what a counter had gained since it was last sampled. */
struct reading {
    const struct record_type *type;
    uint64_t samples; /* 0 for a counter */
    double sum;
    double last;
};

/* Counted by g_rc_box. */
struct collection_detail {
    uint64_t number; /* from 1 */
    uint64_t time_ns;
    uint64_t figures[COLLECTION_FIELD_COUNT];
    char reason[]; /* empty if there is none */
};

/* Counted by g_rc_box. */
struct pause_detail {
    struct inner_span span;
    uint32_t thread;
    GArray *inner;    /* of struct inner_span, in no order; the longest, if there is a rest */
    GArray *rest;     /* of struct inner_rest */
    GArray *readings; /* of struct reading */
    uint64_t least_inner_ns;              /* shorter ones go straight to the rest */
    struct collection_detail *collection; /* in it, or else soon after it; or NULL */
};

struct pause_details {
    GPtrArray *kept; /* once finished, of struct pause_detail, by their beginnings */
    bool thinned;

    struct sieve sieve;
    GPtrArray *longest;
    GPtrArray *open_by_thread;
    struct pause_detail *newest_open;
    struct pause_detail *ended; /* the latest, while what follows may still belong to it */
    struct pause_detail *spare;
};

void pause_details_init(struct pause_details *details);
void pause_details_clear(struct pause_details *details);

/* These take each pause that has no other around it, with its node as its tag. */
void pause_details_begin(struct pause_details *details, const struct span *pause);
void pause_details_end(struct pause_details *details, const struct span *pause, bool counts);

/* Takes a whole span that has a pause around it. */
void pause_details_add_inner(struct pause_details *details, const struct span *span);

void pause_details_add_collection(struct pause_details *details, const struct record *record,
                                  struct collection_detail *collection);

/* Takes a gauge and its value, or a counter and its gain. */
void pause_details_add_reading(struct pause_details *details, const struct record *record,
                               double value);
void pause_details_finish(struct pause_details *details);
