package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest extends PipelineTestBase {
  private static final String PIPELINE =
      """
      steps:
        - read: {file: in.csv}
        - name: own
          script: {file: Own.java, adds: {tag: text, price: "decimal(5,2)"}}
        - write: {file: out.csv}
      """;

  /** Writes a script whose body starts on line 4. */
  private void script(String body) {
    box.write("in.csv", "id,tags\n1,a;b\n2,\nx,c\n");
    box.write(
        "Own.java",
        "import dev.keyway.script.RowScript;\npublic class Own implements RowScript {\npublic void process(Row row) {\n"
            + body
            + "\n}}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "flink"})
  void givesAnyNumberOfRowsAndNoneOfABadOne(String runner) {
    script(
        """
        String tags = row.get("Tags", String.class);
        for (String tag : tags == null ? new String[0] : tags.split(";")) {
          Runnable inner = () -> row.set("tag", tag).set("tags", null).emit();
          inner.run();
          row.set("price", row.get("id", Long.class) * 3);
        }""");
    String redirecting =
        PIPELINE.replace("own\n", "own\n    errors: redirect\n")
            + "  - input: own.errors\n    write: {file: bad.csv}\n";
    run(redirecting, "--runner", runner).succeeded();
    assertThat(box.read("out.csv"), is("id,tags,tag,price\n1,,a,\n1,,b,3.00\n"));
    assertThat(
        box.rows("bad.csv"),
        contains(startsWith("x,c,\"Own.java, line 8: column \"\"id\"\": \"\"x\"\" is not")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      row.emitt();                                      | 2 | Own.java, line 4: cannot find symbol; symbol: method emitt(); location: variable row
      } Own(int n) {                                    | 2 | Own needs a constructor without arguments
      }} class Two extends Own { void f() {             | 2 | must have exactly one top-level class that implements dev.keyway.script.RowScript, but has 2
      row.get("tagz");                                  | 2 | Own.java, line 4: no column "tagz" in the input. Did you mean "tags"?
      row.set("tag", new Object());                     | 2 | Own.java, line 4: no column holds a Object; use one of BigDecimal,
      row.set("price", 1000);                           | 1 | in.csv, line 2: Own.java, line 4: column "price": "1000" does not fit decimal(5,2)
      throw new IllegalStateException("no");            | 1 | in.csv, line 2: Own.java, line 4: IllegalStateException: no
      process(row);                                     | 1 | in.csv, line 2: Own.java, line 4: StackOverflowError
      while (true) row.emit();                          | 1 | one row may give at most 100,000 rows
      } static { Integer.parseInt("y");                 | 1 | Own.java, line 4: NumberFormatException
      """)
  void failsWithOneMessage(String body, int status, String message) {
    script(body);
    assertThat(run(PIPELINE).failedWith(status), containsString(message));
    assertThat(Files.exists(box.path("out.csv")), is(false));
  }

  @Test
  void checkCompilesButRunsNothing() {
    script("} static { Integer.parseInt(\"y\");");
    box.write("pipeline.yaml", PIPELINE);
    assertThat(
        box.keyway("check", "pipeline.yaml").succeeded().out(),
        containsString("tag text, price decimal(5,2)"));
  }
}
