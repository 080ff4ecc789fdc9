#include "snapshot.h"

#include <math.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "kernels/convert.h"

void snapshot_read(const Snapshot *snapshot, int x, int y, float values[AT_PASSES]) {
    SIMD(floats_from_stored)(snapshot_pixel(snapshot, x, y), PIXEL_HALF, values, AT_PASSES);
}

static Guide read_guide(const void *source, int x, int y) {
    float values[AT_PASSES];
    snapshot_read(source, x, y, values);
    Guide guide = {.nearness = values[AT_SURFACE] > SURFACE_OF_SKY ? exp2f(values[AT_SURFACE]) : 0};
    for (int index = 0; index < 3; index++) {
        guide.values[index] = 2 * sqrtf(values[AT_ALBEDO + index] + 0.008f);
        guide.values[3 + index] = 0.5f * values[AT_NORMAL + index];
    }
    return guide;
}

Guides snapshot_guides(const Snapshot *snapshot) {
    return (Guides){snapshot->window, read_guide, snapshot};
}

void snapshot_let_go(const Snapshot *snapshot, int y) {
    size_t size = (size_t)max_int(y, 0) * (size_t)snapshot->row_step * sizeof(uint16_t);
    if (snapshot->mapped)
        madvise(snapshot->storage, y < snapshot->window.height ? size : snapshot->size, MADV_DONTNEED);
}

void snapshot_free(Snapshot *snapshot) {
    if (!snapshot)
        return;
    if (snapshot->mapped)
        munmap(snapshot->storage, snapshot->size);
    else
        memory_free(snapshot->storage);
    memory_free(snapshot->passes);
    planes_free(snapshot->motion, DIRECTION_COUNT);
    memory_free(snapshot);
}
