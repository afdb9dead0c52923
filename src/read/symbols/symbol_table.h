/* The functions in a file's ELF symbol table, by address. */
#pragma once

#include <glib.h>
#include <libelf.h>
#include <stdint.h>

/* `section` may be NULL. The names last as long as `file`. */
GArray *symbol_table_read(Elf *file, Elf_Scn *section);

/* NULL unless the address is inside a function: the nearest name of a stripped file is wrong. */
const char *symbol_table_find(const GArray *table, uint64_t address);
