#include "tests/support/random_edits.h"

#include <algorithm>

#include "edit/additions.h"
#include "formats/ply.h"
#include "scene/hierarchy.h"

namespace blitray::testing {
namespace {

constexpr const char* kModel = R"(mtllib pair.mtl
v 0 0 0
v 0.5 0 0
v 0 0.5 0
v 0 0 0.5
vt 0 0
vt 1 0
vt 0 1
o wing
usemtl red
f 1/1 2/2 3/3
f 1/1 3/2 4/3
o fin
usemtl tiled
f 2/1 3/2 4/3
)";

constexpr const char* kHeaders = R"(# note 1
version = 1
[render]   # note 2
size = [24, 16]
spp = 8
bounces = 3

[camera]
position = [0, 1.50, 5e0] # note 3

[texture.oak]
file = 'assets/grid.png'
[material.floor]
  color = "oak" # note 4
  shininess = 20
[material."it glows"]
emission = [
  4, # note 5
  3, 2,
]
[material.cut.alpha]
factor = 0.5

[[collider]] # note 6
shape = "plane"
material = "floor"
[[collider]]
shape = "sphere"
radius = 0.3
position = [1, 1, 0]
material = "it glows"
[[collider]]
shape = "sphere"
# note 7
radius = 0.4
[[collider]]
name = "left"
shape = "mesh"
file = "pair.obj"
parent = "sphere_2"
[[collider]]
shape = "mesh"
file = "knot.ply"
material = "cut"
scale = 0.5
position = [-1, 1, 0]
[[collider]]
shape = "mesh"
file = "pair.obj"
position = [0, 1, 1]
[light]
intensity = 5 # note 8)";

constexpr const char* kInline =
    "\xef\xbb\xbf# note 1\r\n"
    "render = { size = [24, 16], spp = 8, bounces = 3 } # note 2\r\n"
    "camera.position = [0, 1.5, 5] # note 3\r\n"
    "environment.color = 0.5\r\n"
    "texture = { oak = { file = \"assets/grid.png\" }, bare = {pattern='checker'} } # note 4\r\n"
    "material.floor.color.texture = 'oak'\r\n"
    "material.plain = {}\r\n"
    "collider = [ # note 5\r\n"
    "  { shape = 'plane', material = 'floor' }, # note 6\r\n"
    "  { shape = 'box', position = [1, # note 7\r\n 1, 0] },\r\n"
    "  { shape = 'mesh', file = 'pair.obj', parent = 'box' }\r\n"
    "]\r\n"
    "light = { position = [1, 3, 1] } # note 8\r\n";

constexpr const char* kImporting = R"(# note 1
[import] # note 2
file = "pair.obj" # note 3
# note 4
[render] # note 5
size = [24, 16] # note 6
spp = 8 # note 7
bounces = 3
# note 8
)";

// Unnamed colliders are renumbered as others come and go, and the loader's own camera follows the objects.
std::vector<std::string> without_names(const Scene& scene) {
    Scene plain = scene;
    for (Node& node : plain.nodes) node.name = "";
    std::erase_if(plain.cameras, [](const SceneCamera& c) { return c.table == nullptr && c.imported_as.empty(); });
    return describe(plain);
}

}  // namespace

std::vector<std::string> describe(const Scene& scene) {
    std::vector<std::string> lines;
    for_each_item(scene, [&](Item item) {
        std::string line = section_name(item.section) + " " + (is_single(item.section) ? "" : named(scene, item).name);
        for (const Field& field : fields_of(scene, item)) {
            if (!field.storage) continue;
            FieldValue value = get_field(scene, item, field);
            if (auto* file = std::get_if<fs::path>(&value)) *file = file->empty() ? *file : fs::weakly_canonical(*file);
            line += fmt::format(" {}={}", field.key, value_text(field, value, scene));
        }
        const Node* node = item.section == Section::node ? &scene.nodes[item.index] : nullptr;
        if (node != nullptr && node->mesh != nullptr)
            line += fmt::format(" triangles={}", node->mesh->triangles.size());
        if (node != nullptr && node->imported_material != kNone)
            line += " wears " + scene.materials[node->imported_material].name;
        lines.push_back(std::move(line));
    });
    std::ranges::sort(lines);
    return lines;
}

fs::path write_edited_scene(const Scratch& files, int style) {
    files.write("pair.obj", kModel);
    files.write("knot.ply", encode_ply(sphere_mesh(3)));
    files.write("pair.mtl", "newmtl red\nKd 0.8 0.1 0.1\nnewmtl tiled\nmap_Kd assets/lattice.png\n");
    return files.write("edited.toml", style == 0 ? kHeaders : (style == 1 ? kInline : kImporting));
}

Item RandomEdits::any_item() {
    std::vector<Item> items;
    for_each_item(scene(), [&](Item item) { items.insert(items.end(), item.section == Section::node ? 2 : 1, item); });
    return items[random_.bits() % items.size()];
}

std::optional<FieldEdit> RandomEdits::any_change(Item item) {
    const FieldTable& fields = fields_in(item.section);
    const Field& field = fields[random_.bits() % fields.size()];
    if (!field.storage || field.implies || item.section == Section::render || item.section == Section::fog ||
        field.heading == "Mix" || field.key == "second" || field.key == "profile" ||
        !is_relevant(scene(), item, field.key))
        return std::nullopt;
    const auto number = [&] {
        return clamp(0.1f + random_.number(), static_cast<float>(field.range.low),
                     static_cast<float>(field.range.high));
    };
    const auto index_in = [&](Section section) {
        return static_cast<Index>(random_.bits() % (count_in(scene(), section) + 1)) - 1;
    };
    FieldValue value = get_field(scene(), item, field);
    switch (field.kind) {
        case FieldKind::flag: value = !std::get<bool>(value); break;
        case FieldKind::number: value = number() + (field.key == "far_clip" ? 2.0f : 0.0f); break;
        case FieldKind::pair: value = vec2{number(), number()}; break;
        case FieldKind::vector:
        case FieldKind::triple:
        case FieldKind::extent:
        case FieldKind::color: std::get<vec3>(value)[static_cast<int>(random_.bits() % 3)] = number(); break;
        case FieldKind::color_input:
            value = ColorInput{vec3{number(), number(), number()}, index_in(Section::texture)};
            break;
        case FieldKind::scalar_input: {
            const Index texture = index_in(Section::texture);
            value = ScalarInput{number(), texture, texture == kNone ? Channel::by_use : Channel::green};
            break;
        }
        case FieldKind::texture: value = index_in(Section::texture); break;
        case FieldKind::material: value = index_in(Section::material); break;
        case FieldKind::node:
            value = index_in(Section::node);
            if (with_descendants(scene(), {item}).contains({Section::node, std::get<int>(value)})) return std::nullopt;
            break;
        default: return std::nullopt;
    }
    return FieldEdit{item, &field, value};
}

std::string RandomEdits::change_field(Item item) {
    std::optional<FieldEdit> edit;
    while (!(edit = any_change(item))) item = any_item();
    Scene expected = scene();
    put_field(expected, *edit);
    if (item.section == Section::camera) expected.cameras[item.index].table = std::make_shared<KeyPath>();
    std::string label = fmt::format("set {}.{}", section_name(item.section), edit->field->key);
    open_.edit(label, [&](Draft& draft) { draft.set(*edit); });
    // The camera that the loader adds is written down if it would move.
    expected.cameras[0].table = scene().cameras[0].table;
    EXPECT_EQ(without_names(scene()), without_names(expected)) << label;
    return label;
}

std::string RandomEdits::rename(Item item) {
    const std::string name = (random_.bits() % 2 == 0 ? "name" : "n.\"a\" #é ") + std::to_string(++names_);
    Scene expected = scene();
    named(expected, item).name = name;
    if (item.section == Section::camera) expected.cameras[item.index].table = std::make_shared<KeyPath>();
    std::string label = "rename " + named(scene(), item).name;
    open_.edit(label, [&](Draft& draft) { draft.rename(item, name); });
    EXPECT_TRUE(find_item(scene(), item.section, name)) << label;
    EXPECT_EQ(without_names(scene()), without_names(expected)) << label;
    return label;
}

std::string RandomEdits::remove(Item item) {
    const std::string name = named(scene(), item).name;
    const bool is_model = item.section == Section::node && !scene().nodes[item.index].file.empty();
    Scene expected = scene();
    const std::set<Item> gone = with_descendants(scene(), {item});
    const bool takes_imports = is_model || std::ranges::any_of(gone, [&](Item i) {
                                   return i.section == Section::node && !scene().nodes[i.index].file.empty();
                               });
    erase_items(expected, gone);
    try {
        open_.edit("remove", [&](Draft& draft) { draft.remove(item); });
    } catch (const Error& error) {
        EXPECT_TRUE(contains(error.cause(), "is a copy from this model"));
        return "nothing";
    }
    if (takes_imports) {
        EXPECT_LE(scene().nodes.size(), expected.nodes.size()) << name;
    } else {
        EXPECT_EQ(without_names(scene()), without_names(expected)) << "remove " << name;
    }
    return "remove " + name;
}

std::string RandomEdits::duplicate(Item item) {
    const Scene before = scene();
    std::string name;
    open_.edit("duplicate", [&](Draft& draft) { name = draft.duplicate(item); });
    Scene after = scene();
    const Item copy = find_item(after, item.section, name).value();
    for (const Field& field : fields_in(item.section)) {
        if (!field.storage || field.key == "parent") continue;
        EXPECT_EQ(value_text(field, get_field(after, copy, field), after),
                  value_text(field, get_field(before, item, field), before))
            << name << " " << field.key;
    }
    if (item.section != Section::camera) {
        erase_items(after, with_descendants(after, {copy}));
        EXPECT_LE(without_names(before).size(), without_names(after).size()) << name;
    }
    if (item.section == Section::node) copy_ = copy;
    return "duplicate " + named(before, item).name;
}

void RandomEdits::move_copy_aside() {
    const std::optional<Item> copy = std::exchange(copy_, std::nullopt);
    if (!copy) return;
    const vec3 place = scene().nodes[copy->index].position + 0.1f * random_.direction();
    open_.edit("move", [&](Draft& draft) {
        draft.set({*copy, find_field(fields_in(Section::node), "position"), place});
    });
}

std::string RandomEdits::add() {
    const uint32_t kind = random_.bits() % 5;
    const vec3 at = random_.in_cube() + vec3(0, 1, 0);
    std::string name;
    open_.edit("add", [&](Draft& draft) {
        if (kind == 0) name = add_shape(draft, Shape::cylinder, at, 0.5f);
        if (kind == 1) name = add_light(draft, LightType::spot, at, 1);
        if (kind == 2) name = add_material(draft, kNone);
        if (kind == 3) name = add_pattern(draft, Pattern::noise);
        if (kind == 4) name = add_model(draft, open_.source().parent_path() / "pair.obj");
    });
    constexpr Section kSections[] = {Section::node, Section::light, Section::material, Section::texture, Section::node};
    EXPECT_TRUE(find_item(scene(), kSections[kind], name)) << name;
    if (kind == 4) copy_ = find_item(scene(), Section::node, name);
    return "add " + name;
}

std::string RandomEdits::next() {
    const Item item = any_item();
    const uint32_t kind = random_.bits() % 16;
    const bool is_crowded =
        scene().nodes.size() + scene().materials.size() + scene().textures.size() + scene().lights.size() > 40;
    if (kind < 10 || is_single(item.section)) return change_field(item);
    if (kind < 12) return rename(item);
    if (item.section == Section::camera) return change_field(item);
    if (kind == 12 || is_crowded) return remove(item);
    return kind == 13 ? add() : duplicate(item);
}

}  // namespace blitray::testing
