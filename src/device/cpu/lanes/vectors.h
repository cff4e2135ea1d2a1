// kernels/math.h and geometry/direction.h, for each lane.
#pragma once

#include "device/cpu/lanes/records.h"
#include "kernels/geometry/direction.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

struct Vec2 {
    Floats x, y;

    vec2 operator[](uint32_t lane) const { return {x[lane], y[lane]}; }
};

inline Vec2 operator+(const Vec2& a, const Vec2& b) { return {a.x + b.x, a.y + b.y}; }
inline Vec2 operator-(const Vec2& a, const Vec2& b) { return {a.x - b.x, a.y - b.y}; }
inline Vec2 operator*(const Vec2& a, Floats b) { return {a.x * b, a.y * b}; }

struct Vec3 {
    Floats x, y, z;

    Vec3() = default;
    Vec3(Floats first, Floats second, Floats third) : x(first), y(second), z(third) {}
    Vec3(Floats all) : x(all), y(all), z(all) {}
    Vec3(float all) : Vec3(floats(all)) {}
    Vec3(vec3 v) : x(floats(v.x)), y(floats(v.y)), z(floats(v.z)) {}

    vec3 operator[](uint32_t lane) const { return {x[lane], y[lane], z[lane]}; }
};

inline Vec3 operator-(const Vec3& a) { return {-a.x, -a.y, -a.z}; }
inline Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(const Vec3& a, const Vec3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
inline Vec3 operator/(const Vec3& a, const Vec3& b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }

struct Vec4 {
    Vec3 rgb;
    Floats w;
};

struct Rays {
    Vec3 origin;
    Floats t_max;
    Vec3 direction;
    Words key;
};

inline Words ray_keys(Words random_bits, uint32_t kind) { return (random_bits & ~uint32_t{BLITRAY_RAY_KINDS}) | kind; }

inline Floats saturate(Floats x) { return min(max(x, 0), 1); }
inline Floats square(Floats x) { return x * x; }
inline Floats safe_sqrt(Floats x) { return sqrt(max(x, 0)); }
inline Mask is_finite(Floats x) { return at_most(abs(x), 3.4028234e38f); }

template <class T>
T blend(const T& a, const T& b, Floats t) {
    return a + (b - a) * t;
}

inline Vec4 blend(const Vec4& a, const Vec4& b, Floats t) { return {blend(a.rgb, b.rgb, t), blend(a.w, b.w, t)}; }

inline Vec3 absolute(const Vec3& v) { return {abs(v.x), abs(v.y), abs(v.z)}; }
inline Vec3 min(const Vec3& a, const Vec3& b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)}; }
inline Vec3 max(const Vec3& a, const Vec3& b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)}; }
inline Floats max_component(const Vec3& v) { return max(v.x, max(v.y, v.z)); }
inline Floats average(const Vec3& v) { return (v.x + v.y + v.z) * (1.0f / 3); }
inline Floats dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Floats length_squared(const Vec3& v) { return dot(v, v); }
inline Floats length(const Vec3& v) { return sqrt(dot(v, v)); }
inline Vec3 unit(const Vec3& v) { return v * (1 / length(v)); }
inline Vec3 mirror(const Vec3& w, const Vec3& normal) { return normal * (2 * dot(w, normal)) - w; }

inline Vec3 cross(const Vec3& a, const Vec3& b) {
    return {a.y * b.z - b.y * a.z, a.z * b.x - b.z * a.x, a.x * b.y - b.x * a.y};
}

inline Vec3 precise_cross(const Vec3& a, const Vec3& b) {
    return {difference_of_products(a.y, b.z, a.z, b.y), difference_of_products(a.z, b.x, a.x, b.z),
            difference_of_products(a.x, b.y, a.y, b.x)};
}

inline Vec3 unit_or(const Vec3& v, const Vec3& fallback) {
    const Floats largest = max_component(absolute(v));
    return select(greater(largest, 1e-36f) & less(largest, 1e36f), unit(v * (1 / largest)), fallback);
}

struct Frames {
    Vec3 x, y, z;

    Vec3 to_local(const Vec3& v) const { return {dot(v, x), dot(v, y), dot(v, z)}; }
    Vec3 to_world(const Vec3& v) const { return x * v.x + y * v.y + z * v.z; }
    Frames magnitudes() const { return {absolute(x), absolute(y), absolute(z)}; }
};

inline Frames frame_around(const Vec3& z) {
    const Floats sign = copy_sign(floats(1), z.z);
    const Floats a = -1 / (sign + z.z);
    const Floats b = z.x * z.y * a;
    return {{1 + sign * z.x * z.x * a, sign * b, -sign * z.x}, {b, sign + z.y * z.y * a, -z.y}, z};
}

inline Words pack_direction(const Vec3& v) {
    const Floats norm = abs(v.x) + abs(v.y) + abs(v.z);
    Vec2 p{v.x / norm, v.y / norm};
    p = select(less(v.z, 0), Vec2{copy_sign(1 - abs(p.y), p.x), copy_sign(1 - abs(p.x), p.y)}, p);
    return select(greater(norm, 0) & is_finite(norm), (rounded(p.x * 32766) & 0xffffu) | rounded(p.y * 32766) << 16,
                  words(BLITRAY_NO_DIRECTION));
}

inline Vec3 unpack_direction(Words packed) {
    const Floats x = to_floats(Words(Ints(packed << 16) >> 16));
    const Floats y = to_floats(Words(Ints(packed) >> 16));
    const Floats z = 32766 - abs(x) - abs(y);
    const Floats fold = max(-z, 0);
    return unit({x - copy_sign(fold, x), y - copy_sign(fold, y), z});
}

// Leaves u alone outside the mask.
inline Mask choose(Mask mask, Floats& u, Floats probability) {
    const Mask chosen = less(u, probability);
    const Floats stretched = select(chosen, u, u - probability) / select(chosen, probability, 1 - probability);
    u = select(mask, min(stretched, kBelowOne), u);
    return mask & chosen;
}

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
