// Error at equal time among 10,000 small emitters: the light tree against sampling by power.
#include <array>
#include <random>

#include <fmt/format.h>

#include "session/scheduler.h"
#include "tests/bench/bench.h"

namespace blitray {
namespace {

constexpr int kEmitters = 10000;

// A square of 100 m with pillars, under lamps of three shapes and many strengths. The camera sees no lamp, since
// the noise on their edges does not depend on how lights are chosen.
Scene lamp_field(glm::ivec2 size) {
    std::mt19937 engine(1);
    const auto random = [&] { return to_unit_float(engine()); };
    Scene scene;
    scene.render.size = size;
    scene.render.bounces = 3;
    scene.cameras.emplace_back().position = vec3(0, 14, 30);
    const auto add = [&](Shape shape, vec3 position) -> Node& {
        Node& node = scene.nodes.emplace_back();
        node.shape = shape;
        node.position = position;
        return node;
    };
    add(Shape::plane, vec3(0));
    for (int i = 0; i < 400; ++i) add(Shape::box, {100 * random() - 50, 1, 100 * random() - 50}).size = vec3(1, 2, 1);
    for (int i = 0; i < 64; ++i)
        scene.materials.emplace_back().emission = {(0.2f + vec3{random(), random(), random()}) *
                                                   exp2f(2 + 4 * random())};
    for (int i = 0; i < kEmitters; ++i) {
        Node& lamp = add(std::array{Shape::sphere, Shape::quad, Shape::disk}.at(i % 3),
                         {100 * random() - 50, 0.5f + 3 * random(), 100 * random() - 50});
        lamp.radius = 0.04f;
        lamp.size = vec3(0.1f);
        lamp.rotate = 360.0f * vec3{random(), random(), random()};
        lamp.material = i % 64;
        lamp.camera_visible = false;
    }
    return scene;
}

// Half the mean squared difference of two independent renders is the mean squared error of each, as both are
// unbiased; so no reference is needed.
double error_after(Device& device, Scene scene, double seconds) {
    std::vector<Picture> pictures;
    SamplingProgress done;
    for (const int seed : {1, 2}) {
        scene.render.seed = seed;
        Warnings ignored;
        Renderer renderer(device, pack_scene(scene, ignored));
        if (seed == 1) {
            done = add_samples(renderer, {0, kMaxSamples}, seconds);
            renderer.clear();
        }
        done = add_samples(renderer, {0, done.samples});
        pictures.push_back(renderer.picture());
    }
    double error = 0;
    double brightness = 0;
    const auto count = static_cast<double>(pictures[0].pixels.size());
    for (size_t i = 0; i < pictures[0].pixels.size(); ++i) {
        error += length_squared(pictures[0].pixels[i].color - pictures[1].pixels[i].color) / (6 * count);
        brightness += average(pictures[0].pixels[i].color) / count;
    }
    fmt::print("{:<6} {:5} samples in {:.2f} s, mean {:.4f}, mean squared error {:.3g}\n",
               scene.render.light_selection == LightSelection::tree ? "tree" : "power", done.samples, done.seconds,
               brightness, error);
    return error;
}

}  // namespace

void bench_many_lights(Device& device) {
    constexpr double kSeconds = 1;
    Scene scene = lamp_field(device.id() != "cpu" ? glm::ivec2(1280, 720) : glm::ivec2(160, 90));
    const double by_tree = error_after(device, scene, kSeconds);
    scene.render.light_selection = LightSelection::power;
    fmt::print("the tree's error is {:.1f} times lower\n", error_after(device, scene, kSeconds) / by_tree);
}

}  // namespace blitray
