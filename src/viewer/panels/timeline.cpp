#include "viewer/panels/timeline.h"

#include <fmt/format.h>
#include <utility>
#include "viewer/panels/bars.h"
#include "viewer/panels/landmarks.h"
#include "viewer/panels/theme.h"

namespace blitray {

void Timeline::draw_ruler(vec2 corner, vec2 size, float first, float last) const {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(to_imgui(corner - vec2(em(0.4f), 0)), to_imgui(corner + size + vec2(em(0.4f), 0)),
                       ImGui::GetColorU32(kBarBackground), em(0.2f));
    const auto at = [&](float frame, float y) {
        return corner + size * vec2(saturate((frame - first) / (last - first)), y);
    };
    const float least = max(em(3.5f) * (last - first) / size.x, 1);
    const float power = powf(10, floorf(log10f(least)));
    const float step =
        power * (least <= power ? 1.0f : (least <= 2 * power ? 2.0f : (least <= 5 * power ? 5.0f : 10.0f)));
    for (auto i = static_cast<int>(ceilf(first / step)); static_cast<float>(i) * step <= last; ++i) {
        const float frame = static_cast<float>(i) * step;
        const std::string number = fmt::format("{:g}", frame);
        list.AddLine(to_imgui(at(frame, 0)), to_imgui(at(frame, 1)), ImGui::GetColorU32(ImGuiCol_Border));
        if (at(frame, 0).x + width_of(number) < corner.x + size.x)
            list.AddText(to_imgui(at(frame, 0) + em(0.2f)), ImGui::GetColorU32(ImGuiCol_TextDisabled), number.c_str());
    }
    const Keyframes* keys = editor_.selected() ? keyframes_of(editor_.scene(), *editor_.selected()) : nullptr;
    for (const float frame : keys != nullptr ? frames_of(*keys) : std::vector<float>()) {
        if (frame >= first && frame <= last)
            list.AddCircleFilled(to_imgui(at(frame, 0.8f)), em(0.25f), ImGui::GetColorU32(kAccent), 4);
    }
    const float now = wanted_.value_or(editor_.scene().render.frame);
    list.AddLine(to_imgui(at(now, 0)), to_imgui(at(now, 1)), ImGui::GetColorU32(ImGuiCol_Text), em(0.14f));
}

void Timeline::draw() {
    if (toggle_button("Play", editor_.is_playing, "Play or stop (K).")) editor_.is_playing = !editor_.is_playing;
    ImGui::SameLine();
    put_text(fmt::format("Frame {:g}", editor_.scene().render.frame));
    ImGui::SameLine(em(9));
    const vec2 corner = to_vec2(ImGui::GetCursorScreenPos());
    const vec2 size(max(room() - em(0.4f), 1), ImGui::GetFrameHeight());
    ImGui::InvisibleButton("ruler", to_imgui(size));
    mark_item("timeline");
    const vec2 range = editor_.workspace.snapshot().frames;
    is_scrubbing_ = ImGui::IsItemActive();
    if (is_scrubbing_)
        wanted_ = roundf(blend(range.x, range.y, saturate((ImGui::GetMousePos().x - corner.x) / size.x)));
    draw_ruler(corner, size, range.x, range.y);
}

void Timeline::advance(bool is_shown) {
    const RenderSettings& settings = editor_.scene().render;
    const vec2 range = editor_.workspace.snapshot().frames;
    const bool is_scrubbing = std::exchange(is_scrubbing_, false);
    if (editor_.is_playing && !is_scrubbing) {
        const float step = wanted_ ? ImGui::GetIO().DeltaTime * settings.fps : 0;
        wanted_ = range.x + fmodf(max(wanted_.value_or(settings.frame) + step - range.x, 0), range.y - range.x + 1);
    }
    if (!wanted_ || !editor_.workspace.is_idle()) return;
    const float frame = floorf(*wanted_);
    if (!editor_.is_playing && !is_scrubbing) {
        wanted_.reset();
        editor_.set_field({{Section::render, 0}, find_field(fields_of<RenderSettings>(), "frame"), frame});
    } else if (is_shown && frame != settings.frame) {
        editor_.workspace.run([frame](OpenScene& open) { open.show_frame(frame); });
    }
}

}  // namespace blitray
