package dev.keyway.data;

import java.util.regex.Pattern;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * A failure that a user can act on. The message names the place, the value and the mend, and is
 * shown without a stack trace.
 */
@API(status = API.Status.STABLE)
public class KeywayException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_QUOTED_VALUE = 120;

  /** Controls, format marks, all spaces but the ordinary one, and letters that are blank. */
  private static final Pattern INVISIBLE =
      Pattern.compile(
          "[\\p{Cc}\\p{Cf}\\p{Z}\\u034F\\u115F\\u1160\\u2800\\u3164\\uFE00-\\uFE0F\\uFFA0&&[^ ]]");

  /** What the failure lets the caller do next. */
  public enum Kind {
    /** The data or a database failed the run. Nothing was published, so it can be rerun. */
    FAILED(1),
    /** The command or the pipeline is wrong. No row was written. */
    INVALID(2),
    /** Something was published, or may have been. A blind rerun may duplicate rows. */
    PUBLISHED(3);

    private final int exitStatus;

    Kind(int exitStatus) {
      this.exitStatus = exitStatus;
    }

    public int exitStatus() {
      return exitStatus;
    }
  }

  private final Kind kind;

  public KeywayException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  public static KeywayException invalid(String message) {
    return new KeywayException(Kind.INVALID, message, null);
  }

  public static KeywayException invalid(String message, Throwable cause) {
    return new KeywayException(Kind.INVALID, message, cause);
  }

  public static KeywayException failed(String message) {
    return new KeywayException(Kind.FAILED, message, null);
  }

  public static KeywayException failed(String message, Throwable cause) {
    return new KeywayException(Kind.FAILED, message, cause);
  }

  /** A user's value as a message shows it: in quotes, on one line, and cut if it is long. */
  public static String quote(@Nullable String value) {
    if (value == null) {
      return "NULL";
    }
    String shown =
        value.length() > LONGEST_QUOTED_VALUE
            ? value.substring(0, LONGEST_QUOTED_VALUE) + "..."
            : value;
    return '"' + printable(shown) + '"';
  }

  /**
   * Text in which each character that cannot be seen is spelled out, as {@code \n} or {@code
   * <U+200B>}. It then shows why two values differ, and cannot steer a terminal.
   */
  public static String printable(String text) {
    return INVISIBLE
        .matcher(text.replace("\r", "\\r").replace("\n", "\\n").replace("\t", "\\t"))
        .replaceAll(found -> "<U+%04X>".formatted(found.group().codePointAt(0)));
  }

  public Kind kind() {
    return kind;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  /** The same failure, with the place where it happened in front of its message. */
  public KeywayException in(String place) {
    return new KeywayException(kind, place + ": " + getMessage(), this);
  }
}
