package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import java.nio.file.Files;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LookupPipelineTest extends PipelineTestBase {
  @Test
  void aKeyThatIsNoNumberIsExplained() {
    sql("CREATE TABLE d (k int)");
    box.write("in.csv", "k\nn/a\n");
    String message =
        run("""
            references:
              d: {connection: db, table: d}
            steps:
              - read: {file: in.csv}
              - lookup: {from: d, match: k, missing: keep}
              - count: n
            """)
            .failedWith(1);
    assertThat(
        message,
        is(
            "pipeline.yaml, line 5, step \"lookup_2\": in.csv, line 2: column \"k\": \"n/a\" is not a number; if it stands for NULL, list it in the file's null_values. It is matched with a typed column; make such values NULL first, or match both as text"));
  }

  @Test
  void aRowFromWhichNoMemberCanBeMadeIsRedirected() {
    sql("CREATE TABLE d (id int GENERATED ALWAYS AS IDENTITY, k varchar(2), size int)");
    box.write("in.csv", "n,k,s\n1,long,1\n2,a,x\n3,b,3\n4,,x\n");
    run("""
        references:
          d: {connection: db, table: d}
        steps:
          - read: {file: in.csv}
          - name: member
            errors: redirect
            lookup: {from: d, match: k, take: id, missing: insert, insert: {values: {size: s}}, defaults: {id: -1}}
          - write: {file: out.csv}
          - {input: member.errors, select: n}
          - write: {file: errors.csv}
        """)
        .succeeded();
    assertThat(box.rows("out.csv"), is(List.of("3,b,3,1", "4,,x,-1")));
    assertThat(box.rows("errors.csv"), is(List.of("1", "2")));
    assertThat(sql("SELECT * FROM d"), is(List.of("1,b,3")));
  }

  private static final String CITIES =
      "CREATE TABLE city (id int PRIMARY KEY, name varchar(20)); INSERT INTO city VALUES (1, 'Zürich'), (2, '007')";

  private static String lookup(String reference, String settings) {
    return """
        references:
          ref: %s
        steps:
          - read: {file: in.csv}
          - name: find
            lookup: {from: ref, %s}
          - write: {file: out.csv}
        """
        .formatted(reference, settings);
  }

  @ParameterizedTest
  @ValueSource(strings = {"side-input", "cogroup", "query"})
  void aMissFailsWithItsPlaceAndItsNearMisses(String strategy) {
    sql(CITIES);
    box.write("in.csv", "name\nZürich\nzurich\n7\nzurich\n");
    String message =
        run(lookup("{connection: db, table: city}", "match: name, take: id, strategy: " + strategy))
            .failedWith(1);
    assertThat(
        message,
        is(
            """
        pipeline.yaml, line 5, step "find": in.csv, line 3: no match in reference ref for name = "zurich". Add it there, or set missing to keep, drop, redirect or insert
        Commonest missing keys of find:
          name = "zurich" (at least 2 rows): matches "Zürich" with ignore: [case, accents]
          name = "7" (at least 1 row): differs from "007" in leading zeros; it matches if the column's type is int"""));
    assertThat(Files.exists(box.path("out.csv")), is(false));
  }

  @Test
  void aDateJustOutsideEveryVersionIsExplained() {
    box.write("in.csv", "k,day\na,2024-02-01\n")
        .write("ref.csv", "k,f,t\na,2024-01-01,2024-02-01\na,2024-03-01,\n");
    String out =
        run(lookup(
                "{file: ref.csv, types: {f: date, t: date}}",
                "match: [k, day >= f, day < t], missing: drop"))
            .succeeded()
            .out();
    assertThat(
        out,
        containsString(
            "lies outside every version: the next starts at f = \"2024-03-01\", and the previous ends at t = \"2024-02-01\" (it matches with day <= t)"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"side-input", "cogroup", "query"})
  void eachNewKeyIsInsertedOnceInOrderOfAppearance(String strategy) {
    sql(
        "CREATE TABLE d (id int GENERATED ALWAYS AS IDENTITY, code varchar(9), label varchar(9)); INSERT INTO d (code) VALUES ('old')");
    box.write("in.csv", "code,label\nz,first\nold,x\n,none\na,first\n" + "z,later\n".repeat(9000));
    String pipeline =
        lookup(
            "{connection: db, table: d}",
            "match: code, take: id, missing: insert, defaults: {id: -1}, insert: {values: {label: UPPER(label)}}, strategy: "
                + strategy);
    for (int run = 0; run < 2; run++) {
      run(pipeline).succeeded();
      assertThat(
          sql("SELECT * FROM d ORDER BY id"), is(List.of("1,old,", "2,z,FIRST", "3,a,FIRST")));
      assertThat(
          box.rows("out.csv").stream().distinct().toList(),
          is(List.of(",none,-1", "a,first,3", "old,x,1", "z,first,2", "z,later,2")));
      assertThat(box.rows("out.csv"), hasSize(9004));
    }
  }

  @Test
  void twoInsertingLookupsShareNewMembers() {
    sql("CREATE TABLE party (id int GENERATED ALWAYS AS IDENTITY, code varchar(9))");
    box.write("in.csv", "payer,payee\nA,B\nB,C\n");
    run("""
        references:
          parties: {connection: db, table: party}
        steps:
          - read: {file: in.csv}
          - lookup: {from: parties, match: payer = code, take: {payer: id}, missing: insert}
          - lookup: {from: parties, match: payee = code, take: {payee: id}, missing: insert}
          - write: {file: out.csv}
        """)
        .succeeded();
    assertThat(box.rows("out.csv"), is(List.of("1,2", "2,3")));
  }

  @Test
  void tooManyMissesInsertNoMember() {
    sql(CITIES);
    box.write("in.csv", "name\nZürich\nx\ny\n");
    String message =
        run(lookup(
                "{connection: db, table: city}",
                "match: name, take: id, missing: insert, insert: {generate: id}, max_missing: 50%"))
            .failedWith(1);
    assertThat(
        message, containsString("2 of 3 rows found no match, more than max_missing: 50% allows"));
    assertThat(sql("SELECT count(*) FROM city"), is(List.of("2")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"side-input", "cogroup"})
  void aUnionsFirstInputGivesTheFirstCopyOfARow(String strategy) {
    box.write("in.csv", "id\n1\n2\n").write("ref.csv", "id,v\n2,b\n2,a\n");
    run("""
        references:
          ref: {file: ref.csv}
        steps:
          - name: rows
            read: {file: in.csv}
          - name: found
            lookup: {from: ref, match: id, take: v, missing: drop, multiple: all, strategy: %s}
          - union: [found, rows]
          - distinct: id
          - write: {file: out.csv}
        """
            .formatted(strategy))
        .succeeded();
    assertThat(box.rows("out.csv"), is(List.of("1,", "2,b")));
  }

  @Test
  void aFlowCanLookUpItsOwnAggregate() {
    box.write("in.csv", "k,n\na,1\nb,2\na,3\n");
    run("""
        steps:
          - name: rows
            read: {file: in.csv, types: {n: int}}
          - name: totals
            aggregate: {by: k, compute: {total: SUM(n)}}
          - input: rows
            lookup: {from: totals, match: k, take: total}
          - write: {file: out.csv}
        """)
        .succeeded();
    assertThat(box.read("out.csv"), is("k,n,total\na,1,4\nb,2,2\na,3,4\n"));
  }

  @Test
  void ownSqlIsAskedOnceForEachSetOfValues() {
    sql("CREATE SEQUENCE calls");
    box.write("in.csv", "k\n" + "a\nb\n\"a \"\n".repeat(20_000));
    run("""
        steps:
          - read: {file: in.csv}
          - lookup:
              connection: db
              query: SELECT NEXT VALUE FOR calls AS nth, CHAR_LENGTH(CAST(:k AS varchar(9))) AS size
              take: [nth, size]
          - write: {file: out.csv}
        """)
        .succeeded();
    assertThat(
        box.rows("out.csv").stream().distinct().toList(),
        is(List.of("\"a \",3,2", "a,1,1", "b,2,1")));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 50, 100_000})
  void theQueryCacheChangesNoResult(int cacheRows) {
    sql(
        "CREATE TABLE r (k int PRIMARY KEY, v int); INSERT INTO r SELECT \"X\", \"X\" * 2 FROM SYSTEM_RANGE(0, 149)");
    List<Integer> keys = new Random(3).ints(300_000, 0, 200).boxed().toList();
    box.write(
        "in.csv", keys.stream().map(key -> key + "\n").collect(Collectors.joining("", "k\n", "")));
    run(lookup(
            "{connection: db, table: r}",
            "match: k, take: v, missing: keep, strategy: query, cache_rows: " + cacheRows))
        .succeeded();
    assertThat(
        box.read("out.csv"),
        is(
            keys.stream()
                .map(key -> key + "," + (key < 150 ? key * 2 : "") + "\n")
                .collect(Collectors.joining("", "k,v\n", ""))));
  }

  @Test
  void aCacheKeepsTheTablesOrderUntilItIsRefreshed() {
    sql(
        "CREATE TABLE r (id varchar(9) PRIMARY KEY, k int); INSERT INTO r VALUES ('b', 1), ('a', 1)");
    box.write("in.csv", "k\n1\n");
    String pipeline =
        lookup(
            "{connection: db, table: r, cache: {file: r.parquet, max_age: 1h}}",
            "match: k, take: id, multiple: first");
    run(pipeline).succeeded();
    sql("DELETE FROM r WHERE id = 'a'");
    run(pipeline).succeeded();
    assertThat(box.rows("out.csv"), is(List.of("1,a")));
    run(pipeline, "--refresh").succeeded();
    assertThat(box.rows("out.csv"), is(List.of("1,b")));
  }

  @Test
  void aKeyThatIsNotOfTheReferencesTypeCanBeRedirected() {
    sql(CITIES);
    box.write("in.csv", "id\n1\nx\n9\n");
    run("""
        references:
          ref: {connection: db, table: city}
        steps:
          - read: {file: in.csv}
          - name: find
            errors: redirect
            lookup: {from: ref, match: id, take: name}
          - write: {file: out.csv}
          - input: find.errors
            write: {file: bad.tsv}
        """)
        .succeeded();
    assertThat(box.rows("out.csv"), is(List.of("1,Zürich")));
    assertThat(
        box.rows("bad.tsv"),
        is(
            List.of(
                "9\t\"no match in reference ref for id = \"\"9\"\"\"",
                "x\t\"column \"\"id\"\": \"\"x\"\" is not a number. It is matched with a typed column; make such values NULL first, or match both as text\"")));
  }
}
