#include "session/sequence.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "edit/navigation.h"
#include "edit/turntable.h"
#include "pack/packed_scene.h"
#include "scene/cameras.h"
#include "scene/items.h"
#include "scene/variants.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCameraMark = "{camera}";
constexpr std::string_view kVariantMark = "{variant}";

std::string matrix_text(const glm::dmat4& m) {
    const auto row = [&](int r) {
        return fmt::format("[{}]", fmt::join(std::array{m[0][r], m[1][r], m[2][r], m[3][r]}, ", "));
    };
    return fmt::format("[{}, {}, {}, {}]", row(0), row(1), row(2), row(3));
}

bool has_keyframes(const Scene& scene) {
    bool found = false;
    for_each_item(scene, [&](Item item) {
        found |= keyframes_of(scene, item) != nullptr && !keyframes_of(scene, item)->empty();
    });
    return found;
}

// Takes a camera in the world. It gets keyframes for the time that the shutter is open, a degree or less apart.
void turn(SceneCamera& camera, int frame, int frames_a_turn, const RenderSettings& settings) {
    const auto turned = [&, start = camera](float later) {
        SceneCamera then = start;
        orbit(then,
              {2 * kPi * ((static_cast<float>(frame % frames_a_turn) + later) / static_cast<float>(frames_a_turn)), 0});
        return then;
    };
    camera = turned(0);
    camera.keyframes.clear();
    const int steps =
        2 * static_cast<int>(min(ceilf(180 * settings.shutter / static_cast<float>(frames_a_turn)), 1024));
    for (int i = 0; steps > 0 && i <= steps; ++i) {
        const float later = settings.shutter * (static_cast<float>(i) / static_cast<float>(steps) - 0.5f);
        key_camera(camera, settings.frame + later, turned(later));
    }
}

}  // namespace

Sequence::Sequence(const fs::path& file, LoadOptions load_options, SequenceOptions options, Warnings& warnings)
    : file_(file), load_options_(std::move(load_options)), options_(std::move(options)), warnings_(warnings) {
    const bool reloads = options_.frames || options_.all_frames || options_.all_variants;
    if (reloads) load_options_.cache = &cache_;
    if (reloads && extension_of(file) == ".toml" && load_options_.import == ImportOptions{})
        text_ = read_scene_text(file, warnings);
    scene_ = load();
    if (options_.all_frames) options_.frames = frame_range(scene_);
    if (options_.frames_per_second == 0) options_.frames_per_second = scene_.render.fps;
    if (options_.all_variants) find_variants();
    const SceneCamera& camera = scene_.cameras[active_camera(scene_)];
    if (camera.origin.file.empty()) own_camera_ = camera;
    const bool is_placed = std::ranges::count(load_options_.overrides, Section::camera, &Entry::section) > 0;
    if (own_camera_ && options_.turntable > 0 && !is_placed)
        frame(*own_camera_, scene_bounds(scene_, place_nodes(scene_)), scene_.render.size);
    if (options_.frames) check_animation();

    NameIndex distinct("camera");
    for (const SceneCamera& each : scene_.cameras) {
        if (!options_.all_cameras && &each != &camera) continue;
        cameras_.push_back(each.name);
        camera_file_names_.push_back(distinct.enter(name_for_file(each.name), 0));
    }
    if (size() > kMaxPictures) {
        throw Error({file.string()},
                    fmt::format("{} pictures are past the limit of {} for one command; ask for fewer --frames",
                                with_commas(size()), with_commas(kMaxPictures)));
    }
}

void Sequence::find_variants() {
    variants_ = text_ ? variant_names(scene_) : scene_.imported_variants;
    if (variants_.empty()) throw Error({file_.string()}, "it has no variants");
    NameIndex distinct("variant");
    variant_file_names_.clear();
    for (const std::string& name : variants_) variant_file_names_.push_back(distinct.enter(name_for_file(name), 0));
}

void Sequence::turn_table(int frame) {
    if (!options_.spun) {
        const std::vector<Placement> placements = place_nodes(scene_);
        for (SceneCamera& camera : scene_.cameras) {
            const bool lacks_target = camera.table == nullptr && !camera.origin.file.empty() &&
                                      std::ranges::none_of(load_options_.overrides,
                                                           [](const Entry& e) { return e.find("target") != nullptr; });
            camera = in_world(camera, placements);
            if (lacks_target) aim_at_subject(camera, scene_);
            turn(camera, frame, options_.turntable, scene_.render);
        }
        return;
    }
    std::vector<Index> nodes = options_.spun->empty() ? product_nodes(scene_) : std::vector<Index>();
    const SceneNames names(scene_);
    for (const std::string& name : *options_.spun) nodes.push_back(names.nodes.at(name, {"--spin"}));
    Node table = turntable_for(scene_, nodes, options_.turntable);
    for (Track& track : table.keyframes) {
        for (Key& key : track.keys) key.frame += static_cast<float>(frame - frame % options_.turntable);
    }
    const Index index = append(scene_.nodes, std::move(table));
    pose_item(scene_, {Section::node, index});
    for (const Index node : nodes) scene_.nodes[node].parent = index;
    for (const Item item : with_descendants(scene_, {{Section::node, index}})) {
        if (item.section == Section::node)
            scene_.nodes[item.index].motion = std::max(scene_.nodes[item.index].motion, Motion::moves);
    }
}

Scene Sequence::load() {
    return text_ ? load_scene_text(*text_, file_, load_options_, warnings_)
                 : load_scene(file_, load_options_, warnings_);
}

void Sequence::check_animation() const {
    const std::vector<std::vector<std::string>> models = cache_.animation_names();
    std::vector<std::string_view> known;
    for (const std::vector<std::string>& names : models) {
        for (size_t i = 0; i < names.size(); ++i) {
            if (options_.animation.empty() || options_.animation == names[i] || options_.animation == std::to_string(i))
                return;
            if (!names[i].empty()) known.emplace_back(names[i]);
        }
    }
    if (!options_.animation.empty())
        throw Error({file_.string()}, fmt::format("no animation is named '{}'{}", options_.animation,
                                                  suggestion(options_.animation, known)));
    if (options_.turntable == 0 && !has_keyframes(scene_))
        warnings_.add({file_.string()}, "nothing is animated, so all frames are alike; --turntable N turns the camera");
}

std::optional<int> Sequence::frame_of(size_t picture) const {
    return options_.frames
               ? std::optional(options_.frames->first + static_cast<int>(picture / cameras_.size() % frame_count()))
               : std::nullopt;
}

const Scene& Sequence::scene_at(size_t picture, std::optional<int> frame) {
    const size_t variant = variant_of(picture);
    const bool is_other_variant = options_.all_variants && std::exchange(loaded_variant_, variant) != variant;
    if (frame != posed_frame_ || is_other_variant) {
        if (frame)
            cache_.play({*frame / options_.frames_per_second, options_.animation, frame, scene_.render.shutter,
                         static_cast<float>(*frame), options_.frames_per_second});
        if (is_other_variant && !text_) load_options_.import.variant = std::to_string(variant);
        load_options_.frame = frame;
        scene_ = load();
        cache_.finish_load();
        if (options_.all_variants && text_) scene_.render.variant = variants_[variant];
        // It would follow the animation around.
        if (own_camera_) scene_.cameras[0] = *own_camera_;
        if (options_.turntable > 0) turn_table(frame.value_or(0));
        posed_frame_ = frame;
    }
    scene_.render.camera = camera_of(picture);
    return scene_;
}

void Sequence::release() { scene_ = {}; }

fs::path Sequence::file_for(const fs::path& pattern, size_t picture, bool with_frame) const {
    std::string stem = pattern.stem();
    const std::string& camera = camera_file_names_[picture % cameras_.size()];
    if (options_.all_variants && pattern.native().find(kVariantMark) == std::string::npos)
        stem += fmt::format("_{}", kVariantMark);
    if (options_.all_cameras && pattern.native().find(kCameraMark) == std::string::npos)
        stem += fmt::format("_{}", kCameraMark);
    if (with_frame && frame_count() > 1 && stem.find('#') == std::string::npos) stem += "_####";
    if (const size_t last = stem.rfind('#'); with_frame && options_.frames && last != std::string::npos) {
        const size_t first = stem.find_last_not_of('#', last) + 1;
        stem.replace(first, last + 1 - first, fmt::format("{:0{}}", *frame_of(picture), last + 1 - first));
    }
    std::string name = pattern.parent_path() / (stem + pattern.extension().string());
    for (size_t at = 0; (at = name.find(kCameraMark, at)) != std::string::npos;)
        name.replace(at, kCameraMark.size(), camera);
    for (size_t at = 0; options_.all_variants && (at = name.find(kVariantMark, at)) != std::string::npos;)
        name.replace(at, kVariantMark.size(), variant_file_names_[variant_of(picture)]);
    return name;
}

void Sequence::describe_cameras(std::ostream& out, const fs::path& pattern) {
    if (as_utf8(pattern.native()) != pattern.native())
        warnings_.add({pattern.string()},
                      "this name is not UTF-8, so the list of cameras spells it as if it were Latin-1");
    out << "{\n  \"version\": 1,\n  \"pictures\": [\n";
    std::vector<Placement> placements;
    for (size_t picture = 0; picture < size(); ++picture) {
        const Scene& scene = scene_of(picture);
        if (picture % cameras_.size() == 0) placements = place_nodes(scene);
        const SceneCamera view = in_world(scene.cameras[picture % cameras_.size()], placements);
        const Camera camera = pack_camera(view, scene.render.size);
        const glm::dmat4 to_world = camera_to_world(camera);
        const vec2 focal = 0.5f * vec2(scene.render.size) / camera.half_size;
        const vec2 centre = (0.5f + picture_shift(view, scene.render.size) * vec2(-1, 1)) * vec2(scene.render.size);
        const std::string lens = camera.is_distorted ? fmt::format(" \"skew\": {}, \"distortion\": [{}],", camera.skew,
                                                                   fmt::join(camera.distortion.coefficients, ", "))
                                                     : "";
        out << (picture > 0 ? ",\n" : "")
            << fmt::format(
                   "    {{\"file\": {}, \"camera\": {}, \"frame\": {}, \"type\": {},\n"
                   "     \"width\": {}, \"height\": {}, \"fx\": {}, \"fy\": {}, \"cx\": {}, \"cy\": {},{}\n"
                   "     \"camera_to_world\": {},\n     \"world_to_camera\": {}}}",
                   quote(file_for(pattern, picture).string()), quote(view.name), frame_of(picture).value_or(0),
                   quote(find_field(fields_of<SceneCamera>(), "type")->choices[static_cast<size_t>(view.projection)]),
                   scene.render.size.x, scene.render.size.y, focal.x, focal.y, centre.x, centre.y, lens,
                   matrix_text(to_world), matrix_text(glm::inverse(to_world)));
    }
    out << "\n  ]\n}\n";
}

}  // namespace blitray
