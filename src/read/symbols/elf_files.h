/* Finds the files of a module on this machine, and never on a network. Paths come from a trace or
   from the files that it names, so only regular files are opened. Free results with elf_end. */
#pragma once

#include <libelf.h>
#include <stdbool.h>

/* `identity` is a place's `build_id`. If the result is NULL, `problem` says why, in a static
   phrase. */
Elf *elf_file_of_module(const char *path, const char *identity, const char **problem);

/* The same for a file that the user vouches for. */
Elf *elf_file_unchecked(const char *path, const char **problem);

/* The separate debug file with this build id. `module` may be NULL. */
Elf *elf_file_of_debug(Elf *module, const char *path, const char *build_id);

/* The file of debug information that dwz has moved out of others, by its name and build id. */
Elf *elf_file_shared(const char *module_path, const char *name, const void *build_id, size_t size);

Elf_Scn *elf_file_section(Elf *file, const char *name);
