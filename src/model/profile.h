/* Places in a program, the tree of calls between them, and the sites that allocate. Each is known
   by its index, and index 0 always exists: the unknown place, the root, and the unknown site. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* All strings here come from profile_string, so equal ones are one pointer. Any may be NULL. */
struct frame {
    const char *function; /* or the name of a type or band */
    const char *file;
    uint32_t line; /* or 0 */
};

/* A line of source or a type has one frame. Native code has none until its symbols are looked up,
   and then one for each function that is inlined there. */
struct place {
    struct frame *frames; /* innermost first */
    uint32_t frame_count;
    uint32_t library_frames; /* how many of the innermost are a standard library's */
    bool native;
    bool passed_over;     /* lists charge what it allocates to the nearest caller that is not */
    const char *module;   /* the path of the executable or shared object */
    const char *build_id; /* in hexadecimal, or else SIZE@SECONDS */
    uint64_t offset;      /* the address as the module's own headers count it */
    uint64_t address;     /* in the process */
};

/* One path of calls. Its parent has a lower index. */
struct node {
    uint32_t parent;
    uint32_t point;  /* the place of the call, in the parent's function */
    uint32_t callee; /* 0 for a frame that was only seen on a stack */
    uint64_t calls;
};

struct usage {
    uint64_t bytes;
    uint64_t blocks;
};

/* A profile that has only types or bands has a site for each, at the root and with no point. */
struct site {
    uint32_t node;
    uint32_t point; /* in the node's function */
    uint32_t type;  /* a place */
    struct usage allocated;
    struct usage at_peak;
    struct usage at_end;
    uint64_t short_lived; /* blocks freed before their thread allocated another */
};

/* One site's part in a snapshot, or in what survived a collection. A site may have several. */
struct site_row {
    uint32_t site; /* exists already, though its members may be filled in later */
    uint64_t bytes;
    union {
        uint64_t blocks;
        uint64_t promoted_bytes;
    };
};

/* Code that counts for itself, whoever called it. */
struct code_object {
    uint32_t place;
    uint64_t entries;
    uint64_t allocated_bytes;
    uint64_t instance_bytes; /* allocated for its closures; 0 in all if that was not counted */
};

struct profile {
    GArray *places;       /* of struct place */
    GArray *nodes;        /* of struct node */
    GArray *sites;        /* of struct site */
    GArray *code_objects; /* of struct code_object */

    /* Which members mean anything. */
    bool has_points; /* a site's node and point */
    bool has_calls;
    bool has_allocated_bytes;
    bool has_allocated_blocks;
    bool follows_blocks; /* at_peak, at_end, short_lived and peak_ns */
    bool estimated;      /* figures are scaled up from a sample, and there is no short_lived */
    bool counts_held;    /* "live" bytes include free room and dead objects */
    uint64_t peak_ns;
    uint64_t peak_error_bytes; /* the most by which the true peak may be higher */

    GStringChunk *strings;
};

void profile_init(struct profile *profile);
void profile_clear(struct profile *profile);

/* The profile's own copy, as valid UTF-8. NULL for no text. */
const char *profile_string(struct profile *profile, const char *bytes, size_t length);

/* These return the new index. A place starts without frames. */
uint32_t profile_add_place(struct profile *profile, struct place place);
uint32_t profile_add_node(struct profile *profile, struct node node);
uint32_t profile_add_site(struct profile *profile, struct site site);

/* Copies the frames. */
void profile_set_frames(struct profile *profile, uint32_t place, const struct frame *frames,
                        uint32_t count);

/* Gives the place one frame, which has only a name. */
void profile_name_place(struct profile *profile, uint32_t place, const char *name, size_t length);

/* The site of the type or band with this name, which is added if need be; 0 for no name. `sites`
   maps the profile's strings, as pointers, to the sites so far. */
uint32_t profile_named_site(struct profile *profile, GHashTable *sites, const char *name,
                            size_t length);

static inline struct place *profile_place(const struct profile *profile, uint32_t index) {
    return &g_array_index(profile->places, struct place, index);
}

static inline struct node *profile_node(const struct profile *profile, uint32_t index) {
    return &g_array_index(profile->nodes, struct node, index);
}

static inline struct site *profile_site(const struct profile *profile, uint32_t index) {
    return &g_array_index(profile->sites, struct site, index);
}
