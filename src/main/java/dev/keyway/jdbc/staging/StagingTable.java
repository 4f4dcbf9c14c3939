package dev.keyway.jdbc.staging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.Type;
import dev.keyway.io.Part;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Drivers;
import dev.keyway.jdbc.Loader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TemporaryTable;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.spill.Batches;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * A table beside a write's own, into which workers copy the staged parts, so that the launcher can
 * publish them with one INSERT ... SELECT. It is only ever a shortcut: the launcher checks that it
 * holds each row of the manifest exactly once, and otherwise loads the parts itself.
 *
 * <p>Each row also has the id of its manifest, which tells it from the rows of a job that was given
 * up, and its position among the manifest's rows.
 *
 * @param originals the columns of the write's table that the parts hold
 */
public record StagingTable(
    Database database, TableName name, TableName like, List<SqlColumn> originals)
    implements Serializable {
  static final String PREFIX = "keyway_stage_";
  static final int RANDOM_DIGITS = 12;
  private static final String MANIFEST = "keyway_manifest";
  private static final String POSITION = "keyway_position";

  /** A part of a manifest, and the position of its first row. */
  record Portion(Part part, long manifest, long start) implements Serializable {}

  /** Picks a name that no other run has. Makes nothing. */
  public static StagingTable beside(Session session, TableName table, List<SqlColumn> columns)
      throws SQLException {
    String random = UUID.randomUUID().toString();
    String name =
        session
            .dialect()
            .catalog(session)
            .fold(PREFIX + random.substring(random.length() - RANDOM_DIGITS));
    return new StagingTable(
        session.database(), new TableName(table.catalog(), table.schema(), name), table, columns);
  }

  /** Whether workers can load one: by a bulk path, or by JdbcIO, whose jars are beside Flink's. */
  public static boolean canBeLoaded(Loader loader) {
    return loader.isBulk() || Drivers.isPresent("org.apache.beam.sdk.io.jdbc.JdbcIO");
  }

  /** Its own columns: those of the originals' types, then the manifest's id and the position. */
  List<SqlColumn> columns() {
    List<SqlColumn> columns = new ArrayList<>();
    originals.forEach(
        original -> columns.add(new SqlColumn("keyway_" + columns.size(), original.type())));
    columns.add(new SqlColumn(MANIFEST, SqlType.BIGINT));
    columns.add(new SqlColumn(POSITION, SqlType.BIGINT));
    return columns;
  }

  void create(Session session) throws SQLException {
    Dialect dialect = session.dialect();
    dialect.createStaging(
        session,
        name.sql(dialect),
        TemporaryTable.selectList(dialect, originals, columns()),
        TemporaryTable.noRows(dialect, like));
  }

  static List<Portion> portions(List<Part> parts) {
    List<Portion> portions = new ArrayList<>();
    long manifest = manifest(parts);
    long start = 0;
    for (Part part : parts) {
      portions.add(new Portion(part, manifest, start));
      start += part.rows();
    }
    return portions;
  }

  private static long manifest(List<Part> parts) {
    byte[] paths = parts.stream().map(Part::path).collect(Collectors.joining("\n")).getBytes(UTF_8);
    return Bytes.hash(paths, 0, paths.length);
  }

  /** A part's rows, with all its {@link #columns}. */
  Batches rows(Portion portion) {
    return Batches.staged(List.of(portion.part()), SqlColumn.schema(originals))
        .positioned()
        .map(
            batch ->
                TemporaryTable.withNumbers(
                    batch
                        .with(
                            batch.width(),
                            Column.constant(Type.INT, portion.manifest(), batch.size()))
                        .withOrigins(row -> portion.start() + batch.origin(row))));
  }

  /**
   * Whether it holds each row of some parts once. It does not if it could not be made, if a worker
   * could not reach it, or if a task that had loaded some rows was repeated.
   */
  public boolean holds(Session session, List<Part> parts) throws SQLException {
    Dialect dialect = session.dialect();
    if (parts.isEmpty() || !exists(session, name)) {
      return false;
    }
    List<String> found =
        session
            .texts(
                Sql.of(
                    "SELECT COUNT(*), SUM(" + dialect.quote(POSITION) + ")", from(dialect, parts)))
            .get(0);
    long rows = Batches.count(parts);
    // The sum shows rows that were lost even where as many others are there twice.
    return Long.parseLong(found.get(0)) == rows
        && new BigDecimal(found.get(1))
            .toBigInteger()
            .equals(BigInteger.valueOf(rows).multiply(BigInteger.valueOf(rows - 1)).shiftRight(1));
  }

  static boolean exists(Session session, TableName table) throws SQLException {
    return table.isAmong(
        session.dialect().catalog(session).tables(table.catalog(), table.schema()));
  }

  /** The columns that stand for the originals, as a query calls them. */
  public List<String> values(Dialect dialect) {
    return columns().subList(0, originals.size()).stream()
        .map(column -> dialect.quote(column.name()))
        .toList();
  }

  /** What follows the select list in a query for the rows of some parts, in their order. */
  public Sql inOrder(Dialect dialect, List<Part> parts) {
    return Sql.of(from(dialect, parts), " ORDER BY ", dialect.quote(POSITION));
  }

  private Sql from(Dialect dialect, List<Part> parts) {
    return Sql.of(
        " FROM "
            + name.sql(dialect)
            + " WHERE "
            + dialect.quote(MANIFEST)
            + " = "
            + manifest(parts));
  }
}
