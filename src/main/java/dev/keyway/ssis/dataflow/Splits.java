package dev.keyway.ssis.dataflow;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Converts the Conditional Split: to a filter if only one output is connected. */
final class Splits {
  private Splits() {}

  private record Case(Xml output, SqlExpression condition) {}

  static void convert(DataFlow flow, Component component) {
    PathRows input = flow.input(component);
    ErrorRows.refuseTests(flow, component);
    List<Case> cases = cases(flow, component, input);
    Optional<Xml> rest = component.outputs().stream().filter(Splits::isDefault).findFirst();
    boolean restRead = rest.filter(flow.graph()::isConnected).isPresent();
    while (!restRead && !cases.isEmpty() && !isRead(flow, cases.get(cases.size() - 1))) {
      cases.remove(cases.size() - 1);
    }
    if (cases.isEmpty()) {
      rest.ifPresent(output -> flow.give(output, input));
    } else if (cases.stream().filter(found -> isRead(flow, found)).count() == (restRead ? 0 : 1)) {
      Case last = cases.get(cases.size() - 1);
      SqlExpression condition =
          cases.stream()
              .map(found -> isRead(flow, found) ? found.condition() : fails(found.condition()))
              .reduce(SqlExpression::and)
              .orElseThrow();
      PathRows rows = flow.steps().add(component.name(), "filter", input, condition.text());
      ErrorRows.give(flow, restRead ? rest.orElseThrow() : last.output(), rows, Map.of());
    } else {
      split(flow, component, cases, rest);
    }
  }

  private static void split(
      DataFlow flow, Component component, List<Case> cases, Optional<Xml> rest) {
    NameAllocator names = new NameAllocator("errors", "missing");
    Map<String, String> conditions = new LinkedHashMap<>();
    cases.forEach(
        found ->
            conditions.put(
                names.claim(found.output().get("name"), "case"), found.condition().text()));
    PathRows rows = flow.steps().add(component.name(), "split", flow.input(component), conditions);
    rest.ifPresent(output -> flow.give(output, rows));
    List<PathRows> outputs =
        conditions.keySet().stream().map(name -> flow.steps().output(name, rows)).toList();
    for (int i = 0; i < cases.size(); i++) {
      ErrorRows.give(flow, cases.get(i).output(), outputs.get(i), Map.of());
    }
  }

  /** The conditions in order, after one for the rows that SSIS redirects because one is NULL. */
  private static List<Case> cases(DataFlow flow, Component component, PathRows input) {
    List<Xml> outputs = new ArrayList<>(component.outputs());
    outputs.removeIf(Splits::isDefault);
    outputs.sort(Comparator.comparing(output -> output.number("EvaluationOrder")));
    List<Case> cases = new ArrayList<>();
    SqlExpression undecided = null;
    SqlExpression reached = null;
    for (Xml output : outputs) {
      SqlExpression condition = flow.expression(output, input, flow.casts(component, output));
      if (!condition.type().is(Kind.BOOLEAN)) {
        throw new Unsupported("one of its conditions is not a boolean");
      }
      Disposition onNull = condition.nullable() ? Disposition.onError(output) : Disposition.IGNORE;
      if (onNull == Disposition.REDIRECT) {
        SqlExpression isNull =
            reached == null ? condition.test("IS NULL") : reached.and(condition.test("IS NULL"));
        undecided = undecided == null ? isNull : undecided.or(isNull);
      } else if (onNull == Disposition.FAIL) {
        flow.note("A split's condition that is NULL counts as false; in SSIS it failed the run.");
      }
      reached = reached == null ? fails(condition) : reached.and(fails(condition));
      cases.add(new Case(output, condition));
    }
    if (undecided != null && component.errorOutput().isPresent()) {
      cases.add(0, new Case(component.errorOutput().get(), undecided));
    }
    return cases;
  }

  private static SqlExpression fails(SqlExpression condition) {
    return condition.nullable() ? condition.test("IS NOT TRUE") : condition.not();
  }

  private static boolean isRead(DataFlow flow, Case found) {
    return flow.graph().isConnected(found.output());
  }

  private static boolean isDefault(Xml output) {
    return output.flag("IsDefaultOut");
  }
}
