/* What one collection kept, by site. One thread uses it at a time. */
#pragma once

#include <tickmark.h>

struct tally {
    uint64_t bytes;
    uint64_t blocks;
};

struct tallies {
    struct tally *by_site;
    size_t capacity;
    size_t end;      /* no later site has any */
    bool incomplete; /* memory ran out */
};

/* Brings `site` below `end`. False if memory has run out. */
bool tallies_extend(struct tallies *tallies, tmk_site site);

static inline void tallies_add(struct tallies *tallies, tmk_site site, uint64_t bytes) {
    if (site < tallies->end || tallies_extend(tallies, site)) {
        tallies->by_site[site].bytes += bytes;
        tallies->by_site[site].blocks++;
    }
}

void tallies_clear(struct tallies *tallies);

/* Returns their bytes. */
uint64_t tallies_record_survivors(const struct tallies *tallies);
void tallies_record_snapshot(const struct tallies *tallies, const char *label);
