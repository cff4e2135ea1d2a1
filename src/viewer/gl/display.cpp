#include "viewer/gl/display.h"

#include <epoxy/gl.h>

#include "viewer/embedded.h"

namespace blitray {
namespace {

enum TextureUnit : size_t { kColors, kIdentities, kSelection };

void attach_shader(GLuint program, GLenum kind, std::vector<const char*> parts) {
    parts.insert(parts.begin(), "#version 330 core\n");
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, static_cast<GLsizei>(parts.size()), parts.data(), nullptr);
    glCompileShader(shader);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    std::array<char, 2048> log{};
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    glAttachShader(program, shader);
    glDeleteShader(shader);
    if (compiled == 0) throw Error(std::string("OpenGL cannot compile the viewer's shader: ") + log.data());
}

}  // namespace

Display::Display(bool use_interop)
    : program_(glCreateProgram()), why_not_interop_(use_interop ? "" : "--no-interop was given") {
    attach_shader(program_, GL_VERTEX_SHADER, {kDisplayVertexShader});
    attach_shader(program_, GL_FRAGMENT_SHADER, {kToneMapShader, kDisplayFragmentShader});
    glLinkProgram(program_);
    glGenVertexArrays(1, &vertex_array_);
    glGenFramebuffers(1, &framebuffer_);
    glGenTextures(static_cast<GLsizei>(textures_.size()), textures_.data());
    for (const GLuint texture : textures_) {
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    }
}

Display::~Display() {
    interop_.reset();
    glDeleteTextures(static_cast<GLsizei>(textures_.size()), textures_.data());
    glDeleteFramebuffers(1, &framebuffer_);
    glDeleteVertexArrays(1, &vertex_array_);
    glDeleteProgram(program_);
}

// The textures only grow, so a change of resolution while moving registers nothing anew.
void Display::reserve(glm::uvec2 size) {
    if (size.x <= capacity_.x && size.y <= capacity_.y) return;
    interop_.reset();
    capacity_ = glm::max(capacity_, (size + 127U) / 128U * 128U);
    const glm::ivec2 sides(capacity_);
    glBindTexture(GL_TEXTURE_2D, textures_[kColors]);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, sides.x, sides.y, 0, GL_RGBA, GL_FLOAT, nullptr);
    glBindTexture(GL_TEXTURE_2D, textures_[kIdentities]);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RG32I, sides.x, sides.y, 0, GL_RG_INTEGER, GL_INT, nullptr);
}

void Display::take(const ViewFrame& frame) {
    if (frame.gpu != kNone && needs_host_frames()) return;
    reserve(frame.size);
    if (frame.gpu == kNone) {
        const glm::ivec2 sides(frame.size);
        glBindTexture(GL_TEXTURE_2D, textures_[kColors]);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, sides.x, sides.y, GL_RGBA, GL_FLOAT, frame.colors);
        glBindTexture(GL_TEXTURE_2D, textures_[kIdentities]);
        if (frame.identities != nullptr)
            glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, sides.x, sides.y, GL_RG_INTEGER, GL_INT, frame.identities);
    } else {
        try {
            if (interop_ == nullptr) interop_ = register_textures(frame.gpu, std::span(textures_).first(2));
            const Interop::Source sources[] = {{frame.colors, frame.size.x * sizeof(Float4)},
                                               {frame.identities, frame.size.x * sizeof(PixelIdentity)}};
            interop_->copy(std::span(sources).first(frame.identities != nullptr ? 2 : 1), frame.size.y);
        } catch (const Error& error) {
            interop_.reset();
            why_not_interop_ = error.cause();
            frame_ = {};
            return;
        }
    }
    selection_is_stale_ |= frame.collider_nodes != frame_.collider_nodes;
    frame_ = frame;
}

void Display::set_selection(std::vector<bool> selected) {
    selected_nodes_ = std::move(selected);
    selection_is_stale_ = true;
}

void Display::upload_selection() {
    constexpr size_t kRow = 4096;
    const std::vector<Index>& nodes = *frame_.collider_nodes;
    Bytes flags((nodes.size() / kRow + 1) * kRow);
    has_selection_ = false;
    for (size_t i = 0; i < nodes.size(); ++i) {
        if (static_cast<size_t>(nodes[i]) >= selected_nodes_.size() || !selected_nodes_[nodes[i]]) continue;
        flags[i] = 255;
        has_selection_ = true;
    }
    glBindTexture(GL_TEXTURE_2D, textures_[kSelection]);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, kRow, static_cast<GLsizei>(flags.size() / kRow), 0, GL_RED, GL_UNSIGNED_BYTE,
                 flags.data());
    selection_is_stale_ = false;
}

void Display::draw(glm::ivec4 area, const RenderSettings& settings, float scale) {
    if (frame_.size.x == 0) return;
    if (selection_is_stale_) upload_selection();
    const auto uniform = [this](const char* name) { return glGetUniformLocation(program_, name); };
    glViewport(area.x, area.y, area.z, area.w);
    glUseProgram(program_);
    const char* names[] = {"colors", "identities", "selection"};
    for (int unit = 2; unit >= 0; --unit) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindTexture(GL_TEXTURE_2D, textures_.at(unit));
        glUniform1i(uniform(names[unit]), unit);
    }
    const bool is_light = frame_.layer->look == Look::light;
    const vec2 outline = (has_selection_ && frame_.identities != nullptr ? 2 * scale : 0) / vec2(area.z, area.w);
    glUniform2f(uniform("film_size"), static_cast<float>(frame_.size.x), static_cast<float>(frame_.size.y));
    glUniform1i(uniform("tonemap"), static_cast<int>(is_light ? settings.tonemap : ToneMap::none));
    glUniform1f(uniform("exposure"), is_light ? exp2f(settings.exposure) : 1);
    glUniform2f(uniform("outline_width"), outline.x, outline.y);
    const vec3 backdrop = linear_to_srgb(glm::min(settings.backdrop_color, 1.0f));
    glUniform4f(uniform("backdrop"), backdrop.x, backdrop.y, backdrop.z,
                is_light && settings.backdrop == Backdrop::exact ? 1 : 0);
    glUniform1f(uniform("checker_size"), 10 * scale);
    glBindVertexArray(vertex_array_);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

glm::ivec2 Display::pixel_at(vec2 place) const {
    return glm::clamp(place * vec2(frame_.size), vec2(0), vec2(frame_.size) - 0.5f);
}

std::vector<Picked> Display::pick_all(vec2 low, vec2 high) const {
    if (frame_.size.x == 0 || frame_.identities == nullptr) return {{}};
    const glm::ivec2 first = pixel_at(low);
    const glm::ivec2 sides = pixel_at(high) - first + 1;
    std::vector<PixelIdentity> identities(static_cast<size_t>(sides.x) * sides.y, {kBackgroundDepth, kNone});
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, textures_[kIdentities], 0);
    glReadPixels(first.x, first.y, sides.x, sides.y, GL_RG_INTEGER, GL_INT, identities.data());
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    std::vector<Picked> picked;
    for (const PixelIdentity& identity : identities) {
        const bool found = static_cast<size_t>(identity.collider) < frame_.collider_nodes->size();
        picked.push_back({found ? (*frame_.collider_nodes)[identity.collider] : kNone, identity.depth});
    }
    return picked;
}

}  // namespace blitray
