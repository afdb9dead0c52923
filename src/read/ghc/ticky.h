/* Reads GHC's ticky-ticky reports: counters, and a table of closures, as text. */
#pragma once

#include "read/input.h"
#include "read/open.h"

bool ghc_ticky_recognises(const void *head, size_t size);

/* Takes the input over if it succeeds. */
struct trace *ghc_ticky_open(struct input *input, const struct read_options *options,
                             GError **error);
