// LZ77 for png_deflate.h.
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "png/deflate.h"

enum {
    HASH_BITS = 13,
    REPETITIVE_SHARE = 10, // one part in this many, matched hastily, calls for the thorough search
    BIT = 8,               // costs are in eighths of a bit
    LONGEST_STEP = 61,     // shares no factor with the sizes of pixels, or with a spacing
};

typedef struct {
    int spacing;    // between the places that are remembered
    int tries;      // of remembered places with the same hash
    int least_bits; // that a match must save, beyond the bits of its distance
    int patience;   // the step grows by one for this power of two of bytes without a match
} Effort;

// Sampling noise leaves nothing to find. Gradients and patterns repay a real search.
static const Effort hasty = {8, 1, 24, 0}, thorough = {1, 64, 16, 3};

typedef struct {
    const uint8_t *bytes;
    int size, row_size;
    uint8_t costs[256];               // of each byte as a literal
    int latest[1 << HASH_BITS];       // the last place with each hash
    uint16_t earlier[DEFLATE_WINDOW]; // from a place back to the one before with its hash, or 0
} Matcher;

typedef struct {
    int start, length, distance;
} Candidate;

static uint64_t load_word(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static void estimate_costs(Matcher *matcher) {
    enum { STRIDE = 29 }; // prime, so that every channel is sampled
    int counts[256] = {0}, total = 0;
    for (int at = 0; at < matcher->size; at += STRIDE, total++)
        counts[matcher->bytes[at]]++;
    for (int byte = 0; byte < 256; byte++)
        matcher->costs[byte] =
            (uint8_t)(BIT * clamp_float(log2f((float)total / ((float)counts[byte] + 0.5f)), 1, 14));
}

static int *latest_like(Matcher *matcher, int at) {
    return &matcher->latest[load_word(matcher->bytes + at) * 0x9e3779b97f4a7c15U >> (64 - HASH_BITS)];
}

static void remember(Matcher *matcher, int at) {
    int *latest = latest_like(matcher, at);
    matcher->earlier[(unsigned)at % DEFLATE_WINDOW] = (uint16_t)min_int(at - *latest, DEFLATE_WINDOW);
    *latest = at;
}

static int distance_bits(int distance) {
    return 31 - __builtin_clz((unsigned)distance);
}

static inline void consider(const Matcher *matcher, int distance, Candidate *best) {
    if (distance <= 0 || distance > best->start || distance >= DEFLATE_WINDOW)
        return;
    const uint8_t *here = matcher->bytes + best->start, *there = here - distance;
    int tail = max_int(best->length - 8, 0); // where a shorter match is soonest found out
    if (load_word(here + tail) != load_word(there + tail))
        return;
    int length = 0, longest = min_int(matcher->size - best->start, DEFLATE_LONGEST_MATCH);
    uint64_t difference = 0;
    while (length < longest && !(difference = load_word(here + length) ^ load_word(there + length)))
        length += 8;
    length = min_int(length + (difference ? __builtin_ctzll(difference) / 8 : 0), longest);
    if (!best->length || (length > best->length &&
                          length - distance_bits(distance) > best->length - distance_bits(best->distance))) {
        best->length = length;
        best->distance = distance;
    }
}

static inline Candidate best_match(Matcher *matcher, int at, int last_distance, int tries) {
    Candidate best = {at};
    consider(matcher, 1, &best);
    consider(matcher, last_distance, &best);
    consider(matcher, matcher->row_size, &best);
    int distance = at - *latest_like(matcher, at);
    for (; tries && distance < DEFLATE_WINDOW && best.length < DEFLATE_LONGEST_MATCH; tries--) {
        consider(matcher, distance, &best);
        int hop = matcher->earlier[(unsigned)(at - distance) % DEFLATE_WINDOW];
        if (!hop)
            break;
        distance += hop;
    }
    return best;
}

// Grows the match backward as far as `limit`, and returns whether it then beats its literals.
static bool settle(const Matcher *matcher, Candidate *match, int limit, int least_bits) {
    const uint8_t *bytes = matcher->bytes;
    limit = max_int(limit, match->distance);
    while (match->start > limit && bytes[match->start - 1] == bytes[match->start - 1 - match->distance]) {
        match->start--;
        match->length = min_int(match->length + 1, DEFLATE_LONGEST_MATCH);
    }
    int balance = -BIT * (least_bits + distance_bits(match->distance));
    for (int index = 0; index < match->length && balance <= 0; index++)
        balance += matcher->costs[bytes[match->start + index]];
    return balance > 0;
}

// Returns how many bytes were matched by more than a run of one value.
static inline __attribute__((always_inline)) int search(Matcher *matcher, Effort effort, DeflateMatch *next) {
    memset(matcher->latest, 0, sizeof matcher->latest);
    int pending = 0, remembered = 0, last_distance = 0, repeated = 0;
    for (int at = 0; at + DEFLATE_LEAST_MATCH <= matcher->size;) {
        for (; remembered < at; remembered += effort.spacing)
            remember(matcher, remembered);
        Candidate match = best_match(matcher, at, last_distance, effort.tries);
        if (!match.length || !settle(matcher, &match, pending, effort.least_bits)) {
            at += min_int(1 + ((at - pending) >> effort.patience), LONGEST_STEP);
            continue;
        }
        *next++ = (DeflateMatch){match.start - pending, (uint16_t)match.length, (uint16_t)match.distance};
        at = pending = match.start + match.length;
        if (match.distance > 1) {
            last_distance = match.distance;
            repeated += match.length;
        } else {
            remembered = max_int(remembered, at - 2 * DEFLATE_LEAST_MATCH);
        }
    }
    *next = (DeflateMatch){matcher->size - pending};
    return repeated;
}

DeflateMatch *deflate_find_matches(const uint8_t *bytes, int size, int row_size) {
    DeflateMatch *matches = memory_allocate(sizeof *matches * (size / DEFLATE_LEAST_MATCH + 1));
    Matcher *matcher = NEW(Matcher);
    matcher->bytes = bytes;
    matcher->size = size;
    matcher->row_size = row_size;
    estimate_costs(matcher);
    if (search(matcher, hasty, matches) > size / REPETITIVE_SHARE)
        search(matcher, thorough, matches);
    memory_free(matcher);
    return matches;
}
