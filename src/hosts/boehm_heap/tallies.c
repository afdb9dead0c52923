#include "tallies.h"

#include "../unwind/pages.h"

#include <string.h>

bool tallies_extend(struct tallies *tallies, tmk_site site) {
    if (site >= tallies->capacity) {
        const size_t capacity = 2 * (size_t)site + 1024;
        struct tally *grown = pages_grow(tallies->by_site, tallies->capacity * sizeof *grown,
                                         capacity * sizeof *grown);
        if (!grown) {
            tallies->incomplete = true;
            return false;
        }
        tallies->by_site = grown;
        tallies->capacity = capacity;
    }
    tallies->end = (size_t)site + 1;
    return true;
}

void tallies_clear(struct tallies *tallies) {
    if (tallies->end)
        memset(tallies->by_site, 0, tallies->end * sizeof *tallies->by_site);
    tallies->end = 0;
    tallies->incomplete = false;
}

uint64_t tallies_record_survivors(const struct tallies *tallies) {
    uint64_t bytes = 0;
    for (tmk_site site = 0; site < tallies->end; site++) {
        if (tallies->by_site[site].blocks)
            TMK_SURVIVED(site, tallies->by_site[site].bytes, false);
        bytes += tallies->by_site[site].bytes;
    }
    tmk_survivors_flush();
    return bytes;
}

void tallies_record_snapshot(const struct tallies *tallies, const char *label) {
    tmk_snapshot_begin(label);
    for (tmk_site site = 0; site < tallies->end; site++)
        TMK_SNAPSHOT_ADD_MANY(site, tallies->by_site[site].bytes, tallies->by_site[site].blocks);
    tmk_snapshot_end();
}
