package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;

import dev.keyway.testing.Sandbox.Outcome;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Lookups with {@code ~}, and the {@code group} step. */
class FuzzyPipelineTest extends PipelineTestBase {
  @BeforeEach
  void fill() {
    sql(
        """
        CREATE TABLE firm (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, country varchar(2), name varchar(60));
        INSERT INTO firm (country, name) VALUES
          ('FI', 'Kestrel Marine Supplies'), ('EE', 'Kestrel Marine Supplies'), ('FI', 'Birchwood Dairy Company'),
          ('FI', 'Canal Works 1'), ('FI', 'Canal Works 2'), ('FI', 'Åkerlund & Söner')
        """);
  }

  private Outcome lookUp(String input, String settings, String columns, String... options) {
    box.write("in.csv", "n,country,name\n" + input);
    return run(
        """
        references:
          firms: {connection: db, table: firm}
        steps:
          - read: {file: in.csv}
          - lookup: {from: firms, take: id, %s}
          - select: [%s]
          - write: {file: out.csv}
        """
            .formatted(settings, columns),
        options);
  }

  private List<String> rows(String input, String settings, String columns) {
    lookUp(input, settings, columns).succeeded();
    return box.rows("out.csv");
  }

  @ParameterizedTest
  @ValueSource(strings = {"side-input", "cogroup", "query"})
  void spellingsMatchWithinTheirEqualities(String strategy) {
    assertThat(
        rows(
            """
            1,FI,kestrel marin suplies
            2,EE,Kestrel Marine
            3,FI,Birchwood Dairy Co.
            4,FI,Canal Works 3
            5,LV,Birchwood Dairy Company
            6,FI,Orchard Dental
            7,FI,
            """,
            "match: [country, name ~ name], missing: keep, strategy: " + strategy,
            "n, id"),
        is(List.of("1,1", "2,2", "3,3", "4,", "5,", "6,", "7,")));
  }

  @Test
  void theScoresAreOneForEqualTextAndNullForAMiss() {
    assertThat(
        rows(
            "1,FI,AKERLUND-SONER\n2,FI,Akerlund Sonner\n3,FI,Orchard Dental\n",
            "match: name ~ name, similarity: s, confidence: c, missing: keep, defaults: {id: -1}",
            "n, id, s, c"),
        contains(
            matchesPattern("1,6,1(.0)?,1(.0)?"),
            matchesPattern("2,6,0.9\\d*,0.9\\d*"),
            is("3,-1,,")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "missing: keep | 1, 2,3",
        "missing: keep, min_similarity: 0 | 1,4 2,3",
        "missing: keep, min_confidence: 0 | 1,4 2,3",
        "missing: drop, min_similarity: 0, multiple: last | 1,5 2,3",
        "missing: keep, min_similarity: 0.99 | 1, 2,"
      })
  void oneMinimumTurnsTheOthersDefaultOff(String settings, String expected) {
    assertThat(
        rows(
            "1,FI,Canal Works\n2,FI,Birchwod Dairy Company\n",
            "match: name ~ name, " + settings,
            "n, id"),
        is(List.of(expected.split(" "))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"fail | 1, 2,", "first | 1,1 2,1", "last | 1,2 2,2", "all | 1,1 1,2 2,1 2,2"})
  void multiplePicksAmongRowsWithTheSameText(String multiple, String expected) {
    assertThat(
        rows(
            "1,,Kestrel Marine Supplies\n2,,Kestrel Marine Suplies\n",
            "match: name ~ name, missing: keep, multiple: " + multiple,
            "n, id"),
        is(List.of(expected.split(" "))));
  }

  @Test
  void topGivesTheBestCandidatesInOrder() {
    lookUp("1,FI,Canal Works 2\n2,FI,Qxz\n", "match: name ~ name, top: 2, missing: keep", "n, id")
        .succeeded();
    assertThat(box.read("out.csv"), is("n,id\n1,5\n1,4\n2,\n"));
  }

  @Test
  void aMissIsListedWithItsBestCandidate() {
    assertThat(
        lookUp("1,FI,Canal Works 3\n", "match: name ~ name", "n").failedWith(1),
        containsString(
            "name = \"Canal Works 3\" (at least 1 row): the best candidate is \"Canal Works 1\", with similarity 0."));
  }

  @ParameterizedTest
  @ValueSource(strings = {"side-input", "cogroup"})
  void eachGroupOfNewSpellingsGetsOneMemberAndARerunNone(String strategy) {
    for (int run = 0; run < 2; run++) {
      assertThat(
          rows(
              """
              1,FI,Orchard Dental Clinic
              2,FI,Birchwood Diary Company
              3,FI,Orchard Dentl Clinic
              4,EE,ORCHARD DENTAL CLINIC
              5,FI,Canal Works 3
              6,FI,?
              7,,Orchard Dental Clinic
              """,
              "match: [country, name ~ name], missing: insert, defaults: {id: -1}, strategy: "
                  + strategy,
              "n, id"),
          is(List.of("1,7", "2,3", "3,7", "4,8", "5,9", "6,-1", "7,-1")));
      assertThat(
          sql("SELECT * FROM firm WHERE id > 6"),
          is(
              List.of(
                  "7,FI,Orchard Dental Clinic",
                  "8,EE,ORCHARD DENTAL CLINIC",
                  "9,FI,Canal Works 3")));
    }
  }

  @Test
  void textThatTwoMembersHaveGetsNoThird() {
    assertThat(
        lookUp("1,FI,Kestrel Marine Supplies\n", "match: name ~ name, missing: insert", "n")
            .failedWith(1),
        containsString("No member is added for empty text, for text that several members have"));
    assertThat(sql("SELECT COUNT(*) FROM firm"), is(List.of("6")));
  }

  @Test
  void aMemberThatCannotBeFoundAgainIsTakenBack() {
    assertThat(
        lookUp(
                "1,FI,Orchard\n",
                "match: name ~ name, missing: insert, insert: {values: {name: \"'unknown'\"}}",
                "n")
            .failedWith(1),
        containsString("so every run would add it again, and it was taken back"));
    assertThat(sql("SELECT COUNT(*) FROM firm"), is(List.of("6")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "match: name, top: 3 | write a condition such as name ~ name",
        "match: name ~ name, min_similarity: 80 | min_similarity is 80.0; it must be 0 to 1, such as 0.8",
        "match: name ~ name, min_confidence: 80% | it must be 0 to 1, such as 0.8",
        "match: name ~ name, top: 0 | top is 0; it must be 1 to 100",
        "match: name ~ name, top: 2, missing: insert | does not go with missing: insert or multiple: all",
        "match: name ~ name, similarity: ID | is named twice; give one another name"
      })
  void wrongSettingsAreRefused(String settings, String message) {
    assertThat(lookUp("", settings, "n").failedWith(2), endsWith(message));
  }

  private List<String> group(String rows, String settings, String... options) {
    box.write("in.csv", "no,town,name,street\n" + rows);
    box.run(
            """
            steps:
              - read: {file: in.csv}
              - group: {key: no, into: same_as, %s}
              - select: [no, same_as]
              - write: {file: out.csv}
            """
                .formatted(settings),
            options)
        .succeeded();
    return box.rows("out.csv");
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "flink"})
  void groupGivesEachRowTheKeyOfItsFirstDuplicate(String runner) {
    assertThat(
        group(
            """
            1,Turku,Marit Lindqvist,8 Alder Road
            2,Turku,Osmo Lindqvist,8 Alder Road
            3,Turku,"Lindqvist, Marrit",8 Alder Rd
            4,Oulu,Marit Lindqvist,8 Alder Road
            5,Turku,,
            6,Turku,,
            7,,Marit Lindqvist,
            8,,MARIT LINDQVIST,
            """,
            "by: town, similar: [name, street]",
            "--runner",
            runner),
        is(List.of("1,1", "2,2", "3,1", "4,4", "5,5", "6,6", "7,7", "8,7")));
  }

  @Test
  void aRowThatIsLikeTwoOthersDoesNotJoinThem() {
    String bridge = "Marit Lindqvist,\n";
    String one = "Marit Elina Lindqvist,\n";
    String other = "Marit Sofia Lindqvist,\n";
    assertThat(
        group("1,," + one + "2,," + bridge + "3,," + other, "similar: [name, street]"),
        is(List.of("1,1", "2,1", "3,3")));
    assertThat(
        group("1,," + bridge + "2,," + one + "3,," + other, "similar: [name, street]"),
        is(List.of("1,1", "2,1", "3,3")));
  }
}
