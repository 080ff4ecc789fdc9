#include "motion/vectors.h"

#include "kernels/convert.h"

void vectors_scale(const Layer *layer, const VectorSettings *settings, float scale[2]) {
    for (int axis = 0; axis < 2; axis++) {
        float convention = axis && settings->y_direction
                               ? layer->motion_scale[0] * (float)settings->y_direction
                               : layer->motion_scale[axis];
        scale[axis] = convention * settings->scale[axis] * settings->sign;
    }
}

Vectors vectors_read(const Layer *layer, Box window, const VectorSettings *settings) {
    Vectors vectors = {0};
    if (!layer->part)
        return vectors;
    for (int axis = 0; axis < 2; axis++)
        vectors.axes[axis] = channel_to_plane(layer->channels[axis], window, 0);
    vectors_scale(layer, settings, vectors.scale);
    return vectors;
}

void vectors_free(Vectors *vectors) {
    planes_free(vectors->axes, 2);
}
