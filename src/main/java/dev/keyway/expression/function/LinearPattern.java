package dev.keyway.expression.function;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * A Java pattern respelled for RE2/J, whose time grows only in step with the text. The two spell
 * sets of characters differently, so Java is asked which characters each set holds, and they are
 * listed.
 */
final class LinearPattern {
  /** The most characters and sets in a pattern, once its counted repeats are written out. */
  private static final int LARGEST = 10_000;

  private static final String LINE_ENDS = "\n\r\u0085\u2028\u2029";
  private static final Pattern REPEAT =
      Pattern.compile("(?:[*+?]|\\{(\\d{1,9})(?:,(\\d{0,9}))?})\\??");
  private static final Pattern GROUP = Pattern.compile("\\((?:\\?:|\\?<\\w+>|(?!\\?))");
  private static final Pattern LEADING_FLAGS = Pattern.compile("\\(\\?[isuU]+\\)");
  private static final Pattern ESCAPED_SET =
      Pattern.compile(
          "\\\\(?:[pPxN]\\{[^}]*}|[pPc].|x..|u(?![dD][89abAB])....|0[0-3]?[0-7]{1,2}|[dDsSwWhHvVtnrfae]|[^a-zA-Z0-9])");

  private final String written;
  private final int flags;
  private final boolean isTest;
  private final String leadingFlags;
  private final Map<String, String> listedSets = new HashMap<>();
  private final StringBuilder spelled = new StringBuilder();

  /** The sizes so far of the groups that are open around the current one. */
  private final Deque<Long> outerSizes = new ArrayDeque<>();

  private long size;
  private long lastSize;
  private int at;
  private boolean hasLineEnd;
  private boolean hasWordBoundary;
  private com.google.re2j.@Nullable Pattern compiled;

  /**
   * Respells a valid pattern, which may take some tenths of a second.
   *
   * @param isTest whether it is only asked if there is a match, and not where
   */
  LinearPattern(String written, int flags, boolean isTest) {
    this.written = written;
    this.flags = flags;
    this.isTest = isTest;
    leadingFlags = take(LEADING_FLAGS) == null ? "" : written.substring(0, at);
    boolean isRespelled = true;
    while (isRespelled && at < written.length()) {
      isRespelled = respellNext() && size <= LARGEST;
    }
    try {
      compiled = isRespelled ? com.google.re2j.Pattern.compile(spelled.toString()) : null;
    } catch (com.google.re2j.PatternSyntaxException tooManyRepeats) {
      compiled = null;
    }
  }

  /** The pattern, or null unless it is sure to find in a text what Java's would. */
  com.google.re2j.@Nullable Pattern forText(String text) {
    boolean endsLine = !text.isEmpty() && LINE_ENDS.indexOf(text.charAt(text.length() - 1)) >= 0;
    boolean differs =
        (hasLineEnd && endsLine)
            || (hasWordBoundary && text.chars().anyMatch(character -> character > 127));
    return differs ? null : compiled;
  }

  /** About how many steps it may take for each character that it reads. */
  long size() {
    return Math.max(1, size);
  }

  private @Nullable MatchResult take(Pattern piece) {
    Matcher matcher = piece.matcher(written).region(at, written.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    at = matcher.end();
    return matcher;
  }

  /** Returns false at what RE2 lacks, such as a lookahead or a back reference. */
  private boolean respellNext() {
    int start = at;
    MatchResult repeat = take(REPEAT);
    if (repeat != null) {
      String most =
          repeat.group(2) == null || repeat.group(2).isEmpty() ? repeat.group(1) : repeat.group(2);
      size += most == null ? 0 : lastSize * Long.parseLong(most);
      spelled.append(repeat.group());
      return take(REPEAT) == null;
    }
    if (take(GROUP) != null) {
      spelled.append(written.startsWith("(?:", start) ? "(?:" : "(");
      outerSizes.push(size);
      size = 0;
      return true;
    }
    if (take(ESCAPED_SET) != null) {
      return addSet(written.substring(start, at));
    }
    at = written.offsetByCodePoints(at, 1);
    switch (written.charAt(start)) {
      case '(', '{' -> {
        return false;
      }
      case '\\' -> {
        return addAnchor(written.charAt(at++));
      }
      case '[' -> {
        return addBracketed(start);
      }
      case ')' -> {
        lastSize = size;
        size += outerSizes.pop();
        spelled.append(')');
      }
      case '|', '^' -> spelled.append(written.charAt(start));
      case '$' -> addLineEnd();
      default -> {
        return addSet(written.substring(start, at));
      }
    }
    return true;
  }

  private boolean addAnchor(char letter) {
    hasWordBoundary |= letter == 'b' || letter == 'B';
    spelled.append('\\').append(letter);
    return "bBAz".indexOf(letter) >= 0;
  }

  /** Java's {@code $} also holds before a line end that ends the text. */
  private void addLineEnd() {
    if (isTest && at == written.length() && !written.contains("\\r") && !written.contains("\r")) {
      spelled.append("(?:\r\n|[").append(LINE_ENDS).append("])?");
    } else {
      hasLineEnd = true;
    }
    spelled.append("\\z");
  }

  /** Sets may nest, so this one ends at the first bracket that makes it a valid pattern. */
  private boolean addBracketed(int start) {
    for (at = written.indexOf(']', at) + 1; at > 0; at = written.indexOf(']', at) + 1) {
      if (isValid(written.substring(start, at))) {
        return addSet(written.substring(start, at));
      }
    }
    return false;
  }

  private boolean isValid(String set) {
    try {
      return Pattern.compile(set, flags) != null;
    } catch (PatternSyntaxException unclosed) {
      return false;
    }
  }

  private boolean addSet(String set) {
    spelled.append(listedSets.computeIfAbsent(set, this::list));
    lastSize = 1;
    size++;
    return true;
  }

  /** The characters that a pattern of one character matches, as ranges. */
  private String list(String set) {
    int last = set.codePointBefore(set.length());
    boolean ignoresCase = (flags & Pattern.CASE_INSENSITIVE) != 0 || leadingFlags.contains("i");
    boolean isLiteral =
        set.equals("\\" + Character.toString(last))
            ? !Character.isLetter(last)
            : set.equals(Character.toString(last)) && last != '.';
    if (isLiteral && (!ignoresCase || (last < 128 && !Character.isLetter(last)))) {
      return hex(last);
    }
    Matcher matcher = Pattern.compile(leadingFlags + set, flags).matcher("");
    StringBuilder character = new StringBuilder();
    IntPredicate holds =
        code ->
            code <= Character.MAX_CODE_POINT
                && matcher.reset(character.delete(0, 2).appendCodePoint(code)).matches();
    StringBuilder ranges = new StringBuilder();
    for (int code = 0; code <= Character.MAX_CODE_POINT; code++) {
      int first = code;
      while (holds.test(code)) {
        code++;
      }
      if (code > first) {
        ranges.append(hex(first)).append('-').append(hex(code - 1));
      }
    }
    return ranges.isEmpty() ? "[^\\s\\S]" : "[" + ranges + "]";
  }

  private static String hex(int code) {
    return "\\x{" + Integer.toHexString(code) + "}";
  }
}
