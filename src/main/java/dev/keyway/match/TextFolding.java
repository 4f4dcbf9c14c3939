package dev.keyway.match;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Gives equal texts the same bytes: composed Unicode, ordinary spaces for no-break ones, no
 * trailing spaces, nothing that is ignored.
 *
 * <p>{@link #foldUnicode} is the rule. Most characters fold the same whatever stands beside them,
 * so a table remembers what the rule makes of each, and only other texts go through it whole.
 */
final class TextFolding {
  private static final Pattern ACCENTS = Pattern.compile("[\\u0300-\\u036F]+");
  private static final Pattern WIDE_SPACES = Pattern.compile("\\p{Zs}");
  private static final String STROKED = "ØøŁłĐđĦħı";
  private static final String UNSTROKED = "OoLlDdHhi";
  private static final Map<Set<Ignore>, TextFolding> FOLDINGS = new ConcurrentHashMap<>();

  /** The entry of a character that the table cannot fold. */
  private static final int NEEDS_RULE = -1;

  private static final int ENTRY_BYTES = 3;

  private final Set<Ignore> ignore;
  private final boolean lowersCase;
  private final boolean squeezes;

  /**
   * For each character its folded bytes, with their count in the top byte; 0 until it is first met.
   * Threads that fill in an entry at the same time write the same value.
   */
  private final int[] table = new int[Character.MAX_VALUE + 1];

  private TextFolding(Set<Ignore> ignore) {
    this.ignore = ignore;
    lowersCase = ignore.contains(Ignore.CASE);
    squeezes = ignore.contains(Ignore.SPACES);
  }

  /** Returns the column itself if folding changes nothing, as is usual. */
  static Column fold(Column column, Set<Ignore> ignore) {
    return FOLDINGS.computeIfAbsent(ignore, TextFolding::new).fold(column);
  }

  private Column fold(Column column) {
    if (!lowersCase && !squeezes && isFolded(column)) {
      return column;
    }
    ColumnBuilder out = new ColumnBuilder(Type.TEXT, column.size());
    ByteBuilder text = out.bytes();
    for (int row = 0; row < column.size(); row++) {
      if (column.isNull(row)) {
        out.appendNull();
        continue;
      }
      int start = text.size();
      int from = column.offset(row);
      if (!foldByTable(column.bytes(), from, from + column.length(row), text)) {
        text.writeText(foldUnicode(column.getString(row), ignore));
      }
      text.resize(trim(text.array(), start, text.size()));
      out.appendWritten(text.size() - start);
    }
    return out.build();
  }

  private boolean isFolded(Column column) {
    byte[] bytes = column.bytes();
    for (int row = 0; row < column.size(); row++) {
      int from = column.offset(row);
      int length = column.length(row);
      if (length > 0 && bytes[from + length - 1] == ' ') {
        return false;
      }
      if (!Bytes.isAscii(bytes, from, length)
          && !keepsEachCharacter(bytes, from, from + length)
          && !(ignore.isEmpty() && needsNoRule(column.getString(row)))) {
        return false;
      }
    }
    return true;
  }

  private static boolean needsNoRule(String text) {
    return Normalizer.isNormalized(text, Normalizer.Form.NFC)
        && withOrdinarySpaces(text).equals(text);
  }

  /**
   * No-break spaces look like ordinary ones, and come with text from web pages and spreadsheets.
   */
  private static String withOrdinarySpaces(String text) {
    return text.replace('\u00A0', ' ').replace('\u2007', ' ').replace('\u202F', ' ');
  }

  private boolean keepsEachCharacter(byte[] bytes, int from, int to) {
    for (int at = from; at < to; ) {
      long word = Bytes.word(bytes, at, to - at);
      if (bytes[at] >= 0) {
        at += asciiBytes(word);
        continue;
      }
      int width = width(word);
      if (entry(word) != pack(word, width)) {
        return false;
      }
      at += width;
    }
    return true;
  }

  /** Writes a folded text and returns true, or writes nothing if it needs the rule. */
  private boolean foldByTable(byte[] bytes, int from, int to, ByteBuilder out) {
    byte[] target = out.reserve(2 * (to - from) + Long.BYTES);
    int end = out.size();
    for (int at = from; at < to; ) {
      long word = Bytes.word(bytes, at, to - at);
      if (bytes[at] >= 0) {
        int run = Math.min(asciiBytes(word), to - at);
        Bytes.putWord(target, end, lowersCase ? lowerAscii(word) : word);
        at += run;
        end += run;
        continue;
      }
      int entry = entry(word);
      if (entry == NEEDS_RULE) {
        return false;
      }
      Bytes.putWord(target, end, entry);
      at += width(word);
      end += entry >>> 24;
    }
    out.resize(end);
    return true;
  }

  /** How many bytes a word begins with that are ASCII. */
  private static int asciiBytes(long word) {
    return Long.numberOfTrailingZeros(word & Bytes.HIGH_BITS) >>> 3;
  }

  /** Right for the ASCII bytes that a word begins with. */
  private static long lowerAscii(long word) {
    long fromA = word + Bytes.repeat(0x80 - 'A');
    long pastZ = word + Bytes.repeat(0x80 - 'Z' - 1);
    return word | ((fromA & ~pastZ & Bytes.HIGH_BITS) >>> 2);
  }

  /** The bytes of the character that a word begins with, if it is one of two or three. */
  private static int width(long word) {
    return 2 + (((int) word >>> 5) & 1);
  }

  private static int pack(long word, int length) {
    return (length << 24) | ((int) word & ~(-1 << (Byte.SIZE * length)));
  }

  /** The entry of the character that a word begins with, which is not ASCII. */
  private int entry(long word) {
    int bits = (int) word;
    int character;
    if ((bits & 0xC0E0) == 0x80C0) {
      character = ((bits & 0x1F) << 6) | ((bits >>> 8) & 0x3F);
    } else if ((bits & 0xC0C0F0) == 0x8080E0) {
      character = ((bits & 0x0F) << 12) | ((bits >>> 2) & 0xFC0) | ((bits >>> 16) & 0x3F);
    } else {
      return NEEDS_RULE;
    }
    int entry = table[character];
    return entry != 0 ? entry : learn((char) character);
  }

  private int learn(char character) {
    String folded = foldUnicode(String.valueOf(character), ignore);
    byte[] bytes = folded.getBytes(UTF_8);
    boolean fits =
        standsAlone(character) && bytes.length <= ENTRY_BYTES && standsAlone(folded.charAt(0));
    int entry = fits ? pack(Bytes.word(bytes, 0, bytes.length), bytes.length) : NEEDS_RULE;
    table[character] = entry;
    return entry;
  }

  /** Whether a character never joins the one before it, as marks and Hangul's letters do. */
  private static boolean standsAlone(char character) {
    return switch (Character.getType(character)) {
      case Character.NON_SPACING_MARK,
          Character.COMBINING_SPACING_MARK,
          Character.ENCLOSING_MARK,
          Character.SURROGATE ->
          false;
      default -> !Character.UnicodeBlock.HANGUL_JAMO.equals(Character.UnicodeBlock.of(character));
    };
  }

  /** Folds all but the ordinary spaces and tabs. */
  static String foldUnicode(String text, Set<Ignore> ignore) {
    String folded = ignore.isEmpty() ? text : Normalizer.normalize(text, Normalizer.Form.NFD);
    if (ignore.contains(Ignore.ACCENTS)) {
      folded = ACCENTS.matcher(folded).replaceAll("");
      for (int i = 0; i < STROKED.length(); i++) {
        folded = folded.replace(STROKED.charAt(i), UNSTROKED.charAt(i));
      }
    }
    if (ignore.contains(Ignore.CASE)) {
      // By way of upper case, so that ß equals SS. Sigma is one letter, even at the end of a word.
      folded = folded.toLowerCase(Locale.ROOT).toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
      folded = folded.replace('ς', 'σ');
    }
    if (ignore.contains(Ignore.SPACES)) {
      folded = WIDE_SPACES.matcher(folded).replaceAll(" ");
    }
    return Normalizer.normalize(withOrdinarySpaces(folded), Normalizer.Form.NFC);
  }

  /** Drops the spaces that do not count, in place, and returns where the text then ends. */
  private int trim(byte[] text, int from, int to) {
    int end = squeezes ? squeeze(text, from, to) : to;
    while (end > from && text[end - 1] == ' ') {
      end--;
    }
    return end;
  }

  private static int squeeze(byte[] text, int from, int to) {
    int end = from;
    for (int at = from; at < to; at++) {
      if (text[at] != ' ' && text[at] != '\t') {
        text[end++] = text[at];
      } else if (end > from && text[end - 1] != ' ') {
        text[end++] = ' ';
      }
    }
    return end;
  }
}
