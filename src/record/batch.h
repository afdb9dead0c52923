/* Packs pieces into chunks, and writes several at once: the kernel takes about half as long over a
   byte in a write of 128 KiB as in one of 32. */
#pragma once

#include "format/pack.h"

#define BATCH_PIECES 6

struct batch_piece {
    struct piece piece;
    const uint64_t *words;
    size_t count;
    int error; /* of writing it */
};

/* Working memory for one thread at a time. */
struct workspace {
    struct workspace *next;
    slice_packer *pack_slice;
    struct packer packer;
    uint64_t copy[PIECE_WORD_LIMIT + PACK_OVERRUN_WORDS]; /* for the caller */
    uint64_t chunks[BATCH_PIECES * (128 + PACKED_BYTE_LIMIT) / sizeof(uint64_t)];
};

/* Under the lock. NULL if memory has run out. */
struct workspace *tmk_workspace_take(void);
void tmk_workspace_give_back(struct workspace *workspace);

/* Unlocked. A sequential output takes one piece at a time. */
void tmk_batch_write(struct workspace *workspace, struct batch_piece *pieces, size_t count);

void tmk_workspaces_forked(void);
