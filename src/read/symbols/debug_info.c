/* Distributions compress their debug files, and libdw would inflate every section with zlib, which
   for libc takes longer than all the rest. So the sections that a lookup needs are inflated here,
   with a faster library, and the others are hidden. The file's mapping is private. */
#include "read/symbols/debug_info.h"

#include "read/symbols/elf_files.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <glib.h>
#include <libdeflate.h>

enum { GREATEST_DEFLATE_RATIO = 1032 };

struct debug_info {
    Dwarf *dwarf;
    Elf *shared_file;
    Dwarf *shared;
    GPtrArray *inflated;
};

static const char *const needed[] = {
    ".debug_info", ".debug_abbrev",      ".debug_line", ".debug_line_str", ".debug_ranges",
    ".debug_str",  ".debug_str_offsets", ".debug_addr", ".debug_rnglists", NULL};

/* A section that this leaves as it was is libdw's to inflate or reject. */
static void inflate_section(struct debug_info *info, Elf *file, Elf_Scn *section,
                            GElf_Shdr *header) {
    GElf_Chdr packing;
    Elf_Data *data = gelf_getchdr(section, &packing) ? elf_getdata(section, NULL) : NULL;
    if (!data || packing.ch_type != ELFCOMPRESS_ZLIB ||
        packing.ch_size / GREATEST_DEFLATE_RATIO > data->d_size) {
        return;
    }
    const size_t skipped = gelf_fsize(file, ELF_T_CHDR, 1, EV_CURRENT);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    void *bytes = g_try_malloc(packing.ch_size);
    g_ptr_array_add(info->inflated, bytes);
    if (inflater && bytes &&
        libdeflate_zlib_decompress(inflater, (char *)data->d_buf + skipped, data->d_size - skipped,
                                   bytes, packing.ch_size, NULL) == LIBDEFLATE_SUCCESS) {
        data->d_buf = bytes;
        data->d_size = packing.ch_size;
        header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    }
    libdeflate_free_decompressor(inflater);
}

static Dwarf *begin(struct debug_info *info, Elf *file) {
    size_t names = 0;
    if (!file || elf_getshdrstrndx(file, &names) != 0) {
        return NULL;
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED)) {
            continue;
        }
        const char *name = elf_strptr(file, names, header.sh_name);
        if (name && g_strv_contains(needed, name)) {
            inflate_section(info, file, section, &header);
        } else {
            header.sh_type = SHT_NOBITS;
        }
        gelf_update_shdr(section, &header);
    }
    return dwarf_begin_elf(file, DWARF_C_READ, NULL);
}

/* Left to itself, libdw would open whatever has that name, and not check its build id. */
static bool attach_shared(struct debug_info *info, const char *module_path) {
    const char *name = NULL;
    const void *build_id = NULL;
    const ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &build_id);
    if (size <= 0) {
        return size == 0;
    }
    info->shared_file = elf_file_shared(module_path, name, build_id, (size_t)size);
    info->shared = begin(info, info->shared_file);
    if (!info->shared || dwelf_dwarf_gnu_debugaltlink(info->shared, &name, &build_id) != 0) {
        return false;
    }
    dwarf_setalt(info->dwarf, info->shared);
    return true;
}

struct debug_info *debug_info_open(Elf *file, const char *module_path) {
    struct debug_info *info = g_new0(struct debug_info, 1);
    info->inflated = g_ptr_array_new_with_free_func(g_free);
    info->dwarf = begin(info, file);
    if (!info->dwarf || !attach_shared(info, module_path)) {
        g_clear_pointer(&info, debug_info_free);
    }
    return info;
}

void debug_info_free(struct debug_info *info) {
    dwarf_end(info->dwarf);
    dwarf_end(info->shared);
    elf_end(info->shared_file);
    g_ptr_array_unref(info->inflated);
    g_free(info);
}

Dwarf *debug_info_dwarf(const struct debug_info *info) { return info->dwarf; }
