package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;

import dev.keyway.testing.Postgres;
import dev.keyway.testing.ScratchDatabase;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SortTest extends PipelineTestBase {
  /** Enough for several ranges and buckets. */
  private static final int MANY = 600_000;

  private static final String SCORES = "name,score\nc,9\nd,\na,10\nb,9\n";

  private String sorted(String csv, String types, String steps) {
    box.write("in.csv", csv);
    run(pipeline(types, steps)).succeeded();
    return box.read("out.csv");
  }

  private static String pipeline(String types, String steps) {
    return "steps:\n  - read: {file: in.csv, types: {"
        + types
        + "}}\n"
        + steps.indent(2)
        + "  - write: {file: out.csv}\n";
  }

  @Test
  void definesFirstFromThereOn() {
    assertThat(
        sorted(
            SCORES,
            "score: int",
            "- sort: score desc, name\n- derive: {place: ROW_NUMBER() OVER ()}\n- distinct: score"),
        is("name,score,place\na,10,1\nb,9,2\nd,,4\n"));
  }

  @Test
  void keepsTheEarlierOrderAmongTies() {
    assertThat(
        sorted(SCORES, "score: int", "- sort: name desc\n- sort: score nulls first"),
        is("name,score\nd,\nc,9\nb,9\na,10\n"));
  }

  @Test
  void sortsNoRows() {
    assertThat(sorted("name\n", "", "- sort: name"), is("name\n"));
  }

  @Test
  void sortedRowsStandWhereTheirSourceStood() {
    box.write("old.csv", "name,score\nz,9\n");
    assertThat(
        sorted(
            SCORES,
            "score: int",
            """
            - {name: new, sort: name}
            - {name: old, read: {file: old.csv, types: {score: int}}}
            - union: [old, new]"""),
        is("name,score\na,10\nb,9\nc,9\nd,\nz,9\n"));
  }

  @Test
  void aBadRowStillHasItsLine() {
    box.write("in.csv", SCORES);
    assertThat(
        run(pipeline(
                "score: int", "- sort: name\n- distinct: name\n- derive: {x: 1 / (score - 10)}"))
            .failedWith(1),
        containsString("in.csv, line 4: column \"x\": cannot compute 1 / 0"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      2024/9/4            | 2024/10/11
      2024-03-04 9:05     | 2024-03-04 10:05
      2024-03-04 11:05 AM | 2024-03-04 01:05 PM
      March 4, 2024       | April 4, 2024
      September 4, 2024   | Oct 4 2024 1:05PM
      11:05 AM            | 01:05 PM
      """)
  void refusesToPickTheLatestOfUndeclaredDatesAsText(String earlier, String later) {
    box.write("in.csv", "id,v\n1,\"%s\"\n1,\"%s\"\n".formatted(earlier, later));
    assertThat(
        run(pipeline("", "- distinct: {by: id, order_by: v desc}")).failedWith(2),
        containsString("its dates would sort as text"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      sort: v                                     | 9 10 n/a            | 9 would sort after 10
      sort: v                                     | -1.5 2.5            | 9 would sort after 10
      distinct: {by: v, order_by: v}              | 9:30 10:15          | 9 would sort after 10
      derive: {r: RANK() OVER (ORDER BY v)}       | 31/01/2024 1/2/2024 | its dates would sort as text
      """)
  void refusesToOrderUndeclaredNumbersAndDatesAsText(String step, String values, String problem) {
    box.write("in.csv", "v\n" + values.replace(' ', '\n') + "\n");
    assertThat(
        run(pipeline("", "- " + step)).failedWith(2),
        endsWith(
            "\"v\" has no declared type, so " + problem + "; give it one, even text, under types"));
    assertThat(Files.exists(box.path("out.csv")), is(false));
    run(pipeline("v: text", "- " + step)).succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"010 007", "2024-02-01 2024-01-31", "Emma Dune Beloved 300 1984"})
  void ordersOtherUndeclaredValuesAsText(String values) {
    List<String> descending = List.of(values.split(" "));
    assertThat(
        sorted("v\n" + String.join("\n", descending) + "\n", "", "- sort: v")
            .lines()
            .skip(1)
            .toList(),
        is(descending.stream().sorted().toList()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "flink"})
  void agreesWithPostgresAcrossRangesAndLaterShuffles(String runner) {
    ScratchDatabase postgres = Postgres.newDatabase();
    postgres.run(
        "SELECT setseed(0.5)",
        """
        CREATE TABLE t AS SELECT i AS id, (ARRAY['east', 'north', 'north', 'north', NULL])[1 + floor(random() * 5)] AS region,
          NULLIF(round((random() * 300)::numeric, i %% 2), 7) AS amount, floor(random() * 900)::int AS account FROM generate_series(1, %s) i
        """
            .formatted(MANY));
    box.write(
        "in.csv",
        "id,region,amount,account\n"
            + String.join("\n", postgres.rows("SELECT * FROM t ORDER BY id")).replace("null", "")
            + "\n");
    run(
            """
        steps:
          - read: {file: in.csv, types: {id: int, amount: decimal}}
          - sort: [region, amount desc]
          - write: {file: sorted.csv}
          - derive:
              place: ROW_NUMBER() OVER ()
              balance: SUM(amount) OVER (PARTITION BY account ROWS UNBOUNDED PRECEDING)
          - write: {file: out.csv}
          - filter: id <= 3
          - sort: id desc
          - select: id
          - write: {file: unsampled.csv}
        """,
            "--runner",
            runner)
        .succeeded();
    assertSameLines("unsampled.csv", List.of("3", "2", "1"));
    String order = "ORDER BY region, amount DESC NULLS LAST, id";
    assertSameLines("sorted.csv", postgres.rows("SELECT * FROM t " + order));
    assertSameLines(
        "out.csv",
        postgres.rows(
            "SELECT *, row_number() OVER (%1$s), sum(amount) OVER (PARTITION BY account %1$s) FROM t %1$s"
                .formatted(order)));
  }

  private void assertSameLines(String file, List<String> expected) {
    List<String> actual = box.read(file).lines().skip(1).toList();
    assertThat(actual.size(), is(expected.size()));
    for (int line = 0; line < expected.size(); line++) {
      assertThat(actual.get(line), is(expected.get(line).replace("null", "")));
    }
  }

  @Test
  void theLongestPipelineKeepsItsOrderAndItsStack() {
    box.write("ref.csv", "name,v\na,1\n");
    String lookups = "- lookup: {from: ref, match: name, take: v, missing: keep}\n".repeat(497);
    box.write("in.csv", SCORES);
    run("references: {ref: {file: ref.csv}}\n" + pipeline("", "- sort: name\n" + lookups))
        .succeeded();
    assertThat(box.read("out.csv"), is("name,score,v\na,10,1\nb,9,\nc,9,\nd,,\n"));
  }
}
