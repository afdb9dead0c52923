#include "read/mps/collections.h"

#include "base/map.h"
#include "model/figure.h"
#include "read/common_types.h"

struct collection {
    uint64_t address;
    GList link; /* in `under_way`, once it has started */
    const char *reason;
    uint32_t thread;
    bool condemns_all;
    uint64_t generation;
    uint64_t copied;
    uint64_t survived;
};

void mps_collections_init(struct mps_collections *collections, const struct mps_version *version,
                          const struct mps_pauses *pauses, struct mps_memory *memory) {
    struct trace *trace = memory->output->trace;
    *collections = (struct mps_collections){
        .output = memory->output,
        .version = version,
        .pauses = pauses,
        .memory = memory,
        .type = collection_type_add(trace, "A collection has ended"),
        .phase =
            phase_type_add(trace, "collecting", PHASE_CONCURRENT,
                           "A collection is under way, in steps between which the client runs"),
        .by_address = map_new(),
    };
    mps_generations_init(&collections->generations, memory->output, memory->labels);
}

void mps_collections_clear(struct mps_collections *collections) {
    g_hash_table_unref(collections->by_address);
    mps_generations_clear(&collections->generations);
}

/* A buffer gives back its unused part later, so the client's total can fall a little. */
static uint64_t take_allocated(struct mps_collections *collections) {
    const uint64_t total = mps_memory_allocated(collections->memory);
    if (total == FIGURE_UNKNOWN) {
        return total;
    }
    const uint64_t more = total - MIN(total, collections->allocated_bytes);
    collections->allocated_bytes += more;
    return more;
}

static void report(struct mps_collections *collections, const struct collection *collection,
                   bool finished) {
    struct mps_output *output = collections->output;
    if (finished) {
        mps_output_add(output, ROLE_END, collections->phase, collection->thread);
    }
    union value *values =
        mps_output_add(output, ROLE_COLLECTION, collections->type, collection->thread);
    values[COLLECTION_REASON].text = mps_output_string(output, collection->reason);
    values[COLLECTION_GENERATION].number = collection->generation;
    values[COLLECTION_HEAP].number = finished ? collections->memory->pool_bytes : FIGURE_UNKNOWN;
    values[COLLECTION_LIVE].number =
        finished && collection->condemns_all ? collection->survived : FIGURE_UNKNOWN;
    values[COLLECTION_ALLOCATED].number = take_allocated(collections);
    values[COLLECTION_COPIED].number = collection->copied;
    values[COLLECTION_PROMOTED].number = FIGURE_UNKNOWN;
    if (finished) {
        mps_memory_end_collection(collections->memory);
    }
}

static void retire(struct mps_collections *collections, uint64_t address, bool finished) {
    struct collection *collection = map_find(collections->by_address, address);
    if (collection && collection->link.data) {
        report(collections, collection, finished);
        g_queue_unlink(&collections->under_way, &collection->link);
    }
    g_hash_table_remove(collections->by_address, &address);
}

static struct collection *create(struct mps_collections *collections, uint64_t address) {
    retire(collections, address, false);
    struct collection *collection = map_get(collections->by_address, address, sizeof *collection);
    collection->generation = collection->copied = collection->survived = FIGURE_UNKNOWN;
    collections->newest = address;
    return collection;
}

static struct collection *find_or_create(struct mps_collections *collections, uint64_t address) {
    struct collection *collection = map_find(collections->by_address, address);
    return collection ? collection : create(collections, address);
}

static void start(struct mps_collections *collections, uint64_t address) {
    struct collection *collection = find_or_create(collections, address);
    if (collection->link.data) {
        collection = create(collections, address);
    }
    collection->link.data = collection;
    g_queue_push_tail_link(&collections->under_way, &collection->link);
    mps_output_add(collections->output, ROLE_BEGIN, collections->phase, collection->thread);
}

static void end_generation(struct mps_collections *collections, const uint64_t *arguments) {
    struct collection *collection = find_or_create(collections, arguments[0]);
    const uint64_t survived = saturating_add(arguments[3], arguments[4]);
    collection->copied = figure_add(collection->copied, arguments[3]);
    collection->survived = figure_add(collection->survived, survived);
    mps_generations_count(&collections->generations, arguments[1], arguments[2], survived);
}

void mps_collections_add(struct mps_collections *collections, const struct mps_event *event) {
    const uint64_t *arguments = event->arguments;
    struct collection *collection = NULL;
    switch (event->meaning) {
    case MPS_TRACE_CREATE:
        collection = create(collections, arguments[0]);
        collection->thread = mps_pauses_thread(collections->pauses, arguments[1]);
        collection->reason = mps_reason(collections->version, arguments[2]);
        collection->condemns_all = mps_reason_condemns_all(collections->version, arguments[2]);
        break;
    case MPS_CONDEMN_CHAIN:
        collection = find_or_create(collections, arguments[0] ? arguments[0] : collections->newest);
        collection->generation = figure_max(collection->generation, arguments[1]);
        collection->condemns_all = false;
        break;
    case MPS_CONDEMN_ALL:
        find_or_create(collections, arguments[0])->condemns_all = true;
        break;
    case MPS_TRACE_START:
        start(collections, arguments[0]);
        break;
    case MPS_GENERATION_INIT:
        mps_generations_declare(&collections->generations, arguments[0], arguments[1]);
        break;
    case MPS_GENERATION_END:
        end_generation(collections, arguments);
        break;
    case MPS_TRACE_DESTROY:
        retire(collections, arguments[0], true);
        break;
    default:
        break;
    }
}

bool mps_collections_add_unfinished(struct mps_collections *collections) {
    const struct collection *collection = g_queue_peek_head(&collections->under_way);
    if (collection) {
        retire(collections, collection->address, false);
    }
    return collection != NULL;
}
