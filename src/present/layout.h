/* Paragraphs and tables that fit a terminal. All text is escaped on its way in. */
#pragma once

#include <glib.h>
#include <stdio.h>

enum { LAYOUT_WIDTH = 80 };

/* The end of the longest start of `text`, which is valid UTF-8, that fits `limit` columns. Also
   gives its width. */
const char *layout_fit(const char *text, int limit, int *width);

/* Wraps at spaces. The first line is indented by `first_indent`, and the others by `indent`. */
void layout_paragraph(FILE *out, int first_indent, int indent, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* `alignments` has a letter for each column, 'l', 'L' or 'r'. Those of 'l' hold names, which are
   shortened if the table would be too wide. */
struct table *table_new(const char *alignments);

/* Takes a string for each column. */
void table_add(struct table *table, const char *const *cells);
#define TABLE_ADD(table, ...) table_add(table, (const char *const[]){__VA_ARGS__})

/* Adds a paragraph under the last row, which can have two. */
void table_add_remark(struct table *table, const char *remark);

/* Prints the table, and frees it. */
void table_finish(struct table *table, FILE *out);
