// The little that differs between Embree 3 and 4.
#pragma once

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define TRACE_PACKET(query, valid, scene, rays) query(valid, scene, rays, NULL)
#else
#include <embree3/rtcore.h>
#define TRACE_PACKET(query, valid, scene, rays)                                                              \
    do {                                                                                                     \
        struct RTCIntersectContext context;                                                                  \
        rtcInitIntersectContext(&context);                                                                   \
        query(valid, scene, &context, rays);                                                                 \
    } while (0)
#endif
