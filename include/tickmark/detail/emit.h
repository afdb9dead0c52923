/* Turns a declaration into a site and a typed inline function that records it. */
#ifndef TICKMARK_DETAIL_EMIT_H
#define TICKMARK_DETAIL_EMIT_H

#include <tickmark/detail/fields.h>
#include <tickmark/detail/stream.h>

TMK_BEGIN_C_

/* Follows an event's arguments. No argument converts to it, so a wrong count cannot compile. */
struct tmk_end_of_fields_ {
    uint32_t header;
    bool timed;
};

TMK_INLINE_ struct tmk_end_of_fields_ tmk_stamp_(uint32_t state, bool timed) {
    struct tmk_end_of_fields_ stamp = {timed ? state : state + TMK_VARIANT_UNTIMED_ - 1, timed};
    return stamp;
}

TMK_API_ __attribute__((cold)) void tmk_emit_slowly_(uint32_t header, const uint64_t *fields);
TMK_API_ void tmk_emit_with_strings_(uint32_t header, const struct tmk_value_ *values);

TMK_END_C_

#define TMK_FIELD_PARAMETER_(type, name) TMK_COLUMN_(TMK_C_TYPE_, TMK_TYPE_##type) tmk_field_##name,
#define TMK_FIELD_VALUE_(type, name) TMK_COLUMN_(TMK_CONVERT_, TMK_TYPE_##type)(tmk_field_##name),
#define TMK_FIELD_WORD_(type, name)                                                                \
    TMK_COLUMN_(TMK_CONVERT_, TMK_TYPE_##type)(tmk_field_##name).word,
#define TMK_FIELD_STORE_(type, name)                                                               \
    *tmk_next_++ = TMK_COLUMN_(TMK_CONVERT_, TMK_TYPE_##type)(tmk_field_##name).word;
#define TMK_FIELD_SYMBOL_(type, name) "." TMK_COLUMN_(TMK_SYMBOL_, TMK_TYPE_##type) "." #name
#define TMK_FIELD_TEXT_(type, name) "\t" #name " " TMK_COLUMN_(TMK_TYPE_NAME_, TMK_TYPE_##type)
#define TMK_FIELD_COPIED_(type, name) | TMK_COLUMN_(TMK_IS_COPIED_, TMK_TYPE_##type)

/* Nothing is live across a call, so the fast path saves no registers for the slow one. */
// clang-format off
#define TMK_DECLARE_EVENT_(site, class, name, kind, ...)                                           \
    TMK_STATIC_ASSERT_(TMK_COUNT_(__VA_ARGS__) <= 16, name " has more than 16 fields");            \
    TMK_SITE_(site, class "." name "." kind TMK_EACH_(TMK_FIELD_SYMBOL_, __VA_ARGS__),             \
              class "\t" name "\t" kind TMK_EACH_(TMK_FIELD_TEXT_, __VA_ARGS__)                    \
              "\n" TMK_DESCRIPTION_(__VA_ARGS__, ~))                                               \
    TMK_INLINE_ void site##_emit_(TMK_EACH_(TMK_FIELD_PARAMETER_, __VA_ARGS__)                     \
                                  struct tmk_end_of_fields_ tmk_end_) {                            \
        struct tmk_room_ tmk_record_;                                                              \
        if (0 TMK_EACH_(TMK_FIELD_COPIED_, __VA_ARGS__)) {                                         \
            const struct tmk_value_ tmk_values_[] = {                                              \
                TMK_EACH_(TMK_FIELD_VALUE_, __VA_ARGS__) tmk_from_unsigned_(0)};                   \
            tmk_emit_with_strings_(tmk_end_.header, tmk_values_);                                  \
        } else if (TMK_LIKELY_(tmk_reserve_(&tmk_record_))) {                                      \
            uint64_t *tmk_next_ = tmk_record_.words + 1;                                           \
            if (tmk_end_.timed) {                                                                  \
                *tmk_next_++ = tmk_cycles_();                                                      \
            }                                                                                      \
            TMK_EACH_(TMK_FIELD_STORE_, __VA_ARGS__)                                               \
            tmk_publish_(tmk_record_, tmk_next_, tmk_end_.header);                                 \
        } else {                                                                                   \
            const uint64_t tmk_words_[] = {TMK_EACH_(TMK_FIELD_WORD_, __VA_ARGS__) 0};             \
            tmk_emit_slowly_(tmk_end_.header, tmk_words_);                                         \
        }                                                                                          \
    }
// clang-format on

#define TMK_CHECK_GAUGE_(site, type)                                                               \
    TMK_STATIC_ASSERT_(TMK_COLUMN_(TMK_SUITS_GAUGE_, TMK_TYPE_##type), "a gauge holds a number");  \
    enum { site##_is_gauge_ };

#define TMK_EMIT_FROM_(level, site, ...) TMK_WHEN_ON_(level, site, site##_emit_(__VA_ARGS__))

#endif
