#include "cli/run_preload.h"

#include "base/error.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct executable {
    ElfW(Ehdr) header;
    bool headers_read; /* it is of this machine's kind, and its program headers are whole */
    char loader[256];  /* empty for a static program */
};

static bool read_at(int file, void *bytes, size_t size, uint64_t offset) {
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool read_loader(int file, struct executable *executable) {
    for (size_t i = 0; i < executable->header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (!read_at(file, &segment, sizeof segment,
                     executable->header.e_phoff + i * sizeof segment))
            return false;
        if (segment.p_type == PT_INTERP)
            return read_at(file, executable->loader,
                           MIN(segment.p_filesz, sizeof executable->loader - 1), segment.p_offset);
    }
    return true;
}

/* Returns false for anything but a readable ELF file, such as a script. */
static bool read_executable(const char *path, struct executable *executable) {
    *executable = (struct executable){0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    bool is_elf = read_at(file, &executable->header, sizeof executable->header, 0) &&
                  memcmp(executable->header.e_ident, ELFMAG, SELFMAG) == 0;
    executable->headers_read = is_elf && read_loader(file, executable);
    close(file);
    return is_elf;
}

static bool same_file_name(const char *left, const char *right) {
    g_autofree char *left_name = g_path_get_basename(left);
    g_autofree char *right_name = g_path_get_basename(right);
    return strcmp(left_name, right_name) == 0;
}

static bool changes_identity(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && (((file.st_mode & S_ISUID) && file.st_uid != getuid()) ||
                                      ((file.st_mode & S_ISGID) && file.st_gid != getgid()));
}

struct obstacle {
    const char *description; /* NULL if there is none */
    bool harmful;            /* the program's loader would complain of the adapter, or fail */
};

static struct obstacle find_obstacle(const char *name) {
    g_autofree char *path = g_find_program_in_path(name);
    struct executable self;
    struct executable program;
    if (!path || !read_executable(path, &program) || !read_executable("/proc/self/exe", &self))
        return (struct obstacle){0};

    if (program.header.e_ident[EI_CLASS] != self.header.e_ident[EI_CLASS] ||
        program.header.e_machine != self.header.e_machine)
        return (struct obstacle){"is built for another word size or processor", true};
    if (!program.headers_read)
        return (struct obstacle){0};
    if (!*program.loader)
        return (struct obstacle){"is statically linked", false};
    if (!same_file_name(program.loader, self.loader))
        return (struct obstacle){"is built for another C library", true};
    if (changes_identity(path))
        return (struct obstacle){"is setuid or setgid", false};
    return (struct obstacle){0};
}

/* Returns the adapter's path in a form that LD_PRELOAD can hold. */
static char *locate(const char *adapter, GError **error) {
    g_autofree char *command = g_file_read_link("/proc/self/exe", error);
    if (!command)
        return NULL;
    g_autofree char *commands = g_path_get_dirname(command);
    g_autofree char *directory = g_canonicalize_filename(ADAPTERS_FROM_COMMAND, commands);
    g_autofree char *name = g_strdup_printf("libtickmark-%s.so", adapter);
    g_autofree char *path = g_build_filename(directory, name, NULL);
    if (access(path, R_OK) != 0) {
        fail(error, "the adapter %s is missing: install tickmark again", path);
        return NULL;
    }
    if (!strpbrk(path, " :$"))
        return g_steal_pointer(&path);

    /* LD_PRELOAD has no quoting, so name the directory by a descriptor that stays open. */
    int descriptor = open(directory, O_PATH | O_CLOEXEC);
    return g_strdup_printf("/proc/%d/fd/%d/%s", (int)getpid(), descriptor, name);
}

static void set_list(char ***environment, const char *name, const char *first, const char *second) {
    bool both = first && *first && second && *second;
    g_autofree char *list =
        g_strconcat(first ? first : "", both ? ":" : "", second ? second : "", NULL);
    *environment = g_environ_setenv(*environment, name, list, TRUE);
}

bool preload_adapter(char ***environment, const char *adapter, const char *program,
                     GError **error) {
    g_autofree char *path = locate(adapter, error);
    if (!path)
        return false;

    struct obstacle obstacle = find_obstacle(program);
    if (!obstacle.harmful) {
        set_list(environment, "LD_PRELOAD", g_getenv("LD_PRELOAD"), path);
        /* ASan refuses to start behind a preloaded library, lest that replace malloc. */
        set_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0", g_getenv("ASAN_OPTIONS"));
    }
    if (obstacle.description)
        return fail(error, "%s %s, so no adapter can be loaded into it", program,
                    obstacle.description);
    return true;
}
