package dev.keyway.ssis;

import static dev.keyway.ssis.TestPackage.sql;
import static dev.keyway.ssis.TestPackage.task;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** For packages whose tasks write to a log, which shows what ran and in which order. */
abstract class LoggingFixture extends ImportFixture {
  final Tag root = source.root;

  @BeforeEach
  void createTables() {
    execute(
        """
        CREATE TABLE log (id INT AUTO_INCREMENT, note VARCHAR(2000));
        CREATE TABLE feed (region VARCHAR(9), size INT);
        INSERT INTO feed VALUES ('west', 2), ('east', 1);
        """);
  }

  static Tag log(Tag container, String name, String... variables) {
    String values = "'" + name + "'" + ", ?".repeat(variables.length);
    return sql(
        container, name, "INSERT INTO log (note) VALUES (CONCAT(" + values + ", ''))", variables);
  }

  static Tag failing(Tag container, String name) {
    return sql(container, name, "DELETE FROM absent");
  }

  static Tag assign(Tag container, String name, String assignment) {
    Tag task = task(container, "Microsoft.ExpressionTask", name);
    task.add("DTS:ObjectData").add("ExpressionTask", "Expression", assignment);
    return task;
  }

  static Tag onlyIf(Tag constraint, String expression) {
    return constraint.set("DTS:EvalOp", "3", "DTS:Expression", expression);
  }

  static Tag handler(Tag owner, String event) {
    return owner.item(
        "DTS:EventHandler", "DTS:refId", owner.get("DTS:refId") + event, "DTS:EventName", event);
  }

  String logged() throws SQLException {
    return rows("(SELECT LISTAGG(note, ' ') WITHIN GROUP (ORDER BY id) FROM log)");
  }

  List<String> marks() throws IOException {
    return importPackage().packages().get(0).unsupported();
  }

  static Tag onFailure(Tag constraint) {
    return constraint.set("DTS:Value", "1");
  }

  /** Imports the package whole, checks it and runs it. */
  void checkAndRun(int status, String... options) throws IOException {
    importWhole();
    keyway(0, "check", out().resolve("nightly.yaml").toString());
    run(status, options);
  }
}
