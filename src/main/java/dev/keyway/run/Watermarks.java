package dev.keyway.run;

import dev.keyway.data.KeywayException;
import dev.keyway.jdbc.publish.Reservation;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.StepSetting;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Notices a file whose {@code before} sets a variable from a table that its writes or its {@code
 * after} change. Two overlapping runs would read one watermark, and both load the rows beyond it.
 */
final class Watermarks {
  private Watermarks() {}

  /** The tables to reserve before {@code before} runs: all that the steps write, or none. */
  static List<Reservation.Destination> toReserve(Binding binding) {
    try {
      List<String> read =
          binding.file().entries("before").stream()
              .filter(entry -> entry.settings().has("set") && binding.canFill(entry.settings()))
              .flatMap(entry -> binding.script(entry).tablesRead().stream())
              .map(Watermarks::lastPart)
              .toList();
      List<ConfigNode> writes =
          binding.file().steps().stream()
              .filter(step -> step.kind().equals("write") && step.body().has("table"))
              .map(StepSetting::body)
              .filter(
                  write ->
                      binding.canFill(write.get("table"))
                          && binding.canFill(write.get("connection")))
              .toList();
      Stream<String> changed =
          Stream.concat(
              writes.stream().map(write -> binding.scope().text(write.get("table"))),
              binding.file().entries("after").stream()
                  .filter(entry -> binding.canFill(entry.settings()))
                  .flatMap(entry -> binding.script(entry).targets().stream()));
      if (read.isEmpty() || changed.map(Watermarks::lastPart).noneMatch(read::contains)) {
        return List.of();
      }
      return writes.stream()
          .map(
              write ->
                  Reservation.Destination.named(
                      binding.database(write.get("connection")),
                      binding.scope().text(write.get("table"))))
          .toList();
    } catch (KeywayException e) {
      if (e.kind() != KeywayException.Kind.INVALID) {
        throw e;
      }
      // Planning says what is wrong, unless before mends it, as by making a schema.
      return List.of();
    }
  }

  private static String lastPart(String table) {
    return table
        .substring(table.lastIndexOf('.') + 1)
        .replaceAll("[\"`\\[\\]]", "")
        .toLowerCase(Locale.ROOT);
  }
}
