/* Opens the DWARF of an ELF file for looking up addresses. */
#pragma once

#include <elfutils/libdw.h>

struct debug_info;

/* NULL if there is none that can be used. `file` must outlast the result. */
struct debug_info *debug_info_open(Elf *file, const char *module_path);
void debug_info_free(struct debug_info *info);

Dwarf *debug_info_dwarf(const struct debug_info *info);
