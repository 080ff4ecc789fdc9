#include "ssim.h"

// The paper's 11x11 window.
#define WINDOW_SIGMA 1.5
enum { WINDOW_RADIUS = 5 };

double ssim_mean(const ChannelPair *pair) {
    SsimSettings settings = {filter_gaussian(WINDOW_SIGMA, WINDOW_RADIUS), pair->kind};
    return 1 - tiles_mean((Group){pair, 1}, WINDOW_RADIUS, SIMD(ssim_tile), &settings);
}
