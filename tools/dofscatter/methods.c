#include "methods.h"

Subject subject_of(const DefocusScene *scene) {
    int count = scene->color[ALPHA].pixels ? 4 : 3;
    Subject subject = {scene, count, count};
    for (int channel = 0; channel < count; channel++)
        subject.values[channel] = (Value){scene->color[channel].pixels, channel, scene->deep, channel};
    return subject;
}

int scatter_tints(const Scatter *scatter, Tint tints[3]) {
    const Aperture *aperture = scatter->subject->scene->aperture;
    int count = 0;
    for (int channel = 0; channel < 3; channel++) {
        Tint tint = {aperture_for_channel(aperture, channel), aperture_channel_scale(aperture, channel)};
        for (ValueSet left = scatter->wanted; left;) {
            int value = value_take(&left), own = scatter->subject->values[value].channel;
            if (channel == (own != ALPHA && aperture_parts_colors(aperture) ? own : 1)) // alpha follows green
                tint.values |= value_bit(value);
        }
        if (tint.values)
            tints[count++] = tint;
    }
    return count;
}
