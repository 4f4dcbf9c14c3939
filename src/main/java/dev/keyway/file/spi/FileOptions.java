package dev.keyway.file.spi;

import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import java.util.List;
import java.util.Map;

/** The settings that several formats share. A format's own are in its class. */
public final class FileOptions {
  public static final FileOption<Map<String, Type>> TYPES =
      FileOption.map("types", "A type for each column that is not text.", Type::parse);

  public static final FileOption<String> FILE_COLUMN =
      FileOption.text("file_column", "A column to add, which holds the file's name.");

  public static final FileOption<String> MISSING_COLUMNS =
      FileOption.choice(
          "missing_columns",
          "keep gives NULL where a file lacks a column. The default is fail.",
          "fail",
          "keep");

  public static final FileOption<List<String>> COLUMNS =
      FileOption.list("columns", "The columns' names, for a file with no header.").lenient();

  /** 0 stands for the first row that is not empty. */
  public static final FileOption<Integer> HEADER_ROW =
      FileOption.number("header_row", "The line or row that names the columns, from 1.")
          .orElse(0)
          .lenient();

  public static final FileOption<Integer> FOOTER_ROWS =
      FileOption.number("footer_rows", "How many last rows to leave out, such as a total.")
          .orElse(0);

  public static final FileOption<Boolean> TRIM =
      FileOption.flag(
              "trim", "Whether spaces around an unquoted field are dropped. The default is true.")
          .orElse(true)
          .lenient();

  public static final FileOption<List<String>> NULL_VALUES =
      FileOption.words(
          "null_values",
          "Unquoted spellings that mean NULL; [] for none. By default NULL and \\N are errors.");

  public static final FileOption<String> DECIMAL_SEPARATOR =
      FileOption.choice("decimal_separator", "How the file writes fractions.", ".", ",").lenient();

  public static final FileOption<String> DATE_FORMAT =
      FileOption.text("date_format", "A java.time pattern, such as dd/MM/yyyy.").lenient();

  public static final FileOption<Integer> FIRST_YEAR =
      FileOption.number(
              "first_year", "The first of the hundred years that yy can mean. The default is 1970.")
          .orElse(TextFormat.FIRST_YEAR)
          .lenient();

  public static final FileOption<String> ENCODING =
      FileOption.text("encoding", "A name or a Windows code page. The default is UTF-8.")
          .orElse("UTF-8")
          .lenient();

  public static final FileOption<String> RECORDS =
      FileOption.text(
          "records",
          "The path of the repeating XML element, as /Orders/Order, or of the JSON array, as data.items.");

  public static final FileOption<Boolean> HEADER =
      FileOption.flag(
              "header",
              "Whether the file starts with the columns' names. The default is true, but with widths.")
          .orElse(true)
          .lenient();

  public static final FileOption<String> MODE =
      FileOption.choice(
          "mode", "append adds to the file. The default is replace.", "replace", "append");

  private FileOptions() {}

  /** Whether written rows follow those that the file has. */
  public static boolean appends(FileSettings settings) {
    return settings.get(MODE).equals("append");
  }

  /** Whether a column that a file lacks is NULL there. */
  public static boolean keepsMissingColumns(FileSettings settings) {
    return settings.get(MISSING_COLUMNS).equals("keep");
  }
}
