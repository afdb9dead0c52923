#include "read/symbols/symbol_table.h"

#include <gelf.h>
#include <stdbool.h>

struct function {
    uint64_t address;
    uint64_t size;
    const char *name;
};

/* Among aliases the plainest name comes last, where a search finds it. */
static int compare_functions(const void *left_pointer, const void *right_pointer) {
    const struct function *left = left_pointer;
    const struct function *right = right_pointer;
    if (left->address != right->address) {
        return left->address < right->address ? -1 : 1;
    }
    const int underscores = (int)strspn(right->name, "_") - (int)strspn(left->name, "_");
    return underscores ? underscores : strcmp(right->name, left->name);
}

GArray *symbol_table_read(Elf *file, Elf_Scn *section) {
    GArray *table = g_array_new(false, false, sizeof(struct function));
    GElf_Shdr header;
    Elf_Data *data = section && gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int index = 0; data && gelf_getsym(data, index, &symbol); index++) {
        const unsigned type = GELF_ST_TYPE(symbol.st_info);
        if ((type == STT_FUNC || type == STT_GNU_IFUNC) && symbol.st_shndx && symbol.st_size) {
            const struct function function = {symbol.st_value, symbol.st_size,
                                              elf_strptr(file, header.sh_link, symbol.st_name)};
            g_array_append_vals(table, &function, function.name != NULL);
        }
    }
    g_array_sort(table, compare_functions);
    return table;
}

const char *symbol_table_find(const GArray *table, uint64_t address) {
    const struct function *all = (const struct function *)(void *)table->data;
    size_t low = 0;
    for (size_t high = table->len; low < high;) {
        const size_t middle = (low + high) / 2;
        if (all[middle].address <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low && address - all[low - 1].address < all[low - 1].size ? all[low - 1].name : NULL;
}
