#include "analyse/pause_blocks.h"

enum { CACHED_PAGES = 16 };

/* A wholly paused block, in nanoseconds since the page before. A page whose blocks cannot all take
   this form is kept as it is. */
struct short_block {
    uint32_t begin;
    uint32_t end;
};

struct unpacked_page {
    size_t number; /* from 1, or 0 if this is not in use */
    struct pause_block blocks[PAGE_BLOCKS];
};

struct pause_blocks *pause_blocks_new(void) {
    struct pause_blocks *blocks = g_new0(struct pause_blocks, 1);
    blocks->pages = g_array_new(false, false, sizeof(struct block_page));
    return blocks;
}

void pause_blocks_free(struct pause_blocks *blocks) {
    g_array_unref(blocks->pages);
    spool_clear(&blocks->spool);
    g_free(blocks->unpacked);
    g_free(blocks);
}

static bool shorten(struct pause_block before, const struct pause_block *page,
                    struct short_block *out) {
    uint64_t paused_ns = before.paused_ns;
    for (size_t index = 0; index < PAGE_BLOCKS; index++) {
        out[index] = (struct short_block){(uint32_t)(page[index].begin_ns - before.end_ns),
                                          (uint32_t)(page[index].end_ns - before.end_ns)};
        paused_ns += page[index].end_ns - page[index].begin_ns;
    }
    const struct pause_block *last = &page[PAGE_BLOCKS - 1];
    return last->end_ns - before.end_ns <= UINT32_MAX && last->paused_ns == paused_ns;
}

static uint64_t offset_of(const struct pause_blocks *blocks, size_t page) {
    return page ? g_array_index(blocks->pages, struct block_page, page - 1).end_offset : 0;
}

void pause_blocks_pack_page(struct pause_blocks *blocks) {
    const size_t page = blocks->pages->len;
    struct short_block shortened[PAGE_BLOCKS];
    if (shorten(pause_blocks_before(blocks, page), blocks->newest, shortened)) {
        spool_append(&blocks->spool, shortened, sizeof shortened);
    } else {
        spool_append(&blocks->spool, blocks->newest, PAGE_BLOCKS * sizeof *blocks->newest);
    }
    const struct block_page entry = {blocks->newest[PAGE_BLOCKS - 1], blocks->spool.size};
    g_array_append_val(blocks->pages, entry);
    blocks->packed += PAGE_BLOCKS;
    memcpy(blocks->newest, blocks->newest + PAGE_BLOCKS, PAGE_BLOCKS * sizeof *blocks->newest);
    if (blocks->unpacked) {
        blocks->unpacked[page % CACHED_PAGES].number = 0;
    }
}

static void unpack(const struct pause_blocks *blocks, size_t page, struct pause_block *out) {
    struct short_block shortened[PAGE_BLOCKS];
    const uint64_t offset = offset_of(blocks, page);
    const size_t size = offset_of(blocks, page + 1) - offset;
    if (size != sizeof shortened) {
        spool_read(&blocks->spool, offset, out, size);
        return;
    }
    spool_read(&blocks->spool, offset, shortened, size);
    const struct pause_block before = pause_blocks_before(blocks, page);
    uint64_t paused_ns = before.paused_ns;
    for (size_t index = 0; index < PAGE_BLOCKS; index++) {
        const struct short_block block = shortened[index];
        paused_ns += block.end - block.begin;
        out[index] =
            (struct pause_block){before.end_ns + block.begin, before.end_ns + block.end, paused_ns};
    }
}

void pause_blocks_truncate(struct pause_blocks *blocks, size_t count) {
    if (count <= blocks->packed && blocks->packed) {
        const size_t page = count ? (count - 1) / PAGE_BLOCKS : 0;
        unpack(blocks, page, blocks->newest);
        spool_truncate(&blocks->spool, offset_of(blocks, page));
        g_array_set_size(blocks->pages, (guint)page);
        blocks->packed = page * PAGE_BLOCKS;
    }
    blocks->count = count;
}

const struct pause_block *pause_blocks_page(struct pause_blocks *blocks, size_t page) {
    if (page >= blocks->pages->len) {
        return blocks->newest + (page * PAGE_BLOCKS - blocks->packed);
    }
    if (!blocks->unpacked) {
        blocks->unpacked = g_new0(struct unpacked_page, CACHED_PAGES);
    }
    struct unpacked_page *unpacked = &blocks->unpacked[page % CACHED_PAGES];
    if (unpacked->number != page + 1) {
        unpack(blocks, page, unpacked->blocks);
        unpacked->number = page + 1;
    }
    return unpacked->blocks;
}
