#include "record/tree/native.h"

#include "record/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUILD_ID_LIMIT 64

struct search {
    uintptr_t address;
    uintptr_t bias;
    char identity[2 * BUILD_ID_LIMIT + 1];
    char path[PATH_MAX];
};

static size_t padded(size_t bytes, size_t alignment) {
    return (bytes + alignment - 1) & ~(alignment - 1);
}

static void read_build_id(const unsigned char *notes, const ElfW(Phdr) * segment, char *text) {
    const size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        const size_t content = padded(at + sizeof *note + note->n_namesz, alignment);
        at = padded(content + note->n_descsz, alignment);
        if (at <= segment->p_memsz && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
            !memcmp(note + 1, "GNU", 4) && note->n_descsz <= BUILD_ID_LIMIT) {
            for (size_t index = 0; index < note->n_descsz; index++) {
                text[2 * index] = "0123456789abcdef"[notes[content + index] >> 4];
                text[2 * index + 1] = "0123456789abcdef"[notes[content + index] & 15];
            }
            text[2 * (size_t)note->n_descsz] = 0;
        }
    }
}

static int visit(struct dl_phdr_info *module, size_t size, void *argument) {
    (void)size;
    struct search *search = argument;
    const ElfW(Phdr) *end = module->dlpi_phdr + module->dlpi_phnum;
    bool inside = false;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < end; segment++) {
        inside |= segment->p_type == PT_LOAD &&
                  search->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz;
    }
    if (!inside) {
        return 0;
    }
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < end; segment++) {
        if (segment->p_type == PT_NOTE) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers */
            read_build_id((const unsigned char *)(module->dlpi_addr + segment->p_vaddr), segment,
                          search->identity);
        }
    }
    search->bias = module->dlpi_addr;
    const char *name = module->dlpi_name ? module->dlpi_name : "";
    size_t length = 0;
    if (name[0] != '/' && strchr(name, '/') && getcwd(search->path, PATH_MAX / 2)) {
        length = strlen(search->path);
        search->path[length++] = '/';
    }
    snprintf(search->path + length, sizeof search->path - length, "%s", name);
    return 1;
}

/* dl_iterate_phdr takes a lock that a fork on another thread would leave held in the child. */
static bool find_module(struct search *search) {
#ifdef DLFO_EH_SEGMENT_TYPE
    struct dl_find_object found;
    if (_dl_find_object((void *)search->address, &found) != 0) {
        return false;
    }
    struct dl_phdr_info module = {.dlpi_addr = found.dlfo_link_map->l_addr,
                                  .dlpi_name = found.dlfo_link_map->l_name};
    const ElfW(Ehdr) *header = found.dlfo_map_start;
    if (!module.dlpi_name[0]) {
        module.dlpi_phdr = (const void *)getauxval(AT_PHDR);
        module.dlpi_phnum = (ElfW(Half))getauxval(AT_PHNUM);
    } else if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_phoff == sizeof *header) {
        module.dlpi_phdr = (const void *)(header + 1);
        module.dlpi_phnum = header->e_phnum;
    }
    if (module.dlpi_phdr && visit(&module, sizeof module, search)) {
        return true;
    }
#endif
    return dl_iterate_phdr(visit, search);
}

struct native_module tmk_native_module_of(uintptr_t address) {
    const int errno_before = errno;
    struct search search;
    search.address = address;
    search.identity[0] = 0;
    struct native_module module = {0};
    if (find_module(&search)) {
        if (!search.path[0]) {
            tmk_os_program_path(search.path, sizeof search.path);
        }
        struct stat file;
        if (!search.identity[0] && stat(search.path, &file) == 0) {
            snprintf(search.identity, sizeof search.identity, "%lld@%lld", (long long)file.st_size,
                     (long long)file.st_mtime);
        }
        module = (struct native_module){tmk_intern(search.path), tmk_intern(search.identity),
                                        search.bias};
    }
    errno = errno_before;
    return module;
}
