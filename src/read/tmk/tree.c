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
    struct tree_facts *facts;
    bool changing; /* an entry may then have been read before its parent was written */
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
    const bool known = is_entry(builder, number) && builder->facts->nodes[number] != ON_THE_WAY;
    builder->facts->broken |= !known && number != ROOT_NODE;
    return known ? builder->facts->nodes[number] : 0;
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
    GHashTable *paths = builder->facts->node_paths;
    const uint32_t index = numbering_find(paths, path);
    return index != NO_NUMBER
               ? index
               : numbering_set(paths, path, profile_add_node(builder->profile, node));
}

static void add_calls(struct builder *builder, struct node *node, const struct node_entry *entry) {
    if (key_target(entry->key) && entry->calls) {
        node->calls = saturating_add(node->calls, entry->calls);
        /* The overflow node counts frames that were only seen, too. */
        builder->profile->has_calls |= node->callee != PLACE_OVERFLOW;
        builder->facts->overflowed |= node->callee == PLACE_OVERFLOW;
    }
}

static bool must_wait_for(const struct builder *builder, uint32_t number) {
    return builder->changing && number != ROOT_NODE &&
           (!is_entry(builder, number) || builder->facts->nodes[number] == NOT_REACHED);
}

static void add_nodes(struct builder *builder) {
    const struct node_entry *entries = builder->tables->nodes;
    g_autoptr(GArray) way = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t start = 0; start < builder->tables->summary.nodes; start++) {
        for (uint32_t number = start;
             is_entry(builder, number) && builder->facts->nodes[number] == NOT_REACHED;
             number = key_node(entries[number].key)) {
            builder->facts->nodes[number] = ON_THE_WAY;
            g_array_append_val(way, number);
        }
        for (guint step = way->len; step--;) {
            const uint32_t number = g_array_index(way, uint32_t, step);
            builder->facts->nodes[number] = must_wait_for(builder, key_node(entries[number].key))
                                                ? NOT_REACHED
                                                : add_node(builder, &entries[number]);
        }
        g_array_set_size(way, 0);
        if (builder->facts->nodes[start] != NOT_REACHED) {
            add_calls(builder, profile_node(builder->profile, builder->facts->nodes[start]),
                      &entries[start]);
        }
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
    builder->facts->overflowed |= site->point == PLACE_OVERFLOW && entry->blocks;
}

static uint32_t index_of_site(struct builder *builder, uint64_t key) {
    const struct site site = {
        .node = key_point(key) == PLACE_OVERFLOW ? 0 : index_of_node(builder, key_node(key)),
        .point = places_index(builder->definitions, key_point(key)),
        .type = places_index(builder->definitions, key_target(key)),
    };
    const uint64_t path = path_of(site.node, site.point, site.type);
    GHashTable *paths = builder->facts->site_paths;
    const uint32_t index = numbering_find(paths, path);
    return index != NO_NUMBER
               ? index
               : numbering_set(paths, path, profile_add_site(builder->profile, site));
}

static void add_sites(struct builder *builder) {
    for (uint32_t number = 0; number < builder->tables->summary.sites; number++) {
        const struct site_entry *entry = &builder->tables->sites[number];
        uint32_t *index = &builder->facts->sites[number];
        if (number && entry->key && !*index &&
            (key_point(entry->key) == PLACE_OVERFLOW ||
             !must_wait_for(builder, key_node(entry->key)))) {
            *index = index_of_site(builder, entry->key);
        }
        if (*index || !number) {
            add_figures(builder, profile_site(builder->profile, *index), entry);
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

static void forget_figures(struct trace *trace) {
    for (guint index = 0; index < trace->profile.nodes->len; index++) {
        profile_node(&trace->profile, index)->calls = 0;
    }
    for (guint index = 0; index < trace->profile.sites->len; index++) {
        struct site *site = profile_site(&trace->profile, index);
        *site = (struct site){.node = site->node, .point = site->point, .type = site->type};
    }
    g_array_set_size(trace->misuses, 0);
}

static void lengthen(uint32_t **indices, uint64_t *count, uint64_t wanted) {
    if (wanted > *count) {
        *indices = g_renew(uint32_t, *indices, wanted);
        memset(*indices + *count, 0, (wanted - *count) * sizeof **indices);
        *count = wanted;
    }
}

static void forget_paths(struct tree_facts *facts) {
    g_clear_pointer(&facts->nodes, g_free);
    g_clear_pointer(&facts->node_paths, g_hash_table_unref);
    g_clear_pointer(&facts->site_paths, g_hash_table_unref);
}

void tree_facts_clear(struct tree_facts *facts) {
    forget_paths(facts);
    g_free(facts->sites);
}

void tree_publish(struct tree_facts *facts, const struct tables *tables,
                  struct definitions *definitions, const struct clock *clock,
                  enum tree_state state) {
    const struct tree_summary *summary = &tables->summary;
    struct profile *profile = &definitions->trace->profile;
    if (!facts->node_paths) {
        facts->node_paths = numbering_new();
        facts->site_paths = numbering_new();
    }
    lengthen(&facts->nodes, &facts->node_count, summary->nodes);
    lengthen(&facts->sites, &facts->site_count, summary->sites);
    facts->node_limit = summary->node_limit;
    forget_figures(definitions->trace);
    struct builder builder = {tables, definitions, profile, facts, state == TREE_CHANGING};
    add_nodes(&builder);
    if (!builder.changing) {
        g_hash_table_remove_all(facts->node_paths);
    }
    add_sites(&builder);
    if (!builder.changing) {
        forget_paths(facts);
    }
    add_misuses(summary, state == TREE_CLOSED, definitions->trace);
    profile->has_points = true;
    profile->has_allocated_blocks = profile->has_allocated_bytes;
    profile->follows_blocks = summary->side_table;
    profile->estimated = summary->sampled;
    /* A thread's unshared bytes can both hide a peak and make a lower moment pass for it. */
    profile->peak_error_bytes =
        summary->side_table > 1 ? MIN(summary->side_table, UINT32_MAX) * 2 * SHARING_BYTES : 0;
    profile->peak_ns = clock_time(clock, MAX(summary->peak_ticks, clock->start_ticks));
}
