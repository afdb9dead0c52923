/* Usage: busy_collector RECORDS PHASES
   Records collections, each with so many phases in its pause, until there are so many records. It
   also has a wide heap profile whose every site changes, and so fills each part of a page. */
#include <stdio.h>
#include <stdlib.h>
#include <tickmark.h>

enum { FUNCTIONS = 4000, SITES = 30000, DEPTH = 12, SNAPSHOTS = 500, SURVIVORS = 12 };

TMK_PHASE(collect, TMK_PAUSE, "A collection")
TMK_PHASE(scan, 0, "Scanning a block")
TMK_PHASE(request, 0, "Work of the program")
TMK_GAUGE(mapped, bytes, "Mapped memory")
TMK_GAUGE(queue, u64, "Blocks that wait")
TMK_COUNTER(barriers, "Write barriers")

static tmk_site sites[SITES];

static uint64_t draw(uint64_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % limit;
}

static void make_sites(void) {
    static tmk_place places[FUNCTIONS];
    for (uint32_t index = 0; index < FUNCTIONS; index++) {
        char name[64];
        snprintf(name, sizeof name, "application::module_%u::function_%u", index / 40, index);
        places[index] = tmk_place_in_source(name, "src/application/module.x", index + 1);
    }
    for (uint32_t site = 0; site < SITES; site++) {
        tmk_place place = 0;
        for (uint64_t depth = 0; depth < DEPTH; depth++) {
            const tmk_place callee = places[depth * (FUNCTIONS / DEPTH) + draw(1 + depth * depth)];
            TMK_CALL(place, callee);
            place = callee;
        }
        sites[site] = TMK_SITE_ALLOCATE(place, 0, 16 + draw(1 << 20));
        tmk_call_unwind(0);
    }
}

static void take_snapshot(void) {
    tmk_snapshot_begin(NULL);
    for (uint32_t site = 0; site < SITES; site++) {
        TMK_SNAPSHOT_ADD(sites[site], 16 + draw(1 << 16));
    }
    tmk_snapshot_end();
}

static void collect_once(uint64_t phases, bool notes_survivors) {
    TMK_BEGIN(request);
    TMK_ADD(barriers, draw(1000));
    TMK_SET(mapped, draw(1 << 30));
    TMK_END(request);
    TMK_BEGIN(collect);
    for (uint64_t phase = 0; phase < phases; phase++) {
        TMK_BEGIN(scan);
        TMK_SET(queue, draw(1000));
        TMK_END(scan);
    }
    for (int survivor = 0; notes_survivors && survivor < SURVIVORS; survivor++) {
        TMK_SURVIVED(sites[draw(SITES)], 16 + draw(1 << 16), survivor % 2);
    }
    const uint64_t live = draw(1 << 29);
    tmk_collection_record(&(struct tmk_collection){"nursery full", 0, 2 * live, live, draw(1 << 22),
                                                   draw(1 << 20), draw(1 << 18)});
    TMK_END(collect);
}

int main(int count, char **arguments) {
    if (count != 3 || tmk_start(NULL) != 0) {
        return 2;
    }
    const uint64_t phases = strtoull(arguments[2], NULL, 10);
    const uint64_t collections = strtoull(arguments[1], NULL, 10) / (7 + 3 * phases) + 1;
    make_sites();
    for (uint64_t number = 0; number < collections; number++) {
        collect_once(phases, number % (collections / 20000 + 1) == 0);
        if (number % (collections / SNAPSHOTS + 1) == 0) {
            take_snapshot();
        }
    }
    printf("%llu\n", (unsigned long long)collections);
    return 0;
}
