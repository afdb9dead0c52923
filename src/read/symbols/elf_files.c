#include "read/symbols/elf_files.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"

static bool is_plain(const struct stat *facts) {
    return S_ISREG(facts->st_mode) && facts->st_size >= (off_t)sizeof(Elf32_Ehdr);
}

/* The first check is because merely opening a device can have an effect. */
static Elf *open_elf(const char *path, struct stat *facts, const char **problem) {
    *problem = "it is not an executable or library";
    const bool exists = stat(path, facts) == 0;
    if (exists && !is_plain(facts)) {
        return NULL;
    }
    const int descriptor = exists ? open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
    if (descriptor < 0) {
        *problem = g_strerror(errno);
        return NULL;
    }
    elf_version(EV_CURRENT);
    Elf *file = fstat(descriptor, facts) == 0 && is_plain(facts)
                    ? elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL)
                    : NULL;
    if (file && (elf_kind(file) != ELF_K_ELF || elf_cntl(file, ELF_C_FDREAD) != 0)) {
        g_clear_pointer(&file, elf_end);
    }
    close(descriptor);
    return file;
}

static char *hexadecimal(const unsigned char *bytes, size_t size) {
    GString *text = g_string_new(NULL);
    for (size_t index = 0; index < size; index++) {
        g_string_append_printf(text, "%02x", bytes[index]);
    }
    return g_string_free(text, false);
}

static char *identity_of(Elf *file, const struct stat *facts) {
    const void *build_id = NULL;
    const ssize_t size = dwelf_elf_gnu_build_id(file, &build_id);
    return size > 0 ? hexadecimal(build_id, (size_t)size)
                    : g_strdup_printf("%lld@%lld", (long long)facts->st_size,
                                      (long long)facts->st_mtime);
}

Elf *elf_file_of_module(const char *path, const char *identity, const char **problem) {
    struct stat facts;
    Elf *file = open_elf(path, &facts, problem);
    g_autofree char *found = file ? identity_of(file, &facts) : NULL;
    if (file && g_strcmp0(found, identity) != 0) {
        *problem = "it has changed since the trace was recorded";
        g_clear_pointer(&file, elf_end);
    }
    return file;
}

Elf *elf_file_unchecked(const char *path, const char **problem) {
    struct stat facts;
    return open_elf(path, &facts, problem);
}

/* Frees `path`. */
static Elf *try_path(char *path, const char *build_id) {
    const char *problem = NULL;
    Elf *file = elf_file_of_module(path, build_id, &problem);
    g_free(path);
    return file;
}

static bool is_build_id(const char *text) {
    return text && strlen(text) > 2 && !text[strspn(text, "0123456789abcdef")];
}

static Elf *try_build_id(const char *build_id) {
    return try_path(
        g_strdup_printf(DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", build_id, build_id + 2),
        build_id);
}

Elf *elf_file_of_debug(Elf *module, const char *path, const char *build_id) {
    if (!is_build_id(build_id)) {
        return NULL;
    }
    Elf *file = try_build_id(build_id);
    GElf_Word checksum = 0;
    const char *link = module ? dwelf_elf_gnu_debuglink(module, &checksum) : NULL;
    g_autofree char *directory = g_path_get_dirname(path);
    static const char *const around[][2] = {{"", ""}, {"", ".debug"}, {DEBUG_DIRECTORY, ""}};
    for (size_t each = 0; link && !file && each < G_N_ELEMENTS(around); each++) {
        file = try_path(g_build_filename(around[each][0], directory, around[each][1], link, NULL),
                        build_id);
    }
    return file;
}

Elf *elf_file_shared(const char *module_path, const char *name, const void *build_id, size_t size) {
    g_autofree char *text = hexadecimal(build_id, size);
    g_autofree char *directory = g_path_get_dirname(module_path);
    Elf *file = is_build_id(text) ? try_build_id(text) : NULL;
    return file ? file : try_path(g_canonicalize_filename(name, directory), text);
}

Elf_Scn *elf_file_section(Elf *file, const char *name) {
    size_t names = 0;
    if (!file || elf_getshdrstrndx(file, &names) != 0) {
        return NULL;
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            g_strcmp0(elf_strptr(file, names, header.sh_name), name) == 0) {
            return section;
        }
    }
    return NULL;
}
