package dev.keyway.expression.function;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.expression.eval.Coercions;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.RowFailure;
import dev.keyway.expression.eval.Texts;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * The REGEXP functions, with Java's patterns and PostgreSQL's flags. Each row's work is bounded.
 */
final class RegularExpression {
  private static final int MOST_STEPS = 10_000_000;

  private final CallArguments call;
  private final Pattern pattern;
  private final boolean isGlobal;

  RegularExpression(CallArguments call, int flagsPosition) {
    this.call = call;
    String flags = call.size() > flagsPosition ? call.fixedText(flagsPosition) : "";
    if (!flags.matches("[gi]*")) {
      throw KeywayException.invalid("the flags are g (every match) and i (ignore case)");
    }
    isGlobal = flags.contains("g");
    try {
      int options = flags.contains("i") ? Pattern.CASE_INSENSITIVE : 0;
      pattern =
          Pattern.compile(
              posixClasses(call.fixedText(1)), options | Pattern.UNICODE_CHARACTER_CLASS);
    } catch (PatternSyntaxException e) {
      throw KeywayException.invalid("the pattern is not valid: " + e.getDescription(), e);
    }
  }

  /** Java would read {@code [:digit:]} as a set of five signs. */
  private static String posixClasses(String pattern) {
    return pattern.replaceAll(
        "\\[:(alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit):]",
        "\\\\p{$1}");
  }

  Node test() {
    return compute(Type.BOOLEAN, Matcher::find);
  }

  Node extract() {
    return compute(Type.TEXT, matcher -> matcher.find() ? matcher.group() : null);
  }

  Node replace() {
    String replacement = replacement(call.fixedText(2));
    return compute(
        Type.TEXT,
        matcher -> {
          StringBuilder result = new StringBuilder();
          for (boolean more = true; more && matcher.find(); more = isGlobal) {
            matcher.appendReplacement(result, replacement);
            Texts.requireRoom(result.length(), matcher.regionEnd());
          }
          return matcher.appendTail(result).toString();
        });
  }

  /** Respells {@code \1} as Java's {@code $1}, and makes all else literal. */
  private String replacement(String written) {
    StringBuilder result = new StringBuilder();
    for (int at = 0; at < written.length(); at++) {
      char next =
          at + 1 < written.length() && written.charAt(at) == '\\' ? written.charAt(at + 1) : ' ';
      if (next >= '0' && next <= '9') {
        if (next - '0' > pattern.matcher("").groupCount()) {
          throw KeywayException.invalid("the pattern has no group " + next);
        }
        result.append('$').append(written.charAt(++at));
      } else {
        result.append('\\').append(written.charAt(next == '\\' ? ++at : at));
      }
    }
    return result.toString();
  }

  private Node compute(Type type, Function<Matcher, @Nullable Object> result) {
    return Kernel.strict(
        call.function(),
        type,
        List.of(Coercions.to(Type.TEXT, call.get(0))),
        (in, row, out) -> {
          try {
            out.append(result.apply(pattern.matcher(new Metered(in[0].getString(row)))));
          } catch (StackOverflowError e) {
            throw tooMuchWork();
          }
        });
  }

  private static RowFailure tooMuchWork() {
    return new RowFailure("the pattern needs too many steps for this text; simplify it");
  }

  /** Text that counts how often it is read, to stop a pattern that backtracks without end. */
  private static final class Metered implements CharSequence {
    private final String text;
    private int steps;

    Metered(String text) {
      this.text = text;
    }

    @Override
    public char charAt(int index) {
      if (++steps > MOST_STEPS) {
        throw tooMuchWork();
      }
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.subSequence(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
