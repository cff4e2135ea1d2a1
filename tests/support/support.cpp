#include "tests/support/support.h"

#include <algorithm>
#include <map>
#include <utility>

#include "formats/files.h"
#include "formats/images/image_file.h"
#include "formats/output_file.h"

namespace blitray::testing {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

const char* const kGreyFloor = R"(
[material.floor]
color = 0.5
specular = 0
[[collider]]
name = "floor"
shape = "plane"
material = "floor"
)";

std::string looking_down_at(float x, int spp) {
    return fmt::format(R"(render = {{ size = [4, 4], spp = {1} }}
camera = {{ type = "orthographic", view_size = 0.001, position = [{0}, 0.01, 0], target = [{0}, 0, 0] }}
)",
                       x, spp);
}

Scratch::Scratch() {
    std::string name = fs::temp_directory_path() / "blitray-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw Error("cannot make a scratch folder");
    folder_ = name;
    fs::create_directory_symlink(fs::absolute("assets"), folder_ / "assets");
}

Scratch::~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

fs::path Scratch::write(const std::string& name, std::string_view contents) const {
    fs::path file = folder_ / name;
    fs::create_directories(file.parent_path());
    replace_file(file, contents);
    return file;
}

fs::path Scratch::write_image(const std::string& name, const Image& image) const {
    return write(name, encode_image(image, output_format(name)));
}

std::string Scratch::without_folder(std::string text) const {
    const std::string prefix = folder_ / "";
    for (size_t at = 0; (at = text.find(prefix)) != std::string::npos;) text.erase(at, prefix.size());
    return text;
}

Scene Scratch::load(const fs::path& file, const std::vector<std::string>& settings) {
    warnings.clear();
    Warnings sink(
        [&](const Warning& w) { warnings.push_back(without_folder(location_prefix(w.location) + w.message)); });
    LoadOptions options;
    for (const std::string& setting : settings) options.overrides.push_back(parse_override(setting, "--set"));
    return load_scene(file, options, sink);
}

std::string Scratch::error_of(const std::string& name, std::string_view contents,
                              const std::vector<std::string>& settings) {
    try {
        pack(load(write(name, contents), settings));
        return "";
    } catch (const Error& error) {
        return without_folder(error.what());
    }
}

PackedScene pack(const Scene& scene) {
    Warnings ignored;
    return pack_scene(scene, ignored);
}

Picture render(Device& device, const Scene& scene) {
    constexpr size_t kComparedPaths = 100'000;
    const PackedScene packed = pack(scene);
    const BvhAccelerator trees(packed, {device.tree_builder(), INFINITY, 0, scene.render.tree});
    const auto with_samples = [&](Device& on, size_t samples) {
        Renderer renderer(on, {packed, trees}, packed.size);
        add_samples(renderer, {0, static_cast<uint32_t>(samples)});
        return renderer.picture();
    };
    const size_t samples = scene.render.spp;
    Picture picture = with_samples(device, samples);
    EXPECT_EQ(picture.rows().summary().nonfinite_samples, 0U);
    if (&device != &cpu()) return picture;
    const size_t compared = std::min(samples, 1 + kComparedPaths / picture.pixels.size());
    const Picture start = compared == samples ? picture : with_samples(device, compared);
    for (const auto& other : other_cpus())
        EXPECT_TRUE(identical(start, with_samples(*other, compared))) << other->description();
    return picture;
}

Device& cpu() {
    static const std::unique_ptr<Device> device = open_cpu_device({});
    return *device;
}

const std::vector<std::unique_ptr<Device>>& other_cpus() {
    static const auto devices = [] {
        std::vector<std::unique_ptr<Device>> opened;
        if (widest_vectors() >= Vectors::avx2) opened.push_back(open_cpu_device({.in_lanes = false}));
        if (widest_vectors() > Vectors::avx2) opened.push_back(open_cpu_device({.most_vectors = Vectors::avx2}));
        return opened;
    }();
    return devices;
}

Device* gpu() {
    static const OpenedDevice opened = open_device({});
    return opened.why_not_cuda.empty() ? opened.device.get() : nullptr;
}

fs::path data_folder() {
    const char* folder = getenv("BLITRAY_DATA");
    return folder == nullptr ? "" : folder;
}

vec3 mean(const Picture& picture) {
    glm::dvec3 sum(0);
    for (const DevelopedPixel& p : picture.pixels) sum += vec3(p.color);
    return sum / static_cast<double>(picture.pixels.size());
}

vec2 centre_of_light(const Picture& picture) {
    vec3 sum(0);
    for (uint32_t i = 0; i < picture.pixels.size(); ++i)
        sum += vec3(vec2(i % picture.width, i / picture.width) + 0.5f, 1) * picture.pixels[i].color.x;
    return vec2(sum) / sum.z;
}

bool identical(const Picture& a, const Picture& b) {
    return std::equal(a.pixels.begin(), a.pixels.end(), b.pixels.begin(), b.pixels.end(),
                      [](const DevelopedPixel& p, const DevelopedPixel& q) {
                          return p.color == q.color && p.variance == q.variance;
                      });
}

double relative_difference(const Picture& a, const Picture& b) {
    double sum = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i) sum += average(absolute(a.pixels[i].color - b.pixels.at(i).color));
    return sum / static_cast<double>(a.pixels.size()) / average(mean(a));
}

AssertionResult equal_within_noise(const Picture& a, const Picture& b) {
    double difference = 0;
    double variance = 0;
    size_t outliers = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i) {
        const double d = luminance(a.pixels[i].color - b.pixels.at(i).color);
        // The last terms are rounding, for pixels without noise or too dark for the film to hold their squares.
        const double v =
            a.pixels[i].variance + b.pixels[i].variance + square(1e-4f * luminance(a.pixels[i].color)) + 0x1p-40;
        outliers += d * d > 16 * v ? 1 : 0;
        difference += d;
        variance += v;
    }
    const double z = difference / std::sqrt(variance);
    if (std::abs(z) < 4 && outliers * 200 <= a.pixels.size()) return AssertionSuccess();
    return AssertionFailure() << fmt::format(
               "{} of {} pixels are over 4 sigma apart; the means, {} and {}, are {:.1f} sigma apart", outliers,
               a.pixels.size(), luminance(mean(a)), luminance(mean(b)), z);
}

AssertionResult near(vec3 actual, vec3 expected, float tolerance) {
    if (is_finite(actual) &&
        max_component(absolute(actual - expected)) <= tolerance * max_component(absolute(expected)))
        return AssertionSuccess();
    return AssertionFailure() << fmt::format("({}, {}, {}) is not within {} of ({}, {}, {})", actual.x, actual.y,
                                             actual.z, tolerance, expected.x, expected.y, expected.z);
}

AssertionResult contains(const std::string& text, std::string_view part) {
    if (text.find(part) != std::string::npos) return AssertionSuccess();
    return AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
}

Mesh sphere_mesh(int levels) {
    Mesh mesh;
    mesh.positions = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    mesh.triangles = {{0, 1, 2}, {1, 3, 2}, {3, 4, 2}, {4, 0, 2}, {1, 0, 5}, {3, 1, 5}, {4, 3, 5}, {0, 4, 5}};
    for (int level = 0; level < levels; ++level) {
        std::map<std::pair<uint32_t, uint32_t>, uint32_t> middles;
        const auto middle = [&](uint32_t a, uint32_t b) {
            const auto [entry, is_new] = middles.try_emplace(std::minmax(a, b), mesh.positions.size());
            if (is_new) mesh.positions.push_back(unit(mesh.positions[a] + mesh.positions[b]));
            return entry->second;
        };
        for (const glm::uvec3 t : std::exchange(mesh.triangles, {})) {
            const glm::uvec3 m{middle(t.x, t.y), middle(t.y, t.z), middle(t.z, t.x)};
            mesh.triangles.insert(mesh.triangles.end(), {{t.x, m.x, m.z}, {t.y, m.y, m.x}, {t.z, m.z, m.y}, m});
        }
    }
    return mesh;
}

Node& add_mesh(Scene& scene, std::shared_ptr<const Mesh> mesh, Index material) {
    Node& node = scene.nodes.emplace_back();
    node.shape = Shape::mesh;
    node.mesh = std::move(mesh);
    node.material = material;
    return node;
}

}  // namespace blitray::testing
