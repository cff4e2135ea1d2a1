// Editing a scene file: the text stays the user's, and loads as the scene that was shown.
#include <algorithm>
#include <regex>

#include "edit/additions.h"
#include "edit/navigation.h"
#include "edit/transform_drag.h"
#include "tests/support/random_edits.h"

namespace blitray::testing {
namespace {

std::string bytes_in(const fs::path& file) { return std::string(as_text(read_bytes(file))); }

FieldEdit edit_of(const Scene& scene, Section section, const std::string& name, std::string_view key,
                  FieldValue value) {
    return {find_item(scene, section, name).value(), find_field(fields_in(section), key), std::move(value)};
}

void set(OpenScene& open, Section section, const std::string& name, std::string_view key, const FieldValue& value) {
    open.edit("set", [&](Draft& draft) { draft.set(edit_of(draft.scene(), section, name, key, value)); });
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
}

TEST(Document, ASaveWithNoEditIsByteIdenticalInEveryEncoding) {
    const Scratch files;
    const std::string utf16("\xff\xfe#\0\xe9\0\x3d\xd8\x00\xde\r\0\n\0", 14);
    for (const std::string& bytes :
         {bytes_in(write_edited_scene(files, 0)), bytes_in(write_edited_scene(files, 1)), utf16}) {
        OpenScene open(files.write("scene.toml", bytes), {});
        open.save();
        EXPECT_EQ(bytes_in(files / "scene.toml"), bytes);
        set(open, Section::render, "", "seed", 5);
        open.save();
        EXPECT_EQ(OpenScene(files / "scene.toml", {}).document().scene().render.seed, 5);
        EXPECT_EQ(bytes_in(files / "scene.toml").substr(0, 10), bytes.substr(0, 10));
    }
}

TEST(Document, OneChangedValueIsOneChangedLineAndOtherNumbersStayAsTyped) {
    const Scratch files;
    OpenScene open(write_edited_scene(files, 0), {});
    std::string expected = open.document().text();
    const auto check = [&](const std::string& from, const std::string& to) {
        expected = replaced(expected, from, to);
        EXPECT_EQ(open.document().text(), expected);
    };
    set(open, Section::camera, "camera", "position", vec3(0.1f, 1.5f, 5));
    check("[0, 1.50, 5e0] #", "[0.1, 1.50, 5e0] #");
    set(open, Section::material, "it glows", "emission", ColorInput{{4, 1e-5f, 2}});
    check("  3, 2,", "  1e-05, 2,");
    set(open, Section::material, "floor", "metallic", ScalarInput{0.25f});
    check("  shininess = 20\n", "  shininess = 20\n  metallic = 0.25\n");
    set(open, Section::light, "light", "temperature", 3000.0f);
    check("# note 8", "# note 8\ntemperature = 3000");
    set(open, Section::render, "", "seed", 2147483647);
    set(open, Section::render, "", "seed", 2147483646);
    check("bounces = 3\n", "bounces = 3\nseed = 2147483646\n");
}

TEST(Document, UnknownKeysAndLineEndingsSurvive) {
    const Scratch files;
    OpenScene open(files.write("a.toml", "mine = { a = 1 }\r\n\r\n[render]\r\nfuture = 0x10\r\n"), {});
    set(open, Section::render, "", "spp", 3);
    set(open, Section::fog, "", "radius", 2.0f);
    EXPECT_EQ(open.document().text(),
              "mine = { a = 1 }\r\n\r\n[render]\r\nfuture = 0x10\r\nspp = 3\r\n\r\n[fog]\r\nradius = 2\r\n");
}

TEST(Document, RandomEditsSaveWithEveryCommentAndUndoToTheFirstByte) {
    for (uint32_t seed = 0; seed < 18 && !HasFailure(); ++seed) {
        Scratch files;
        const fs::path file = write_edited_scene(files, static_cast<int>(seed % 3));
        const std::string original = bytes_in(file);
        OpenScene open(file, {});
        const std::vector<std::string> first = describe(open.document().scene());
        RandomEdits edits(open, seed);
        for (int step = 0; step < 80 && !HasFailure(); ++step) {
            SCOPED_TRACE(fmt::format("seed {}, step {}, from:\n{}", seed, step, open.document().text()));
            edits.next();
        }
        open.save();
        const std::vector<std::string> last = describe(open.document().scene());
        EXPECT_EQ(describe(files.load(file)), last);
        for (const std::string& warning : files.warnings)
            EXPECT_TRUE(
                std::regex_search(warning, std::regex("no light reaches|has no effect|nothing uses|nothing lies")))
                << warning;
        for (int note = 1; note <= 8; ++note) EXPECT_TRUE(contains(bytes_in(file), fmt::format("# note {}", note)));

        while (!open.document().undo_label().empty()) open.document().undo();
        open.save();
        EXPECT_EQ(bytes_in(file), original);
        EXPECT_EQ(describe(open.document().scene()), first);
        while (!open.document().redo_label().empty()) open.document().redo();
        EXPECT_EQ(describe(open.document().scene()), last);
    }
}

TEST(Document, AnEditThatDoesNotLoadChangesNothing) {
    const Scratch files;
    OpenScene open(write_edited_scene(files, 0), {});
    const Scene& scene = open.document().scene();
    EXPECT_THROW(set(open, Section::node, "sphere_2", "parent", find_item(scene, Section::node, "left")->index), Error);
    EXPECT_THROW(set(open, Section::node, "sphere", "radius", -1.0f), Error);
    EXPECT_THROW(open.edit("", [&](Draft& d) { d.rename({Section::material, 0}, "floor"); }), Error);
    EXPECT_FALSE(open.is_modified());
    EXPECT_EQ(open.document().undo_label(), "");
}

TEST(Document, AKeyOfTheWrongTypeIsRefused) {
    OpenScene open(SceneText{"[[collider]]\nshape = 'box'\nkeyframes = [{ frame = 0, rotate = [0, 0, 0] }]\n"});
    EXPECT_THROW(set(open, Section::node, "box", "rotate", 1.0f), std::logic_error);
    EXPECT_FALSE(open.is_modified());
}

TEST(Document, TheStudioDoesNotGoWhenALightComes) {
    OpenScene open(SceneText{"[[collider]]\nshape = 'box'\n"});
    open.edit("", [](Draft& draft) { add_light(draft, LightType::point, vec3(1), 1); });
    EXPECT_EQ(open.document().scene().environment.type, EnvironmentType::studio);
}

TEST(Document, EditsToAnImportedSceneAreSavedBesideItAsToml) {
    Scratch files;
    for (const char* seed : {"gltf/model.gltf", "pbrt/scene.pbrt", "xml/scene.xml"}) {
        const std::string original = bytes_in(fs::path("tests/fuzz/seeds") / seed);
        const fs::path source = files.write(seed, original);
        OpenScene open(source, {{}, {parse_override("render.spp=7", "--spp")}});
        EXPECT_FALSE(open.is_modified());
        EXPECT_EQ(describe(open.document().scene()), describe(files.load(source, {"render.spp=7"})));
        open.edit("", [](Draft& draft) {
            draft.rename({Section::material, 0}, "mine");
            const Field* coat_ior = find_field(fields_of<SceneMaterial>(), "coat_ior");
            EXPECT_THROW(draft.set({{Section::material, 0}, coat_ior, 1.25f}), std::logic_error);
            draft.set({{Section::material, 0}, coat_ior, ScalarInput{1.25f}});
            draft.remove({Section::node, static_cast<Index>(draft.scene().nodes.size()) - 1});
        });
        EXPECT_THROW(open.save(), Error);
        open.save_as(files / "kept.toml");
        const Scene saved = files.load(files / "kept.toml");
        EXPECT_EQ(describe(saved), describe(open.document().scene()));
        EXPECT_EQ(saved.materials[0].name, "mine");
        EXPECT_EQ(saved.materials[0].coat_ior.factor, 1.25f);
        EXPECT_EQ(saved.render.spp, 7);
        EXPECT_LT(saved.nodes.size(), files.load(source).nodes.size());
        EXPECT_EQ(bytes_in(source), original);
    }
}

TEST(Document, ImportedItemsAreRenamedRemovedAndCopiedByHand) {
    Scratch files;
    write_edited_scene(files, 2);
    const std::string start = "import.file = 'pair.obj'\n";
    const Scene scene = files.scene(start + R"(material.red = { rename = "paint", coat = 1 }
node.fin.remove = true
node.twin = { copy = "fin", position = [1, 0, 0], material = "paint" })");
    ASSERT_EQ(scene.nodes.size(), 2U);
    EXPECT_EQ(scene.materials[scene.nodes[0].imported_material].name, "paint");
    EXPECT_EQ(scene.nodes[1].mesh->triangles.size(), 1U);
    EXPECT_EQ(scene.materials[scene.nodes[1].material].coat.factor, 1);
    EXPECT_TRUE(files.warnings.empty());
    const std::pair<const char*, const char*> slips[] = {
        {"node.a.copy = 'wnig'", "no node is named 'wnig'; did you mean 'wing'?"},
        {"node.fin.copy = 'wing'", "'copy' is for the table of a new item"},
        {"node.a.rename = 'b'", "'rename' is for an imported item"},
        {"node.fin.rename = 'wing'", "the name 'wing' is already used"},
        {"collider.fin.shape = 'box'", "an imported node is named 'fin'"}};
    for (const auto& [line, message] : slips) {
        EXPECT_TRUE(contains(files.error_of("slip.toml", start + line), "slip.toml:2:"));
        EXPECT_TRUE(contains(files.error_of("slip.toml", start + line), message));
    }
    EXPECT_TRUE(contains(files.error_of("self.toml", "import.file = 'self.toml'"), "not another scene file"));
}

TEST(Document, AFlagHoldsUnsavedUntilItsKeyIsEdited) {
    const Scratch files;
    OpenScene open(write_edited_scene(files, 0),
                   {{}, {parse_override("render.spp=7", "--spp"), parse_override("node.left.scale=2", "--set")}});
    open.edit("", [](Draft& draft) { draft.remove(find_item(draft.scene(), Section::node, "left").value()); });
    EXPECT_EQ(open.document().scene().render.spp, 7);
    EXPECT_TRUE(contains(open.document().text(), "spp = 8"));
    set(open, Section::render, "", "spp", 9);
    EXPECT_EQ(open.document().scene().render.spp, 9);
}

TEST(Document, SaveAsRebasesPathsInTheNewFileOnlyAndInTheHistory) {
    Scratch files;
    const fs::path file = write_edited_scene(files, 0);
    const std::string original = bytes_in(file);
    OpenScene open(file, {});
    const std::vector<std::string> first = describe(open.document().scene());
    open.edit("remove", [](Draft& draft) { draft.remove(find_item(draft.scene(), Section::node, "left").value()); });
    fs::create_directories(files / "a/b");
    open.save_as(files / "a/b/moved.toml");
    EXPECT_TRUE(contains(bytes_in(files / "a/b/moved.toml"), "\"../../pair.obj\""));
    EXPECT_EQ(bytes_in(file), original);
    open.document().undo();
    open.save();
    EXPECT_EQ(describe(files.load(files / "a/b/moved.toml")), first);
}

TEST(Document, NoticesChangesOnDiskOnceTheyHaveSettled) {
    using Change = OpenScene::Change;
    const Scratch files;
    const fs::path file = write_edited_scene(files, 0);
    OpenScene open(file, {});
    const auto settled = [&] {
        return open.poll() == Change::none ? open.poll() : throw Error("told before it had settled");
    };
    EXPECT_EQ(settled(), Change::none);
    set(open, Section::render, "", "spp", 9);
    open.save();
    settled();
    EXPECT_FALSE(open.differs_on_disk()) << "its own save";

    const std::string good = bytes_in(file);
    fs::remove(file);
    EXPECT_EQ(settled(), Change::none) << "halfway through a save by renaming";
    files.write("edited.toml", replaced(good, "spp = 9", "spp = nine"));
    EXPECT_EQ(settled(), Change::file);
    EXPECT_TRUE(open.differs_on_disk());
    try {
        open.reload_file();
        ADD_FAILURE();
    } catch (const Error& error) {
        EXPECT_EQ(error.location().line, 5);
    }
    EXPECT_EQ(open.document().scene().render.spp, 9);

    const auto mesh_of = [&](const char* name) {
        return open.document().scene().nodes[find_item(open.document().scene(), Section::node, name)->index].mesh;
    };
    const auto wing = mesh_of("left/wing");
    const auto knot = mesh_of("knot/knot");
    files.write("pair.mtl", "newmtl red\nKd 0 1 0\nnewmtl tiled\n");
    EXPECT_EQ(settled(), Change::assets);
    open.document().reload();
    EXPECT_EQ(open.document().scene().materials[0].color.factor, vec3(0, 1, 0));
    EXPECT_NE(mesh_of("left/wing"), wing);
    EXPECT_EQ(mesh_of("knot/knot"), knot) << "what has not changed is not read again";
}

TEST(TransformDrag, MovesTurnsAndScalesInWorldSpaceUnderAnyParent) {
    Random random(3);
    for (int trial = 0; trial < 50; ++trial) {
        Scene scene;
        scene.nodes.resize(2);
        scene.nodes[1].parent = 0;
        for (Node& node : scene.nodes) {
            node.position = random.in_cube();
            node.rotate = 180.0f * random.in_cube();
            node.scale = vec3(0.5f + random.number());
        }
        scene.nodes[0].scale.x *= trial % 2 == 0 ? 1 : -1;
        const Bounds far{vec3(4), vec3(5)};
        const TransformDrag drag(scene, place_nodes(scene), {Section::node, 1}, far);
        EXPECT_EQ(drag.pivot(), vec3(4.5f));
        const glm::dmat4 before = place_nodes(scene)[1].to_world;
        const auto carried = [&](const std::vector<FieldEdit>& edits, vec3 point) {
            Scene after = scene;
            for (const FieldEdit& edit : edits) put_field(after, edit);
            return vec3(place_nodes(after)[1].to_world * glm::inverse(before) * glm::dvec4(point, 1));
        };
        EXPECT_TRUE(near(carried(drag.moved({1, 2, 3}, 1e-4f), vec3(4)), {5, 6, 7}, 1e-3f));
        EXPECT_TRUE(near(carried(drag.turned({0, 1, 0}, 90, 1e-4f), {5.5f, 4, 4.5f}), {4.5f, 4, 3.5f}, 1e-3f));
        EXPECT_TRUE(near(carried(drag.scaled(vec3(2), 1e-4f), vec3(5)), vec3(5.5f), 1e-3f));
    }
}

TEST(TransformDrag, WritesNumbersThatAPersonWould) {
    Scene scene;
    scene.nodes.emplace_back().position = {1.2f, 0.123456789f, 0};
    const TransformDrag drag(scene, place_nodes(scene), {Section::node, 0}, {});
    EXPECT_EQ(std::get<vec3>(drag.moved({0.3512f, 0, 0}, 0.02f)[0].value), vec3(1.55f, 0.123456789f, 0));
    EXPECT_EQ(std::get<vec3>(drag.turned({0, 1, 0}, 135, 0.01f)[0].value), vec3(0, 135, 0));
}

TEST(Navigation, OrbitsAboutTheVerticalOfAZUpSceneAndFramesABox) {
    SceneCamera view;
    view.position = {0, -4, 3};
    view.target = vec3(0);
    view.up = {0, 0.6f, 0.8f};
    orbit(view, {kPi / 2, 0});
    EXPECT_TRUE(near(view.position, {-4, 0, 3}, 1e-5f));
    orbit(view, {0, 10});
    EXPECT_LT(view.position.x, 0) << "it stops short of the pole";

    const Bounds box{{9, 9, 9}, {11, 12, 13}};
    frame(view, box, {100, 200});
    const Camera camera = pack_camera(view, {100, 200});
    for (int i = 0; i < 8; ++i) {
        const vec3 seen = camera.frame.to_local(box.corner(i) - camera.position);
        EXPECT_LE(fabsf(seen.x), -seen.z * camera.half_size.x);
    }
}

}  // namespace
}  // namespace blitray::testing
