/* Reads source text into words and parenthesised lists. */
#pragma once

#include <stdbool.h>

struct syntax {
    int line;
    int length;           /* of a list */
    const char *word;     /* NULL in a list */
    struct syntax *first; /* of a list's items */
    struct syntax *next;  /* in the list around this */
};

/* The whole file, as one list that lasts as long as the process. */
const struct syntax *syntax_read(const char *path);

/* These two fail unless the syntax has the shape that they need. */
const struct syntax *syntax_item(const struct syntax *list, int index);
const char *syntax_word(const struct syntax *syntax);

bool syntax_is(const struct syntax *syntax, const char *word);
bool syntax_mentions(const struct syntax *syntax, const char *word);
