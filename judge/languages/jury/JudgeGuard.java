import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Starts a jury program, so that a crash does not exit 1, which would mean "wrong answer". */
final class JudgeGuard {
    private static final int CRASHED = 70, ASSERTION_FAILED = 71;

    public static void main(String[] args) throws Throwable {
        Thread.setDefaultUncaughtExceptionHandler((thread, problem) -> {
            problem.printStackTrace();
            Runtime.getRuntime().halt(problem instanceof AssertionError ? ASSERTION_FAILED : CRASHED);
        });
        Method main = Class.forName(args[0]).getMethod("main", String[].class);
        main.setAccessible(true);
        try {
            main.invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }
}
