/* The reader of tickmark's own files. docs/format.md describes them. */
#pragma once

#include "read/input.h"
#include "read/open.h"

bool tmk_reader_recognises(const void *head, size_t size);
struct trace *tmk_reader_open(struct input *input, const struct read_options *options,
                              GError **error);
