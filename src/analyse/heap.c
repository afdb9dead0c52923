#include "analyse/heap.h"

#include "model/figure.h"

void heap_init(struct heap *heap, const struct profile *profile) {
    *heap = (struct heap){
        .profile = profile,
        .snapshots = g_array_new(false, false, sizeof(struct snapshot)),
        .survived_bytes = FIGURE_UNKNOWN,
        .promoted_bytes = FIGURE_UNKNOWN,
        .kept[KEPT_FIRST].number = 1,
        .survivors = g_array_new(false, true, sizeof(struct weight)),
        .labels = g_string_chunk_new(256),
    };
    heap_resident_init(&heap->residents);
}

void heap_clear(struct heap *heap) {
    for (size_t slot = 0; slot < KEPT_COUNT; slot++) {
        g_clear_pointer(&heap->kept[slot].rows, g_array_unref);
    }
    g_array_unref(heap->snapshots);
    heap_resident_clear(&heap->residents);
    g_array_unref(heap->survivors);
    g_string_chunk_free(heap->labels);
}

void heap_want(struct heap *heap, const int64_t moments[MOMENTS_WANTED]) {
    for (size_t slot = 0; slot < MOMENTS_WANTED; slot++) {
        heap->kept[slot].number = moments[slot];
    }
}

static const struct snapshot *snapshot_numbered(const struct heap *heap, int64_t number) {
    return &g_array_index(heap->snapshots, struct snapshot, number - 1);
}

void heap_add_snapshot(struct heap *heap, const struct record *record) {
    const union value *values = record->values;
    struct snapshot snapshot = {
        .time_ns = record->time_ns,
        .live = {values[SNAPSHOT_BYTES].number, values[SNAPSHOT_BLOCKS].number},
    };
    const struct text *label = values[SNAPSHOT_LABEL].text;
    if (label->bytes) {
        g_autofree char *valid = g_utf8_make_valid(label->bytes, label->length);
        snapshot.label = g_string_chunk_insert_const(heap->labels, valid);
    }
    const int64_t number = g_array_append_val(heap->snapshots, snapshot)->len;
    heap_resident_add_snapshot(&heap->residents, record, number);
    int64_t *largest = &heap->kept[KEPT_LARGEST].number;
    if (!*largest || snapshot.live.bytes > snapshot_numbered(heap, *largest)->live.bytes) {
        *largest = number;
    }
    heap->kept[KEPT_LAST].number = number;
    struct kept_snapshot *next = &heap->kept[KEPT_NEXT_MIDWAY];
    if (!next->number || snapshot.time_ns / 2 >= snapshot_numbered(heap, next->number)->time_ns) {
        g_clear_pointer(&heap->kept[KEPT_MIDWAY].rows, g_array_unref);
        heap->kept[KEPT_MIDWAY] = *next;
        *next = (struct kept_snapshot){.number = number};
    }
    for (struct kept_snapshot *kept = heap->kept; kept < heap->kept + KEPT_COUNT; kept++) {
        if (kept->number == number) {
            g_clear_pointer(&kept->rows, g_array_unref);
            kept->rows = g_array_ref(values[SNAPSHOT_ROWS].rows);
        }
    }
}

void heap_add_survivors(struct heap *heap, const struct record *record) {
    const union value *values = record->values;
    heap->survived_bytes = figure_add(heap->survived_bytes, values[SURVIVORS_BYTES].number);
    heap->promoted_bytes = figure_add(heap->promoted_bytes, values[SURVIVORS_PROMOTED].number);
    g_array_set_size(heap->survivors, heap->profile->sites->len);
    const GArray *rows = values[SURVIVORS_ROWS].rows;
    for (guint index = 0; index < rows->len; index++) {
        const struct site_row *row = &g_array_index(rows, struct site_row, index);
        weight_add(&g_array_index(heap->survivors, struct weight, row->site),
                   weight_of(row->bytes, row->promoted_bytes));
    }
}

void heap_finish(struct heap *heap, uint64_t end_ns) {
    const struct profile *profile = heap->profile;
    heap->end_ns = end_ns;
    for (uint32_t index = 0; index < profile->sites->len; index++) {
        const struct site *site = profile_site(profile, index);
        usage_add(&heap->allocated, site->allocated);
        usage_add(&heap->at_peak, site->at_peak);
        usage_add(&heap->at_end, site->at_end);
        heap->short_lived = saturating_add(heap->short_lived, site->short_lived);
    }
    for (uint32_t index = 0; index < profile->nodes->len; index++) {
        heap->calls = saturating_add(heap->calls, profile_node(profile, index)->calls);
    }
    heap->allocated.bytes = profile->has_allocated_bytes ? heap->allocated.bytes : FIGURE_UNKNOWN;
    heap->allocated.blocks =
        profile->has_allocated_blocks ? heap->allocated.blocks : FIGURE_UNKNOWN;
    heap->short_lived =
        profile->follows_blocks && !profile->estimated ? heap->short_lived : FIGURE_UNKNOWN;
    heap->calls = profile->has_calls ? heap->calls : FIGURE_UNKNOWN;
}

void heap_settle_promotion(struct heap *heap, bool has_generations) {
    if (!has_generations && !heap->promoted_bytes) {
        heap->promoted_bytes = FIGURE_UNKNOWN;
    }
}

int64_t heap_resolve(const struct heap *heap, int64_t moment) {
    if (moment >= 0) {
        return moment <= heap->snapshots->len ? moment : 0;
    }
    const int64_t largest = heap->kept[KEPT_LARGEST].number;
    if (!heap->profile->follows_blocks) {
        return moment == MOMENT_PEAK ? largest : heap->kept[KEPT_LAST].number;
    }
    if (moment == MOMENT_END) {
        return moment;
    }
    /* With several threads a profile's own peak can fall a little short. */
    const uint64_t bytes = MAX(heap->at_peak.bytes, heap->at_end.bytes);
    if (largest && snapshot_numbered(heap, largest)->live.bytes > bytes) {
        return largest;
    }
    return bytes > heap->at_peak.bytes ? MOMENT_END : MOMENT_PEAK;
}

bool heap_moment(const struct heap *heap, int64_t moment, struct snapshot *snapshot) {
    moment = heap_resolve(heap, moment);
    if (moment > 0) {
        *snapshot = *snapshot_numbered(heap, moment);
    } else if (moment == MOMENT_PEAK) {
        *snapshot = (struct snapshot){.time_ns = heap->profile->peak_ns, .live = heap->at_peak};
    } else {
        *snapshot = (struct snapshot){.time_ns = heap->end_ns, .live = heap->at_end};
    }
    return moment != 0;
}

const GArray *heap_rows(const struct heap *heap, int64_t number) {
    for (size_t slot = 0; slot < KEPT_COUNT; slot++) {
        if (heap->kept[slot].number == number) {
            return heap->kept[slot].rows;
        }
    }
    return NULL;
}
