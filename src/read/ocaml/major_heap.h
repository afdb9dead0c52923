/* The size of OCaml 5's major heap, from the shares that its domains report. All report at the end
   of a major cycle, and from 5.3 on each also does at its slices. The share of a domain that has
   ended is counted by nobody, or passes to others piece by piece, until the next cycle ends. So the
   sum is whole only from the end of a cycle to the next such doubt. */
#pragma once

#include "model/trace.h"

/* One domain's. All zero is the state at the start. */
struct heap_share {
    uint64_t words;
    uint64_t pool_words;
    uint64_t round; /* in which `words` was reported, or 0 */
};

struct major_heap {
    enum { SUM_PARTIAL, SUM_GATHERING, SUM_WHOLE } state;
    uint64_t round; /* goes up as each cycle begins to end */
    uint64_t words; /* the sum of this round's shares */
    uint32_t shares;
    uint32_t awaited; /* shares of the round before that this one lacks */
    uint64_t blind_until_ns;
    uint64_t word_size;
    bool is_fresh;
    bool was_given;
};

void major_heap_init(struct major_heap *heap);

/* Takes every counter of the runtime. */
void major_heap_add_counter(struct major_heap *heap, struct heap_share *share, unsigned id,
                            uint64_t value);

/* The two ends of the phase in which the leading domain ends a cycle. */
void major_heap_begin_round(struct major_heap *heap, uint64_t time_ns);
void major_heap_end_round(struct major_heap *heap);

void major_heap_end_domain(struct major_heap *heap, struct heap_share *share);

/* Says that some domain's records are missing, from now until the time given. */
void major_heap_interrupt(struct major_heap *heap, uint64_t until_ns);

/* In bytes. FIGURE_UNKNOWN unless the sum is whole, and a share has come since the last call. */
uint64_t major_heap_take(struct major_heap *heap);

/* Tells the trace what the sizes mean, if there were any. */
void major_heap_finish(const struct major_heap *heap, struct trace *trace);
