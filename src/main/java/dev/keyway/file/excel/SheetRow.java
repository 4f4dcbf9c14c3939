package dev.keyway.file.excel;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Spaces;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.NativeSpelling;
import dev.keyway.file.text.RecordReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The cells of one row of a sheet, as text. A reader fills the same one again for each row. */
final class SheetRow {
  /** The most columns in a sheet. */
  static final int MOST_COLUMNS = 16_384;

  /** The most rows in a sheet. */
  static final int MOST_ROWS = 1 << 20;

  private final @Nullable String[] cells = new String[MOST_COLUMNS];
  private final Map<Integer, String> problems = new HashMap<>();
  private final NativeSpelling spelling;
  private final boolean trim;
  private final CellRange range;
  private long number;
  private int first;
  private int end;
  private long characters;

  SheetRow(FileSettings settings) {
    spelling = new NativeSpelling(settings.format());
    range = settings.get(ExcelFormat.CELLS);
    trim = settings.get(FileOptions.TRIM);
  }

  /** A column's name in Excel: A for 0, AA for 26. */
  static String letters(int column) {
    return (column < 26 ? "" : letters(column / 26 - 1)) + (char) ('A' + column % 26);
  }

  void start(long newNumber) {
    Arrays.fill(cells, Math.min(first, end), end, null);
    problems.clear();
    number = newNumber;
    first = MOST_COLUMNS;
    end = 0;
    characters = 0;
  }

  /** Sets a cell to text. Empty text is an empty cell, and so is one outside the range. */
  void setText(int column, String text) throws IOException {
    String kept = trim ? Spaces.trim(text) : text;
    characters += text.length();
    if (column >= MOST_COLUMNS || characters > RecordReader.LONGEST_RECORD) {
      throw new IOException("row " + number + " is past the limit of 16,384 columns or of 16 MB");
    }
    if (!kept.isEmpty() && range.holds(column, number)) {
      cells[column] = kept;
      first = Math.min(first, column);
      end = Math.max(end, column + 1);
    }
  }

  void setNumber(int column, String stored, CellFormat format, boolean is1904) throws IOException {
    String text = format.spell(stored, is1904, spelling);
    if (text == null) {
      setProblem(
          column,
          stored,
          "is formatted as a date, but "
              + stored
              + " is no day of the calendar; mend its value or its format");
    } else {
      setText(column, text);
    }
  }

  void setIsoDate(int column, String iso) throws IOException {
    setText(column, spelling.date(iso));
  }

  void setError(int column, String error) throws IOException {
    setProblem(
        column,
        error,
        "holds the error "
            + KeywayException.quote(error)
            + "; mend its formula, or wrap it in IFERROR");
  }

  /** Sets a cell that shows this text, but cannot be read as a value. */
  void setProblem(int column, String shown, String problem) throws IOException {
    setText(column, shown);
    problems.put(column, "the cell " + letters(column) + number + " " + problem);
  }

  long number() {
    return number;
  }

  /** The first column that has a value. */
  int first() {
    return first;
  }

  /** The column after the last that has a value: 0 for a row that is wholly empty. */
  int end() {
    return end;
  }

  /** A cell's text, or null if it is empty. */
  @Nullable String cell(int column) {
    return cells[column];
  }

  /** Why a cell cannot be read, or null. */
  @Nullable String problem(int column) {
    return problems.isEmpty() ? null : problems.get(column);
  }

  /** The cells from a column on, with empty text for the empty ones. */
  List<String> texts(int from) {
    return IntStream.range(from, end)
        .mapToObj(column -> Objects.toString(cells[column], ""))
        .toList();
  }
}
