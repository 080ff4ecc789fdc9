// For *.simd.c files.
#pragma once

#include "simd/vector.h"

// For a value that several operations use. gcc would otherwise fold a load of its own into each of them.
VECTOR_INLINE vfloat vload_once(const void *from) {
    vfloat value = vload(from);
#ifdef X86
    __asm__("" : "+v"(value));
#endif
    return value;
}
