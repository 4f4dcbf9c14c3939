package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What "first" means after steps that multiply rows. */
class FirstRowTest extends PipelineTestBase {
  @ParameterizedTest
  @ValueSource(strings = {"side-input", "cogroup"})
  void followsTheCandidatesOfEachLookupInTurn(String strategy) {
    box.write("in.csv", "id\n1\n").write("a.csv", "id,a\n1,p\n1,q\n");
    box.write(
        "b.csv",
        IntStream.range(0, 3000)
            .mapToObj(n -> "p," + n + "\n")
            .collect(Collectors.joining("", "a,b\nq,2999\n", "")));
    run("""
        references: {a: {file: a.csv}, b: {file: b.csv}}
        steps:
          - read: {file: in.csv}
          - lookup: {from: a, match: id, take: a, multiple: all, strategy: %1$s}
          - lookup: {from: b, match: a, take: b, multiple: all, strategy: %1$s}
          - filter: b >= 2998
          - aggregate: {compute: {all: "STRING_AGG(a || b, ' ')"}}
          - write: {file: out.csv}
        """
            .formatted(strategy))
        .succeeded();
    assertThat(box.rows("out.csv"), contains("p2998 p2999 q2999"));
  }
}
