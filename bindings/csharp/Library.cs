// libblitray for C#, without `unsafe`. Compile this folder with Structs.cs, from `blitray layout --format csharp`.
// blitray/blitray.h says what each call does.
using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.RegularExpressions;

namespace Blitray {
    public sealed class BlitrayException : Exception {
        public BlitrayException(Status status, string message) : base(message) { Status = status; }
        public Status Status { get; }
    }

    public static class Library {
        public const int None = -1;

        // The name of libblitray.so.0, which Mono and .NET both find.
        internal const string File = "libblitray.so.0";

        public static event Action<string> Warning;

        static Library() {
            foreach (Type type in typeof(Collider).Assembly.GetTypes()) {
                var native = type.GetCustomAttribute<NativeNameAttribute>();
                if (native != null) CheckLayout(type, native.Name);
            }
        }

        public static string Version => Text(blitray_version());

        /// Throws unless the runtime has laid the struct out as the library has.
        public static void CheckLayout(Type type, string nativeName) {
            foreach (FieldInfo field in type.GetFields(BindingFlags.Public | BindingFlags.Instance)) {
                string name = Regex.Replace(field.Name, "(?<!^)([A-Z])", "_$1").ToLowerInvariant();
                Type stored = field.FieldType.IsEnum ? Enum.GetUnderlyingType(field.FieldType) : field.FieldType;
                Check(blitray_check_field(nativeName, name, Marshal.OffsetOf(type, field.Name),
                                          (IntPtr)Marshal.SizeOf(stored)));
            }
            Check(blitray_check_struct(nativeName, (IntPtr)Marshal.SizeOf(type)));
        }

        public static Collider DefaultCollider() {
            Check(blitray_default_collider(out Collider c, Size<Collider>()));
            return c;
        }

        public static Material DefaultMaterial() {
            Check(blitray_default_material(out Material m, Size<Material>()));
            return m;
        }

        public static Texture DefaultTexture() {
            Check(blitray_default_texture(out Texture t, Size<Texture>()));
            return t;
        }

        public static Light DefaultLight() {
            Check(blitray_default_light(out Light l, Size<Light>()));
            return l;
        }

        public static Camera DefaultCamera() {
            Check(blitray_default_camera(out Camera c, Size<Camera>()));
            return c;
        }

        internal static void Check(Status status) {
            string error = status == Status.Ok ? null : Text(blitray_last_error());
            foreach (string line in Text(blitray_last_warnings()).Split('\n').Where(l => l != "")) Warning?.Invoke(line);
            if (error != null) throw new BlitrayException(status, error);
        }

        internal static IntPtr Size<T>(long count = 1) => (IntPtr)(Marshal.SizeOf(typeof(T)) * count);
        internal static byte[] Utf8(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + "\0");

        internal static string Text(IntPtr bytes) {
            int length = 0;
            while (Marshal.ReadByte(bytes, length) != 0) ++length;
            var copy = new byte[length];
            Marshal.Copy(bytes, copy, 0, length);
            return Encoding.UTF8.GetString(copy);
        }

        // An array of blittable structs is used where it lies.
        internal static void Pinned<T>(T[] array, Func<IntPtr, Status> call) where T : struct {
            GCHandle pin = GCHandle.Alloc(array, GCHandleType.Pinned);
            try {
                Check(call(pin.AddrOfPinnedObject()));
            } finally {
                pin.Free();
            }
        }

        [DllImport(File)] static extern IntPtr blitray_version();
        [DllImport(File)] static extern IntPtr blitray_last_error();
        [DllImport(File)] static extern IntPtr blitray_last_warnings();
        [DllImport(File)] static extern Status blitray_check_struct(string name, IntPtr size);
        [DllImport(File)]
        static extern Status blitray_check_field(string name, string field, IntPtr offset, IntPtr size);
        [DllImport(File)] static extern Status blitray_default_collider(out Collider collider, IntPtr size);
        [DllImport(File)] static extern Status blitray_default_material(out Material material, IntPtr size);
        [DllImport(File)] static extern Status blitray_default_texture(out Texture texture, IntPtr size);
        [DllImport(File)] static extern Status blitray_default_light(out Light light, IntPtr size);
        [DllImport(File)] static extern Status blitray_default_camera(out Camera camera, IntPtr size);
    }
}
