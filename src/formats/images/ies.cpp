#include "formats/images/ies.h"

#include <algorithm>

#include <fmt/format.h>

#include "formats/files.h"
#include "formats/text_cursor.h"
#include "scene/spectrum.h"

namespace blitray {
namespace {

// Of type C: vertical angles run from the nadir, and horizontal ones around it.
class Photometry {
public:
    Photometry(std::string contents, const Location& source) : text_(std::move(contents)), words_(source.file, text_) {
        std::ranges::replace(text_, ',', ' ');
        std::string_view line;
        for (; !line.starts_with("TILT"); words_.next_line()) {
            if (words_.at_end()) throw Error(source, "this is no IES file: no line starts with 'TILT'");
            line = words_.rest_of_line();
        }
        if (line.ends_with("INCLUDE")) {  // how the lamp's output changes if it is tilted, which it is not
            next();
            read(2 * count());
        }
        read(2);  // lamps, and their rated lumens
        scale_ = next() / kLumensPerWatt;
        const size_t verticals = count();
        const size_t horizontals = count();
        if (next() != 1) words_.refuse(last_, "only type C photometry is read, which is that of nearly all fixtures");
        read(4);  // the unit, and the size of the opening
        scale_ *= next();
        read(2);
        vertical_ = angles(verticals);
        horizontal_ = angles(horizontals);
        candelas_ = read(verticals * horizontals);
    }

    float intensity(float vertical, float horizontal) const {
        if (vertical < vertical_.front() || vertical > vertical_.back()) return 0;
        // A file gives only what its symmetry leaves.
        const float last = horizontal_.back();
        if (horizontal_.front() == 90 && last == 270) horizontal = 90 + fabsf(remainderf(horizontal - 90, 360));
        if (last == 90 || last == 180) horizontal = fabsf(remainderf(horizontal, 2 * last));
        const auto [row, down] = place_among(vertical_, vertical);
        const auto in_plane = [&, r = row, t = down](ptrdiff_t plane) {
            const float* values = &candelas_[plane_at(plane) * vertical_.size()];
            return spline(t, [&](int i) { return values[std::clamp<ptrdiff_t>(r + i, 0, std::ssize(vertical_) - 1)]; });
        };
        auto [plane, across] = place_among(horizontal_, horizontal);
        if (horizontal > last) across = (horizontal - last) / (horizontal_.front() + 360 - last);
        return scale_ * max(spline(across, [&, p = plane](int i) { return in_plane(p + i); }), 0);
    }

private:
    // Catmull-Rom, as in Cycles, from value 0 to value 1.
    template <class Values>
    static float spline(float t, Values value) {
        const float a = value(-1), b = value(0), c = value(1), d = value(2);
        return b + 0.5f * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
    }

    // Beyond the file's planes they go round, or are mirrored if they span no more than half a turn.
    size_t plane_at(ptrdiff_t plane) const {
        const ptrdiff_t last = std::ssize(horizontal_) - 1;
        const float span = horizontal_.back() - horizontal_.front();
        if (last == 0) return 0;
        const ptrdiff_t period = span <= 180 ? 2 * last : (span < 360 ? last + 1 : last);
        plane = (plane + period) % period;
        return plane > last ? period - plane : plane;
    }

    static std::pair<ptrdiff_t, float> place_among(const std::vector<float>& angles, float angle) {
        const ptrdiff_t below = std::max<ptrdiff_t>(std::ranges::upper_bound(angles, angle) - angles.begin(), 1) - 1;
        if (below + 1 == std::ssize(angles)) return {below, 0};
        return {below, saturate((angle - angles[below]) / (angles[below + 1] - angles[below]))};
    }

    float next() {
        last_ = words_.next_word();
        if (last_.empty()) words_.refuse(last_, "the IES file is cut short");
        return static_cast<float>(words_.number(last_));
    }

    size_t count() {
        const float number = next();
        if (number < 1 || number > 1e5f) words_.refuse(last_, "a count of angles must be between 1 and 100,000");
        return static_cast<size_t>(number);
    }

    std::vector<float> read(size_t wanted) {
        std::vector<float> numbers;
        while (numbers.size() < wanted) numbers.push_back(next());
        return numbers;
    }

    std::vector<float> angles(size_t wanted) {
        std::vector<float> numbers = read(wanted);
        if (!std::ranges::is_sorted(numbers)) words_.refuse(last_, "the angles up to here are not in rising order");
        return numbers;
    }

    std::string text_;
    TextCursor words_;
    std::string_view last_;
    float scale_;
    std::vector<float> vertical_, horizontal_, candelas_;
};

}  // namespace

ImageHeader read_ies_header(std::span<const uint8_t> /*start*/, size_t /*size*/, const Location& /*source*/) {
    return {180, 720, kTexelsRgba32f};
}

Image decode_ies(const Bytes& bytes, const ImageHeader& header, const Location& source) {
    const Photometry photometry(decode_text(bytes), source);
    Image image(header.width, header.height, header.format);
    for (size_t i = 0; i < image.texel_count(); ++i) {
        const vec2 uv = (vec2(i % image.width, i / image.width) + 0.5f) / vec2(image.width, image.height);
        image.set(i, vec4(vec3(photometry.intensity(180 * uv.y, 360 * glm::fract(uv.x + 0.5f))), 1));
    }
    return image;
}

}  // namespace blitray
