/* The rules, and what they share. Each fills in a finding that starts as all zero, and returns
   whether the run has it. */
#pragma once

#include "analyse/findings/findings.h"
#include "analyse/summary.h"

#define MILLISECOND UINT64_C(1000000)
#define MEBIBYTE (UINT64_C(1) << 20)

/* Less time than this is worth nobody's attention, and the scheduler alone can account for it. */
#define MATERIAL_NS (50 * MILLISECOND)

bool find_lost_events(const struct summary *summary, struct finding *finding);
bool find_growing_heap(const struct summary *summary, struct finding *finding);
bool find_explicit_collections(const struct summary *summary, struct finding *finding);
bool find_slow_stopping(const struct summary *summary, struct finding *finding);
bool find_small_heap(const struct summary *summary, struct finding *finding);
bool find_high_survival(const struct summary *summary, struct finding *finding);
bool find_churn(const struct summary *summary, struct finding *finding);
bool find_dominant_phase(const struct summary *summary, struct finding *finding);

/* 0 if the whole is. */
static inline double ratio(uint64_t part, uint64_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

/* Sets the cost, and makes the severity its share of the recorded time. Returns whether the time is
   material, and at least that share. */
bool charge(const struct summary *summary, struct finding *finding, uint64_t count,
            uint64_t pause_ns, double least_share);

/* Names the sites or types that have the most of a measure, if the trace gives it. */
void blame_sites(const struct summary *summary, struct finding *finding, struct measure measure);
void blame_phase(struct finding *finding, const char *name, uint64_t part_ns, uint64_t whole_ns);

/* Copying may move an object twice on its way out of the young generation. */
static inline uint64_t young_survivors(const struct collection_cost *young) {
    return young->kept_bytes / (young->second_best ? 2 : 1);
}

/* The most that was alive, or else the heap's largest size, or FIGURE_UNKNOWN. */
uint64_t most_held(const struct summary *summary, bool *is_live);

/* Whether the collections of the oldest generation can be taken to cover the whole heap. */
bool has_full_collections(const struct summary *summary);
