/* The eventlog of OCaml 4.11 to 4.14. */
#pragma once

#include "read/input.h"
#include "read/open.h"

bool ocaml_eventlog_recognises(const void *head, size_t size);
struct trace *ocaml_eventlog_open(struct input *input, const struct read_options *options,
                                  GError **error);
