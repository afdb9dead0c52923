/* The figures of one run by section and name, which outlive its summary. */
#pragma once

#include "analyse/summary.h"

enum section {
    SECTION_PAUSES,
    SECTION_MMU,
    SECTION_PHASES,
    SECTION_PHASE_COUNTS,
    SECTION_TOTALS,
    SECTION_COUNTERS,
    SECTION_EVENTS,
    SECTION_LIVE_AT_END, /* this and the rest are by site */
    SECTION_LIVE_AT_PEAK,
    SECTION_ALLOCATED,
    SECTION_SURVIVED,
    SECTION_CALLS,
    SECTION_COUNT,
};

enum { FIRST_SITE_SECTION = SECTION_LIVE_AT_END };

enum unit { UNIT_NANOSECONDS, UNIT_BYTES, UNIT_COUNT, UNIT_FRACTION, UNIT_NUMBER };

/* What a rise means. */
enum sense { SENSE_NEUTRAL, SENSE_WORSE, SENSE_BETTER };

struct figure {
    const char *name;  /* as JSON has it */
    const char *label; /* for people */
    enum unit unit;
    enum sense sense;
    long double value;
    long double error;     /* the most by which the true value may be higher */
    const char *doubt;     /* as from doubt_of */
    const char *shortfall; /* why it misses the end of the run, or NULL */
    bool sampled;
    bool rough; /* a time by a clock whose rate is guessed */
};

/* A line of source, which all runs share. */
struct site_line {
    const char *location; /* as reports show it */
    const char *function; /* or NULL */
    const char *file;     /* or NULL */
    const char *stem;     /* the location without its line or offset */
    uint32_t line;        /* or 0 */
    uint32_t key;         /* from sites_match */
};

/* Its part in a section by site. */
struct line_value {
    const struct site_line *site;
    double value;
};

struct section_figures {
    GHashTable *by_name; /* of struct figure */
    GArray *lines;       /* of struct line_value */
    bool exhaustive;     /* what it lacks is 0, and not unknown */
    struct figure blank; /* what its figures have unless they say otherwise */
};

struct figures {
    struct section_figures sections[SECTION_COUNT];
    bool by_type; /* the heap has no sites, so types stand in for them */

    const char *path;
    const char *format;
    bool complete;
    bool combined;
    bool sampled;
    const char *memory_doubt; /* which may be why there is no peak */
    GPtrArray *warnings;      /* of char *; the caller's to fill */
    GPtrArray *notes;
    GStringChunk *strings;
};

/* Leaves the sections by site empty. */
struct figures *figures_new(const struct summary *summary, const char *path);
void figures_free(void *pointer);

typedef struct figures owned_figures;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_figures, figures_free)

/* NULL if the run does not give it. */
const struct figure *figures_find(const struct figures *figures, enum section section,
                                  const char *name);

/* The figures' own copy. NULL for NULL. */
const char *figures_string(struct figures *figures, const char *text);
