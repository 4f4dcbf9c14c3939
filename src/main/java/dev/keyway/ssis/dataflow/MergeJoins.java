package dev.keyway.ssis.dataflow;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.graph.Steps;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Converts the Merge Join to a lookup of the right input that keeps every match. */
final class MergeJoins {
  private static final int FULL = 0;
  private static final int INNER = 2;
  private static final int IGNORE_ACCENTS = 2;

  private final DataFlow flow;
  private final Component component;
  private final Xml leftInput;
  private final Xml rightInput;

  private MergeJoins(DataFlow flow, Component component) {
    this.flow = flow;
    this.component = component;
    this.leftInput = component.inputs().get(0);
    this.rightInput = component.inputs().get(1);
  }

  static void convert(DataFlow flow, Component component) {
    if (component.inputs().size() != 2) {
      throw new Unsupported("it does not have two inputs");
    }
    new MergeJoins(flow, component).convert();
  }

  private void convert() {
    PathRows left = flow.input(leftInput);
    PathRows right = flow.input(rightInput);
    PathRows joined = left.untracked();
    joined.commands().addAll(right.commands());
    Map<String, FlowColumn> taken = new LinkedHashMap<>();
    Map<String, String> take = new LinkedHashMap<>();
    for (Xml column : component.outputColumns()) {
      Optional<Xml> fromLeft = source(leftInput, column);
      if (fromLeft.isPresent()) {
        joined.track(Component.lineage(column), left.column(fromLeft.get()));
      } else if (flow.graph().isUsed(column)) {
        FlowColumn source =
            right.column(
                source(rightInput, column)
                    .orElseThrow(() -> new Unsupported("one of its columns has no source")));
        FlowColumn added = joined.addOwn(column.get("name"), source.type());
        joined.track(Component.lineage(column), added);
        taken.put(added.name(), source);
        take.put(added.name(), source.name());
      }
    }
    int type = component.xml().number("JoinType");
    Map<String, Object> lookup =
        lookup(leftInput, rightInput, take, type == INNER ? "drop" : "keep");
    lookup.put("multiple", "all");
    PathRows result = flow.steps().add(component.name(), "lookup", joined, lookup);
    flow.steps().alsoReads(right);
    flow.give(component.output(), type == FULL ? withRightOnly(result, taken) : result);
  }

  /** Adds the right rows that no left row meets. */
  private PathRows withRightOnly(PathRows joined, Map<String, FlowColumn> taken) {
    PathRows right = flow.input(rightInput);
    flow.steps()
        .add(
            component.name() + " right",
            "lookup",
            right,
            lookup(rightInput, leftInput, Map.of(), "redirect"));
    PathRows alone = flow.steps().output("missing", right);
    if (Destinations.showsOrder(flow, component)) {
      flow.note(
          "A full join does not put the right rows that have no match in order among the others; add a sort where that matters.");
    }
    if (taken.isEmpty()) {
      // The rows are all NULL, but a select needs a column.
      FlowColumn key = right.column(keys(rightInput).get(0));
      taken.put(joined.addOwn(key.name(), key.type()).name(), key);
    }
    PathRows renamed = flow.steps().select(component.name() + " right only", alone, taken);
    return flow.steps().union(component.name() + " all", joined, List.of(joined, renamed));
  }

  private Map<String, Object> lookup(
      Xml input, Xml reference, Map<String, String> take, String missing) {
    List<Xml> keys = keys(input);
    List<Xml> referenceKeys = keys(reference);
    int count =
        component.xml().has("NumKeyColumns")
            ? component.xml().number("NumKeyColumns")
            : keys.size();
    if (count < 1 || keys.size() < count || referenceKeys.size() < count) {
      throw new Unsupported("its inputs are not sorted by its keys");
    }
    List<String> conditions = new ArrayList<>();
    List<Integer> flags = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      FlowColumn key = flow.input(input).column(keys.get(i));
      conditions.add(
          LookupComponents.condition(
              flow, key, flow.input(reference).column(referenceKeys.get(i)).name()));
      if (key.type().is(Kind.TEXT)) {
        flags.add(inherited(keys.get(i), "cachedComparisonFlags", "comparisonFlags"));
      }
    }
    Map<String, Object> lookup = new LinkedHashMap<>();
    lookup.put("from", flow.input(reference).output());
    lookup.put("match", Steps.oneOrAll(conditions));
    if (!take.isEmpty()) {
      lookup.put("take", Steps.renaming(take));
    }
    lookup.put("missing", missing);
    if (component.xml().flag("TreatNullsAsEqual")) {
      lookup.put("nulls", "match");
    }
    ignore(flags, lookup);
    return lookup;
  }

  /** Makes a lookup compare its text keys as these comparison flags say. */
  static void ignore(List<Integer> flags, Map<String, Object> lookup) {
    if (flags.stream().anyMatch(flag -> flag != 0)) {
      lookup.put("ignore", ignored(flags));
    }
  }

  private static Object ignored(List<Integer> flags) {
    if (flags.stream().distinct().count() == 1) {
      int flag = flags.get(0);
      if (flag == Groupings.IGNORE_CASE || flag == IGNORE_ACCENTS) {
        return flag == IGNORE_ACCENTS ? "accents" : "case";
      }
      if (flag == Groupings.IGNORE_CASE + IGNORE_ACCENTS) {
        return List.of("case", "accents");
      }
    }
    throw new Unsupported("its keys are compared with options that ignore does not have");
  }

  /** The input's columns that it is sorted by, most significant first. */
  private List<Xml> keys(Xml input) {
    Map<Integer, Xml> keys = new TreeMap<>();
    for (Xml column : input.all("inputColumn")) {
      keys.put(Math.abs(inherited(column, "cachedSortKeyPosition", "sortKeyPosition")), column);
    }
    keys.remove(0);
    return List.copyOf(keys.values());
  }

  /** The newer formats repeat an output column's settings where it is read. */
  private int inherited(Xml column, String repeated, String original) {
    return column.has(repeated)
        ? column.number(repeated)
        : flow.graph()
            .origin(Component.lineage(column))
            .map(found -> found.number(original))
            .orElse(0);
  }

  private static Optional<Xml> source(Xml input, Xml outputColumn) {
    String id = Component.idIn(outputColumn.get("InputColumnID"));
    return input.all("inputColumn").stream()
        .filter(column -> Component.id(column).equals(id))
        .findFirst();
  }
}
