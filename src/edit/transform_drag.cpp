#include "edit/transform_drag.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>

#include "edit/navigation.h"

namespace blitray {
namespace {

using glm::dmat4;
using glm::dvec3;
using glm::dvec4;

// The number as it was typed, so that 1.2 and 0.35 make 1.55.
double as_typed(float value) {
    const std::string text = fmt::format("{}", value);
    double typed = value;
    std::from_chars(text.data(), text.data() + text.size(), typed);
    return typed;
}

// What does not move keeps all of its digits.
vec3 plus(vec3 start, dvec3 change, double step) {
    for (int i = 0; i < 3; ++i) {
        const float amount = tidy(change[i], step);
        if (amount != 0) start[i] = static_cast<float>(as_typed(start[i]) + as_typed(amount));
    }
    return start;
}

// Every rotation has two sets of angles, and each angle repeats after a turn.
vec3 nearest_angles(vec3 angles, vec3 start) {
    const auto unwound = [&](vec3 a) { return a - 360.0f * glm::round((a - start) / 360.0f); };
    const vec3 first = unwound(angles);
    const vec3 second = unwound({angles.x + 180, 180 - angles.y, angles.z + 180});
    return length(first - start) <= length(second - start) ? first : second;
}

dmat4 rotation_of(vec3 angles) {
    Node node;
    node.rotate = angles;
    return local_matrix(node);
}

}  // namespace

TransformDrag::TransformDrag(const Scene& scene, const std::vector<Placement>& placements, Item item,
                             const Bounds& bounds)
    : item_(item) {
    const dmat4 parent = parent_matrix(placements, parent_of(scene, item));
    to_parent_ = determinant(parent) != 0 ? glm::inverse(parent) : dmat4(1);
    if (item.section == Section::light) {
        position_ = scene.lights[item.index].position;
        has_target_ = scene.lights[item.index].aimed;
        aim_ = has_target_ ? scene.lights[item.index].target : scene.lights[item.index].direction;
    } else if (item.section == Section::camera) {
        position_ = scene.cameras[item.index].position;
        has_target_ = true;
        aim_ = scene.cameras[item.index].target;
        up_ = scene.cameras[item.index].up;
    } else {
        node_ = scene.nodes[item.index];
        position_ = node_.position;
        own_axes_ = glm::mat3(parent * rotation_of(node_.rotate));
        for (int i = 0; i < 3; ++i) own_axes_[i] = unit_or(own_axes_[i], glm::mat3(1)[i]);
    }
    pivot_ = parent * dvec4(position_, 1);
    const vec3 outside = glm::max(bounds.low - pivot_, pivot_ - bounds.high);
    if (!bounds.empty() && max_component(outside) > 0.1f * bounds.radius()) pivot_ = bounds.center();
}

FieldEdit TransformDrag::edit(std::string_view key, vec3 value) const {
    return {item_, find_field(fields_in(item_.section), key), value};
}

std::vector<FieldEdit> TransformDrag::moved(vec3 distance, float step) const {
    const dvec3 change = to_parent_ * dvec4(distance, 0);
    const double local_step = step * length(to_parent_[0]);
    std::vector<FieldEdit> edits = {edit("position", plus(position_, change, local_step))};
    if (item_.section == Section::camera) edits.push_back(edit("target", plus(aim_, change, local_step)));
    return edits;
}

std::vector<FieldEdit> TransformDrag::about_pivot(const Node& changed, FieldEdit change, float step) const {
    const dvec4 pivot = to_parent_ * dvec4(pivot_, 1);
    const dmat4 before = local_matrix(node_);
    const dvec3 drift =
        determinant(before) != 0 ? dvec3(pivot - local_matrix(changed) * glm::inverse(before) * pivot) : dvec3(0);
    return {std::move(change), edit("position", plus(position_, drift, 0.1 * step * length(to_parent_[0])))};
}

std::vector<FieldEdit> TransformDrag::turned(vec3 axis, float degrees, float step) const {
    const double angle = glm::radians(determinant(to_parent_) < 0 ? -degrees : degrees);
    const dmat4 turn = glm::rotate(dmat4(1), angle, normalize(dvec3(to_parent_ * dvec4(axis, 0))));
    const auto swing = [&](vec3 v) { return dvec3(turn * dvec4(v, 0)) - dvec3(v); };
    if (item_.section != Section::node) {
        const vec3 pivot = to_parent_ * dvec4(pivot_, 1);
        const vec3 ahead = has_target_ ? aim_ - position_ : aim_;
        std::vector<FieldEdit> edits = {
            edit(has_target_ ? "target" : "direction",
                 plus(aim_, swing(has_target_ ? aim_ - pivot : aim_), 1e-4 * length(ahead))),
            edit("position", plus(position_, swing(position_ - pivot), 0.1 * step * length(to_parent_[0])))};
        if (item_.section == Section::camera) edits.push_back(edit("up", plus(up_, swing(up_), 1e-4 * length(up_))));
        return edits;
    }
    Node changed = node_;
    Node decomposed;
    set_transform(decomposed, turn * rotation_of(node_.rotate));
    changed.rotate = plus(node_.rotate, nearest_angles(decomposed.rotate, node_.rotate) - node_.rotate, 0.01);
    return about_pivot(changed, edit("rotate", changed.rotate), step);
}

std::vector<FieldEdit> TransformDrag::scaled(vec3 factors, float step) const {
    Node changed = node_;
    for (int i = 0; i < 3; ++i) {
        const double scale = as_typed(node_.scale[i]) * std::clamp(factors[i], 1e-3f, 1e3f);
        if (factors[i] != 1) changed.scale[i] = tidy(scale, 1e-3 * std::abs(scale));
    }
    return about_pivot(changed, edit("scale", changed.scale), step);
}

SelectionDrag::SelectionDrag(const Scene& scene, const std::vector<Placement>& placements,
                             const std::vector<Item>& items, const Bounds& bounds) {
    Bounds all = bounds;
    for (const Item item : topmost(scene, items)) {
        if (item.section == Section::node || item.section == Section::light || item.section == Section::camera)
            all.grow(drags_.emplace_back(scene, placements, item, items.size() == 1 ? bounds : Bounds()).pivot());
    }
    for (size_t i = 0; items.size() > 1 && i < drags_.size(); ++i) drags_[i].set_pivot(all.center());
}

}  // namespace blitray
