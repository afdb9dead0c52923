#include "analyse/collections.h"

#include "analyse/name_table.h"
#include "base/order.h"
#include "model/figure.h"

static unsigned hash_group(const void *key) {
    const struct collection_group *group = key;
    return (group->reason ? g_str_hash(group->reason) : 0) * 31 + (unsigned)group->generation;
}

static int same_group(const void *left_key, const void *right_key) {
    const struct collection_group *left = left_key;
    const struct collection_group *right = right_key;
    return left->generation == right->generation && g_strcmp0(left->reason, right->reason) == 0;
}

static void free_group(void *group) {
    g_free(((struct collection_group *)group)->reason);
    g_free(group);
}

void collections_init(struct collections *collections, const struct trace *trace) {
    *collections = (struct collections){
        .groups = g_ptr_array_new_with_free_func(free_group),
        .max_heap_bytes = FIGURE_UNKNOWN,
        .last_heap_bytes = FIGURE_UNKNOWN,
        .max_live_bytes = FIGURE_UNKNOWN,
        .last_live_bytes = FIGURE_UNKNOWN,
        .allocated_bytes = FIGURE_UNKNOWN,
        .copied_bytes = FIGURE_UNKNOWN,
        .promoted_bytes = FIGURE_UNKNOWN,
        .trace = trace,
        .group_set = g_hash_table_new(hash_group, same_group),
        .previous_ns = trace->pauses_from_ns ? FIGURE_UNKNOWN : 0,
    };
}

void collections_clear(struct collections *collections) {
    g_hash_table_unref(collections->group_set);
    g_ptr_array_unref(collections->groups);
}

/* NULL past the limit. */
__attribute__((noinline)) static struct collection_group *
find_group(struct collections *collections, const struct text *reason, uint64_t generation) {
    struct collection_group key = {
        .reason = reason->bytes ? g_utf8_make_valid(reason->bytes, reason->length) : NULL,
        .generation = generation,
    };
    struct collection_group *group = g_hash_table_lookup(collections->group_set, &key);
    if (group || collections->groups->len == COLLECTION_GROUP_LIMIT) {
        g_free(key.reason);
        return group;
    }
    group = g_memdup2(&key, sizeof key);
    g_ptr_array_add(collections->groups, group);
    g_hash_table_add(collections->group_set, group);
    return group;
}

static bool is_like_latest(const struct collections *collections, const struct text *reason,
                           uint64_t generation) {
    const struct collection_group *group = collections->latest_group;
    if (!group || group->generation != generation) {
        return false;
    }
    return group->reason && reason->bytes
               ? reason->length == collections->latest_reason_length &&
                     memcmp(group->reason, reason->bytes, reason->length) == 0
               : !group->reason && !reason->bytes;
}

static void count_in_group(struct collections *collections, const struct text *reason,
                           uint64_t generation) {
    if (!is_like_latest(collections, reason, generation)) {
        struct collection_group *group = find_group(collections, reason, generation);
        if (!group) {
            collections->ungrouped++;
            return;
        }
        collections->latest_group = group;
        collections->latest_reason_length = group->reason ? strlen(group->reason) : 0;
    }
    collections->latest_group->count++;
}

static void add_size(uint64_t *max, uint64_t *last, uint64_t bytes) {
    *max = figure_max(*max, bytes);
    *last = bytes == FIGURE_UNKNOWN ? *last : bytes;
}

static void add_flow(struct flow *flow, uint64_t bytes, uint64_t elapsed_ns) {
    if (bytes != FIGURE_UNKNOWN) {
        flow->bytes = saturating_add(flow->bytes, bytes);
        flow->elapsed_ns += elapsed_ns;
    }
}

void collections_add(struct collections *collections, const struct record *record) {
    if (record->time_ns < collections->trace->pauses_from_ns) {
        return;
    }
    const union value *values = record->values;
    uint64_t allocated = values[COLLECTION_ALLOCATED].number;
    uint64_t promoted = values[COLLECTION_PROMOTED].number;
    collections->count++;
    collections->type = record->type;
    collection_costs_add(&collections->costs, record);
    count_in_group(collections, values[COLLECTION_REASON].text,
                   values[COLLECTION_GENERATION].number);
    add_size(&collections->max_heap_bytes, &collections->last_heap_bytes,
             values[COLLECTION_HEAP].number);
    add_size(&collections->max_live_bytes, &collections->last_live_bytes,
             values[COLLECTION_LIVE].number);
    collections->allocated_bytes = figure_add(collections->allocated_bytes, allocated);
    collections->promoted_bytes = figure_add(collections->promoted_bytes, promoted);
    collections->copied_bytes =
        figure_add(collections->copied_bytes, values[COLLECTION_COPIED].number);
    if (collections->previous_ns != FIGURE_UNKNOWN) {
        add_flow(&collections->allocation, allocated, record->time_ns - collections->previous_ns);
        add_flow(&collections->promotion, promoted, record->time_ns - collections->previous_ns);
    }
    collections->previous_ns = record->time_ns;
}

void collections_interrupt(struct collections *collections) {
    collections->previous_ns = FIGURE_UNKNOWN;
    collection_costs_interrupt(&collections->costs);
}

static int compare_groups(const void *left_pointer, const void *right_pointer) {
    const struct collection_group *left = *(void *const *)left_pointer;
    const struct collection_group *right = *(void *const *)right_pointer;
    int order = compare_largest_first(left->count, right->count, left->reason, right->reason);
    return order ? order : compare_numbers(left->generation, right->generation);
}

void collections_finish(struct collections *collections) {
    const struct trace *trace = collections->trace;
    if (trace->allocated_bytes != FIGURE_UNKNOWN) {
        collections->allocated_bytes = trace->allocated_bytes;
    }
    if (trace->max_live_bytes != FIGURE_UNKNOWN) {
        collections->max_live_bytes = trace->max_live_bytes;
    }
    g_ptr_array_sort(collections->groups, compare_groups);
    /* Nothing says when the kind was off, so no interval between collections can be trusted. */
    if (collections->type && collections->type->switched_off) {
        collections->allocation = collections->promotion = (struct flow){0};
        memset(collections->costs.by_sort, 0, sizeof collections->costs.by_sort);
    }
}

bool collections_have_generations(const struct collections *collections) {
    for (guint index = 0; index < collections->groups->len; index++) {
        const struct collection_group *group = collections->groups->pdata[index];
        if (group->generation != FIGURE_UNKNOWN) {
            return true;
        }
    }
    return collections->promoted_bytes != FIGURE_UNKNOWN;
}

uint64_t flow_rate(const struct flow *flow) {
    if (!flow->elapsed_ns) {
        return FIGURE_UNKNOWN;
    }
    double rate = (double)flow->bytes * 1e9 / (double)flow->elapsed_ns + 0.5;
    return rate < 0x1p64 ? (uint64_t)rate : FIGURE_UNKNOWN;
}
