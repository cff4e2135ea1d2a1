using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using static Blitray.Library;

namespace Blitray {
    public sealed class Renderer : IDisposable {
        readonly IntPtr handle;

        public Renderer(Scene scene, string device = "auto") {
            Check(blitray_create_renderer(scene.Handle, Utf8(device), out handle));
            GC.KeepAlive(scene);
        }
        ~Renderer() { blitray_destroy_renderer(handle); }
        public void Dispose() { blitray_destroy_renderer(handle); GC.SuppressFinalize(this); }

        /// `progress` gets the samples so far and the goal, and returns whether to go on. False if it was cancelled.
        public bool Render(uint samples = 0, Func<uint, uint, bool> progress = null) {
            ExceptionDispatchInfo thrown = null;
            Progress callback = (user, done, goal) => {
                // No exception may unwind through the library.
                try {
                    return progress == null || progress(done, goal) ? 0 : 1;
                } catch (Exception exception) {
                    thrown = ExceptionDispatchInfo.Capture(exception);
                    return 1;
                }
            };
            Status status = blitray_render(handle, samples, callback, IntPtr.Zero);
            thrown?.Throw();
            if (status != Status.Cancelled) Done(status);
            return status == Status.Ok;
        }

        public void Cancel() => Done(blitray_cancel(handle));
        public void Clear() => Done(blitray_clear(handle));
        public void Save(string file, SaveFlags flags = 0) => Done(blitray_save_image(handle, Utf8(file), flags));
        public Stats Stats { get { Done(blitray_get_stats(handle, out Stats stats, Size<Stats>())); return stats; } }

        public void Read<T>(Layer layer, T[] pixels, long rowStride = 0) where T : struct =>
            Pinned(pixels, p => Kept(blitray_read(handle, layer, Memory.Host, p, Size<T>(pixels.LongLength), rowStride)));

        public void ReadToDevice(Layer layer, IntPtr pixels, long byteCount, long rowStride = 0) =>
            Done(blitray_read(handle, layer, Memory.Device, pixels, (IntPtr)byteCount, rowStride));

        public Hit[] Trace(Ray[] rays) {
            var hits = new Hit[rays.Length];
            Done(blitray_trace(handle, Memory.Host, (IntPtr)rays.Length, rays, Size<Ray>(), hits, Size<Hit>()));
            return hits;
        }

        public byte[] Occluded(Ray[] rays) {
            var occluded = new byte[rays.Length];
            Done(blitray_occluded(handle, Memory.Host, (IntPtr)rays.Length, rays, Size<Ray>(), occluded));
            return occluded;
        }

        public void TraceOnDevice(long count, IntPtr rays, IntPtr hits) =>
            Done(blitray_trace(handle, Memory.Device, (IntPtr)count, rays, Size<Ray>(), hits, Size<Hit>()));

        public void OccludedOnDevice(long count, IntPtr rays, IntPtr occluded) =>
            Done(blitray_occluded(handle, Memory.Device, (IntPtr)count, rays, Size<Ray>(), occluded));

        // Keeps the finaliser off until the call is over.
        Status Kept(Status status) { GC.KeepAlive(this); return status; }
        void Done(Status status) => Check(Kept(status));

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate int Progress(IntPtr user, uint samples, uint goal);

        [DllImport(File)]
        static extern Status blitray_create_renderer(IntPtr scene, byte[] device, out IntPtr renderer);
        [DllImport(File)] static extern void blitray_destroy_renderer(IntPtr renderer);
        [DllImport(File)]
        static extern Status blitray_render(IntPtr renderer, uint samples, Progress progress, IntPtr user);
        [DllImport(File)] static extern Status blitray_cancel(IntPtr renderer);
        [DllImport(File)] static extern Status blitray_clear(IntPtr renderer);
        [DllImport(File)] static extern Status blitray_get_stats(IntPtr renderer, out Stats stats, IntPtr size);
        [DllImport(File)] static extern Status blitray_save_image(IntPtr renderer, byte[] file, SaveFlags flags);
        [DllImport(File)] static extern Status blitray_read(
            IntPtr renderer, Layer layer, Memory memory, IntPtr pixels, IntPtr byteCount, long rowStride);
        [DllImport(File)] static extern Status blitray_trace(
            IntPtr renderer, Memory memory, IntPtr count, Ray[] rays, IntPtr raySize, [Out] Hit[] hits, IntPtr hitSize);
        [DllImport(File)] static extern Status blitray_trace(
            IntPtr renderer, Memory memory, IntPtr count, IntPtr rays, IntPtr raySize, IntPtr hits, IntPtr hitSize);
        [DllImport(File)] static extern Status blitray_occluded(
            IntPtr renderer, Memory memory, IntPtr count, Ray[] rays, IntPtr raySize, [Out] byte[] occluded);
        [DllImport(File)] static extern Status blitray_occluded(
            IntPtr renderer, Memory memory, IntPtr count, IntPtr rays, IntPtr raySize, IntPtr occluded);
    }
}
