// The functions of a graph's numbers. Where one is not defined it gives 0, as in Blender.
#pragma once

#include "kernels/math.h"

namespace blitray {

// clang-format off
#define BLITRAY_MATH_FUNCTIONS(F) \
    F(add) F(subtract) F(multiply) F(divide) F(multiply_add) F(minimum) F(maximum) F(clamp) F(mix) F(select) \
    F(less_than) F(greater_than) F(absolute) F(floor) F(fract) F(sqrt) F(power) F(logarithm) F(inverse_sqrt) \
    F(exponent) F(sign) F(compare) F(smooth_min) F(smooth_max) F(round) F(ceil) F(trunc) F(modulo) \
    F(floored_modulo) F(wrap) F(snap) F(pingpong) F(sine) F(cosine) F(tangent) F(arcsine) F(arccosine) \
    F(arctangent) F(arctan2) F(sinh) F(cosh) F(tanh) F(radians) F(degrees)
// clang-format on

#define BLITRAY_ENUMERATOR(name) name,
enum class Math : uint8_t { BLITRAY_MATH_FUNCTIONS(BLITRAY_ENUMERATOR) };
#undef BLITRAY_ENUMERATOR

BLITRAY_FN float safe_divide(float a, float b) { return b != 0 ? a / b : 0; }
BLITRAY_FN float fraction(float x) { return x - floorf(x); }

// Rounded off by a cubic where the two are within `width` (Quilez 2013).
BLITRAY_FN float smooth_minimum(float a, float b, float width) {
    const float overlap = safe_divide(max(width - fabsf(a - b), 0), width);
    return min(a, b) - overlap * overlap * overlap * width / 6;
}

BLITRAY_FN float safe_power(float base, float exponent) {
    if (exponent == 0) return 1;
    if (base == 0 || (base < 0 && exponent != floorf(exponent))) return 0;
    return powf(fabsf(base), exponent) * (base < 0 && fraction(0.5f * exponent) != 0 ? -1.0f : 1.0f);
}

BLITRAY_COLD_FN float scalar_math(Math function, float a, float b, float c) {
    switch (function) {
        case Math::divide: return safe_divide(a, b);
        case Math::select: return a != 0 ? b : c;
        case Math::fract: return fraction(a);
        case Math::sqrt: return safe_sqrt(a);
        case Math::power: return safe_power(a, b);
        case Math::logarithm: return a > 0 && b > 0 ? safe_divide(logf(a), logf(b)) : 0;
        case Math::inverse_sqrt: return a > 0 ? inverse_sqrt(a) : 0;
        case Math::exponent: return expf(a);
        case Math::sign: return a == 0 ? 0 : copysignf(1, a);
        case Math::compare: return fabsf(a - b) <= max(c, 2 * kEpsilon) ? 1 : 0;
        case Math::smooth_min: return smooth_minimum(a, b, c);
        case Math::smooth_max: return -smooth_minimum(-a, -b, c);
        case Math::round: return floorf(a + 0.5f);
        case Math::ceil: return ceilf(a);
        case Math::trunc: return truncf(a);
        case Math::modulo: return b != 0 ? fmodf(a, b) : 0;
        case Math::floored_modulo: return b != 0 ? a - floorf(a / b) * b : 0;
        case Math::wrap: return b != c ? a - (b - c) * floorf((a - c) / (b - c)) : c;
        case Math::snap: return floorf(safe_divide(a, b)) * b;
        case Math::pingpong: return fabsf(fraction(safe_divide(a - b, 2 * b)) * 2 * b - b);
        case Math::sine: return sinf(a);
        case Math::cosine: return cosf(a);
        case Math::tangent: return tanf(a);
        case Math::arcsine: return asinf(clamp(a, -1, 1));
        case Math::arccosine: return acosf(clamp(a, -1, 1));
        case Math::arctangent: return atanf(a);
        case Math::arctan2: return a == 0 && b == 0 ? 0 : atan2f(a, b);
        case Math::sinh: return sinhf(a);
        case Math::cosh: return coshf(a);
        case Math::tanh: return tanhf(a);
        case Math::radians: return a * (kPi / 180);
        case Math::degrees: return a * (180 / kPi);
        default: return 0;  // vector_math has the rest
    }
}

// Without `is_varied`, the three parts of each operand are alike.
BLITRAY_FN vec3 vector_math(Math function, bool is_varied, vec3 a, vec3 b, vec3 c) {
    switch (function) {
        case Math::add: return a + b;
        case Math::subtract: return a - b;
        case Math::multiply: return a * b;
        case Math::multiply_add: return a * b + c;
        case Math::minimum: return glm::min(a, b);
        case Math::maximum: return glm::max(a, b);
        case Math::clamp: return glm::min(glm::max(a, b), c);
        case Math::mix: return a * (1.0f - c) + b * c;
        case Math::less_than: return vec3(glm::lessThan(a, b));
        case Math::greater_than: return vec3(glm::greaterThan(a, b));
        case Math::absolute: return absolute(a);
        case Math::floor: return glm::floor(a);
        default: break;
    }
    const float x = scalar_math(function, a.x, b.x, c.x);
    if (!is_varied) return vec3(x);
    return {x, scalar_math(function, a.y, b.y, c.y), scalar_math(function, a.z, b.z, c.z)};
}

}  // namespace blitray
