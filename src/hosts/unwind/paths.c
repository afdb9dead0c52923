#include "paths.h"

#include "pages.h"

enum { FIRST_SLOTS = 128, SLOT_LIMIT = 16384, CHECKS_FOR_A_SLOT = 16, CHECK_LIMIT = UINT8_MAX };

/* The cache is made anew, and larger, after it has turned away this many paths for each slot. So a
   thread that seldom allocates has none, and one whose stacks never repeat spends little on it. */
enum { PATIENCE_TO_GROW = 1, PATIENCE_AT_LIMIT = 16 };

static size_t slot_count(const struct paths *paths) { return paths->slots ? paths->mask + 1 : 0; }

static size_t bytes_for(size_t slots) {
    return slots * (sizeof(struct path) + CHECKS_FOR_A_SLOT * sizeof(uint64_t));
}

void paths_forget(struct paths *paths) {
    if (paths->slots)
        pages_release(paths->slots, bytes_for(slot_count(paths)));
    *paths = (struct paths){0};
}

static void refuse(struct paths *paths) {
    const size_t slots = slot_count(paths);
    const size_t next = !slots ? FIRST_SLOTS : slots < SLOT_LIMIT ? 2 * slots : slots;
    if (++paths->refused < next * (next > slots ? PATIENCE_TO_GROW : PATIENCE_AT_LIMIT))
        return;
    paths_forget(paths);
    if ((paths->slots = pages_take(bytes_for(next)))) {
        paths->checks = (uint64_t *)(paths->slots + next);
        paths->mask = next - 1;
    }
}

static bool is_in_reach(uintptr_t sp, uintptr_t address) {
    return (address - sp) % sizeof sp == 0 && (address - sp) / sizeof sp < CHECK_DISTANCE;
}

static bool put_check(uint64_t *check, uintptr_t sp, uintptr_t address, uint64_t word) {
    *check = word << CHECK_SHIFT | (address - sp) / sizeof sp;
    return is_in_reach(sp, address) && *check >> CHECK_SHIFT == word;
}

/* The same words that a walk compares, but the innermost first. False if they do not fit. */
static bool list_checks(const struct walk *walk, uint64_t *checks, size_t *count) {
    const uintptr_t sp = walk->frames[walk->count - 1].sp;
    for (const struct frame *frame = walk->frames + walk->count - 1; frame-- > walk->frames;) {
        if (*count + 2 > CHECK_LIMIT ||
            !put_check(&checks[(*count)++], sp, frame->sp - sizeof sp, frame->pc) ||
            (frame->bp_address &&
             !put_check(&checks[(*count)++], sp, frame->bp_address, frame->bp)))
            return false;
    }
    return true;
}

/* How many of the first checks hold whenever a search ends as this one did. */
static size_t count_proved(const struct paths *paths, const struct path_search *search,
                           const uint64_t *checks, size_t count) {
    if (!search->tried)
        return 0;
    const uint64_t *held = paths->checks + search->tried->first - search->tried->proved;
    const uint64_t *failed = paths->checks + search->key.where;
    size_t proved = 0;
    while (proved < count && held + proved < failed && held[proved] == checks[proved])
        proved++;
    return proved + (proved < count && held + proved == failed &&
                     (*failed & CHECK_DISTANCE) == (checks[proved] & CHECK_DISTANCE));
}

void paths_add(struct paths *paths, const struct path_search *search, const struct walk *walk,
               tmk_site site) {
    if (!site || walk->regular_count != walk->count || walk->count > CHECK_LIMIT)
        return;
    const size_t slots = slot_count(paths);
    if (2 * paths->count >= slots || paths->checks_used + CHECK_LIMIT > slots * CHECKS_FOR_A_SLOT) {
        refuse(paths);
        return;
    }
    const struct frame *innermost = &walk->frames[walk->count - 1];
    struct path *path = paths_slot(paths, search->key);
    uint64_t *checks = paths->checks + paths->checks_used;
    size_t count = 0;
    if (path->site || (innermost->needs_bp && !is_in_reach(innermost->sp, innermost->bp)) ||
        !list_checks(walk, checks, &count))
        return;
    const size_t proved = count_proved(paths, search, checks, count);
    const uintptr_t bp_distance = (innermost->bp - innermost->sp) / sizeof innermost->sp;
    *path = (struct path){.word = search->key.word,
                          .where = search->key.where,
                          .type = search->key.type,
                          .site = site,
                          .first = (uint32_t)(paths->checks_used + proved),
                          .proved = (uint8_t)proved,
                          .count = (uint8_t)(count - proved),
                          .bp_mark = innermost->needs_bp ? (uint16_t)(1 + bp_distance) : 0};
    paths->checks_used += count;
    paths->count++;
}
