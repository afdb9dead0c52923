/* What each generation had condemned, and how much of that survived. */
#pragma once

#include "read/mps/labels.h"

struct mps_generations {
    struct mps_output *output;
    const struct mps_labels *labels;
    GHashTable *serials;
    GHashTable *by_name;
    GPtrArray *tallies;
};

void mps_generations_init(struct mps_generations *generations, struct mps_output *output,
                          const struct mps_labels *labels);
void mps_generations_clear(struct mps_generations *generations);
void mps_generations_declare(struct mps_generations *generations, uint64_t address,
                             uint64_t serial);
void mps_generations_count(struct mps_generations *generations, uint64_t address,
                           uint64_t condemned, uint64_t survived);

/* Adds the totals to the trace. */
void mps_generations_finish(const struct mps_generations *generations);
