#include "read/ocaml/types.h"

#include "read/common_types.h"

#include <inttypes.h>

struct record_type *ocaml_add_allocations(struct trace *trace) {
    struct record_type *type =
        trace_add_type(trace, "alloc", "alloc", "Blocks of one size allocated in the major heap");
    record_type_add_field(type, "bucket", FIELD_UNSIGNED);
    record_type_add_field(type, "blocks", FIELD_UNSIGNED);
    return type;
}

struct record_type *ocaml_add_recording(struct trace *trace) {
    struct record_type *type = trace_add_type(trace, "recording", "recording", "");
    record_type_add_field(type, "running", FIELD_BOOLEAN);
    record_type_add_field(type, "phases", FIELD_BOOLEAN);
    return type;
}

struct record_type *ocaml_add_collection(struct trace *trace) {
    trace_note(trace,
               "Collections are the minor ones. The major heap is collected in slices, which "
               "count as pauses.");
    return collection_type_add(trace, "A minor collection");
}

const union value ocaml_minor_collection[COLLECTION_FIELD_COUNT] = {
    [COLLECTION_REASON].text = &(const struct text){"minor", sizeof "minor" - 1, false},
    [COLLECTION_GENERATION].number = 0,
    [COLLECTION_HEAP].number = FIGURE_UNKNOWN,
    [COLLECTION_LIVE].number = FIGURE_UNKNOWN,
    [COLLECTION_ALLOCATED].number = FIGURE_UNKNOWN,
    [COLLECTION_COPIED].number = FIGURE_UNKNOWN,
    [COLLECTION_PROMOTED].number = FIGURE_UNKNOWN,
};

void ocaml_check_end(struct trace *trace, uint64_t end, uint64_t file_size) {
    if (file_size > end) {
        trace->complete = false;
        trace_warn(trace,
                   "The trace ends at byte %" PRIu64 " of %" PRIu64 ", and the rest was not read. "
                   "If files were joined, give them separately.",
                   end, file_size);
    }
}

void ocaml_add_total(struct trace *trace, const struct record_type *type, uint64_t total) {
    const struct counter counter = {.type = type, .form = COUNTER_PLAIN, .total = total};
    g_array_append_val(trace->counters, counter);
}

static uint64_t smallest_in(uint64_t bucket) { return bucket < 10 ? bucket : 10 * (bucket - 9); }

void ocaml_set_buckets(struct trace *trace, const uint64_t counts[OCAML_BUCKET_COUNT],
                       const char *const names[OCAML_BUCKET_COUNT]) {
    trace->sized_part = "Major-heap allocations";
    for (uint64_t bucket = 0; bucket < OCAML_BUCKET_COUNT; bucket++) {
        if (counts[bucket]) {
            const bool last = bucket == OCAML_BUCKET_COUNT - 1;
            const struct bin bin = {smallest_in(bucket),
                                    last ? UINT64_MAX : smallest_in(bucket + 1) - 1,
                                    counts[bucket]};
            g_array_append_val(trace->size_buckets, bin);
            g_ptr_array_add(trace->size_bucket_names, (void *)names[bucket]);
        }
    }
}
