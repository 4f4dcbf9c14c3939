package dev.keyway.file.delimited;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.Headers;
import dev.keyway.file.text.LineFilter;
import dev.keyway.file.text.RecordReader;
import dev.keyway.file.text.TextFile;
import dev.keyway.file.text.TextLayout;
import dev.keyway.file.text.TextOptions;
import dev.keyway.file.text.TextSyntax;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The first rows of a delimited file, as one delimiter cuts them. */
final class DelimitedSample {
  private static final int SAMPLED_ROWS = 30;
  private static final int MOST_FOOTER_ROWS = 1000;
  private static final Pattern COMMENT = Pattern.compile("(#|//|--)\\s");

  private record Width(int fields, int filled) {}

  /** A line that may be the header. */
  private record Heading(long line, String raw, List<String> cells, boolean hasStrayQuote) {
    static Heading of(RecordReader reader) {
      return new Heading(
          reader.line(),
          reader.raw(),
          IntStream.range(0, reader.fields()).mapToObj(reader::text).toList(),
          reader.hasStrayQuote());
    }
  }

  private final TextFile file;
  private final FileSettings settings;
  private final TextSyntax syntax;
  private final LineFilter filter;
  private final List<Width> widths = new ArrayList<>();
  private List<String> names;
  private String header = "";
  private long headerLine;
  private int headerFields;
  private String announced = "";
  private boolean hasStrayQuote;
  private long bytes;
  private long records;

  /** The first and the last line that {@code lines} left out, while there is no header yet. */
  private @Nullable Heading firstLeftOut;

  private @Nullable Heading leftOut;

  private @Nullable KeywayException failure;

  DelimitedSample(TextFile file, FileSettings settings, String delimiter) throws IOException {
    this.file = file;
    this.settings = settings;
    syntax =
        new TextSyntax(
            delimiter,
            settings.get(DelimitedFormat.QUOTE),
            settings.get(DelimitedFormat.ESCAPE),
            settings.get(FileOptions.TRIM));
    filter = new LineFilter(file.path(), settings.find(TextOptions.LINES).orElse(null));
    names = settings.get(FileOptions.COLUMNS);
    headerLine = settings.get(FileOptions.HEADER_ROW);
    int footer = Math.min(MOST_FOOTER_ROWS, settings.get(FileOptions.FOOTER_ROWS));
    try (RecordReader reader = new RecordReader(file, syntax, file.start(), TextFile.END, 1)) {
      while (needsMore() && reader.fill()) {
        while (widths.size() < SAMPLED_ROWS + footer && reader.next()) {
          take(reader);
        }
      }
    } catch (KeywayException unreadable) {
      // Perhaps only with this delimiter. If it is the right one, reading the rows says so again.
      failure = unreadable;
    }
    if (names.isEmpty() && firstLeftOut != null) {
      takeHeader(firstLeftOut);
    }
    widths.subList(Math.max(0, widths.size() - footer), widths.size()).clear();
  }

  /** The rows that {@code lines} picks may be few and far down, so it settles for less. */
  private boolean needsMore() {
    if (!settings.has(TextOptions.LINES)) {
      return widths.size() < 2;
    }
    return names.isEmpty()
        || records == 0
        || (widths.isEmpty() && !settings.has(DelimitedFormat.DELIMITER));
  }

  private void take(RecordReader reader) {
    if (reader.line() == 1 && reader.raw().matches("sep=.")) {
      // Excel's way of naming the delimiter.
      announced = reader.raw().substring(4);
      headerLine = Math.max(1, headerLine);
      return;
    }
    boolean isAbove = names.isEmpty() ? reader.line() < headerLine : reader.line() <= headerLine;
    if (isAbove || reader.filledFields() == 0) {
      return;
    }
    if (names.isEmpty() && !findsHeaderAbove(reader)) {
      return;
    }
    records++;
    bytes += (int) reader.recordSpan() + 1;
    if (filter.passes(reader)) {
      if (headerFields == 0) {
        headerFields = reader.fields();
        hasStrayQuote = reader.hasStrayQuote();
      }
      widths.add(new Width(reader.fields(), reader.filledFields()));
    }
  }

  /**
   * Looks for the header, and returns whether this record lies below it. It is the first line that
   * {@code lines} picks, unless the first or the last line above that one, comments aside, has as
   * many fields.
   */
  private boolean findsHeaderAbove(RecordReader reader) {
    Heading heading = Heading.of(reader);
    if (settings.get(FileOptions.HEADER_ROW) == 0 && !filter.passes(reader)) {
      leftOut = COMMENT.matcher(heading.raw()).lookingAt() ? leftOut : heading;
      firstLeftOut = firstLeftOut == null ? leftOut : firstLeftOut;
      return false;
    }
    Heading found =
        Stream.of(firstLeftOut, leftOut)
            .filter(above -> above != null && above.cells().size() == reader.fields())
            .findFirst()
            .orElse(heading);
    takeHeader(requireNonNull(found));
    return headerLine < reader.line();
  }

  private void takeHeader(Heading heading) {
    names = Headers.names(heading.cells(), settings.get(FileOptions.TRIM));
    header = heading.raw();
    headerLine = heading.line();
    headerFields = heading.cells().size();
    hasStrayQuote = heading.hasStrayQuote();
  }

  /** What these rows say of the file. Fails if it has no names for its columns. */
  TextLayout layout() {
    if (names.isEmpty()) {
      throw failure != null
          ? failure
          : KeywayException.invalid(
              file.path() + " is empty, so it has no header to name its columns");
    }
    return new TextLayout(syntax, names, headerLine, Math.max(1, bytes / Math.max(1, records)));
  }

  String delimiter() {
    return syntax.delimiter();
  }

  /** The header as it was written; empty if the settings name the columns. */
  String header() {
    return header;
  }

  int headerFields() {
    return headerFields;
  }

  boolean hasStrayQuote() {
    return hasStrayQuote;
  }

  /** The delimiter that a first line names, or nothing. */
  String announced() {
    return announced;
  }

  boolean isAnnounced() {
    return announced.equals(syntax.delimiter());
  }

  long fittingRows() {
    int least = TextOptions.padsShortRows(settings) ? 1 : names.size();
    return widths.stream()
        .filter(width -> width.fields >= least && width.filled <= names.size())
        .count();
  }

  boolean fitsNoRow() {
    return widths.size() > 1 && fittingRows() == 0;
  }

  /** Whether, below what looks like one column, the rows settle into several. */
  boolean endsInWiderRows() {
    List<Width> last =
        widths.subList(Math.max(0, Math.min(widths.size() - 2, SAMPLED_ROWS / 3)), widths.size());
    return last.size() > 1
        && last.stream().allMatch(width -> width.fields == last.get(0).fields)
        && last.stream().allMatch(width -> width.fields > 1)
        && last.stream().anyMatch(width -> width.filled > 1);
  }
}
