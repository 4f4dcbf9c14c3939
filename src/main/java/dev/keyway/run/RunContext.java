package dev.keyway.run;

import dev.keyway.data.Value;
import dev.keyway.run.state.Checkpoint;
import dev.keyway.run.state.Recovery;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** What all parts of one run share. */
record RunContext(Jobs jobs, Cancellation cancellation, Recovery recovery, RunLog log) {
  /**
   * Runs a part of the job, unless the journal has it as ended. Gives the variables that it set.
   */
  Map<String, Value> once(Checkpoint at, String title, Supplier<Map<String, Value>> work) {
    Optional<Map<String, Value>> earlier = at.result();
    if (earlier.isPresent()) {
      log.say(title + ": done by an earlier run");
      return earlier.get();
    }
    Map<String, Value> set = work.get();
    at.end(title, set);
    return set;
  }

  /** For {@code on_failure}: it runs even after Ctrl-C, and does not change the exit status. */
  RunContext afterFailure() {
    return new RunContext(jobs, new Cancellation(), recovery, log);
  }
}
