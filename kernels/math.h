// Scalar and vector helpers that compile for both the CPU and the GPU.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#ifdef __CUDACC__
#define BLITRAY_FN __host__ __device__ __forceinline__
// For code that is large and seldom run, so that it stays out of its callers' registers and instruction cache.
#define BLITRAY_COLD_FN inline __host__ __device__ __noinline__
#else
#define BLITRAY_FN inline
#define BLITRAY_COLD_FN inline __attribute__((noinline))
#endif

#ifdef __CUDA_ARCH__
#define BLITRAY_UNROLL _Pragma("unroll")
#define BLITRAY_NO_UNROLL _Pragma("unroll 1")
#else
#define BLITRAY_UNROLL
#define BLITRAY_NO_UNROLL
#endif

namespace blitray {

using glm::vec2;
using glm::vec3;
using glm::vec4;

constexpr float kPi = 3.14159265358979323846f;
constexpr float kInvPi = 1 / kPi;
constexpr float kEpsilon = 0x1p-24f;  // the largest relative error of one rounding
constexpr float kBelowOne = 1 - kEpsilon;
constexpr float kFar = 1e30f;  // the length of a ray without an end

struct alignas(16) Float4 {
    float x, y, z, w;
};

template <class To, class From>
BLITRAY_FN To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// The upper half of a float: all of its range, and 8 bits of its precision.
class BFloat16 {
public:
    BFloat16() = default;
    BLITRAY_FN BFloat16(float value) : bits_(static_cast<uint16_t>((bit_cast<uint32_t>(value) + 0x8000u) >> 16)) {}
    BLITRAY_FN operator float() const { return bit_cast<float>(uint32_t{bits_} << 16); }

private:
    uint16_t bits_;
};

// Both return b when a is NaN.
BLITRAY_FN float min(float a, float b) {
#ifdef __CUDA_ARCH__
    return fminf(a, b);
#else
    return a < b ? a : b;
#endif
}

BLITRAY_FN float max(float a, float b) {
#ifdef __CUDA_ARCH__
    return fmaxf(a, b);
#else
    return a > b ? a : b;
#endif
}

BLITRAY_FN float clamp(float x, float low, float high) { return min(max(x, low), high); }
BLITRAY_FN float saturate(float x) { return clamp(x, 0, 1); }
BLITRAY_FN float square(float x) { return x * x; }
BLITRAY_FN float safe_sqrt(float x) { return sqrtf(max(x, 0)); }
BLITRAY_FN bool is_finite(float x) { return fabsf(x) <= 3.4028234e38f; }
BLITRAY_FN bool is_finite(vec3 v) { return is_finite(v.x) && is_finite(v.y) && is_finite(v.z); }

template <class T>
BLITRAY_FN T blend(T a, T b, float t) {
    return a + (b - a) * t;
}

BLITRAY_FN vec3 to_vec3(const float* v) { return {v[0], v[1], v[2]}; }
BLITRAY_FN vec4 to_vec4(Float4 v) { return {v.x, v.y, v.z, v.w}; }
BLITRAY_FN vec3 absolute(vec3 v) { return {fabsf(v.x), fabsf(v.y), fabsf(v.z)}; }
BLITRAY_FN float max_component(vec3 v) { return max(v.x, max(v.y, v.z)); }
BLITRAY_FN float average(vec3 v) { return (v.x + v.y + v.z) * (1.0f / 3); }
BLITRAY_FN float luminance(vec3 rgb) { return 0.2126f * rgb.x + 0.7152f * rgb.y + 0.0722f * rgb.z; }
BLITRAY_FN float length_squared(vec3 v) { return dot(v, v); }

BLITRAY_FN void store(float* to, vec3 v) {
    to[0] = v.x;
    to[1] = v.y;
    to[2] = v.z;
}

// Selects where v[axis] would index, which would move the vector out of a GPU's registers.
BLITRAY_FN float component(vec3 v, uint32_t axis) { return axis == 0 ? v.x : (axis == 1 ? v.y : v.z); }

BLITRAY_FN uint32_t largest_axis(vec3 v) {
    if (v.x > v.y && v.x > v.z) return 0;
    return v.y > v.z ? 1 : 2;
}

BLITRAY_FN float inverse_sqrt(float x) {
#ifdef __CUDA_ARCH__
    return rsqrtf(x);
#else
    return 1 / sqrtf(x);
#endif
}

BLITRAY_FN vec3 unit(vec3 v) { return v * inverse_sqrt(dot(v, v)); }

// Normalises a vector of any magnitude, such as the cross product of a microscopic triangle's edges.
BLITRAY_FN vec3 unit_or(vec3 v, vec3 fallback) {
    const float largest = max_component(absolute(v));
    return largest > 1e-36f && largest < 1e36f ? unit(v * (1 / largest)) : fallback;
}

// The mirror image of w, which points away from the surface.
BLITRAY_FN vec3 mirror(vec3 w, vec3 normal) { return normal * (2 * dot(w, normal)) - w; }

// a * b + c, rounded the same way wherever it is inlined.
BLITRAY_FN float multiply_add(float a, float b, float c) {
#ifdef __CUDA_ARCH__
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

// a * b - c * d with the exact sign and a small relative error (on the GPU by Kahan's algorithm).
BLITRAY_FN float difference_of_products(float a, float b, float c, float d) {
#ifdef __CUDA_ARCH__
    const float cd = __fmul_rn(c, d);
    return fmaf(a, b, -cd) + fmaf(-c, d, cd);
#else
    return static_cast<float>(static_cast<double>(a) * b - static_cast<double>(c) * d);
#endif
}

// Keeps its precision for nearly parallel vectors, such as the edges of a sliver.
BLITRAY_FN vec3 precise_cross(vec3 a, vec3 b) {
    return {difference_of_products(a.y, b.z, a.z, b.y), difference_of_products(a.z, b.x, a.x, b.z),
            difference_of_products(a.x, b.y, a.y, b.x)};
}

BLITRAY_FN uint32_t count_bits(uint32_t x) {
#ifdef __CUDA_ARCH__
    return __popc(x);
#else
    return __builtin_popcount(x);
#endif
}

BLITRAY_FN uint32_t reverse_bits(uint32_t x) {
#ifdef __CUDA_ARCH__
    return __brev(x);
#else
    x = (x >> 1 & 0x55555555u) | (x & 0x55555555u) << 1;
    x = (x >> 2 & 0x33333333u) | (x & 0x33333333u) << 2;
    x = (x >> 4 & 0x0f0f0f0fu) | (x & 0x0f0f0f0fu) << 4;
    return __builtin_bswap32(x);
#endif
}

// A bijection; the constants are Wellons's "lowbias32".
BLITRAY_FN uint32_t hash(uint32_t x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

BLITRAY_FN uint32_t hash(uint32_t key, uint32_t value) { return hash(key + 0x9e3779b9u * (value + 1)); }

// In [0, 1), from the upper 24 bits.
BLITRAY_FN float to_unit_float(uint32_t bits) { return static_cast<float>(bits >> 8) * 0x1p-24f; }

}  // namespace blitray
