#include "formats/blender/blender.h"

#include <mutex>
#include <thread>

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <nlohmann/json.hpp>

#include "formats/blender/exporter.h"
#include "formats/checksum.h"
#include "formats/output_file.h"
#include "formats/ply.h"
#include "formats/toml/scene_editor.h"
#include "scene/animation.h"
#include "scene/installation.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

// Differs if the exporter or any of the files does.
uint32_t stamp_of_export(const fs::path& file, const nlohmann::json& facts) {
    uint32_t sum = 0;
    for (const ExporterFile& part : exporter_files()) mix_arrays(sum, std::string_view(part.text));
    mix(sum, stamp_of(file));
    for (const nlohmann::json& input : facts.at("inputs")) mix(sum, stamp_of(input.get<std::string>()));
    return sum;
}

// A folder for each file, with a scene file for each frame that has been asked for.
class BlenderScene : public Animator {
public:
    explicit BlenderScene(const fs::path& file) : file_(file), absolute_(fs::absolute(file).lexically_normal()) {
        uint32_t sum = 0;
        mix_arrays(sum, absolute_.native());
        folder_ = user_folder("XDG_CACHE_HOME", ".cache") / "blender" /
                  fmt::format("{}-{:08x}", name_for_file(file.stem().string()), sum);
    }

    Scene load(std::optional<int> frame, Loading& loading) {
        const std::lock_guard guard(mutex_);
        fs::create_directories(folder_);
        std::optional<FileLock> lock;
        while (lock.emplace(folder_.string() + ".lock").is_held_by_another())
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
        const fs::path scene_file = folder_ / (frame ? fmt::format("frame{}.toml", *frame) : "scene.toml");
        const nlohmann::json facts = exported(scene_file, frame);
        frames_per_second_ = facts.at("fps");
        last_frame_ = facts.at("last_frame");
        for (const nlohmann::json& input : facts.at("inputs")) loading.note_asset(input.get<std::string>());
        for (const nlohmann::json& note : facts.at("notes"))
            loading.warnings.add({file_.string()}, note.get<std::string>(), {__FILE__, __LINE__, kMostNotes});
        return read(scene_file, loading);
    }

    std::vector<std::string> animation_names() const override { return {""}; }

    int last_frame(double /*frames_per_second*/) override { return last_frame_; }

    Scene at(const Moment& moment, Warnings& warnings) override {
        Loading loading(warnings);
        return load(moment.frame.value_or(static_cast<int>(std::lround(moment.seconds * frames_per_second_))), loading);
    }

    Mesh mesh_of(const Skin& /*skin*/, Warnings& /*warnings*/) override {
        throw std::logic_error("Blender poses its own skins");
    }

private:
    static constexpr size_t kMostNotes = 200;

    nlohmann::json exported(const fs::path& scene_file, std::optional<int> frame) const {
        const fs::path facts_file = fs::path(scene_file).replace_extension(".json");
        const auto read_facts = [&] { return nlohmann::json::parse(read_text(facts_file), nullptr, false); };
        if (fs::exists(facts_file) && fs::exists(scene_file)) {
            const nlohmann::json facts = read_facts();
            if (facts.contains("stamp") && facts["stamp"] == stamp_of_export(file_, facts)) return facts;
            fs::remove_all(folder_);
        }
        std::vector<std::string> arguments = {absolute_, scene_file};
        if (frame) arguments.push_back(std::to_string(*frame));
        const FileStamp before = stamp_of(file_);
        run_exporter(file_, folder_, arguments);
        if (!fs::exists(facts_file))
            throw Error({file_.string()},
                        fmt::format("Blender ended without exporting it; see {}", (folder_ / "blender.log").string()));
        nlohmann::json facts = read_facts();
        if (stamp_of(file_) == before) facts["stamp"] = stamp_of_export(file_, facts);
        replace_file(facts_file, facts.dump());
        return facts;
    }

    // Unlike that of any scene file, a collider here is a mesh itself, and not the parent of a model.
    Scene read(const fs::path& scene_file, Loading& loading) {
        std::vector<Entry> entries =
            parse_scene_file(loading.read_text(scene_file), scene_file.string(), loading.warnings);
        const auto colliders = std::stable_partition(entries.begin(), entries.end(),
                                                     [](const Entry& e) { return e.section != Section::collider; });
        Scene scene;
        SceneNames names(scene);
        put_entries({entries.begin(), colliders}, scene, names, loading.warnings);
        loading.budget.count(Cost::of_nodes(entries.end() - colliders), {file_.string()});
        std::map<fs::path, std::shared_ptr<const Mesh>> meshes;
        for (const Entry& entry : std::span(colliders, entries.end())) {
            Node node{{entry.name, {file_.string()}}};
            assign_fields(fields_of<Node>(), &node, entry.assignments, {names, folder_});
            node.imported_material = std::exchange(node.material, kNone);
            if (node.shape == Shape::mesh) meshes.try_emplace(node.file, meshes_[node.file].lock());
            append_named(scene.nodes, names.nodes, std::move(node));
        }
        std::vector<decltype(meshes)::value_type*> unread;
        for (auto& entry : meshes) {
            if (entry.second == nullptr) unread.push_back(&entry);
        }
        tbb::parallel_for(size_t{0}, unread.size(), [&](size_t i) {
            const fs::path& ply = unread[i]->first;
            unread[i]->second = std::make_shared<Mesh>(parse_ply(loading.read_bytes(ply), ply.string(), loading));
        });
        if (!still_meshes_) still_meshes_ = meshes;
        for (Node& node : scene.nodes) {
            if (node.shape != Shape::mesh) continue;
            if (!still_meshes_->contains(node.file)) node.motion = Motion::deforms;
            node.mesh = meshes[std::exchange(node.file, {})];
        }
        meshes_ = {meshes.begin(), meshes.end()};
        return scene;
    }

    fs::path file_, absolute_, folder_;
    double frames_per_second_ = 24;
    int last_frame_ = 0;
    std::map<fs::path, std::weak_ptr<const Mesh>> meshes_;  // of the last frame; they are named for their contents
    std::optional<std::map<fs::path, std::shared_ptr<const Mesh>>> still_meshes_;  // of the frame that it was saved at
    std::mutex mutex_;
};

}  // namespace

bool is_read_by_blender(const std::string& extension) {
    static const std::set<std::string> known = {".blend", ".usd", ".usda", ".usdc", ".usdz", ".fbx", ".abc"};
    return known.contains(extension);
}

Scene import_with_blender(const fs::path& file, Loading& loading) {
    const InputFile is_there(file);
    const auto source = std::make_shared<BlenderScene>(file);
    Scene scene = source->load(std::nullopt, loading);
    scene.animator = source;
    return scene;
}

}  // namespace blitray
