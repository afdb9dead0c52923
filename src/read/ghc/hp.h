/* Reads GHC's heap profiles: a series of censuses, as text. */
#pragma once

#include "read/input.h"
#include "read/open.h"

bool ghc_hp_recognises(const void *head, size_t size);

/* Takes the input over if it succeeds. */
struct trace *ghc_hp_open(struct input *input, const struct read_options *options, GError **error);
