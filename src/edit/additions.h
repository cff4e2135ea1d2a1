// New items, ready to be seen. Each function returns the name of what it has added.
#pragma once

#include "edit/draft.h"
#include "scene/field_text.h"

namespace blitray {

// The fields that differ from their defaults.
template <class T>
KeyValues values_of(T item, const Scene& scene) {
    T plain;
    KeyValues values;
    for (const Field& field : fields_of<T>()) {
        if (!field.storage) continue;
        std::string text = field_text(field, field.storage(&item), scene);
        if (text != field_text(field, field.storage(&plain), scene)) values.emplace_back(field.key, std::move(text));
    }
    return values;
}

// About `size` across, with its middle at `position`.
std::string add_shape(Draft& draft, Shape shape, vec3 position, float size);

// Bright enough for what lies `distance` below it.
std::string add_light(Draft& draft, LightType type, vec3 position, float distance);

// Takes a camera in world space.
std::string add_camera(Draft& draft, const SceneCamera& view);

// `node` gets it, unless that is none.
std::string add_material(Draft& draft, Index node, KeyValues values = {});

// It turns these nodes once in five seconds, which become the frames to render.
std::string add_turntable(Draft& draft, const std::vector<Index>& nodes);

std::string add_pattern(Draft& draft, Pattern pattern);
std::string add_model(Draft& draft, const std::filesystem::path& file);

// It becomes the colour of `material` or, if that is none, of a new material for `node`. Both may be none.
std::string add_image(Draft& draft, const std::filesystem::path& file, Index material, Index node);

}  // namespace blitray
