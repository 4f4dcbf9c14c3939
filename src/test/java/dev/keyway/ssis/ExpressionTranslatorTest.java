package dev.keyway.ssis;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.data.Batch;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.data.convert.Conversions;
import dev.keyway.expression.Expression;
import dev.keyway.ssis.expression.Casts;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Disposition;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.WindowsLocale;
import dev.keyway.ssis.project.ExpressionTranslator;
import dev.keyway.ssis.project.ImportedConnections;
import dev.keyway.ssis.project.SsisPackage;
import dev.keyway.ssis.project.TaskScope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTranslatorTest {
  private record Cell(String name, String ssisType, String value) {
    FlowColumn column() {
      return new FlowColumn(name, DataType.named(ssisType, 10, 3));
    }

    Type type() {
      return Type.parse(column().type().keywayName());
    }
  }

  private static final List<Cell> ROW =
      List.of(
          new Cell("n", "i4", "7"),
          new Cell("nothing", "i4", null),
          new Cell("price", "numeric", "2.675"),
          new Cell("ratio", "r8", "2.5"),
          new Cell("code", "wstr", "a,b;;c"),
          new Cell("blank", "wstr", null),
          new Cell("flag", "bool", "true"),
          new Cell("Sold On", "dbTimeStamp", "2024-02-29T13:45:10"),
          new Cell("case", "dbDate", "2024-01-31"));
  private static final Schema SCHEMA =
      new Schema(ROW.stream().map(cell -> new Field(cell.name(), cell.type())).toList());
  private static final Variables VARIABLES = Variables.NONE.with("batch", new Value(Type.INT, 40L));

  private static TaskScope scope;

  @BeforeAll
  static void declareVariables(@TempDir Path folder) throws IOException {
    TestPackage source = new TestPackage();
    source.variable("Batch", 3, "40");
    source
        .variable("Next", 3, "0")
        .set("DTS:EvaluateAsExpression", "True", "DTS:Expression", "@[User::Batch] + 1");
    source
        .variable("Loop", 3, "0")
        .set("DTS:EvaluateAsExpression", "True", "DTS:Expression", "@Loop + @Loop");
    scope =
        TaskScope.of(
            SsisPackage.read(
                source.save(folder.resolve("p.dtsx")), "p", new ImportedConnections()));
  }

  private static SqlExpression translate(String expression, Casts casts) {
    return ExpressionTranslator.translate(
        expression,
        name ->
            ROW.stream()
                .filter(cell -> cell.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new Unsupported("no " + name))
                .column(),
        scope,
        casts);
  }

  private static SqlExpression translate(String expression) {
    return translate(expression, Casts.strict(new Remarks()));
  }

  private static String value(SqlExpression sql) {
    Batch row =
        Batch.of(
            ROW.stream()
                .map(
                    cell ->
                        dev.keyway.data.Column.of(
                            cell.type(), Conversions.parse(cell.value(), cell.type())))
                .toArray(dev.keyway.data.Column[]::new));
    return Expression.parse(sql.text(), SCHEMA, VARIABLES)
        .open()
        .evaluate(row, Rejects.FAIL)
        .text(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      nullValues = "NULL",
      textBlock =
          """
          n / 2 => 3
          -n / 2 => -3
          n % 4 * 2 - (1 - 3) => 8
          n - -1 => 8
          n / 2.0 > 3 => true
          n & 3 | 8 ^ 1 => 11
          ~n + 0x10 => 8
          nothing + 1 => NULL
          code + blank => NULL
          nothing > 1 ? "big" : "small" => NULL
          ISNULL(nothing) || nothing > 1 ? "big" : "small" => big
          !ISNULL(nothing) && nothing > 1 ? "big" : "small" => small
          n == 1 ? "one" : n == 7 ? "seven" : "many" => seven
          n == 7 ? NULL(DT_I4) : n => NULL
          [REPLACENULL](blank, "it's \\"\\x0041\\"") => it's "A"
          REPLACENULL(nothing, 0) => 0
          (DT_I4) ratio => 2
          (DT_I4) 3.5 => 4
          (DT_I4) -2.5 => -2
          (DT_I4) 3.49 => 3
          (DT_I4) price => 3
          (DT_I4) " 12 " => 12
          (DT_I4) flag => -1
          (DT_BOOL) n => true
          (DT_NUMERIC, 10, 2) price => 2.67
          (DT_DECIMAL, 1) "1.99" => 1.9
          (DT_CY) 1.23456 => 1.2346
          (DT_WSTR, 5) flag => True
          (DT_STR, 4, 1252) YEAR([Sold On]) + "!" => 2024!
          (DT_WSTR, 30) [Sold On] => 2024-02-29 13:45:10
          (DT_WSTR, 10) (DT_DBDATE) [Sold On] => 2024-02-29
          (DT_DBDATE) "2024-03-01 08:00:00" => 2024-03-01
          (DT_DBDATE) 45351 => 2024-02-29
          (DT_I4) [case] => 45322
          [Sold On] > "2024-02-29" => true
          DATEADD("mm", 1, [case]) => 2024-02-29T00:00:00
          DATEDIFF("dd", [case], [Sold On]) => 29
          DATEPART("dw", [Sold On]) => 5
          DATEPART("dy", [Sold On]) => 60
          LEN("ab  ") => 4
          UPPER(TRIM("  a b ")) + LEFT(code, 1) + RIGHT(code, 2) => A Ba;c
          SUBSTRING(code, 3, 50) => b;;c
          FINDSTRING(code, ";", 2) => 5
          FINDSTRING(code, "z", 1) => 0
          REPLACE(code, ";", "") + REPLICATE("x", 2) => a,bcxx
          TOKEN(code, ",;", 3) => c
          TOKENCOUNT(code, ";") => 2
          CODEPOINT(code) => 97
          ROUND(price, 2) => 2.68
          CEILING(price) + FLOOR(price) + ABS(-n) == 12 => true
          SQUARE(n) == POWER(7, 2) => true
          @[User::Next] * 2 => 82
          @[System::PackageName] => Nightly
          """)
  void keepsTheMeaning(String expression, String expected) {
    assertThat(value(translate(expression)), is(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          ISNULL(n) ? -1 : n => COALESCE(n, -1)
          (DT_STR, 10, 1252) (code == "" ? NULL(DT_WSTR, 10) : code) => NULLIF(code, '')
          !ISNULL([Sold On]) && (n > 1 || flag) => "Sold On" IS NOT NULL AND (n > 1 OR flag)
          ISNULL(n) ? 0 : n > 5 ? 2 : 1 => CASE WHEN n IS NULL THEN 0 WHEN n > 5 THEN 2 ELSE 1 END
          (DT_WSTR, 4) n => CAST(n AS VARCHAR(4))
          """)
  void readsAsAPersonWouldWriteIt(String expression, String sql) {
    assertThat(translate(expression).text(), is(sql));
  }

  @Test
  void failuresAreIgnoredOnlyWhereThePackageSaysSo() {
    Casts lenient = new Casts(Disposition.IGNORE, true, WindowsLocale.NONE, new Remarks());
    assertThat(value(translate("ISNULL((DT_I4) code) && ISNULL(n / 0)", lenient)), is("true"));
    assertThat(value(translate("(DT_WSTR, 3) code", lenient)), is("a,b"));
    assertThrows(KeywayException.class, () -> value(translate("(DT_WSTR, 3) code")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          HEX(n) => the function "HEX" has no equivalent
          n + code => the operator + is given types that it does not take
          LEN(n, 1) => the function LEN is given arguments that it does not take
          (n + 1 => an expression cannot be read at character 7
          @[User::Absent] => the variable "User::Absent" is not declared
          @Loop => an expression has more than 2000 terms, or a variable that uses itself
          "Server=x;Password=hunter2" => it spells out a password, which is never copied
          """)
  void refusesWithAReason(String expression, String reason) {
    assertThat(assertThrows(Unsupported.class, () -> translate(expression)).reason(), is(reason));
  }

  @Test
  void refusesDeepNestingQuickly() {
    String deep = "(".repeat(100_000) + "1" + ")".repeat(100_000);
    assertThat(
        assertThrows(Unsupported.class, () -> translate(deep)).reason(),
        is("an expression nests more than 100 deep"));
  }

  /**
   * Whatever the text, it is refused, or becomes SQL that Keyway accepts with the type expected.
   */
  @Test
  void onlyEverTranslatesOrRefuses() {
    Random random = new Random(20240229);
    int translated = 0;
    for (int i = 0; i < 20_000; i++) {
      StringBuilder text = new StringBuilder(randomExpression(random, 3));
      for (int edits = random.nextInt(4) - 1; edits > 0; edits--) {
        int at = random.nextInt(text.length());
        text.replace(
            at,
            at + random.nextInt(2),
            pick(random, "( ) [ ] { } \" \\ # @ ? : , . - e 9 é \0 DT_"));
      }
      SqlExpression sql;
      try {
        sql =
            translate(
                text.toString(),
                new Casts(
                    Disposition.values()[random.nextInt(3)],
                    random.nextBoolean(),
                    WindowsLocale.NONE,
                    new Remarks()));
      } catch (Unsupported refused) {
        continue;
      }
      translated++;
      try {
        Type type = Expression.parse(sql.text(), SCHEMA, VARIABLES).type();
        assertThat(
            text + " as " + sql.text(),
            family(type.kind().name()),
            is(family(sql.type().kind().name())));
      } catch (KeywayException e) {
        // A constant that does not fit its cast fails when it is read, as it does in SSIS.
        assertThat(
            text + " as " + sql.text() + ": " + e.getMessage(),
            e.getMessage().contains("\" is not"),
            is(true));
      }
    }
    assertThat(translated, greaterThan(1000));
  }

  private static String family(String kind) {
    return kind.equals("DOUBLE") ? "DECIMAL" : kind;
  }

  private static String randomExpression(Random random, int depth) {
    if (depth == 0) {
      return pick(
              random,
              "n nothing price ratio code flag [Sold\tOn] [case] 1 2.50 1e2 \"x\" TRUE NULL(DT_I4) @Batch")
          .replace('\t', ' ');
    }
    String first = randomExpression(random, depth - 1);
    String second = randomExpression(random, random.nextInt(depth));
    return switch (random.nextInt(8)) {
      case 0, 1 -> first + pick(random, "+ - * / % == != < >= && || & | ^") + second;
      case 2 -> pick(random, "- ! ~") + first;
      case 3 ->
          pick(
                  random,
                  "(DT_I4) (DT_R8) (DT_CY) (DT_NUMERIC,9,2) (DT_WSTR,8) (DT_BOOL) (DT_DATE) (DT_DBDATE) (DT_DBTIME) (DT_GUID)")
              + first;
      case 4 -> "(" + pick(random, "flag n>1 ISNULL(code)") + "?" + first + ":" + second + ")";
      case 5 ->
          pick(
                  random,
                  "ISNULL( LEN( TRIM( ABS( SIGN( SQRT( CEILING( YEAR( DATEPART(\"hh\", DATEADD(\"d\",1,")
              + first
              + ")";
      case 6 ->
          pick(random, "REPLACENULL( LEFT( ROUND( POWER( DATEDIFF(\"d\",")
              + first
              + ","
              + second
              + ")";
      default -> first;
    };
  }

  private static String pick(Random random, String words) {
    String[] choices = words.split(" ", -1);
    return choices[random.nextInt(choices.length)];
  }
}
