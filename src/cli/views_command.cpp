// `blitray views`: pictures from all around each of many models, with their cameras as NeRF tools read them.
#include <algorithm>
#include <csignal>
#include <sstream>

#include <fmt/format.h>
#include <glm/trigonometric.hpp>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/signals.h"
#include "console/console.h"
#include "edit/navigation.h"
#include "film/exposure.h"
#include "formats/file_claims.h"
#include "formats/output_file.h"
#include "formats/toml/scene_editor.h"
#include "scene/cameras.h"
#include "session/picture_queue.h"
#include "session/session.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

// It is written last, and so says that a model is finished.
constexpr const char* kTransforms = "transforms.json";

// What a rank hands in for a model, in place of a picture's number.
enum : size_t { kLeft, kRendered, kFailed };

// Each once, as absolute paths. Those of a list start from its folder.
std::vector<fs::path> listed_models(const ViewsRequest& request) {
    std::vector<fs::path> models = request.models;
    std::istringstream lines(request.list.empty() ? "" : read_text(request.list));
    for (std::string line; std::getline(lines, line);) {
        line.erase(line.find_last_not_of(" \t\r") + 1).erase(0, line.find_first_not_of(" \t"));
        if (!line.empty() && line[0] != '#') models.push_back(request.list.parent_path() / line);
    }
    for (fs::path& model : models) model = fs::absolute(model).lexically_normal();
    std::set<fs::path> seen;
    std::erase_if(models, [&](const fs::path& model) { return !seen.insert(model).second; });
    return models;
}

// A model's stem. Where several share that, as many of its folders go before it as tell them apart, and at last its
// ending after it.
std::vector<fs::path> folder_names(const std::vector<fs::path>& models) {
    std::vector<fs::path> names;
    std::vector<fs::path> above;
    for (const fs::path& model : models) {
        names.emplace_back(name_for_file(model.stem().string()));
        above.push_back(model.parent_path());
    }
    for (bool grew = true; std::exchange(grew, false);) {
        std::map<fs::path, std::set<fs::path>> users;
        for (size_t i = 0; i < models.size(); ++i) users[names[i]].insert(above[i]);
        for (size_t i = 0; i < models.size(); ++i) {
            if (users[names[i]].size() == 1 || !above[i].has_filename()) continue;
            names[i] = name_for_file(above[i].filename().string()) + "_" + names[i].string();
            above[i] = above[i].parent_path();
            grew = true;
        }
    }
    std::map<fs::path, int> uses;
    for (const fs::path& name : names) ++uses[name];
    for (size_t i = 0; i < models.size(); ++i) {
        if (uses[names[i]] > 1) names[i] += models[i].extension();
    }
    return names;
}

// A Fibonacci spiral, which covers the band of the sphere evenly.
vec3 view_direction(const ViewsRequest& request, int view) {
    const double golden_angle = M_PI * (3 - std::sqrt(5.0));
    const float height = blend(sinf(glm::radians(request.lowest)), sinf(glm::radians(request.highest)),
                               (static_cast<float>(view) + 0.5f) / static_cast<float>(request.views));
    const float ring = safe_sqrt(1 - height * height);
    return {ring * std::sin(view * golden_angle), height, ring * std::cos(view * golden_angle)};
}

nlohmann::ordered_json transforms_head(const fs::path& model, const Camera& camera, glm::ivec2 size,
                                       const Bounds& bounds) {
    const vec4 k = intrinsics_of(camera, size);
    const bool is_fisheye = camera.projection == Projection::fisheye;
    nlohmann::ordered_json json = {
        {"model", as_utf8(model.string())},
        {"camera_model", is_fisheye ? "OPENCV_FISHEYE" : "OPENCV"},
        {"camera_angle_x", 2 * atanf(camera.half_size.x)},
        {"camera_angle_y", 2 * atanf(camera.half_size.y)},
        {"w", size.x},
        {"h", size.y},
        {"fl_x", k.x},
        {"fl_y", k.y},
        {"cx", k.z + 0.5f},
        {"cy", k.w + 0.5f},
        {"aabb", {{bounds.low.x, bounds.low.y, bounds.low.z}, {bounds.high.x, bounds.high.y, bounds.high.z}}}};
    const std::vector<const char*> names =
        is_fisheye ? std::vector{"k1", "k2", "k3", "k4"} : std::vector{"k1", "k2", "p1", "p2", "k3"};
    for (size_t i = 0; camera.is_distorted && i < names.size(); ++i) json[names[i]] = camera.distortion.coefficients[i];
    return json;
}

class ViewsCommand {
public:
    ViewsCommand(const ViewsRequest& request, Team& team)
        : request_(request),
          team_(team),
          models_(listed_models(request)),
          names_(folder_names(models_)),
          queue_(
              team, [this] { return take_model(); },
              [this](const PictureFiles& done) { ++outcomes_.at(done.picture); }) {
        DeviceChoice choice = request.device;
        if (!choice.has_index) choice.index = team.rank_on_machine();
        device_ = already_open(open_device(choice));
        if (const std::string& why = device_.get().why_not_cuda; !why.empty() && team.rank_on_machine() == 0)
            print_line("no GPU is used, because " + why);
    }

    int run() {
        catch_signals();
        PictureFiles done;
        while (const std::optional<size_t> model = queue_.next(done)) {
            done = {};
            try {
                done.picture = received_signal() == 0 && render_model(*model) ? kRendered : kLeft;
            } catch (const std::exception&) {
                const Error error = current_error_at({models_[*model].string()});
                if (error.fault() == Fault::device) throw;
                print_error(error.location(), fmt::format("{}; {} is skipped", error.cause(), names_[*model].string()));
                done.picture = kFailed;
            }
        }
        if (received_signal() != 0) return 128 + received_signal();
        const size_t rendered = outcomes_[kRendered];
        const size_t failed = outcomes_[kFailed];
        if (team_.rank() == 0)
            print_line(fmt::format("of {}, {} rendered, {} there already and {} failed",
                                   counted(models_.size(), "model"), rendered, models_.size() - rendered - failed,
                                   failed));
        return failed > 0 ? kExitFailure : 0;
    }

private:
    fs::path folder_of(size_t model) const { return request_.folder / names_[model]; }

    // Nothing if there is no such file, and empty if it is not one of these.
    std::optional<std::string> finished_model(size_t model) const {
        const fs::path file = folder_of(model) / kTransforms;
        if (!fs::exists(file)) return std::nullopt;
        const auto json = nlohmann::json::parse(read_text(file), nullptr, false);
        return json.is_object() && json.contains("model") && json["model"].is_string()
                   ? json["model"].get<std::string>()
                   : "";
    }

    std::optional<size_t> take_model() {
        while (next_ < models_.size() && finished_model(next_) == as_utf8(models_[next_].string())) ++next_;
        return next_ < models_.size() && received_signal() == 0 ? std::optional(next_++) : std::nullopt;
    }

    // With one camera, which is the same for all models.
    Scene load(const fs::path& file, Warnings& warnings) const {
        LoadOptions options = request_.load;
        std::erase_if(options.overrides, [](const Entry& entry) { return entry.section == Section::camera; });
        Scene scene = load_scene(file, options, warnings);
        scene.cameras.assign(1, {{"view", {}}});
        scene.render.camera = "view";
        for (const Entry& entry : request_.load.overrides) {
            if (entry.section == Section::camera) apply_override(entry, scene, SceneNames(scene));
        }
        if (!can_be_calibrated(scene.cameras[0])) throw Error("NeRF's cameras are perspective ones or fisheyes");
        return scene;
    }

    std::vector<fs::path> files_of(size_t model, int view) const {
        const fs::path png = folder_of(model) / fmt::format("r_{:03}.png", view);
        if (request_.output.layers.empty()) return {png};
        return {png, fs::path(png).replace_extension(".exr")};
    }

    // Returns false if another process has it, or after a signal.
    bool render_model(size_t model) {
        // So that processes which know nothing of each other share a list too.
        fs::create_directories(request_.folder);
        const FileLock lock(request_.folder / ("." + names_[model].string() + ".lock"));
        const std::optional<std::string> finished = finished_model(model);
        if (lock.is_held_by_another() || finished == as_utf8(models_[model].string())) return false;
        if (finished) throw Error({(folder_of(model) / kTransforms).string()}, "it is there, and is another model's");
        Warnings warnings(print_warning);
        Scene scene = load(models_[model], warnings);
        const Bounds bounds = tight_bounds(scene, place_nodes(scene));
        if (!(bounds.radius() > 0)) throw Error("there is nothing in it to look at");
        FileClaims claims(scene);
        if (!request_.list.empty()) claims.add_input(request_.list, "the list");
        for (int view = 0; view < request_.views; ++view) {
            for (const fs::path& file : files_of(model, view)) claims.add_output(file, "a picture");
        }
        check_writable(folder_of(model) / kTransforms);

        PictureSource source{scene.render, {}, labels_for(scene, request_.output), {}};
        const SamplingPlan plan = plan_of(scene.render);
        Session session(device_, Policy::final);
        nlohmann::ordered_json transforms;
        for (int view = 0; view < request_.views; ++view) {
            SceneCamera& camera = scene.cameras[0];
            camera.target = vec3(0);
            camera.position = view_direction(request_, view);
            frame(camera, bounds, scene.render.size);
            SceneEdits edits;
            edits.items.push_back({Section::camera, 0});
            session.follow(scene, edits,
                           {1.0 * request_.views * scene.render.size.x * scene.render.size.y * scene.render.spp},
                           warnings);
            const Camera packed = session.follower().packed()->camera;
            if (view == 0) transforms = transforms_head(models_[model], packed, scene.render.size, bounds);
            if (view == 0 && wants_metering(scene.render))
                source.settings.exposure = session.meter(scene.render.auto_exposure);
            session.clear();
            session.schedule(plan).run([] { return received_signal() != 0; },
                                       [&](const SamplingProgress&) { queue_.keep_in_touch(); });
            if (received_signal() != 0) return false;
            const FinishedPicture picture = session.finish(source, request_.output, warnings);
            for (const fs::path& file : files_of(model, view)) save_picture(picture, file);
            if (!picture.losses.empty()) throw Error(picture.losses[0]);

            const glm::dmat4 rows = transpose(camera_to_world(packed));
            nlohmann::ordered_json entry = {{"file_path", files_of(model, view)[0].filename().string()}};
            for (int r = 0; r < 4; ++r)
                entry["transform_matrix"].push_back({rows[r].x, rows[r].y, rows[r].z, rows[r].w});
            transforms["frames"].push_back(std::move(entry));
            queue_.keep_in_touch();
        }
        replace_file(folder_of(model) / kTransforms, transforms.dump(2) + "\n");
        print_line(fmt::format("wrote {} to {}", counted(request_.views, "view"), folder_of(model).string()));
        return true;
    }

    const ViewsRequest& request_;
    Team& team_;
    std::vector<fs::path> models_, names_;
    PictureQueue queue_;
    FutureDevice device_;

    // On rank 0.
    size_t next_ = 0;
    std::array<size_t, 3> outcomes_{};
};

}  // namespace

int run_views(const ViewsRequest& request) {
    return run_in_team(request.uses_mpi, request.rank_timeout,
                       [&](Team& team) { return ViewsCommand(request, team).run(); });
}

}  // namespace blitray
