/* Sentences about some of several traces. Each is said once, with the names of those traces. */
#pragma once

#include <glib.h>

/* The first few of some names. All zero is none. */
struct short_list {
    unsigned count;
    const char *names[3];
};

/* The name must outlive the list. */
void short_list_add(struct short_list *list, const char *name);

/* Returns a new string, such as "a, b, c and 5 more". */
char *short_list_text(const struct short_list *list);

struct remarks {
    GPtrArray *in_order;
    GHashTable *by_sentence;
};

void remarks_init(struct remarks *remarks);
void remarks_clear(struct remarks *remarks);

/* `sentences` holds strings. The path must outlive the remarks. */
void remarks_add_one(struct remarks *remarks, const char *sentence, const char *path);
void remarks_add(struct remarks *remarks, const GPtrArray *sentences, const char *path);

/* Adds a new string for each sentence that is about no more than `file_limit` files. */
void remarks_write(const struct remarks *remarks, unsigned file_limit, GPtrArray *sentences);
