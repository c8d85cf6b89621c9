# Loaded before a jury program, so that a crash does not exit 1, which would mean "wrong answer".
Thread.abort_on_exception = true

at_exit do
  crashed = 70
  unless $!.nil? || $!.is_a?(SystemExit) || $!.is_a?(SignalException)
    STDERR.puts $!.full_message(highlight: false)
    exit!(crashed)
  end
end
