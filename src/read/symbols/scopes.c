#include "read/symbols/scopes.h"

#include <dwarf.h>
#include <stdbool.h>

enum { NESTING_LIMIT = 256 };

struct walk {
    struct query *queries;
    size_t count;
    Dwarf_Off *owners; /* by query: its unit, and then the innermost function found so far */
    Dwarf_Die unit;
    size_t unplaced; /* queries of this unit that have no function yet */
    bool thorough;
};

static size_t first_from(const struct walk *walk, uint64_t address) {
    size_t low = 0;
    for (size_t high = walk->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (walk->queries[middle].address < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Moves the queries that lie in `entry` from `owner` to it. Returns their indexes, or NULL. */
static GArray *claim(struct walk *walk, Dwarf_Die *entry, Dwarf_Off owner) {
    GArray *claimed = NULL;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        /* Code that the linker discarded is said to start at 0. */
        for (size_t index = start ? first_from(walk, start) : walk->count;
             index < walk->count && walk->queries[index].address < end; index++) {
            if (walk->owners[index] == owner) {
                walk->owners[index] = dwarf_dieoffset(entry);
                claimed = claimed ? claimed : g_array_new(false, false, sizeof index);
                g_array_append_val(claimed, index);
            }
        }
    }
    return claimed;
}

static const char *text_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static bool number_of(Dwarf_Die *entry, unsigned name, Dwarf_Word *number) {
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), number) == 0;
}

static struct scope *innermost(const struct query *query) {
    return &g_array_index(query->scopes, struct scope, query->scopes->len - 1);
}

/* Where an inlined function is called is the position of the function around it. */
static void add_scope(struct walk *walk, Dwarf_Die *entry, const GArray *claimed) {
    const char *linkage_name = text_of(entry, DW_AT_linkage_name);
    const struct scope scope = {
        .name = text_of(entry, DW_AT_name),
        .linkage_name = linkage_name ? linkage_name : text_of(entry, DW_AT_MIPS_linkage_name)};
    Dwarf_Files *files = NULL;
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    const bool is_call = number_of(entry, DW_AT_call_file, &file) &&
                         number_of(entry, DW_AT_call_line, &line) &&
                         dwarf_getsrcfiles(&walk->unit, &files, NULL) == 0;
    for (guint each = 0; each < claimed->len; each++) {
        struct query *query = &walk->queries[g_array_index(claimed, size_t, each)];
        if (!query->scopes->len) {
            walk->unplaced--;
        } else if (is_call) {
            innermost(query)->file = dwarf_filesrc(files, file, NULL, NULL);
            innermost(query)->line = (uint32_t)line;
        }
        g_array_append_val(query->scopes, scope);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than NESTING_LIMIT */
static void visit_children(struct walk *walk, Dwarf_Die *parent, Dwarf_Off function, int depth) {
    Dwarf_Die entry;
    if (depth > NESTING_LIMIT || dwarf_child(parent, &entry) != 0) {
        return;
    }
    do {
        const int tag = dwarf_tag(&entry);
        g_autoptr(GArray) claimed = NULL;
        if (tag == DW_TAG_subprogram) {
            claimed = claim(walk, &entry, dwarf_dieoffset(&walk->unit));
        } else if (tag == DW_TAG_inlined_subroutine && function) {
            claimed = claim(walk, &entry, function);
        }
        if (claimed) {
            add_scope(walk, &entry, claimed);
            visit_children(walk, &entry, dwarf_dieoffset(&entry), depth + 1);
        } else if (tag == DW_TAG_lexical_block) {
            visit_children(walk, &entry, function, depth + 1);
        } else if (tag == DW_TAG_namespace || walk->thorough) {
            visit_children(walk, &entry, 0, depth + 1);
        }
    } while ((function || walk->unplaced) && dwarf_siblingof(&entry, &entry) == 0);
}

static void add_line(struct walk *walk, struct query *query) {
    if (!query->scopes->len) {
        g_array_set_size(query->scopes, 1);
    }
    Dwarf_Line *row = dwarf_getsrc_die(&walk->unit, query->address);
    int line = 0;
    if (row && dwarf_lineno(row, &line) == 0) {
        innermost(query)->file = dwarf_linesrc(row, NULL, NULL);
        innermost(query)->line = (uint32_t)line;
    }
}

static void search_unit(struct walk *walk, const GArray *claimed) {
    const char *directory = text_of(&walk->unit, DW_AT_comp_dir);
    for (guint each = 0; each < claimed->len; each++) {
        struct query *query = &walk->queries[g_array_index(claimed, size_t, each)];
        query->scopes = g_array_new(false, true, sizeof(struct scope));
        query->directory = directory;
    }
    walk->unplaced = claimed->len;
    /* Few functions, such as lambdas, lie inside types or other functions, which are many. */
    for (int pass = 0; pass < 2 && walk->unplaced; pass++) {
        walk->thorough = pass;
        visit_children(walk, &walk->unit, 0, 0);
    }
    for (guint each = 0; each < claimed->len; each++) {
        add_line(walk, &walk->queries[g_array_index(claimed, size_t, each)]);
    }
}

void scopes_find(Dwarf *dwarf, struct query *queries, size_t count) {
    g_autofree Dwarf_Off *owners = g_new0(Dwarf_Off, count);
    struct walk walk = {.queries = queries, .count = count, .owners = owners};
    /* Not by .debug_aranges, which clang leaves out. */
    Dwarf_CU *unit = NULL;
    while (count && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &walk.unit, NULL) == 0) {
        g_autoptr(GArray) claimed = walk.unit.addr ? claim(&walk, &walk.unit, 0) : NULL;
        if (claimed) {
            search_unit(&walk, claimed);
            count -= claimed->len;
        }
    }
}
