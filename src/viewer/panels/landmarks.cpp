#include "viewer/panels/landmarks.h"

#include "viewer/panels/theme.h"

namespace blitray {

std::map<std::string, vec4>& landmarks() {
    static std::map<std::string, vec4> places;
    return places;
}

void mark_point(const std::string& name, vec2 point) { landmarks()[name] = vec4(point, point); }

void mark_item(const std::string& name) {
    if (ImGui::IsItemVisible())
        landmarks()[name] = vec4(to_vec2(ImGui::GetItemRectMin()), to_vec2(ImGui::GetItemRectMax()));
}

}  // namespace blitray
