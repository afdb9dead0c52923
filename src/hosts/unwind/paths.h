/* One thread's cache of whole stacks and their sites. A path is the words that a walk read. While
   they are all in place, a walk would find the same frames, so none is needed.

   The first path from a frame is filed under that frame. Each later one is filed under the word in
   which it differs from the last that was tried. So a search compares each word about once. */
#pragma once

#include "walk.h"

struct path_key {
    uintptr_t word;  /* the frame's pc, or the word that differed */
    uintptr_t where; /* the frame's sp, or the index of the check that failed */
    tmk_object_type type;
};

/* Two fit in a line of the cache. */
struct path {
    uintptr_t word;
    uintptr_t where;
    tmk_object_type type;
    tmk_site site;    /* 0 in an empty slot */
    uint32_t first;   /* of its checks that the way to it has not proved */
    uint8_t proved;   /* how many come before that */
    uint8_t count;    /* how many from there */
    uint16_t bp_mark; /* 0 if bp does not matter, else 1 + its distance from sp in words */
};

/* A check is a word of 48 bits, above its distance from sp in words. */
enum { CHECK_SHIFT = 16, CHECK_DISTANCE = (1 << CHECK_SHIFT) - 1 };

struct paths {
    struct path *slots;
    uint64_t *checks;
    size_t mask;
    size_t count;
    size_t checks_used;
    size_t refused; /* paths that have found no room */
};

/* Where a search ended, and so where its stack belongs. */
struct path_search {
    struct path_key key;
    const struct path *tried; /* last, or NULL */
};

void paths_forget(struct paths *paths);

/* Files the stack that `search` did not find, if it can. `walk` has its frames. */
void paths_add(struct paths *paths, const struct path_search *search, const struct walk *walk,
               tmk_site site);

static inline struct path *paths_slot(const struct paths *paths, struct path_key key) {
    const uint64_t mixed = key.word + (key.where << 20) + ((uint64_t)key.type << 32);
    for (size_t index = (size_t)(mixed * UINT64_C(0x9e3779b97f4a7c15) >> 44);; index++) {
        struct path *path = &paths->slots[index & paths->mask];
        if (__builtin_expect(
                path->word == key.word && path->where == key.where && path->type == key.type, 1) ||
            !path->site)
            return path;
    }
}

static inline uintptr_t word_checked(uintptr_t sp, uint64_t check) {
    return word_at(sp + (check & CHECK_DISTANCE) * sizeof sp);
}

/* The site of the stack that starts at `origin`, or 0. It reads only where a walk has read. */
static inline tmk_site paths_find(const struct paths *paths, const struct unwind_origin *origin,
                                  tmk_object_type type, struct path_search *search) {
    const uintptr_t sp = origin->sp;
    struct path_key key = {origin->pc, sp, type};
    const struct path *tried = NULL;
    for (const struct path *path; paths->slots && (path = paths_slot(paths, key))->site;) {
        const uint64_t *check = paths->checks + path->first;
        const uint64_t *end = check + path->count;
        while (check < end && word_checked(sp, *check) == *check >> CHECK_SHIFT)
            check++;
        if (check == end) {
            if (!path->bp_mark || origin->bp == sp + (path->bp_mark - 1u) * sizeof sp)
                return path->site;
            break;
        }
        key = (struct path_key){word_checked(sp, *check), (uintptr_t)(check - paths->checks), type};
        tried = path;
    }
    *search = (struct path_search){key, tried};
    return 0;
}
