/* The side table's map from addresses to blocks. Each 16 KiB of address space has a small hash
   table and a lock of its own. So an entry needs only 14 bits of its address, neighbours share
   cache lines, a table grows without doubling the memory of all, and threads seldom meet. Entries
   hold no pointers, so a conservative collector finds nothing in them. */
#pragma once

#include "record/state.h"

#define WEIGHT_LIMIT 4000000

struct block_facts {
    uint32_t site;
    uint32_t weight; /* how many blocks it stands for, which together have `bytes` */
    uint64_t bytes;
};

enum region_result { REGION_ABSENT, REGION_PRESENT, REGION_GIVEN_UP };

/* Both put in `old` the block that was at the address, if one is present. */
enum region_result tmk_regions_put(uintptr_t address, struct block_facts block,
                                   struct block_facts *old);
enum region_result tmk_regions_take(uintptr_t address, struct block_facts *old);

/* Keeps only the blocks that `keeps` accepts. False if it had to pass over some. */
bool tmk_regions_filter(bool (*keeps)(void *context, uintptr_t address, struct block_facts block),
                        void *context);

void tmk_regions_forked(void);
