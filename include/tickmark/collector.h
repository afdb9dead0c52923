/* The vocabulary of collectors, which every report understands. */
#ifndef TICKMARK_COLLECTOR_H
#define TICKMARK_COLLECTOR_H

#include <tickmark/counters.h>
#include <tickmark/phases.h>

TMK_BEGIN_C_

/* A figure that the collector does not have. Reports leave it out. */
#define TMK_UNKNOWN UINT64_MAX

/* One finished collection. Start from TMK_COLLECTION_INIT, where every figure is unknown. */
struct tmk_collection {
    const char *reason;       /* why it ran, such as "nursery full" or "explicit"; may be NULL */
    uint64_t generation;      /* the oldest one collected; 0 is the youngest */
    uint64_t heap_bytes;      /* the size of the heap afterwards */
    uint64_t live_bytes;      /* what is in use afterwards */
    uint64_t allocated_bytes; /* by the program, since the collection before */
    uint64_t copied_bytes;    /* by this collection */
    uint64_t promoted_bytes;  /* by this collection, into an older generation */
};

#define TMK_COLLECTION_INIT                                                                        \
    { NULL, TMK_UNKNOWN, TMK_UNKNOWN, TMK_UNKNOWN, TMK_UNKNOWN, TMK_UNKNOWN, TMK_UNKNOWN }

/* Records a collection, of kind `collection`, and samples the counters and size buckets. Call it
   on the collecting thread, inside the collection's last pause or just after. */
TMK_API_ void tmk_collection_record(const struct tmk_collection *collection);

/* The time that it takes to stop the program's threads: put TMK_BEGIN(tmk_stop_threads) and
   TMK_END(tmk_stop_threads) around it, inside the pause. */
TMK_DECLARE_PHASE_(tmk_site_tmk_stop_threads, "stopping", "stop_threads", "Stopping the threads")

/* Counts one allocation in its size bucket, at the cost of a counter's tick. Buckets are 8 bytes
   wide up to 128 bytes, and double from there. Their kind is `counter`. */
#define TMK_ALLOCATION(bytes)                                                                      \
    TMK_WHEN_ON_(1, tmk_site_tmk_sizes, tmk_add_(tmk_state_ + tmk_size_bucket_(bytes), 1))

TMK_SITE_(tmk_site_tmk_sizes, "sizes", "sizes\tallocation_sizes\tcounter\nAllocations by size")

TMK_INLINE_ uint32_t tmk_size_bucket_(uint64_t bytes) {
    return (uint32_t)(bytes <= 128 ? (bytes + 7) / 8 : 73 - (uint64_t)__builtin_clzll(bytes - 1));
}

TMK_END_C_

#if TMK_LEVEL == 0
#define tmk_collection_record(...) TMK_NEVER_(tmk_collection_record(__VA_ARGS__))
#endif

#endif
