// Generates the textures, meshes and the grid in assets/.
#include <functional>

#include <fmt/format.h>

#include "formats/files.h"
#include "formats/images/image_file.h"
#include "formats/output_file.h"
#include "formats/ply.h"
#include "kernels/geometry/direction.h"
#include "kernels/sampling/warp.h"
#include "kernels/shading/noise.h"
#include "kernels/shading/srgb.h"

namespace blitray {
namespace {

// Around zero, and tiling.
float noise(vec2 uv, uint32_t cells, uint32_t octaves) { return fractal_noise(glm::fract(uv), cells, octaves) - 0.5f; }

vec3 hex(uint32_t rgb) { return vec3(rgb >> 16, rgb >> 8 & 0xffu, rgb & 0xffu) / 255.0f; }

vec4 oak(vec2 uv) {
    constexpr float kPlanks = 6;
    const auto plank = static_cast<uint32_t>(uv.y * kPlanks);
    const float shift = to_unit_float(hash(7, plank));
    const vec2 along(uv.x + shift, 6 * uv.y + 3 * shift);
    const float rings = glm::fract(5 * along.y + 7 * noise(along * vec2(1, 0.9f), 2, 3));
    const float grain = noise(along * vec2(1, 12), 6, 3);
    vec3 color = blend(hex(0xc79d6a), hex(0x93693e), saturate(0.55f * rings * rings + 0.15f + 0.6f * grain));
    color *= 0.86f + 0.2f * to_unit_float(hash(3, plank));
    const float to_joint =
        min((0.5f - fabsf(glm::fract(uv.y * kPlanks) - 0.5f)) / kPlanks, fabsf(glm::fract(along.x) - 0.5f));
    return {color * blend(0.35f, 1.0f, glm::smoothstep(0.0f, 0.0022f, to_joint)), 1};
}

vec4 marble(vec2 uv) {
    const float vein = fabsf(sinf(2 * kPi * (2 * uv.x + 1.5f * uv.y + 1.3f * noise(uv, 4, 7))));
    const vec3 stone = blend(hex(0xf1eee8), hex(0xc9c8c8), saturate(0.3f + 1.4f * noise(uv, 7, 6)));
    return {blend(hex(0x39424e), stone, powf(vein, 0.3f)), 1};
}

vec4 planet(vec2 uv) {
    const float height = noise(uv * vec2(1, 0.5f), 7, 7) - 0.04f;
    const vec3 sea = blend(hex(0x2f8fb0), hex(0x0c2c5c), saturate(-7 * height));
    const vec3 land =
        blend(blend(hex(0xcdbb84), hex(0x3f7a34), saturate(25 * height)), hex(0x7a6247), saturate(6 * height - 0.7f));
    const float ice = glm::smoothstep(0.39f, 0.41f, fabsf(uv.y - 0.5f) + 0.15f * noise(uv, 9, 4));
    return {blend(height < 0 ? sea : land, hex(0xf4f6f8), ice), 1};
}

// Red grows with u and green with v, so that a picture shows which way round it lies.
vec4 grid(vec2 uv) {
    const vec2 cell = glm::floor(uv * 8.0f);
    const vec2 inside = glm::abs(glm::fract(uv * 8.0f) - 0.5f);
    const vec3 color = vec3(0.2f + cell.x / 10, 0.2f + cell.y / 10, 0.75f - 0.04f * (cell.x + cell.y));
    return {max(inside.x, inside.y) > 0.46f ? vec3(0.95f) : color, 1};
}

// Rings that touch, with holes between.
vec4 lattice(vec2 uv) {
    const float ring = fabsf(length(glm::fract(uv * 2.0f) - 0.5f) - 0.45f);
    return {vec3(1), glm::smoothstep(0.085f, 0.065f, ring)};
}

// A normal map of round dents.
vec4 dimples(vec2 uv) {
    const vec2 inside = (glm::fract(uv * 4.0f) - 0.5f) / 0.42f;
    const vec2 slope = inside * vec2(-0.6f, 0.6f) * glm::smoothstep(1.0f, 0.9f, length(inside));
    return {unit(vec3(slope, 1)) * 0.5f + 0.5f, 1};
}

void paint(const std::filesystem::path& file, uint32_t width, uint32_t height,
           const std::function<vec4(vec2)>& color_at) {
    Image image(width, height, kTexelsRgba8);
    for (size_t i = 0; i < image.texel_count(); ++i) {
        const vec4 color = color_at((vec2(i % width, i / width) + 0.5f) / vec2(width, height));
        image.has_alpha |= color.w < 1;
        image.set(i, color);
    }
    replace_file(file, encode_image(image, output_format(file)));
}

// A tube around a (2, 3) torus knot, about a metre across.
std::string knot_ply() {
    constexpr int kRings = 360;
    constexpr int kSides = 28;
    const auto spine = [](float t) {
        const vec2 around = on_circle(2 * t);
        const vec2 twist = on_circle(3 * t);
        return 0.14f * vec3(around.y * (2 + twist.x), -around.x * (2 + twist.x), 1.2f * twist.y);
    };
    std::string ply =
        fmt::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", (kRings + 1) * (kSides + 1));
    for (const char* name : {"x", "y", "z", "nx", "ny", "nz", "u", "v"})
        ply += fmt::format("property float {}\n", name);
    ply += fmt::format("element face {}\nproperty list uchar ushort vertex_indices\nend_header\n", kRings * kSides);
    const auto put = [&](auto value) { ply.append(reinterpret_cast<const char*>(&value), sizeof value); };
    for (int ring = 0; ring <= kRings; ++ring) {
        const float t = static_cast<float>(ring % kRings) / kRings;
        const Frame frame = frame_around(unit(spine(t + 1e-3f) - spine(t - 1e-3f)), vec3(0, 0, 1));
        for (int side = 0; side <= kSides; ++side) {
            const vec3 normal = frame.to_world({on_circle(static_cast<float>(side % kSides) / kSides), 0});
            put(spine(t) + 0.085f * normal);
            put(normal);
            put(vec2(ring, side) / vec2(kRings, kSides));
        }
    }
    for (int face = 0; face < kRings * kSides; ++face) {
        const int first = face + face / kSides;
        put(uint8_t{4});
        for (const int corner : {first, first + 1, first + kSides + 2, first + kSides + 1})
            put(static_cast<uint16_t>(corner));
    }
    return ply;
}

// Fur on a ball, a metre across in all. It hangs a little, and gathers in locks.
Mesh tuft() {
    constexpr uint32_t kStrands = 6000;
    constexpr uint32_t kPoints = 4;
    const auto direction = [](uint32_t i, uint32_t count) {
        return sample_cone(
            {(static_cast<float>(i) + 0.5f) / static_cast<float>(count), glm::fract(static_cast<float>(i) * 0.618034f)},
            2);
    };
    Mesh mesh;
    mesh.basis = CurveBasis::catmull_rom;
    mesh.strand_sizes.assign(kStrands, kPoints);
    for (uint32_t strand = 0; strand < kStrands; ++strand) {
        const auto random = [&](uint32_t i) { return to_unit_float(hash(strand, i)); };
        const vec3 root = sample_cone({random(0), random(1)}, 2);
        constexpr uint32_t kLocks = 150;
        vec3 lock = direction(0, kLocks);
        for (uint32_t i = 1; i < kLocks; ++i) {
            if (dot(root, direction(i, kLocks)) > dot(root, lock)) lock = direction(i, kLocks);
        }
        for (uint32_t i = 0; i < kPoints; ++i) {
            const float t = static_cast<float>(i) / (kPoints - 1) * (0.75f + 0.25f * random(2));
            mesh.positions.push_back(blend(root, lock, 0.7f * t) * (0.22f + 0.28f * t) - vec3(0, 0.1f * t * t, 0));
            mesh.radii.push_back(0.003f * (1 - 0.8f * t));
        }
    }
    return mesh;
}

// Puffs that rise and widen, in the cube from -0.5 to 0.5, as a .vol file of bytes.
std::string cloud_vol() {
    constexpr int kSide = 56;
    std::vector<float> density(size_t{kSide} * kSide * kSide);
    for (uint32_t puff = 0; puff < 260; ++puff) {
        const auto random = [&](uint32_t i) { return to_unit_float(hash(puff, i)); };
        const float height = sqrtf(random(0));
        const vec3 middle = vec3(0, 0.58f * height - 0.41f, 0) +
                            sample_cone({random(1), random(2)}, 2) * (0.03f + 0.21f * height * height);
        for (size_t i = 0; i < density.size(); ++i) {
            const vec3 point = (vec3(i % kSide, i / kSide % kSide, i / kSide / kSide) + 0.5f) / float{kSide} - 0.5f;
            density[i] =
                max(density[i], glm::smoothstep(1.0f, 0.6f, distance(point, middle) / (0.04f + 0.055f * random(3))));
        }
    }
    std::string vol = "VOL\3";
    const auto put = [&](auto value) { vol.append(reinterpret_cast<const char*>(&value), sizeof value); };
    put(std::array{3, kSide, kSide, kSide, 1});
    put(std::array{vec3(-0.5f), vec3(0.5f)});
    for (const float value : density) put(static_cast<uint8_t>(255 * value));
    return vol;
}

}  // namespace
}  // namespace blitray

int main(int argc, char** argv) {
    using namespace blitray;
    if (argc != 2) {
        fmt::print(stderr, "usage: make_assets FOLDER\n");
        return 2;
    }
    const std::filesystem::path folder = argv[1];
    paint(folder / "oak.jpg", 1024, 1024, oak);
    paint(folder / "marble.jpg", 1024, 512, marble);
    paint(folder / "planet.jpg", 1024, 512, planet);
    paint(folder / "grid.png", 256, 256, grid);
    paint(folder / "lattice.png", 256, 256, lattice);
    paint(folder / "dimples.png", 256, 256, dimples);
    replace_file(folder / "knot.ply", knot_ply());
    replace_file(folder / "tuft.ply", encode_ply(tuft()));
    replace_file(folder / "cloud.vol", cloud_vol());
}
