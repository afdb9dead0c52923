/* The Spacetime heap profiles of OCaml 4.04 to 4.11. */
#pragma once

#include "read/input.h"
#include "read/open.h"

bool spacetime_recognises(const void *head, size_t size);
struct trace *spacetime_open(struct input *input, const struct read_options *options,
                             GError **error);
