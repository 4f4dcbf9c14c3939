package dev.keyway.file.delimited;

import dev.keyway.data.KeywayException;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.Headers;
import dev.keyway.file.text.RecordReader;
import dev.keyway.file.text.TextFile;
import dev.keyway.file.text.TextSyntax;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the first lines of a delimited file say about the rest.
 *
 * @param headerLine rows that begin on this line or above it are not data
 * @param rowBytes the length of an average row among the first
 */
record DelimitedLayout(TextSyntax syntax, List<String> names, long headerLine, long rowBytes)
    implements Serializable {
  private static final String DELIMITERS = ",;\t|";
  private static final int SAMPLED_ROWS = 30;

  static DelimitedLayout read(TextFile file, FileSettings settings) throws IOException {
    Character declared = settings.delimiter();
    List<Sample> samples = new ArrayList<>();
    for (char delimiter : (declared == null ? DELIMITERS : declared.toString()).toCharArray()) {
      samples.add(
          new Sample(file, settings, new TextSyntax(delimiter, settings.quote(), settings.trim())));
    }
    char announced = samples.get(0).announced;
    if (declared == null && announced != 0 && DELIMITERS.indexOf(announced) < 0) {
      samples.add(
          new Sample(file, settings, new TextSyntax(announced, settings.quote(), settings.trim())));
    }
    Sample chosen = choose(file, samples);
    if (chosen.names.isEmpty()) {
      throw chosen.failure != null
          ? chosen.failure
          : KeywayException.invalid(
              file.path() + " is empty, so it has no header to name its columns");
    }
    if (chosen.names.stream().anyMatch(name -> name.indexOf(0) >= 0)) {
      throw KeywayException.invalid(
          file.path()
              + ": the header holds NUL bytes, so this is not "
              + file.charset()
              + " text; set the file's encoding, such as UTF-16LE");
    }
    boolean headerIsGuessed = settings.headerRow() == 0 && settings.columns().isEmpty();
    if (headerIsGuessed
        && (chosen.names.size() == 1
            ? samples.stream().anyMatch(Sample::endsInWiderRows)
            : chosen.fitsNoRow())) {
      throw KeywayException.invalid(
          "%s, line %s: the header %s does not fit the rows below it. If a title stands above the header, set header_row; otherwise check the delimiter"
              .formatted(
                  file.path(),
                  chosen.headerLine,
                  KeywayException.quote(
                      String.join(String.valueOf(chosen.syntax.delimiter()), chosen.names))));
    }
    return new DelimitedLayout(
        chosen.syntax,
        chosen.names,
        chosen.headerLine,
        Math.max(1, chosen.bytes / Math.max(1, chosen.widths.size())));
  }

  /** The delimiter that cuts the header, and where several do, the one that the rows bear out. */
  private static Sample choose(TextFile file, List<Sample> samples) {
    Comparator<Sample> merit =
        Comparator.comparing(Sample::isAnnounced)
            .thenComparing(sample -> sample.headerFields > 1)
            .thenComparing(sample -> !sample.hasStrayQuote)
            .thenComparingLong(Sample::fittingRows)
            .thenComparingInt(sample -> sample.headerFields);
    List<Sample> ranked = samples.stream().sorted(merit.reversed()).toList();
    Sample best = ranked.get(0);
    if (best.headerFields <= 1 && !best.isAnnounced()) {
      return samples.get(0);
    }
    if (ranked.size() > 1 && merit.compare(best, ranked.get(1)) == 0) {
      throw KeywayException.invalid(
          "%s: both %s and %s could separate its columns; set delimiter"
              .formatted(
                  file.path(),
                  KeywayException.quote("" + best.syntax.delimiter()),
                  KeywayException.quote("" + ranked.get(1).syntax.delimiter())));
    }
    return best;
  }

  /** The first rows, read with one delimiter. */
  private static final class Sample {
    private record Width(int fields, int filled) {}

    private final TextSyntax syntax;
    private final List<Width> widths = new ArrayList<>();
    private List<String> names;
    private long headerLine;
    private int headerFields;
    private char announced;
    private boolean hasStrayQuote;
    private long bytes;
    private @Nullable KeywayException failure;

    Sample(TextFile file, FileSettings settings, TextSyntax syntax) throws IOException {
      this.syntax = syntax;
      names = settings.columns();
      headerLine = settings.headerRow();
      try (RecordReader reader = new RecordReader(file, syntax, file.start(), TextFile.END, 1)) {
        while (widths.size() < 2 && reader.fill()) {
          while (widths.size() < SAMPLED_ROWS && reader.next()) {
            take(reader, settings);
          }
        }
      } catch (KeywayException unreadable) {
        // Perhaps only with this delimiter. If it is the right one, reading the rows says so again.
        failure = unreadable;
      }
    }

    private void take(RecordReader reader, FileSettings settings) {
      if (reader.line() == 1 && reader.raw().matches("sep=.")) {
        // Excel's way of naming the delimiter.
        announced = reader.raw().charAt(4);
        headerLine = Math.max(1, headerLine);
        return;
      }
      boolean isAbove = names.isEmpty() ? reader.line() < headerLine : reader.line() <= headerLine;
      if (isAbove || reader.filledFields() == 0) {
        return;
      }
      if (headerFields == 0) {
        headerFields = reader.fields();
        hasStrayQuote = reader.hasStrayQuote();
      }
      if (names.isEmpty()) {
        names =
            Headers.names(
                IntStream.range(0, reader.fields()).mapToObj(reader::text).toList(),
                settings.trim());
        headerLine = reader.line();
      } else {
        widths.add(new Width(reader.fields(), reader.filledFields()));
        bytes += (int) reader.recordSpan() + 1;
      }
    }

    boolean isAnnounced() {
      return announced == syntax.delimiter();
    }

    long fittingRows() {
      return widths.stream()
          .filter(width -> width.fields >= names.size() && width.filled <= names.size())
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
}
