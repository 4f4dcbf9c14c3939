package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Secret;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.jdbc.write.DistinctKeys;
import dev.keyway.jdbc.write.TableSettings;
import dev.keyway.spill.Batches;
import dev.keyway.testing.ScratchDatabase;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DatabaseTest extends DatabaseFixture {
  @Override
  ScratchDatabase newDatabase() {
    return ScratchDatabase.h2();
  }

  private DatabaseSource open(String url) {
    return DatabaseSource.table(
        new Database("dw", Secret.setting(url), null, null, Map.of(), folder.toString()),
        "t",
        null,
        null,
        variables);
  }

  @Test
  void aDatabaseThatCannotBeOpenedIsNamedWithoutItsPassword() {
    KeywayException failure =
        assertThrows(
            KeywayException.class,
            () -> open("jdbc:h2:./absent;IFEXISTS=TRUE;PASSWORD=tangerine-77"));
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    assertThat(failure.kind(), is(KeywayException.Kind.FAILED));
    assertThat(
        failure.getMessage(),
        startsWith("cannot open connection \"dw\" (jdbc:h2:" + folder.resolve("absent") + "): "));
    assertThat(trace.toString(), not(containsString("tangerine")));
  }

  @Test
  void aMissingDriverNamesTheFolder() {
    assertThat(
        invalid(() -> open("jdbc:oracle:thin:")),
        is(
            "connection \"dw\": there is no driver for jdbc:oracle; put ojdbc11.jar in keyway's drivers/ folder"));
    assertThat(
        invalid(() -> open("jdbc:unheard:x")),
        is(
            "connection \"dw\": there is no driver for jdbc:unheard; put the database's jdbc jar in keyway's drivers/ folder"));
    assertThat(
        invalid(() -> open("warehouse.db")),
        startsWith("connection \"dw\": its url is not a jdbc url"));
  }

  @Test
  void aWrittenPasswordIsNotPortable() {
    assertThat(
        new Database(
                "dw",
                Secret.setting("jdbc:h2:./a"),
                null,
                Secret.password("${env.P}"),
                Map.of(),
                ".")
            .isPortable(),
        is(true));
    assertThat(
        new Database(
                "dw",
                Secret.setting("jdbc:h2:./a"),
                null,
                Secret.password("tangerine-78"),
                Map.of(),
                ".")
            .isPortable(),
        is(false));
  }

  @Test
  void repeatedRowsAreFoundInSharesOfAnySize() throws SQLException {
    Input input =
        input(
            "k int|v int",
            numbered(9000, i -> i < 2 ? "null|" + i : i < 6000 ? i % 3000 + "|1" : "7|1"));
    BitSet expected = new BitSet();
    expected.set(3002, 9000);
    for (int keysAtOnce : new int[] {9000, 1000, 100}) {
      assertThat(
          DistinctKeys.repeats(
              Batches.of(input.batch()), 9000, input.schema(), new int[] {0}, keysAtOnce),
          is(expected));
    }
  }

  @Test
  void differentRowsOfAKeyAreFoundInTheirShare() {
    Input input = input("v int|k int", numbered(501, i -> i + "|" + i % 500));
    assertThat(
        failed(
            () ->
                DistinctKeys.repeats(
                    Batches.of(input.batch()), 501, input.schema(), new int[] {1}, 10)),
        is(
            "two different rows have the key k = \"0\"; keep one of them with distinct or aggregate, or add to key"));
  }

  @Test
  void settingsThatDoNothingAreRefused() {
    assertThat(
        invalid(() -> plan(upsert("t"), input("n"))),
        is("mode: upsert needs a key: the columns that find a row in the table"));
    assertThat(
        invalid(() -> plan(new Write("t", TableSettings.Mode.APPEND, "n"), input("n"))),
        is("key does nothing with mode: append; use mode: update or upsert"));
    assertThat(
        invalid(() -> plan(append("t").with(write -> write.where = "n = 1"), input("n"))),
        is("where does nothing with mode: append; use mode: replace, or a filter step"));
  }
}
