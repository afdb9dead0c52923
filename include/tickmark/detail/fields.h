/* Field types, and the walk over a declaration's fields. */
#ifndef TICKMARK_DETAIL_FIELDS_H
#define TICKMARK_DETAIL_FIELDS_H

#include <tickmark/detail/compiler.h>

TMK_BEGIN_C_

/* The argument for a field of type `chars`: a string that need not end in NUL. */
struct tmk_counted_string {
    const char *bytes;
    size_t length;
};

TMK_INLINE_ struct tmk_counted_string tmk_chars(const char *bytes, size_t length) {
    struct tmk_counted_string string = {bytes, length};
    return string;
}

/* One argument. With `text`, `word` is its length, or TMK_UNCOUNTED_ if it ends in NUL. */
struct tmk_value_ {
    uint64_t word;
    const char *text;
};

#define TMK_UNCOUNTED_ UINT64_MAX

TMK_INLINE_ struct tmk_value_ tmk_from_unsigned_(uint64_t number) {
    struct tmk_value_ value = {number, NULL};
    return value;
}

TMK_INLINE_ struct tmk_value_ tmk_from_signed_(int64_t number) {
    return tmk_from_unsigned_((uint64_t)number);
}

TMK_INLINE_ struct tmk_value_ tmk_from_real_(double number) {
    uint64_t bits;
    __builtin_memcpy(&bits, &number, sizeof bits);
    return tmk_from_unsigned_(bits);
}

TMK_INLINE_ struct tmk_value_ tmk_from_pointer_(const void *pointer) {
    return tmk_from_unsigned_((uintptr_t)pointer);
}

TMK_INLINE_ struct tmk_value_ tmk_from_string_(const char *text) {
    struct tmk_value_ value = {TMK_UNCOUNTED_, text};
    return value;
}

TMK_INLINE_ struct tmk_value_ tmk_from_counted_(struct tmk_counted_string string) {
    struct tmk_value_ value = {string.bytes ? string.length : TMK_UNCOUNTED_, string.bytes};
    return value;
}

TMK_END_C_

/* A row a type: C type, conversion, name in a symbol, name in the trace, is copied, suits a gauge.
 */
#define TMK_TYPE_u32 (uint32_t, tmk_from_unsigned_, "u32", "u32", 0, 1)
#define TMK_TYPE_u64 (uint64_t, tmk_from_unsigned_, "u64", "u64", 0, 1)
#define TMK_TYPE_i64 (int64_t, tmk_from_signed_, "i64", "i64", 0, 1)
#define TMK_TYPE_f64 (double, tmk_from_real_, "f64", "f64", 0, 1)
#define TMK_TYPE_bool (bool, tmk_from_unsigned_, "bool", "bool", 0, 1)
/* C's `bool` has become this by the time that it gets here. */
#define TMK_TYPE__Bool TMK_TYPE_bool
#define TMK_TYPE_bytes (uint64_t, tmk_from_unsigned_, "bytes", "bytes", 0, 1)
#define TMK_TYPE_ptr (const void *, tmk_from_pointer_, "ptr", "ptr", 0, 0)
#define TMK_TYPE_addr (uintptr_t, tmk_from_unsigned_, "addr", "addr", 0, 0)
#define TMK_TYPE_str (const char *, tmk_from_string_, "str", "str", 1, 0)
#define TMK_TYPE_chars (struct tmk_counted_string, tmk_from_counted_, "chars", "str", 1, 0)
#define TMK_TYPE_interned (uint32_t, tmk_from_unsigned_, "interned", "interned", 0, 0)
#define TMK_TYPE_enum(...) (uint32_t, tmk_from_unsigned_, "enum", "enum " #__VA_ARGS__, 0, 0)

#define TMK_COLUMN_(column, row) column row
#define TMK_C_TYPE_(type, convert, symbol, name, copied, gauge) type
#define TMK_CONVERT_(type, convert, symbol, name, copied, gauge) convert
#define TMK_SYMBOL_(type, convert, symbol, name, copied, gauge) symbol
#define TMK_TYPE_NAME_(type, convert, symbol, name, copied, gauge) name
#define TMK_IS_COPIED_(type, convert, symbol, name, copied, gauge) copied
#define TMK_SUITS_GAUGE_(type, convert, symbol, name, copied, gauge) gauge

/* These take a description and then the fields, since ISO C has no empty list of arguments. */
#define TMK_DESCRIPTION_(description, ...) description
#define TMK_EACH_(apply, ...)                                                                      \
    TMK_JOIN_(TMK_JOIN_(TMK_EACH_, TMK_COUNT_(__VA_ARGS__)), _)(apply, __VA_ARGS__)
#define TMK_COUNT_(...)                                                                            \
    TMK_PICK_(__VA_ARGS__, 17, 17, 17, 17, 17, 17, 17, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, \
              5, 4, 3, 2, 1, 0, ~)
#define TMK_PICK_(_0, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17,  \
                  _18, _19, _20, _21, _22, _23, _24, count, ...)                                   \
    count
#define TMK_EACH_0_(apply, description)
#define TMK_EACH_1_(apply, description, field) apply field
#define TMK_EACH_2_(apply, description, field, ...)                                                \
    apply field TMK_EACH_1_(apply, description, __VA_ARGS__)
#define TMK_EACH_3_(apply, description, field, ...)                                                \
    apply field TMK_EACH_2_(apply, description, __VA_ARGS__)
#define TMK_EACH_4_(apply, description, field, ...)                                                \
    apply field TMK_EACH_3_(apply, description, __VA_ARGS__)
#define TMK_EACH_5_(apply, description, field, ...)                                                \
    apply field TMK_EACH_4_(apply, description, __VA_ARGS__)
#define TMK_EACH_6_(apply, description, field, ...)                                                \
    apply field TMK_EACH_5_(apply, description, __VA_ARGS__)
#define TMK_EACH_7_(apply, description, field, ...)                                                \
    apply field TMK_EACH_6_(apply, description, __VA_ARGS__)
#define TMK_EACH_8_(apply, description, field, ...)                                                \
    apply field TMK_EACH_7_(apply, description, __VA_ARGS__)
#define TMK_EACH_9_(apply, description, field, ...)                                                \
    apply field TMK_EACH_8_(apply, description, __VA_ARGS__)
#define TMK_EACH_10_(apply, description, field, ...)                                               \
    apply field TMK_EACH_9_(apply, description, __VA_ARGS__)
#define TMK_EACH_11_(apply, description, field, ...)                                               \
    apply field TMK_EACH_10_(apply, description, __VA_ARGS__)
#define TMK_EACH_12_(apply, description, field, ...)                                               \
    apply field TMK_EACH_11_(apply, description, __VA_ARGS__)
#define TMK_EACH_13_(apply, description, field, ...)                                               \
    apply field TMK_EACH_12_(apply, description, __VA_ARGS__)
#define TMK_EACH_14_(apply, description, field, ...)                                               \
    apply field TMK_EACH_13_(apply, description, __VA_ARGS__)
#define TMK_EACH_15_(apply, description, field, ...)                                               \
    apply field TMK_EACH_14_(apply, description, __VA_ARGS__)
#define TMK_EACH_16_(apply, description, field, ...)                                               \
    apply field TMK_EACH_15_(apply, description, __VA_ARGS__)
#define TMK_EACH_17_(...)

#endif
