package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.testing.Minio;
import dev.keyway.testing.Sandbox;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The entries of {@code run} and {@code on_failure}. */
class JobEntriesTest extends PipelineTestBase {
  private static final String LOG_REGION =
      "include: pipeline.yaml\nparams: {region: }\nbefore: {connection: db, sql: 'INSERT INTO log VALUES (:region)'}\n";

  @BeforeEach
  void makeLog() {
    sql("CREATE TABLE log (what varchar(999))");
  }

  private List<String> log() {
    return sql("SELECT what FROM log ORDER BY _ROWID_");
  }

  private boolean exists(String name) {
    return Files.exists(box.path(name));
  }

  @Test
  void setTakesARowOrAValue() {
    run("""
        run:
          - {connection: db, sql: "SELECT 2, 'b'", set: [n, letter]}
          - {set: word, value: "REPEAT(UPPER(:letter), :n)"}
          - {set: word, value: "'skipped'", when: "FALSE"}
          - {connection: db, sql: INSERT INTO log VALUES (:word)}
        """)
        .succeeded();
    assertThat(log(), contains("BB"));
    assertThat(
        run("run: {connection: db, sql: SELECT 1, set: [a, b]}\n").failedWith(1),
        containsString(
            "set: [a, b] needs one row with a column for each, and the SQL gave 1 column"));
    assertThat(
        run("params: {password: hunter2}\nrun: {set: a, value: ':password'}\n").failedWith(2),
        containsString("password holds a password, which a variable may not"));
  }

  @Test
  void whenDecidesFromParametersAndVariables() {
    box.write("in.csv", "n\n1\n")
        .write("count.yaml", "steps: [read: {file: in.csv}, count: seen]\n");
    run("""
        params: {day: {type: date, default: 2024-05-01}, full: "true"}
        run:
          - {connection: db, sql: SELECT 2, set: staged}
          - {connection: db, sql: INSERT INTO log VALUES ('staged'), when: ":staged > 0 AND :full"}
          - {connection: db, sql: INSERT INTO log VALUES ('monthly'), when: "DAY(:day) = 1"}
          - {connection: db, sql: INSERT INTO log VALUES ('yearly'), when: "MONTH(:day) = 1"}
          - {file: count.yaml, when: ":staged = 0"}
          - {connection: db, sql: INSERT INTO log VALUES ('null is not true'), when: ":seen >= 0"}
          - {connection: db, sql: INSERT INTO log VALUES ('skipped'), when: ":seen IS NULL"}
        before: {connection: db, sql: INSERT INTO log VALUES ('before'), when: "FALSE"}
        after:
          - {connection: db, sql: INSERT INTO log VALUES ('after'), when: ":staged = 2"}
          - {connection: db, sql: INSERT INTO log VALUES ('never'), when: ":staged = 3"}
        """)
        .succeeded();
    assertThat(log(), contains("staged", "monthly", "skipped", "after"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          TRUE                   # :v
          TRUE                   # NOT NOT :v
          7                      # :v * :v + 1 = 50
          7                      # :v / 2 >= 3 AND MOD(:v, 2) = 1
          7                      # :v BETWEEN 1 AND :v AND :v IN (7, 8)
          DATE '2024-05-01'      # DAY(:v) = 1 AND :v < :run_started
          DATE '2024-05-01'      # :v + INTERVAL '1' DAY > :v
          DATE '2024-05-01'      # EXTRACT(MONTH FROM :v) = 5 AND :v - :v = 0
          DATE '2024-05-01'      # :v + 1 = DATE '2024-05-02'
          CAST('EU' AS VARCHAR)  # LOWER(:v) LIKE 'e%'
          """)
  void aConditionIsNotRefusedForATypeThatOnlyRunningGives(String value, String condition) {
    run("""
        run:
          - {connection: db, sql: "SELECT %s", set: v}
          - {connection: db, sql: INSERT INTO log VALUES ('ran'), when: "%s"}
        """
            .formatted(value, condition))
        .succeeded();
    assertThat(log(), contains("ran"));
  }

  @Test
  void anEntrysParametersAreItsFilesAlone() {
    box.write("region.yaml", LOG_REGION);
    run("""
        params: {region: all}
        run:
          - {file: region.yaml, params: {region: EU}}
          - {file: region.yaml, params: {region: "${region}-north"}}
          - region.yaml
          - {connection: db, sql: "SELECT '$' || '{region}'", set: found}
          - {file: region.yaml, params: {region: "${found}"}}
          - {connection: db, sql: "INSERT INTO log VALUES (:region)"}
        """)
        .succeeded();
    assertThat(log(), contains("EU", "all-north", "all", "${region}", "all"));
  }

  @Test
  void theSummarySaysWhichParametersAFileGotButNoPassword() {
    box.write("in.csv", "n\n1\n")
        .write(
            "count.yaml",
            "params: {region: , login: }\nconnections: {c: {url: x, password: '${login}'}}\nsteps: [read: {file: in.csv}, count: n]\n");
    assertThat(
        run("run: {file: count.yaml, params: {region: EU, login: sloe-19}}\n").succeeded().out(),
        startsWith("count.yaml with region=\"EU\"\n"));
  }

  @Test
  void aVariableCanChooseTheFileAndSupplyItsParameter() {
    box.write("region.yaml", LOG_REGION);
    run("""
        run:
          - {connection: db, sql: SELECT 'region', set: region}
          - region.yaml
          - ${region}.yaml
        """)
        .succeeded();
    assertThat(log(), contains("region", "region"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          {file: region.yaml, params: {regoin: EU}}  # the pipeline has no parameter "regoin". Did you mean "region"?
          {delete: x, when: ":stagd > 0"}            # no parameter or variable :stagd
          {delete: x, when: "1 +"}                   # when:
          {delete: "${nope}"}                        # ${nope} is not a parameter
          {delete: "${empty}/*.csv"}                 # ${empty} is empty, so delete would mean another place
          "${nope}.yaml"                             # ${nope} is not a parameter
          {connection: db, sql: "SELECT :nope"}      # no parameter or variable :nope
          {sql: SELECT 1}                            # needs the setting connection
          {file: setup.sql}                          # needs the setting connection
          {move: a}                                  # needs the setting to
          {move: a, copy: b, to: c}                  # an entry cannot have both move and copy
          {delete: a, to: b}                         # to does not apply to delete
          {wait_for: a, timeout: 30}                 # timeout is "30"; write a time such as 90s
          {value: "1"}                               # value needs set
          {set: a, value: ":nope"}                   # no parameter or variable :nope
          {command: []}                              # command needs a program
          {when: "TRUE"}                             # an entry of run needs one of
          """)
  void aWrongEntryIsRefusedBeforeAnyRuns(String entry, String message) {
    box.write("region.yaml", LOG_REGION);
    String pipeline =
        "params: {region: all, empty: ''}\nrun:\n  - {connection: db, sql: INSERT INTO log VALUES ('ran')}\n  - "
            + entry
            + "\n";
    assertThat(
        run(pipeline).failedWith(2),
        allOf(startsWith("pipeline.yaml, line 4"), containsString(message)));
    assertThat(box.keyway("check", "pipeline.yaml").failedWith(2), containsString(message));
    assertThat(log(), is(empty()));
  }

  @Test
  void aValueIsAlwaysOneArgument() {
    String value = "a b; touch hacked $(touch hacked) * 'q' \"";
    box.write("args.sh", "printf '%s\\n' \"$#\" \"$@\" > args.txt; cat; echo printed\n");
    Sandbox.Outcome outcome =
        run(
            "params: {v: , none: ''}\nrun: {command: [sh, args.sh, \"${v}\", \"${none}\"]}\n",
            "-p",
            "v=" + value);
    assertThat(outcome.succeeded().out(), containsString("printed\n"));
    assertThat(box.read("args.txt"), is("2\n" + value + "\n\n"));
    assertThat(
        run("params: {v: }\nrun: {command: [sh, -c, \"echo ${v}\"]}\n", "-p", "v=" + value)
            .failedWith(2),
        containsString("a shell would read the value of ${v} as part of its script"));
    assertThat(exists("hacked"), is(false));
  }

  @Test
  void aFailedCommandIsNamedWithoutItsArguments() {
    box.write("fail.sh", "echo first; echo \"no such $1\" >&2; echo; exit 4\n");
    Sandbox.Outcome outcome =
        run(
            "params: {ftp_password: }\nrun:\n  - {command: [sh, fail.sh, \"${ftp_password}\"]}\n  - {command: [touch, later]}\n",
            "-p",
            "ftp_password=medlar-77");
    assertThat(
        outcome.failedWith(1),
        startsWith(
            "pipeline.yaml, line 3, run: the command sh failed with exit status 4. Its last line: \"no such ****\""));
    assertThat(outcome.out(), not(containsString("medlar")));
    assertThat(exists("later"), is(false));
    assertThat(
        run("run: {command: touch a}\n").failedWith(1),
        allOf(
            containsString("cannot start the command touch a"),
            containsString("write each argument as an item")));
  }

  @Test
  void aCommandThatHangsIsStoppedWithAllThatItStarted() {
    box.write("hang.sh", "sleep 600 & echo $! > pid; wait\n");
    assertThat(
        run("run: {command: [sh, hang.sh], timeout: 2s}\n").failedWith(1),
        is("pipeline.yaml, line 1, run: the command sh was stopped after its timeout of 2s"));
    assertThat(
        ProcessHandle.of(Long.parseLong(box.read("pid").strip()))
            .flatMap(child -> child.info().command()),
        is(Optional.empty()));
  }

  @Test
  void waitForEndsWhenAFileArrives() {
    box.write("send.sh", "(sleep 1; touch ready.flag) >/dev/null 2>&1 &\n");
    run("run:\n  - {command: [sh, send.sh]}\n  - {wait_for: '*.flag', timeout: 4m}\n  - {delete: ready.flag}\n")
        .succeeded();
    assertThat(exists("ready.flag"), is(false));
  }

  @Test
  void aFileThatHasNotArrivedIsExitOne() {
    assertThat(
        run("run:\n  - {connection: db, sql: SELECT 1}\n  - {wait_for: ready.flag, timeout: 0s}\n")
            .failedWith(1),
        is("pipeline.yaml, line 3, run: ready.flag has not arrived within the timeout of 0s"));
    assertThat(
        run("run: {move: late.csv, to: done}\n").failedWith(1),
        endsWith("there is no file late.csv"));
    assertThat(
        run("steps: [read: {file: late.csv}, count: n]\n").failedWith(1),
        endsWith("there is no file late.csv"));
  }

  @Test
  void filesAreCopiedMovedAndDeleted() {
    box.write("in/a.csv", "a").write("in/b.csv", "b").write("in/c.txt", "c").write("old.tmp", "");
    String job =
        """
        run:
          - {copy: in/*.csv, to: backup}
          - {copy: in/c.txt, to: backup/c-1.txt}
          - {copy: in/c.txt, to: v1.x/}
          - {move: in/*.csv, to: done}
          - {move: done/*.csv, to: done}
          - {delete: "*.tmp"}
          - {delete: absent.txt}
        """;
    assertThat(
        run(job).succeeded().out(), containsString("line 5: move in/*.csv to done: 2 files"));
    run(job).succeeded();
    assertThat(
        Stream.of("backup/a.csv", "backup/c-1.txt", "v1.x/c.txt", "done/a.csv", "done/b.csv")
            .map(box::read)
            .toList(),
        contains("a", "c", "c", "a", "b"));
    assertThat(Stream.of("in/a.csv", "old.tmp").filter(this::exists).toList(), is(empty()));
  }

  @Test
  void noFileIsReplacedUnasked() {
    box.write("in/a.csv", "a")
        .write("in/b.csv", "new")
        .write("done/b.csv", "old")
        .write("more/a.csv", "");
    assertThat(
        run("run: {move: in/*.csv, to: done}\n").failedWith(1),
        endsWith(
            "done/b.csv exists, and differs from in/b.csv; remove it, or set overwrite: true"));
    assertThat(exists("in/a.csv"), is(true));
    assertThat(
        run("run: {move: '*/a.csv', to: all, overwrite: true}\n").failedWith(1),
        containsString("would both become all/a.csv"));
    assertThat(run("run: {delete: in}\n").failedWith(2), containsString("in is a folder"));
    run("run: {move: in/*.csv, to: done, overwrite: true}\n").succeeded();
    assertThat(box.read("done/b.csv"), is("new"));
  }

  @Test
  void entriesAndLoopsWorkOnObjectStorage() {
    String bucket = Minio.newBucket();
    box.write("a.csv", "what\na\n")
        .write(
            "each.yaml",
            "include: pipeline.yaml\nfor_each: {file: '${b}/in/*.csv', move_to: '${b}/done'}\n"
                + "steps: [read: {file: '${file}'}, write: {connection: db, table: log}]\n");
    run(
            """
        params: {b: }
        run:
          - {copy: a.csv, to: "${b}/in"}
          - {copy: a.csv, to: "${b}/ready.flag"}
          - {wait_for: "${b}/ready.flag"}
          - each.yaml
          - {copy: "${b}/done/*.csv", to: back}
          - {delete: "${b}/ready.flag"}
        """,
            "-p",
            "b=" + bucket)
        .succeeded();
    assertThat(log(), contains("a"));
    assertThat(box.read("back/a.csv"), is("what\na\n"));
    assertThat(Minio.keys(bucket), contains(endsWith("done/a.csv")));
  }

  @Test
  void onFailureTakesEveryKindOfEntryAndKeepsTheStatus() {
    box.write("region.yaml", LOG_REGION)
        .write("bad.csv", "x")
        .write("page.sh", "printf %s \"$1\" > paged.txt\n");
    String failure = "pipeline.yaml, line 2, run: ready has not arrived within the timeout of 0s";
    assertThat(
        run("""
            run:
              - {wait_for: ready, timeout: 0s}
              - {connection: db, sql: SELECT 1, set: unreached}
            on_failure:
              - {command: [sh, page.sh, "${error}"]}
              - {file: region.yaml, params: {region: failed}, when: ":unreached IS NULL"}
              - {connection: db, sql: INSERT INTO log VALUES ('logged')}
              - {move: bad.csv, to: failed}
              - {command: ["false"]}
            """)
            .failedWith(1),
        is(
            failure
                + "\nThen on_failure failed too: pipeline.yaml, line 9, on_failure: the command false failed with exit status 1"));
    assertThat(box.read("paged.txt").replace(box.path("") + "/", ""), is(failure));
    assertThat(log(), contains("failed", "logged"));
    assertThat(exists("failed/bad.csv"), is(true));
  }

  @Test
  void checkAndPreviewRunNoEntry() {
    box.write("keep.csv", "n\n1\n")
        .write("later.yaml", "steps: [read: {file: made.csv}, count: n]\n");
    box.write(
        "pipeline.yaml",
        connected(
            """
            run:
              - {wait_for: never.flag}
              - {connection: db, sql: INSERT INTO log VALUES ('ran')}
              - {command: [touch, made.csv]}
              - later.yaml
              - {delete: keep.csv}
            """));
    assertThat(
        box.keyway("check", "pipeline.yaml").succeeded().out(),
        allOf(
            containsString("Not run: command touch (pipeline.yaml, line 4)"),
            containsString("Not checked: step \"read_1\"")));
    box.keyway("preview", "pipeline.yaml").failedWith(2);
    assertThat(log(), is(empty()));
    assertThat(
        Stream.of("keep.csv", "made.csv", ".state").filter(this::exists).toList(),
        contains("keep.csv"));
  }

  @Test
  void previewTakesValuesForVariables() {
    box.write("in-7.csv", "n\n5\n9\n");
    box.write(
        "pipeline.yaml",
        connected(
            """
            before: {connection: db, sql: SELECT 0, set: since}
            steps:
              - read: {file: "in-${batch}.csv", types: {n: int}}
              - filter: n > :since
              - derive: {year: "YEAR(:run_started)"}
            """));
    String shown =
        box.keyway(
                "preview",
                "pipeline.yaml",
                "-psince=6",
                "-pbatch=7",
                "-prun_started=1999-01-01T00:00:00")
            .succeeded()
            .out();
    assertThat(shown, allOf(matchesPattern("(?s).*\\b9 +1999\\b.*"), not(containsString("5"))));
    assertThat(
        box.keyway("preview", "pipeline.yaml", "-psinse=6").failedWith(2),
        containsString("no parameter \"sinse\""));
  }

  @Test
  void reportsListTheEntries() {
    run(
            "run:\n  - {delete: a, when: 'FALSE'}\n  - {command: ['false']}\n",
            "--report=" + box.path("r.json"),
            "--report=" + box.path("r.html"))
        .failedWith(1);
    assertThat(
        box.read("r.json").replaceAll("\\s+", " "),
        containsString(
            "\"place\" : \"pipeline.yaml, line 3, run\", \"action\" : \"command false\", \"outcome\" : \"failed\""
                .replace("pipeline.yaml", box.path("pipeline.yaml").toString())));
    assertThat(box.read("r.html"), containsString("<td>delete a<td>skipped"));
  }

  @Test
  void theEntriesOfAJobAreLimited() {
    assertThat(
        run("run: [" + "a.yaml, ".repeat(10_001) + "]\n").failedWith(2),
        endsWith("more than the limit of 10000 entries"));
    box.write("a.yaml", "run: [" + "b.yaml, ".repeat(2_000) + "]\n")
        .write("b.yaml", "run: [" + "{delete: x}, ".repeat(600) + "]\n");
    assertThat(
        run("run: a.yaml\n").failedWith(2), endsWith("more than the limit of 1,000,000 entries"));
    assertThat(run("run: pipeline.yaml\n").failedWith(2), containsString("runs itself"));
  }
}
