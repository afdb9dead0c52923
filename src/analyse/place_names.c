#include "analyse/place_names.h"

#include <inttypes.h>

static const char unknown[] = "?";

static const char *identifying_detail(const struct place_name *name) {
    return name->grouping == BY_FUNCTION || name->grouping == BY_LINE ? name->detail : NULL;
}

static unsigned hash_name(const void *key) {
    const struct place_name *name = key;
    return (g_direct_hash(name->stem) * 31 + g_direct_hash(identifying_detail(name))) * 31 +
           g_str_hash(name->suffix);
}

static gboolean names_are_equal(const void *left_pointer, const void *right_pointer) {
    const struct place_name *left = left_pointer;
    const struct place_name *right = right_pointer;
    return left->stem == right->stem && left->grouping == right->grouping &&
           identifying_detail(left) == identifying_detail(right) &&
           strcmp(left->suffix, right->suffix) == 0;
}

void place_names_init(struct place_names *names, const struct profile *profile) {
    *names = (struct place_names){
        .profile = profile,
        .all = g_ptr_array_new_with_free_func(g_free),
        .set = g_hash_table_new(hash_name, names_are_equal),
        .first_frames = g_new0(uint32_t, profile->places->len + 1),
    };
    for (uint32_t place = 0; place < profile->places->len; place++) {
        names->first_frames[place + 1] =
            names->first_frames[place] + frames_shown(profile_place(profile, place));
    }
}

void place_names_clear(struct place_names *names) {
    for (size_t grouping = 0; grouping < GROUPING_COUNT; grouping++) {
        g_free(names->known[grouping]);
    }
    g_free(names->first_frames);
    g_hash_table_unref(names->set);
    g_ptr_array_unref(names->all);
}

static struct place_name name_of_address(const char *stem, uint64_t address) {
    struct place_name name = {.stem = stem};
    g_snprintf(name.suffix, sizeof name.suffix, "%s0x%" PRIx64, *stem ? "+" : "", address);
    return name;
}

static struct place_name location_of(const struct place *place, struct frame frame) {
    if (place->native && !frame.file) {
        const char *slash = place->module ? strrchr(place->module, '/') : NULL;
        return place->module ? name_of_address(slash ? slash + 1 : place->module, place->offset)
                             : name_of_address("", place->address);
    }
    struct place_name name = {.stem = frame.file ? frame.file : frame.function};
    if (name.stem && frame.line) {
        g_snprintf(name.suffix, sizeof name.suffix, ":%" PRIu32, frame.line);
    }
    return name;
}

static struct place_name name_of(enum grouping grouping, const struct place *place,
                                 struct frame frame) {
    if (grouping == BY_FILE) {
        return (struct place_name){.stem = frame.file ? frame.file : place->module};
    }
    if (grouping != BY_SITE && grouping != BY_LINE && frame.function) {
        return (struct place_name){.stem = frame.function,
                                   .detail = grouping == BY_FUNCTION ? frame.file : NULL};
    }
    if (grouping == BY_SYMBOL && place->native) {
        return name_of_address("", place->address);
    }
    struct place_name name = location_of(place, frame);
    name.detail = frame.function;
    return name;
}

static uint32_t add_name(struct place_names *names, struct place_name name) {
    struct place_name *found = g_hash_table_lookup(names->set, &name);
    if (!found) {
        name.index = names->all->len;
        found = g_memdup2(&name, sizeof name);
        g_ptr_array_add(names->all, found);
        g_hash_table_add(names->set, found);
    } else if (found->detail != name.detail) {
        found->detail = NULL;
        found->in_several = true;
    }
    return found->index;
}

uint32_t place_names_find(struct place_names *names, enum grouping grouping, uint32_t place,
                          uint32_t frame) {
    if (!names->known[grouping]) {
        names->known[grouping] = g_new0(uint32_t, names->first_frames[names->profile->places->len]);
    }
    uint32_t *known = &names->known[grouping][names->first_frames[place] + frame];
    if (!*known) {
        const struct place *named = profile_place(names->profile, place);
        const struct frame source = named->frame_count ? named->frames[frame] : (struct frame){0};
        struct place_name name = name_of(grouping, named, source);
        name.file = source.file;
        name.line = source.line;
        name.stem = name.stem ? name.stem : unknown;
        name.grouping = grouping;
        *known = add_name(names, name) + 1;
    }
    return *known - 1;
}

uint32_t place_names_find_function(struct place_names *names, enum grouping grouping,
                                   uint32_t place) {
    return place_names_find(names, grouping, place,
                            frames_shown(profile_place(names->profile, place)) - 1);
}

char *place_name_text(const struct place_name *name) {
    return g_strconcat(name->stem, name->suffix, NULL);
}

int place_name_compare(const struct place_name *left, const struct place_name *right) {
    const char *parts[2][2] = {{left->stem, left->suffix}, {right->stem, right->suffix}};
    if (left->stem == right->stem) {
        parts[0][0] = parts[1][0] = "";
    }
    for (;;) {
        unsigned char bytes[2];
        for (size_t side = 0; side < 2; side++) {
            const char **rest = &parts[side][!*parts[side][0]];
            bytes[side] = (unsigned char)*(*rest)++;
        }
        if (bytes[0] != bytes[1] || !bytes[0]) {
            return bytes[0] || bytes[1] ? bytes[0] - bytes[1]
                                        : g_strcmp0(left->detail, right->detail);
        }
    }
}
