package dev.keyway.ssis.dataflow;

import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Unsupported;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * SQL that the Excel driver runs on one sheet: some of its columns, perhaps distinct, from the rows
 * that pass some plain tests. That driver compares text in any case.
 *
 * @param columns the sheet's column for each name in the result; none for {@code *}
 * @param tests the matches of {@link #TEST}
 */
record SheetQuery(
    String table, boolean isDistinct, Map<String, String> columns, List<MatchResult> tests) {
  private static final String NAME = "(?:\\[[^\\]]++]|[\\p{L}_][\\p{L}\\d_$#]*+)";
  private static final String COLUMN = "(?:" + NAME + "\\.)?(" + NAME + ")";
  private static final Pattern SELECT =
      Pattern.compile(
          "(?is)select\\b\\s*+(distinct\\b)?(.+?)\\bfrom\\b\\s*+("
              + NAME
              + ")\\s*+(?:where\\b(.+))?");
  private static final Pattern ITEM =
      Pattern.compile("(?i)\\G\\s*+" + COLUMN + "(?:\\s*+as\\s*+(" + NAME + "))?\\s*+(?:,|$)");
  private static final Pattern TEST =
      Pattern.compile(
          "(?i)\\G[\\s(]*+"
              + COLUMN
              + "\\s*+(?:(is(?:\\s++not)?\\s++null)|(=|<>)\\s*+('(?:[^']|'')*+')|([<>]=?+|=|<>)\\s*+(-?\\d++(?:\\.\\d++)?))"
              + "[\\s)]*+(?:and\\b|$)");

  /** A whole sheet. */
  static SheetQuery of(String table) {
    return new SheetQuery(table, false, Map.of(), List.of());
  }

  static SheetQuery parse(String sql) {
    Matcher select = SELECT.matcher(sql.replaceAll("`([^`]*)`", "[$1]"));
    if (!select.matches()) {
      throw beyond();
    }
    Map<String, String> columns = new LinkedHashMap<>();
    if (!select.group(2).strip().equals("*")) {
      for (MatchResult item : all(ITEM, select.group(2))) {
        columns.put(bare(item.group(item.group(2) == null ? 1 : 2)), bare(item.group(1)));
      }
    }
    List<MatchResult> tests = select.group(4) == null ? List.of() : all(TEST, select.group(4));
    return new SheetQuery(select.group(3), select.group(1) != null, columns, tests);
  }

  /** The driver finds a column without the spaces that follow its header. */
  private static String condition(MatchResult test, PathRows rows) {
    String written = bare(test.group(1));
    String column =
        SqlExpression.identifier(
            rows.columns().stream()
                .map(FlowColumn::name)
                .filter(name -> name.strip().equalsIgnoreCase(written))
                .findFirst()
                .orElse(written));
    if (test.group(2) != null) {
      return column + " " + test.group(2);
    }
    return test.group(3) != null
        ? "UPPER(%s) %s UPPER(%s)".formatted(column, test.group(3), test.group(4))
        : "CAST(%s AS DOUBLE) %s %s".formatted(column, test.group(5), test.group(6));
  }

  /** The matches, which must make up all of the text. */
  private static List<MatchResult> all(Pattern pattern, String text) {
    List<MatchResult> found = pattern.matcher(text).results().toList();
    if (found.isEmpty() || found.get(found.size() - 1).end() < text.length()) {
      throw beyond();
    }
    return found;
  }

  private static String bare(String name) {
    return name.replaceAll("^\\[|]$", "");
  }

  private static Unsupported beyond() {
    return new Unsupported("its SQL does more than choose columns and rows of one sheet");
  }

  /** The sheet's name for a column of the result. */
  String column(String name) {
    return columns.getOrDefault(name, name);
  }

  /** Adds the steps that make the query's result from the sheet's rows. */
  PathRows apply(DataFlow flow, String label, PathRows sheet) {
    PathRows rows = sheet;
    if (!tests.isEmpty()) {
      String all =
          tests.stream().map(test -> condition(test, sheet)).collect(Collectors.joining(" AND "));
      rows = flow.steps().add(label + " rows", "filter", rows, all);
    }
    if (columns.keySet().stream().anyMatch(name -> !name.equals(column(name)))) {
      rows = flow.steps().add(label + " columns", "select", rows, columns);
    }
    if (!isDistinct) {
      return rows;
    }
    PathRows keyed = rows.copy();
    Map<String, String> folded = new LinkedHashMap<>();
    List<String> keys =
        List.copyOf(rows.columns()).stream()
            .map(column -> Groupings.key(flow, column, Groupings.IGNORE_CASE, keyed, folded))
            .toList();
    return flow.steps()
        .add(
            label + " distinct",
            "distinct",
            flow.steps().derive(label + " keys", keyed, folded),
            keys);
  }
}
