package dev.keyway.ssis;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.keyway.data.KeywayException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** What an import did. It is also the content of {@code import.json}. */
public record ImportReport(List<Flow> flows, List<PackageEntry> packages, List<Failure> failed) {
  private static final int MOST_PLACES = 3;

  /**
   * A data flow.
   *
   * @param pipeline its file, relative to the output folder
   * @param unsupported what did not convert; the file runs only if this is empty
   * @param notes how the file differs from SSIS, and what it needs to be given
   */
  public record Flow(
      @JsonProperty("package") String file,
      String name,
      String pipeline,
      int lookups,
      List<String> unsupported,
      List<String> notes) {}

  /** A package's control flow, with the file that runs it whole. */
  public record PackageEntry(
      @JsonProperty("package") String file,
      String pipeline,
      List<String> unsupported,
      List<String> notes) {}

  /** A package that could not be read. */
  public record Failure(@JsonProperty("package") String file, String error) {}

  /** The report as lines for a terminal. */
  public List<String> summary() {
    List<String> lines = new ArrayList<>();
    Map<String, List<String>> notes = new LinkedHashMap<>();
    for (PackageEntry imported : packages) {
      lines.add(imported.file() + " -> " + imported.pipeline());
      imported.unsupported().forEach(reason -> lines.add("  not converted: " + reason));
      gather(imported.notes(), imported.pipeline(), notes);
      for (Flow flow : flows) {
        if (flow.file().equals(imported.file())) {
          lines.add(
              "  %s (%s) -> %s"
                  .formatted(flow.name(), counted(flow.lookups(), "lookup"), flow.pipeline()));
          flow.unsupported().forEach(reason -> lines.add("    not converted: " + reason));
          gather(flow.notes(), flow.pipeline(), notes);
        }
      }
    }
    if (!notes.isEmpty()) {
      lines.add("");
      lines.add("Differences from SSIS, and things to supply:");
    }
    notes.forEach((note, places) -> lines.addAll(List.of("- " + note, "    in " + listed(places))));
    lines.add("");
    lines.add(totals());
    lines.addAll(remainder());
    return lines.stream().map(KeywayException::printable).toList();
  }

  /** What did not convert, without the names of tasks, by how many packages it holds up. */
  private List<String> remainder() {
    Map<String, Set<String>> held = new TreeMap<>();
    BiConsumer<String, List<String>> hold =
        (file, marks) ->
            marks.forEach(
                mark ->
                    held.computeIfAbsent(
                            mark.replaceFirst("(?s) \".*?\": ", ": "), unused -> new HashSet<>())
                        .add(file));
    packages.forEach(imported -> hold.accept(imported.file(), imported.unsupported()));
    flows.forEach(flow -> hold.accept(flow.file(), flow.unsupported()));
    if (held.isEmpty()) {
      return List.of();
    }
    long marked = held.values().stream().flatMap(Set::stream).distinct().count();
    List<String> lines =
        new ArrayList<>(
            List.of(
                "",
                "Left to do in %s of %s, by the packages that each item holds up:"
                    .formatted(marked, counted(packages.size(), "package"))));
    held.entrySet().stream()
        .sorted(Comparator.comparing(item -> -item.getValue().size()))
        .forEach(item -> lines.add("%5s  %s".formatted(item.getValue().size(), item.getKey())));
    return lines;
  }

  private static void gather(
      List<String> notes, String place, Map<String, List<String>> placesByNote) {
    notes.forEach(
        note -> placesByNote.computeIfAbsent(note, unused -> new ArrayList<>()).add(place));
  }

  private String totals() {
    long whole = flows.stream().filter(flow -> flow.unsupported().isEmpty()).count();
    long marked = packages.stream().filter(imported -> !imported.unsupported().isEmpty()).count();
    return "%s of %s converted whole, from %s."
            .formatted(
                whole, counted(flows.size(), "data flow"), counted(packages.size(), "package"))
        + (marked == 0 ? "" : " Tasks did not convert in " + counted(marked, "package") + ".")
        + (failed.isEmpty() ? "" : " " + counted(failed.size(), "package") + " could not be read.");
  }

  private static String listed(List<String> places) {
    int shown = Math.min(places.size(), MOST_PLACES);
    return String.join(", ", places.subList(0, shown))
        + (shown == places.size()
            ? ""
            : " and " + (places.size() - shown) + " more (see import.json)");
  }

  private static String counted(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
