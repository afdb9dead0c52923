/* A whole collection announces START, PRE_STOP, POST_STOP, MARK_START, MARK_END, PRE_START,
   POST_START, RECLAIM_START, RECLAIM_END and END. An incremental one has no START or END. Marking
   that runs out of time goes from MARK_START to PRE_START, and stops at POST_START. */
#include "pauses.h"

#include "census.h"

#include <stdatomic.h>
#include <tickmark.h>

TMK_PHASE(collect, TMK_PAUSE, "The collector holds the allocator's lock")
TMK_PHASE(prepare, 0, "Clearing the marks")
TMK_PHASE(mark, 0, "Marking, with the threads stopped")
TMK_PHASE(restart_threads, 0, "Restarting the threads")
TMK_PHASE(reclaim, 0, "Finding finalisers and starting the lazy sweep")
TMK_PHASE(incremental_mark, TMK_CONCURRENT, "Marking in small steps between allocations")
TMK_GAUGE(blocks_in_use, bytes, "Heap blocks that hold an object, after a collection")

static _Thread_local struct {
    const char *request; /* why this thread has asked for a collection, or NULL */
    bool whole;          /* START has come, and END has not */
    bool pausing;
    bool held; /* the pause began at START, and lasts until END */
    bool preparing;
    bool marking;
    bool marked; /* since the threads last stopped */
} thread __attribute__((tls_model("initial-exec")));

static atomic_bool requests_unseen;
static atomic_bool abandonment_expected;

/* Guarded by the allocator's lock. */
static bool marking_incrementally;
static GC_word allocated_before;

static void begin_pause(void) {
    if (!thread.pausing)
        TMK_BEGIN(collect);
    thread.pausing = true;
}

static void end_preparing(void) {
    if (thread.preparing)
        TMK_END(prepare);
    thread.preparing = false;
}

static void end_marking(void) {
    if (thread.marking)
        TMK_END(mark);
    thread.marking = false;
}

static void end_pause(void) {
    end_preparing();
    end_marking();
    if (thread.pausing)
        TMK_END(collect);
    thread.pausing = thread.held = false;
}

static void begin_whole_collection(void) {
    end_pause();
    thread.whole = true;
    /* A pause that might get no END would take in the program's own time. */
    if (abandonment_expected && !thread.request)
        return;
    begin_pause();
    TMK_BEGIN(prepare);
    thread.held = thread.preparing = true;
}

static void begin_stopping(void) {
    if (marking_incrementally)
        TMK_END(incremental_mark);
    marking_incrementally = thread.marked = false;
    end_preparing();
    begin_pause();
    TMK_BEGIN(tmk_stop_threads);
}

static void give_up_marking(const struct libgc *libgc) {
    bool incremental = libgc->is_incremental_mode();
    /* A whole collection first finishes an incremental one, which may take several tries. */
    if (incremental && thread.held)
        return;
    end_pause();
    thread.whole = false;
    if (incremental) {
        tmk_warning_about_(
            TMK_ABOUT_PAUSES_,
            "libgc does not announce the small steps within incremental_mark. They count as "
            "the program's time, so the collector's share is too low.");
        TMK_BEGIN(incremental_mark);
    }
    marking_incrementally = incremental;
}

static const char *reason(void) {
    if (!thread.whole)
        return "incremental";
    if (thread.request)
        return thread.request;
    return requests_unseen ? NULL : "allocation";
}

static void record_collection(const struct libgc *libgc) {
    struct GC_prof_stats_s stats;
    libgc->get_stats_under_lock(&stats, sizeof stats);

    struct tmk_collection collection = TMK_COLLECTION_INIT;
    collection.reason = reason();
    collection.heap_bytes = stats.heapsize_full - stats.unmapped_bytes;
    collection.allocated_bytes = stats.allocd_bytes_before_gc - allocated_before;
    allocated_before = stats.allocd_bytes_before_gc;
    if (census_take) {
        end_pause();
        collection.live_bytes = census_take();
    }
    tmk_collection_record(&collection);
    /* Only a bound on the live bytes, which libgc tells for the price of a walk of the heap. */
    TMK_SET(blocks_in_use, stats.heapsize_full - stats.free_bytes_full);
}

void pauses_take_event(const struct libgc *libgc, GC_EventType event) {
    switch (event) {
    case GC_EVENT_START:
        begin_whole_collection();
        break;
    case GC_EVENT_PRE_STOP_WORLD:
        begin_stopping();
        break;
    case GC_EVENT_POST_STOP_WORLD:
        TMK_END(tmk_stop_threads);
        break;
    case GC_EVENT_MARK_START:
        end_preparing();
        thread.marking = thread.pausing;
        if (thread.marking)
            TMK_BEGIN(mark);
        break;
    case GC_EVENT_MARK_END:
        end_marking();
        thread.marked = true;
        break;
    case GC_EVENT_PRE_START_WORLD:
        end_marking();
        TMK_BEGIN(restart_threads);
        break;
    case GC_EVENT_POST_START_WORLD:
        TMK_END(restart_threads);
        if (!thread.marked)
            give_up_marking(libgc);
        break;
    case GC_EVENT_RECLAIM_START:
        TMK_BEGIN(reclaim);
        break;
    case GC_EVENT_RECLAIM_END:
        TMK_END(reclaim);
        record_collection(libgc);
        if (!thread.held)
            end_pause();
        break;
    case GC_EVENT_END:
        /* Finalisers run next, and what they allocate is not part of the request. */
        pauses_leave_request();
        break;
    default:
        break;
    }
}

void pauses_enter_request(const char *why) { thread.request = why; }

void pauses_leave_request(void) {
    end_pause();
    thread.request = NULL;
    thread.whole = false;
}

void pauses_expect_unseen_requests(bool unseen) { requests_unseen = unseen; }

void pauses_expect_abandonment(void) { abandonment_expected = true; }

void pauses_forked(const struct libgc *libgc) {
    struct GC_prof_stats_s stats;
    libgc->get_stats_under_lock(&stats, sizeof stats);
    allocated_before = stats.allocd_bytes_before_gc + stats.bytes_allocd_since_gc;
}
