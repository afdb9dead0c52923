#include "lines.h"

#include <stdlib.h>

enum opcode {
    OP_EXTENDED = 0,
    OP_ADVANCE_PC = 2,
    OP_ADVANCE_LINE = 3,
    OP_SET_FILE = 4,
    OP_SET_COLUMN = 5,
    OP_CONSTANT_ADVANCE = 8,
};

enum { EXTENDED_SET_ADDRESS = 2 };

struct program {
    uint64_t instruction_bytes;
    int64_t line_base;
    uint64_t line_range;
    uint64_t first_special;
    struct cursor files;
    struct cursor code;
};

/* Empty at the end of a list. */
static const char *take_string(struct cursor *in) {
    const char *text = (const char *)in->next;
    cursor_take(in, strnlen(text, (size_t)(in->end - in->next)) + 1);
    return in->failed ? "" : text;
}

static bool read_header(struct cursor section, struct program *program) {
    program->code = cursor_take(&section, cursor_unsigned(&section, 4));
    const uint64_t version = cursor_unsigned(&program->code, 2);
    struct cursor header = cursor_take(&program->code, cursor_unsigned(&program->code, 4));
    program->instruction_bytes = cursor_unsigned(&header, 1);
    cursor_take(&header, 1);
    program->line_base = cursor_signed(&header, 1);
    program->line_range = cursor_unsigned(&header, 1);
    program->first_special = cursor_unsigned(&header, 1);
    cursor_take(&header, program->first_special - 1);
    while (*take_string(&header)) /* directories */
        continue;
    program->files = header;
    return version == 2 && program->line_range && !header.failed;
}

/* They count from 1. */
static const char *file_numbered(struct cursor files, uint64_t number) {
    for (const char *name; number && *(name = take_string(&files));) {
        if (--number == 0)
            return name;
        for (int field = 0; field < 3; field++)
            cursor_varint(&files);
    }
    return NULL;
}

static uint32_t advance_of(const struct program *program, uint64_t opcode) {
    return (uint32_t)((opcode - program->first_special) / program->line_range *
                      program->instruction_bytes);
}

/* Returns false for an opcode that Guile does not write. */
static bool run_standard(struct program *program, uint64_t opcode, struct line *row) {
    struct cursor *in = &program->code;
    switch (opcode) {
    case OP_EXTENDED: {
        struct cursor operands = cursor_take(in, cursor_varint(in));
        if (cursor_unsigned(&operands, 1) == EXTENDED_SET_ADDRESS)
            row->offset = (uint32_t)cursor_unsigned(&operands, sizeof(uintptr_t));
        return true;
    }
    case OP_ADVANCE_PC:
        row->offset += (uint32_t)(cursor_varint(in) * program->instruction_bytes);
        return true;
    case OP_ADVANCE_LINE:
        row->number += (uint32_t)cursor_signed_varint(in);
        return true;
    case OP_SET_FILE:
        row->file = file_numbered(program->files, cursor_varint(in));
        return true;
    case OP_SET_COLUMN:
        cursor_varint(in);
        return true;
    case OP_CONSTANT_ADVANCE:
        row->offset += advance_of(program, UINT8_MAX);
        return true;
    default:
        return false;
    }
}

/* Returns how many rows there are, and stores them unless `rows` is NULL. */
static size_t run(struct program program, struct line *rows) {
    struct line row = {.number = 1, .file = file_numbered(program.files, 1)};
    size_t count = 0;
    while (cursor_has_more(&program.code)) {
        const uint64_t opcode = cursor_unsigned(&program.code, 1);
        if (opcode < program.first_special) {
            if (!run_standard(&program, opcode, &row))
                return 0;
            continue;
        }
        row.offset += advance_of(&program, opcode);
        row.number += (uint32_t)program.line_base +
                      (uint32_t)((opcode - program.first_special) % program.line_range);
        if (rows)
            rows[count] = row;
        count++;
    }
    return count;
}

struct lines *lines_read(struct cursor section) {
    struct program program;
    const size_t count = read_header(section, &program) ? run(program, NULL) : 0;
    struct lines *lines = malloc(sizeof *lines + count * sizeof *lines->rows);
    if (lines)
        lines->count = count ? run(program, lines->rows) : 0;
    return lines;
}

const struct line *lines_find(const struct lines *lines, size_t offset, size_t start, size_t end) {
    size_t after = 0;
    for (size_t high = lines->count; after < high;) {
        const size_t middle = after + (high - after) / 2;
        if (lines->rows[middle].offset <= offset)
            after = middle + 1;
        else
            high = middle;
    }
    if (after && lines->rows[after - 1].offset >= start)
        return &lines->rows[after - 1];
    return after < lines->count && lines->rows[after].offset < end ? &lines->rows[after] : NULL;
}
