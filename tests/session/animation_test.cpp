// glTF animations against the specification's formulas, and frames against fresh loads.
#include <nlohmann/json.hpp>

#include "scene/hierarchy.h"
#include "session/sequence.h"
#include "session/session.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Animation);

// Five triangles: still, sliding, turning with a camera on it, morphing while it glows, and skinned to the slider.
fs::path write_animated_model(const Scratch& files) {
    using nlohmann::json;
    std::string buffer;
    json views;
    json accessors;
    const auto add = [&](const char* type, size_t width, const std::vector<float>& values) {
        views.push_back({{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", 4 * values.size()}});
        accessors.push_back({{"bufferView", views.size() - 1},
                             {"componentType", 5126},
                             {"count", values.size() / width},
                             {"type", type}});
        buffer.append(reinterpret_cast<const char*>(values.data()), 4 * values.size());
        return accessors.size() - 1;
    };
    const json triangle = {{"POSITION", add("VEC3", 3, {0, 0, 0, 1, 0, 0, 0, 1, 0})}};
    json skinned = {{"POSITION", add("VEC3", 3, {0, -2, 0, 1, -2, 0, 0, -1, 0})}};
    skinned["JOINTS_0"] = add("VEC4", 4, std::vector<float>(12));
    skinned["WEIGHTS_0"] = add("VEC4", 4, {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
    const auto mesh = [](json primitive) { return json{{"primitives", json::array({std::move(primitive)})}}; };
    const size_t times = add("SCALAR", 1, {0, 2});
    const auto channel = [&](json& animation, int node, const char* path, size_t output, const char* interpolation) {
        animation["channels"].push_back(
            {{"sampler", animation["samplers"].size()}, {"target", {{"node", node}, {"path", path}}}});
        animation["samplers"].push_back({{"input", times}, {"output", output}, {"interpolation", interpolation}});
    };
    json first = {{"name", "first"}};
    json second = {{"name", "second"}};
    json third = {{"name", "third"}};
    channel(first, 1, "translation", add("VEC3", 3, {0, 0, 0, 0, 0, 0, 4, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0}),
            "CUBICSPLINE");
    channel(first, 2, "rotation", add("VEC4", 4, {0, 0, 0, 1, 0, 0, -sinf(1), -cosf(1)}), "LINEAR");
    channel(second, 1, "translation", add("VEC3", 3, {0, 7, 0, 0, 9, 0}), "STEP");
    channel(third, 3, "weights", add("SCALAR", 1, {0, 1}), "LINEAR");
    json model = json::parse(R"({"asset": {"version": "2.0"}, "skins": [{"joints": [1]}],
        "materials": [{"emissiveFactor": [1, 1, 1]}], "cameras": [{"type": "perspective", "perspective": {"yfov": 1}}],
        "nodes": [{"name": "still", "mesh": 0, "translation": [-3, -3, -1], "scale": [9, 9, 1]}, )"
                             R"({"name": "slides", "mesh": 1},
                  {"name": "turns", "mesh": 2, "children": [5]}, {"name": "morphs", "mesh": 3, "translation": [-2, 0, 0]},
                  {"name": "skinned", "mesh": 4, "skin": 0}, {"camera": 0, "translation": [0, 0, 6]}]})");
    const json plain = mesh({{"attributes", triangle}});
    const json target = {{"POSITION", add("VEC3", 3, {0, 0, 0, 0, 0, 0, 0, 2, 1})}};
    model["meshes"] = {plain, plain, plain,
                       mesh({{"attributes", triangle}, {"material", 0}, {"targets", json::array({target})}}),
                       mesh({{"attributes", skinned}})};
    model.update({{"animations", {first, second, third}}, {"accessors", accessors}, {"bufferViews", views}});
    model["buffers"] = json::array({{{"uri", "model.bin"}, {"byteLength", buffer.size()}}});
    files.write("model.bin", buffer);
    return files.write("model.gltf", model.dump());
}

vec3 corner_of(const Scene& scene, const std::string& name, size_t corner) {
    const Index node = find_item(scene, Section::node, name).value().index;
    return place_nodes(scene)[node].to_world * glm::dvec4(scene.nodes[node].mesh->positions[corner], 1);
}

TEST(Keyframes, FollowTheSpecification) {
    const Scratch files;
    Warnings warnings;
    Sequence all(write_animated_model(files), {}, {{{0, 9}}, 2, "", 0, false}, warnings);
    fs::remove(files / "model.bin");
    const Scene scene = all.scene_of(1);
    // A quarter of the way: 2 * (3/16 - 2/64), and the tangent's 2 * 4 * (1/64 - 2/16 + 1/4).
    EXPECT_TRUE(near(corner_of(scene, "slides", 0), {1.4375f, 0, 0}, 1e-6f));
    EXPECT_TRUE(near(corner_of(scene, "skinned/skin", 0), {1.4375f, -2, 0}, 1e-6f));
    EXPECT_TRUE(near(corner_of(scene, "turns", 1), {cosf(0.5f), sinf(0.5f), 0}, 1e-6f))
        << "the short way, at an even pace";
    EXPECT_TRUE(near(scene.cameras[0].up, {-sinf(0.5f), cosf(0.5f), 0}, 1e-6f));
    EXPECT_TRUE(near(corner_of(scene, "morphs", 2), {-2, 1.5f, 0.25f}, 1e-6f));
    EXPECT_EQ(corner_of(all.scene_of(9), "slides", 0), vec3(2, 0, 0));

    Sequence one(write_animated_model(files), {}, {{{3, 4}}, 2, "second", 0, false}, warnings);
    EXPECT_EQ(corner_of(one.scene_of(0), "slides", 0), vec3(0, 7, 0));
    EXPECT_EQ(corner_of(one.scene_of(1), "slides", 0), vec3(0, 9, 0));
    EXPECT_THROW(Sequence(files / "model.gltf", {}, {{{0, 1}}, 2, "fourth", 0, false}, warnings), Error);
}

TEST_P(Animation, EachFrameIsAsAFreshLoadAndOnlyWhatMovedIsUploaded) {
    write_animated_model(files);
    const fs::path file = files.write("scene.toml", R"(render = { size = [32, 24], spp = 16 }
camera.position = [0, 1, 9]
environment.color = 0.1
collider = [{ shape = "mesh", file = "model.gltf" }, { shape = "mesh", file = "assets/knot.ply", position = [3, 2, 1] }])");
    Warnings warnings;
    Sequence sequence(file, {}, {{{0, 5}}, 3, "", 0, false}, warnings);
    Session session(already_open(open_device(*parse_device_choice(device().id()))), Policy::final);
    const auto follow = [&](const Scene& scene) {
        session.follow_frame(scene, {}, warnings, [](const BuiltScene&) {});
    };
    follow(sequence.scene_of(0));
    const size_t vertices = session.follower().packed()->vertices.size();
    for (size_t frame = 1; frame < sequence.size(); ++frame) {
        const Scene& scene = sequence.scene_of(frame);
        const size_t uploaded = session.device().uploaded_bytes();
        follow(scene);
        EXPECT_LT(session.device().uploaded_bytes() - uploaded, 2000U);
        EXPECT_EQ(session.follower().packed()->vertices.size(), vertices);
        Renderer& renderer = session.renderer();
        EXPECT_EQ(renderer.view().scene.trees.first_refusable_tag, kRefusableTag);
        add_samples(renderer, {0, 16});
        EXPECT_LT(relative_difference(renderer.picture(), render(device(), scene)), 0.01) << frame;
    }
}

}  // namespace
}  // namespace blitray::testing
