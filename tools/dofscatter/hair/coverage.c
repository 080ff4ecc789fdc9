#include "coverage.h"

#include "base/memory.h"
#include "depth_curve.h"

#define LEAST_AGREEMENT 0.5f // under which a pass is not the mean of this depth
#define GOOD_AGREEMENT 0.85f

typedef struct {
    const char *name;
    bool follows_reflections;
    const Channel *channel;
    Plane mean;
    DepthCurve curve;
} Candidate;

static Plane read_plane(const DefocusScene *scene, const Canvas *canvas, const Channel *channel) {
    Plane plane = canvas_read(canvas, channel, &(long){0});
    margin_fill(&scene->margin, &plane, false);
    return plane;
}

static bool fits(Candidate *candidate, const DefocusScene *scene, const Canvas *canvas, const Plane *depth) {
    if (!candidate->channel)
        return false;
    candidate->mean = read_plane(scene, canvas, candidate->channel);
    return depth_curve_fit(depth, &candidate->mean, scene->margin.known, scene->display, &candidate->curve) &&
           candidate->curve.agreement > LEAST_AGREEMENT;
}

// Mist comes first, since it stops at mirrors and glass as depth does. But where it starts beyond the whole
// scene, as by default it often does, it tells only the sky from the rest.
static const Candidate *choose(Candidate *mist, Candidate *denoising, const DefocusScene *scene,
                               const Canvas *canvas, const Plane *depth) {
    bool has_mist = fits(mist, scene, canvas, depth);
    if (has_mist && mist->curve.values[CURVE_STEPS / 2] > 0)
        return mist;
    if (fits(denoising, scene, canvas, depth) && (!has_mist || denoising->curve.agreement > GOOD_AGREEMENT))
        return denoising;
    return has_mist ? mist : NULL;
}

// Takes over the depth.
static Coverage *measure(const DefocusScene *scene, const Candidate *chosen, Plane depth) {
    MeanDepth pass = {&scene->radius,
                      chosen->mean,
                      depth,
                      plane_new(depth.width, depth.height, DEFOCUS_BORDER),
                      plane_new(depth.width, depth.height, DEFOCUS_BORDER),
                      chosen->follows_reflections};
    Coverage *coverage = NEW(Coverage);
    coverage->share = plane_new(depth.width, depth.height, DEFOCUS_BORDER);
    coverage->other_radius = plane_new(depth.width, depth.height, DEFOCUS_BORDER);
#pragma omp parallel for if (worth_threads(scene->margin.known))
    for (int y = 0; y < depth.height; y++)
        SIMD(expect_row)
    (&chosen->curve, y, depth.width, plane_row(&pass.expected, y), plane_row(&pass.error, y));
    for (int index = 0; index < scene->claimed_count; index++)
        pass.expected.pixels[scene->claimed[index]] = NAN;
    plane_extend_edges(&pass.expected);
    plane_extend_edges(&pass.error);
#pragma omp parallel for schedule(dynamic, 16) if (worth_threads(scene->margin.known))
    for (int y = 0; y < depth.height; y++)
        SIMD(coverage_row)(&pass, y, coverage);
#pragma omp parallel for if (worth_threads(scene->margin.known))
    for (int y = 0; y < depth.height; y++)
        SIMD(widen_mixed_row)(&pass, y, coverage);
    plane_extend_edges(&scene->radius);
    for (int index = 0; index < scene->claimed_count; index++)
        coverage->share.pixels[scene->claimed[index]] = SHARE_HIGHLIGHT;
    plane_extend_edges(&coverage->share);
    plane_extend_edges(&coverage->other_radius);
    plane_free(&pass.error);
    plane_free(&pass.smoothed);
    return coverage;
}

static const Channel *find_pass(const PayloadSource *source, const char *name, const Layer *depth) {
    Layer layer;
    bool found = layer_find(source->frame, source->roles, name, &layer, &(Error){0}) && layer.part;
    return found && layer.channels[0] != depth->channels[0] ? layer.channels[0] : NULL;
}

Coverage *coverage_new(const DefocusScene *scene, const PayloadSource *source, const Canvas *canvas) {
    Layer layer;
    if (!role_find(source->frame, source->roles, ROLE_DEPTH, &layer, &(Error){0}) || !layer.part ||
        layer.depth_type != DEPTH_PLANAR)
        return NULL;
    Candidate mist = {"Mist"}, denoising = {"Denoising Depth", true};
    mist.channel = find_pass(source, mist.name, &layer);
    denoising.channel = find_pass(source, denoising.name, &layer);
    if (!mist.channel && !denoising.channel)
        return NULL;
    Plane depth = read_plane(scene, canvas, layer.channels[0]);
    const Candidate *chosen = choose(&mist, &denoising, scene, canvas, &depth);
    if (chosen)
        verbose("%s: hair and edges: coverage from %s beside %s", source->frame->origin,
                chosen->channel->name, layer.channels[0]->name);
    else
        verbose("%s: hair and edges: no antialiased depth follows %s", source->frame->origin,
                layer.channels[0]->name);
    Coverage *coverage = chosen ? measure(scene, chosen, depth) : NULL;
    plane_free(&depth);
    plane_free(&mist.mean);
    plane_free(&denoising.mean);
    return coverage;
}

void coverage_free(Coverage *coverage) {
    if (!coverage)
        return;
    plane_free(&coverage->share);
    plane_free(&coverage->other_radius);
    memory_free(coverage);
}
