import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Starts a jury program, so that a crash does not exit 1, which would mean "wrong answer". */
final class JudgeGuard {
    private static final int CRASHED = 70, ASSERTION_FAILED = 71;

    public static void main(String[] args) throws Throwable {
        Thread.setDefaultUncaughtExceptionHandler((thread, problem) -> {
            problem.printStackTrace();
            Runtime.getRuntime().halt(problem instanceof AssertionError ? ASSERTION_FAILED : CRASHED);
        });
        Class<?> program = Class.forName(args[0]);
        Method main = findMain(program, String[].class);
        Object[] arguments = {Arrays.copyOfRange(args, 1, args.length)};
        if (main == null) {
            main = findMain(program);
            arguments = new Object[0];
        }
        main.setAccessible(true);
        try {
            main.invoke(Modifier.isStatic(main.getModifiers()) ? null : instanceOf(program), arguments);
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }

    /** The class's own or inherited main method with these parameters, if it can be launched. */
    private static Method findMain(Class<?> program, Class<?>... parameters) {
        Method main = null;
        try {
            main = program.getMethod("main", parameters); // this finds those of interfaces too
        } catch (NoSuchMethodException notPublic) {
            for (Class<?> owner = program; owner != null && main == null; owner = owner.getSuperclass()) {
                for (Method method : owner.getDeclaredMethods()) {
                    if (method.getName().equals("main") && Arrays.equals(method.getParameterTypes(), parameters)) {
                        main = method;
                    }
                }
            }
        }
        boolean isValid = main != null && main.getReturnType() == void.class && !Modifier.isPrivate(main.getModifiers());
        return isValid ? main : null;
    }

    private static Object instanceOf(Class<?> program) throws ReflectiveOperationException {
        Constructor<?> constructor = program.getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }
}
