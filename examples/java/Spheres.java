// javac -cp /usr/share/java/jna.jar -d . Spheres.java /usr/share/blitray/java/blitray/*.java
// java -cp /usr/share/java/jna.jar:. Spheres spheres.png [DEVICE]
import static blitray.Blitray.LIBRARY;
import static blitray.Blitray.check;

import blitray.Structs;
import blitray.Structs.Collider;
import blitray.Structs.Material;
import blitray.Structs.Settings;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;
import java.nio.ByteBuffer;

public final class Spheres {
    static int addTexture(Pointer scene, ByteBuffer pixels, int width, int height, int channels, int rowStride) {
        var index = new IntByReference();
        check(LIBRARY.blitray_add_texture(scene, pixels, pixels.capacity(), width, height, channels, Structs.UINT8,
                                          rowStride, index));
        return index.getValue();
    }

    static int addTiles(Pointer scene) {
        ByteBuffer pixels = ByteBuffer.allocateDirect(64 * 64);
        for (int i = 0; i < 64 * 64; ++i) pixels.put(i, (byte) ((i % 64 / 32 + i / 64 / 32) % 2 == 0 ? 220 : 90));
        return addTexture(scene, pixels, 64, 64, 1, 0);
    }

    /** Rows of 7 RGB pixels, padded to 24 bytes. */
    static int addStripes(Pointer scene) {
        ByteBuffer pixels = ByteBuffer.allocateDirect(3 * 24);
        for (int y = 0; y < 3; ++y) {
            for (int x = 0; x < 7; ++x) {
                byte[] pixel = {(byte) (x % 2 == 0 ? 240 : 30), (byte) (40 + 80 * y), (byte) (36 * x)};
                pixels.put(24 * y + 3 * x, pixel);
            }
        }
        return addTexture(scene, pixels, 7, 3, 3, 24);
    }

    public static void main(String[] arguments) {
        var created = new PointerByReference();
        check(LIBRARY.blitray_create_scene(created));
        Pointer scene = created.getValue();

        ByteBuffer materials = Structs.allocate(4, Material.SIZE);
        ByteBuffer colliders = Structs.allocate(4, Collider.SIZE);
        for (int i = 0; i < 4; ++i) {
            check(LIBRARY.blitray_default_material(materials.slice(i * Material.SIZE, Material.SIZE), Material.SIZE));
            check(LIBRARY.blitray_default_collider(colliders.slice(i * Collider.SIZE, Collider.SIZE), Collider.SIZE));
            Material.at(materials, i).color(1, 1, 1);
            Collider.at(colliders, i).material(i);
        }
        Material.at(materials, 0).colorTexture(addTiles(scene));
        Material.at(materials, 1).colorTexture(addStripes(scene));
        Material.at(materials, 2).color(1, 0.75f, 0.25f).metallic(1).roughness(0.25f);
        Material.at(materials, 3).transmission(1).roughness(0);
        check(LIBRARY.blitray_set_materials(scene, 0, 4, materials, Material.SIZE));

        Collider.at(colliders, 0).shape(Structs.PLANE);
        Collider.at(colliders, 1).position(0, 1, 0);
        Collider.at(colliders, 2).position(-2.25f, 1, -0.5f);
        Collider.at(colliders, 3).position(1.75f, 0.5f, 1).radius(0.5f);
        check(LIBRARY.blitray_set_colliders(scene, 0, 4, colliders, Collider.SIZE));

        ByteBuffer settings = Structs.allocate(1, Settings.SIZE);
        check(LIBRARY.blitray_get_settings(scene, settings, Settings.SIZE));
        Settings.at(settings, 0).width(320).height(160).spp(16);
        check(LIBRARY.blitray_set_settings(scene, settings, Settings.SIZE));

        check(LIBRARY.blitray_create_renderer(scene, arguments.length > 1 ? arguments[1] : "auto", created));
        System.err.print(LIBRARY.blitray_last_warnings());
        Pointer renderer = created.getValue();
        check(LIBRARY.blitray_render(renderer, 0, null, null));
        check(LIBRARY.blitray_save_image(renderer, arguments.length > 0 ? arguments[0] : "spheres.png", 0));
        LIBRARY.blitray_destroy_renderer(renderer);
        LIBRARY.blitray_destroy_scene(scene);
    }
}
