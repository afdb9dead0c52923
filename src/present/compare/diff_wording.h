/* What the text and Markdown forms of a comparison both say. */
#pragma once

#include "analyse/compare/comparison.h"
#include "present/units.h"

/* These return a new string that holds nothing from a trace. */
char *wording_conclusion(const struct comparison *comparison);
char *wording_method(const struct comparison *comparison);

/* One warning or note, and the runs that gave it. */
struct remark {
    const char *kind;
    const char *sentence;
    const char *first_path;
    uint32_t runs;
    char *whose; /* such as "a.tmk and 2 more", or NULL for all runs */
};

/* Returns a new array of struct remark, which has each sentence once. */
GArray *wording_remarks(const struct comparison *comparison, bool with_notes);

/* The line that retains, with its function and its growth, as new strings. False if there is none.
 */
bool wording_retainer(const struct comparison *comparison, char **site, char **growth);

const char *wording_title(enum section section);

/* The heading over the names of some changes, which may be empty. */
const char *wording_rows_are(const GArray *changes);

/* How many of a section's changes are shown. `rest` gets a new sentence on the others, or NULL. */
guint wording_rows_shown(const GArray *changes, bool all, char **rest);

struct cells {
    struct quantity window; /* the label of a utilisation, or empty */
    struct quantity values[SIDE_COUNT];
    struct quantity change;
    struct quantity percent;
    struct quantity low; /* empty if there is no interval */
    struct quantity high;
    const char *verdict;
};

struct cells wording_cells(const struct change *change);

/* Returns a new array of sentences on the doubts and gaps among the first `count` changes. */
GPtrArray *wording_caveats(const struct comparison *comparison, const GArray *changes, guint count);
