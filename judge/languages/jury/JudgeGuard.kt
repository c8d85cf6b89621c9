/** Starts a jury program, so that a crash does not exit 1, which would mean "wrong answer". */
object JudgeGuard {
    private const val CRASHED = 70
    private const val ASSERTION_FAILED = 71

    @JvmStatic
    fun main(args: Array<String>) {
        Thread.setDefaultUncaughtExceptionHandler { _, problem ->
            val cause = (problem as? java.lang.reflect.InvocationTargetException)?.cause ?: problem
            cause.printStackTrace()
            Runtime.getRuntime().halt(if (cause is AssertionError) ASSERTION_FAILED else CRASHED)
        }
        val main = Class.forName(args[0]).getMethod("main", Array<String>::class.java)
        main.invoke(null, args.copyOfRange(1, args.size) as Any)
    }
}
