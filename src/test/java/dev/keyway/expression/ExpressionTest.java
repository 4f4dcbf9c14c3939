package dev.keyway.expression;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Variables;
import dev.keyway.expression.function.Builtins;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.beam.sdk.util.SerializableUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

class ExpressionTest {
  /** Each line of the file is an expression, and its type and value, or its error. */
  @ParameterizedTest(name = "{index}: {0}")
  @CsvFileSource(resources = "expressions.txt", delimiterString = "=>", quoteCharacter = '`')
  void gives(String sql, String expected) {
    assertThat(sql, outcome(sql), is(expected));
  }

  private static String outcome(String sql) {
    try {
      Expression expression = Sample.ship(Sample.parse(sql));
      Column column = expression.open().evaluate(Sample.ROW, Rejects.FAIL);
      assertThat(column.type(), is(expression.type()));
      assertThat(expression.open().evaluate(Sample.ROW.slice(0, 0), Rejects.FAIL).size(), is(0));
      return column.type() + " " + (column.isNull(0) ? "NULL" : "<" + column.text(0) + ">");
    } catch (KeywayException e) {
      return e.kind() + " " + e.getMessage().replace(KeywayException.quote(sql) + ", ", "");
    }
  }

  @Test
  void rejectsEachFailedRowOnceAndGivesNullForIt() {
    Schema schema = Schema.of(new Field("a", Type.INT));
    String sql = "CASE WHEN a <> 5 THEN COALESCE(10 / a, 20 / a, -1) ELSE 99 END";
    List<String> problems = new ArrayList<>();
    Column result =
        Expression.parse(sql, schema, Variables.NONE)
            .open()
            .evaluate(
                Batch.of(Column.of(Type.INT, 5L, 2L, 0L, null, 10L)),
                (row, problem) -> problems.add(row + " " + problem));
    assertThat(
        IntStream.range(0, 5).mapToObj(result::text).toList(),
        is(Arrays.asList("99", "5", null, "99", "1")));
    assertThat(
        problems,
        is(
            List.of(
                "2 cannot compute 10 / 0: division by zero; NULLIF(divisor, 0) gives NULL instead")));
  }

  @Test
  void conditionMustBeBoolean() {
    KeywayException error =
        assertThrows(
            KeywayException.class, () -> Expression.condition("n", Sample.SCHEMA, Variables.NONE));
    assertThat(
        error.getMessage(),
        is(
            "\"n\", at character 1: a condition must be true or false, but \"n\" is int; compare it with something"));
    assertThat(Expression.condition("yes", Sample.SCHEMA, Variables.NONE).type(), is(Type.BOOLEAN));
  }

  @Test
  void exactNameWins() {
    Schema schema = Schema.of(new Field("id", Type.INT), new Field("ID", Type.TEXT));
    assertThat(Expression.parse("ID", schema, Variables.NONE).type(), is(Type.TEXT));
  }

  @Test
  void travelsWithoutCalciteOrUnusedVariables() {
    byte[] bytes = SerializableUtils.serializeToByteArray(Sample.parse("UPPER(:region)"));
    String shipped = new String(bytes, StandardCharsets.ISO_8859_1);
    assertThat(shipped, allOf(not(containsString("hunter2")), not(containsString("calcite"))));
  }

  @Test
  void worksUpToItsLimits() {
    assertThat(outcome("ABS(".repeat(64) + "n" + ")".repeat(64)), is("int <7>"));
    assertThat(outcome("(".repeat(64) + "n" + ")".repeat(64)), is("int <7>"));
    assertThat(outcome("NULLIF(".repeat(64) + "n" + ", 0)".repeat(64)), is("int <7>"));
    assertThat(outcome("TRIM(".repeat(64) + "n" + ")".repeat(64)), is("text <7>"));
    assertThat(outcome("CASE WHEN flag THEN ".repeat(64) + "n" + " END".repeat(64)), is("int <7>"));
    assertThat(outcome("n" + " + 1".repeat(200)), is("int <207>"));
    assertThat(outcome("flag" + " AND flag".repeat(1000)), is("boolean <true>"));
    assertThat(outcome("n IN (" + "1, ".repeat(10_000) + "7)"), is("boolean <true>"));
  }

  @Test
  void refusesPastItsLimits() {
    assertThat(
        outcome("(".repeat(65) + "n" + ")".repeat(65)),
        is(
            "INVALID at character 65: brackets and CASE may nest 64 deep; derive a part of this in an earlier step"));
    assertThat(
        outcome("n" + " + 1".repeat(1000)),
        is(
            "INVALID at character 1: operations may nest 200 deep; derive a part of this in an earlier step"));
    assertThat(
        outcome("n" + "+1".repeat(1001)),
        is(
            "INVALID at character 2002: an expression may have 1,000 operators; use IN, or a lookup step"));
    assertThat(
        outcome("n".repeat(65_537)),
        is(
            "INVALID at character 65537: an expression may have 65,536 characters; put long lists in a reference and look them up"));
    assertThat(
        outcome("CASE ".repeat(40) + "n" + " WHEN 1 THEN 1 WHEN 2 THEN 2 END".repeat(40)),
        containsString("an expression may have 200,000 parts"));
  }

  @Test
  void jumbledExpressionsGiveAValueOrAClearError() throws IOException {
    List<List<String>> examples = new ArrayList<>();
    for (String line :
        Files.readAllLines(Path.of("src/test/resources/dev/keyway/expression/expressions.txt"))) {
      Pattern token = Pattern.compile("'[^']*'|:?\\w+|::|\\|\\||\\S");
      examples.add(
          token
              .matcher(line.replaceAll("=>.*", ""))
              .results()
              .map(found -> found.group())
              .toList());
    }
    List<String> words = examples.stream().flatMap(List::stream).toList();
    List<String> values =
        List.of(
            "NULL",
            "nothing",
            "big",
            "(-big - 1)",
            "zero",
            "''",
            "ratio",
            "time",
            "at",
            "qty",
            "-1");
    Random random = new Random(14);
    for (int i = 0; i < 10_000; i++) {
      List<String> sql = new ArrayList<>(examples.get(random.nextInt(examples.size())));
      List<String> source = random.nextBoolean() ? words : values;
      sql.set(random.nextInt(sql.size()), source.get(random.nextInt(source.size())));
      assertDoesNotThrow(() -> outcome(String.join(" ", sql)), sql::toString);
    }
  }

  @Test
  void manualNamesEveryFunction() throws IOException {
    String manual = Files.readString(Path.of("docs/expressions.md"));
    assertThat(
        Builtins.names().stream()
            .filter(name -> !manual.matches("(?s).*`" + name + "[(`].*"))
            .toList(),
        is(List.of()));
  }
}
