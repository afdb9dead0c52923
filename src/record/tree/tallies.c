#include "record/tree/tallies.h"

#include "record/output.h"
#include "record/records.h"
#include "record/tree/trees.h"

#define LEAST_AUTOMATIC_NS 10000000
#define AUTOMATIC_SHARE_OF_RUN 16

static tmk_string open_label;
static uint32_t open_epoch; /* of the snapshot that is open, or 0 */
static uint64_t last_snapshot_ns;
static bool requested;

static void clear(struct tally *tally) {
    for (uint32_t index = 0; index < tally->count; index++) {
        tally->sums[tally->sites[index]][0] = tally->sums[tally->sites[index]][1] = 0;
    }
    STORE(tally->count, 0);
}

__attribute__((noinline)) static bool prepare(struct tally *tally) {
    const size_t capacity = tmk_tables.capacity;
    if (!tally->sums &&
        (tally->sums = tmk_os_reserve(capacity * (sizeof *tally->sums + sizeof *tally->sites)))) {
        tally->sites = (uint32_t *)(tally->sums + capacity);
    }
    if (!tally->sums) {
        tmk_status_lose(1);
        return false;
    }
    clear(tally);
    STORE(tally->generation, tmk_session.generation);
    return true;
}

/* `first` or `second` is not 0. */
static inline void add_to_tally(struct tally *tally, uint32_t site, uint64_t first,
                                uint64_t second) {
    if (tally->generation != LOAD(tmk_session.generation) && !prepare(tally)) {
        return;
    }
    site = site < tmk_tables.capacity ? site : (tmk_misuse(MISUSE_UNKNOWN_SITE), 0);
    if (!(tally->sums[site][0] | tally->sums[site][1])) {
        site = site_exists(site) ? site : (tmk_misuse(MISUSE_UNKNOWN_SITE), 0);
        if (!(tally->sums[site][0] | tally->sums[site][1]) && tally->count < tmk_tables.capacity) {
            tally->sites[tally->count] = site;
            STORE(tally->count, tally->count + 1);
        }
    }
    tally->sums[site][0] += first;
    tally->sums[site][1] += second;
}

void tmk_record_row(uint32_t site, uint64_t first, uint64_t second) {
    tmk_record(LANE_EVENTS, &(struct draft){record_header(RECORD_ROW, VARIANT_UNTIMED, 3),
                                            (uint64_t[]){site, first, second}, NULL});
}

static uint64_t record_rows(struct tally *tally) {
    const uint32_t rows = tally_is_in_use(tally) ? tally->count : 0;
    for (uint32_t index = 0; index < rows; index++) {
        const uint32_t site = tally->sites[index];
        tmk_record_row(site, tally->sums[site][0], tally->sums[site][1]);
    }
    clear(tally);
    return rows;
}

void tmk_survived_(uint32_t site, uint64_t bytes, bool promoted) {
    struct tree *tree = ready_tree();
    if (tree && bytes) {
        add_to_tally(&tree->survivors, site, bytes, promoted ? bytes : 0);
    }
}

void tmk_survivors_flush(void) {
    struct tree *tree = tmk_self.tree;
    const uint64_t rows = tree && LOAD(tmk_session.running) ? record_rows(&tree->survivors) : 0;
    if (rows) {
        tmk_record(LANE_EVENTS,
                   &(struct draft){record_header(RECORD_SURVIVORS, VARIANT_TIMED, 1), &rows, NULL});
    }
}

void tmk_survivors_abandon(struct tally *survivors) {
    if (tally_is_in_use(survivors)) {
        tmk_misuse(MISUSE_SURVIVORS_NOT_FLUSHED);
        clear(survivors);
    }
}

void tmk_snapshot_request(void) { STORE(requested, true); }

bool tmk_snapshot_is_due(void) {
    if (!LOAD(tmk_tree_switches.heap)) {
        return false;
    }
    uint64_t interval = tmk_session.settings.snapshot_ns;
    if (LOAD(requested) || interval == SNAPSHOTS_NEVER) {
        return LOAD(requested);
    }
    const uint64_t start = tmk_session.start.nanoseconds;
    const uint64_t last = LOAD(last_snapshot_ns) > start ? LOAD(last_snapshot_ns) : start;
    if (interval == SNAPSHOTS_AUTOMATIC) {
        interval = (last - start) / AUTOMATIC_SHARE_OF_RUN;
        interval = last == start || interval > LEAST_AUTOMATIC_NS ? interval : LEAST_AUTOMATIC_NS;
    }
    return tmk_os_nanoseconds(CLOCK_MONOTONIC) - last >= interval;
}

void tmk_record_snapshot(uint64_t rows, tmk_string label) {
    tmk_record(LANE_EVENTS, &(struct draft){record_header(RECORD_SNAPSHOT, VARIANT_TIMED, 2),
                                            (uint64_t[]){rows, label}, NULL});
    STORE(requested, false);
    STORE(last_snapshot_ns, tmk_os_nanoseconds(CLOCK_MONOTONIC));
}

/* Stands for a snapshot that was begun while the kind was off, and so cannot be whole. */
#define UNRECORDED UINT32_MAX

void tmk_snapshot_begin(const char *label) {
    if (!LOAD(tmk_tree_switches.heap) || !ready_tree()) {
        STORE(open_epoch, UNRECORDED);
        return;
    }
    if (LOAD(tmk_tables.summary->snapshot_open)) {
        tmk_misuse(MISUSE_SNAPSHOT_NOT_ENDED);
    }
    for (struct tree *tree = tmk_trees_newest(); tree; tree = tree->older) {
        clear(&tree->snapshot);
    }
    open_label = tmk_intern(label);
    STORE(tmk_tables.summary->snapshot_open, true);
    STORE(open_epoch, tmk_tree_.epoch);
}

void tmk_snapshot_add_(uint32_t site, uint64_t bytes, uint64_t blocks) {
    struct tree *tree = blocks ? ready_tree() : NULL;
    if (tree && LOAD(open_epoch)) {
        add_to_tally(&tree->snapshot, site, bytes, blocks);
    } else if (tree) {
        tmk_misuse(MISUSE_SNAPSHOT_NOT_BEGUN);
    }
}

/* If recording was switched meanwhile, objects may be missing, and the snapshot is lost. */
void tmk_snapshot_end(void) {
    const uint32_t epoch = __atomic_exchange_n(&open_epoch, 0, __ATOMIC_ACQ_REL);
    struct tree *own =
        epoch == UNRECORDED || !(epoch || LOAD(tmk_tree_switches.heap)) ? NULL : ready_tree();
    if (!own) {
        return;
    }
    STORE(tmk_tables.summary->snapshot_open, false);
    if (!epoch) {
        tmk_misuse(MISUSE_SNAPSHOT_NOT_BEGUN);
        return;
    }
    if (epoch != tmk_tree_.epoch) {
        tmk_status_lose(1);
        return;
    }
    for (struct tree *tree = tmk_trees_newest(); tree; tree = tree->older) {
        const struct tally *other = &tree->snapshot;
        for (uint32_t index = 0; tree != own && index < other->count; index++) {
            const uint32_t site = other->sites[index];
            add_to_tally(&own->snapshot, site, other->sums[site][0], other->sums[site][1]);
        }
    }
    tmk_record_snapshot(record_rows(&own->snapshot), open_label);
}
