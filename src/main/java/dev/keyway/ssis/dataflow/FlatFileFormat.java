package dev.keyway.ssis.dataflow;

import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.WindowsLocale;
import dev.keyway.ssis.model.Xml;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The layout that a Flat File connection manager describes. */
record FlatFileFormat(Xml xml) {
  private static final int FORMAT_OF_2012 = 6;

  /** The ASCII unit separator, which no line of text holds, for a file with one column. */
  static final String NO_DELIMITER = "\037";

  FlatFileFormat {
    boolean delimited = xml.get("Format").equals("Delimited");

    List<Xml> columns = xml.all("FlatFileColumn");
    if (columns.isEmpty()) {
      throw new Unsupported("its connection has no columns");
    }
    if (!delimiter(columns.get(columns.size() - 1)).matches("[\r\n]*")) {
      throw new Unsupported("its file's rows do not end in a line break");
    }
    if (columns.stream()
            .limit(columns.size() - 1L)
            .map(FlatFileFormat::delimiter)
            .distinct()
            .count()
        > 1) {
      throw new Unsupported("its file's columns have different delimiters");
    }
    if (delimited && columns.size() > 1 && !delimiter(columns.get(0)).matches("[^\r\n]{1,16}")) {
      throw new Unsupported("its file's delimiter is empty, very long or a line break");
    }
  }

  List<String> names() {
    return xml.all("FlatFileColumn").stream().map(column -> column.get("ObjectName")).toList();
  }

  /** Whether two columns of a delimited file have one name, but for its case. */
  boolean repeatsAName() {
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    return !isRagged() && !names().stream().allMatch(seen::add);
  }

  String headerLine() {
    return names().stream()
        .map(name -> quote() + name + quote())
        .collect(Collectors.joining(delimiter()));
  }

  /** Whether all columns but the last have a fixed width. */
  boolean isRagged() {
    return !xml.get("Format").equals("Delimited");
  }

  /** Whether the last column has a fixed width too, so that SSIS knows of no line break. */
  boolean isFixed() {
    return isRagged() && !xml.get("Format").equals("RaggedRight");
  }

  List<Integer> widths() {
    return xml.all("FlatFileColumn").stream().map(column -> column.number("ColumnWidth")).toList();
  }

  /** What cuts a column out of a line of a ragged file. */
  SqlExpression field(String name, SqlExpression line) {
    int from = 1;
    List<Xml> columns = xml.all("FlatFileColumn");
    for (Xml column : columns.subList(0, columns.size() - 1)) {
      int width = column.number("ColumnWidth");
      if (column.get("ObjectName").equals(name)) {
        return SqlExpression.call(
            "SUBSTRING",
            DataType.TEXT,
            line,
            SqlExpression.integer(from),
            SqlExpression.integer(width));
      }
      from += width;
    }
    return SqlExpression.call("SUBSTRING", DataType.TEXT, line, SqlExpression.integer(from));
  }

  /** Empty if each line is read as one column. */
  String delimiter() {
    List<Xml> columns = xml.all("FlatFileColumn");
    return columns.size() == 1 || isRagged() ? "" : delimiter(columns.get(0));
  }

  private static String delimiter(Xml column) {
    return Xml.unescaped(column.get("ColumnDelimiter"));
  }

  /** Empty if fields are never quoted. */
  String quote() {
    return isRagged() ? "" : Xml.unescaped(xml.get("TextQualifier")).replaceFirst("^<.+>$", "");
  }

  String encoding() {
    return xml.flag("Unicode")
        ? "UTF-16LE"
        : xml.get("CodePage").replaceFirst("^(65001|0|)$", "UTF-8");
  }

  boolean hasHeader() {
    return xml.flag("ColumnNamesInFirstDataRow");
  }

  /** How many lines come before the data, the header included. */
  int linesBeforeData() {
    return xml.number("HeaderRowsToSkip") + (hasHeader() ? 1 : 0) + xml.number("DataRowsToSkip");
  }

  WindowsLocale locale() {
    return WindowsLocale.NONE.within(xml);
  }

  /** Whether a line break ends a row that still lacks fields, as it does from SSIS 2012 on. */
  boolean padsShortRows(Xml root) {
    String setting = "AlwaysCheckForRowDelimiters";
    return xml.has(setting)
        ? xml.flag(setting)
        : root.number("PackageFormatVersion") >= FORMAT_OF_2012;
  }

  boolean endsRowsWithCrLf() {
    List<Xml> columns = xml.all("FlatFileColumn");
    return delimiter(columns.get(columns.size() - 1)).equals("\r\n");
  }

  /** Whether a destination puts the text qualifier round every column. */
  boolean qualifiesAll() {
    return xml.all("FlatFileColumn").stream().allMatch(column -> column.flag("TextQualified"));
  }
}
