package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.not;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a run says about a lookup's commonest missing keys. */
class MissingKeysTest extends PipelineTestBase {
  private String summary(String reference) {
    box.write("ref.csv", "k\n" + reference);
    return box.run(
            """
            references:
              ref: {file: ref.csv}
            steps:
              - read: {file: in-*.csv}
              - lookup: {from: ref, match: k, missing: drop}
              - count: n
            """,
            "--report",
            box.path("report.json").toString())
        .succeeded()
        .out();
  }

  private static String pairs(String prefix) {
    return IntStream.range(0, 200)
        .mapToObj(i -> (prefix + i + "\n").repeat(2))
        .collect(Collectors.joining());
  }

  @Test
  void aCountIsExactOrSaysAtLeast() {
    box.write("in-1.csv", "k\n" + pairs("A") + "X1\n".repeat(7) + "X2\n".repeat(5));
    box.write("in-2.csv", "k\n" + pairs("B") + "X1\n" + "X2\n".repeat(4));
    String summary = summary("Z\n");
    assertThat(summary, containsString("k = \"X1\" (at least 7 rows)"));
    assertThat(summary, containsString("k = \"X2\" (9 rows)"));
  }

  @Test
  void longKeysAreToldApartButNotKept() {
    String start = "é".repeat(50_000);
    box.write("in-1.csv", "k\n" + (start + "a\n").repeat(3) + (start + "b\n").repeat(2));
    String summary = summary("Z\n");
    assertThat(summary, containsString("...\" (3 rows)"));
    assertThat(summary, containsString("...\" (2 rows)"));
    assertThat(box.read("report.json").length(), lessThan(5000));
  }

  @Test
  void theNearestSpellingIsSuggested() {
    box.write("in-1.csv", "k\nCopenhagn\nNairobi\n");
    String summary = summary("Oslo\nCopenhagen\nNaples\n");
    assertThat(
        summary,
        containsString("k = \"Copenhagn\" (1 row): the nearest spelling is \"Copenhagen\""));
    assertThat(summary, not(containsString("Naples")));
  }

  @Test
  void aCodeGetsNoSuggestion() {
    box.write("in-1.csv", "k\nC10432\n");
    assertThat(summary("C10431\n"), not(containsString("C10431")));
  }
}
