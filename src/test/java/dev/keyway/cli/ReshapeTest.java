package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The steps that turn columns into rows and back, and the ordered {@code distinct}. */
class ReshapeTest extends PipelineTestBase {
  private String through(String csv, String types, String steps) {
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
  void unpivotMakesARowOfEachValueInAWideEnoughType() {
    assertThat(
        through(
            "jan,shop,feb\n1,N,2.5\n,S,4\n,W,\n",
            "jan: int, feb: decimal",
            "- unpivot: {columns: [jan, {February: feb}], name: month, value: amount}"),
        is("shop,month,amount\nN,jan,1\nN,February,2.5\nS,February,4\n"));
  }

  @Test
  void unpivotKeepsTheOrderOfItsColumnsAcrossBatches() {
    String csv =
        IntStream.range(0, 5000)
            .mapToObj(n -> n + ",x,y,z\n")
            .collect(Collectors.joining("", "id,c,b,a\n", ""));
    assertThat(
        through(
            csv,
            "",
            """
            - unpivot: {columns: [c, b, a], name: name, value: value}
            - aggregate: {by: id, compute: {all: "STRING_AGG(name || value, '')"}}
            - aggregate: {by: all, compute: {n: COUNT(*)}}"""),
        is("all,n\ncxbyaz,5000\n"));
  }

  @Test
  void pivotGivesEachValueItsColumns() {
    assertThat(
        through(
            "shop,month,amount\nS,2,4\nN,1,1\nN,02,2\nN,1,5\n,1,7\n",
            "month: int, amount: int",
            "- pivot: {by: shop, column: month, values: {jan: 1, feb: 2}, compute: {sum: SUM(amount), n: COUNT(*)}}"),
        is("shop,jan_sum,jan_n,feb_sum,feb_n\nS,,0,4,1\nN,6,2,2,1\n,7,1,,0\n"));
  }

  @Test
  void pivotWithoutByGivesOneRowEvenOfNone() {
    assertThat(
        through("month\n", "", "- pivot: {column: month, values: [jan, feb], compute: COUNT(*)}"),
        is("jan,feb\n0,0\n"));
  }

  @Test
  void pivotRejectsUnlistedValuesAndBadArguments() {
    box.write("in.csv", "shop,month,amount\nN,jan,1\nN,mar,2\nN,,3\nS,jan,x\n");
    String pivot =
        "- name: wide\n  pivot: {by: shop, column: month, values: [jan], compute: SUM(amount)}\n";
    assertThat(
        run(pipeline("", pivot)).failedWith(1),
        endsWith(
            "in.csv, line 3: column \"month\": \"mar\" is not among the pivot's values; list it, or filter such rows out"));
    run(pipeline("", pivot + "  errors: redirect")
            + "  - input: wide.errors\n    select: amount\n  - write: {file: bad.csv}\n")
        .succeeded();
    assertThat(box.rows("out.csv"), contains("N,1"));
    assertThat(box.rows("bad.csv"), contains("2", "3", "x"));
  }

  @Test
  void distinctKeepsTheFirstRowInItsOrder() {
    assertThat(
        through(
            "id,seq,v\na,9,old\nb,,none\na,10,new\nb,1,one\na,10,tie\n,1,x\n,2,y\n",
            "seq: int",
            "- distinct: {by: id, order_by: seq desc}"),
        is("id,seq,v\na,10,new\nb,1,one\n,2,y\n"));
  }

  @Test
  void distinctFindsTheLatestOfManyChanges() {
    String csv =
        IntStream.range(0, 30_000)
            .mapToObj(n -> n % 3 + "," + n + "\n")
            .collect(Collectors.joining("", "id,seq\n", ""));
    assertThat(
        through(csv, "seq: int", "- distinct: {by: id, order_by: seq desc}"),
        is("id,seq\n0,29997\n1,29998\n2,29999\n"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      unpivot: {columns: [n, day], name: k, value: v}             | "n" is int and "day" is date, which one column cannot hold; convert one of them
      unpivot: {columns: [n], name: day, value: v}                | the result would have two columns called "day"; rename one
      unpivot: {columns: [n], name: k}                            | unpivot needs the setting value
      pivot: {by: n, column: n, values: [1], compute: COUNT(*)}   | "n" is the pivot's column, so it cannot be in by too
      pivot: {column: n, values: [1, 01], compute: COUNT(*)}      | two of the values are equal; list each once
      pivot: {column: n, values: [], compute: COUNT(*)}           | values and compute must make 1 to 4,000 columns
      pivot: {column: n, values: [one], compute: COUNT(*)}        | values: "one" is not
      pivot: {column: n, values: [1], compute: day}               | "day" may differ within a group
      distinct: {order_by: n}                                     | distinct needs the setting by
      distinct: {by: n, order_by: dya desc}                       | no column "dya" in the input. Did you mean "day"?
      """)
  void refuses(String step, String message) {
    box.write("in.csv", "n,day\n1,2024-01-01\n");
    assertThat(
        run(pipeline("n: int, day: date", "- " + step)).failedWith(2), containsString(message));
  }
}
