// Each bounce samples the lights and the surface, and weighs the two by the power heuristic (Veach and
// Guibas, "Optimally Combining Sampling Techniques for Monte Carlo Rendering", 1995). All paths of a wave
// take a bounce together, and then the survivors close ranks.
#include "path.h"

#include "arrivals.h"
#include "sampler.h"
#include "scatter.h"

// Roulette any sooner costs more noise than it saves time.
enum { FIRST_ROULETTE_BOUNCE = 4 };

// Nothing but vectors, so that a lane can be moved as words.
typedef struct {
    Receivers start; // of the ray
    Real3 direction, throughput;
    vfloat density; // of the direction; infinite from the camera, mirrors and glass
    vint scattered; // by a surface that is not sharp
    vint slot;      // in the wave
    uint32_t seeds[LANES], indices[LANES];
} Paths;

typedef struct {
    const World *world;
    const Emitters *emitters;
    PathResult *results;
    int bounces; // so far
} Step;

// The points where paths scatter.
typedef struct {
    Hits hits;
    Bases bases;
    Scatterers scatterers;
} Vertices;

typedef struct {
    vfloat u, v;
} Pair;

VECTOR_INLINE Pair draw(const Step *step, const Paths *paths, int purpose) {
    float u[LANES], v[LANES];
    SIMD(sample_pairs)(paths->seeds, paths->indices, purpose + step->bounces * PAIRS_PER_BOUNCE, LANES, u, v);
    return (Pair){vload(u), vload(v)};
}

VECTOR_INLINE vfloat power_heuristic(vfloat density, vfloat other) {
    vfloat ratio = other / density;
    return vselect(vis_finite(density) & (other > 0), 1 / (1 + ratio * ratio), vsplat(1));
}

// `bounces` lie between the light and the camera. Lights seen through glass and mirrors are never clamped.
static void add_light(const Step *step, const Paths *paths, vint lanes, int bounces, Real3 light) {
    light = lanes_multiply(light, paths->throughput);
    float limit = step->world->scene->clamp;
    if (bounces > 1 && limit > 0)
        light = real3_scale(
            light, vselect(paths->scattered, vmin(limit / lanes_largest(light), vsplat(1)), vsplat(1)));
    FOR_LANES (lane, lanes & vis_finite(lanes_mean(light))) { // only absurd scenes overflow
        PathResult *result = &step->results[paths->slot[lane]];
        Vector3 *sum = bounces > 1 ? &result->indirect : &result->direct;
        *sum = vector3_add(*sum, lane_get(&light, lane));
    }
}

static void receive(const Step *step, const Paths *paths, vint lanes, const Vertices *vertices,
                    Arrivals arrivals) {
    vfloat density;
    Real3 local = bases_to_local(&vertices->bases, arrivals.direction);
    Real3 light =
        lanes_multiply(arrivals.light, SIMD(scatterers_evaluate)(&vertices->scatterers, local, &density));
    lanes &= (arrivals.density > 0) & (lanes_largest(light) > 0) &
             (real3_dot(arrivals.direction, vertices->hits.face_normal) > 0);
    lanes = SIMD(rays_are_clear)(step->world, lanes, &paths->start.position, &arrivals.direction,
                                 arrivals.distance);
    add_light(step, paths, lanes, step->bounces + 1,
              real3_scale(light, power_heuristic(arrivals.density, density)));
}

static void sample_lights(const Step *step, const Paths *paths, vint lanes, const Vertices *vertices,
                          vfloat pick) {
    const Emitters *emitters = step->emitters;
    if (emitters->tree.count) {
        Pair pair = draw(step, paths, PAIR_EMITTER);
        receive(step, paths, lanes, vertices,
                SIMD(arrivals_from_emitters)(emitters, lanes, &paths->start, pick, pair.u, pair.v));
    }
    for (int i = 0; i < emitters->directional.count; i++) {
        const Light *light = &emitters->directional.items[i];
        receive(step, paths, lanes, vertices,
                (Arrivals){real3(vector3_negate(light->direction)), vsplat(INFINITY), real3(light->intensity),
                           vsplat(INFINITY)});
    }
    const Sky *sky = &step->world->scene->sky;
    if (sky->map.texels) {
        Pair pair = draw(step, paths, PAIR_SKY);
        receive(step, paths, lanes, vertices, SIMD(arrivals_from_sky)(sky, lanes, pair.u, pair.v));
    }
}

static void reach_sky(const Step *step, const Paths *paths, vint lanes) {
    const Sky *sky = &step->world->scene->sky;
    Real3 radiance = {0};
    vfloat other = {0};
    FOR_LANES (lane, lanes)
        lane_set(&radiance, lane, sky_radiance(sky, lane_get(&paths->direction, lane)));
    if (sky->map.texels)
        FOR_LANES (lane, lanes & vis_finite(paths->density))
            other[lane] = sky_density(sky, lane_get(&paths->direction, lane));
    add_light(step, paths, lanes, step->bounces,
              real3_scale(radiance, power_heuristic(paths->density, other)));
}

static void reach_emitters(const Step *step, const Paths *paths, vint lanes, const Hits *hits) {
    vint sampled = lanes & vis_finite(paths->density);
    vfloat other =
        vany(sampled) ? SIMD(arrivals_density)(step->emitters, sampled, &paths->start, hits) : vsplat(0);
    add_light(step, paths, lanes, step->bounces,
              real3_scale(hits->color, hits->intensity * power_heuristic(paths->density, other)));
}

// Moves the paths' start to just above their hits.
static void arrive(Paths *paths, Vertices *vertices) {
    const Hits *hits = &vertices->hits;
    paths->start.position = real3_add_scaled(hits->position, hits->face_normal, hits->margin);
    paths->start.normal = hits->normal;
    paths->start.view = real3_scale(paths->direction, vsplat(-1));
    vertices->bases = bases_around(hits->normal);
    Real3 view = bases_to_local(&vertices->bases, paths->start.view);
    view.z = vclamp(view.z, 1e-6f, 1);
    SIMD(scatterers_prepare)(&vertices->scatterers, hits, view, &paths->start);
}

// Sends the paths on, and returns those that live.
static vint scatter(const Step *step, Paths *paths, const Vertices *vertices, vfloat roulette) {
    const Hits *hits = &vertices->hits;
    Pair pair = draw(step, paths, PAIR_SURFACE);
    Bounces bounces = SIMD(scatterers_sample)(&vertices->scatterers, pair.u, pair.v);
    Real3 direction = real3_normalize(bases_to_world(&vertices->bases, bounces.direction));
    // A smoothed normal may send the ray to the wrong side of the true face: fold it back, losing no light.
    vfloat height = real3_dot(direction, hits->face_normal);
    vint reflects = bounces.direction.z > 0, folded = reflects ^ (height > 0);
    paths->direction = real3_add_scaled(direction, hits->face_normal, vkeep(folded, -2 * height));
    paths->density = vselect(folded, vsplat(INFINITY), bounces.density); // no sampled light comes that way
    paths->start.position = lanes_select(reflects, paths->start.position,
                                         real3_add_scaled(hits->position, hits->face_normal, -hits->margin));
    paths->throughput = lanes_multiply(paths->throughput, bounces.weight);
    vfloat carried = lanes_largest(paths->throughput);
    if (step->bounces + 1 < FIRST_ROULETTE_BOUNCE)
        return carried > 0;
    vfloat survival = vmin(vsqrt(carried), vsplat(1));
    paths->throughput = real3_scale(paths->throughput, 1 / survival);
    return (roulette < survival) & (carried > 0);
}

static void note_first_surfaces(const Step *step, const Paths *paths, vint lanes, const Hits *hits) {
    FOR_LANES (lane, lanes)
        step->results[paths->slot[lane]] =
            (PathResult){.albedo = vector3_min(lane_get(&hits->color, lane), vector3_all(1)),
                         .alpha = hits->found[lane] || !step->world->scene->transparent};
}

// Returns the lanes that go on.
static vint take_bounce(const Step *step, Paths *paths, vint lanes) {
    const Scene *scene = step->world->scene;
    Vertices vertices;
    const Hits *hits = &vertices.hits;
    SIMD(rays_intersect)(step->world, lanes, &paths->start.position, &paths->direction, &vertices.hits);
    if (step->bounces == 0)
        note_first_surfaces(step, paths, lanes, hits);
    if (vany(lanes & ~hits->found) && (step->bounces > 0 || !scene->transparent))
        reach_sky(step, paths, lanes & ~hits->found);
    vint emissive = hits->type == MATERIAL_EMISSIVE;
    if (vany(emissive))
        reach_emitters(step, paths, emissive, hits);
    lanes = hits->found & ~emissive;
    if (step->bounces == scene->depth || !vany(lanes))
        return (vint){0};
    arrive(paths, &vertices);
    Pair choices = draw(step, paths, PAIR_CHOICES);
    vint rough = lanes & ~vertices.scatterers.is_sharp;
    paths->scattered |= rough;
    if (vany(rough))
        sample_lights(step, paths, rough, &vertices, choices.u);
    return lanes & scatter(step, paths, &vertices, choices.v);
}

static void move_lane(Paths *packets, int to, int from) {
    char *target = (char *)&packets[to / LANES] + to % LANES * sizeof(float);
    const char *source = (const char *)&packets[from / LANES] + from % LANES * sizeof(float);
    UNROLLED_FOR (size_t at = 0; at < sizeof(Paths); at += sizeof(vfloat))
        memcpy(target + at, source + at, sizeof(float));
}

// Fills the places of the dead from the end. Returns how many live.
static int close_ranks(Paths *packets, const int *alive, int count) {
    for (int i = 0; i < count; i++) {
        if (alive[i])
            continue;
        while (--count > i && !alive[count]) {
        }
        if (count > i)
            move_lane(packets, i, count);
    }
    return count;
}

VECTOR_INLINE vint load_rays(const Ray *rays, int first, int count, Real3 *origin, Real3 *direction) {
    vint lanes = vlanes_int() + first < count, index = lanes & (vlanes_int() + first);
    *origin = GATHER3(rays, index, origin);
    *direction = GATHER3(rays, index, direction);
    return lanes;
}

void SIMD(paths_trace)(const World *world, const Emitters *emitters, const Wave *wave, PathResult *results) {
    Paths packets[WAVE_PATHS / LANES];
    for (int i = 0; i < wave->count; i += LANES) {
        Paths *paths = &packets[i / LANES];
        *paths = (Paths){
            .throughput = lanes_all(vsplat(1)), .density = vsplat(INFINITY), .slot = vlanes_int() + i};
        load_rays(wave->rays, i, wave->count, &paths->start.position, &paths->direction);
        memcpy(paths->seeds, wave->seeds + i, sizeof paths->seeds);
        memcpy(paths->indices, wave->indices + i, sizeof paths->indices);
    }
    Step step = {world, emitters, results};
    for (int count = wave->count; count; step.bounces++) {
        int alive[WAVE_PATHS];
        for (int i = 0; i < count; i += LANES) {
            vint lanes = take_bounce(&step, &packets[i / LANES], vlanes_int() + i < count);
            memcpy(alive + i, &lanes, sizeof lanes);
        }
        count = close_ranks(packets, alive, count);
    }
}

void SIMD(first_hits)(const World *world, const Ray *rays, int count, FirstHit *found) {
    for (int i = 0; i < count; i += LANES) {
        Real3 origin, direction;
        Hits hits;
        vint lanes = load_rays(rays, i, count, &origin, &direction);
        SIMD(rays_intersect)(world, lanes, &origin, &direction, &hits);
        FOR_LANES (lane, lanes)
            found[(unsigned)i + lane] = (FirstHit){
                hits.found[lane] ? &world->bodies[hits.object[lane]] : NULL, hits.distance[lane],
                lane_get(&hits.local, lane), lane_get(&hits.position, lane), lane_get(&hits.normal, lane)};
    }
}
