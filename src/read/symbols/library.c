#include "read/symbols/library.h"

static const char *const modules[] = {"libc.so",   "libc-2.",   "ld-linux", "libstdc++.so",
                                      "libc++.so", "libc++abi", "libstd-",  NULL};

static const char *const folders[] = {"/include/c++/",      "/library/alloc/src/",
                                      "/library/core/src/", "/library/std/src/",
                                      "/hashbrown-",        NULL};

/* All of `core::` would take in many a C++ program's own namespace. */
static const char *const functions[] = {"std::",        "__gnu_cxx::", "operator new", "alloc::",
                                        "core::iter::", "core::fmt::", "hashbrown::",  NULL};

/* The compiler's own glue, which it may ascribe to any file. */
static const char *const glue[] = {"__rust_", "__rustc", "__rdl_", NULL};

static bool starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && !g_str_has_prefix(text, *prefixes)) {
        prefixes++;
    }
    return *prefixes != NULL;
}

static bool contains_any(const char *text, const char *const *parts) {
    while (*parts && !strstr(text, *parts)) {
        parts++;
    }
    return *parts != NULL;
}

static bool is_library_frame(const struct frame *frame) {
    const char *function = frame->function ? frame->function : "";
    if (starts_with_any(function, glue) || strcmp(function, "_start") == 0) {
        return true;
    }
    return frame->file ? contains_any(frame->file, folders)
                       : starts_with_any(function + (*function == '<'), functions);
}

static uint32_t count_library_frames(const struct place *place) {
    const char *slash = place->module ? strrchr(place->module, '/') : NULL;
    if (slash && starts_with_any(slash + 1, modules)) {
        return MAX(place->frame_count, 1);
    }
    uint32_t count = 0;
    while (count < place->frame_count && is_library_frame(&place->frames[count])) {
        count++;
    }
    return count;
}

void library_mark_places(struct profile *profile) {
    for (uint32_t index = 0; index < profile->places->len; index++) {
        struct place *place = profile_place(profile, index);
        if (place->native) {
            place->library_frames = count_library_frames(place);
            place->passed_over |= place->library_frames >= MAX(place->frame_count, 1);
        }
    }
}
