#include "step.h"

/* The operations of DWARF 5, section 2.5, that compilers, linkers and assembly code use here. */
enum operation {
    DEREFERENCE = 0x06,
    CONSTANT_FIRST = 0x08, /* unsigned and signed in turn, of 1, 2, 4 and 8 bytes */
    CONSTANT_LAST = 0x0f,
    CONSTANT_VARINT = 0x10,
    CONSTANT_SIGNED_VARINT = 0x11,
    DROP = 0x13,
    AND = 0x1a,
    MINUS = 0x1c,
    MULTIPLY = 0x1e,
    PLUS = 0x22,
    PLUS_CONSTANT = 0x23,
    SHIFT_LEFT = 0x24,
    AT_LEAST = 0x2a,
    LITERAL_FIRST = 0x30,
    LITERAL_LAST = 0x4f,
    REGISTER_FIRST = 0x70,
    REGISTER_LAST = 0x8f,
};

enum { OPERAND_LIMIT = 8, KEPT_BY_CALLS = 1 << 3 | 1 << REGISTER_BP | 0xf << 12 };

struct evaluation {
    const struct registers *registers;
    struct bounds *bounds;
    uintptr_t operands[OPERAND_LIMIT];
    unsigned count;
    bool failed;
};

static void push(struct evaluation *evaluation, uintptr_t value) {
    evaluation->failed |= evaluation->count == OPERAND_LIMIT;
    if (!evaluation->failed)
        evaluation->operands[evaluation->count++] = value;
}

static uintptr_t pop(struct evaluation *evaluation) {
    evaluation->failed |= evaluation->count == 0;
    return evaluation->failed ? 0 : evaluation->operands[--evaluation->count];
}

static uintptr_t value_of(struct evaluation *evaluation, unsigned number) {
    evaluation->failed |= !(evaluation->registers->known >> number & 1);
    return evaluation->failed ? 0 : evaluation->registers->values[number];
}

static uintptr_t word_at(struct evaluation *evaluation, uintptr_t address) {
    uintptr_t word = 0;
    evaluation->failed = evaluation->failed || !bounds_read(evaluation->bounds, address, &word);
    return word;
}

static uintptr_t combine(struct evaluation *evaluation, enum operation operation) {
    const uintptr_t right = pop(evaluation);
    const uintptr_t left = pop(evaluation);
    switch (operation) {
    case AND:
        return left & right;
    case MINUS:
        return left - right;
    case MULTIPLY:
        return left * right;
    case PLUS:
        return left + right;
    case SHIFT_LEFT:
        return right < 8 * sizeof left ? left << right : 0;
    case AT_LEAST:
        return (intptr_t)left >= (intptr_t)right;
    default:
        evaluation->failed = true;
        return 0;
    }
}

static uintptr_t operate(struct evaluation *evaluation, unsigned operation, struct cursor *in) {
    if (operation >= LITERAL_FIRST && operation <= LITERAL_LAST)
        return operation - LITERAL_FIRST;
    if (operation >= REGISTER_FIRST && operation <= REGISTER_LAST)
        return value_of(evaluation, operation - REGISTER_FIRST) +
               (uintptr_t)cursor_signed_varint(in);
    if (operation >= CONSTANT_FIRST && operation <= CONSTANT_LAST) {
        const unsigned size = 1u << (operation - CONSTANT_FIRST) / 2;
        return operation & 1 ? (uintptr_t)cursor_signed(in, size) : cursor_unsigned(in, size);
    }
    switch (operation) {
    case CONSTANT_VARINT:
        return cursor_varint(in);
    case CONSTANT_SIGNED_VARINT:
        return (uintptr_t)cursor_signed_varint(in);
    case DEREFERENCE:
        return word_at(evaluation, pop(evaluation));
    case PLUS_CONSTANT:
        return pop(evaluation) + cursor_varint(in);
    default:
        return combine(evaluation, operation);
    }
}

static uintptr_t evaluate(struct evaluation *evaluation, struct recipe recipe, uintptr_t cfa) {
    struct cursor in = {recipe.expression, recipe.expression + recipe.offset, false};
    push(evaluation, cfa);
    while (cursor_has_more(&in)) {
        const unsigned operation = (unsigned)cursor_unsigned(&in, 1);
        if (operation == DROP)
            pop(evaluation);
        else
            push(evaluation, operate(evaluation, operation, &in));
    }
    evaluation->failed |= in.failed;
    return pop(evaluation);
}

static bool follow(struct recipe recipe, uintptr_t cfa, const struct registers *registers,
                   struct bounds *bounds, uintptr_t *value) {
    struct evaluation evaluation = {.registers = registers, .bounds = bounds};
    if (recipe.form == RECIPE_AT_CFA || recipe.form == RECIPE_CFA)
        *value = cfa + (uintptr_t)recipe.offset;
    else if (recipe.form == RECIPE_REGISTER)
        *value = value_of(&evaluation, recipe.base) + (uintptr_t)recipe.offset;
    else if (recipe.form == RECIPE_AT_EXPRESSION || recipe.form == RECIPE_EXPRESSION)
        *value = evaluate(&evaluation, recipe, cfa);
    else
        return false;
    if (recipe.form == RECIPE_AT_CFA || recipe.form == RECIPE_AT_EXPRESSION)
        *value = word_at(&evaluation, *value);
    return !evaluation.failed;
}

bool step_out(struct registers *registers, struct bounds *bounds) {
    const uintptr_t address = registers->values[REGISTER_PC] - 1;
    struct module module;
    struct row row;
    uintptr_t cfa = 0;
    if (!module_find(address, &module) || !table_find_row(&module, address, &row) ||
        !follow(row.cfa, 0, registers, bounds, &cfa))
        return false;

    struct registers caller = *registers;
    caller.values[REGISTER_SP] = cfa;
    caller.known = (caller.known & KEPT_BY_CALLS) | 1 << REGISTER_SP;
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        if (row.registers[number].form == RECIPE_UNCHANGED)
            continue;
        if (follow(row.registers[number], cfa, registers, bounds, &caller.values[number]))
            caller.known |= 1u << number;
        else
            caller.known &= ~(1u << number);
    }
    caller.values[REGISTER_PC] += row.is_signal_frame;
    *registers = caller;
    return caller.known >> REGISTER_PC & caller.known >> REGISTER_SP & 1;
}
