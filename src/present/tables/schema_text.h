/* A sink that lists the tables and their columns for people. */
#pragma once

#include "present/tables/relation.h"

#include <stdio.h>

struct schema_text {
    struct table_sink sink; /* first; it takes no rows */
    GPtrArray *entries;     /* by table, its name and description, and then its columns */
};

void schema_text_init(struct schema_text *schema);
void schema_text_print(const struct schema_text *schema, FILE *out);
void schema_text_clear(struct schema_text *schema);
