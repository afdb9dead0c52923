#include "analyse/heap_resident.h"

#include "model/figure.h"

static struct resident unknown(void) {
    struct resident resident = {.bytes = FIGURE_UNKNOWN};
    for (size_t part = 0; part < RESIDENT_PART_LIMIT; part++) {
        resident.parts[part] = FIGURE_UNKNOWN;
    }
    return resident;
}

void heap_resident_init(struct heap_resident *residents) {
    *residents = (struct heap_resident){
        .by_snapshot = g_array_new(false, false, sizeof(struct resident)), .pending = unknown()};
}

void heap_resident_clear(struct heap_resident *residents) { g_array_unref(residents->by_snapshot); }

static bool is_pending(const struct heap_resident *residents, const struct record *record) {
    return residents->pending.bytes != FIGURE_UNKNOWN &&
           record->thread == residents->pending_thread;
}

static void add_part(struct heap_resident *residents, const struct record *record) {
    uint32_t part = 0;
    while (part < residents->part_count && residents->parts[part] != record->type) {
        part++;
    }
    if (part < RESIDENT_PART_LIMIT) {
        residents->parts[part] = record->type;
        residents->part_count = MAX(residents->part_count, part + 1);
        residents->pending.parts[part] = record->values[0].number;
    }
}

void heap_resident_add_gauge(struct heap_resident *residents, const struct record *record) {
    if (record->type->fields[0].type != FIELD_BYTES) {
        return;
    }
    if (strcmp(record->type->name, "resident") == 0) {
        residents->pending = unknown();
        residents->pending.bytes = record->values[0].number;
        residents->pending_thread = record->thread;
    } else if (is_pending(residents, record)) {
        add_part(residents, record);
    }
}

void heap_resident_add_snapshot(struct heap_resident *residents, const struct record *record,
                                int64_t number) {
    if (!is_pending(residents, record)) {
        return;
    }
    const struct resident none = unknown();
    while (residents->by_snapshot->len < number - 1) {
        g_array_append_val(residents->by_snapshot, none);
    }
    g_array_append_val(residents->by_snapshot, residents->pending);
    const struct resident *largest = heap_resident_at(residents, residents->largest);
    if (!largest || residents->pending.bytes >= largest->bytes) {
        residents->largest = number;
    }
    residents->pending = none;
}

const struct resident *heap_resident_at(const struct heap_resident *residents, int64_t number) {
    if (number < 1 || number > residents->by_snapshot->len) {
        return NULL;
    }
    const struct resident *resident =
        &g_array_index(residents->by_snapshot, struct resident, number - 1);
    return resident->bytes == FIGURE_UNKNOWN ? NULL : resident;
}

int64_t resident_rest(const struct resident *resident) {
    uint64_t sum = 0;
    for (size_t part = 0; part < RESIDENT_PART_LIMIT; part++) {
        if (resident->parts[part] != FIGURE_UNKNOWN) {
            sum = saturating_add(sum, resident->parts[part]);
        }
    }
    return (int64_t)MIN(resident->bytes, INT64_MAX) - (int64_t)MIN(sum, INT64_MAX);
}
