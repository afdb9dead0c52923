#include "read/ocaml/major_heap.h"

#include "model/figure.h"
#include "read/ocaml/events_names.h"

/* More than any machine has, and little enough that the sum of all rings cannot overflow. */
#define SHARE_WORDS_LIMIT (UINT64_C(1) << 48)

void major_heap_init(struct major_heap *heap) {
    *heap = (struct major_heap){.round = 1, .word_size = sizeof(uint64_t)};
}

static void set_share(struct major_heap *heap, struct heap_share *share, uint64_t words) {
    if (share->round != heap->round) {
        heap->awaited -= share->round && share->round + 1 == heap->round;
        heap->shares++;
        share->round = heap->round;
        share->words = 0;
    }
    words = MIN(words, SHARE_WORDS_LIMIT);
    heap->words = heap->words - share->words + words;
    share->words = words;
    heap->is_fresh = true;
}

void major_heap_add_counter(struct major_heap *heap, struct heap_share *share, unsigned id,
                            uint64_t value) {
    if (id == COUNTER_POOL_WORDS) {
        share->pool_words = value;
    } else if (id == COUNTER_LARGE_WORDS) {
        set_share(heap, share, saturating_add(share->pool_words, value));
    } else if (id == COUNTER_HEAP_WORDS) {
        set_share(heap, share, value);
    } else if ((id == COUNTER_MINOR_ALLOCATED || id == COUNTER_MINOR_PROMOTED) &&
               value % sizeof(uint64_t) == sizeof(uint32_t)) {
        /* The file does not give the size of a word, but these are whole words in bytes. */
        heap->word_size = sizeof(uint32_t);
    }
}

void major_heap_begin_round(struct major_heap *heap, uint64_t time_ns) {
    heap->state = time_ns < heap->blind_until_ns ? SUM_PARTIAL : SUM_GATHERING;
    heap->round++;
    heap->awaited = heap->shares;
    heap->words = heap->shares = 0;
    heap->is_fresh = false;
}

/* A domain that is about to end takes no part, but still has its share. */
void major_heap_end_round(struct major_heap *heap) {
    heap->state = heap->state == SUM_GATHERING && !heap->awaited ? SUM_WHOLE : SUM_PARTIAL;
}

void major_heap_end_domain(struct major_heap *heap, struct heap_share *share) {
    heap->shares -= share->round == heap->round;
    heap->state = SUM_PARTIAL;
    *share = (struct heap_share){0};
}

void major_heap_interrupt(struct major_heap *heap, uint64_t until_ns) {
    heap->blind_until_ns = MAX(heap->blind_until_ns, until_ns);
    heap->state = SUM_PARTIAL;
}

uint64_t major_heap_take(struct major_heap *heap) {
    if (heap->state != SUM_WHOLE || !heap->is_fresh) {
        return FIGURE_UNKNOWN;
    }
    heap->is_fresh = false;
    heap->was_given = true;
    return heap->words * heap->word_size;
}

void major_heap_finish(const struct major_heap *heap, struct trace *trace) {
    if (heap->was_given) {
        trace_note(trace,
                   "The heap's size is that of the major heap, garbage and free room included, as "
                   "the domains last reported it. "
                   "The peak may be higher: the size is unknown between reports, before the first "
                   "major cycle ends, and for the rest of a cycle in which a domain ends.");
    }
}
