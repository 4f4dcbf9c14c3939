package dev.keyway.expression.syntax;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;

import dev.keyway.expression.syntax.SqlScanner.Rule;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqlScannerTest {
  private static List<String> spans(String sql, Rule... rules) {
    return new SqlScanner(rules)
        .spans(sql).stream()
            .map(
                span ->
                    span.kind()
                        + " "
                        + sql.substring(span.start(), span.end())
                        + (span.isClosed() ? "" : " (open)"))
            .toList();
  }

  @Test
  void findsWhatStandardSqlHas() {
    assertThat(
        spans("a[1] 'it''s --' \"b\"\"\" /* /* */ #c -- d\r\n'e\\' 'f"),
        contains(
            "STRING 'it''s --'",
            "QUOTED_NAME \"b\"\"\"",
            "COMMENT /* /* */",
            "COMMENT -- d",
            "STRING 'e\\'",
            "STRING 'f (open)"));
  }

  @Test
  void eachRuleAddsItsOwnForm() {
    assertThat(spans("[a]]'] `b`", Rule.BRACKETS), contains("QUOTED_NAME [a]]']"));
    assertThat(spans("[a] `b'`", Rule.BACKTICKS), contains("QUOTED_NAME `b'`"));
    assertThat(
        spans("/* /* */ ' */ /*", Rule.NESTED_COMMENTS),
        contains("COMMENT /* /* */ ' */", "COMMENT /* (open)"));
    assertThat(spans("1--2 #a\n-- b", Rule.HASH_COMMENTS), contains("COMMENT #a", "COMMENT -- b"));
    assertThat(spans("'a\\'b'", Rule.BACKSLASH_ESCAPES), contains("STRING 'a\\'b'"));
    assertThat(
        spans("E'\\'' date'\\'", Rule.ESCAPE_STRINGS), contains("STRING E'\\''", "STRING '\\'"));
    assertThat(spans("$1 $a$ $$' $a$", Rule.DOLLAR_QUOTES), contains("STRING $a$ $$' $a$"));
    assertThat(
        spans("q'[a'b]' Q'!'!'", Rule.Q_QUOTES), contains("STRING q'[a'b]'", "STRING Q'!'!'"));
  }
}
