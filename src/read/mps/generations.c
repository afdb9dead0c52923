#include "read/mps/generations.h"

#include "base/map.h"
#include "model/figure.h"
#include "read/common_types.h"

#include <inttypes.h>

enum { NAME_LIMIT = 1000 };

struct serial {
    uint64_t address;
    uint64_t serial;
};

struct tally {
    const struct record_type *mortality;
    uint64_t condemned;
    uint64_t survived;
    char name[];
};

void mps_generations_init(struct mps_generations *generations, struct mps_output *output,
                          const struct mps_labels *labels) {
    *generations = (struct mps_generations){
        .output = output,
        .labels = labels,
        .serials = map_new(),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .tallies = g_ptr_array_new_with_free_func(g_free),
    };
}

void mps_generations_clear(struct mps_generations *generations) {
    g_hash_table_unref(generations->serials);
    g_hash_table_unref(generations->by_name);
    g_ptr_array_unref(generations->tallies);
}

void mps_generations_declare(struct mps_generations *generations, uint64_t address,
                             uint64_t serial) {
    struct serial *known = map_get(generations->serials, address, sizeof *known);
    known->serial = serial;
}

static char *name_of(const struct mps_generations *generations, uint64_t address) {
    const char *label = mps_labels_find(generations->labels, address);
    const struct serial *known = map_find(generations->serials, address);
    if (label) {
        return g_strdup(label);
    }
    return known ? g_strdup_printf("serial-%" PRIu64, known->serial)
                 : g_strdup_printf("0x%" PRIx64, address);
}

static struct tally *tally_named(struct mps_generations *generations, const char *name) {
    struct tally *tally = g_hash_table_lookup(generations->by_name, name);
    if (!tally && generations->tallies->len >= NAME_LIMIT) {
        name = "others";
        tally = g_hash_table_lookup(generations->by_name, name);
    }
    if (!tally) {
        g_autofree char *gauge = g_strconcat("mortality.", name, NULL);
        const size_t size = strlen(name) + 1;
        tally = g_malloc0(sizeof *tally + size);
        tally->mortality = gauge_type_add(generations->output->trace, gauge, FIELD_REAL,
                                          "The fraction of condemned bytes that died");
        g_hash_table_insert(generations->by_name, memcpy(tally->name, name, size), tally);
        g_ptr_array_add(generations->tallies, tally);
    }
    return tally;
}

void mps_generations_count(struct mps_generations *generations, uint64_t address,
                           uint64_t condemned, uint64_t survived) {
    g_autofree char *name = name_of(generations, address);
    struct tally *tally = tally_named(generations, name);
    tally->condemned = saturating_add(tally->condemned, condemned);
    tally->survived = saturating_add(tally->survived, survived);
    if (condemned) {
        mps_output_add(generations->output, ROLE_GAUGE, tally->mortality, 0)->real =
            1 - (double)survived / (double)condemned;
    }
}

void mps_generations_finish(const struct mps_generations *generations) {
    struct trace *trace = generations->output->trace;
    uint64_t condemned = 0;
    uint64_t survived = 0;
    for (guint index = 0; index < generations->tallies->len; index++) {
        const struct tally *tally = generations->tallies->pdata[index];
        g_autofree char *condemned_name = g_strconcat("condemned_bytes.", tally->name, NULL);
        g_autofree char *survived_name = g_strconcat("survived_bytes.", tally->name, NULL);
        mps_add_total(trace, "condemned by generation", condemned_name, "", tally->condemned);
        mps_add_total(trace, "survived by generation", survived_name, "", tally->survived);
        condemned = saturating_add(condemned, tally->condemned);
        survived = saturating_add(survived, tally->survived);
    }
    if (generations->tallies->len) {
        mps_add_total(trace, NULL, "condemned_bytes", "Bytes that collections looked at",
                      condemned);
        mps_add_total(trace, NULL, "survived_bytes",
                      "Those of them that were copied or kept in place", survived);
    }
}
