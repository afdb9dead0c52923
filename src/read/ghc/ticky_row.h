/* A row of the table of closures in a ticky-ticky report. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ticky_row {
    uint64_t entries;
    uint64_t allocated_bytes;
    uint64_t instance_bytes;
    const char *name; /* the end of the line */
    bool guessed;     /* numbers ran together, and could be split in more than one way */
};

/* `name_column` is where the table's heading has "STG Name". */
bool ticky_row_parse(const char *line, size_t name_column, struct ticky_row *row);
