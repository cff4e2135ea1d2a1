package blitray;

import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import java.nio.ByteBuffer;
import java.util.Map;

/**
 * libblitray through JNA, function for function; blitray/blitray.h says what each does. Structs are passed in direct
 * buffers, and read and written through Structs.java, from `blitray layout --format java`. A size_t is a long.
 */
public interface Blitray extends Library {
    Blitray LIBRARY = load();

    /** What a status other than OK becomes. */
    final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;
        public final int status;

        Failure(int status, String message) {
            super(message);
            this.status = status;
        }
    }

    /** Anything but 0 cancels. */
    interface Progress extends Callback {
        int invoke(Pointer user, int samples, int goal);
    }

    static void check(int status) {
        check(LIBRARY, status);
    }

    private static void check(Blitray library, int status) {
        if (status != Structs.OK) throw new Failure(status, library.blitray_last_error());
    }

    private static Blitray load() {
        Blitray library = Native.load("blitray", Blitray.class, Map.of(Library.OPTION_STRING_ENCODING, "UTF-8"));
        for (Structs.Layout layout : Structs.LAYOUTS) {
            check(library, library.blitray_check_struct(layout.name(), layout.size()));
            for (Structs.Field field : layout.fields()) {
                check(library, library.blitray_check_field(layout.name(), field.name(), field.offset(), field.size()));
            }
        }
        return library;
    }

    String blitray_version();
    String blitray_last_error();
    String blitray_last_warnings();
    int blitray_check_struct(String name, long size);
    int blitray_check_field(String name, String field, long offset, long size);

    int blitray_create_scene(PointerByReference scene);
    int blitray_load_scene(String file, PointerByReference scene);
    int blitray_save_scene(Pointer scene, String file);
    void blitray_destroy_scene(Pointer scene);
    int blitray_set(Pointer scene, String setting);
    int blitray_count(Pointer scene, int list, IntByReference count);
    int blitray_find(Pointer scene, int list, String name, IntByReference index);
    int blitray_get_name(Pointer scene, int list, int index, PointerByReference name);
    int blitray_set_name(Pointer scene, int list, int index, String name);
    int blitray_remove(Pointer scene, int list, int first, int count);

    int blitray_default_collider(ByteBuffer collider, long size);
    int blitray_set_colliders(Pointer scene, int first, int count, ByteBuffer colliders, long size);
    int blitray_get_colliders(Pointer scene, int first, int count, ByteBuffer colliders, long size);
    int blitray_default_material(ByteBuffer material, long size);
    int blitray_set_materials(Pointer scene, int first, int count, ByteBuffer materials, long size);
    int blitray_get_materials(Pointer scene, int first, int count, ByteBuffer materials, long size);
    int blitray_default_texture(ByteBuffer texture, long size);
    int blitray_set_textures(Pointer scene, int first, int count, ByteBuffer textures, long size);
    int blitray_get_textures(Pointer scene, int first, int count, ByteBuffer textures, long size);
    int blitray_default_light(ByteBuffer light, long size);
    int blitray_set_lights(Pointer scene, int first, int count, ByteBuffer lights, long size);
    int blitray_get_lights(Pointer scene, int first, int count, ByteBuffer lights, long size);
    int blitray_default_camera(ByteBuffer camera, long size);
    int blitray_set_cameras(Pointer scene, int first, int count, ByteBuffer cameras, long size);
    int blitray_get_cameras(Pointer scene, int first, int count, ByteBuffer cameras, long size);
    int blitray_get_settings(Pointer scene, ByteBuffer settings, long size);
    int blitray_set_settings(Pointer scene, ByteBuffer settings, long size);
    int blitray_get_environment(Pointer scene, ByteBuffer environment, long size);
    int blitray_set_environment(Pointer scene, ByteBuffer environment, long size);
    int blitray_get_fog(Pointer scene, ByteBuffer fog, long size);
    int blitray_set_fog(Pointer scene, ByteBuffer fog, long size);

    int blitray_add_texture(Pointer scene, ByteBuffer pixels, long byteCount, int width, int height, int channels,
                            int type, long rowStride, IntByReference index);
    int blitray_set_texture_pixels(Pointer scene, int index, ByteBuffer pixels, long byteCount, int width, int height,
                                   int channels, int type, long rowStride);
    int blitray_set_environment_pixels(Pointer scene, ByteBuffer pixels, long byteCount, int width, int height,
                                       int channels, int type, long rowStride);
    int blitray_add_mesh(Pointer scene, ByteBuffer vertices, int vertexCount, long vertexSize, int[] indices,
                         int triangleCount, IntByReference index);
    int blitray_set_mesh(Pointer scene, int index, ByteBuffer vertices, int vertexCount, long vertexSize, int[] indices,
                         int triangleCount);
    int blitray_get_mesh_size(Pointer scene, int index, IntByReference vertexCount, IntByReference triangleCount);
    int blitray_get_mesh(Pointer scene, int index, ByteBuffer vertices, int vertexCount, long vertexSize, int[] indices,
                         int triangleCount);

    int blitray_create_renderer(Pointer scene, String device, PointerByReference renderer);
    void blitray_destroy_renderer(Pointer renderer);
    int blitray_render(Pointer renderer, int samples, Progress progress, Pointer user);
    int blitray_cancel(Pointer renderer);
    int blitray_clear(Pointer renderer);
    int blitray_get_stats(Pointer renderer, ByteBuffer stats, long size);
    int blitray_save_image(Pointer renderer, String file, int flags);
    int blitray_get_packed(Pointer renderer, String array, int index, PointerByReference bytes, LongByReference byteCount);

    // A buffer is the host's memory, and a Pointer may be the device's.
    int blitray_read(Pointer renderer, int layer, int memory, ByteBuffer pixels, long byteCount, long rowStride);
    int blitray_read(Pointer renderer, int layer, int memory, Pointer pixels, long byteCount, long rowStride);
    int blitray_trace(Pointer renderer, int memory, long count, ByteBuffer rays, long raySize, ByteBuffer hits,
                      long hitSize);
    int blitray_trace(Pointer renderer, int memory, long count, Pointer rays, long raySize, Pointer hits, long hitSize);
    int blitray_occluded(Pointer renderer, int memory, long count, ByteBuffer rays, long raySize, ByteBuffer occluded);
    int blitray_occluded(Pointer renderer, int memory, long count, Pointer rays, long raySize, Pointer occluded);
}
