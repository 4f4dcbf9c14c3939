package dev.keyway.ssis;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;

import dev.keyway.ssis.TestFlow.Port;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The components that share rows out among their outputs. */
class SharingImportTest extends ImportFixture {
  private final TestFlow flow = source.flow("Load");

  @BeforeEach
  void createTables() {
    execute("CREATE TABLE taken (id INT); CREATE TABLE rest (id INT)");
  }

  /** Sends 1,000 rows through a component whose two outputs fill the two tables. */
  private void share(String kind, String... properties) {
    Port numbers = flow.source("Numbers", "select x from system_range(1, 1000)", "x:i4");
    Tag component = flow.component(kind, "Share", "").with(properties);
    flow.input(component, numbers);
    Port taken = TestFlow.outputs(component, numbers.columns, "Taken", "Rest");
    taken.output.with("Selected", "true");
    flow.destination(taken, "taken", "x=id:i4");
    flow.destination(taken.other(1), "rest", "x=id:i4");
  }

  private int countTaken() throws SQLException {
    assertThat(
        rows("(SELECT COUNT(*), COUNT(DISTINCT id) FROM (TABLE taken UNION ALL TABLE rest))"),
        is("1000:1000"));
    return Integer.parseInt(rows("(SELECT COUNT(*) FROM taken)"));
  }

  @ParameterizedTest
  @CsvSource({"0, false", "7, true"})
  void aSampleHasSoManyRowsWhichASeedRepeats(String seed, boolean repeats) throws Exception {
    share("RowSampling", "SamplingValue", "10", "SamplingSeed", seed);
    importAndRun();
    assertThat(countTaken(), is(10));
    String first = rows("taken");
    execute("DELETE FROM taken");
    run(0);
    assertThat(rows("taken").equals(first), is(repeats));
  }

  @Test
  void aPercentageIsAboutThatShare() throws Exception {
    share("PctSampling", "SamplingValue", "30", "SamplingSeed", "1");
    importAndRun();
    assertThat(countTaken(), allOf(greaterThan(250), lessThan(350)));
  }

  @Test
  void aDistributorLosesNoRow() throws Exception {
    share("BDD");
    importAndRun();
    assertThat(countTaken(), is(1000));
  }
}
