// Prints the runtime's layout of every struct, and tries the calls that the example leaves out.
using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Blitray;

static class Probe {
    static void Expect(bool holds) {
        if (!holds) throw new Exception("unexpected");
    }

    static void Main() {
        foreach (Type type in typeof(Collider).Assembly.GetTypes()) {
            string name = type.GetCustomAttribute<NativeNameAttribute>()?.Name;
            if (name == null) continue;
            // Only blittable data can be pinned. The second element's address gives the size in managed memory.
            Array pair = Array.CreateInstance(type, 2);
            GCHandle pin = GCHandle.Alloc(pair, GCHandleType.Pinned);
            long size = (long)Marshal.UnsafeAddrOfPinnedArrayElement(pair, 1) - (long)pin.AddrOfPinnedObject();
            Console.WriteLine($"{name} {size}");
            foreach (FieldInfo field in type.GetFields()) {
                Type stored = field.FieldType.IsEnum ? typeof(int) : field.FieldType;
                string spelt = Regex.Replace(field.Name, "(?<!^)([A-Z])", "_$1").ToLowerInvariant();
                Console.WriteLine($"{name}.{spelt} {Marshal.OffsetOf(type, field.Name)} {Marshal.SizeOf(stored)}");
            }
        }

        var scene = new Scene();
        scene.Set("render.size=4,2");
        Vertex[] corners = new[] { new Vec3(0, 0, 0), new Vec3(1, 0, 0), new Vec3(0, 1, 0) }
            .Select(p => new Vertex { Position = p }).ToArray();
        Collider collider = Library.DefaultCollider();
        collider.Shape = Shape.Mesh;
        collider.Mesh = scene.AddMesh(corners, new uint[] { 0, 1, 2 });
        collider.Matrix[11] = -1;
        scene.Set(new[] { collider });
        scene.SetName(List.Colliders, 0, "Dreieck ü");
        Expect(scene.Find(List.Colliders, scene.GetName(List.Colliders, 0)) == 0);
        scene.GetMesh(0, out Vertex[] vertices, out uint[] indices);
        Expect(vertices[1].Position.X == 1 && indices[2] == 2 && scene.GetColliders()[0].Matrix[11] == -1);

        var renderer = new Renderer(scene, "cpu");
        var rays = new[] { new Ray { Origin = new Vec3(0.25f, 0.5f, 1), Direction = new Vec3(0, 0, -1), TMax = 9 } };
        Hit hit = renderer.Trace(rays)[0];
        Expect(hit.T == 2 && hit.U == 0.25f && hit.V == 0.5f && renderer.Occluded(rays)[0] == 1);
        Expect(!renderer.Render(100, (done, goal) => false) && renderer.Stats.Samples == 1);
        var samples = new uint[8];
        renderer.Read(Layer.Samples, samples);
        Expect(samples.All(n => n == 1));
        collider.Material = 5;
        try {
            scene.Set(new[] { collider });
            Expect(false);
        } catch (BlitrayException error) {
            Expect(error.Status == Status.BadArgument && error.Message.Contains("colliders[0].material"));
        }
    }
}
