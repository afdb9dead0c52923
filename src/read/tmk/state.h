/* The parts of an open .tmk file. */
#pragma once

#include "read/tmk/merge.h"

struct reader {
    struct chunk_file file;
    struct chunk_index index;
    struct clock clock;
    struct piece_loader *loader;
    struct definitions *definitions;
    struct tree_facts tree;
    struct rows rows;
    struct decoder *decoder;
    struct merge *merge;
    uint64_t first_settings[5];       /* a recording record, made from the process chunk */
    struct stream definitions_stream; /* it is read ahead of the merge */
    bool running;                     /* the file is still being written */
    bool only_records;
    bool started;
    bool finished;
};

/* The steps of reading, which a follower repeats. `reader_new` takes the input over. */
struct reader *reader_new(struct input *input);
void reader_free(void *state);

/* Once the index has the first chunks. The trace then owns the reader. */
struct trace *reader_describe(struct reader *reader, const struct read_options *options);

/* Reads the definitions among the index's pieces, which are sorted, and has the merge take them. */
void reader_take_pieces(struct reader *reader, struct merge_limits limits);

/* `tables` were read before the definitions, and are NULL if there are none. */
void reader_publish_profile(struct reader *reader, struct tables *tables);

/* As trace_read. */
size_t reader_read(struct reader *reader, const struct record **batch);
