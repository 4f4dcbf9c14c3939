package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A lookup's output {@code NAME.unused}. */
class UnusedRowsTest extends PipelineTestBase {
  @BeforeEach
  void fill() {
    sql(
        """
        CREATE TABLE rate (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, code varchar(20), low int, high int);
        INSERT INTO rate (code, low, high) VALUES
          ('Nordlys', 0, 10), ('Nordlys', 5, 20), ('Nordlys', 20, NULL), ('Meridian', 0, 10), (NULL, 0, 10)
        """);
    box.write("in.csv", "code,kg\nNordlys,7\nnordlys,30\nNordlys,\nMeridien,1\n,1\n");
  }

  private List<String> unused(String settings, String... options) {
    run(
            """
            references:
              rates: {connection: db, table: rate}
            steps:
              - read: {file: in.csv, types: {kg: int}}
              - name: find
                lookup: {from: rates, take: id, %s}
              - count: n
              - {input: find.unused, write: {file: out.csv}}
            """
                .formatted(settings),
            options)
        .succeeded();
    return box.rows("out.csv");
  }

  @ParameterizedTest
  @ValueSource(strings = {"side-input", "cogroup", "query"})
  void everyCandidateIsUsedAndTheOthersComeWithAllTheirColumns(String strategy) {
    assertThat(
        unused("match: code, multiple: first, missing: drop, strategy: " + strategy),
        is(List.of("4,Meridian,0,10", "5,,0,10")));
    assertThat(
        unused(
            "match: [code, kg >= low, kg < high], multiple: last, missing: drop, strategy: "
                + strategy),
        is(List.of("3,Nordlys,20,", "4,Meridian,0,10", "5,,0,10")));
    assertThat(
        unused(
            "match: [code, kg >= low, kg < high], ignore: case, nulls: match, multiple: all, missing: keep, strategy: "
                + strategy),
        is(List.of("4,Meridian,0,10")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"side-input", "cogroup", "query"})
  void newMembersAreNotUnused(String strategy) {
    assertThat(
        unused(
            "match: code, multiple: first, missing: insert, defaults: {id: -1}, strategy: "
                + strategy),
        is(List.of("4,Meridian,0,10", "5,,0,10")));
  }

  @Test
  void aFuzzyLookupUsesTheRowsThatItGives() {
    assertThat(
        unused("match: [code ~ code, kg >= low, kg < high], multiple: first, missing: drop"),
        is(List.of("2,Nordlys,5,20", "5,,0,10")));
  }

  @Test
  void withNoInputEveryRowIsUnused() {
    box.write("in.csv", "code,kg\n");
    assertThat(unused("match: code").size(), is(5));
  }

  @Test
  void itWorksOnFlinkAndForTheRowsOfAStep() {
    box.write("old.csv", "code,note\nNordlys,a\nQuayside,b\n");
    box.run(
            """
            steps:
              - {name: old, read: {file: old.csv}}
              - read: {file: in.csv}
              - {name: find, lookup: {from: old, match: code, missing: drop}}
              - count: n
              - {input: find.unused, write: {file: out.csv}}
            """,
            "--runner",
            "flink")
        .succeeded();
    assertThat(box.rows("out.csv"), is(List.of("Quayside,b")));
  }

  @Test
  void aLookupByOwnSqlHasNone() {
    String message =
        run("""
            steps:
              - read: {file: in.csv}
              - {name: find, lookup: {connection: db, query: SELECT 1 AS one, take: one}}
              - count: n
              - {input: find.unused, count: m}
            """)
            .failedWith(2);
    assertThat(message, containsString("no earlier step or output is called \"find.unused\""));
  }
}
