#include "rules.h"

#include "pages.h"
#include "table.h"

#define FIRST_SLOTS 512

bool rules_reset(struct rules *rules) {
    if (rules->slots) {
        memset(rules->slots, 0, (rules->mask + 1) * sizeof *rules->slots);
    } else {
        rules->slots = pages_take(FIRST_SLOTS * sizeof *rules->slots);
        rules->mask = FIRST_SLOTS - 1;
    }
    rules->count = 0;
    return rules->slots;
}

static bool make_room(struct rules *rules) {
    const size_t slots = rules->mask + 1;
    if (rules->count < slots / 4)
        return true;
    const struct rules grown = {.slots = pages_take(2 * slots * sizeof *rules->slots),
                                .mask = 2 * slots - 1};
    if (!grown.slots)
        return false;
    for (const struct rule *rule = rules->slots; rule < rules->slots + slots; rule++) {
        if (rule->pc)
            *rules_slot(&grown, rule->pc) = *rule;
    }
    pages_release(rules->slots, slots * sizeof *rules->slots);
    rules->slots = grown.slots;
    rules->mask = grown.mask;
    return true;
}

static bool is_simple(const struct row *row) {
    const struct recipe pc = row->registers[REGISTER_PC];
    const struct recipe bp = row->registers[REGISTER_BP];
    return !row->is_signal_frame && row->cfa.form == RECIPE_REGISTER &&
           (row->cfa.base == REGISTER_SP || row->cfa.base == REGISTER_BP) &&
           row->registers[REGISTER_SP].form == RECIPE_UNCHANGED && pc.form == RECIPE_AT_CFA &&
           pc.offset == -(int32_t)sizeof(uintptr_t) &&
           (bp.form == RECIPE_UNCHANGED ||
            (bp.form == RECIPE_AT_CFA && bp.offset < 0 && bp.offset >= RULE_LEAST_BP_OFFSET));
}

static void read_rule(const struct module *module, struct rule *rule) {
    struct row row;
    if (!table_find_row(module, rule->pc - 1, &row)) {
        /* The dynamic linker's entry and makecontext's have no row. */
        rule->form = module_is_system(module) ? RULE_OUTERMOST : RULE_MISSING;
    } else if (row.registers[REGISTER_PC].form == RECIPE_UNDEFINED) {
        rule->form = RULE_OUTERMOST;
    } else if (is_simple(&row)) {
        rule->form = row.cfa.base == REGISTER_SP ? RULE_FROM_SP : RULE_FROM_BP;
        rule->cfa_offset = row.cfa.offset;
        rule->bp_offset = row.registers[REGISTER_BP].offset;
    }
}

/* Generated code comes and goes unannounced, so its addresses are neither kept nor told apart. */
static struct rule rule_for_generated_code(void) {
    static _Atomic tmk_place place;
    if (!place)
        place = tmk_place_in_source("[generated code]", NULL, 0);
    return (struct rule){.place = place, .form = RULE_MISSING};
}

const struct rule *rules_learn(struct rules *rules, uintptr_t pc) {
    struct module module;
    struct rule *rule = &rules->uncached;
    if (!module_find(pc - 1, &module)) {
        *rule = rule_for_generated_code();
        return rule;
    }
    if (module_watch(&module) && make_room(rules)) {
        rule = rules_slot(rules, pc);
        rules->count++;
    }
    *rule = (struct rule){.pc = pc, .place = tmk_place_in_code(pc - 1), .form = RULE_GENERAL};
    if (UNWIND_BY_RULES)
        read_rule(&module, rule);
    return rule;
}
