#include "read/tmk/places.h"

/* `copies` spares a long string from being read again for each place that uses it. */
static const char *string_of(struct definitions *definitions, GHashTable *copies, uint64_t number) {
    const struct text *text = definitions_string(definitions, number);
    definitions->missing |= !text;
    const char *copy = g_hash_table_lookup(copies, text);
    if (text && !copy) {
        copy = profile_string(&definitions->trace->profile, text->bytes, text->length);
        g_hash_table_insert(copies, (void *)text, (void *)copy);
    }
    return copy;
}

static void name_built_in(struct profile *profile, uint32_t place, const char *name) {
    profile_name_place(profile, place, name, strlen(name));
}

void places_publish(struct definitions *definitions) {
    struct profile *profile = &definitions->trace->profile;
    g_array_set_size(profile->places, MAX(definitions->places->len, FIRST_RECORDED_PLACE));
    name_built_in(profile, PLACE_FURTHER, "(further places)");
    name_built_in(profile, PLACE_OVERFLOW, "(overflow)");
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    for (uint32_t number = FIRST_RECORDED_PLACE; number < definitions->places->len; number++) {
        struct defined_place *place =
            &g_array_index(definitions->places, struct defined_place, number);
        if (place->published) {
            continue;
        }
        place->published = place->defined;
        const struct place_fields *fields = &place->fields;
        const char *name = string_of(definitions, copies, fields->name);
        const char *file = string_of(definitions, copies, fields->file);
        if (fields->form == PLACE_NATIVE) {
            *profile_place(profile, number) = (struct place){.native = true,
                                                             .module = file,
                                                             .build_id = name,
                                                             .offset = fields->position,
                                                             .address = fields->address};
        } else if (name || file) {
            const struct frame frame = {name, file, (uint32_t)fields->position};
            profile_set_frames(profile, number, &frame, 1);
        }
    }
}

uint32_t places_index(struct definitions *definitions, uint64_t number) {
    const bool exists = number < FIRST_RECORDED_PLACE ||
                        (number < definitions->places->len &&
                         g_array_index(definitions->places, struct defined_place, number).defined);
    definitions->missing |= !exists;
    return exists ? (uint32_t)number : 0;
}
