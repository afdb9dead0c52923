#include "record/arena.h"

#include "record/section.h"

#define BLOCK_BYTES (256u << 10)

/* Its sizes are inside it, so that one store changes blocks and a fork cannot split the change. */
struct block {
    size_t used;
    size_t size;
};

static void *take_from(struct block *block, size_t bytes, size_t alignment) {
    const size_t start = (block->used + alignment - 1) & ~(alignment - 1);
    if (start + bytes > block->size) {
        return NULL;
    }
    STORE(block->used, start + bytes);
    return (char *)block + start;
}

void *tmk_arena_take(struct arena *arena, size_t bytes, size_t alignment) {
    void *taken = arena->block ? take_from(arena->block, bytes, alignment) : NULL;
    if (taken) {
        return taken;
    }
    const size_t size = tmk_os_whole_pages(BLOCK_BYTES + bytes);
    struct block *block = tmk_os_reserve(size);
    if (!block) {
        return NULL;
    }
    if (arena->wiped_on_fork) {
        tmk_os_wipe_on_fork(block, size);
    }
    *block = (struct block){sizeof *block, size};
    STORE(arena->block, block);
    return take_from(block, bytes, alignment);
}

static struct arena inherited;

void *tmk_allocate(size_t bytes) { return tmk_arena_take(&inherited, bytes, sizeof(uint64_t)); }

void *tmk_allocate_apart(size_t bytes) {
    return tmk_arena_take(&inherited, (bytes + APART - 1) / APART * APART, APART);
}
