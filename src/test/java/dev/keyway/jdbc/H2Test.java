package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.keyway.io.Secret;
import dev.keyway.testing.ScratchDatabase;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class H2Test extends Conformance {
  @Override
  ScratchDatabase newDatabase() {
    return ScratchDatabase.h2();
  }

  @Test
  void collationChangesNoResult() {
    checkACollationThatIgnoresCase("VARCHAR_IGNORECASE(10)");
  }

  @Test
  void anUnsupportedColumnMattersOnlyIfItIsRead() {
    scratch.run("CREATE TABLE t (n INT, list INT ARRAY)", "INSERT INTO t VALUES (1, ARRAY[1])");
    assertThat(read(table("t"), 0), contains("1"));
    assertThat(
        invalid(() -> read(table("t"))),
        is(
            "column \"list\" has the type integer array, which keyway cannot read or write; leave it out, or cast it in a query"));
  }

  @Test
  void otherTypesTravelAsText() {
    scratch.run(
        "CREATE TABLE t (n INT, mood ENUM('low', 'high'), doc JSON, big CLOB, twice INT GENERATED ALWAYS AS (n * 2))");
    write(append("t"), input("n|mood|doc|big|twice", "1|low|{\"a\":1}|x|0"));
    write(upsert("t", "n"), input("n|mood|doc|big", "1|high|[2]|y"));
    assertThat(read(table("t")), contains("1|high|[2]|y|2"));
  }

  @Test
  void aRelativeFileLiesInTheFolderAndIsReleased() {
    db =
        new Database(
            "dw", Secret.setting("jdbc:h2:./data/dw"), null, null, Map.of(), folder.toString());
    new Script("before", db, "CREATE TABLE t AS SELECT 1 AS n", null).run(variables);
    ConnectionPool.closeAll();
    assertThat(db.isEmbedded(), is(true));
    assertThat(
        new ScratchDatabase("jdbc:h2:" + folder.resolve("data/dw") + ";IFEXISTS=TRUE")
            .rows("SELECT n FROM t"),
        contains("1"));
  }

  @Test
  void aDatabaseInMemoryOutlivesAScript() {
    db = new Database("dw", Secret.setting("jdbc:h2:mem:outlives"), null, null, Map.of(), ".");
    new Script("before", db, "CREATE TABLE t AS SELECT 1 AS n", null).run(variables);
    assertThat(read(table("t")), contains("1"));
  }

  @Test
  void markingATransactionCommitsNothingAndNoticesARollback() throws SQLException {
    scratch.run("CREATE TABLE t (n INT)");
    try (Session session = db.open()) {
      session.execute("INSERT INTO t VALUES (1)");
      TransactionMark mark = session.dialect().mark(session);
      assertThat(mark.survives(), is(true));
      session.connection().rollback();
      assertThat(mark.survives(), is(false));
    }
    assertThat(read(table("t")), hasSize(0));
  }
}
