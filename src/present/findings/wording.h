/* A finding in sentences, which every output shows as they are. They are not yet escaped. */
#pragma once

#include "analyse/findings/findings.h"

struct wording {
    const char *rule; /* promised to other programs */
    char *title;
    GPtrArray *evidence; /* of char * */
    char *next_step;
};

/* Returns a new array of struct wording, with one for each finding. */
GArray *wordings_new(const struct findings *findings);
