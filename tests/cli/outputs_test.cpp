// No output replaces an input or another output, and names stay whole.
#include <map>

#include "formats/convert.h"
#include "formats/images/image_file.h"
#include "formats/open_scene.h"
#include "tests/api/c_api.h"
#include "tests/support/cli.h"

namespace blitray::testing {
namespace {

// Every kind of file that a scene can name, whether it is read or not.
const std::vector<std::string> kInputs = {"all.toml",  "crate.obj", "crate.mtl", "crate.png", "ambient.png",
                                          "sky.pfm",   "spare.png", "Cased.png", "box.gltf",  "box.bin",
                                          "other.png", "room.pbrt", "part.pbrt", "mesh.ply",  "second.pfm",
                                          "hall.xml",  "wing.xml",  "wing.png",  "colour.spd"};

class Outputs : public Cli {
protected:
    void SetUp() override {
        Cli::SetUp();
        files.write("crate.obj", "mtllib crate.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
        files.write("crate.mtl",
                    "newmtl wood\nmap_Kd crate.png\nmap_Ka -s 2 2 ambient.png\nmap_Ks textures\\cased.PNG");
        for (const char* name : {"crate.png", "ambient.png", "spare.png", "Cased.png", "other.png", "wing.png"})
            files.write_image(name, plain({1, 0, 0, 1}));
        for (const char* name : {"sky.pfm", "second.pfm"}) files.write_image(name, Image(2, 2, kTexelsRgba32f));
        files.write("box.bin", "unread");
        files.write(
            "box.gltf",
            R"({"asset": {"version": "2.0"}, "buffers": [{"uri": "box.bin"}], "images": [{"uri": "other.png"}]})");
        fs::copy_file("assets/knot.ply", files / "mesh.ply");
        files.write("room.pbrt",
                    "WorldBegin LightSource \"infinite\" Include \"part.pbrt\"\n"
                    "LightSource \"infinite\" \"string filename\" \"second.pfm\"");
        files.write("part.pbrt", R"(Shape "plymesh" "string filename" "mesh.ply")");
        files.write("hall.xml", R"(<scene version="3.0.0"><include filename="wing.xml"/></scene>)");
        files.write("wing.xml",
                    R"(<scene version="3.0.0"><texture type="bitmap"><string name="filename" value="wing.png"/>
            </texture><bsdf type="diffuse"><spectrum name="reflectance" filename="colour.spd"/></bsdf></scene>)");
        files.write("colour.spd", "400 1\n700 1\n");
        std::string text =
            "render = { size = [4, 4], spp = 1 }\nenvironment.file = 'sky.pfm'\ntexture.spare.file = 'spare.png'\n";
        for (const char* model : {"crate.obj", "box.gltf", "room.pbrt", "hall.xml"})
            text += fmt::format("[[collider]]\nshape = 'mesh'\nfile = '{}'\n", model);
        files.write("all.toml", text);
    }

    static Image plain(vec4 color) {
        Image image(1, 1, kTexelsRgba8);
        image.set(0, color);
        return image;
    }

    std::map<fs::path, Bytes> all_files() const {
        std::map<fs::path, Bytes> contents;
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(files / "")) {
            const std::string name = entry.path().filename();
            if (entry.is_regular_file() && name != ".out" && name != ".err") contents[entry] = read_bytes(entry);
        }
        return contents;
    }

    void expect_unchanged(const std::map<fs::path, Bytes>& before) const {
        for (const auto& [file, bytes] : before) EXPECT_TRUE(fs::exists(file) && read_bytes(file) == bytes) << file;
    }

    // Before any work, and without leaving anything behind.
    void expect_harmless_refusal(const std::string& command) {
        const std::map<fs::path, Bytes> before = all_files();
        EXPECT_EQ(run(command), 1) << command;
        EXPECT_FALSE(contains(err, "rendering")) << command;
        EXPECT_TRUE(all_files() == before) << command;
    }

    // Another name for the file, with this ending.
    std::string link_to(const std::string& file, const std::string& ending, bool is_hard = false) {
        std::string name = fmt::format("link{}{}", ++links_, ending);
        is_hard ? fs::create_hard_link(files / file, files / name) : fs::create_symlink(file, files / name);
        return name;
    }

private:
    int links_ = 0;
};

TEST_F(Outputs, EachKindAimedAtEachInputIsRefused) {
    succeed("blitray render all.toml -o fine.png --stats fine.json --checkpoint fine.ckpt");
    for (const std::string& input : kInputs) {
        for (const bool is_hard : {false, true}) {
            expect_harmless_refusal("blitray render all.toml --device cpu -o " + link_to(input, ".exr", is_hard));
            EXPECT_TRUE(contains(err, input + "' is a file that the scene reads"));
        }
        expect_harmless_refusal("blitray render all.toml --device cpu --stats " + input);
        expect_harmless_refusal("blitray render all.toml --device cpu --checkpoint " + input);
        expect_harmless_refusal("blitray convert all.toml -o " + link_to(input, ".toml"));
    }
}

TEST_F(Outputs, NoSpellingOfAPathGetsPast) {
    succeed("mkdir -p a/b && ln -s a/b deep && ln -s . here && ln -s crate.png f_2.png");
    for (const char* flags : {"-o ./crate.png", "-o $PWD/crate.png", "-o a/../crate.png", "-o deep/../../crate.png",
                              "-o new/../here/crate.png", "--turntable 3 -o f_#.png", "--env none -o sky.pfm",
                              "--set texture.spare.file=other.png -o spare.png", "--stats /dev/fd/3 3>>crate.obj"})
        expect_harmless_refusal(fmt::format("blitray render all.toml --device cpu {}", flags));
}

TEST_F(Outputs, EachKindAimedAtEachOtherIsRefused) {
    const std::vector<std::string> kinds = {"-o", "--stats", "--checkpoint"};
    succeed("ln -s new/k.exr dangling.exr");
    for (const std::string& first : kinds) {
        for (const std::string& second : kinds) {
            if (first == second && first != "-o") continue;
            for (const char* other : {"new/k.exr", "dangling.exr", "new/k.exr/inside.exr"})
                expect_harmless_refusal(
                    fmt::format("blitray render grey.toml --device cpu {} new/k.exr {} {}", first, second, other));
        }
    }
    expect_harmless_refusal("blitray render grey.toml --device cpu --turntable 3 -o f_#.png --stats f_2.png");
    succeed("blitray render grey.toml --samples 0:1 -o a.exr && blitray render grey.toml --samples 1:2 -o b.exr");
    expect_harmless_refusal("blitray merge a.exr b.exr -o ./b.exr");
    expect_harmless_refusal("blitray merge a.exr b.exr -o c.png -o c.png");
    succeed("ln -s /dev/null null.png && blitray render grey.toml -o null.png --stats /dev/null");
}

TEST_F(Outputs, ADefaultNameThatCollidesGivesWayAndSaysSo) {
    files.write("crate_render.png", "somebody's work");
    const std::map<fs::path, Bytes> before = all_files();
    for (int times = 0; times < 2; ++times) {
        succeed("blitray render crate.obj --size 4x2 --spp 1");
        EXPECT_TRUE(
            contains(err, "'crate.png' is a file that the scene reads, so the picture is named 'crate_render_2.png'"));
    }
    EXPECT_EQ(read_image(files / "crate_render_2.png").width, 4U);
    succeed("ln -s crate.mtl all_cameras.json && blitray render all.toml --camera all");
    EXPECT_TRUE(contains(err, "so the list of cameras is named 'all_cameras_2.json'"));
    succeed("blitray render grey.toml --camera all --stats grey_cameras.json");
    EXPECT_TRUE(json("grey_cameras.json").contains("rays") && json("grey_cameras_2.json").contains("pictures"));
    EXPECT_EQ(run("ln -s crate.png x.partial.png; : >log; blitray render all.toml --spp 16000000 --skip-existing -o "
                  "x.png 2>log & "
                  "until grep -q rendering log; do sleep 0.01; done; kill $!; wait $!"),
              143);
    EXPECT_TRUE(fs::exists(files / "x.partial_2.png"));
    expect_unchanged(before);
}

TEST_F(Outputs, MissingFoldersAreMadeAndLinksWrittenThrough) {
    succeed(
        "blitray render grey.toml --frames 0:1 --camera all -o 'a/{camera}/f_#.png' --stats b/s.json --checkpoint c/k");
    for (const char* name : {"a/camera/f_1.png", "b/s.json", "c/k_camera_0001"})
        EXPECT_TRUE(fs::exists(files / name)) << name;
    succeed("mkdir target && ln -s target/new.png dangling.png && blitray render grey.toml -o dangling.png");
    EXPECT_TRUE(fs::is_symlink(files / "dangling.png") && fs::exists(files / "target/new.png"));
    succeed("blitray convert crate.obj -o d/e/out.toml && blitray check d/e/out.toml");
    succeed("echo earlier >log; blitray render grey.toml --stats /dev/stdout >>log");
    EXPECT_TRUE(read_text(files / "log").starts_with("earlier\n{"));
}

TEST_F(Outputs, TwoRendersCannotShareACheckpoint) {
    succeed(
        "ln -s c other; : >log; blitray render grey.toml --spp 16000000 --size 99x99 --checkpoint c 2>log & "
        "until grep -q rendering log; do sleep 0.01; done; "
        "blitray render grey.toml --seed 1 --checkpoint other; status=$?; kill $!; wait; test $status = 1");
    EXPECT_TRUE(contains(err, "other: error: another render is using this checkpoint"));
    succeed("blitray render grey.toml --spp 1 --size 99x99 --checkpoint c && ! ls -A | grep lock");
}

TEST_F(Outputs, ConvertingReplacesNoSourceAndNothingMadeByHand) {
    files.write_image("out_files/wood.png", plain({1, 0, 0, 1}));
    files.write_image("new.png", plain({0, 0, 1, 1}));
    files.write("edited.toml",
                "texture = { Wood.file = 'new.png', wood.file = 'out_files/wood.png' }\n"
                "material = { blue.color = 'Wood', red.color = 'wood' }");
    files.write("crate.toml", "[import]\nfile = 'crate.obj'\n");
    const std::map<fs::path, Bytes> before = all_files();
    succeed("blitray convert edited.toml -o out.toml");
    expect_unchanged(before);
    const Scene scene = files.load(files / "out.toml");
    EXPECT_EQ(scene.textures[scene.materials[0].color.texture].image->get(0), vec4(0, 0, 1, 1));
    EXPECT_EQ(scene.textures[scene.materials[1].color.texture].image->get(0), vec4(1, 0, 0, 1));

    expect_harmless_refusal("blitray convert crate.obj -o crate.toml");
    EXPECT_TRUE(contains(err, "a file that 'convert' did not write"));
    succeed("echo '# my note' >>out.toml");
    expect_harmless_refusal("blitray convert edited.toml -o out.toml");
}

TEST_F(Outputs, ConvertingAgainReplacesItsOwnFilesButNotOnesChangedSince) {
    succeed("blitray convert crate.obj -o out.toml && cp -r out_files first");
    succeed(
        "echo 'f 3/1 2/1 1/1' >>crate.obj; echo painted >out_files/wood_map_kd.png; touch -d '+1 min' "
        "out_files/wood_map_kd.png");
    succeed("blitray convert crate.obj -o out.toml && blitray check out.toml");
    EXPECT_TRUE(contains(out, "2 triangles"));
    EXPECT_FALSE(same("first/crate.ply", "out_files/crate.ply"));
    EXPECT_EQ(read_text(files / "out_files/wood_map_kd.png"), "painted\n");
}

TEST_F(Outputs, ConvertingWritesNothingIfASourceHasGone) {
    const Scene scene = files.load(files / "all.toml");
    fs::remove(files / "sky.pfm");
    EXPECT_THROW(convert_scene(scene, files / "out.toml"), Error);
    EXPECT_FALSE(fs::exists(files / "out_files"));
}

TEST_F(Outputs, TheLibraryAndTheViewerSpareInputsToo) {
    files.write_image("later.png", plain(vec4(1)));
    const std::map<fs::path, Bytes> before = all_files();
    const LibraryScene scene(files / "all.toml");
    scene.set("texture.spare.file=" + (files / "later.png").string());
    const LibraryRenderer renderer(scene, "cpu");
    OpenScene open(files / "all.toml", {});
    for (const std::string& input : kInputs) {
        EXPECT_EQ(blitray_save_image(renderer.handle, (files / link_to(input, ".png")).c_str(), 0), BLITRAY_BAD_FILE)
            << input;
        if (input == "all.toml") continue;
        EXPECT_EQ(blitray_save_scene(scene.handle, (files / link_to(input, ".toml")).c_str()), BLITRAY_BAD_FILE)
            << input;
        EXPECT_THROW(open.save_as(files / link_to(input, ".toml")), Error) << input;
    }
    EXPECT_EQ(blitray_save_image(renderer.handle, (files / "later.png").c_str(), 0), BLITRAY_BAD_FILE);
    EXPECT_OK(blitray_save_image(renderer.handle, (files / "new/folder/fine.png").c_str(), 0));
    expect_unchanged(before);

    EXPECT_OK(blitray_save_scene(scene.handle, (files / "all.toml").c_str()));
    EXPECT_TRUE(contains(blitray_last_warnings(), "is kept as"));
    EXPECT_EQ(read_bytes(files / "all.toml.bak"), before.at(files / "all.toml"));
    EXPECT_OK(blitray_save_scene(scene.handle, (files / "all.toml").c_str()));
    EXPECT_STREQ(blitray_last_warnings(), "");
}

TEST_F(Outputs, NamesStayWholeInFilesAndJson) {
    std::string long_name;
    for (int i = 0; i < 34; ++i) long_name += "\u6f22";
    files.write("long.toml", fmt::format("[camera.'{0}']\n[camera.'{0}2']\n", long_name));
    files.write("latin.xml", "<scene version='3.0.0'><sensor type='perspective' id='caf\xe9'/></scene>");
    succeed(
        "for s in long.toml latin.xml; do blitray render $s --size 2x2 --spp 1 --camera all -o x.png || exit; done");
    EXPECT_EQ(json("long_cameras.json")["pictures"][0]["file"], "x_" + long_name.substr(0, 99) + ".png");
    EXPECT_EQ(json("long_cameras.json")["pictures"][0]["camera"], long_name);
    EXPECT_EQ(json("latin_cameras.json")["pictures"][0]["file"], "x_caf\u00e9.png");
    for (const char* list : {"long_cameras.json", "latin_cameras.json"}) {
        const nlohmann::json pictures = json(list)["pictures"];
        for (const nlohmann::json& picture : pictures)
            EXPECT_TRUE(fs::exists(files / picture["file"].get<std::string>()));
    }
    files.write("two.toml",
                "texture = { '\u6728'.file = 'crate.png', '\u77f3'.file = 'spare.png' }\n"
                "material = { a.color = '\u6728', b.color = '\u77f3' }");
    succeed("blitray convert two.toml -o caf\xe9.toml && blitray check caf\xe9.toml");
    EXPECT_TRUE(fs::exists(files / "caf\u00e9_files/\u6728.png") && fs::exists(files / "caf\u00e9_files/\u77f3.png"));
}

}  // namespace
}  // namespace blitray::testing
