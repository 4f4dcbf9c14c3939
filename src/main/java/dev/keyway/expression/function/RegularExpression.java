package dev.keyway.expression.function;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.expression.eval.Coercions;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.RowFailure;
import dev.keyway.expression.eval.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * The REGEXP functions, with Java's patterns and PostgreSQL's flags. Each row's work is bounded.
 * Java's own engine is the quicker on most texts, so it tries first. Where it backtracks much or
 * runs out of stack, a {@link LinearPattern} takes over.
 */
final class RegularExpression {
  private static final int MOST_READS = 10_000_000;
  private static final long MOST_LINEAR_STEPS = 500_000_000;
  private static final long DEEP_STACK_BYTES = 128 << 20;
  private static final int TRIAL_READS = 100_000;
  private static final int TRIAL_READS_A_CHARACTER = 20;

  private final CallArguments call;
  private final Pattern pattern;
  private final boolean isGlobal;
  private @Nullable LinearPattern linear;

  /** A search through one text, by either engine. */
  private record Search(BooleanSupplier find, IntUnaryOperator start, IntUnaryOperator end) {
    String group(String text, int number) {
      int from = start.applyAsInt(number);
      return from < 0 ? "" : text.substring(from, end.applyAsInt(number));
    }
  }

  /** Literal text of a replacement, and the group that follows it, or -1. */
  private record Piece(String text, int group) {}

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
    return compute(Type.BOOLEAN, (text, search) -> search.find().getAsBoolean());
  }

  Node extract() {
    return compute(
        Type.TEXT, (text, search) -> search.find().getAsBoolean() ? search.group(text, 0) : null);
  }

  Node replace() {
    List<Piece> replacement = replacement(call.fixedText(2));
    return compute(
        Type.TEXT,
        (text, search) -> {
          StringBuilder result = new StringBuilder();
          int copied = 0;
          for (boolean more = true; more && search.find().getAsBoolean(); more = isGlobal) {
            result.append(text, copied, search.start().applyAsInt(0));
            for (Piece piece : replacement) {
              result
                  .append(piece.text())
                  .append(piece.group() < 0 ? "" : search.group(text, piece.group()));
              Texts.requireRoom(result.length(), text.length());
            }
            copied = search.end().applyAsInt(0);
          }
          return result.append(text, copied, text.length()).toString();
        });
  }

  /** Reads {@code \1} as a group, {@code \\} as a backslash, and all else as it stands. */
  private List<Piece> replacement(String written) {
    List<Piece> pieces = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < written.length(); at++) {
      char next =
          at + 1 < written.length() && written.charAt(at) == '\\' ? written.charAt(at + 1) : ' ';
      if (next >= '0' && next <= '9') {
        if (next - '0' > pattern.matcher("").groupCount()) {
          throw KeywayException.invalid("the pattern has no group " + next);
        }
        pieces.add(new Piece(text.toString(), written.charAt(++at) - '0'));
        text.setLength(0);
      } else {
        text.append(written.charAt(next == '\\' ? ++at : at));
      }
    }
    pieces.add(new Piece(text.toString(), -1));
    return pieces;
  }

  private Node compute(Type type, BiFunction<String, Search, @Nullable Object> result) {
    return Kernel.strict(
        call.function(),
        type,
        List.of(Coercions.to(Type.TEXT, call.get(0))),
        (in, row, out) -> {
          String text = in[0].getString(row);
          try {
            out.append(
                result.apply(
                    text,
                    backtrack(text, TRIAL_READS + (long) TRIAL_READS_A_CHARACTER * text.length())));
          } catch (MeteredText.OutOfReads | StackOverflowError gaveUp) {
            out.append(retry(text, type.equals(Type.BOOLEAN), result));
          }
        });
  }

  private @Nullable Object retry(
      String text, boolean isTest, BiFunction<String, Search, @Nullable Object> result) {
    LinearPattern respelled = linear(isTest);
    com.google.re2j.Pattern linearPattern = respelled.forText(text);
    try {
      if (linearPattern == null) {
        return onDeepStack(() -> result.apply(text, backtrack(text, MOST_READS)));
      }
      com.google.re2j.Matcher matcher =
          linearPattern.matcher(
              new MeteredText(text, MOST_LINEAR_STEPS / Math.max(10, respelled.size())));
      return result.apply(text, new Search(matcher::find, matcher::start, matcher::end));
    } catch (MeteredText.OutOfReads | StackOverflowError gaveUp) {
      throw new RowFailure(
          "the pattern needs too many steps for this text; simplify it"
              + (linearPattern == null
                  ? ", and avoid lookarounds, back references and \\b, which need backtracking"
                  : ""));
    }
  }

  /**
   * Java's engine calls itself for each repeat of a group, which an ordinary thread has little room
   * for.
   */
  private static @Nullable Object onDeepStack(Supplier<@Nullable Object> search) {
    try {
      return CompletableFuture.supplyAsync(
              search, work -> new Thread(null, work, "keyway-pattern", DEEP_STACK_BYTES).start())
          .join();
    } catch (CompletionException e) {
      throw ExceptionUtils.asRuntimeException(requireNonNull(e.getCause()));
    }
  }

  private synchronized LinearPattern linear(boolean isTest) {
    if (linear == null) {
      linear = new LinearPattern(pattern.pattern(), pattern.flags(), isTest);
    }
    return linear;
  }

  private Search backtrack(String text, long reads) {
    Matcher matcher = pattern.matcher(new MeteredText(text, reads));
    return new Search(matcher::find, matcher::start, matcher::end);
  }
}
