#include "present/escape.h"

#include <stdbool.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

static char *write_code_unit(char *out, gunichar unit) {
    *out++ = '\\';
    *out++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4) {
        *out++ = "0123456789abcdef"[(unit >> shift) & 15];
    }
    return out;
}

static char *write_escape(char *out, gunichar character) {
    static const char short_forms[128] = {
        ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\'};
    if (character < sizeof short_forms && short_forms[character]) {
        *out++ = '\\';
        *out++ = short_forms[character];
        return out;
    }
    if (character > 0xffff) {
        out = write_code_unit(out, 0xd800 + ((character - 0x10000) >> 10));
        character = 0xdc00 + (character & 0x3ff);
    }
    return write_code_unit(out, character);
}

static bool is_invisible(gunichar character) {
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *escape_write(char *out, const char *bytes, size_t length, enum escape_context context) {
    for (const char *end = bytes + length; bytes < end;) {
        unsigned char byte = (unsigned char)*bytes;
        if (byte < 0x80) {
            bool quoting = context == ESCAPE_QUOTED && (byte == '"' || byte == '\\');
            if (byte < ' ' || byte == 0x7f || quoting) {
                out = write_escape(out, byte);
            } else {
                *out++ = *bytes;
            }
            bytes++;
            continue;
        }
        gunichar character = g_utf8_get_char_validated(bytes, end - bytes);
        bool valid = g_unichar_validate(character);
        bytes = valid ? g_utf8_next_char(bytes) : bytes + 1;
        if (valid && is_invisible(character)) {
            out = write_escape(out, character);
        } else {
            out += g_unichar_to_utf8(valid ? character : REPLACEMENT_CHARACTER, out);
        }
    }
    return out;
}

char *escape_string(const char *string, enum escape_context context) {
    size_t length = strlen(string);
    char *escaped = g_malloc(length * ESCAPE_GROWTH + 1);
    char *end = escape_write(escaped, string, length, context);
    *end = '\0';
    return g_realloc(escaped, (size_t)(end - escaped) + 1);
}
