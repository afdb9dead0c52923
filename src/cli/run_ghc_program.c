#include "cli/run_ghc_program.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

struct bytes {
    const char *start;
    size_t size;
};

static struct bytes section_named(Elf *elf, const char *name) {
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), name) == 0) {
            const Elf_Data *data = elf_rawdata(section, NULL);
            return data && data->d_buf ? (struct bytes){data->d_buf, data->d_size}
                                       : (struct bytes){0};
        }
    }
    return (struct bytes){0};
}

static const char *find(struct bytes bytes, const char *text) {
    return bytes.size ? memmem(bytes.start, bytes.size, text, strlen(text)) : NULL;
}

/* Its name gives its ways, such as _thr_l, and its version. All ways have the log from 9.4 on. */
static bool shared_runtime_has_eventlog(struct bytes imports) {
    const char *start = find(imports, "libHSrts");
    g_autofree char *name =
        start ? g_strndup(start, strnlen(start, (size_t)(imports.start + imports.size - start)))
              : NULL;
    const char *version = name ? strstr(name, "-ghc") : NULL;
    if (!version || strverscmp(version, "-ghc8.8") < 0) {
        return false;
    }
    return strverscmp(version, "-ghc9.4") >= 0 || strstr(name, "_l-") || strstr(name, "_p-") ||
           strstr(name, "_debug");
}

static bool may_start_others(struct bytes imports) {
    static const char *const signs[] = {"execv", "execl",     "spawn",       "system",
                                        "popen", "libHSunix", "libHSprocess"};
    bool found = !imports.size;
    for (size_t index = 0; index < G_N_ELEMENTS(signs); index++) {
        found |= find(imports, signs[index]) != NULL;
    }
    return found;
}

/* GHC notes how it linked a program, unless that is stripped. The flag after the setting says that
   main is the program's own, which may keep its arguments from the runtime. */
static enum ghc_options options_of(struct bytes note) {
    if (find(note, ",RtsOptsSafeOnly,False") || find(note, ",RtsOptsAll,False")) {
        return GHC_OPTIONS_ANYWHERE;
    }
    return find(note, ",RtsOptsNone,") || find(note, ",RtsOptsIgnoreAll,") ? GHC_OPTIONS_NOWHERE
                                                                           : GHC_OPTIONS_UNCERTAIN;
}

/* The note has them as a string literal, just before the setting. */
static char *noted_options(struct bytes note) {
    static const char opening[] = ",Just \"";
    const char *end = find(note, "\",RtsOpts");
    const char *start =
        end ? find((struct bytes){note.start, (size_t)(end - note.start)}, opening) : NULL;
    if (!start) {
        return NULL;
    }
    start += strlen(opening);
    g_autofree char *literal = g_strndup(start, (size_t)(end - start));
    return g_strcompress(literal);
}

/* Whether all its words are options, and one is -l with classes of event. */
static bool asks_for_log(const char *text) {
    bool asks = false;
    for (; *(text += strspn(text, " ")) == '-'; text += strcspn(text, " ")) {
        asks |= text[1] == 'l' && 2 + strspn(text + 2, "-asgnpfutT") == strcspn(text, " ");
    }
    return asks && !*text;
}

/* Without the note, they are only one string among the constants. */
static char *guessed_options(struct bytes constants) {
    for (size_t start = 0, index = 0; index < constants.size; index++) {
        if (!constants.start[index] && asks_for_log(constants.start + start)) {
            return g_strdup(constants.start + start);
        }
        start = (unsigned char)constants.start[index] < ' ' ? index + 1 : start;
    }
    return NULL;
}

struct ghc_program ghc_program_inspect(const char *name) {
    struct ghc_program program = {0};
    g_autofree char *path = g_find_program_in_path(name);
    const int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (descriptor < 0) {
        return program;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf && elf_kind(elf) == ELF_K_ELF) {
        /* A runtime's help lists only the options that it has. */
        const struct bytes constants = section_named(elf, ".rodata");
        const struct bytes imports = section_named(elf, ".dynstr");
        const struct bytes note = section_named(elf, ".debug-ghc-link-info");
        program.has_eventlog = shared_runtime_has_eventlog(imports) ||
                               (find(constants, "Send binary eventlog to <file>") &&
                                find(constants, "Usage: <prog> <args> [+RTS"));
        program.may_start_others = may_start_others(imports);
        program.is_static = !imports.size;
        program.is_stripped = !note.size;
        program.options = options_of(note);
        if (program.has_eventlog) {
            program.linked_options = note.size ? noted_options(note) : guessed_options(constants);
        }
    }
    elf_end(elf);
    close(descriptor);
    return program;
}
