/* What places are called under each grouping. Places with one name are one row of a breakdown. */
#pragma once

#include "model/profile.h"

enum grouping {
    BY_SITE,     /* file:line, or else module+0xoffset, or else the function */
    BY_FUNCTION, /* and its file, or else as by site */
    BY_FILE,     /* or else the module */
    BY_TYPE,
    BY_SYMBOL, /* the function alone, or else the 0x address */
    BY_LINE,   /* as by site, but each function on a line stands apart */
    GROUPING_COUNT,
};

/* Its text is the stem and then the suffix, so that a long path is not copied for each line. */
struct place_name {
    const char *stem; /* "?" if it is unknown */
    char suffix[24];
    const char *detail; /* a site's function, if it has just one, or a function's file; or NULL */
    bool in_several;    /* a site is in several functions */
    const char *file;   /* by line and by function: the source file, or NULL */
    uint32_t line;      /* by line: or 0 */
    enum grouping grouping;
    uint32_t index; /* in `all` */
};

struct place_names {
    const struct profile *profile;
    GPtrArray *all; /* of struct place_name */
    GHashTable *set;
    uint32_t *first_frames;          /* by place, where its frames start in each of the below */
    uint32_t *known[GROUPING_COUNT]; /* the index of a frame's name plus 1, or 0; or NULL */
};

void place_names_init(struct place_names *names, const struct profile *profile);
void place_names_clear(struct place_names *names);

/* A place without frames is named as if it had one. */
static inline uint32_t frames_shown(const struct place *place) {
    return MAX(place->frame_count, 1);
}

/* The index of the name of one frame of a place. */
uint32_t place_names_find(struct place_names *names, enum grouping grouping, uint32_t place,
                          uint32_t frame);

/* The same for its outermost frame, into which the others were inlined. */
uint32_t place_names_find_function(struct place_names *names, enum grouping grouping,
                                   uint32_t place);

/* Returns a new string. */
char *place_name_text(const struct place_name *name);

/* By text, bytewise, and then by detail. */
int place_name_compare(const struct place_name *left, const struct place_name *right);
