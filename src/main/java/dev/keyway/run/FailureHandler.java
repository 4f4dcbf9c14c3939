package dev.keyway.run;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Value;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.io.NoSuchInput;
import dev.keyway.io.Secret;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.Entry;
import dev.keyway.run.outline.Walk;
import dev.keyway.run.state.Checkpoint;
import dev.keyway.run.state.Journal;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Gives a failure its exit status, and runs the {@code on_failure} of the file that it ends. */
final class FailureHandler {
  private FailureHandler() {}

  /** Returns what to throw. The first failure stands, whatever becomes of {@code on_failure}. */
  static KeywayException handle(Throwable thrown, Binding binding, RunContext context) {
    KeywayException failure = late(context.cancellation().explain(thrown));
    List<Entry> entries = binding.file().entries("on_failure");
    if (entries.isEmpty()) {
      return failure;
    }

    RunContext failed = context.afterFailure();
    EntryRunner handler = new EntryRunner(failed, new Sequencer(failed));
    Checkpoint unrecorded = Journal.inMemory().root();
    try {
      Binding current =
          binding
              .with(EntryRunner.unset(new Walk().pass(binding), binding))
              .with(Map.of("error", Value.text(Secret.redact(failure.getMessage()))));
      for (Entry entry : entries) {
        current = current.with(handler.run(entry, current, unrecorded.child(entry.id())));
      }
      return failure;
    } catch (RuntimeException second) {
      return new KeywayException(
          failure.kind(),
          failure.getMessage()
              + "\nThen on_failure failed too: "
              + Failure.explain(second).getMessage(),
          failure);
    }
  }

  /** An input that is absent may only be late, so that the same command can succeed later. */
  private static KeywayException late(KeywayException failure) {
    return failure.kind() == KeywayException.Kind.INVALID
            && ExceptionUtils.indexOfType(failure, NoSuchInput.class) >= 0
        ? KeywayException.failed(failure.getMessage(), failure)
        : failure;
  }
}
