#include "read/ocaml/events_names.h"

static const char *const phases[] = {
    "explicit_gc_set",
    "explicit_gc_stat",
    "explicit_gc_minor",
    "explicit_gc_major",
    "explicit_gc_full_major",
    "explicit_gc_compact",
    "major",
    "major_sweep",
    "major_mark_roots",
    "major_memprof_roots",
    "major_mark",
    "minor",
    "minor_local_roots",
    "minor_memprof_roots",
    "minor_memprof_clean",
    "minor_finalized",
    "explicit_gc_major_slice",
    "finalise_update_first",
    "finalise_update_last",
    "interrupt_remote",
    "major_ephe_mark",
    "major_ephe_sweep",
    "major_finish_marking",
    "major_gc_cycle_domains",
    "major_gc_phase_change",
    "major_gc_stw",
    "major_mark_opportunistic",
    "major_slice",
    "major_finish_cycle",
    "minor_clear",
    "minor_finalizers_oldify",
    "minor_global_roots",
    "minor_leave_barrier",
    "stw_api_barrier",
    "stw_handler",
    "stw_leader",
    "major_finish_sweeping",
    "major_memprof_clean",
    "minor_finalizers_admin",
    "minor_remembered_set",
    "minor_remembered_set_promote",
    "minor_local_roots_promote",
    "domain_condition_wait",
    "domain_resize_heap_reservation",
    "compaction",
    "compaction_evacuate",
    "compaction_forward",
    "compaction_release",
    "empty_minor",
};

static const struct ocaml_counter counters[] = {
    {"force_minor_alloc_small", "1 for each minor collection forced by a full minor heap"},
    {"force_minor_make_vect", "1 for each minor collection forced by making a large array"},
    {"force_minor_set_minor_heap_size",
     "1 for each minor collection forced by resizing the minor heap"},
    {"force_minor_memprof", "1 for each minor collection forced by Gc.Memprof"},
    {"minor_promoted", "Bytes that one domain promoted in a minor collection"},
    {"minor_allocated",
     "Bytes that one domain allocated in its minor heap since the collection before"},
    {"request_major_alloc_shr",
     "1 for each request for a major slice by allocation in the major heap"},
    {"request_major_adjust_gc_speed",
     "1 for each request for a major slice by resources outside the heap"},
    {"request_minor_realloc_ref_table",
     "1 for each request for a minor collection by a full remembered set"},
    {"request_minor_realloc_ephe_ref_table",
     "1 for each request for a minor collection by a full table of ephemerons"},
    {"request_minor_realloc_custom_table",
     "1 for each request for a minor collection by a full table of custom blocks"},
    {"major_heap_pool_words", "Words in one domain's pools of small blocks, used or free"},
    {"major_heap_pool_live_words", "Words in use in one domain's pools, unswept garbage included"},
    {"major_heap_large_words", "Words in one domain's large blocks, unswept garbage included"},
    {"major_heap_pool_frag_words", "Words lost to padding in one domain's pools"},
    {"major_heap_pool_live_blocks", "Blocks in one domain's pools, unswept garbage included"},
    {"major_heap_large_blocks", "Large blocks of one domain, unswept garbage included"},
    {"major_heap_words", "Words in one domain's share of the major heap, used or free"},
    {"major_allocated_words", "Words that one domain put in the major heap since its slice before"},
    {"major_allocated_work", "Words to mark or sweep for one domain's latest allocations"},
    {"major_dependent_work",
     "Words to mark or sweep for one domain's latest memory outside the heap"},
    {"major_extra_work", "Words to mark or sweep for one domain's latest other resources"},
    {"major_work_counter", "Words of marking and sweeping done so far by all domains"},
    {"major_alloc_counter", "Words of marking and sweeping asked so far of all domains"},
    {"major_slice_target", "Words that major_work_counter is to reach in a slice"},
    {"major_slice_budget", "Words to mark or sweep in a slice of a given size, or else 0"},
};

static const char *const lifecycles[] = {
    "ring_start",  "ring_stop",  "ring_pause",   "ring_resume",
    "fork_parent", "fork_child", "domain_spawn", "domain_terminate",
};

const char *const events_buckets[OCAML_BUCKET_COUNT] = {
    "0",  "1",  "2",  "3",  "4",  "5",  "6",  "7",  "8",  "9",
    "10", "11", "12", "13", "14", "15", "16", "17", "18", "19",
};

const char *events_phase_name(unsigned id, bool old_numbers) {
    static const unsigned inserted[] = {9, 13, 14, 37};
    for (size_t index = 0; old_numbers && index < G_N_ELEMENTS(inserted); index++) {
        id += id >= inserted[index];
    }
    /* The last phase came after the renumbering. */
    return id < G_N_ELEMENTS(phases) - old_numbers ? phases[id] : NULL;
}

const char *events_counter_name(unsigned id) {
    return id < G_N_ELEMENTS(counters) ? counters[id].name : NULL;
}

const char *events_counter_description(unsigned id) {
    return id < G_N_ELEMENTS(counters) ? counters[id].description : "";
}

const char *events_lifecycle_name(unsigned id) {
    return id < G_N_ELEMENTS(lifecycles) ? lifecycles[id] : NULL;
}

bool events_name_is_taken(const char *name) {
    bool taken = false;
    for (size_t id = 0; id < G_N_ELEMENTS(phases); id++) {
        taken |= strcmp(name, phases[id]) == 0;
    }
    for (size_t id = 0; id < G_N_ELEMENTS(counters); id++) {
        taken |= strcmp(name, counters[id].name) == 0;
    }
    return taken;
}
