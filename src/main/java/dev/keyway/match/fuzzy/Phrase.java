package dev.keyway.match.fuzzy;

import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import java.text.Normalizer;
import java.util.Arrays;

/** The words of one row's columns, without punctuation. A buffer that one thread fills again. */
final class Phrase {
  /** The rest of a longer value counts as one word, which bounds the cost of comparing it. */
  private static final int MOST_WORDS_A_COLUMN = 100;

  private static final int LONGEST_CONTRACTION = 5;
  private static final int IN_BRACKETS = 1;
  private static final int NOTHING = ' ';

  /** The letters and digits of all words, with nothing between them. */
  char[] letters = new char[64];

  /** Each word's number in the {@link Vocabulary}, once the caller has set it. */
  int[] ids = new int[16];

  private int[] starts = new int[17];
  private byte[] places = new byte[16];
  private int size;
  private int length;
  private int firstOfColumn;
  private int brackets;
  private boolean isInWord;

  int size() {
    return size;
  }

  /** Where a word begins in {@link #letters}; the next word's start ends it. */
  int start(int word) {
    return starts[word];
  }

  int length(int word) {
    return starts[word + 1] - starts[word];
  }

  /** A word's column, and whether it stood in brackets, as {@link #append} takes them. */
  byte place(int word) {
    return places[word];
  }

  int column(int word) {
    return columnOf(places[word]);
  }

  static int columnOf(byte place) {
    return place >> 1;
  }

  boolean isInBrackets(int word) {
    return (places[word] & IN_BRACKETS) != 0;
  }

  boolean startsColumn(int word) {
    return word == 0 || column(word - 1) != column(word);
  }

  boolean hasDigit(int word) {
    for (int at = starts[word]; at < starts[word + 1]; at++) {
      if (letters[at] <= '9') {
        return true;
      }
    }
    return false;
  }

  char initial(int word) {
    return letters[starts[word]];
  }

  /** Whether the shorter of two words is the start of the other. */
  boolean startsAlike(int word, Phrase other, int its) {
    int shared = Math.min(length(word), other.length(its));
    return Arrays.equals(
        letters,
        starts[word],
        starts[word] + shared,
        other.letters,
        other.start(its),
        other.start(its) + shared);
  }

  /** Whether a word is the start of a longer one, or its first letter and a few more in order. */
  boolean abbreviates(int word, Phrase other, int full) {
    if (length(word) >= other.length(full) || initial(word) != other.initial(full)) {
      return false;
    }
    int at = starts[word];
    int end =
        length(word) <= LONGEST_CONTRACTION
            ? other.start(full + 1)
            : other.start(full) + length(word);
    for (int its = other.start(full); its < end && at < starts[word + 1]; its++) {
      at += letters[at] == other.letters[its] ? 1 : 0;
    }
    return at == starts[word + 1] && !hasDigit(word);
  }

  void clear() {
    size = 0;
    length = 0;
  }

  /** Adds a word that is already split off. */
  void append(int id, byte place, char[] source, int from, int to) {
    reserve(to - from);
    startWord(place);
    ids[size - 1] = id;
    System.arraycopy(source, from, letters, length, to - from);
    length += to - from;
    starts[size] = length;
  }

  /** Splits a row of text whose case and accents are folded already. */
  void read(Column[] columns, int row) {
    clear();
    for (int column = 0; column < columns.length; column++) {
      Column text = columns[column];
      firstOfColumn = size;
      brackets = 0;
      isInWord = false;
      if (text.isNull(row)) {
        continue;
      }
      if (Bytes.isAscii(text.bytes(), text.offset(row), text.length(row))) {
        readAscii(text.bytes(), text.offset(row), text.offset(row) + text.length(row), column);
      } else {
        readUnicode(text.getString(row), column);
      }
    }
  }

  private void readAscii(byte[] bytes, int from, int to, int column) {
    reserve(to - from);
    for (int at = from; at < to; at++) {
      int character = bytes[at];
      if ((character >= 'a' && character <= 'z') || isDigit(character)) {
        add((char) character, column);
      } else {
        punctuate(character, at + 1 < to ? bytes[at + 1] : NOTHING, column);
      }
    }
  }

  private void readUnicode(String text, int column) {
    int[] characters = text.codePoints().toArray();
    for (int at = 0; at < characters.length; at++) {
      int character = characters[at];
      if (Character.isIdeographic(character)) {
        // Such scripts have no spaces, and each character means about as much as a word.
        isInWord = false;
        addAll(plainForm(character), column);
        isInWord = false;
      } else if (Character.isLetterOrDigit(character) || isMark(character)) {
        addAll(plainForm(character), column);
      } else if (Character.getType(character) != Character.FORMAT) {
        reserve(1);
        punctuate(character, at + 1 < characters.length ? characters[at + 1] : NOTHING, column);
      }
    }
  }

  private static boolean isMark(int character) {
    int type = Character.getType(character);
    return type == Character.NON_SPACING_MARK || type == Character.COMBINING_SPACING_MARK;
  }

  /** Takes apart ligatures, wide forms and syllables. Hebrew's and Arabic's vowels are optional. */
  private static String plainForm(int character) {
    if (Character.isDigit(character)) {
      return Integer.toString(Character.digit(character, 10));
    }
    if (character >= 0x0590 && character <= 0x06FF && isMark(character)) {
      return "";
    }
    return switch (character) {
      case 'æ' -> "ae";
      case 'œ' -> "oe";
      default -> Normalizer.normalize(Character.toString(character), Normalizer.Form.NFKD);
    };
  }

  private static boolean isDigit(int character) {
    return character >= '0' && character <= '9';
  }

  /** An apostrophe ends no word, and the point of 1.5 is part of its number. */
  private void punctuate(int character, int next, int column) {
    boolean isPoint = character == '.' || character == ',';
    if (isPoint && isInWord && isDigit(letters[length - 1]) && isDigit(next)) {
      add('.', column);
    } else if (character != '\'' && character != '’') {
      isInWord = false;
      if (character == '(' || character == '[') {
        brackets++;
      } else if (brackets > 0 && (character == ')' || character == ']')) {
        brackets--;
      }
    }
  }

  private void addAll(String text, int column) {
    reserve(text.length());
    for (int at = 0; at < text.length(); at++) {
      add(text.charAt(at), column);
    }
  }

  private void add(char letter, int column) {
    if (!isInWord && size - firstOfColumn < MOST_WORDS_A_COLUMN) {
      startWord((byte) (column << 1 | (brackets > 0 ? IN_BRACKETS : 0)));
    }
    isInWord = true;
    letters[length++] = letter;
    starts[size] = length;
  }

  private void startWord(byte place) {
    if (size == ids.length) {
      ids = Arrays.copyOf(ids, 2 * size);
      places = Arrays.copyOf(places, 2 * size);
      starts = Arrays.copyOf(starts, 2 * size + 1);
    }
    places[size++] = place;
  }

  private void reserve(int more) {
    if (length + more > letters.length) {
      letters = Arrays.copyOf(letters, 2 * (length + more));
    }
  }

  /** Equal for rows that {@link #hasSameLetters}. */
  long hash() {
    long hash = 0;
    for (int word = 0; word < size; word++) {
      int column = column(word) << Character.SIZE;
      for (int at = starts[word]; at < starts[word + 1]; at++) {
        hash = hash * 0x100000001B3L + (letters[at] | column);
      }
    }
    return Bytes.mix(hash);
  }

  /** Whether each column has the same letters and digits, however they are split into words. */
  boolean hasSameLetters(Phrase other) {
    if (!Arrays.equals(letters, 0, length, other.letters, 0, other.length)) {
      return false;
    }
    for (int word = 0, its = 0; word < size && its < other.size; ) {
      if (column(word) != other.column(its)) {
        return false;
      }
      int order = Integer.compare(starts[word + 1], other.starts[its + 1]);
      word += order <= 0 ? 1 : 0;
      its += order >= 0 ? 1 : 0;
    }
    return true;
  }
}
