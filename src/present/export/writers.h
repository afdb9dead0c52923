/* The formats of a timeline. */
#pragma once

#include "present/export/tracks.h"

struct track_writer *perfetto_writer_new(const struct trace *trace);
struct track_writer *chrome_writer_new(const struct trace *trace);

/* It writes the one stream of a CTF 1.8 trace, and describes each class of event in `metadata`. */
struct track_writer *ctf_writer_new(const struct trace *trace, FILE *metadata);
