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
    uint64_t first_settings[5]; /* a recording record, made from the process chunk */
    bool started;
    bool finished;
};
