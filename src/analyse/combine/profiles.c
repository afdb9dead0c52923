#include "analyse/combine/profiles.h"

#include "base/numbering.h"
#include "model/figure.h"

static void free_bytes(void *bytes) { g_bytes_unref(bytes); }

void profile_sum_init(struct profile_sum *sum, struct profile *profile) {
    *sum = (struct profile_sum){
        .profile = profile,
        .places = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, free_bytes, NULL),
        .pairs = numbering_new(),
        .nodes = numbering_new(),
        .sites = numbering_new(),
        .code_objects = numbering_new(),
    };
}

void profile_sum_clear(struct profile_sum *sum) {
    g_hash_table_unref(sum->places);
    g_hash_table_unref(sum->pairs);
    g_hash_table_unref(sum->nodes);
    g_hash_table_unref(sum->sites);
    g_hash_table_unref(sum->code_objects);
}

static const char *own_string(struct profile_sum *sum, const char *string) {
    return string ? g_string_chunk_insert_const(sum->profile->strings, string) : NULL;
}

/* Equal strings are one pointer, since they are the sum's own. */
static GBytes *key_of_place(const struct place *place, const struct frame *frames) {
    uint64_t *words = g_new(uint64_t, 3 * (size_t)place->frame_count + 4);
    uint64_t *end = words;
    *end++ =
        (uint64_t)place->library_frames << 2 | (uint64_t)place->passed_over << 1 | place->native;
    bool has_files = place->frame_count > 0;
    for (const struct frame *frame = frames; frame < frames + place->frame_count; frame++) {
        *end++ = (uintptr_t)frame->function;
        *end++ = (uintptr_t)frame->file;
        *end++ = frame->line;
        has_files &= frame->file != NULL;
    }
    const bool by_address = place->native && !has_files;
    *end++ = by_address ? (uintptr_t)place->module : 0;
    *end++ = by_address ? (uintptr_t)place->build_id : 0;
    *end++ = !by_address ? 0 : place->module ? place->offset : place->address;
    return g_bytes_new_take(words, (size_t)(end - words) * sizeof *words);
}

static uint32_t find_place(struct profile_sum *sum, const struct place *original) {
    struct place place = *original;
    place.frames = NULL;
    place.module = own_string(sum, place.module);
    place.build_id = own_string(sum, place.build_id);
    struct frame *frames = g_new0(struct frame, (size_t)place.frame_count + 1);
    for (uint32_t index = 0; index < place.frame_count; index++) {
        const struct frame *frame = &original->frames[index];
        frames[index] = (struct frame){own_string(sum, frame->function),
                                       own_string(sum, frame->file), frame->line};
    }
    g_autoptr(GBytes) key = key_of_place(&place, frames);
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(sum->places, key));
    if (!index) {
        index = profile_add_place(sum->profile, place);
        profile_set_frames(sum->profile, index, frames, place.frame_count);
        g_hash_table_insert(sum->places, g_steal_pointer(&key), GUINT_TO_POINTER(index));
    }
    g_free(frames);
    return index;
}

/* Gives a key that has no number the one after the array's last, and adds a zeroed element. */
static uint32_t find_element(GHashTable *numbering, uint64_t key, GArray *array) {
    const uint32_t index = numbering_find(numbering, key);
    return index != NO_NUMBER
               ? index
               : numbering_set(numbering, key, g_array_set_size(array, array->len + 1)->len - 1);
}

static uint64_t key_of_step(struct profile_sum *sum, uint32_t node, uint32_t point,
                            uint32_t target) {
    const uint64_t places = (uint64_t)point << 32 | target;
    uint32_t pair = numbering_find(sum->pairs, places);
    if (pair == NO_NUMBER) {
        pair = numbering_set(sum->pairs, places, g_hash_table_size(sum->pairs));
    }
    return (uint64_t)node << 32 | pair;
}

static uint32_t *add_nodes(struct profile_sum *sum, const struct profile *from,
                           const uint32_t *places) {
    uint32_t *nodes = g_new0(uint32_t, from->nodes->len);
    for (uint32_t index = 1; index < from->nodes->len; index++) {
        const struct node *node = profile_node(from, index);
        struct node moved = {nodes[node->parent], places[node->point], places[node->callee], 0};
        const uint64_t key = key_of_step(sum, moved.parent, moved.point, moved.callee);
        nodes[index] = find_element(sum->nodes, key, sum->profile->nodes);
        struct node *into = profile_node(sum->profile, nodes[index]);
        moved.calls = saturating_add(into->calls, node->calls);
        *into = moved;
    }
    return nodes;
}

static uint32_t *add_sites(struct profile_sum *sum, const struct profile *from,
                           const uint32_t *places, const uint32_t *nodes) {
    uint32_t *sites = g_new0(uint32_t, from->sites->len);
    for (uint32_t index = 0; index < from->sites->len; index++) {
        const struct site *site = profile_site(from, index);
        const uint32_t node = nodes[site->node];
        const uint32_t point = places[site->point];
        const uint32_t type = places[site->type];
        if (node || point || type) {
            sites[index] =
                find_element(sum->sites, key_of_step(sum, node, point, type), sum->profile->sites);
        }
        struct site *into = profile_site(sum->profile, sites[index]);
        into->node = node;
        into->point = point;
        into->type = type;
        usage_add(&into->allocated, site->allocated);
        into->short_lived = saturating_add(into->short_lived, site->short_lived);
    }
    return sites;
}

static void add_code(struct profile_sum *sum, const struct profile *from, const uint32_t *places) {
    GArray *objects = sum->profile->code_objects;
    for (guint index = 0; index < from->code_objects->len; index++) {
        const struct code_object *code =
            &g_array_index(from->code_objects, struct code_object, index);
        const uint32_t found = find_element(sum->code_objects, places[code->place], objects);
        struct code_object *into = &g_array_index(objects, struct code_object, found);
        into->place = places[code->place];
        into->entries = saturating_add(into->entries, code->entries);
        into->instance_bytes = saturating_add(into->instance_bytes, code->instance_bytes);
        into->allocated_bytes = saturating_add(into->allocated_bytes, code->allocated_bytes);
    }
}

static struct usage *live_at(const struct profile *profile, uint32_t index, int64_t moment) {
    struct site *site = profile_site(profile, index);
    return moment == MOMENT_PEAK ? &site->at_peak : &site->at_end;
}

static void add_live(struct profile_sum *sum, const struct heap *heap, const uint32_t *sites,
                     int64_t moment) {
    const int64_t resolved = heap_resolve(heap, moment);
    if (resolved > 0) {
        const GArray *rows = heap_rows(heap, resolved);
        for (guint index = 0; index < rows->len; index++) {
            const struct site_row *row = &g_array_index(rows, struct site_row, index);
            usage_add(live_at(sum->profile, sites[row->site], moment),
                      (struct usage){row->bytes, row->blocks});
        }
    } else if (resolved) {
        for (uint32_t index = 0; index < heap->profile->sites->len; index++) {
            usage_add(live_at(sum->profile, sites[index], moment),
                      *live_at(heap->profile, index, resolved));
        }
    }
}

uint32_t *profile_sum_add(struct profile_sum *sum, const struct heap *heap) {
    const struct profile *from = heap->profile;
    uint32_t *places = g_new0(uint32_t, from->places->len);
    for (uint32_t index = 1; index < from->places->len; index++) {
        places[index] = find_place(sum, profile_place(from, index));
    }
    uint32_t *nodes = add_nodes(sum, from, places);
    uint32_t *sites = add_sites(sum, from, places, nodes);
    add_code(sum, from, places);
    g_free(nodes);
    g_free(places);
    add_live(sum, heap, sites, MOMENT_PEAK);
    add_live(sum, heap, sites, MOMENT_END);
    sum->profile->has_points |= from->has_points;
    sum->profile->peak_error_bytes =
        saturating_add(sum->profile->peak_error_bytes, from->peak_error_bytes);
    sum->profile->estimated |= from->estimated;
    sum->profile->counts_held |= from->counts_held;
    return sites;
}
