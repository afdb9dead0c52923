/* Two sums for each site, which one thread adds to while a collector walks its heap. */
#pragma once

#include "record/state.h"

struct tally {
    uint64_t (*sums)[2];
    uint32_t *sites; /* those whose sums are not both 0 */
    uint32_t count;
    uint32_t generation;
};

static inline bool tally_is_in_use(const struct tally *tally) {
    return LOAD(tally->generation) == tmk_session.generation && LOAD(tally->count);
}

/* Those that a thread has left behind must not pass for a later collection's. */
void tmk_survivors_abandon(struct tally *survivors);

/* Records one site's figures, and after all of them the record that counts the rows. */
void tmk_record_row(uint32_t site, uint64_t first, uint64_t second);
void tmk_record_snapshot(uint64_t rows, tmk_string label);
