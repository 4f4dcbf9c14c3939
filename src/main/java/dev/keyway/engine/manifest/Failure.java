package dev.keyway.engine.manifest;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Secret;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Why a task failed, as it tells the launcher. Holds no password.
 *
 * @param order sorts failures so that the one nearest the start of the input comes first
 * @param taskResult what the task had done by then
 */
public record Failure(
    String step,
    KeywayException.Kind kind,
    String message,
    String trace,
    long order,
    TaskResult taskResult)
    implements Serializable {

  /** Any exception in a user's words. */
  public static KeywayException explain(Throwable thrown) {
    if (thrown instanceof KeywayException explained) {
      return explained;
    }
    if (thrown instanceof UncheckedIOException unchecked && unchecked.getCause() != null) {
      return explain(unchecked.getCause());
    }
    if (thrown instanceof IOException io) {
      return KeywayException.failed(
          "cannot stage rows: "
              + Storage.explain(io)
              + ". Free some space there, or choose another folder with --temp-dir",
          io);
    }
    if (thrown instanceof OutOfMemoryError) {
      return KeywayException.failed(
          "out of memory; give Java more with KEYWAY_JAVA_OPTS=-Xmx4g, or set strategy: cogroup on large lookups",
          thrown);
    }
    return KeywayException.failed("unexpected " + thrown + "; --debug shows where", thrown);
  }

  /** The innermost cause, in one line. */
  public static String rootOf(Throwable thrown) {
    Throwable root = ExceptionUtils.getRootCause(thrown);
    return Objects.requireNonNullElse(root.getMessage(), root.toString())
        .lines()
        .findFirst()
        .orElse("");
  }

  /** A stack trace without passwords. */
  public static String traceOf(Throwable thrown) {
    StringWriter trace = new StringWriter();
    thrown.printStackTrace(new PrintWriter(trace));
    return Secret.redact(trace.toString());
  }
}
