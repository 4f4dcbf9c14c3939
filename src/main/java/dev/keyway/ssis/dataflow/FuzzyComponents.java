package dev.keyway.ssis.dataflow;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.graph.Steps;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Converts Fuzzy Lookup and Fuzzy Grouping. Both make new rows, with the columns that they list.
 */
final class FuzzyComponents {
  private static final int EXACT = 1;
  private static final int MOST_MATCHES = 100;
  private static final int REUSES_INDEX = 0;
  private static final int KEEPS_INDEX = 2;

  // The ColumnType of a lookup's output columns.
  private static final int SIMILARITY = 1;
  private static final int CONFIDENCE = 2;
  private static final int COLUMN_SIMILARITY = 3;

  // The ColumnType of a grouping's output columns.
  private static final int KEY_IN = 1;
  private static final int KEY_OUT = 2;
  private static final int SCORE = 3;
  private static final int COLUMN_SCORE = 4;
  private static final int PASSED = 5;
  private static final int CANONICAL = 6;

  private final DataFlow flow;
  private final Component component;
  private final PathRows input;
  private final List<Xml> exact = new ArrayList<>();
  private final List<Xml> fuzzy = new ArrayList<>();

  /** What the last step computes: the values that SSIS gives where Keyway's differ. */
  private final Map<String, String> finished = new LinkedHashMap<>();

  private PathRows rows;

  private FuzzyComponents(DataFlow flow, Component component, Predicate<Xml> compared) {
    this.flow = flow;
    this.component = component;
    this.input = flow.input(component);
    this.rows = input.untracked();
    for (Xml column : component.inputColumns().stream().filter(compared).toList()) {
      boolean isExact = column.number(column.has("JoinType") ? "JoinType" : "ExactFuzzy") == EXACT;
      if (!isExact && threshold(column) > 0) {
        throw new Unsupported("it has a similarity threshold for a single column");
      }
      if (column.number("LeadingTrailingNumeralsSignificant") != 0) {
        throw new Unsupported("it keeps rows apart by their leading or trailing numerals");
      }
      (isExact ? exact : fuzzy).add(column);
    }
    if (fuzzy.isEmpty()) {
      throw new Unsupported("it compares no column by similarity");
    }
    flow.note(
        "Fuzzy scores are Keyway's own, and ignore case, accents and punctuation. SSIS's thresholds are kept: check them on your data.");
  }

  static void lookup(DataFlow flow, Component component) {
    new FuzzyComponents(flow, component, column -> !referenceColumn(column).isEmpty()).lookUp();
  }

  static void grouping(DataFlow flow, Component component) {
    new FuzzyComponents(flow, component, column -> column.flag("ToBeCleaned")).group();
  }

  private void lookUp() {
    String reference = reference();
    Map<String, Object> lookup = new LinkedHashMap<>();
    List<String> match = new ArrayList<>();
    exact.forEach(
        key ->
            match.add(LookupComponents.condition(flow, input.column(key), referenceColumn(key))));
    fuzzy.forEach(key -> match.add(like(key, referenceColumn(key))));
    lookup.put("from", reference);
    lookup.put("match", Steps.oneOrAll(match));
    Map<String, String> take = new LinkedHashMap<>();
    Map<Xml, FlowColumn> scoredAlone = new LinkedHashMap<>();
    for (Xml column : usedColumns()) {
      int type = column.number("ColumnType");
      if (type == SIMILARITY || type == CONFIDENCE) {
        FlowColumn score = add(column);
        lookup.put(type == SIMILARITY ? "similarity" : "confidence", score.name());
        orElse(score, "0");
      } else if (type == COLUMN_SIMILARITY) {
        Xml key = source(column, "SourceInputColumnLineageID");
        FlowColumn found = rows.addOwn("matched_" + referenceColumn(key), input.column(key).type());
        take.put(found.name(), referenceColumn(key));
        scoredAlone.put(column, found);
      } else if (column.get("CopyFromReferenceColumn").isEmpty()) {
        pass(column, "SourceInputColumnLineageID");
      } else {
        take.put(add(column).name(), column.get("CopyFromReferenceColumn"));
      }
    }
    if (!take.isEmpty()) {
      lookup.put("take", Steps.renaming(take));
    }
    choice(lookup);
    rows = flow.steps().add(component.name(), "lookup", rows, lookup);
    scoredAlone.forEach(
        (column, found) -> {
          Xml key = source(column, "SourceInputColumnLineageID");
          String same = LookupComponents.condition(found.name(), "=", referenceColumn(key));
          if (exact.contains(key)) {
            finished.put(
                add(column).name(),
                "IIF(%s IS NULL, 0E0, 1E0)".formatted(SqlExpression.identifier(found.name())));
          } else {
            orElse(score(column, reference, List.of(same, like(key, referenceColumn(key)))), "0");
          }
        });
    finish();
  }

  private String reference() {
    Xml xml = component.xml();
    if (xml.number("MatchIndexOptions") == REUSES_INDEX) {
      throw new Unsupported("it reads a stored match index, and not the table itself");
    }
    if (xml.number("MatchIndexOptions") >= KEEPS_INDEX) {
      flow.note("A fuzzy lookup stores no match index; it builds one in each run.");
    }
    return LookupComponents.reference(
        flow, component, "SELECT * FROM " + component.table(false, flow.scope()), "");
  }

  /** SSIS takes the best candidates whatever their rivals, and keeps a row that has none. */
  private void choice(Map<String, Object> lookup) {
    int matches = component.xml().number("MaxOutputMatchesPerInput");
    if (matches > MOST_MATCHES) {
      throw new Unsupported("it gives more than " + MOST_MATCHES + " matches for a row");
    }
    lookup.put("min_similarity", threshold(component.xml()));
    lookup.put("missing", "keep");
    if (matches > 1) {
      lookup.put("top", matches);
    } else {
      lookup.put("multiple", "first");
    }
    List<Integer> flags =
        exact.stream()
            .filter(key -> input.column(key).type().is(Kind.TEXT))
            .map(key -> key.number("FuzzyComparisonFlags"))
            .toList();
    MergeJoins.ignore(flags, lookup);
  }

  private void group() {
    FlowColumn keyIn = rows.addOwn("key_in", DataType.INT);
    Map<String, String> keys = new LinkedHashMap<>(Map.of(keyIn.name(), "ROW_NUMBER() OVER ()"));
    Map<String, Object> group = new LinkedHashMap<>();
    List<String> by = new ArrayList<>();
    for (Xml key : exact) {
      by.add(
          Groupings.key(flow, input.column(key), key.number("FuzzyComparisonFlags"), rows, keys));
    }
    if (!by.isEmpty()) {
      group.put("by", Steps.oneOrAll(by));
    }
    PathRows numbered = flow.steps().derive(component.name() + " keys", rows, keys);
    rows = numbered.copy();
    FlowColumn keyOut = rows.addOwn("key_out", DataType.INT);
    group.put("similar", Steps.oneOrAll(fuzzy.stream().map(this::name).toList()));
    group.put("key", keyIn.name());
    group.put("into", keyOut.name());
    group.put("min_similarity", threshold(component.xml()));
    rows = flow.steps().add(component.name(), "group", rows, group);
    flow.note("The first row of a fuzzy group is its canonical row; SSIS picked its own.");
    for (Xml column : usedColumns()) {
      switch (column.number("ColumnType")) {
        case KEY_IN -> rows.track(Component.lineage(column), keyIn);
        case KEY_OUT -> rows.track(Component.lineage(column), keyOut);
        case PASSED -> pass(column, "InputId");
        case CANONICAL ->
            finished.put(
                add(column).name(),
                "FIRST_VALUE(%s) OVER (PARTITION BY %s ORDER BY %s)"
                    .formatted(
                        SqlExpression.identifier(name(source(column, "InputId"))),
                        keyOut.name(),
                        keyIn.name()));
        case SCORE, COLUMN_SCORE -> scoreInGroup(column, numbered, keyIn, keyOut);
        default -> throw new Unsupported("one of its output columns is of an unknown kind");
      }
    }
    finish();
  }

  /** How like its group's first row a row is, in one column or in all. */
  private void scoreInGroup(Xml column, PathRows numbered, FlowColumn keyIn, FlowColumn keyOut) {
    List<Xml> compared =
        column.number("ColumnType") == SCORE ? fuzzy : List.of(source(column, "InputId"));
    if (exact.containsAll(compared)) {
      finished.put(add(column).name(), "1E0");
      return;
    }
    List<String> match = new ArrayList<>(List.of(keyOut.name() + " = " + keyIn.name()));
    compared.forEach(key -> match.add(like(key, name(key))));
    orElse(
        score(column, numbered.output(), match),
        "IIF(%s = %s, 1, 0)".formatted(keyIn.name(), keyOut.name()));
  }

  /** Adds a lookup that only measures the similarity to a row that its equality has settled. */
  private FlowColumn score(Xml column, String from, List<String> match) {
    FlowColumn score = add(column);
    Map<String, Object> lookup = new LinkedHashMap<>();
    lookup.put("from", from);
    lookup.put("match", match);
    lookup.put("similarity", score.name());
    lookup.put("min_similarity", 0);
    lookup.put("missing", "keep");
    rows = flow.steps().add(component.name() + " " + score.name(), "lookup", rows, lookup);
    return score;
  }

  private void orElse(FlowColumn score, String value) {
    finished.put(
        score.name(), "COALESCE(%s, %s)".formatted(SqlExpression.identifier(score.name()), value));
  }

  private void finish() {
    flow.give(
        component.output(), flow.steps().derive(component.name() + " results", rows, finished));
  }

  private List<Xml> usedColumns() {
    return component.outputColumns().stream().filter(flow.graph()::isUsed).toList();
  }

  private FlowColumn add(Xml outputColumn) {
    return rows.addOwn(outputColumn);
  }

  private void pass(Xml outputColumn, String property) {
    rows.track(Component.lineage(outputColumn), input.column(source(outputColumn, property)));
  }

  private Xml source(Xml outputColumn, String property) {
    return component.inputColumn(outputColumn.get(property));
  }

  private String name(Xml inputColumn) {
    return input.column(inputColumn).name();
  }

  private String like(Xml inputColumn, String referenceColumn) {
    return LookupComponents.condition(name(inputColumn), "~", referenceColumn);
  }

  private static String referenceColumn(Xml inputColumn) {
    return inputColumn.get("JoinToReferenceColumn");
  }

  /** SSIS stores a threshold as a float, so 0.8 may stand as 0.800000011920929. */
  private static double threshold(Xml holder) {
    String text = holder.get("MinSimilarity").strip().replace(',', '.');
    if (!text.matches("|0(\\.\\d+)?|1(\\.0+)?")) {
      throw new Unsupported("its MinSimilarity is not a number from 0 to 1");
    }
    return text.isEmpty() ? 0 : Math.round(Double.parseDouble(text) * 1000) / 1000.0;
  }
}
