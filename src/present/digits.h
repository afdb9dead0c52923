/* Numbers as text, many times quicker than printf. Each function returns the end of its number, and
   may scribble on the rest of DIGITS_ROOM bytes. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { DIGITS_ROOM = 32, EIGHT_DIGITS = 100000000 };

#define DIGITS_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* One decimal digit in each byte, the most significant in the lowest. The multiplications divide
   two lanes by 100, and then four lanes by 10. */
static inline uint64_t digits_spread(uint64_t below_eight_digits) {
    uint64_t fours = below_eight_digits / 10000 | (below_eight_digits % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return tens | (twos - tens * 10) << 8;
}

static inline char *digits_store(char *out, uint64_t characters, unsigned skipped) {
    characters = GUINT64_TO_LE(characters >> 8 * skipped);
    memcpy(out, &characters, sizeof characters);
    return out + sizeof characters - skipped;
}

static inline unsigned digits_leading_zeros(uint64_t digits) {
    return (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
}

static inline char *digits_write_eight(char *out, uint64_t value) {
    return digits_store(out, digits_spread(value) + DIGITS_EACH_BYTE('0'), 0);
}

static inline char *digits_write_up_to_eight(char *out, uint64_t value) {
    uint64_t digits = digits_spread(value);
    return digits_store(out, digits + DIGITS_EACH_BYTE('0'), digits_leading_zeros(digits));
}

/* The length does not wait for the digits, so what comes next can be written meanwhile. */
static inline char *digits_write_up_to_four(char *out, uint64_t value) {
    uint64_t twos = value / 100 | (value % 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f;
    uint64_t digits = (tens | (twos - tens * 10) << 8) << 32;
    return digits_store(out, digits + DIGITS_EACH_BYTE('0'),
                        4 + (value < 10) + (value < 100) + (value < 1000));
}

G_ALWAYS_INLINE static inline char *digits_write_unsigned(char *out, uint64_t value) {
    if (value < 10000) {
        return digits_write_up_to_four(out, value);
    }
    if (value < EIGHT_DIGITS) {
        return digits_write_up_to_eight(out, value);
    }
    uint64_t upper = value / EIGHT_DIGITS;
    if (upper < EIGHT_DIGITS) {
        out = digits_write_up_to_eight(out, upper);
    } else {
        out = digits_write_up_to_eight(out, upper / EIGHT_DIGITS);
        out = digits_write_eight(out, upper % EIGHT_DIGITS);
    }
    return digits_write_eight(out, value % EIGHT_DIGITS);
}

static inline char *digits_write_signed(char *out, int64_t value) {
    *out = '-';
    return digits_write_unsigned(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

#ifdef __SSE2__

static inline char *digits_write_hexadecimal(char *out, uint64_t value) {
    const unsigned skipped = (unsigned)__builtin_clzll(value | 1) / 4;
    const __m128i bytes = _mm_set_epi64x(0, (long long)__builtin_bswap64(value << 4 * skipped));
    const __m128i digits = _mm_unpacklo_epi8(_mm_srli_epi64(bytes, 4), bytes) & _mm_set1_epi8(15);
    const __m128i letters =
        _mm_cmpgt_epi8(digits, _mm_set1_epi8(9)) & _mm_set1_epi8('a' - '0' - 10);
    _mm_storeu_si128((__m128i *)out, _mm_add_epi8(digits | _mm_set1_epi8('0'), letters));
    return out + 16 - skipped;
}

#else

static inline char *digits_write_hexadecimal_half(char *out, uint32_t half, gboolean padded) {
    uint64_t digits = half;
    digits = (digits | digits << 16) & UINT64_C(0x0000ffff0000ffff);
    digits = (digits | digits << 8) & UINT64_C(0x00ff00ff00ff00ff);
    digits = __builtin_bswap64((digits | digits << 4) & DIGITS_EACH_BYTE(15));
    uint64_t letters = ((digits + DIGITS_EACH_BYTE(6)) >> 4) & DIGITS_EACH_BYTE(1);
    return digits_store(out, digits + DIGITS_EACH_BYTE('0') + letters * ('a' - '0' - 10),
                        padded ? 0 : (unsigned)__builtin_clz(half | 1) / 4);
}

static inline char *digits_write_hexadecimal(char *out, uint64_t value) {
    uint32_t upper = (uint32_t)(value >> 32);
    if (upper) {
        out = digits_write_hexadecimal_half(out, upper, FALSE);
    }
    return digits_write_hexadecimal_half(out, (uint32_t)value, upper != 0);
}

#endif

/* A finite number, in a form that reads back as the same double and never as an integer. */
char *digits_write_real(char *out, double value);
