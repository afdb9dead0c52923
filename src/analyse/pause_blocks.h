/* A long list of disjoint blocks of paused time, in order, that takes little memory. All but the
   newest are packed into pages of a spool, and only each page's last block stays at hand. */
#pragma once

#include "base/spool.h"

#include <glib.h>

enum { PAGE_BLOCKS = 256 };

/* Its paused time is taken to be spread evenly. */
struct pause_block {
    uint64_t begin_ns;
    uint64_t end_ns;
    uint64_t paused_ns; /* in this block and all before it */
};

struct block_page {
    struct pause_block last;
    uint64_t end_offset; /* in the spool */
};

struct pause_blocks {
    size_t count;
    size_t packed; /* whole pages of them, and never the last block */
    struct pause_block newest[2 * PAGE_BLOCKS];
    GArray *pages; /* of struct block_page */
    struct spool spool;
    struct unpacked_page *unpacked; /* a cache, or NULL */
};

struct pause_blocks *pause_blocks_new(void);
void pause_blocks_free(struct pause_blocks *blocks);
void pause_blocks_pack_page(struct pause_blocks *blocks);

/* Keeps the first `count`. */
void pause_blocks_truncate(struct pause_blocks *blocks, size_t count);

/* The blocks from `page * PAGE_BLOCKS` on. They last until the next call on the list. */
const struct pause_block *pause_blocks_page(struct pause_blocks *blocks, size_t page);

static inline void pause_blocks_append(struct pause_blocks *blocks, struct pause_block block) {
    if (blocks->count - blocks->packed == G_N_ELEMENTS(blocks->newest)) {
        pause_blocks_pack_page(blocks);
    }
    blocks->newest[blocks->count++ - blocks->packed] = block;
}

/* It may be changed. NULL if there is none. */
static inline struct pause_block *pause_blocks_last(struct pause_blocks *blocks) {
    return blocks->count ? &blocks->newest[blocks->count - blocks->packed - 1] : NULL;
}

static inline size_t pause_blocks_page_count(const struct pause_blocks *blocks) {
    return (blocks->count + PAGE_BLOCKS - 1) / PAGE_BLOCKS;
}

static inline size_t pause_blocks_in_page(const struct pause_blocks *blocks, size_t page) {
    return MIN(blocks->count - page * PAGE_BLOCKS, (size_t)PAGE_BLOCKS);
}

/* The last block before a page, which needs no unpacking. All zero before the first page. */
static inline struct pause_block pause_blocks_before(const struct pause_blocks *blocks,
                                                     size_t page) {
    const size_t count = MIN(page * PAGE_BLOCKS, blocks->count);
    if (count > blocks->packed) {
        return blocks->newest[count - blocks->packed - 1];
    }
    return count ? g_array_index(blocks->pages, struct block_page, page - 1).last
                 : (struct pause_block){0};
}
