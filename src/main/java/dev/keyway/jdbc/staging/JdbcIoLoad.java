package dev.keyway.jdbc.staging;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Schema;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.spill.Batches;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.apache.beam.sdk.coders.CustomCoder;
import org.apache.beam.sdk.io.jdbc.JdbcIO;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;

/**
 * Writes parts to a staging table with JdbcIO. That it commits each batch alone, and may repeat
 * one, does no harm there. Keyway binds the values and opens the connections, so types arrive
 * whole, and the job graph holds the password's name and not its value.
 */
final class JdbcIoLoad {
  private JdbcIoLoad() {}

  /** One row, which shares its batch with the others unless a runner has to encode it. */
  private record BatchRow(Batch batch, int row) {}

  static void apply(
      PCollection<StagingTable.Portion> portions,
      StagingTable table,
      StagingLoad.Presence presence) {
    Database database = table.database();
    Dialect dialect = database.dialect();
    List<SqlColumn> columns = table.columns();
    portions
        .apply("rows", ParDo.of(new RowsFn(table, presence)))
        .setCoder(new BatchRowCoder(SqlColumn.schema(columns)))
        .apply(
            "JdbcIO",
            JdbcIO.<BatchRow>write()
                .withDataSourceProviderFn(none -> dataSource(database, presence))
                .withStatement(
                    dialect.loader(columns).statement(dialect, table.name().sql(dialect)))
                .withPreparedStatementSetter(
                    (row, insert) ->
                        database.dialect().bindRow(insert, 0, row.batch(), row.row())));
  }

  /** JdbcIO asks a data source for nothing but connections. */
  private static DataSource dataSource(Database database, StagingLoad.Presence presence) {
    return proxy(
        DataSource.class,
        (source, method, arguments) ->
            method.getName().equals("getConnection")
                ? borrow(database, presence)
                : method.invoke(database, arguments));
  }

  /**
   * A session's connection, which goes back to the pool when it is closed. It has no metadata, from
   * which JdbcIO would log a URL that may hold a password.
   */
  private static Connection borrow(Database database, StagingLoad.Presence presence)
      throws IOException {
    Closeable present = presence.begin();
    Session session;
    try {
      session = database.open();
    } catch (RuntimeException e) {
      present.close();
      throw e;
    }
    return proxy(
        Connection.class,
        (connection, method, arguments) -> {
          if (method.getName().equals("close")) {
            session.close();
            present.close();
            return null;
          }
          try {
            return method.getName().equals("getMetaData")
                ? null
                : method.invoke(session.connection(), arguments);
          } catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
          }
        });
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(JdbcIoLoad.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static final class RowsFn extends StagingLoad.PortionFn<BatchRow> {
    private static final long serialVersionUID = 1L;

    RowsFn(StagingTable table, StagingLoad.Presence presence) {
      super(table, presence);
    }

    @Override
    void load(Batches rows, OutputReceiver<BatchRow> out) throws SQLException {
      // JdbcIO would fail the job if this worker could not connect.
      table.database().open().close();
      rows.forEach(
          batch -> {
            for (int row = 0; row < batch.size(); row++) {
              out.output(new BatchRow(batch, row));
            }
          });
    }
  }

  private static final class BatchRowCoder extends CustomCoder<BatchRow> {
    private static final long serialVersionUID = 1L;

    private final Schema schema;

    BatchRowCoder(Schema schema) {
      this.schema = schema;
    }

    @Override
    public void encode(BatchRow row, OutputStream out) throws IOException {
      ByteBuilder bytes = new ByteBuilder(0);
      BatchCodec.encode(row.batch().slice(row.row(), row.row() + 1), bytes);
      bytes.drainTo(out);
    }

    @Override
    public BatchRow decode(InputStream in) throws IOException {
      return new BatchRow(requireNonNull(BatchCodec.read(in, schema)), 0);
    }
  }
}
