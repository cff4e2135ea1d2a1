using System;
using System.Runtime.InteropServices;
using static Blitray.Library;

namespace Blitray {
    public sealed class Scene : IDisposable {
        internal readonly IntPtr Handle;

        public Scene() { Check(blitray_create_scene(out Handle)); }
        public Scene(string file) { Check(blitray_load_scene(Utf8(file), out Handle)); }
        ~Scene() { blitray_destroy_scene(Handle); }
        public void Dispose() { blitray_destroy_scene(Handle); GC.SuppressFinalize(this); }

        public void Save(string file) => Done(blitray_save_scene(Handle, Utf8(file)));
        public void Set(string setting) => Done(blitray_set(Handle, Utf8(setting)));
        public void Remove(List list, int first, int count = 1) => Done(blitray_remove(Handle, list, first, count));
        public int Count(List list) { Done(blitray_count(Handle, list, out int count)); return count; }
        public int Find(List list, string name) { Done(blitray_find(Handle, list, Utf8(name), out int i)); return i; }
        public string GetName(List list, int i) { Done(blitray_get_name(Handle, list, i, out IntPtr n)); return Text(n); }
        public void SetName(List list, int i, string name) => Done(blitray_set_name(Handle, list, i, Utf8(name)));

        // These replace the elements from `first` on, and append the rest.
        public void Set(Collider[] colliders, int first = 0) => Pass(blitray_set_colliders, colliders, first);
        public void Set(Material[] materials, int first = 0) => Pass(blitray_set_materials, materials, first);
        public void Set(Texture[] textures, int first = 0) => Pass(blitray_set_textures, textures, first);
        public void Set(Light[] lights, int first = 0) => Pass(blitray_set_lights, lights, first);
        public void Set(Camera[] cameras, int first = 0) => Pass(blitray_set_cameras, cameras, first);

        public Collider[] GetColliders() => Pass(blitray_get_colliders, new Collider[Count(List.Colliders)], 0);
        public Material[] GetMaterials() => Pass(blitray_get_materials, new Material[Count(List.Materials)], 0);
        public Texture[] GetTextures() => Pass(blitray_get_textures, new Texture[Count(List.Textures)], 0);
        public Light[] GetLights() => Pass(blitray_get_lights, new Light[Count(List.Lights)], 0);
        public Camera[] GetCameras() => Pass(blitray_get_cameras, new Camera[Count(List.Cameras)], 0);

        public Settings Settings {
            get { Done(blitray_get_settings(Handle, out Settings s, Size<Settings>())); return s; }
            set { Done(blitray_set_settings(Handle, ref value, Size<Settings>())); }
        }

        public SceneEnvironment Environment {
            get { Done(blitray_get_environment(Handle, out SceneEnvironment e, Size<SceneEnvironment>())); return e; }
            set { Done(blitray_set_environment(Handle, ref value, Size<SceneEnvironment>())); }
        }

        public Fog Fog {
            get { Done(blitray_get_fog(Handle, out Fog f, Size<Fog>())); return f; }
            set { Done(blitray_set_fog(Handle, ref value, Size<Fog>())); }
        }

        // Pixels are byte, ushort or float. The stride is in bytes.
        public int AddTexture<T>(T[] pixels, int width, int height, int channels, long rowStride = 0) where T : struct {
            int index = None;
            Pinned(pixels, p => Kept(blitray_add_texture(Handle, p, Size<T>(pixels.LongLength), width, height, channels,
                                                         TypeOf<T>(), rowStride, out index)));
            return index;
        }

        public void SetTexturePixels<T>(int index, T[] pixels, int width, int height, int channels, long rowStride = 0)
            where T : struct =>
            Pinned(pixels, p => Kept(blitray_set_texture_pixels(Handle, index, p, Size<T>(pixels.LongLength), width, height,
                                                                channels, TypeOf<T>(), rowStride)));

        public void SetEnvironmentPixels<T>(T[] pixels, int width, int height, int channels, long rowStride = 0)
            where T : struct =>
            Pinned(pixels, p => Kept(blitray_set_environment_pixels(Handle, p, Size<T>(pixels.LongLength), width, height,
                                                                    channels, TypeOf<T>(), rowStride)));

        public int AddMesh(Vertex[] vertices, uint[] indices) {
            int triangles = Triangles(indices);
            Done(blitray_add_mesh(Handle, vertices, vertices.Length, Size<Vertex>(), indices, triangles, out int i));
            return i;
        }

        public void SetMesh(int index, Vertex[] vertices, uint[] indices) =>
            Done(blitray_set_mesh(Handle, index, vertices, vertices.Length, Size<Vertex>(), indices, Triangles(indices)));

        public void GetMesh(int index, out Vertex[] vertices, out uint[] indices) {
            Done(blitray_get_mesh_size(Handle, index, out int vertexCount, out int triangleCount));
            vertices = new Vertex[vertexCount];
            indices = new uint[3L * triangleCount];
            Done(blitray_get_mesh(Handle, index, vertices, vertexCount, Size<Vertex>(), indices, triangleCount));
        }

        static int Triangles(uint[] indices) =>
            indices.Length % 3 == 0 ? indices.Length / 3 : throw new ArgumentException("a triangle has three indices");

        static PixelType TypeOf<T>() =>
            typeof(T) == typeof(byte) ? PixelType.Uint8
            : typeof(T) == typeof(ushort) ? PixelType.Uint16
            : typeof(T) == typeof(float) ? PixelType.Float32
            : throw new ArgumentException("pixels are byte, ushort or float");

        delegate Status ArrayCall(IntPtr scene, int first, int count, IntPtr structs, IntPtr size);

        T[] Pass<T>(ArrayCall call, T[] structs, int first) where T : struct {
            Pinned(structs, p => Kept(call(Handle, first, structs.Length, p, Size<T>())));
            return structs;
        }

        // Keeps the finaliser off until the call is over.
        Status Kept(Status status) { GC.KeepAlive(this); return status; }
        void Done(Status status) => Check(Kept(status));

        [DllImport(File)] static extern Status blitray_create_scene(out IntPtr scene);
        [DllImport(File)] static extern Status blitray_load_scene(byte[] file, out IntPtr scene);
        [DllImport(File)] static extern Status blitray_save_scene(IntPtr scene, byte[] file);
        [DllImport(File)] static extern void blitray_destroy_scene(IntPtr scene);
        [DllImport(File)] static extern Status blitray_set(IntPtr scene, byte[] setting);
        [DllImport(File)] static extern Status blitray_count(IntPtr scene, List list, out int count);
        [DllImport(File)] static extern Status blitray_find(IntPtr scene, List list, byte[] name, out int index);
        [DllImport(File)] static extern Status blitray_get_name(IntPtr scene, List list, int index, out IntPtr name);
        [DllImport(File)] static extern Status blitray_set_name(IntPtr scene, List list, int index, byte[] name);
        [DllImport(File)] static extern Status blitray_remove(IntPtr scene, List list, int first, int count);
        [DllImport(File)]
        static extern Status blitray_get_colliders(IntPtr s, int first, int count, IntPtr p, IntPtr size);
        [DllImport(File)]
        static extern Status blitray_set_colliders(IntPtr s, int first, int count, IntPtr p, IntPtr size);
        [DllImport(File)]
        static extern Status blitray_get_materials(IntPtr s, int first, int count, IntPtr p, IntPtr size);
        [DllImport(File)]
        static extern Status blitray_set_materials(IntPtr s, int first, int count, IntPtr p, IntPtr size);
        [DllImport(File)]
        static extern Status blitray_get_textures(IntPtr s, int first, int count, IntPtr p, IntPtr size);
        [DllImport(File)]
        static extern Status blitray_set_textures(IntPtr s, int first, int count, IntPtr p, IntPtr size);
        [DllImport(File)]
        static extern Status blitray_get_lights(IntPtr s, int first, int count, IntPtr p, IntPtr size);
        [DllImport(File)]
        static extern Status blitray_set_lights(IntPtr s, int first, int count, IntPtr p, IntPtr size);
        [DllImport(File)]
        static extern Status blitray_get_cameras(IntPtr s, int first, int count, IntPtr p, IntPtr size);
        [DllImport(File)]
        static extern Status blitray_set_cameras(IntPtr s, int first, int count, IntPtr p, IntPtr size);
        [DllImport(File)] static extern Status blitray_get_settings(IntPtr scene, out Settings value, IntPtr size);
        [DllImport(File)] static extern Status blitray_set_settings(IntPtr scene, ref Settings value, IntPtr size);
        [DllImport(File)]
        static extern Status blitray_get_environment(IntPtr scene, out SceneEnvironment value, IntPtr size);
        [DllImport(File)]
        static extern Status blitray_set_environment(IntPtr scene, ref SceneEnvironment value, IntPtr size);
        [DllImport(File)] static extern Status blitray_get_fog(IntPtr scene, out Fog value, IntPtr size);
        [DllImport(File)] static extern Status blitray_set_fog(IntPtr scene, ref Fog value, IntPtr size);
        [DllImport(File)] static extern Status blitray_add_texture(
            IntPtr scene, IntPtr pixels, IntPtr bytes, int width, int height, int channels, PixelType type, long stride,
            out int index);
        [DllImport(File)] static extern Status blitray_set_texture_pixels(
            IntPtr scene, int index, IntPtr pixels, IntPtr bytes, int width, int height, int channels, PixelType type,
            long stride);
        [DllImport(File)] static extern Status blitray_set_environment_pixels(
            IntPtr scene, IntPtr pixels, IntPtr bytes, int width, int height, int channels, PixelType type, long stride);
        [DllImport(File)] static extern Status blitray_add_mesh(
            IntPtr scene, Vertex[] vertices, int count, IntPtr size, uint[] indices, int triangles, out int index);
        [DllImport(File)] static extern Status blitray_set_mesh(
            IntPtr scene, int index, Vertex[] vertices, int count, IntPtr size, uint[] indices, int triangles);
        [DllImport(File)]
        static extern Status blitray_get_mesh_size(IntPtr scene, int index, out int count, out int triangles);
        [DllImport(File)] static extern Status blitray_get_mesh(
            IntPtr scene, int index, [Out] Vertex[] vertices, int count, IntPtr size, [Out] uint[] indices, int triangles);
    }
}
