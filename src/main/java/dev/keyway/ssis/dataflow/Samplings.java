package dev.keyway.ssis.dataflow;

import dev.keyway.ssis.graph.Component;
import dev.keyway.ssis.graph.PathRows;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.FlowColumn;
import java.util.Map;

/** Converts the Row Sampling and Percentage Sampling components. */
final class Samplings {
  private Samplings() {}

  static void rows(DataFlow flow, Component component) {
    PathRows drawn = flow.input(component).copy();
    FlowColumn lot = drawn.addOwn("lot", DataType.TEXT);
    PathRows ranked = draw(flow, component, drawn, lot).copy();
    FlowColumn rank = ranked.addOwn("place", DataType.INT);
    String place = "ROW_NUMBER() OVER (ORDER BY " + lot.name() + ")";
    split(
        flow,
        component,
        flow.steps().derive(component.name() + " places", ranked, Map.of(rank.name(), place)),
        rank.name() + " <= " + component.xml().number("SamplingValue"));
  }

  /** Each row is taken by its own lot, so the share is only near the percentage, as in SSIS. */
  static void percentage(DataFlow flow, Component component) {
    PathRows rows = flow.input(component).copy();
    FlowColumn lot = rows.addOwn("lot", DataType.TEXT);
    int percent = component.xml().number("SamplingValue");
    split(
        flow,
        component,
        draw(flow, component, rows, lot),
        percent >= 100
            ? "TRUE"
            : "%s < '%08x'".formatted(lot.name(), ((long) percent << Integer.SIZE) / 100));
  }

  /** A row's lot is a hash of its number and the seed, or else of the run's start. */
  private static PathRows draw(DataFlow flow, Component component, PathRows rows, FlowColumn lot) {
    int seed = component.xml().number("SamplingSeed");
    if (seed != 0) {
      flow.note(
          "A sample with a seed has the same rows in each run, but not those that SSIS drew.");
    }
    String hash =
        "MD5(CONCAT(%s, '/', ROW_NUMBER() OVER ()))".formatted(seed == 0 ? ":run_started" : seed);
    return flow.steps().derive(component.name() + " lots", rows, Map.of(lot.name(), hash));
  }

  private static void split(DataFlow flow, Component component, PathRows rows, String condition) {
    PathRows rest = flow.steps().add(component.name(), "split", rows, Map.of("taken", condition));
    PathRows taken = flow.steps().output("taken", rest);
    component
        .outputs()
        .forEach(output -> flow.give(output, output.flag("Selected") ? taken : rest));
  }
}
