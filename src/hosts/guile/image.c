#include "image.h"

#include "../unwind/bounds.h"
#include "lines.h"

#include <link.h>
#include <stdlib.h>

/* Guile's linker starts each segment at a multiple of this. */
#define SEGMENT_ALIGNMENT 65536
#define IMAGE_LIMIT (1 << 28)

static const ElfW(Ehdr) * header_of(const uint8_t *base) { return (const void *)base; }

static bool has_segment_at(const uint8_t *base, size_t offset) {
    const ElfW(Ehdr) *header = header_of(base);
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_OSABI] != ELFOSABI_STANDALONE || header->e_phoff != sizeof *header ||
        header->e_phnum > 16)
        return false;
    const ElfW(Phdr) *segments = (const void *)(header + 1);
    for (size_t index = 0; index < header->e_phnum; index++) {
        if (segments[index].p_type == PT_LOAD && segments[index].p_vaddr == offset)
            return true;
    }
    return false;
}

bool image_around(const void *data, struct image *image) {
    struct bounds bounds;
    bounds_init(&bounds);
    for (size_t offset = SEGMENT_ALIGNMENT; offset < IMAGE_LIMIT; offset += SEGMENT_ALIGNMENT) {
        const uint8_t *base = (const uint8_t *)data - offset;
        uintptr_t word;
        if (!bounds_read(&bounds, (uintptr_t)base, &word))
            return false;
        if (has_segment_at(base, offset)) {
            *image = (struct image){.base = base, .code_bytes = offset};
            return true;
        }
    }
    return false;
}

static struct cursor content_of(const uint8_t *base, const ElfW(Shdr) * section) {
    const uint8_t *start = base + section->sh_offset;
    return (struct cursor){start, start + section->sh_size, false};
}

/* Empty if there is no such string. */
static const char *string_at(struct cursor strings, size_t offset) {
    cursor_take(&strings, offset);
    return memchr(strings.next, 0, (size_t)(strings.end - strings.next))
               ? (const char *)strings.next
               : "";
}

/* Empty if there is no such section, as in an image that has been stripped. */
static struct cursor section_named(const uint8_t *base, const char *name) {
    const ElfW(Ehdr) *header = header_of(base);
    const ElfW(Shdr) *sections = (const void *)(base + header->e_shoff);
    for (size_t index = 0; header->e_shstrndx < header->e_shnum && index < header->e_shnum;
         index++) {
        const struct cursor names = content_of(base, &sections[header->e_shstrndx]);
        if (strcmp(string_at(names, sections[index].sh_name), name) == 0)
            return content_of(base, &sections[index]);
    }
    return (struct cursor){base, base, false};
}

static const struct lines *lines_of(struct image *image) {
    struct lines *found = image->lines;
    struct lines *made = found ? NULL : lines_read(section_named(image->base, ".debug_line"));
    if (made && !atomic_compare_exchange_strong(&image->lines, &found, made))
        free(made);
    return image->lines;
}

/* Symbols count from the start of the bytecode, and lines from that of the image. */
tmk_place image_place(struct image *image, size_t offset) {
    const size_t code = (size_t)(section_named(image->base, ".rtl-text").next - image->base);
    const struct cursor symbols = section_named(image->base, ".symtab");
    const ElfW(Sym) *symbol = (const void *)symbols.next;
    const ElfW(Sym) *end = symbol + (size_t)(symbols.end - symbols.next) / sizeof *symbol;
    while (symbol < end && offset - code - symbol->st_value >= symbol->st_size)
        symbol++;
    if (symbol == end)
        return 0;

    const char *name = string_at(section_named(image->base, ".strtab"), symbol->st_name);
    const struct lines *lines = lines_of(image);
    const size_t start = code + symbol->st_value;
    const struct line *line =
        lines ? lines_find(lines, offset, start, start + symbol->st_size) : NULL;
    if (!line && !*name) /* such as the code that sets up an image's constants */
        return 0;
    return tmk_place_in_source(*name ? name : "lambda", line ? line->file : NULL,
                               line ? line->number : 0);
}
