package dev.keyway.lookup;

import dev.keyway.data.Schema;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Graph;
import dev.keyway.engine.Step;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.io.Source;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.step.Counters;
import dev.keyway.step.RowSteps;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rows to look up in, as {@link LookupBuilder} plans them. They are read once for all lookups, and
 * only the columns that those need. A Beam program names its reference with {@code Lookup#in}.
 */
public final class Reference {
  private final String name;
  private final Schema schema;
  private final int[] columns;
  private final int[] order;
  private final @Nullable Source source;
  private final Function<int[], Flow> reader;
  private final boolean isReadWhole;
  private @Nullable Flow wholeRows;
  private @Nullable Flow rows;
  private @Nullable Exchange broadcast;

  private Reference(
      String name,
      Schema schema,
      int[] order,
      @Nullable Source source,
      List<LookupSettings> lookups,
      Function<int[], Flow> reader) {
    this.name = name;
    this.schema = schema;
    this.order = order;
    this.source = source;
    this.reader = reader;
    isReadWhole = lookups.stream().anyMatch(LookupSettings::listsUnused);
    IntStream named =
        lookups.stream()
            .flatMap(LookupSettings::referenceColumns)
            .mapToInt(schema::indexOf)
            .filter(column -> column >= 0);
    columns = IntStream.concat(named, Arrays.stream(order)).distinct().sorted().toArray();
  }

  /**
   * A file, a table or a query.
   *
   * @param lookups every lookup that will use it
   */
  public static Reference of(Graph graph, Step step, Source source, List<LookupSettings> lookups) {
    int[] order =
        lookups.stream().anyMatch(LookupSettings::ranksCandidates) ? source.order() : new int[0];
    return new Reference(
        step.name(),
        source.schema(),
        order,
        source,
        lookups,
        columns ->
            graph.read(step, inOwnOrder(source, lookups), columns).count(step, Counters.ROWS_OUT));
  }

  /** A file, a table or a query that no graph reads, since a {@link StreamJoin} looks in it. */
  public static Reference unread(String name, Source source, LookupSettings lookup) {
    int[] order = lookup.ranksCandidates() ? source.order() : new int[0];
    return new Reference(name, source.schema(), order, source, List.of(lookup), Reference::refuse);
  }

  /** The same for other rows. */
  public static Reference unread(String name, Schema schema, LookupSettings lookup) {
    return new Reference(name, schema, new int[0], null, List.of(lookup), Reference::refuse);
  }

  private static Flow refuse(int[] columns) {
    throw new IllegalStateException("this reference is in no graph");
  }

  /**
   * The rows of a flow.
   *
   * @param order the columns that define "first", if the rows' own order does not
   */
  public static Reference of(Step step, Flow flow, int[] order, List<LookupSettings> lookups) {
    return new Reference(
        step.name(),
        flow.schema(),
        order,
        null,
        lookups,
        columns -> RowSteps.project(step, flow, columns, flow.schema().select(columns)));
  }

  /** The source, unpartitioned if its own order ranks candidates, which parts would change. */
  public static Source inOwnOrder(Source source, List<LookupSettings> lookups) {
    return source instanceof DatabaseSource database
            && source.order().length == 0
            && lookups.stream().anyMatch(LookupSettings::dependsOnOrder)
        ? database.unpartitioned()
        : source;
  }

  public String name() {
    return name;
  }

  /** The columns that are read. */
  Schema schema() {
    return schema.select(columns);
  }

  /** Their positions in the source. */
  public int[] columns() {
    return columns;
  }

  /** Where a named column is among those that are read. */
  int require(String column) {
    return Arrays.binarySearch(columns, schema.require(column, name));
  }

  /** Where the columns that define "first" are among those that are read. */
  int[] order() {
    return Arrays.stream(order).map(column -> Arrays.binarySearch(columns, column)).toArray();
  }

  public @Nullable DatabaseSource database() {
    return source instanceof DatabaseSource database ? database : null;
  }

  Flow rows() {
    if (rows == null) {
      rows =
          isReadWhole
              ? RowSteps.project(Step.named(name), wholeRows(), columns, schema())
              : reader.apply(columns);
    }
    return rows;
  }

  /** The same rows with all their columns, for a lookup that lists the unused ones. */
  Flow wholeRows() {
    if (wholeRows == null) {
      wholeRows = reader.apply(schema.all());
    }
    return wholeRows;
  }

  Exchange broadcast(Step step) {
    if (broadcast == null) {
      broadcast = rows().exchange(step);
    }
    return broadcast;
  }
}
