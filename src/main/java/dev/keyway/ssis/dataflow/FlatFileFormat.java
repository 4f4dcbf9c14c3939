package dev.keyway.ssis.dataflow;

import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The layout that a Flat File connection manager describes. */
record FlatFileFormat(Xml xml) {
  private static final Pattern ESCAPE = Pattern.compile("_x([0-9A-Fa-f]{4})_");

  /** The primary languages, in a Windows locale id, that write a decimal comma. */
  private static final Set<Integer> COMMA_LANGUAGES =
      Set.of(
          0x02, 0x03, 0x05, 0x06, 0x07, 0x08, 0x0a, 0x0b, 0x0c, 0x0e, 0x0f, 0x10, 0x13, 0x14, 0x15,
          0x16, 0x18, 0x19, 0x1a, 0x1b, 0x1c, 0x1d, 0x1f, 0x21, 0x22, 0x23, 0x24, 0x25, 0x26, 0x27,
          0x2a);

  /** Switzerland's and those of Mexico, Central America, Peru and the US, which write a point. */
  private static final Set<Integer> POINT_LOCALES =
      Set.of(2055, 2064, 2058, 4106, 6154, 7178, 10250, 17418, 18442, 19466, 20490, 21514, 22538);

  /** The short date of common locales, by pattern. */
  private static final Map<String, Set<Integer>> DATE_LOCALES =
      Map.of(
          "M/d/yyyy", Set.of(1033),
          "d/M/yyyy", Set.of(1034, 1036, 1040, 1046, 1066, 2057, 2058, 3081, 3082, 5129, 6153),
          "d.M.yyyy", Set.of(1029, 1031, 1035, 1044, 1045, 1049, 1055, 2055, 3079),
          "d-M-yyyy", Set.of(1030, 1043));

  FlatFileFormat {
    boolean delimited = xml.get("Format").equals("Delimited");
    if (!delimited && !xml.get("Format").equals("RaggedRight")) {
      throw new Unsupported("its file's rows have a fixed width and no line break");
    }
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

  /** Whether all columns but the last have a fixed width. */
  boolean isRagged() {
    return xml.get("Format").equals("RaggedRight");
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
    return unescaped(column.get("ColumnDelimiter"));
  }

  /** Empty if fields are never quoted. */
  String quote() {
    return isRagged() ? "" : unescaped(xml.get("TextQualifier")).replaceFirst("^<.+>$", "");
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

  boolean hasDecimalComma() {
    int locale = xml.number("LocaleID");
    return COMMA_LANGUAGES.contains(locale & 0x3ff) && !POINT_LOCALES.contains(locale);
  }

  /** How its locale writes a date, which SSIS reads beside ISO 8601. */
  Optional<String> dateFormat() {
    int locale = xml.number("LocaleID");
    return DATE_LOCALES.entrySet().stream()
        .filter(format -> format.getValue().contains(locale))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private static String unescaped(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
  }
}
