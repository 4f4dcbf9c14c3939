package dev.keyway.jdbc.write;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.io.Sink;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.RowStatement;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.TransactionMark;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.sql.UserSql;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A write by the user's own statement, which runs for each row, in batches and in order. */
public final class StatementWrite implements DatabaseWrite {
  private final Database database;
  private final RowStatement statement;
  private final UserSql written;
  private final @Nullable TableName target;
  private final String server;

  private StatementWrite(
      Database database,
      RowStatement statement,
      UserSql written,
      @Nullable TableName target,
      String server) {
    this.database = database;
    this.statement = statement;
    this.written = written;
    this.target = target;
    this.server = server;
  }

  /** Checks a statement in which {@code :name} binds a column, or else a variable. */
  public static StatementWrite plan(Database db, String sql, Schema input, Variables variables) {
    UserSql written = UserSql.one("sql", sql, db.dialect()).withNames(variables);
    if (written.commits()) {
      throw KeywayException.invalid(
          "this statement would commit in the middle of publishing; move it to before or after");
    }
    String table = written.target();
    return db.plan(
        "run the statement",
        session -> {
          RowStatement statement = RowStatement.plan(session, written, input, variables);
          Catalog catalog = session.dialect().catalog(session);

          return new StatementWrite(
              db, statement, written, table == null ? null : catalog.find(table), catalog.server());
        });
  }

  @Override
  public Database database() {
    return database;
  }

  @Override
  public Sink sink() {
    RowStatement shipped = statement;
    return out -> {
      Sink.Writer staged = Sink.batches().open(out);
      return (batch, rejects) -> {
        BitSet rejected = new BitSet();
        Batch arguments = shipped.arguments(batch, ColumnCoercion.noting(rejected, rejects));
        staged.write(arguments.filter(row -> !rejected.get(row)), Rejects.FAIL);
      };
    };
  }

  @Override
  public @Nullable String tableId() {
    return target == null ? null : target.id(server);
  }

  @Override
  public @Nullable TableName target() {
    return target;
  }

  @Override
  public TableLoad publication(StagedRows staged) {
    return new TableLoad() {
      @Override
      public boolean mayMove() {
        return false;
      }

      @Override
      public void load(Session session) throws SQLException {
        TransactionMark mark = TransactionMark.before(session, written);
        try (PreparedStatement prepared = statement.prepare(session)) {
          staged.read(statement.targets()).forEach(batch -> execute(prepared, batch));
        }
        mark.check();
      }

      @Override
      public Map<String, Long> counts() {
        return Map.of("executed", staged.count());
      }
    };
  }

  /** Drivers refuse to batch a statement that may give a result. */
  private void execute(PreparedStatement prepared, Batch arguments) throws SQLException {
    boolean isBatched = written.target() != null && !written.hasClause("RETURNING", "OUTPUT");
    for (int row = 0; row < arguments.size(); row++) {
      database.dialect().bindRow(prepared, 0, arguments, row);
      if (isBatched) {
        prepared.addBatch();
      } else {
        Session.drain(prepared, prepared.execute());
      }
    }
    if (isBatched) {
      prepared.executeBatch();
    }
  }
}
