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
import dev.keyway.match.Order;
import dev.keyway.spill.Batches;
import dev.keyway.testing.ScratchDatabase;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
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
      assertThat(superseded(input, 0, List.of(), keysAtOnce), is(expected));
    }
  }

  @Test
  void theLastRowOfEachKeyIsFoundInAnyHeap() throws SQLException {
    // Half the rows have one key, and the greatest number of each key is in the middle.
    Input input =
        input(
            "k int|seq int",
            numbered(30_000, i -> (i % 2 == 0 ? 0 : i % 1000) + "|" + (i < 15_000 ? i : -i)));
    BitSet expected = new BitSet();
    expected.set(0, 30_000);
    expected.clear(14_998);
    IntStream.range(7000, 7500).forEach(half -> expected.clear(2 * half + 1));
    for (int keysAtOnce : new int[] {30_000, 100}) {
      assertThat(
          superseded(input, 0, List.of(new Order(1, false, true)), keysAtOnce), is(expected));
    }
  }

  private BitSet superseded(Input input, int key, List<Order> order, int keysAtOnce)
      throws SQLException {
    return new DistinctKeys(input.schema(), new int[] {key}, order, folder)
        .superseded(Batches.of(input.batch()).positioned(), input.batch().size(), keysAtOnce);
  }

  @Test
  void differentRowsOfAKeyAreFoundInTheirShare() {
    Input input = input("v int|k int", numbered(501, i -> i + "|" + i % 500));
    assertThat(
        failed(() -> superseded(input, 1, List.of(), 10)),
        is(
            "two different rows have the key k = \"0\"; if they are changes of one row, say with order_by which is the last (and with delete_when which delete it), and otherwise add to key"));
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
