/* The side table, for hosts whose objects have no spare bits. It keeps each block's site and size
   by address, and from them what is live at each site, now and at the peak. It ignores all but
   the low 48 bits of an address. If several threads use it, the peak that it finds may be up to
   64 KiB for each of them below the true one.

   Each call holds a lock on the 16 KiB around its address for a moment. So a collector must not
   stop a thread inside one: make them under the allocator's lock, or between safepoints. If that
   does happen, the other call is given up after a second, and counted. */
#ifndef TICKMARK_BLOCKS_H
#define TICKMARK_BLOCKS_H

#include <tickmark/collector.h>
#include <tickmark/heap.h>

TMK_BEGIN_C_

/* `site` is from TMK_SITE_ALLOCATE. While the kind `heap` is off, new blocks are not entered, but
   those in the table can still be moved and freed. */
TMK_API_ void tmk_block_allocated(const void *address, tmk_site site, uint64_t bytes);
TMK_API_ void tmk_block_moved(const void *from, const void *to);
/* Call it before the address can be allocated again. Returns whether the block was in the table.
   NULL is ignored. */
TMK_API_ bool tmk_block_freed(const void *address);

/* A hint that `address` will soon be entered or freed. In a large heap, work between the two hides
   the wait for the table's memory. */
TMK_API_ void tmk_block_prefetch(const void *address);

/* For hosts that record only a sample of their blocks. It follows TMK_SITE_ALLOCATE in place of
   tmk_block_allocated and TMK_ALLOCATION, for a block that stands for `weight` of its size, from 1
   to 4 million. Reports then say that they estimate, and any block may be moved or freed. */
#define TMK_BLOCK_SAMPLED(address, site, bytes, weight)                                            \
    TMK_WHEN_ON_(                                                                                  \
        1, tmk_site_tmk_heap,                                                                      \
        tmk_block_sampled_(address, site, bytes, weight, TMK_STATE_(1, tmk_site_tmk_sizes)))
TMK_API_ void tmk_block_sampled_(const void *address, tmk_site site, uint64_t bytes,
                                 uint32_t weight, uint32_t buckets);

/* For hosts that join a running program. One block, known by `key`, stands for all that was
   allocated before. Call this again as that shrinks; 0 bytes take it out. From the first call on,
   any block may be moved or freed. */
TMK_API_ void tmk_blocks_inherit(const void *key, tmk_site site, uint64_t bytes);

/* For collectors that never visit dead objects: frees each block for which `is_live` returns false,
   and notes the others as TMK_SURVIVED does. `is_live` must not use the table. */
typedef bool tmk_liveness_function(void *context, const void *address);
TMK_API_ void tmk_blocks_sweep(tmk_liveness_function *is_live, void *context);

/* Takes a whole snapshot from the table. `label` may be NULL. */
TMK_API_ void tmk_blocks_snapshot(const char *label);

/* The memory that the table and the call tree have taken, in bytes. */
TMK_API_ uint64_t tmk_blocks_overhead(void);

TMK_END_C_

#if TMK_LEVEL == 0
#define tmk_block_allocated(...) TMK_NEVER_(tmk_block_allocated(__VA_ARGS__))
#define tmk_block_moved(...) TMK_NEVER_(tmk_block_moved(__VA_ARGS__))
#define tmk_block_freed(address) TMK_NEVER_VALUE_(bool, tmk_block_freed(address))
#define tmk_block_prefetch(address) TMK_NEVER_(tmk_block_prefetch(address))
#define tmk_blocks_overhead() TMK_NEVER_VALUE_(uint64_t, tmk_blocks_overhead())
#define tmk_blocks_inherit(...) TMK_NEVER_(tmk_blocks_inherit(__VA_ARGS__))
#define tmk_blocks_sweep(...) TMK_NEVER_(tmk_blocks_sweep(__VA_ARGS__))
#define tmk_blocks_snapshot(label) TMK_NEVER_(tmk_blocks_snapshot(label))
#endif

#endif
