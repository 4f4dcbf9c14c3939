package dev.keyway.ssis;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.keyway.cli.Keyway;
import dev.keyway.testing.ScratchDatabase;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Imports {@link #source} as nightly.dtsx, and runs the result against an H2 database. */
abstract class ImportFixture {
  @TempDir Path folder;
  final TestPackage source = new TestPackage();
  private final ScratchDatabase database =
      new ScratchDatabase(ScratchDatabase.h2().url() + ";NON_KEYWORDS=VALUE");

  Path out() {
    return folder.resolve("out");
  }

  String text(String file) throws IOException {
    return Files.readString(out().resolve(file));
  }

  ImportReport importPackage() throws IOException {
    source.save(folder.resolve("nightly.dtsx"));
    ImportReport report = Importer.run(List.of(folder), out(), Importer.Existing.REFUSE);
    pointAtDatabase();
    return report;
  }

  void importWhole() throws IOException {
    ImportReport report = importPackage();
    assertThat(report.failed(), is(empty()));
    report.flows().forEach(flow -> assertThat(flow.unsupported(), is(empty())));
    report.packages().forEach(imported -> assertThat(imported.unsupported(), is(empty())));
  }

  /** Imports the package, and returns the one mark of its first flow. */
  String onlyMark() throws Exception {
    List<String> marks = importPackage().flows().get(0).unsupported();
    assertThat(marks, hasSize(1));
    return marks.get(0);
  }

  void importAndRun(String... options) throws IOException {
    importWhole();
    run(0, options);
  }

  String run(int status, String... options) {
    Stream<String> command = Stream.of("run", out().resolve("nightly.yaml").toString());
    return keyway(status, Stream.concat(command, Stream.of(options)).toArray(String[]::new));
  }

  /** Runs a command that must end with this status, and returns all that it printed. */
  static String keyway(int status, String... arguments) {
    StringWriter printed = new StringWriter();
    int ended = new Keyway().execute(new PrintWriter(printed), new PrintWriter(printed), arguments);
    assertThat(printed.toString(), ended, is(status));
    return printed.toString();
  }

  void pointAtDatabase() throws IOException {
    Files.writeString(
        out().resolve("connections.yaml"),
        "connections:\n  dw:\n    url: " + database.url() + "\n");
  }

  void execute(String script) {
    database.run(script);
  }

  /** The table's rows, sorted, with colons between the values of a row. */
  String rows(String table) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery("SELECT * FROM " + table)) {
      while (result.next()) {
        StringJoiner row = new StringJoiner(":");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(result.getString(column));
        }
        rows.add(row.toString());
      }
    }
    return String.join(" ", rows.stream().sorted().toList());
  }
}
