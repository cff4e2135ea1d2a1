// Vectors and rays, with one in each lane.
#pragma once

#include "device/cpu/lanes/records.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

struct Vec2 {
    Floats x, y;
};

struct Vec3 {
    Floats x, y, z;

    Vec3() = default;
    Vec3(Floats first, Floats second, Floats third) : x(first), y(second), z(third) {}
    Vec3(Floats all) : x(all), y(all), z(all) {}
    Vec3(float all) : Vec3(floats(all)) {}
    Vec3(vec3 v) : x(floats(v.x)), y(floats(v.y)), z(floats(v.z)) {}

    vec3 operator[](uint32_t lane) const { return {x[lane], y[lane], z[lane]}; }
};

inline Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(const Vec3& a, const Vec3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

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

inline Floats square(Floats x) { return x * x; }
inline Vec3 absolute(const Vec3& v) { return {abs(v.x), abs(v.y), abs(v.z)}; }
inline Floats max_component(const Vec3& v) { return max(v.x, max(v.y, v.z)); }
inline Floats dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

struct Matrices {
    Vec3 row_x, row_y, row_z;

    Vec3 operator*(const Vec3& v) const { return {dot(v, row_x), dot(v, row_y), dot(v, row_z)}; }
    Matrices magnitudes() const { return {absolute(row_x), absolute(row_y), absolute(row_z)}; }
};

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
