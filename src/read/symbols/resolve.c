#include "read/symbols/resolve.h"

#include "base/order.h"
#include "read/symbols/library.h"
#include "read/symbols/module.h"

enum { WARNINGS_SHOWN = 10, CACHED_MODULE_LIMIT = 256 };

static void free_module(void *module) { module_free(module); }

GHashTable *symbols_cache_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_module);
}

static struct module *module_of(GHashTable *cache, const struct place *place) {
    g_autofree char *key = g_strconcat(place->module, "\n", place->build_id, NULL);
    struct module *module = g_hash_table_lookup(cache, key);
    if (!module) {
        if (g_hash_table_size(cache) == CACHED_MODULE_LIMIT) {
            g_hash_table_remove_all(cache);
        }
        module = module_open(place->module, place->build_id);
        g_hash_table_insert(cache, g_steal_pointer(&key), module);
    }
    return module;
}

static int compare_modules(const struct place *left, const struct place *right) {
    if (left->module != right->module) {
        return strcmp(left->module, right->module);
    }
    return compare_numbers((uintptr_t)left->build_id, (uintptr_t)right->build_id);
}

static int compare_queries(const void *left_pointer, const void *right_pointer, void *profile) {
    const struct query *left = left_pointer;
    const struct query *right = right_pointer;
    const int order =
        compare_modules(profile_place(profile, left->place), profile_place(profile, right->place));
    return order ? order : compare_numbers(left->address, right->address);
}

/* A module whose path is not absolute, such as the vDSO, has no file. */
static GArray *sorted_queries(struct profile *profile) {
    GArray *queries = g_array_new(false, false, sizeof(struct query));
    for (uint32_t index = 0; index < profile->places->len; index++) {
        const struct place *place = profile_place(profile, index);
        if (place->native && !place->frame_count && place->module && place->module[0] == '/') {
            const struct query query = {.address = place->offset, .place = index};
            g_array_append_val(queries, query);
        }
    }
    g_array_sort_with_data(queries, compare_queries, profile);
    return queries;
}

void symbols_resolve(struct trace *trace, GHashTable *cache) {
    struct profile *profile = &trace->profile;
    g_autoptr(GHashTable) modules = cache ? g_hash_table_ref(cache) : symbols_cache_new();
    g_autoptr(GArray) queries = sorted_queries(profile);
    struct query *all = (struct query *)(void *)queries->data;
    unsigned problems = 0;
    for (size_t first = 0, end = 0; first < queries->len; first = end) {
        const struct place *place = profile_place(profile, all[first].place);
        while (end < queries->len &&
               !compare_modules(place, profile_place(profile, all[end].place))) {
            end++;
        }
        struct module *module = module_of(modules, place);
        if (!module_problem(module)) {
            module_resolve(module, profile, all + first, end - first);
        } else if (problems++ < WARNINGS_SHOWN) {
            trace_warn_about(trace, SCOPE_SITES | SCOPE_CALLS, "Places in %s show as offsets: %s.",
                             place->module, module_problem(module));
        }
    }
    if (problems > WARNINGS_SHOWN) {
        trace_warn_about(trace, SCOPE_SITES | SCOPE_CALLS, "The same goes for %u more modules.",
                         problems - WARNINGS_SHOWN);
    }
    library_mark_places(profile);
}
