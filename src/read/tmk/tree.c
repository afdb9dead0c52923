#include "read/tmk/tree.h"

#include "base/numbering.h"
#include "model/figure.h"
#include "read/tmk/places.h"

/* In place of a node's index. */
#define NOT_REACHED 0
#define ON_THE_WAY UINT32_MAX

struct builder {
    const struct tables *tables;
    struct definitions *definitions;
    struct profile *profile;
    struct tree_facts facts;
    uint32_t *nodes;     /* the model's index for each of the file's numbers */
    GHashTable *by_path; /* of the nodes, and then of the sites */
};

static const struct misuse_count misuses[MISUSE_COUNT] = {
    {"return_without_call", "a return without a call", 0},
    {"unwind_upwards", "an unwind to a depth that was not reached", 0},
    {"unknown_place", "an unknown place or type", 0},
    {"unknown_site", "an unknown site", 0},
    {"unknown_address", "a free or move of an unknown address", 0},
    {"address_in_use", "an address allocated while it was live", 0},
    {"snapshot_not_ended", "a snapshot that was never ended", 0},
    {"snapshot_not_begun", "a snapshot added to or ended without a beginning", 0},
    {"coroutine_in_use", "a coroutine switched to or freed while it ran elsewhere", 0},
    {"block_given_up", "a change to the side table that had to be given up", 0},
    {"survivors_not_flushed", "survivors that were never flushed", 0},
};

static bool is_entry(const struct builder *builder, uint32_t number) {
    return number > ROOT_NODE && number < builder->tables->summary.nodes &&
           builder->tables->nodes[number].key;
}

/* A path that is missing, or goes round in a circle, starts again at the root. */
static uint32_t index_of_node(struct builder *builder, uint32_t number) {
    const bool known = is_entry(builder, number) && builder->nodes[number] != ON_THE_WAY;
    builder->facts.broken |= !known && number != ROOT_NODE;
    return known ? builder->nodes[number] : 0;
}

static uint64_t path_of(uint32_t node, uint32_t point, uint32_t target) {
    return ((uint64_t)node << PLACE_BITS | point) << PLACE_BITS | target;
}

static uint32_t add_node(struct builder *builder, const struct node_entry *entry) {
    const struct node node = {
        .parent = index_of_node(builder, key_node(entry->key)),
        .point = places_index(builder->definitions, key_point(entry->key)),
        .callee = places_index(builder->definitions, key_target(entry->key)),
    };
    const uint64_t path = path_of(node.parent, node.point, node.callee);
    uint32_t index = numbering_find(builder->by_path, path);
    if (index == NO_NUMBER) {
        index = numbering_set(builder->by_path, path, profile_add_node(builder->profile, node));
    }
    if (key_target(entry->key) && entry->calls) {
        uint64_t *calls = &profile_node(builder->profile, index)->calls;
        *calls = saturating_add(*calls, entry->calls);
        /* The overflow node counts frames that were only seen, too. */
        builder->profile->has_calls |= node.callee != PLACE_OVERFLOW;
        builder->facts.overflowed |= node.callee == PLACE_OVERFLOW;
    }
    return index;
}

static void add_nodes(struct builder *builder) {
    const struct node_entry *entries = builder->tables->nodes;
    g_autoptr(GArray) way = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t start = 0; start < builder->tables->summary.nodes; start++) {
        for (uint32_t number = start;
             is_entry(builder, number) && builder->nodes[number] == NOT_REACHED;
             number = key_node(entries[number].key)) {
            builder->nodes[number] = ON_THE_WAY;
            g_array_append_val(way, number);
        }
        for (guint step = way->len; step--;) {
            const uint32_t number = g_array_index(way, uint32_t, step);
            builder->nodes[number] = add_node(builder, &entries[number]);
        }
        g_array_set_size(way, 0);
    }
}

/* A live figure can be caught below zero while another thread is about to raise it. */
static void add_live(struct usage *sum, uint64_t bytes, uint64_t blocks) {
    if ((int64_t)bytes >= 0 && (int64_t)blocks >= 0) {
        usage_add(sum, (struct usage){bytes, blocks});
    }
}

static void add_figures(struct builder *builder, struct site *site,
                        const struct site_entry *entry) {
    const bool saved = entry->peak_serial == builder->tables->summary.peak_serial;
    usage_add(&site->allocated, (struct usage){entry->bytes, entry->blocks});
    add_live(&site->at_end, entry->live_bytes, entry->live_blocks);
    add_live(&site->at_peak, saved ? entry->peak_bytes : entry->live_bytes,
             saved ? entry->peak_blocks : entry->live_blocks);
    site->short_lived = saturating_add(site->short_lived, entry->short_lived);
    builder->profile->has_allocated_bytes |= entry->blocks != 0;
    builder->facts.overflowed |= site->point == PLACE_OVERFLOW && entry->blocks;
}

static uint32_t index_of_site(struct builder *builder, uint64_t key) {
    const struct site site = {
        .node = key_point(key) == PLACE_OVERFLOW ? 0 : index_of_node(builder, key_node(key)),
        .point = places_index(builder->definitions, key_point(key)),
        .type = places_index(builder->definitions, key_target(key)),
    };
    const uint64_t path = path_of(site.node, site.point, site.type);
    const uint32_t index = numbering_find(builder->by_path, path);
    return index != NO_NUMBER
               ? index
               : numbering_set(builder->by_path, path, profile_add_site(builder->profile, site));
}

static void add_sites(struct builder *builder) {
    for (uint32_t number = 0; number < builder->facts.site_count; number++) {
        const struct site_entry *entry = &builder->tables->sites[number];
        if (entry->key || !number) {
            const uint32_t index = number ? index_of_site(builder, entry->key) : 0;
            builder->facts.sites[number] = index;
            add_figures(builder, profile_site(builder->profile, index), entry);
        }
    }
}

static void add_misuses(const struct tree_summary *summary, bool closed, struct trace *trace) {
    for (enum misuse kind = 0; kind < MISUSE_COUNT; kind++) {
        const bool left_open =
            kind == MISUSE_SNAPSHOT_NOT_ENDED && closed && summary->snapshot_open;
        struct misuse_count misuse = misuses[kind];
        misuse.count = saturating_add(summary->misuse[kind], left_open);
        if (misuse.count) {
            g_array_append_val(trace->misuses, misuse);
        }
    }
}

struct tree_facts tree_publish(const struct tables *tables, struct definitions *definitions,
                               const struct clock *clock, bool closed) {
    const struct tree_summary *summary = &tables->summary;
    struct profile *profile = &definitions->trace->profile;
    g_autofree uint32_t *nodes = g_new0(uint32_t, summary->nodes);
    g_autoptr(GHashTable) by_path = numbering_new();
    struct builder builder = {
        .tables = tables,
        .definitions = definitions,
        .profile = profile,
        .facts = {.sites = g_new0(uint32_t, summary->sites),
                  .site_count = summary->sites,
                  .node_limit = summary->node_limit},
        .nodes = nodes,
        .by_path = by_path,
    };
    add_nodes(&builder);
    g_hash_table_remove_all(by_path);
    add_sites(&builder);
    add_misuses(summary, closed, definitions->trace);
    profile->has_points = true;
    profile->has_allocated_blocks = profile->has_allocated_bytes;
    profile->follows_blocks = summary->side_table;
    profile->estimated = summary->sampled;
    profile->peak_ns = clock_time(clock, MAX(summary->peak_ticks, clock->start_ticks));
    return builder.facts;
}
