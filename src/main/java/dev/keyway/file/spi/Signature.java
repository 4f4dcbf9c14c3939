package dev.keyway.file.spi;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A kind of file that is not text, known by its first bytes. */
public enum Signature {
  ZIP("PK\u0003\u0004", "a workbook or a zip archive; end its name in .xlsx or .zip"),
  OFFICE(
      "\u00D0\u00CF\u0011\u00E0",
      "an Excel 97-2003 workbook or another Office file; end a workbook's name in .xls"),
  PARQUET("PAR1\u0015", "a Parquet file; end its name in .parquet"),
  GZIP("\u001F\u008B", "compressed with gzip; end its name in .gz"),
  PDF("%PDF-", "a PDF document; export the table as CSV"),
  SQLITE("SQLite format 3\0", "a SQLite database; read it through a connection");

  /** How many bytes tell the kinds apart. */
  public static final int LENGTH = 16;

  private final String start;
  private final String description;

  Signature(String start, String description) {
    this.start = start;
    this.description = description;
  }

  /** The kind of the file that a stream begins, or null. Closes the stream. */
  public static @Nullable Signature of(InputStream file) throws IOException {
    try (file) {
      String first = new String(file.readNBytes(LENGTH), StandardCharsets.ISO_8859_1);
      return Arrays.stream(values())
          .filter(kind -> first.startsWith(kind.start))
          .findFirst()
          .orElse(null);
    }
  }

  /** What the file is, and how to read it. */
  public String description() {
    return description;
  }
}
