#include "cli/boehm_host.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

static bool is_collector_or_runtime(const char *library) {
    return library && g_regex_match_simple("(^|/)lib(gc|gccpp|guile-[0-9.]+|ecl)\\.so", library,
                                           G_REGEX_RAW, 0);
}

static bool needs_collector(Elf *elf) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Dyn entry;
        for (int index = 0; gelf_getdyn(data, index, &entry); index++) {
            if (entry.d_tag == DT_NEEDED &&
                is_collector_or_runtime(elf_strptr(elf, header.sh_link, entry.d_un.d_val)))
                return true;
        }
    }
    return false;
}

static int open_program(const char *program) {
    g_autofree char *path = g_find_program_in_path(program);
    return path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
}

bool is_boehm_host(const char *program) {
    const int file = open_program(program);
    if (file < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    const bool found = elf && needs_collector(elf);
    elf_end(elf);
    close(file);
    return found;
}
