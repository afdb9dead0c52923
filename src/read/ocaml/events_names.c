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

static const char *const counters[] = {
    "force_minor_alloc_small",
    "force_minor_make_vect",
    "force_minor_set_minor_heap_size",
    "force_minor_memprof",
    "minor_promoted",
    "minor_allocated",
    "request_major_alloc_shr",
    "request_major_adjust_gc_speed",
    "request_minor_realloc_ref_table",
    "request_minor_realloc_ephe_ref_table",
    "request_minor_realloc_custom_table",
    "major_heap_pool_words",
    "major_heap_pool_live_words",
    "major_heap_large_words",
    "major_heap_pool_frag_words",
    "major_heap_pool_live_blocks",
    "major_heap_large_blocks",
    "major_heap_words",
    "major_allocated_words",
    "major_allocated_work",
    "major_dependent_work",
    "major_extra_work",
    "major_work_counter",
    "major_alloc_counter",
    "major_slice_target",
    "major_slice_budget",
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
    return id < G_N_ELEMENTS(counters) ? counters[id] : NULL;
}

const char *events_lifecycle_name(unsigned id) {
    return id < G_N_ELEMENTS(lifecycles) ? lifecycles[id] : NULL;
}

static bool is_among(const char *name, const char *const *names, size_t count) {
    while (count && strcmp(name, names[count - 1]) != 0) {
        count--;
    }
    return count > 0;
}

bool events_name_is_taken(const char *name) {
    return is_among(name, phases, G_N_ELEMENTS(phases)) ||
           is_among(name, counters, G_N_ELEMENTS(counters));
}
