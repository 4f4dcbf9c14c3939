package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ValidationTest extends PipelineTestBase {
  private static final String READ =
      "references:\n  r: {file: in.csv}\nsteps:\n  - read: {file: in.csv}\n";
  private static final String WRITE = "  - write: {file: out.csv}\n";

  static Stream<List<String>> mistakes() {
    return Stream.of(
        List.of(
            "  - lookup: {from: r, match: k, mising: keep}\n",
            "line 5: unknown setting \"mising\" in lookup. Did you mean \"missing\"?"),
        List.of(
            "  - lookup: {from: r, match: kk}\n",
            "line 5, step \"lookup_2\": no column \"kk\" in the input. Did you mean \"k\"?"),
        List.of(
            "  - lookup: {from: r, match: k, missing: skip}\n",
            "line 5: missing is \"skip\"; it must be one of fail, keep, drop, redirect, insert"),
        List.of(
            "  - lookup: {from: r, match: k >= v}\n",
            "have no declared type, and as text 9 would sort after 10"),
        List.of(
            "  - lookup: {from: r, match: k, missing: redirect}\n",
            "nobody reads the rows of lookup_2.missing"),
        List.of(
            "  - lookup: {from: r, match: k, missing: insert}\n", "missing: insert needs a table"),
        List.of(
            "  - lookup: {from: r, match: k, take: v, defaults: {v: x}}\n",
            "they need missing: keep or missing: insert"),
        List.of("  - lookup: {from: r, match: low <= k}\n", "the input's column comes first"),
        List.of("  - lookup: {from: r, match: k between a and b}\n", "match has no BETWEEN"),
        List.of("  - select: []\n", "select needs at least one column"),
        List.of("  - select: z\n", "no column \"z\" in the input. Known: k, v."),
        List.of("  - aggregate: {}\n", "aggregate needs by, compute or both"),
        List.of("  - derive: {a: 1, b: a + 1}\n", "move it to a second derive"),
        List.of("  - derive: {a: 1, A: 2}\n", "differ only in case"),
        List.of("  - derive: {a: :day}\n", "put a value that starts with a colon in quotes"),
        List.of("  - {errors: \"${x}\", convert: {k: int}}\n", "errors joins the steps together"),
        List.of("  - count: n\n  - count: N\n", "another count sets N too"),
        List.of("  - convert: {k: decimal(10,2)}\n", "YAML splits a value at each comma"),
        List.of("  - write: {file: ${x}}\n", "put a value with ${...} in quotes"),
        List.of("  - write: {file: out.csv}\n", "also writes out.csv"),
        List.of("  - select: k\n    filter: k = 1\n", "a step cannot both select and filter"),
        List.of("  - unsupported: a script\n", "the import could not convert this: a script"),
        List.of(
            "  - select: " + "[".repeat(5000) + "\n", "the nesting is deeper than the limit of 32"),
        List.of("# " + "x".repeat(3 << 20) + "\n", "larger than the limit of 2 MB"));
  }

  @Test
  void aPreviewRefusesASourceThatTheImportCouldNotConvert() {
    box.write("imported.yaml", "steps:\n  - unsupported: It is a script.\n  - show: 1\n");
    assertThat(
        box.keyway("preview", "imported.yaml").failedWith(2),
        is(
            "imported.yaml, line 2: the import could not convert this: It is a script. Rebuild it by hand, and remove the unsupported mark"));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("mistakes")
  void aMistakeIsNamedBeforeAnyRowMoves(List<String> mistake) {
    box.write("in.csv", "k,v\n1,2\n");
    assertThat(
        run(READ + mistake.get(0) + WRITE).failedWith(2),
        allOf(startsWith("pipeline.yaml"), containsString(mistake.get(1))));
    assertThat(Files.exists(box.path("out.csv")), is(false));
  }

  @Test
  void aliasesCannotMultiplyWithoutLimit() {
    String yaml =
        IntStream.range(1, 30)
            .mapToObj(n -> "a%d: &a%d [*a%d, *a%d]\n".formatted(n, n, n - 1, n - 1))
            .collect(Collectors.joining("", "a0: &a0 x\n", ""));
    assertThat(box.run(yaml).failedWith(2), containsString("more than the limit of 500000 values"));
  }

  @Test
  void aLookupThatWouldSeeStaleKeysIsRefused() {
    sql("CREATE TABLE d (k int)");
    box.write("in.csv", "k\n1\n");
    String message =
        run("""
            references:
              d: {connection: db, table: D}
            steps:
              - read: {file: in.csv}
              - write: {connection: db, table: d}
              - read: {file: in.csv}
              - lookup: {from: d, match: k}
              - count: known
            """)
            .failedWith(2);
    assertThat(
        message,
        containsString(
            "but would not see what step \"write_2\" writes there; put them in two files, and list those under run"));
  }

  @Test
  void aPasswordThatYamlSplitsIsNotShown() {
    assertThat(
        box.run("connections:\n  db: {url: x, password: open,sesame}\n").failedWith(2),
        is(
            "pipeline.yaml, line 2: inside { }, YAML splits a value at each comma: put the password in quotes"));
  }

  @Test
  void aParameterOfTheWrongTypeIsNamed() {
    assertThat(
        run("params: {day: {type: date}}\n" + READ + WRITE, "-p", "day=03/04/2024").failedWith(2),
        is(
            "pipeline.yaml, line 1, parameter day: \"03/04/2024\" is not of the type date; write it as 2024-12-31, or 2024-12-31T23:59:00"));
  }

  @Test
  void aRequiredParameterCannotBeEmpty() {
    assertThat(
        run("params: {day: {type: date}}\n" + READ + WRITE, "-p", "day=").failedWith(2),
        is(
            "pipeline.yaml, line 1, parameter day: it is empty, and needs a value of the type date; to allow NULL, give it default: null"));
  }

  @Test
  void unreadRowsInALaterFileStopTheEarlierOnes() {
    box.write("in.csv", "k\n1\n").write("first.yaml", READ + WRITE).write("second.yaml", READ);
    assertThat(
        box.run("run: [first.yaml, second.yaml]\n").failedWith(2),
        containsString("nobody reads the rows of read_1"));
    assertThat(Files.exists(box.path("out.csv")), is(false));
  }

  @Test
  void aFileCannotRunItself() {
    assertThat(box.run("run: pipeline.yaml\n").failedWith(2), containsString("runs itself"));
  }
}
