/* The format is in the Linux Standard Base, "Exception Frames", and in DWARF 5, section 6.4. */
#include "table.h"

/* How an address is written: a format in the low four bits, and what it is relative to. */
enum {
    FORMAT_WORD = 0,
    FORMAT_VARINT = 1,
    FORMAT_4_BYTES = 3,
    FORMAT_SIGNED = 8,
    FORMAT_MASK = 15,
    FROM_ITSELF = 0x10,
    FROM_INDEX = 0x30,
};

enum instruction {
    NOTHING = 0x00,
    SET_LOCATION = 0x01,
    ADVANCE_1 = 0x02,
    ADVANCE_2 = 0x03,
    ADVANCE_4 = 0x04,
    OFFSET_EXTENDED = 0x05,
    RESTORE_EXTENDED = 0x06,
    UNDEFINED = 0x07,
    SAME_VALUE = 0x08,
    IN_REGISTER = 0x09,
    REMEMBER_STATE = 0x0a,
    RESTORE_STATE = 0x0b,
    CFA = 0x0c,
    CFA_REGISTER = 0x0d,
    CFA_OFFSET = 0x0e,
    CFA_EXPRESSION = 0x0f,
    EXPRESSION = 0x10,
    OFFSET_SIGNED = 0x11,
    CFA_SIGNED = 0x12,
    CFA_OFFSET_SIGNED = 0x13,
    VALUE_OFFSET = 0x14,
    VALUE_OFFSET_SIGNED = 0x15,
    VALUE_EXPRESSION = 0x16,
    ARGUMENTS_SIZE = 0x2e,
    /* These three hold an operand in their low six bits. */
    ADVANCE = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
};

/* Compilers nest no deeper than 1, and the rows are on a stack that may be small. */
#define REMEMBERED_LIMIT 2

/* What functions have in common: a CIE. */
struct common {
    uint64_t code_factor;
    int64_t data_factor;
    unsigned encoding;
    bool augmented;
    bool is_signal_frame;
    struct cursor instructions;
};

struct machine {
    const struct common *common;
    uintptr_t location;
    struct row *row;
    struct row initial;
    struct row remembered[REMEMBERED_LIMIT];
    unsigned remembered_count;
};

static uintptr_t read_address(struct cursor *in, unsigned encoding) {
    const uintptr_t base = (encoding & 0x70) == FROM_ITSELF ? (uintptr_t)in->next : 0;
    const unsigned format = encoding & (FORMAT_SIGNED - 1);
    if (format == FORMAT_VARINT)
        return base +
               (encoding & FORMAT_SIGNED ? (uint64_t)cursor_signed_varint(in) : cursor_varint(in));
    const unsigned size = format == FORMAT_WORD || format > 4 ? 8 : 1u << (format - 1);
    return base + (encoding & FORMAT_SIGNED ? (uint64_t)cursor_signed(in, size)
                                            : cursor_unsigned(in, size));
}

/* The content of the CIE or FDE at `start`. */
static struct cursor entry_at(const struct module *module, uintptr_t start) {
    if (start < module->table_start || start >= module->table_end)
        return (struct cursor){.failed = true};
    struct cursor in = {(const uint8_t *)start, (const uint8_t *)module->table_end, false};
    const uint64_t size = cursor_unsigned(&in, 4);
    return cursor_take(&in, size);
}

/* The last function that starts at or before `address`. */
static struct cursor search_index(const struct module *module, uintptr_t address) {
    const uintptr_t index = (uintptr_t)module->frame_index;
    struct cursor in = {module->frame_index, (const uint8_t *)module->table_end, !index};
    const uint64_t version = cursor_unsigned(&in, 1);
    const unsigned table_encoding = (unsigned)cursor_unsigned(&in, 1);
    const unsigned count_encoding = (unsigned)cursor_unsigned(&in, 1);
    if (version != 1 || cursor_unsigned(&in, 1) != (FROM_INDEX | FORMAT_SIGNED | FORMAT_4_BYTES))
        return (struct cursor){.failed = true};
    read_address(&in, table_encoding);
    size_t count = (uint32_t)read_address(&in, count_encoding);

    const struct pair {
        int32_t function;
        int32_t entry;
    } *first = (const void *)cursor_take(&in, count * sizeof *first).next;
    if (in.failed || !count)
        return (struct cursor){.failed = true};
    for (; count > 1; count -= count / 2) {
        if (index + (uintptr_t)first[count / 2].function <= address)
            first += count / 2;
    }
    return entry_at(module, index + (uintptr_t)first->entry);
}

static bool read_common(struct cursor in, struct common *common) {
    const uint64_t identifier = cursor_unsigned(&in, 4);
    const uint64_t version = cursor_unsigned(&in, 1);
    const char *letters = (const char *)in.next;
    while (cursor_unsigned(&in, 1))
        continue;
    *common = (struct common){.code_factor = cursor_varint(&in)};
    common->data_factor = cursor_signed_varint(&in);
    if (identifier || (version != 1 && version != 3) || cursor_varint(&in) != REGISTER_PC)
        return false;

    common->augmented = *letters == 'z';
    struct cursor data = cursor_take(&in, common->augmented ? cursor_varint(&in) : 0);
    for (letters += common->augmented; *letters; letters++) {
        if (*letters == 'R')
            common->encoding = (unsigned)cursor_unsigned(&data, 1);
        else if (*letters == 'P')
            read_address(&data, (unsigned)cursor_unsigned(&data, 1));
        else if (*letters == 'L')
            cursor_take(&data, 1);
        else if (*letters == 'S')
            common->is_signal_frame = true;
        else
            return false;
    }
    common->instructions = in;
    return !data.failed;
}

static struct recipe with_offset(enum recipe_form form, uint64_t factor, int64_t unit) {
    const int64_t offset = (int64_t)(factor * (uint64_t)unit);
    return (struct recipe){.form = offset == (int32_t)offset ? form : RECIPE_UNDEFINED,
                           .offset = (int32_t)offset};
}

static struct recipe with_expression(enum recipe_form form, struct cursor *in) {
    const struct cursor bytes = cursor_take(in, cursor_varint(in));
    return (struct recipe){form, 0, (int32_t)(bytes.end - bytes.next), bytes.next};
}

static uint8_t read_register(struct cursor *in) {
    const uint64_t number = cursor_varint(in);
    return number < REGISTER_COUNT ? (uint8_t)number : REGISTER_COUNT;
}

static struct recipe read_recipe(const struct machine *machine, enum instruction instruction,
                                 unsigned number, struct cursor *in) {
    const int64_t unit = machine->common->data_factor;
    switch (instruction) {
    case OFFSET:
    case OFFSET_EXTENDED:
        return with_offset(RECIPE_AT_CFA, cursor_varint(in), unit);
    case OFFSET_SIGNED:
        return with_offset(RECIPE_AT_CFA, (uint64_t)cursor_signed_varint(in), unit);
    case VALUE_OFFSET:
        return with_offset(RECIPE_CFA, cursor_varint(in), unit);
    case VALUE_OFFSET_SIGNED:
        return with_offset(RECIPE_CFA, (uint64_t)cursor_signed_varint(in), unit);
    case RESTORE:
    case RESTORE_EXTENDED:
        return machine->initial.registers[number < REGISTER_COUNT ? number : 0];
    case UNDEFINED:
        return (struct recipe){.form = RECIPE_UNDEFINED};
    case SAME_VALUE:
        return (struct recipe){.form = RECIPE_UNCHANGED};
    case IN_REGISTER:
        return (struct recipe){.form = RECIPE_REGISTER, .base = read_register(in)};
    case EXPRESSION:
        return with_expression(RECIPE_AT_EXPRESSION, in);
    case VALUE_EXPRESSION:
        return with_expression(RECIPE_EXPRESSION, in);
    default:
        in->failed = true;
        return (struct recipe){0};
    }
}

static void set_cfa(struct machine *machine, uint8_t base, bool factored, struct cursor *in) {
    machine->row->cfa = factored ? with_offset(RECIPE_REGISTER, (uint64_t)cursor_signed_varint(in),
                                               machine->common->data_factor)
                                 : with_offset(RECIPE_REGISTER, cursor_varint(in), 1);
    machine->row->cfa.base = base;
}

static void execute(struct machine *machine, struct cursor *in) {
    const unsigned byte = (unsigned)cursor_unsigned(in, 1);
    const enum instruction instruction = byte < ADVANCE ? byte : byte & 0xc0;
    struct row *row = machine->row;
    switch (instruction) {
    case NOTHING:
        break;
    case ARGUMENTS_SIZE:
        cursor_varint(in);
        break;
    case SET_LOCATION:
        machine->location = read_address(in, machine->common->encoding);
        break;
    case ADVANCE:
        machine->location += (byte & 0x3f) * machine->common->code_factor;
        break;
    case ADVANCE_1:
    case ADVANCE_2:
    case ADVANCE_4:
        machine->location +=
            cursor_unsigned(in, 1u << (byte - ADVANCE_1)) * machine->common->code_factor;
        break;
    case REMEMBER_STATE:
        in->failed |= machine->remembered_count == REMEMBERED_LIMIT;
        if (!in->failed)
            machine->remembered[machine->remembered_count++] = *row;
        break;
    case RESTORE_STATE:
        in->failed |= machine->remembered_count == 0;
        if (!in->failed)
            *row = machine->remembered[--machine->remembered_count];
        break;
    case CFA:
    case CFA_SIGNED:
        set_cfa(machine, read_register(in), instruction == CFA_SIGNED, in);
        break;
    case CFA_OFFSET:
    case CFA_OFFSET_SIGNED:
        set_cfa(machine, row->cfa.base, instruction == CFA_OFFSET_SIGNED, in);
        break;
    case CFA_REGISTER:
        in->failed |= row->cfa.form != RECIPE_REGISTER;
        row->cfa.base = read_register(in);
        break;
    case CFA_EXPRESSION:
        row->cfa = with_expression(RECIPE_EXPRESSION, in);
        break;
    default: {
        const unsigned number = byte < ADVANCE ? read_register(in) : byte & 0x3f;
        const struct recipe recipe = read_recipe(machine, instruction, number, in);
        if (number < REGISTER_COUNT)
            row->registers[number] = recipe;
    }
    }
}

static bool run_until(struct machine *machine, struct cursor in, uintptr_t address) {
    while (cursor_has_more(&in) && machine->location <= address)
        execute(machine, &in);
    return !in.failed;
}

bool table_find_row(const struct module *module, uintptr_t address, struct row *row) {
    struct cursor in = search_index(module, address);
    const uintptr_t content = (uintptr_t)in.next;
    struct common common;
    if (!read_common(entry_at(module, content - cursor_unsigned(&in, 4)), &common))
        return false;
    const uintptr_t start = read_address(&in, common.encoding);
    if (address - start >= read_address(&in, common.encoding & FORMAT_MASK))
        return false;
    cursor_take(&in, common.augmented ? cursor_varint(&in) : 0);

    *row = (struct row){.cfa.form = RECIPE_UNDEFINED, .is_signal_frame = common.is_signal_frame};
    struct machine machine = {.common = &common, .location = start, .row = row};
    if (!run_until(&machine, common.instructions, address))
        return false;
    machine.initial = *row;
    return run_until(&machine, in, address);
}
