#include "read/mps/memory.h"

#include "base/map.h"
#include "model/figure.h"
#include "read/common_types.h"
#include "read/mps/ranges.h"

#include <inttypes.h>

/* Snapshots are thinned out to stay within both. */
enum { SNAPSHOT_LIMIT = 1000, ALL_ROWS_LIMIT = 1 << 20 };

struct pool {
    uint64_t address;
    uint64_t class_address;
    uint64_t bytes;
    bool listed;
};

static void free_rows(void *rows) { g_array_unref(rows); }

void mps_memory_init(struct mps_memory *memory, struct mps_output *output,
                     const struct mps_labels *labels, const struct mps_survey *survey,
                     const struct mps_version *version) {
    struct trace *trace = output->trace;
    *memory = (struct mps_memory){
        .pool_bytes = survey->meanings[MPS_ALLOC] ? 0 : FIGURE_UNKNOWN,
        .output = output,
        .labels = labels,
        .survey = survey,
        .snapshot_type = snapshot_type_add(trace, "sites", "The memory that each pool holds"),
        .pool_gauge = gauge_type_add(trace, "heap_in_use", FIELD_BYTES, "Memory that pools hold"),
        .mapped_gauge =
            gauge_type_add(trace, "mapped", FIELD_BYTES, "Memory that arenas have mapped"),
        .pools = map_new(),
        .holders = g_ptr_array_new(),
        .ranges = version->major == 1 ? mps_ranges_new() : NULL,
        .sites = g_hash_table_new(NULL, NULL),
        .rows = g_ptr_array_new_with_free_func(free_rows),
        .client_buffers = map_new(),
    };
}

void mps_memory_clear(struct mps_memory *memory) {
    g_clear_pointer(&memory->ranges, g_tree_unref);
    g_ptr_array_unref(memory->holders);
    g_ptr_array_unref(memory->rows);
    g_hash_table_unref(memory->pools);
    g_hash_table_unref(memory->sites);
    g_hash_table_unref(memory->client_buffers);
}

void mps_memory_release_rows(struct mps_memory *memory) { g_ptr_array_set_size(memory->rows, 0); }

/* Found for each snapshot, since a pool is labelled only after it is made. */
static uint32_t site_of(struct mps_memory *memory, const struct pool *pool) {
    struct profile *profile = &memory->output->trace->profile;
    const char *name = mps_labels_find(memory->labels, pool->address);
    if (!name && pool->class_address) {
        name = mps_labels_find(memory->labels, pool->class_address);
    }
    char address[32];
    if (!name || !*name) {
        g_snprintf(address, sizeof address, "pool 0x%" PRIx64, pool->address);
        name = address;
    }
    return profile_named_site(profile, memory->sites, name, strlen(name));
}

static void add_snapshot(struct mps_memory *memory, const char *label) {
    GArray *rows = g_array_new(false, false, sizeof(struct site_row));
    g_ptr_array_add(memory->rows, rows);
    memory->output->trace->profile.counts_held = true;
    uint64_t bytes = 0;
    for (guint index = 0; index < memory->holders->len; index++) {
        const struct pool *pool = memory->holders->pdata[index];
        if (pool->bytes) {
            const struct site_row row = {.site = site_of(memory, pool), .bytes = pool->bytes};
            g_array_append_val(rows, row);
            bytes = saturating_add(bytes, pool->bytes);
        }
    }
    union value *values = mps_output_add(memory->output, ROLE_SNAPSHOT, memory->snapshot_type, 0);
    values[SNAPSHOT_LABEL].text = mps_output_string(memory->output, label);
    values[SNAPSHOT_BYTES].number = bytes;
    values[SNAPSHOT_BLOCKS].number = FIGURE_UNKNOWN;
    values[SNAPSHOT_ROWS].rows = rows;
}

void mps_memory_end_collection(struct mps_memory *memory) {
    const struct mps_survey *survey = memory->survey;
    if (survey->pools) {
        const uint64_t room = MIN(SNAPSHOT_LIMIT, ALL_ROWS_LIMIT / survey->pools);
        if (memory->collections++ % (survey->meanings[MPS_TRACE_START] / room + 1) == 0) {
            add_snapshot(memory, "held by pools after a collection");
        }
    }
}

void mps_memory_finish(struct mps_memory *memory) {
    if (memory->survey->pools && memory->pool_bytes) {
        add_snapshot(memory, "held by pools at the end");
    }
    memory->output->trace->allocated_bytes = mps_memory_allocated(memory);
}

uint64_t mps_memory_allocated(const struct mps_memory *memory) {
    const uint64_t *meanings = memory->survey->meanings;
    return meanings[MPS_BUFFER_INIT] && meanings[MPS_BUFFER_FILL]
               ? memory->filled_bytes - MIN(memory->filled_bytes, memory->spare_bytes)
               : FIGURE_UNKNOWN;
}

static void sample(struct mps_memory *memory, const struct record_type *gauge, uint64_t bytes) {
    mps_output_add(memory->output, ROLE_GAUGE, gauge, 0)->number = bytes;
}

static struct pool *pool_at(struct mps_memory *memory, uint64_t address) {
    return map_get(memory->pools, address, sizeof(struct pool));
}

static void allocate(struct mps_memory *memory, uint64_t base, uint64_t size, struct pool *pool) {
    if (!pool->listed) {
        pool->listed = true;
        g_ptr_array_add(memory->holders, pool);
    }
    if (memory->ranges) {
        mps_ranges_add(memory->ranges, base, size, &pool->bytes);
    } else {
        pool->bytes = saturating_add(pool->bytes, size);
    }
    memory->pool_bytes = saturating_add(memory->pool_bytes, size);
    sample(memory, memory->pool_gauge, memory->pool_bytes);
    if (++memory->allocations == memory->survey->allocations_to_peak) {
        add_snapshot(memory, "held by pools at their peak");
    }
}

static void release(struct mps_memory *memory, uint64_t base, uint64_t size, struct pool *pool) {
    if (memory->pool_bytes == FIGURE_UNKNOWN) {
        return;
    }
    if (memory->ranges) {
        mps_ranges_remove(memory->ranges, base, size);
    } else if (pool) {
        pool->bytes -= MIN(pool->bytes, size);
    }
    memory->pool_bytes -= MIN(memory->pool_bytes, size);
    sample(memory, memory->pool_gauge, memory->pool_bytes);
}

static void count_for_client(const struct mps_memory *memory, uint64_t *total,
                             const uint64_t *arguments) {
    if (map_find(memory->client_buffers, arguments[0])) {
        *total = saturating_add(*total, arguments[1]);
    }
}

void mps_memory_add(struct mps_memory *memory, const struct mps_event *event) {
    const uint64_t *arguments = event->arguments;
    switch (event->meaning) {
    case MPS_POOL_INIT:
        pool_at(memory, arguments[0])->class_address = arguments[1];
        break;
    case MPS_ALLOC:
        allocate(memory, arguments[0], arguments[1], pool_at(memory, arguments[2]));
        break;
    case MPS_FREE:
        release(memory, arguments[0], arguments[1], map_find(memory->pools, arguments[2]));
        break;
    case MPS_MAP:
        memory->mapped_bytes = saturating_add(memory->mapped_bytes, arguments[1] - arguments[0]);
        sample(memory, memory->mapped_gauge, memory->mapped_bytes);
        break;
    case MPS_UNMAP:
        memory->mapped_bytes -= MIN(memory->mapped_bytes, arguments[1] - arguments[0]);
        sample(memory, memory->mapped_gauge, memory->mapped_bytes);
        break;
    case MPS_BUFFER_INIT:
        if (arguments[1]) {
            map_get(memory->client_buffers, arguments[0], sizeof(uint64_t));
        } else {
            g_hash_table_remove(memory->client_buffers, &arguments[0]);
        }
        break;
    case MPS_BUFFER_FILL:
        count_for_client(memory, &memory->filled_bytes, arguments);
        break;
    case MPS_BUFFER_EMPTY:
        count_for_client(memory, &memory->spare_bytes, arguments);
        break;
    default:
        break;
    }
}
