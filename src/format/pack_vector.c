/* The slice packer for AVX2. It loads whole slices, which ThreadSanitizer would see as a race with
   the record that is being written next. */
#include "format/pack.h"

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define __SANITIZE_THREAD__ 1
#endif
#endif

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

/* For a pair of words, the shuffle that keeps `width` bytes of the first and then the second. */
#define KEEP(width, byte) ((byte) < (width) ? (byte) : ((byte) - (width) + 8) & 15)
#define KEEP_4(width, byte)                                                                        \
    KEEP(width, byte), KEEP(width, (byte) + 1), KEEP(width, (byte) + 2), KEEP(width, (byte) + 3)
#define SHUFFLE(width)                                                                             \
    { KEEP_4(width, 0), KEEP_4(width, 4), KEEP_4(width, 8), KEEP_4(width, 12) }

static const uint8_t shuffles[9][16] = {SHUFFLE(0), SHUFFLE(1), SHUFFLE(2), SHUFFLE(3), SHUFFLE(4),
                                        SHUFFLE(5), SHUFFLE(6), SHUFFLE(7), SHUFFLE(8)};

/* `used` has a bit for each byte that is not zero. */
static size_t width_of(uint32_t used) { return 31 - (size_t)__builtin_clz((used & 0xff) << 1 | 1); }

/* A short group repeats its last record, whose steps are then 0 and widen nothing. */
AVX2 static inline __attribute__((always_inline)) uint8_t *
pack_group(uint8_t *out, const uint64_t *words, const uint16_t *offsets, size_t records,
           uint32_t lane_bytes, __m256i *before) {
    const __m256i zero = _mm256_setzero_si256();
    __m256i steps[GROUP_RECORDS];
    __m256i bits = zero;
#pragma GCC unroll 16
    for (size_t record = 0; record < GROUP_RECORDS; record++) {
        const size_t offset = offsets[record < records ? record : records - 1];
        const __m256i slice = _mm256_loadu_si256((const __m256i *)(words + offset));
        const __m256i step = _mm256_sub_epi64(slice, *before);
        *before = slice;
        steps[record] = _mm256_add_epi64(step, step) ^ _mm256_cmpgt_epi64(zero, step);
        bits |= steps[record];
    }
    const uint32_t used =
        ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bits, zero)) & lane_bytes;
    const size_t widths[] = {width_of(used), width_of(used >> 8), width_of(used >> 16),
                             width_of(used >> 24)};
    *out++ = (uint8_t)(widths[0] | widths[1] << 4);
    *out++ = (uint8_t)(widths[2] | widths[3] << 4);
    const __m256i shuffle = _mm256_loadu2_m128i((const __m128i *)shuffles[widths[2]],
                                                (const __m128i *)shuffles[widths[0]]);
    const size_t low = widths[0] + widths[1];
    const size_t both = low + widths[2] + widths[3];
#pragma GCC unroll 16
    for (size_t record = 0; record < records; record++, out += both) {
        const __m256i bytes = _mm256_shuffle_epi8(steps[record], shuffle);
        _mm_storeu_si128((__m128i *)out, _mm256_castsi256_si128(bytes));
        _mm_storeu_si128((__m128i *)(out + low), _mm256_extracti128_si256(bytes, 1));
    }
    return out;
}

AVX2 static uint8_t *pack_slice(uint8_t *out, const uint64_t *words, const uint16_t *offsets,
                                size_t count, size_t lanes) {
    const uint32_t lane_bytes = UINT32_MAX >> 8 * (SLICE_WORDS - lanes);
    __m256i before = _mm256_setzero_si256();
    for (; count >= GROUP_RECORDS; count -= GROUP_RECORDS, offsets += GROUP_RECORDS) {
        out = pack_group(out, words, offsets, GROUP_RECORDS, lane_bytes, &before);
    }
    return count ? pack_group(out, words, offsets, count, lane_bytes, &before) : out;
}

slice_packer *tmk_best_slice_packer(void) {
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") ? pack_slice : tmk_pack_slice_portably;
}

#else

slice_packer *tmk_best_slice_packer(void) { return tmk_pack_slice_portably; }

#endif
