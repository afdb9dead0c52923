#include "record/batch.h"

#include "format/checksum.h"
#include "record/clock.h"
#include "record/output.h"

static struct workspace *idle;

struct workspace *tmk_workspace_take(void) {
    struct workspace *workspace = idle;
    if (workspace) {
        idle = workspace->next;
    } else if ((workspace = tmk_os_reserve(sizeof *workspace))) {
        workspace->pack_slice = tmk_best_slice_packer();
    }
    return workspace;
}

void tmk_workspace_give_back(struct workspace *workspace) {
    workspace->next = idle;
    idle = workspace;
}

void tmk_workspaces_forked(void) { idle = NULL; }

/* Returns the chunk's size. */
static size_t pack_chunk(struct workspace *workspace, const struct batch_piece *piece, char *out) {
    struct chunk_header *header = (struct chunk_header *)out;
    struct records_chunk *records = (struct records_chunk *)(header + 1);
    *records = (struct records_chunk){piece->piece, tmk_clock_pair()};
    records->piece.check = piece_check(&records->piece);
    const size_t size =
        sizeof *records + tmk_pack(&workspace->packer, workspace->pack_slice, piece->words,
                                   piece->count, (uint8_t *)(records + 1));
    *header = tmk_chunk_header(CHUNK_RECORDS, records, size);
    return sizeof *header + size;
}

void tmk_batch_write(struct workspace *workspace, struct batch_piece *pieces, size_t count) {
    char *chunks = (char *)workspace->chunks;
    size_t starts[BATCH_PIECES + 1] = {0};
    for (size_t index = 0; index < count; index++) {
        starts[index + 1] =
            starts[index] + pack_chunk(workspace, &pieces[index], chunks + starts[index]);
    }
    const uint64_t offset = tmk_output_reserve(starts[count]);
    const int error = tmk_output_write(chunks, starts[count], offset);
    /* Writing each again in its place tells exactly which of them a failure has cost. */
    for (size_t index = 0; index < count; index++) {
        pieces[index].error =
            !error || count == 1
                ? error
                : tmk_output_write(chunks + starts[index], starts[index + 1] - starts[index],
                                   offset + starts[index]);
    }
}
