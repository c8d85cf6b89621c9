// Loaded before a jury program, so that a crash does not exit 1, which would mean "wrong answer".
const CRASHED = 70, ASSERTION_FAILED = 71;

process.on("uncaughtException", (problem) => {
  console.error(problem);
  process.exit(problem?.code === "ERR_ASSERTION" ? ASSERTION_FAILED : CRASHED);
});
