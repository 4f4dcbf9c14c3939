package dev.keyway.file.spi;

import dev.keyway.data.Column;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Spells the numbers and dates that a file stores as such, so that they keep their values when they
 * are read, like the text beside them, by the file's {@link TextFormat}.
 */
public final class NativeSpelling {
  private final boolean hasComma;
  private final boolean misreadsIso;

  public NativeSpelling(TextFormat format) {
    hasComma = format.decimalSeparator() == ',';
    misreadsIso =
        format.datePattern() != null
            && Stream.of("", "T04:05:06", "T04:05:06.789")
                .anyMatch(time -> misreads(format, "2001-02-03" + time));
  }

  private static boolean misreads(TextFormat format, String iso) {
    Column read =
        Conversions.convert(
            Column.of(Type.undeclared(format), iso), Type.TIMESTAMP, (row, problem) -> {});
    return !Objects.equals(read.get(0), Conversions.parse(iso, Type.TIMESTAMP));
  }

  public boolean changesNumbers() {
    return hasComma;
  }

  /** A number that is given with a decimal point. */
  public String number(String digits) {
    return hasComma ? digits.replace('.', ',') : digits;
  }

  /**
   * An ISO 8601 date: with slashes if the pattern, such as yyyy-dd-MM, would take it as its own.
   */
  public String date(String iso) {
    return misreadsIso ? iso.replace('-', '/') : iso;
  }
}
