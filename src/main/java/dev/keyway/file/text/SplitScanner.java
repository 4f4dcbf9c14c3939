package dev.keyway.file.text;

import dev.keyway.data.Bytes;
import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Finds where a delimited file can be cut: after a line feed that is outside quotes. It reads the
 * file once, by the quoting rule of {@link RecordReader}, and counts lines on the way.
 *
 * <p>Stretches are scanned side by side, each on the guess that its first line feed is outside
 * quotes. A guess counts only if the stretch before ends there; if not, the stretch is scanned
 * again from where that one did end.
 */
public final class SplitScanner {
  private static final int BUFFER = 1 << 17;
  private static final long LINE_FEEDS = Bytes.repeat('\n');
  private static final long RETURNS = Bytes.repeat('\r');

  /** The bytes of a split, and the line that it begins on. */
  public record Range(long from, long to, long firstLine) implements Serializable {}

  /** Whole records, up to {@link TextFile#END} if no cut follows them. */
  private record Stretch(long from, long to, long lines) {}

  private final TextSyntax syntax;
  private final long delimiters;
  private final long quotes;
  private final long target;
  private final byte[] buffer = new byte[BUFFER + 8];

  private long to = TextFile.END;
  private long base;
  private long lines;
  private boolean isQuoted;
  private long closingQuote = -2;
  private long lastReturn = -2;
  private byte beforeBuffer = '\n';

  private SplitScanner(TextSyntax syntax, long target) {
    this.syntax = syntax;
    this.target = target;
    delimiters = Bytes.repeat(syntax.delimiterByte());
    quotes = syntax.quote() == 0 ? RETURNS : Bytes.repeat(syntax.quote());
  }

  /** Splits of about the given size, or one if the file can only be read from its start. */
  public static List<Range> ranges(TextFile file, TextSyntax syntax, long splitBytes) {
    // The last split needs no scan, and takes what would be too little for one of its own.
    long cuts =
        file.isSplittable() && syntax.isSimple()
            ? (file.size() - file.start() - splitBytes / 2 - 1) / splitBytes
            : 0;
    List<Stretch> guesses =
        LongStream.range(0, cuts)
            .parallel()
            .map(cut -> file.start() + cut * splitBytes)
            .mapToObj(at -> new SplitScanner(syntax, at + splitBytes).guess(file, at))
            .toList();
    List<Range> ranges = new ArrayList<>();
    long start = file.start();
    long line = 1;
    for (int cut = 0; cut < guesses.size(); cut++) {
      long target = file.start() + (cut + 1) * splitBytes;
      if (start < target) {
        Stretch guess = guesses.get(cut);
        Stretch stretch =
            guess.from() == start && guess.to() != TextFile.END
                ? guess
                : new SplitScanner(syntax, target).scan(file, start, TextFile.END);
        if (stretch.to() == TextFile.END) {
          break;
        }
        ranges.add(new Range(start, stretch.to(), line));
        start = stretch.to();
        line += stretch.lines();
      }
    }
    ranges.add(new Range(start, TextFile.END, line));
    return ranges;
  }

  /** Scans from the first line that starts at or after a position, and not far past the target. */
  private Stretch guess(TextFile file, long position) {
    long start = position;
    if (position > file.start()) {
      try (InputStream in = new BufferedInputStream(file.stored(--start))) {
        do {
          start++;
        } while (start < target && in.read() != '\n');
      } catch (IOException e) {
        throw failure(file, e);
      }
    }
    return start < target ? scan(file, start, target + BUFFER) : new Stretch(-1, TextFile.END, 0);
  }

  /** Scans from the start of a record to the first cut at or after the target, or to a limit. */
  private Stretch scan(TextFile file, long start, long limit) {
    base = start;
    try (InputStream in = file.stored(start)) {
      for (int length = BUFFER;
          to == TextFile.END && length == BUFFER && base < limit;
          base += length) {
        length = in.readNBytes(buffer, 0, BUFFER);
        scanBuffer(length);
      }
    } catch (IOException e) {
      throw failure(file, e);
    }
    return new Stretch(start, to, lines);
  }

  private static KeywayException failure(TextFile file, IOException cause) {
    return KeywayException.failed(Storage.cannotRead(file.path(), cause), cause);
  }

  private void scanBuffer(int length) {
    Arrays.fill(buffer, length, length + 8, (byte) 'x');
    boolean isPassed = base + length < target && passOver(length);
    for (int at = 0; !isPassed && at < length && to == TextFile.END; at += 8) {
      long word = Bytes.word(buffer, at);
      long found =
          Bytes.find(word, LINE_FEEDS) | Bytes.find(word, quotes) | Bytes.find(word, RETURNS);
      for (; found != 0 && to == TextFile.END; found &= found - 1) {
        visit(at + (Long.numberOfTrailingZeros(found) >>> 3));
      }
    }
    beforeBuffer = before(length);
  }

  /**
   * Goes to the buffer's end eight bytes at a time, on the view that quotes open and close in turn.
   * Returns false, and changes nothing, if that has a quote open where none can.
   */
  private boolean passOver(int length) {
    byte last = beforeBuffer == syntax.quote() ? (byte) 'x' : beforeBuffer;
    long previous = (long) (closingQuote == base - 1 ? '\n' : last) << 56;
    long previousReturns = lastReturn == base - 1 ? Long.MIN_VALUE : 0;
    long parity = isQuoted ? 1 : 0;
    long misplaced = 0;
    int breaks = 0;
    for (int at = 0; at < length; at += 8) {
      long word = Bytes.word(buffer, at);
      long returns = Bytes.find(word, RETURNS);
      long afterReturns = returns << 8 | previousReturns >>> 56;
      breaks += Long.bitCount(returns | (Bytes.find(word, LINE_FEEDS) & ~afterReturns));
      long found = Bytes.find(word, quotes) & ~returns;
      if (found != 0) {
        // The lowest bit of each byte then says whether the quotes so far are odd.
        long counts = ((found >>> 7) + parity) * Bytes.repeat(1);
        misplaced |= found & (counts << 7) & ~mayPrecedeQuote(word << 8 | previous >>> 56);
        parity = (counts >>> 56) & 1;
      }
      previous = word;
      previousReturns = returns;
    }
    if (misplaced != 0) {
      return false;
    }
    lines += breaks;
    isQuoted = parity != 0;
    if (length > 0 && buffer[length - 1] == '\r') {
      lastReturn = base + length - 1;
    } else if (length > 0 && buffer[length - 1] == (byte) quotes && !isQuoted) {
      closingQuote = base + length - 1;
    }
    return true;
  }

  /** Marks the bytes after which a quote opens a field, or is the second of a pair. */
  private long mayPrecedeQuote(long word) {
    return Bytes.find(word, delimiters)
        | Bytes.find(word, quotes)
        | Bytes.find(word, LINE_FEEDS)
        | Bytes.find(word, RETURNS);
  }

  private void visit(int at) {
    long offset = base + at;
    if (buffer[at] == '\r') {
      lines++;
      lastReturn = offset;
    } else if (buffer[at] == '\n') {
      lines += lastReturn == offset - 1 ? 0 : 1;
      if (!isQuoted && offset + 1 >= target) {
        to = offset + 1;
      }
    } else if (isQuoted) {
      isQuoted = false;
      closingQuote = offset;
    } else {
      byte previous = before(at);
      isQuoted =
          closingQuote == offset - 1
              || previous == syntax.delimiterByte()
              || previous == '\n'
              || previous == '\r';
    }
  }

  /** The byte before a position, passing over the spaces that a field's start may have. */
  private byte before(int position) {
    int at = position - 1;
    while (at >= 0 && syntax.trim() && buffer[at] == ' ') {
      at--;
    }
    return at < 0 ? beforeBuffer : buffer[at];
  }
}
