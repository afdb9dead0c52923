/* Profiles whose figures are known in advance, for the views of `tickmark heap`. */
#include "scenario.h"

#include <signal.h>

TMK_PHASE(minor, TMK_PAUSE, "A collection")

static tmk_place line(const char *function, uint32_t number) {
    return tmk_place_in_source(function, strcmp(function, "cons") ? "shop.x" : "list.x", number);
}

struct shop {
    tmk_site kept;
    tmk_site scratch;
    tmk_site text;
};

static tmk_site cons(tmk_place from, int count) {
    tmk_site site = 0;
    for (; count; count--) {
        TMK_CALL(from, line("cons", 1));
        site = TMK_SITE_ALLOCATE(line("cons", 2), tmk_object_type_named("pair"), 16);
        TMK_RETURN();
    }
    return site;
}

/* Line 11 of main calls two functions, and both of them call cons. */
static struct shop trade(void) {
    struct shop shop;
    TMK_CALL(0, line("main", 10));
    TMK_CALL(line("main", 11), line("stock", 20));
    shop.kept = cons(line("stock", 21), 100);
    TMK_RETURN();
    for (int sale = 0; sale < 3; sale++) {
        TMK_CALL(line("main", 11), line("sell", 30));
        shop.scratch = cons(line("sell", 31), 200);
        shop.text = TMK_SITE_ALLOCATE(line("sell", 32), tmk_object_type_named("string"), 1000);
        TMK_RETURN();
    }
    TMK_RETURN();
    return shop;
}

static void trade_on_thread(uint32_t source) {
    (void)source;
    trade();
}

static void snapshot(const char *label, struct shop shop, int pairs, int strings) {
    tmk_snapshot_begin(label);
    for (; pairs; pairs--) {
        TMK_SNAPSHOT_ADD(shop.kept, 16);
    }
    for (; strings; strings--) {
        TMK_SNAPSHOT_ADD(shop.text, 1000);
    }
    tmk_snapshot_end();
}

static void finish(const char *how) {
    if (how && strcmp(how, "flush_and_kill") == 0) {
        tmk_flush();
        trade();
    }
    if (how) {
        raise(SIGKILL);
    }
}

/* Four threads do the same trade. */
SCENARIO(trading) {
    start();
    const struct shop shop = trade();
    run_workers(3, 0, trade_on_thread);
    snapshot("opening", shop, 10, 1);
    snapshot(NULL, shop, 50, 3);
    snapshot("clos\x1bing", shop, 100, 0);
    finish(arguments[0]);
}

static struct shop helped;

static void help_to_collect(uint32_t source) {
    (void)source;
    TMK_SURVIVED(helped.text, 3000, false);
    tmk_survivors_flush();
}

/* The first pause has a helper. The second records its collection after it has ended. */
SCENARIO(collecting) {
    const struct tmk_collection collection = TMK_COLLECTION_INIT;
    start();
    helped = trade();
    TMK_BEGIN(minor);
    TMK_SURVIVED(helped.kept, 1600, true);
    run_workers(1, 0, help_to_collect);
    tmk_collection_record(&collection);
    TMK_END(minor);
    TMK_BEGIN(minor);
    TMK_SURVIVED(helped.scratch, 32, false);
    TMK_END(minor);
    tmk_collection_record(&collection);
    TMK_BEGIN(minor);
    TMK_END(minor);
}

static void allocate(uintptr_t address, uint32_t at_line, uint64_t bytes) {
    tmk_block_allocated((void *)address, TMK_SITE_ALLOCATE(line("main", at_line), 0, bytes), bytes);
}

SCENARIO(side_table) {
    start();
    allocate(0x1000, 1, 100);
    tmk_blocks_snapshot(NULL);
    allocate(0x2000, 2, 5000);
    allocate(0x4000, 1, 100);
    tmk_block_freed((void *)0x2000);
    for (int round = 0; round < 7; round++) {
        allocate(0x8000, 3, 10);
        tmk_block_freed((void *)0x8000);
    }
}

SCENARIO(native) {
    start();
    const tmk_place function = tmk_place_in_code((uintptr_t)native);
    TMK_CALL(0, function);
    TMK_SITE_ALLOCATE(tmk_place_in_code((uintptr_t)native + 4), 0, 8);
    TMK_RETURN();
    printf("%#jx\n", (uintmax_t)(uintptr_t)native);
}

SCENARIO(misusing) {
    start();
    trade();
    TMK_RETURN();
    TMK_RETURN();
    tmk_block_freed((void *)0x1000);
    tmk_snapshot_begin(NULL);
}

SCENARIO(interrupted) {
    start();
    trade();
    if (arguments[0]) {
        tmk_kind_clear(arguments[0]);
    } else {
        tmk_pause();
    }
    trade();
}

/* Walked stacks: a binary tree of the given depth, with snapshots of its first leaves. */
SCENARIO(branching) {
    const uint32_t depth = (uint32_t)number_in(arguments[0]);
    const uint32_t kept = (uint32_t)number_in(arguments[1]);
    start();
    tmk_place points[32][2];
    for (uint32_t level = 0; level < 2 * depth; level++) {
        points[level / 2][level % 2] = line("walk", level + 1);
    }
    tmk_site *sites = calloc(1u << depth, sizeof *sites);
    CHECK(sites);
    for (uint32_t leaf = 0; leaf < 1u << depth; leaf++) {
        const tmk_depth top = tmk_call_depth();
        for (uint32_t level = 0; level < depth; level++) {
            TMK_CALL(points[level][leaf >> level & 1], 0);
        }
        sites[leaf] = TMK_SITE_ALLOCATE(line("leaf", 100 + leaf % 1000), 0, 8);
        tmk_call_unwind(top);
    }
    for (uint64_t round = 1; round <= number_in(arguments[2]); round++) {
        tmk_snapshot_begin(NULL);
        for (uint32_t leaf = 0; leaf < kept; leaf++) {
            TMK_SNAPSHOT_ADD(sites[leaf], round);
        }
        tmk_snapshot_end();
    }
    free(sites);
}

MAIN(NAMED(trading), NAMED(collecting), NAMED(side_table), NAMED(native), NAMED(misusing),
     NAMED(interrupted), NAMED(branching))
