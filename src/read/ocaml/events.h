/* The runtime events of OCaml 5. */
#pragma once

#include "read/input.h"
#include "read/open.h"

bool ocaml_events_recognises(const void *head, size_t size);
struct trace *ocaml_events_open(struct input *input, const struct read_options *options,
                                GError **error);
