// The choices that a scene's settings hand to the kernels unchanged.
#pragma once

#include <cstdint>

namespace blitray {

constexpr uint32_t kMaxSamples = 1u << 24;  // what the film's sums have room for

enum class Projection : int32_t { perspective, orthographic, equirectangular, fisheye };
enum class PixelFilter : int32_t { gaussian, box, tent };
enum class ToneMap : int32_t { neutral, agx, aces, none };
enum class Backdrop : int32_t { environment, color, transparent, exact };
enum class LightSampling : int32_t { both, lights, bsdf };
enum class Roulette : int32_t { root, linear };
enum class Guiding : int32_t { automatic, off };
enum class LightSelection : int32_t { tree, power };
// In a mesh, `none` stands for triangles; in a collider's table, for what the mesh has.
enum class CurveBasis : int32_t { none, points, linear, bezier, bspline, catmull_rom };

}  // namespace blitray
