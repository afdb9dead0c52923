/* Reads the telemetry of the Memory Pool System. */
#pragma once

#include "read/input.h"
#include "read/open.h"

bool mps_recognises(const void *head, size_t size);

/* Takes the input over if it succeeds. */
struct trace *mps_open(struct input *input, const struct read_options *options, GError **error);
