// Moving, turning and scaling a node, light or camera by amounts in world space.
#pragma once

#include <algorithm>
#include "scene/hierarchy.h"
#include "scene/items.h"

namespace blitray {

// Each function gives the fields as they are after that whole amount, from where the drag began.
class TransformDrag {
public:
    // `bounds` is of all that moves along, in world space.
    TransformDrag(const Scene& scene, const std::vector<Placement>& placements, Item item, const Bounds& bounds);

    // The item's origin or, if that lies outside it, as in a mesh that is modelled in place, its middle.
    vec3 pivot() const { return pivot_; }
    void set_pivot(vec3 pivot) { pivot_ = pivot; }

    // The directions that `scaled` stretches in.
    const glm::mat3& own_axes() const { return own_axes_; }

    bool can_scale() const { return item_.section == Section::node; }

    // `step` is the least distance that matters.
    std::vector<FieldEdit> moved(vec3 distance, float step) const;
    std::vector<FieldEdit> turned(vec3 axis, float degrees, float step) const;
    std::vector<FieldEdit> scaled(vec3 factors, float step) const;

private:
    FieldEdit edit(std::string_view key, vec3 value) const;
    std::vector<FieldEdit> about_pivot(const Node& changed, FieldEdit change, float step) const;

    Item item_;
    Node node_;
    vec3 position_{0};
    vec3 aim_{0};  // a target, or else a light's direction
    vec3 up_{0};
    bool has_target_ = false;
    glm::dmat4 to_parent_;
    vec3 pivot_;
    glm::mat3 own_axes_{1};
};

// The same for several items, about their common middle. One whose ancestor is among them only follows that.
class SelectionDrag {
public:
    // The last item gives the axes.
    SelectionDrag(const Scene& scene, const std::vector<Placement>& placements, const std::vector<Item>& items,
                  const Bounds& bounds);

    bool empty() const { return drags_.empty(); }
    vec3 pivot() const { return drags_.back().pivot(); }
    const glm::mat3& own_axes() const { return drags_.back().own_axes(); }
    bool can_scale() const { return std::ranges::all_of(drags_, &TransformDrag::can_scale); }

    template <class... Amounts>
    std::vector<FieldEdit> each(std::vector<FieldEdit> (TransformDrag::*change)(Amounts...) const,
                                Amounts... amounts) const {
        std::vector<FieldEdit> edits;
        for (const TransformDrag& drag : drags_)
            std::ranges::move((drag.*change)(amounts...), std::back_inserter(edits));
        return edits;
    }

private:
    std::vector<TransformDrag> drags_;
};

}  // namespace blitray
