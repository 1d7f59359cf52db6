// Stores to a row of F32 or, with OUTPUT_BFLOAT, of BF16.
#pragma once
#include "common.cuh"

#if OUTPUT_BFLOAT
typedef u16 Output;

INLINE void store(Output* at, float x) { *at = (u16)toBfloats(x, 0); }
INLINE void store(Output* at, float x, float y) { *(u32*)at = toBfloats(x, y); }
INLINE void store(Output* at, float4 v) { *(uint2*)at = make_uint2(toBfloats(v.x, v.y), toBfloats(v.z, v.w)); }
#else
typedef float Output;

INLINE void store(Output* at, float x) { *at = x; }
INLINE void store(Output* at, float x, float y) { *(float2*)at = make_float2(x, y); }
INLINE void store(Output* at, float4 v) { *(float4*)at = v; }
#endif
