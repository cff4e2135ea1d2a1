// Prints which bytes each accessor really writes, and calls every function's lookup.
import blitray.Blitray;
import blitray.Structs;
import com.sun.jna.NativeLibrary;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

public final class Probe {
    // No byte of them is zero.
    static final Map<Class<?>, Object> FULL =
        Map.of(float.class, -1.2345f, int.class, -1, long.class, -1L, short.class, (short) -1, byte.class, (byte) -1);

    static Method[] getters(Class<?> struct) {
        return Arrays.stream(struct.getDeclaredMethods())
            .filter(m -> !Modifier.isStatic(m.getModifiers()) && m.getReturnType() != struct)
            .toArray(Method[]::new);
    }

    static void fill(Object view, Method getter) throws ReflectiveOperationException {
        boolean isArray = getter.getParameterCount() == 1;
        Class<?> type = getter.getReturnType();
        for (int i = 0; isArray || i == 0; ++i) {
            Object part;
            try {
                part = isArray ? getter.invoke(view, i) : getter.invoke(view);
            } catch (java.lang.reflect.InvocationTargetException beyondTheArray) {
                return;
            }
            if (!type.isPrimitive()) {
                for (Method inner : getters(type)) fill(part, inner);
            } else if (isArray) {
                view.getClass().getMethod(getter.getName(), int.class, type).invoke(view, i, FULL.get(type));
            } else {
                view.getClass().getMethod(getter.getName(), type).invoke(view, FULL.get(type));
            }
        }
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        for (Class<?> holder : new Class<?>[] {Structs.class, Structs.Device.class}) {
            for (Class<?> struct : holder.getClasses()) {
                if (struct.getSuperclass() != Structs.View.class) continue;
                String name = ((Structs.Layout) struct.getField("LAYOUT").get(null)).name();
                Method at = struct.getMethod("at", ByteBuffer.class, int.class);
                System.out.println(name + " " + ((Structs.View) at.invoke(null, Structs.allocate(1, 1), 1)).offset);
                for (Method getter : getters(struct)) {
                    ByteBuffer bytes = Structs.allocate(1, 4096);
                    fill(at.invoke(null, bytes, 0), getter);
                    var written = IntStream.range(0, 4096).filter(i -> bytes.get(i) != 0).summaryStatistics();
                    String field = getter.getName().replaceAll("([A-Z])", "_$1").toLowerCase();
                    System.out.println(name + "." + field + " " + written.getMin() + " " + written.getCount());
                }
            }
        }
        for (Method method : Blitray.class.getMethods()) {
            if (Modifier.isStatic(method.getModifiers())) continue;
            NativeLibrary.getInstance("blitray").getFunction(method.getName());
        }
    }
}
