// mcs Spheres.cs /usr/share/blitray/csharp/*.cs -out:spheres.exe && mono spheres.exe spheres.png [DEVICE]
using System;
using Blitray;

static class Spheres {
    static int AddTiles(Scene scene) {
        var pixels = new byte[64 * 64];
        for (int i = 0; i < pixels.Length; ++i) pixels[i] = (byte)((i % 64 / 32 + i / 64 / 32) % 2 == 0 ? 220 : 90);
        return scene.AddTexture(pixels, 64, 64, channels: 1);
    }

    // Rows of 7 RGB pixels, padded to 24 bytes.
    static int AddStripes(Scene scene) {
        var pixels = new byte[3 * 24];
        for (int y = 0; y < 3; ++y) {
            for (int x = 0; x < 7; ++x) {
                pixels[24 * y + 3 * x] = (byte)(x % 2 == 0 ? 240 : 30);
                pixels[24 * y + 3 * x + 1] = (byte)(40 + 80 * y);
                pixels[24 * y + 3 * x + 2] = (byte)(36 * x);
            }
        }
        return scene.AddTexture(pixels, 7, 3, channels: 3, rowStride: 24);
    }

    static void Main(string[] arguments) {
        Library.Warning += Console.Error.WriteLine;
        using (var scene = new Scene()) {
            var materials = new Material[4];
            var colliders = new Collider[4];
            for (int i = 0; i < 4; ++i) {
                materials[i] = Library.DefaultMaterial();
                materials[i].Color = new Vec3(1, 1, 1);
                colliders[i] = Library.DefaultCollider();
                colliders[i].Material = i;
            }
            materials[0].ColorTexture = AddTiles(scene);
            materials[1].ColorTexture = AddStripes(scene);
            materials[2].Color = new Vec3(1, 0.75f, 0.25f);
            materials[2].Metallic = 1;
            materials[2].Roughness = 0.25f;
            materials[3].Transmission = 1;
            materials[3].Roughness = 0;
            scene.Set(materials);

            colliders[0].Shape = Shape.Plane;
            colliders[1].Position = new Vec3(0, 1, 0);
            colliders[2].Position = new Vec3(-2.25f, 1, -0.5f);
            colliders[3].Position = new Vec3(1.75f, 0.5f, 1);
            colliders[3].Radius = 0.5f;
            scene.Set(colliders);

            Settings settings = scene.Settings;
            settings.Width = 320;
            settings.Height = 160;
            settings.Spp = 16;
            scene.Settings = settings;

            using (var renderer = new Renderer(scene, arguments.Length > 1 ? arguments[1] : "auto")) {
                renderer.Render();
                renderer.Save(arguments.Length > 0 ? arguments[0] : "spheres.png");
            }
        }
    }
}
