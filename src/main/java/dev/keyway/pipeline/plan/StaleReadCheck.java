package dev.keyway.pipeline.plan;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.file.FileWrite;
import dev.keyway.io.Source;
import dev.keyway.io.Storage;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.jdbc.read.RowQuery;
import dev.keyway.jdbc.read.TablesRead;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.pipeline.Link;
import dev.keyway.pipeline.StepSetting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Refuses a file in which a lookup would miss rows that the same run adds. */
final class StaleReadCheck {
  private static final String USE_RUN = "; put them in two files, and list those under run";

  /** For each step: itself, and the steps whose rows reach it. */
  private final Map<String, Set<String>> upstream = new HashMap<>();

  private final Map<String, Read> reads = new HashMap<>();
  private final List<Use> uses = new ArrayList<>();
  private final List<Write> writes = new ArrayList<>();
  private final Map<String, FileOwner> files = new HashMap<>();

  /** The first step that writes a file. */
  private record FileOwner(StepSetting step, FileWrite file) {}

  /** What is read. A file has no tables. */
  private record Read(String name, @Nullable TablesRead tables) {}

  /**
   * A lookup, with one thing that it looks in.
   *
   * @param reader the step that reads that thing: the lookup, or a {@code read} that feeds it
   */
  private record Use(StepSetting step, String reader, Read read, boolean inserts) {
    KeywayException refusal(String verb, String reason) {
      return step.whole().invalid(step.subject() + " " + verb + " " + read.name() + reason);
    }

    boolean insertsInto(Read other) {
      return inserts
          && read.tables() != null
          && other.tables() != null
          && other.tables().include(read.tables());
    }
  }

  private record Write(StepSetting step, Predicate<Read> changes) {}

  StaleReadCheck(List<StepSetting> steps) {
    for (StepSetting step : steps) {
      Set<String> all = new LinkedHashSet<>(Set.of(step.name()));
      for (Link link : step.links()) {
        all.addAll(upstreamOf(link.step()));
      }
      upstream.put(step.name(), all);
    }
  }

  /** A step, and those whose rows reach it. A reference joins no flows, so for one it is empty. */
  Set<String> upstreamOf(String step) {
    return upstream.getOrDefault(step, Set.of());
  }

  /** Whether a step's rows reach what another step looks in. */
  boolean feeds(String step, StepSetting lookup) {
    Link from = lookup.from();
    return from != null && upstreamOf(from.step()).contains(step);
  }

  /** Notes what a {@code read} step or a reference reads. */
  void source(String name, Source source) {
    reads.put(
        name,
        new Read(
            source.name(), source instanceof DatabaseSource database ? database.tables() : null));
  }

  void lookup(StepSetting step, boolean inserts) {
    String from = requireNonNull(step.from()).step();
    if (!upstream.containsKey(from)) {
      uses.add(new Use(step, step.name(), requireNonNull(reads.get(from)), inserts));
    }
    for (String reader : upstreamOf(from)) {
      Read read = reads.get(reader);
      if (read != null) {
        uses.add(new Use(step, reader, read, inserts));
      }
    }
  }

  void lookup(StepSetting step, RowQuery query) {
    uses.add(new Use(step, step.name(), new Read("its own query", query.tables()), false));
  }

  void write(StepSetting step, DatabaseWrite table) {
    writes.add(
        new Write(
            step,
            read ->
                read.tables() != null && read.tables().include(table.target(), table.tableId())));
  }

  /** Notes a write, and returns false if an earlier one publishes it, as another sheet. */
  boolean write(StepSetting step, FileWrite file) {
    String path = file.path();
    FileOwner other =
        files.putIfAbsent(
            Storage.isLocal(path) ? Path.of(path).normalize().toString() : path,
            new FileOwner(step, file));
    if (other != null && !other.file().share(step.name(), file)) {
      throw KeywayException.invalid(
          other.step().subject()
              + " also writes "
              + path
              + ", and one would replace the other; join their rows with union"
              + (path.toLowerCase(Locale.ROOT).endsWith(".xlsx")
                  ? ", or give each its own sheet, and all one mode"
                  : ""));
    }
    writes.add(new Write(step, read -> read.tables() == null && read.name().equals(path)));
    return other == null;
  }

  /** The writes whose tables some step reads. */
  List<String> rereadWrites() {
    List<Read> tables =
        Stream.concat(reads.values().stream(), uses.stream().map(Use::read))
            .filter(read -> read.tables() != null)
            .toList();
    return writes.stream()
        .filter(write -> tables.stream().anyMatch(write.changes()))
        .map(write -> write.step().name())
        .toList();
  }

  void check() {
    for (Use use : uses) {
      writes.stream()
          .filter(write -> write.changes().test(use.read()))
          .forEach(write -> check(use, write));
      for (Use other : uses) {
        if (!other.inserts() && use.insertsInto(other.read())) {
          throw use.refusal(
              "inserts into",
              ", but "
                  + other.step().subject()
                  + " looks it up too and would not see the new members; give both missing: insert, or use run");
        }
      }
    }
  }

  private void check(Use use, Write write) {
    if (use.inserts()) {
      throw use.refusal(
          "inserts into",
          ", which "
              + write.step().subject()
              + " also writes, so their keys could collide"
              + USE_RUN);
    }
    if (!isOwnDestination(use, write)) {
      throw use.refusal(
          "looks up",
          ", but would not see what " + write.step().subject() + " writes there" + USE_RUN);
    }
  }

  /**
   * Whether the lookup shares its rows with a write, and the written rows meet the destination's
   * old ones on their way. A branch that only loads the table is a flow of its own.
   */
  private boolean isOwnDestination(Use use, Write write) {
    String writer = write.step().name();
    return !Collections.disjoint(upstreamOf(use.step().name()), upstreamOf(writer))
        && uses.stream()
            .filter(other -> write.changes().test(other.read()))
            .anyMatch(
                other ->
                    upstreamOf(writer).contains(other.reader())
                        || upstreamOf(other.step().name()).contains(writer));
  }
}
