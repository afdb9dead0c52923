#include "read/symbols/module.h"

#include "read/symbols/debug_info.h"
#include "read/symbols/demangle.h"
#include "read/symbols/elf_files.h"
#include "read/symbols/symbol_table.h"

struct module {
    Elf *file;
    Elf *debug_file;
    struct debug_info *info; /* or NULL */
    GArray *symbols;
    const char *problem;
};

/* The profile's strings, by the address of the file's string that each was made from. */
struct names {
    struct profile *profile;
    GHashTable *demangled;
    GHashTable *files;
};

static GArray *read_symbols(const struct module *module) {
    Elf *file = elf_file_section(module->debug_file, ".symtab") ? module->debug_file : module->file;
    Elf_Scn *full = elf_file_section(file, ".symtab");
    return symbol_table_read(file, full ? full : elf_file_section(file, ".dynsym"));
}

struct module *module_open(const char *path, const char *identity) {
    struct module *module = g_new0(struct module, 1);
    module->file = elf_file_of_module(path, identity, &module->problem);
    if (!elf_file_section(module->file, ".debug_info")) {
        module->debug_file = elf_file_of_debug(module->file, path, identity);
    }
    if (module->file || module->debug_file) {
        module->problem = NULL;
    }
    module->info = debug_info_open(module->debug_file ? module->debug_file : module->file, path);
    module->symbols = read_symbols(module);
    return module;
}

void module_free(struct module *module) {
    g_array_unref(module->symbols);
    g_clear_pointer(&module->info, debug_info_free);
    elf_end(module->debug_file);
    elf_end(module->file);
    g_free(module);
}

const char *module_problem(const struct module *module) { return module->problem; }

static const char *copy(struct names *names, const char *text) {
    return text ? profile_string(names->profile, text, strnlen(text, PATH_MAX)) : NULL;
}

static const char *demangled(struct names *names, const char *name) {
    void *known = NULL;
    if (name && !g_hash_table_lookup_extended(names->demangled, name, NULL, &known)) {
        g_autofree char *text = demangle(name);
        known = (void *)copy(names, text);
        g_hash_table_insert(names->demangled, (void *)name, known);
    }
    return known;
}

/* Compilers leave the linkage name of a local function to the symbol table. */
static const char *function_of(struct names *names, const struct scope *scope, const char *symbol) {
    const char *name = demangled(names, scope->linkage_name);
    name = name ? name : demangled(names, symbol);
    return name ? name : copy(names, scope->name ? scope->name : symbol);
}

/* One file is to have one name, whichever directory it was included from. */
static const char *file_of(struct names *names, const char *file, const char *directory) {
    const char *known = file ? g_hash_table_lookup(names->files, file) : NULL;
    if (file && !known) {
        directory = directory && g_path_is_absolute(directory) ? directory : NULL;
        g_autofree char *whole = g_canonicalize_filename(file, directory ? directory : "/");
        known = copy(names, whole + !(directory || g_path_is_absolute(file)));
        g_hash_table_insert(names->files, (void *)file, (void *)known);
    }
    return known;
}

static void set_frames(struct names *names, const struct query *query, const char *symbol) {
    const guint count = query->scopes ? query->scopes->len : 1;
    struct frame *frames = g_new(struct frame, count);
    for (guint depth = 0; depth < count; depth++) {
        const struct scope scope =
            query->scopes ? g_array_index(query->scopes, struct scope, depth) : (struct scope){0};
        frames[count - 1 - depth] = (struct frame){
            .function = function_of(names, &scope, depth ? NULL : symbol),
            .file = file_of(names, scope.file, query->directory),
            .line = scope.line,
        };
    }
    profile_set_frames(names->profile, query->place, frames, count);
    g_free(frames);
}

void module_resolve(struct module *module, struct profile *profile, struct query *queries,
                    size_t count) {
    if (module->info) {
        scopes_find(debug_info_dwarf(module->info), queries, count);
    }
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    struct names names = {profile, functions, files};
    for (struct query *query = queries; query < queries + count; query++) {
        set_frames(&names, query, symbol_table_find(module->symbols, query->address));
        g_clear_pointer(&query->scopes, g_array_unref);
    }
}
