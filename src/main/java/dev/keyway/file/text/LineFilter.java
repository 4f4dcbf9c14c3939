package dev.keyway.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.KeywayException;
import dev.keyway.expression.function.MeteredText;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Tests records against the {@code lines} setting, on one thread. */
public final class LineFilter {
  /** How often a pattern may look at a line's characters, beside a hundred times at each. */
  private static final long MOST_STEPS = 50_000_000;

  private static final Pattern PLAIN_START = Pattern.compile("\\^[\\w ,;:=/-]+");

  private final String path;
  private final @Nullable Matcher matcher;

  /** All that a pattern such as {@code ^D} asks for, or nothing. */
  private final byte[] prefix;

  /** Without a pattern, every line passes. */
  public LineFilter(String path, @Nullable Pattern pattern) {
    this.path = path;
    matcher = pattern == null ? null : pattern.matcher("");
    prefix =
        pattern != null && PLAIN_START.matcher(pattern.pattern()).matches()
            ? pattern.pattern().substring(1).getBytes(UTF_8)
            : new byte[0];
  }

  static Pattern compile(String pattern) {
    try {
      return Pattern.compile(pattern);
    } catch (PatternSyntaxException e) {
      throw KeywayException.invalid("lines is not a regular expression: " + e.getDescription(), e);
    }
  }

  /** Whether the pattern is found in the reader's current record. */
  public boolean passes(RecordReader reader) {
    if (matcher == null) {
      return true;
    }
    if (prefix.length > 0 && !reader.isRewritten()) {
      long span = reader.recordSpan();
      int from = (int) (span >>> 32);
      return (int) span >= prefix.length
          && Arrays.equals(reader.buffer(), from, from + prefix.length, prefix, 0, prefix.length);
    }
    String line = reader.raw();
    try {
      return matcher.reset(new MeteredText(line, MOST_STEPS + 100L * line.length())).find();
    } catch (MeteredText.OutOfReads | StackOverflowError gaveUp) {
      throw KeywayException.failed(
          "%s, line %s: the pattern in lines needs too many steps for this line; simplify it"
              .formatted(path, reader.line()),
          gaveUp);
    }
  }
}
