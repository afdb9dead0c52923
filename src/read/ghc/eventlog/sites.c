#include "read/ghc/eventlog/sites.h"

#include "base/error.h"
#include "base/numbering.h"

enum { CENTRE_LIMIT = 250000, NODE_LIMIT = 2000000, SAMPLE_HEAD_SIZE = 9 };

struct ghc_sites {
    GHashTable *centres;     /* from a cost centre's id to its place */
    GHashTable *nodes;       /* from a node and a place to the node for a call from there */
    GHashTable *stack_sites; /* from a node and a place to a site */
};

struct ghc_sites *ghc_sites_new(void) {
    struct ghc_sites *sites = g_new(struct ghc_sites, 1);
    *sites = (struct ghc_sites){numbering_new(), numbering_new(), numbering_new()};
    return sites;
}

void ghc_sites_free(struct ghc_sites *sites) {
    g_hash_table_unref(sites->centres);
    g_hash_table_unref(sites->nodes);
    g_hash_table_unref(sites->stack_sites);
    g_free(sites);
}

/* The root of every stack, which the file leaves out. No id is as large. */
#define MAIN_CENTRE (UINT64_C(1) << 32)

static uint32_t place_of_centre(struct eventlog *log, uint64_t id) {
    uint32_t place = numbering_find(log->sites->centres, id);
    if (place == NO_NUMBER) {
        struct profile *profile = &log->trace->profile;
        place = profile_add_place(profile, (struct place){0});
        g_autofree char *name = g_strdup_printf("cost centre %u", (unsigned)id);
        const char *shown = id == MAIN_CENTRE ? "MAIN" : name;
        profile_name_place(profile, place, shown, strlen(shown));
        numbering_set(log->sites->centres, id, place);
    }
    return place;
}

static uint64_t key_of(uint32_t node, uint32_t place) { return (uint64_t)node << 32 | place; }

static uint32_t site_of_stack(struct eventlog *log, struct payload stack) {
    struct ghc_sites *sites = log->sites;
    struct profile *profile = &log->trace->profile;
    size_t depth = payload_number(&stack, 1);
    const uint8_t *ids = payload_take(&stack, 4 * depth);
    if (stack.ran_out) {
        return 0;
    }
    profile->has_points = true;
    const uint32_t point = place_of_centre(log, depth ? big_endian(ids, 4) : MAIN_CENTRE);
    uint32_t node = 0;
    for (; depth > 1; depth--) {
        const struct node call = {
            .parent = node, .point = place_of_centre(log, big_endian(ids + 4 * (depth - 1), 4))};
        const uint64_t key = key_of(node, call.point);
        node = numbering_find(sites->nodes, key);
        if (node == NO_NUMBER) {
            node = numbering_set(sites->nodes, key, profile_add_node(profile, call));
        }
    }
    const uint32_t site = numbering_find(sites->stack_sites, key_of(node, point));
    return site != NO_NUMBER
               ? site
               : numbering_set(
                     sites->stack_sites, key_of(node, point),
                     profile_add_site(profile, (struct site){.node = node, .point = point}));
}

uint32_t ghc_sites_find(struct eventlog *log, const struct event *sample) {
    struct payload payload = sample->payload;
    payload_take(&payload, SAMPLE_HEAD_SIZE);
    if (sample->id == HEAP_PROF_SAMPLE_COST_CENTRE) {
        return site_of_stack(log, payload);
    }
    const struct text name = payload_string(&payload);
    return census_band(&log->census, name.bytes, name.length);
}

bool ghc_sites_check(const struct eventlog *log, GError **error) {
    const struct profile *profile = &log->trace->profile;
    if (profile->sites->len - 1 > CENSUS_SITE_LIMIT) {
        return fail(error, "%s has more than the limit of %d bands", log->input->name,
                    CENSUS_SITE_LIMIT);
    }
    if (g_hash_table_size(log->sites->centres) > CENTRE_LIMIT) {
        return fail(error, "%s samples more than the limit of %d cost centres", log->input->name,
                    CENTRE_LIMIT);
    }
    return profile->nodes->len - 1 <= NODE_LIMIT ||
           fail(error, "%s has more than the limit of %d frames in its cost-centre stacks",
                log->input->name, NODE_LIMIT);
}

/* Takes a label, a module and a location, such as A.hs:3:1-9, A.hs:(3,1)-(5,9) or <built-in>. */
static void define_place(struct profile *profile, uint32_t place, struct payload *payload) {
    const struct text label = payload_string(payload);
    const struct text module = payload_string(payload);
    const struct text location = payload_string(payload);
    if (payload->ran_out) {
        return;
    }
    g_autofree char *name =
        g_strdup_printf("%.*s%s%.*s", (int)module.length, module.bytes,
                        module.length && label.length ? "." : "", (int)label.length, label.bytes);
    struct frame frame = {.function = profile_string(profile, name, strlen(name))};
    g_autofree char *file = g_strndup(location.bytes, location.length);
    for (const char *colon = file; !frame.file && (colon = strchr(colon, ':')); colon++) {
        const char *digits = colon + 1 + (colon[1] == '(');
        if (g_ascii_isdigit(*digits)) {
            frame.file = profile_string(profile, file, (size_t)(colon - file));
            frame.line = (uint32_t)g_ascii_strtoull(digits, NULL, 10);
        }
    }
    profile_set_frames(profile, place, &frame, 1);
}

static void define_info_table(struct profile *profile, struct site *site, struct payload *payload) {
    const struct text table = payload_string(payload);
    payload_string(payload);
    const struct text type = payload_string(payload);
    const struct text name = type.length ? type : table;
    profile_name_place(profile, site->type, name.bytes, name.length);
    site->point = site->point ? site->point : profile_add_place(profile, (struct place){0});
    define_place(profile, site->point, payload);
    profile->has_points = true;
}

/* From an address to the site of the band that is named after it. */
static GHashTable *info_table_sites(const struct census *census) {
    GHashTable *sites = numbering_new();
    GHashTableIter bands;
    g_hash_table_iter_init(&bands, census->bands);
    for (void *name = NULL, *site = NULL; g_hash_table_iter_next(&bands, &name, &site);) {
        guint64 address = 0;
        if (g_str_has_prefix(name, "0x") &&
            g_ascii_string_to_unsigned((char *)name + 2, 16, 0, UINT64_MAX, &address, NULL)) {
            numbering_set(sites, address, GPOINTER_TO_UINT(site));
        }
    }
    return sites;
}

void ghc_sites_define(struct eventlog *log) {
    struct profile *profile = &log->trace->profile;
    g_autoptr(GHashTable) tables = info_table_sites(&log->census);
    struct cursor cursor;
    cursor_init(&cursor, log->input, log->shapes, log->profile_extents, TOPIC_DEFINITION);
    for (struct event event; profile->sites->len > 1 && cursor_next(&cursor, &event);) {
        const bool is_table = event.id == IPE;
        const uint32_t found = numbering_find(is_table ? tables : log->sites->centres,
                                              payload_number(&event.payload, is_table ? 8 : 4));
        if (found != NO_NUMBER && is_table) {
            define_info_table(profile, profile_site(profile, found), &event.payload);
        } else if (found != NO_NUMBER) {
            define_place(profile, found, &event.payload);
        }
    }
    cursor_clear(&cursor);
}
