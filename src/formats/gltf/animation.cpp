#include "formats/gltf/animation.h"

#include <algorithm>

#include <fmt/format.h>
#include <glm/gtc/quaternion.hpp>

namespace blitray {
namespace {

constexpr std::string_view kCubic = "CUBICSPLINE";

// A cubic keyframe is its incoming tangent, its value and its outgoing tangent.
std::vector<float> interpolate(std::span<const float> from, std::span<const float> to, size_t width, float t,
                               float seconds, bool is_rotation) {
    std::vector<float> result(width);
    if (from.size() == width && is_rotation) {
        const auto turn = [](std::span<const float> q) { return normalize(glm::quat(q[3], q[0], q[1], q[2])); };
        const glm::quat q = glm::slerp(turn(from), turn(to), t);
        return {q.x, q.y, q.z, q.w};
    }
    for (size_t i = 0; i < width; ++i) {
        if (from.size() == width) {
            result[i] = blend(from[i], to[i], t);
        } else {
            result[i] = blend(from[width + i], to[width + i], t * t * (3 - 2 * t)) +
                        seconds * t * (1 - t) * ((1 - t) * from[2 * width + i] - t * to[i]);
        }
    }
    return result;
}

}  // namespace

const GltfAnimations::Curve& GltfAnimations::curve(const Json& sampler, std::string_view path) {
    if (const auto known = curves_.find({&sampler, path}); known != curves_.end()) return known->second;
    Curve curve{document_.floats(sampler.required("input")).values, document_.floats(sampler.required("output")).values,
                0, std::string(sampler["interpolation"].text("LINEAR"))};
    if (curve.interpolation != "LINEAR" && curve.interpolation != "STEP" && curve.interpolation != kCubic)
        sampler["interpolation"].refuse(fmt::format("unknown interpolation '{}'", curve.interpolation));
    const auto is_number = [](float x) { return is_finite(x); };
    if (curve.times.empty() || !std::ranges::all_of(curve.times, is_number) || !std::ranges::is_sorted(curve.times))
        sampler["input"].refuse("an animation's times must rise");
    const size_t entries = curve.times.size() * (curve.interpolation == kCubic ? 3 : 1);
    curve.width = path == "weights" ? curve.values.size() / entries : (path == "rotation" ? 4 : 3);
    if (curve.width == 0 || curve.values.size() != entries * curve.width ||
        !std::ranges::all_of(curve.values, is_number))
        sampler["output"].refuse(fmt::format("these are not the values of '{}' at {} times", path, curve.times.size()));
    return curves_[{&sampler, path}] = std::move(curve);
}

AnimatedValues GltfAnimations::at(const Moment& moment) {
    const Json& root = document_.root();
    AnimatedValues all;
    size_t number = 0;
    for (const Json& animation : root["animations"].items()) {
        const bool is_named =
            moment.animation == std::to_string(number++) || moment.animation == animation["name"].text();
        if (!moment.animation.empty() && !is_named) continue;
        AnimatedValues own;
        bool contradicts = false;
        for (const Json& channel : animation["channels"].items()) {
            const Json& target = channel.required("target");
            const std::string_view path = target["path"].text();
            if (!target["node"] ||
                (path != "translation" && path != "rotation" && path != "scale" && path != "weights")) {
                document_.warnings().add(target.location(),
                                         "only the transforms and morph weights of nodes are animated");
                continue;
            }
            const Curve& keys = curve(channel.required("sampler").element_of(animation["samplers"], "sampler"), path);
            const size_t after =
                std::ranges::upper_bound(keys.times, static_cast<float>(moment.seconds)) - keys.times.begin();
            const size_t first = std::max<size_t>(after, 1) - 1;
            const size_t second = std::min(after, keys.times.size() - 1);
            const float seconds = keys.times[second] - keys.times[first];
            const bool holds = seconds == 0 || keys.interpolation == "STEP";
            const size_t stride = keys.values.size() / keys.times.size();
            const std::span values(keys.values);
            const size_t node = target["node"].index_into(root["nodes"], "node");
            contradicts |= all.contains(node) && all[node].contains(path);
            own[node][std::string(path)] =
                interpolate(values.subspan(first * stride, stride), values.subspan(second * stride, stride), keys.width,
                            holds ? 0 : static_cast<float>((moment.seconds - keys.times[first]) / seconds), seconds,
                            path == "rotation");
        }
        if (contradicts) continue;
        for (auto& [node, values] : own) all[node].merge(values);
    }
    return all;
}

double GltfAnimations::seconds() {
    double last = 0;
    for (const Json& animation : document_.root()["animations"].items()) {
        for (const Json& sampler : animation["samplers"].items()) {
            for (const float time : document_.floats(sampler.required("input")).values)
                last = is_finite(time) ? std::max<double>(last, time) : last;
        }
    }
    return last;
}

}  // namespace blitray
