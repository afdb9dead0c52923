/* The page's data is in compact lists. web/src/types.d.ts describes them. */
#pragma once

#include "analyse/place_names.h"
#include "present/json.h"

/* Each distinct name is written once, and elsewhere stands as its index. */
struct page_names {
    json_object *list;
    GHashTable *indices;
};

void page_names_init(struct page_names *names);

/* Returns the list. */
json_object *page_names_finish(struct page_names *names);

/* These give FIGURE_UNKNOWN for NULL. A very long name loses its middle. */
uint64_t page_name(struct page_names *names, const char *text);
uint64_t page_place_name(struct page_names *names, const struct place_name *name);

/* FIGURE_UNKNOWN, and a number that is not finite, become null. */
void append_figures(json_object *list, const uint64_t *figures, size_t count);
void append_real(json_object *list, double value);

#define APPEND(list, ...)                                                                          \
    append_figures(list, (const uint64_t[]){__VA_ARGS__},                                          \
                   sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/* These return the new list, which stays even if it is left empty. */
json_object *append_list(json_object *list);
json_object *put_list(json_object *object, const char *key);
