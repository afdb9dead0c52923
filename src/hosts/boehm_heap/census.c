/* After each collection, counts the objects that libgc has marked, and forgets the rest.

   Other threads go on allocating from their own free lists meanwhile. libgc has marked all that is
   on those, so no object that they make is taken for dead, and no dead one is reused. */
#include "../boehm/census.h"

#include "originals.h"
#include "shadow.h"
#include "tallies.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The process that is using these, or 0. A forked child inherits all of this but the trace. */
static _Atomic pid_t holder;
static struct tallies survivors;
static pid_t process;
static uint64_t peak_bytes;
static bool in_a_snapshot; /* the survivors are */

static bool hold(void) {
    const pid_t self = getpid();
    return atomic_exchange(&holder, self) != self;
}

/* Returns whether any of the page's objects survives. */
static bool count_page(char *start, uint32_t *slots) {
    const void *base = originals.GC_base(start);
    if (!base) { /* libgc has freed the whole block, and its marks */
        memset(slots, 0, PAGE_SLOTS * sizeof *slots);
        return false;
    }
    /* Only where libgc's blocks are larger than pages can an object start after another's tail. */
    const bool regular = base == start;
    const size_t bytes = originals.GC_size(base);
    bool any = false;
    for (size_t index = 0; index < PAGE_SLOTS; index++) {
        const uint32_t slot = slot_load(&slots[index]);
        char *object = start + index * GRANULE_BYTES;
        if (!slot)
            continue;
        if ((regular || originals.GC_base(object) == object) && originals.GC_is_marked(object)) {
            tallies_add(&survivors, slot - 1, bytes);
            any = true;
        } else {
            slot_store(&slots[index], 0);
        }
    }
    return any;
}

__attribute__((noinline)) static void count_survivors(void) {
    tallies_clear(&survivors);
    for (struct shadow_leaf *leaf = shadow.newest; leaf; leaf = leaf->older) {
        for (size_t page = 0; page < LEAF_PAGES; page++) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): the shadow keeps addresses as numbers */
            char *start = (char *)(leaf->first_address + page * PAGE_BYTES);
            if (leaf->occupied[page] && atomic_exchange(&leaf->occupied[page], false) &&
                count_page(start, &leaf->slots[page * PAGE_SLOTS]))
                atomic_store_explicit(&leaf->occupied[page], true, memory_order_relaxed);
        }
    }
}

/* The next collection could take the addresses that the census left on the stack for roots. */
__attribute__((noinline)) static void scrub_stack(void) {
    char used[1024];
    explicit_bzero(used, sizeof used);
}

/* Reports take the peak from the largest snapshot. */
static uint64_t record_survivors(void) {
    const uint64_t live_bytes = tallies_record_survivors(&survivors);
    const pid_t self = holder;
    if (process != self || live_bytes > peak_bytes) {
        process = self;
        peak_bytes = live_bytes;
        tmk_snapshot_request();
    }
    in_a_snapshot = tmk_snapshot_is_due();
    if (in_a_snapshot)
        tallies_record_snapshot(&survivors, NULL);
    return live_bytes;
}

uint64_t census_take(void) {
    if (!shadow.newest || !hold())
        return TMK_UNKNOWN;
    const int errno_before = errno;
    tmk_overhead_begin();
    count_survivors();
    scrub_stack();
    const uint64_t live_bytes = record_survivors();
    const bool whole = !shadow.incomplete && !survivors.incomplete;
    if (!whole)
        tmk_warning("Memory for the heap profile ran out, so its live figures are too low.");
    tmk_overhead_end();
    errno = errno_before;
    holder = 0;
    return whole ? live_bytes : TMK_UNKNOWN;
}

/* Reports take what is live at the end from the last snapshot. */
__attribute__((destructor)) static void finish(void) {
    if (!originals.found || !hold())
        return;
    if (process == holder && !in_a_snapshot)
        tallies_record_snapshot(&survivors, "last collection");
    holder = 0;
}
