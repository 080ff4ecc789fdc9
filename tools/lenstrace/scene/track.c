#include "track.h"

Pose track_pose(const Track *track, double frame) {
    int low = 0, high = track->count - 1;
    if (frame <= track->keys[low].frame)
        return track->keys[low].pose;
    if (frame >= track->keys[high].frame)
        return track->keys[high].pose;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(track->keys[middle].frame <= frame ? &low : &high) = middle;
    }
    const Key *before = &track->keys[low], *after = &track->keys[high];
    float amount = (float)(frame - before->frame) / (float)(after->frame - before->frame);
    if (after->ease)
        amount = amount * amount * (3 - 2 * amount);
    Pose pose;
    for (int i = 0; i < COUNT_OF(pose.values); i++)
        pose.values[i] = mix_float(before->pose.values[i], after->pose.values[i], amount);
    return pose;
}
