#include "model/profile.h"

static GArray *array_of(size_t element_size, uint32_t length) {
    return g_array_set_size(g_array_new(false, true, (guint)element_size), length);
}

static void clear_place(void *place) { g_free(((struct place *)place)->frames); }

void profile_init(struct profile *profile) {
    *profile = (struct profile){
        .places = array_of(sizeof(struct place), 1),
        .nodes = array_of(sizeof(struct node), 1),
        .sites = array_of(sizeof(struct site), 1),
        .code_objects = array_of(sizeof(struct code_object), 0),
        .strings = g_string_chunk_new(4096),
    };
    g_array_set_clear_func(profile->places, clear_place);
}

void profile_clear(struct profile *profile) {
    g_array_unref(profile->places);
    g_array_unref(profile->nodes);
    g_array_unref(profile->sites);
    g_array_unref(profile->code_objects);
    g_string_chunk_free(profile->strings);
}

const char *profile_string(struct profile *profile, const char *bytes, size_t length) {
    if (!bytes || !length) {
        return NULL;
    }
    g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)length);
    return g_string_chunk_insert_const(profile->strings, valid);
}

uint32_t profile_add_place(struct profile *profile, struct place place) {
    g_assert(!place.frames);
    return g_array_append_val(profile->places, place)->len - 1;
}

uint32_t profile_add_node(struct profile *profile, struct node node) {
    g_assert(node.parent < profile->nodes->len);
    return g_array_append_val(profile->nodes, node)->len - 1;
}

uint32_t profile_add_site(struct profile *profile, struct site site) {
    return g_array_append_val(profile->sites, site)->len - 1;
}

void profile_set_frames(struct profile *profile, uint32_t place, const struct frame *frames,
                        uint32_t count) {
    struct place *changed = profile_place(profile, place);
    g_free(changed->frames);
    changed->frames = g_memdup2(frames, count * sizeof *frames);
    changed->frame_count = count;
}

void profile_name_place(struct profile *profile, uint32_t place, const char *name, size_t length) {
    const struct frame frame = {.function = profile_string(profile, name, length)};
    profile_set_frames(profile, place, &frame, 1);
}

uint32_t profile_named_site(struct profile *profile, GHashTable *sites, const char *name,
                            size_t length) {
    const struct frame frame = {.function = profile_string(profile, name, length)};
    uint32_t site = GPOINTER_TO_UINT(g_hash_table_lookup(sites, frame.function));
    if (!site && frame.function) {
        const uint32_t place = profile_add_place(profile, (struct place){0});
        profile_set_frames(profile, place, &frame, 1);
        site = profile_add_site(profile, (struct site){.type = place});
        g_hash_table_insert(sites, (void *)frame.function, GUINT_TO_POINTER(site));
    }
    return site;
}
