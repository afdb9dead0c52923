/* Sentences about some of several traces. Each is said once, with the names of those traces. */
#pragma once

#include <glib.h>

/* The first few of some files. All zero is none. */
struct file_list {
    unsigned count;
    const char *paths[3];
};

/* The path must outlive the list. */
void file_list_add(struct file_list *list, const char *path);

/* Returns a new string, such as "a, b, c and 5 more". */
char *file_list_text(const struct file_list *list);

struct remarks {
    GPtrArray *in_order;
    GHashTable *by_sentence;
};

void remarks_init(struct remarks *remarks);
void remarks_clear(struct remarks *remarks);

/* `sentences` holds strings. The path must outlive the remarks. */
void remarks_add_one(struct remarks *remarks, const char *sentence, const char *path);
void remarks_add(struct remarks *remarks, const GPtrArray *sentences, const char *path);

/* Adds a new string for each sentence. */
void remarks_write(const struct remarks *remarks, GPtrArray *sentences);
